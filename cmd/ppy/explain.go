package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rules_ppy/docs"
)

func explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain CODE",
		Short: "Say what a diagnostic's code means, with an example",
		Args:  cobra.ExactArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return slices.Sorted(maps.Keys(docs.Errors())), cobra.ShellCompDirectiveDefault
		},
		RunE: func(command *cobra.Command, args []string) error {
			text, known := docs.Errors()[strings.ToUpper(args[0])]
			if !known {
				return fmt.Errorf("there is no code %q; one looks like E1301", args[0])
			}
			_, err := fmt.Fprint(command.OutOrStdout(), text)
			return err
		},
	}
}
