// Command ppy checks PPy programs and compiles them to native executables. It also carries out
// the actions of the Bazel rules.
package main

import (
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/spf13/cobra"

	"rules_ppy/compiler/driver"
)

func main() { os.Exit(run()) }

func run() int {
	// Most of what a compiler allocates stays live, so frequent collections find little.
	debug.SetGCPercent(400)
	root := &cobra.Command{
		Use:           "ppy",
		Short:         "Check PPy programs and compile them to native executables",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.CompletionOptions.HiddenDefaultCmd = true
	root.AddCommand(checkCommand(), inferCommand(), explainCommand(), buildCommand(), runCommand(), fixDepsCommand(), ifaceCommand(), actionCommand())
	root.AddCommand(convertCommand(), migrateCommand())
	if filepath.Base(os.Args[0]) == mergerName {
		root = mergerCommand()
	}
	return driver.ExitStatus(os.Stderr, driver.Guard(root.Execute))
}
