package main

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"rules_ppy/compiler/coverage"
)

// runCovered runs an instrumented executable, adds its counts to the report's zeros and writes
// them. It returns the exit status as a shell would give it.
func runCovered(executable string, args []string, report coverage.Report, output string) (int, error) {
	folder, err := os.MkdirTemp("", "ppy-")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	program := &exec.Cmd{
		Path: executable, Args: args, Env: append(os.Environ(), coverage.FolderVariable+"="+folder),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if err := program.Start(); err != nil {
		return 0, err
	}
	go func() {
		for received := range signals {
			if received != os.Interrupt { // the terminal sends that to the program too
				_ = program.Process.Signal(received)
			}
		}
	}()
	if err := program.Wait(); program.ProcessState == nil {
		return 0, err
	}
	status := program.ProcessState.ExitCode()
	if ended := program.ProcessState.Sys().(syscall.WaitStatus); ended.Signaled() {
		status = 128 + int(ended.Signal())
	}
	return status, errors.Join(report.AddFolder(folder), os.WriteFile(output, report.LCOV(), 0o644))
}

// mergerName is what the rules call this executable when Bazel is to run it with options of its own.
const mergerName = "ppy_lcov_merger"

// mergerCommand serves as a test's _lcov_merger, and as Bazel's --coverage_report_generator.
func mergerCommand() *cobra.Command {
	command := &cobra.Command{Use: mergerName, SilenceErrors: true, SilenceUsage: true}
	command.FParseErrWhitelist.UnknownFlags = true
	flags := command.Flags()
	folder := flags.String("coverage_dir", "", "what one test's processes wrote")
	manifest := flags.String("source_file_manifest", "", "lists its instrumented sources, and the .ppycov files with their lines")
	reports := flags.String("reports_file", "", "lists the reports of all tests")
	output := flags.String("output_file", "", "")
	command.RunE = func(*cobra.Command, []string) error {
		report, listing, extension := coverage.Report{}, *reports, ""
		if *folder != "" {
			if err := report.AddFolder(*folder); err != nil {
				return err
			}
			listing, extension = *manifest, ".ppycov"
		}
		names, err := os.ReadFile(listing)
		for name := range strings.SplitSeq(string(names), "\n") {
			if err == nil && name != "" && strings.HasSuffix(name, extension) {
				err = report.AddFile(name)
			}
		}
		if err != nil {
			return err
		}
		return os.WriteFile(*output, report.LCOV(), 0o644)
	}
	return command
}
