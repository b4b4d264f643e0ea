package main

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"rules_ppy/worker"
	"rules_ppy/worker/actions"
)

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
