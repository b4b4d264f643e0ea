// Package e2e runs the programs under programs/ on CPython and natively, and compares the results.
//
// A program is NAME.ppy, or a folder with a main.ppy. It runs in an empty folder, and reads NAME.in
// (or main.in) if there is one. A NAME that ends in _posix is not for Windows, one in _windows is for
// nothing else, and one in _linux is for x86-64 with glibc. To run one, unoptimised:
//
//	./dev test ./e2e -run Programs/core/hello/checked
package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"rules_ppy/compiler/cc"
	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
	"rules_ppy/e2e/internal/cpython"
)

// Both modes check for leaks and compile their C quickly. TestSlowProgramsOnHost builds as users do.
var modes = map[string]driver.BuildOptions{
	"checked":   {Platform: cc.HostPlatform, Checked: true},
	"optimised": {Platform: cc.HostPlatform, Checked: true, Optimise: true},
}

func TestPrograms(t *testing.T) {
	builders := map[string]*driver.Builder{}
	for mode, options := range modes {
		builders[mode] = newBuilder(t, options)
	}
	eachProgram(t, func(t *testing.T, p *program) {
		for _, mode := range []string{"checked", "optimised"} {
			t.Run(mode, func(t *testing.T) { p.verify(t, builders[mode]) })
		}
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newBuilder(t *testing.T, options driver.BuildOptions) *driver.Builder {
	builder, err := driver.NewBuilder(t.Context(), options)
	must(t, err)
	return builder
}

type program struct {
	file, importRoot string
	loaded           *driver.Program
	want             outcome
}

// eachProgram starts a parallel subtest for each program, once CPython has run it and it has checked.
func eachProgram(t *testing.T, test func(*testing.T, *program)) {
	eachProgramFor(t, cc.HostPlatform, func(t *testing.T, p *program) {
		p.want = p.onCPython(t)
		test(t, p)
	})
}

func isFor(platform, name string) bool {
	onWindows := strings.HasPrefix(platform, "windows")
	suits, isLimited := map[string]bool{"posix": !onWindows, "windows": onWindows, "linux": platform == "linux_amd64"}[name[strings.LastIndex(name, "_")+1:]]
	return suits || !isLimited
}

// eachProgramFor is eachProgram for any platform, and leaves it to the test to run CPython.
func eachProgramFor(t *testing.T, platform string, test func(*testing.T, *program)) {
	root, err := filepath.Abs("programs")
	must(t, err)
	start := func(name, file, importRoot string) {
		if !isFor(platform, name) {
			return
		}
		t.Run(filepath.ToSlash(name[len(root)+1:]), func(t *testing.T) {
			t.Parallel()
			test(t, load(t, file, importRoot))
		})
	}
	must(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		main := filepath.Join(path, "main.ppy")
		if _, err := os.Stat(main); err == nil {
			start(path, main, path)
			return fs.SkipDir
		}
		if name, ok := strings.CutSuffix(path, ".ppy"); ok {
			start(name, path, "")
		}
		return err
	}))
}

func load(t *testing.T, file, importRoot string) *program {
	p := &program{file: file, importRoot: importRoot}
	var diagnostics strings.Builder
	err := driver.Guard(func() (err error) {
		p.loaded, err = driver.LoadProgram(&diagnostics, file, frontend.Options{})
		return err
	})
	if err != nil {
		t.Fatalf("%v\n%s", err, &diagnostics)
	}
	return p
}

type outcome struct {
	stdout, stderr string
	status         string
}

func (o outcome) equals(other outcome) bool {
	return o.stdout == other.stdout && o.status == other.status
}

func (p *program) onCPython(t *testing.T) outcome {
	return p.run(t, func(ctx context.Context) *exec.Cmd { return cpython.Command(ctx, p.importRoot, p.file) })
}

func (p *program) run(t *testing.T, prepare func(context.Context) *exec.Cmd) outcome {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	command := prepare(ctx)
	input, _ := os.ReadFile(strings.TrimSuffix(p.file, ".ppy") + ".in")
	var stdout, stderr strings.Builder
	command.Dir, command.Stdin, command.Stdout, command.Stderr = t.TempDir(), bytes.NewReader(input), &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.String()}
}

func (p *program) verify(t *testing.T, builder *driver.Builder) {
	p.compare(t, p.runNatively(t, builder))
}

// runNatively builds the program and runs it, by way of an emulator if one is given.
func (p *program) runNatively(t *testing.T, builder *driver.Builder, emulator ...string) outcome {
	executable := filepath.Join(t.TempDir(), "program.exe")
	must(t, builder.Build(t.Context(), p.loaded, executable))
	args := append(slices.Clone(emulator), executable)
	return p.run(t, func(ctx context.Context) *exec.Cmd { return exec.CommandContext(ctx, args[0], args[1:]...) })
}

func (p *program) compare(t *testing.T, got outcome) {
	if p.want.stdout == "" {
		t.Fatalf("the program prints nothing on CPython, so it tests nothing:\n%s", p.want.stderr)
	}
	if !got.equals(p.want) {
		t.Errorf("%s; CPython: %s\n%sstderr:\n%.4000s", got.status, p.want.status, differences(got.stdout, p.want.stdout), got.stderr)
	}
}

// differences shows the first few lines that differ.
func differences(got, want string) string {
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	var report []string
	for i := 0; i < min(len(gotLines), len(wantLines)) && len(report) < 8; i++ {
		if gotLines[i] != wantLines[i] {
			report = append(report, fmt.Sprintf("line %d:\n  got  %.400q\n  want %.400q\n", i+1, gotLines[i], wantLines[i]))
		}
	}
	if len(gotLines) != len(wantLines) {
		report = append(report, fmt.Sprintf("got %d lines, want %d\n", len(gotLines)-1, len(wantLines)-1))
	}
	return strings.Join(report, "")
}
