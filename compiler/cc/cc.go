// Package cc runs a C compiler and linker: zig for any platform, or a compiler with the options
// of GCC and Clang.
//
// What it writes does not depend on the folders involved, and it leaves no cache behind. That
// takes care with zig, which builds libc on demand in a cache of its own: see Zig.BuildLibc.
package cc

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Toolchain turns C into executables for one platform. Its methods may be called concurrently.
type Toolchain interface {
	// Compile writes the object file of a unit.
	Compile(ctx context.Context, unit Unit, output string) error
	// Archive writes a static library.
	Archive(ctx context.Context, objects []string, output string) error
	// BuildLibc fills an existing folder with what Link needs of the platform's C library.
	BuildLibc(ctx context.Context, folder string) error
	// Link writes an executable.
	Link(ctx context.Context, inputs LinkInputs, output string) error
}

// Unit is one C file.
type Unit struct {
	Name      string // the file's name, which the object records
	Text      []byte
	Headers   fs.FS // its .h files can be included by name
	Optimise  bool
	Checked   bool // with the runtime's leak and use-after-free checks
	Sanitised bool // traps undefined behaviour, as a checked unit of the runtime always does
	Lines     bool // with a table of the lines that #line names
	UsesLibc  bool // otherwise only the compiler's own headers are in reach
}

// LinkInputs names the parts of an executable.
type LinkInputs struct {
	Objects  []string
	Archives []string // these may refer to each other in any order
	Libc     string   // the folder that BuildLibc filled
	Shared   bool     // makes a library that CPython can load, in place of an executable
	// Rename gives the name under which profilers and debuggers see a function, on Linux. It may be nil.
	Rename func(symbol string) string
}

// Options are what both kinds of toolchain take.
type Options struct {
	Platform     Platform
	Dir          string // where tools run and relative paths start; empty for the current folder
	CompileFlags []string
	LinkFlags    []string
}

// Flags returns the options that a unit needs from any compiler.
func (u Unit) Flags() []string {
	flags := []string{
		"-std=gnu11", "-g0",
		// Floats round as CPython's do, and integers wrap where emitted code tests for overflow.
		"-ffp-contract=off", "-fno-math-errno", "-fno-strict-aliasing", "-fwrapv",
		"-fomit-frame-pointer", "-fno-stack-protector",
		"-ffunction-sections", "-fdata-sections", "-fvisibility=hidden",
	}
	if u.Checked {
		flags = append(flags, "-DPPY_CHECKED")
	}
	if u.Checked && u.UsesLibc || u.Sanitised {
		flags = append(flags, "-fsanitize=undefined", "-fsanitize-trap=undefined")
	}
	if u.Optimise {
		return append(flags, "-O2")
	}
	return append(flags, "-O0")
}

// arguments writes the unit and its headers to scratch, and returns the options that compile it.
func (u Unit) arguments(scratch, output string, extra []string) ([]string, error) {
	headers, err := fs.Glob(u.Headers, "*.h")
	if err != nil {
		return nil, err
	}
	for _, name := range headers {
		text, err := fs.ReadFile(u.Headers, name)
		if err != nil {
			return nil, err
		}
		if err := os.WriteFile(filepath.Join(scratch, name), text, 0o600); err != nil {
			return nil, err
		}
	}
	path := filepath.Join(scratch, u.Name)
	if err := os.WriteFile(path, u.Text, 0o600); err != nil {
		return nil, err
	}
	args := append(u.Flags(), extra...)
	return append(args, "-ffile-prefix-map="+scratch+"=.", "-c", path, "-o", output), nil
}

// inScratch calls work with a temporary folder.
func inScratch(work func(scratch string) error) error {
	scratch, err := os.MkdirTemp("", "ppy-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	return work(scratch)
}

// responseFile returns an argument that stands for args, of which a link can have thousands.
func responseFile(scratch string, args []string) (string, error) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	var text strings.Builder
	for _, arg := range args {
		text.WriteString(`"` + escape.Replace(arg) + "\"\n")
	}
	path := filepath.Join(scratch, "arguments")
	return "@" + path, os.WriteFile(path, []byte(text.String()), 0o600)
}

// run returns what a tool prints. If the tool fails, the error has the start of that.
func run(tool *exec.Cmd) (string, error) {
	output, err := tool.CombinedOutput()
	if err != nil {
		const enough = 8000
		return "", fmt.Errorf("%s: %w\n%s", filepath.Base(tool.Path), err, output[:min(len(output), enough)])
	}
	return string(output), nil
}
