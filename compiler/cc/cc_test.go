package cc

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const (
	mainText = `#include "wide.h"
int main(int count, char **args) { report((int)(((unsigned __int128)count << 100) / divisor(count) >> 96), __FILE__); }`
	libcText = `#include <math.h>
#include <stdio.h>
#include "wide.h"
uint64_t divisor(int count) { return count + 1; }
void report(int n, const char *file) { printf("%d %.3f %s\n", n, sin(n), file); }`
)

var headers = fstest.MapFS{"wide.h": {Data: []byte("#include <stdint.h>\nuint64_t divisor(int); void report(int, const char *);")}}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func host(t *testing.T) Options {
	platform, err := LookupPlatform(HostPlatform)
	must(t, err)
	return Options{Platform: platform}
}

func hostZig(t *testing.T) *Zig {
	path, err := exec.LookPath("zig")
	must(t, err)
	lib, err := ZigLibDir(t.Context(), path)
	must(t, err)
	return &Zig{Options: host(t), Path: path, LibDir: lib}
}

// buildAndRun builds in a new folder with an awkward name, and returns the executable.
func buildAndRun(t *testing.T, tools Toolchain, libc string) []byte {
	folder := filepath.Join(t.TempDir(), `é "quoted" it's`)
	must(t, os.Mkdir(folder, 0o755))
	at := func(name string) string { return filepath.Join(folder, name) }
	must(t, tools.Compile(t.Context(), Unit{Name: "main.c", Text: []byte(mainText), Headers: headers}, at("main.o")))
	must(t, tools.Compile(t.Context(), Unit{Name: "io.c", Text: []byte(libcText), Headers: headers, Optimise: true, UsesLibc: true}, at("io.o")))
	must(t, tools.Archive(t.Context(), []string{at("io.o")}, at("io.a")))
	must(t, tools.Link(t.Context(), LinkInputs{Objects: []string{at("main.o")}, Archives: []string{at("io.a")}, Libc: libc}, at("program")))
	output, err := exec.Command(at("program")).Output()
	must(t, err)
	if !strings.HasPrefix(string(output), "8 0.989 ") || strings.Contains(string(output), "ppy-") {
		t.Errorf("printed %q", output)
	}
	executable, err := os.ReadFile(at("program"))
	must(t, err)
	return executable
}

func TestZigIsReproducibleAndKeepsGlibcMath(t *testing.T) {
	zig, libc := hostZig(t), t.TempDir()
	must(t, zig.BuildLibc(t.Context(), libc))
	executable := buildAndRun(t, zig, libc)
	if !bytes.Equal(executable, buildAndRun(t, zig, libc)) {
		t.Error("two folders gave two executables")
	}
	if zig.Platform.OS != "linux" {
		return
	}
	file, err := elf.NewFile(bytes.NewReader(executable))
	must(t, err)
	imported, err := file.ImportedSymbols()
	must(t, err)
	if !slices.ContainsFunc(imported, func(s elf.ImportedSymbol) bool { return s.Name == "sin" }) {
		t.Errorf("sin does not come from glibc: the imports are %v", imported)
	}
}

func TestSystemCompiler(t *testing.T) {
	buildAndRun(t, &System{Options: host(t), Compiler: "cc", Archiver: "ar"}, "")
}

func TestEmittedCodeCannotIncludeLibc(t *testing.T) {
	unit := Unit{Name: "main.c", Text: []byte("#include <stdio.h>"), Headers: headers}
	err := hostZig(t).Compile(t.Context(), unit, filepath.Join(t.TempDir(), "main.o"))
	if err == nil || !strings.Contains(err.Error(), "stdio.h") {
		t.Errorf("got %v", err)
	}
}
