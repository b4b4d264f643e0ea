// Command ppy checks PPy programs and compiles them to native executables. It also carries out
// the actions of the Bazel rules.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"rules_ppy/compiler/driver"
)

// version is that of MODULE.bazel.
const version = "0.1.0"

func main() { os.Exit(run()) }

func run() int {
	// Most of what a compiler allocates stays live, so frequent collections find little.
	debug.SetGCPercent(400)
	return driver.ExitStatus(os.Stderr, driver.Guard(rootCommand().Execute))
}

func rootCommand() *cobra.Command {
	if filepath.Base(os.Args[0]) == mergerName {
		return mergerCommand()
	}
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "ppy",
		Short:         "Check PPy programs and compile them to native executables",
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(withUsage)
	addGroup(root, "Programs:",
		checkCommand(),
		runCommand(),
		buildCommand(),
		explainCommand(),
	)
	addGroup(root, "Python without annotations:",
		inferCommand(),
		migrateCommand(),
		convertCommand(),
		compareCommand(),
	)
	addGroup(root, "Bazel:",
		initCommand(),
		gazelleCommand(),
		fixDepsCommand(),
		ifaceCommand(),
	)
	addGroup(root, "Editors and agents:",
		lspCommand(),
		mcpCommand(),
	)
	root.AddCommand(actionCommand())
	return root
}

// addGroup adds commands under a heading of the help. Those that take paths are offered sources.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		if command.ValidArgsFunction == nil && (strings.Contains(command.Use, "FILE") || strings.Contains(command.Use, "PATH")) {
			command.ValidArgsFunction = completeFiles("ppy", "py")
		}
		if validate := command.Args; validate != nil {
			command.Args = func(command *cobra.Command, args []string) error { return withUsage(command, validate(command, args)) }
		}
		root.AddCommand(command)
	}
}

// withUsage adds to the error of a wrong call what a right one looks like.
func withUsage(command *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w\nusage: %s\n`%s --help` says more", err, command.UseLine(), command.CommandPath())
}

func completeFiles(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}

func completeWords(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

var completeFolders = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
