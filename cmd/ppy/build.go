package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"rules_ppy/compiler/cc"
	"rules_ppy/compiler/coverage"
	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
)

// buildFlags are those that build and run share.
type buildFlags struct {
	check         frontend.Options
	lower         driver.LowerOptions
	build         driver.BuildOptions
	level         int
	noInterpreter bool
}

func newBuildFlags(command *cobra.Command) *buildFlags {
	f := &buildFlags{build: driver.BuildOptions{Platform: cc.HostPlatform}}
	addCheckFlags(command, &f.check)
	flags := command.Flags()
	flags.IntVarP(&f.level, "optimise", "O", 1, "-O0 builds quickly, without optimising")
	flags.BoolVar(&f.noInterpreter, "no-interpreter", false, "refuse the imports that need an embedded CPython")
	flags.BoolVar(&f.build.Checked, "checked", false, "test for leaks and uses after free, to debug the compiler and runtime")
	flags.Lookup("checked").Hidden = true
	return f
}

func (f *buildFlags) load(file string) (*driver.Program, error) {
	program, err := driver.LoadProgramWith(os.Stderr, file, f.check, f.lower)
	if err != nil {
		return nil, err
	}
	return program, program.CheckInterpreter(os.Stderr, f.build.Platform, f.noInterpreter)
}

// withBuilder calls work with a context that an interrupt ends, so that temporary files are removed.
func (f *buildFlags) withBuilder(work func(context.Context, *driver.Builder) error) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends the process
	f.build.Optimise = f.level > 0
	builder, err := driver.NewBuilder(ctx, f.build)
	if err == nil {
		hide := showProgress(builder.Progress)
		err = work(ctx, builder)
		hide()
	}
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return err
}

// executable builds a program into the cache, and returns its path there.
func (f *buildFlags) executable(file string) (path string, err error) {
	program, err := f.load(file)
	if err != nil {
		return "", err
	}
	err = f.withBuilder(func(ctx context.Context, builder *driver.Builder) (err error) {
		path, err = builder.Executable(ctx, program)
		return err
	})
	return path, err
}

func buildCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "build [flags] FILE -o OUT",
		Short: "Compile a program to a native executable",
		Args:  cobra.ExactArgs(1),
	}
	f, flags := newBuildFlags(command), command.Flags()
	output := flags.StringP("output", "o", "", "the executable `file` to write")
	flags.BoolVar(&f.lower.Extension, "extension", false, "build a module that CPython imports, and write its .pyi beside it")
	emitIR := flags.Bool("emit-ir", false, "print the program's IR")
	flags.StringVar(&f.build.EmitC, "emit-c", "", "also write the program's C to a `folder`")
	flags.StringVar(&f.build.Platform, "target", cc.HostPlatform, "the `platform`: "+strings.Join(cc.PlatformNames(), ", "))
	_ = command.RegisterFlagCompletionFunc("target", completeWords(cc.PlatformNames()...))
	command.MarkFlagsOneRequired("output", "emit-ir")
	command.RunE = func(_ *cobra.Command, args []string) error {
		program, err := f.load(args[0])
		if err == nil && *emitIR {
			err = program.IR.Dump(os.Stdout)
		}
		if err != nil || !flags.Changed("output") {
			return err
		}
		if err := checkOutput("-o", *output, args[0]); err != nil {
			return err
		}
		if program.IsExtension() {
			if err := program.WriteStub(*output, f.build.Platform); err != nil {
				return err
			}
		}
		program.ExplainInterpreter(os.Stderr, *output)
		return f.withBuilder(func(ctx context.Context, builder *driver.Builder) error {
			return builder.Build(ctx, program, *output)
		})
	}
	return command
}

func checkOutput(option, output, entry string) error {
	existing, err := os.Stat(output)
	source, _ := os.Stat(entry)
	switch extension := filepath.Ext(output); {
	case output == "" || err == nil && existing.IsDir():
		return fmt.Errorf("%s %q: name a file, not a folder", option, output)
	case extension == ".ppy" || extension == ".py" || os.SameFile(existing, source):
		return fmt.Errorf("%s %s: it would take the place of a source file", option, output)
	}
	return os.MkdirAll(filepath.Dir(output), 0o755)
}

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run [flags] FILE [ARG...]",
		Short: "Build a program, with a cache, and run it",
		Args:  cobra.MinimumNArgs(1),
	}
	f := newBuildFlags(command)
	command.Flags().SetInterspersed(false)
	lcov := command.Flags().String("coverage", "", "write how often each line ran to an LCOV `file`")
	command.RunE = func(_ *cobra.Command, args []string) error {
		if command.Flags().Changed("coverage") {
			if err := checkOutput("--coverage", *lcov, args[0]); err != nil {
				return err
			}
			f.lower.Coverage = coverage.Report{}
		}
		executable, err := f.executable(args[0])
		if err != nil {
			return err
		}
		if f.lower.Coverage != nil {
			status, err := runCovered(executable, args, f.lower.Coverage, *lcov)
			if err == nil {
				os.Exit(status)
			}
			return err
		}
		return fmt.Errorf("cannot run %s: %w", executable, syscall.Exec(executable, args, os.Environ()))
	}
	return command
}
