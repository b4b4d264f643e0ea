package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"rules_ppy/compiler/compare"
	"rules_ppy/compiler/driver"
)

func compareCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "compare [flags] FILE [ARG...]",
		Short: "Run a program natively and on CPython, and show the first difference",
		Args:  cobra.MinimumNArgs(1),
	}
	f := newBuildFlags(command)
	command.Flags().SetInterspersed(false)
	command.RunE = func(_ *cobra.Command, args []string) error {
		python := cmp.Or(f.check.Python, "python3")
		if output, err := exec.Command(python, "-c", compare.VersionTest).CombinedOutput(); err != nil {
			return fmt.Errorf("cannot compare with %s: %s\nname a CPython 3.14 with --python", python, cmp.Or(string(bytes.TrimSpace(output)), err.Error()))
		}
		executable, err := f.executable(args[0])
		if err != nil {
			return err
		}
		return compareRuns(executable, python, args)
	}
	return command
}

func compareRuns(executable, python string, args []string) error {
	root, err := filepath.Abs(filepath.Dir(args[0]))
	if err != nil {
		return err
	}
	input := &compare.Input{Source: os.Stdin}
	native, err := input.Run(&exec.Cmd{Path: executable, Args: args})
	if err != nil {
		return err
	}
	interpreted, err := input.Run(exec.Command(python, append(compare.PythonArguments(root, args[0]), args[1:]...)...))
	if err != nil {
		return err
	}
	if difference := compare.Difference(native, interpreted); difference != "" {
		fmt.Print(difference)
		return driver.ErrProgram
	}
	fmt.Printf("no difference: %d bytes of output, and %s\n", len(native.Stdout), native.Status)
	return nil
}
