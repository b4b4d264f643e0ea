package cc

import (
	"context"
	"os/exec"
	"slices"
)

// System is a compiler with the options of GCC and Clang, which finds its own libc and linker.
type System struct {
	Options
	Compiler string
	Archiver string
}

func (s *System) run(ctx context.Context, tool string, args ...string) error {
	command := exec.CommandContext(ctx, tool, args...)
	command.Dir = s.Dir
	_, err := run(command)
	return err
}

// Compile implements Toolchain.
func (s *System) Compile(ctx context.Context, unit Unit, output string) error {
	return inScratch(func(scratch string) error {
		args, err := unit.arguments(scratch, output, slices.Concat(s.positionFlags(), s.CompileFlags))
		if err != nil {
			return err
		}
		return s.run(ctx, s.Compiler, args...)
	})
}

// positionFlags lets the same objects serve an extension.
func (s *System) positionFlags() []string {
	if s.Platform.OS == "linux" {
		return []string{"-fPIC"}
	}
	return nil
}

// Archive implements Toolchain.
func (s *System) Archive(ctx context.Context, objects []string, output string) error {
	return s.run(ctx, s.Archiver, append([]string{"rcs", output}, objects...)...)
}

// BuildLibc implements Toolchain. There is nothing to build.
func (s *System) BuildLibc(context.Context, string) error { return nil }

// Link implements Toolchain.
func (s *System) Link(ctx context.Context, inputs LinkInputs, output string) error {
	archives := inputs.Archives
	if s.Platform.OS != "macos" {
		archives = slices.Concat([]string{"-Wl,--start-group"}, archives, []string{"-Wl,--end-group"})
	}
	if inputs.Shared {
		archives = append(slices.Clip(archives), "-shared")
	}
	return inScratch(func(scratch string) error {
		args, err := responseFile(scratch, slices.Concat(inputs.Objects, archives, s.LinkFlags, s.Platform.linkFlags()))
		if err != nil {
			return err
		}
		if err := s.run(ctx, s.Compiler, args, "-o", output); err != nil {
			return err
		}
		return s.tidySymbols(output, inputs.Rename)
	})
}
