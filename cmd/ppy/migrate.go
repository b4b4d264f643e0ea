package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/migrate"
)

func convertCommand() *cobra.Command {
	return annotateCommand("convert", "Write inferred annotations into Python, if it then passes strict mode", true)
}

func migrateCommand() *cobra.Command {
	return annotateCommand("migrate", "Write inferred annotations into Python, and report what still blocks strict mode", false)
}

func annotateCommand(name, summary string, mustBeStrict bool) *cobra.Command {
	var dryRun bool
	options := migrate.Options{MustBeStrict: mustBeStrict}
	command := &cobra.Command{
		Use:   name + " [flags] PATH",
		Short: summary,
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if dryRun {
				options.Diff = os.Stdout
			}
			blockers, err := migrate.Run(args[0], options)
			if err != nil {
				return err
			}
			if !mustBeStrict {
				err := diag.Render(os.Stderr, blockers)
				if len(blockers) > 0 {
					fmt.Fprintf(os.Stderr, "errors left in strict mode: %d; `ppy check --no-strict` lists those that must be fixed\n", len(blockers))
				}
				return err
			}
			return driver.Report(os.Stderr, blockers)
		},
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "print a diff, and write nothing")
	command.Flags().BoolVar(&options.RemoveSource, "in-place", false, "remove each NAME.py once NAME.ppy is written")
	return command
}
