package cc

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Zig is the Clang, LLD and C libraries that come with zig.
type Zig struct {
	Options
	Path   string // absolute
	LibDir string // absolute: zig's folder of headers and libc sources
}

var zigLibDir = regexp.MustCompile(`lib_dir"?\s*[=:]\s*(".*")`)

// ZigLibDir asks the zig at path for its LibDir.
func ZigLibDir(ctx context.Context, path string) (string, error) {
	command := exec.CommandContext(ctx, path, "env")
	command.Dir = filepath.Dir(path)
	output, err := run(command)
	if err != nil {
		return "", err
	}
	match := zigLibDir.FindStringSubmatch(output)
	if match == nil {
		return "", fmt.Errorf("`%s env` names no lib_dir", path)
	}
	folder, err := strconv.Unquote(match[1])
	if err != nil || filepath.IsAbs(folder) {
		return folder, err
	}
	// zig shortens a path below the current folder.
	return filepath.Join(command.Dir, folder), nil
}

// command prepares a call of zig that sees none of the user's variables and caches in scratch.
func (z *Zig) command(ctx context.Context, scratch string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, z.Path, args...)
	command.Dir = z.Dir
	cache := filepath.Join(scratch, "cache")
	command.Env = []string{"ZIG_LIB_DIR=" + z.LibDir, "ZIG_GLOBAL_CACHE_DIR=" + cache, "ZIG_LOCAL_CACHE_DIR=" + cache}
	return command
}

// Compile implements Toolchain.
func (z *Zig) Compile(ctx context.Context, unit Unit, output string) error {
	// Only `zig cc` knows where libc's headers are, but `zig clang` starts in a third of the time.
	driver := []string{"cc", "-target", z.Platform.zigTarget, "-fno-sanitize=undefined"}
	extra := z.CompileFlags
	if !unit.UsesLibc {
		driver = []string{
			"clang", "--no-default-config", "-target", z.Platform.triple,
			"-nostdinc", "-isystem", filepath.Join(z.LibDir, "include"),
		}
		if z.Platform.OS == "linux" && unit.Lines {
			extra = append([]string{"-gdwarf-4", "-gline-tables-only", "-gno-column-info", "-ffile-compilation-dir=."}, extra...)
		}
		if z.Platform.OS == "linux" {
			// Every symbol is hidden, so the same objects serve an extension at no cost.
			driver = append(driver, "-fPIC", "-fdirect-access-external-data")
		}
	}
	return inScratch(func(scratch string) error {
		args, err := unit.arguments(scratch, output, extra)
		if err != nil {
			return err
		}
		_, err = run(z.command(ctx, scratch, append(driver, args...)...))
		return err
	})
}

// Archive implements Toolchain.
func (z *Zig) Archive(ctx context.Context, objects []string, output string) error {
	format := "--format=gnu"
	if z.Platform.OS == "macos" {
		format = "--format=darwin"
	}
	_, err := run(z.command(ctx, "", append([]string{"ar", format, "rcsD", output}, objects...)...))
	return err
}

// Link implements Toolchain.
func (z *Zig) Link(ctx context.Context, inputs LinkInputs, output string) error {
	// LLVM takes each "%" on the way to its temporary file for a random digit.
	if folder, name := filepath.Split(output); strings.Contains(folder, "%") {
		return inScratch(func(scratch string) error {
			if !filepath.IsAbs(folder) {
				folder = filepath.Join(z.Dir, folder)
			}
			target, err := filepath.Abs(folder)
			alias := filepath.Join(scratch, "output")
			if err == nil {
				err = os.Symlink(target, alias)
			}
			if err != nil {
				return err
			}
			return z.link(ctx, inputs, filepath.Join(alias, name))
		})
	}
	return z.link(ctx, inputs, output)
}

func (z *Zig) link(ctx context.Context, inputs LinkInputs, output string) error {
	files := slices.Concat(inputs.Objects, inputs.Archives, z.LinkFlags)
	// zig's own linker serves macOS, whose libSystem is a stub to link against and has nothing to build.
	linker := []string{"cc", "-target", z.Platform.zigTarget, "-rtlib=none", "-fno-sanitize=undefined", "-g0", "-Wl,-S"}
	args := slices.Concat(files, z.Platform.linkFlags(), []string{"-o", output})
	if inputs.Shared {
		linker = append(linker, "-shared")
	}
	if z.Platform.OS != "macos" {
		recipe, err := readRecipe(inputs.Libc, files, output)
		if err != nil {
			return err
		}
		if inputs.Shared {
			recipe = sharedRecipe(recipe)
		}
		linker, args = []string{recipe[0], "--rsp-quoting=posix"}, recipe[1:]
	}
	return inScratch(func(scratch string) error {
		response, err := responseFile(scratch, args)
		if err != nil {
			return err
		}
		if _, err := run(z.command(ctx, scratch, append(linker, response)...)); err != nil {
			return err
		}
		return z.tidySymbols(output, inputs.Rename)
	})
}
