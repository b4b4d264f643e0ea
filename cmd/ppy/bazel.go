package main

import (
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"rules_ppy/cmd/ppy/fixdeps"
	"rules_ppy/compiler/iface"
	"rules_ppy/worker"
	"rules_ppy/worker/actions"
)

func fixDepsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "fix-deps [flags] [PATTERN...]",
		Short: "Make the deps of Bazel targets match their imports (//... by default)",
	}
	dryRun := command.Flags().Bool("dry-run", false, "list the edits without making them, and fail if there are any")
	command.RunE = func(command *cobra.Command, patterns []string) error {
		if len(patterns) == 0 {
			patterns = []string{"//..."}
		}
		return fixdeps.Run(command.Context(), patterns, *dryRun, os.Stdout, os.Stderr)
	}
	return command
}

func ifaceCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "iface FILE",
		Short:             "Print a .ppyi interface file as a stub",
		ValidArgsFunction: completeFiles("ppyi"),
		Args:              cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			content, err := os.ReadFile(args[0])
			if err != nil {
				return err
			}
			decoded, err := iface.Decode(content)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			_, err = fmt.Print(decoded.Stub())
			return err
		},
	}
}

// actionCommand is what the Bazel rules run.
func actionCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "action (--persistent_worker | @FILE)",
		Hidden:             true,
		DisableFlagParsing: true,
		Run: func(_ *cobra.Command, args []string) {
			// Near this size the collector stops trading memory for time.
			debug.SetMemoryLimit(2 << 30)
			os.Exit(worker.Main(args, actions.Handle))
		},
	}
}
