package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
	"rules_ppy/docs"
)

func explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain CODE | FILE",
		Short: "Say what a diagnostic's code means, or what stays slow in a program and why",
		Args:  cobra.ExactArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return slices.Sorted(maps.Keys(docs.Errors())), cobra.ShellCompDirectiveDefault
		},
	}
	var options frontend.Options
	addCheckFlags(command, &options)
	command.RunE = func(command *cobra.Command, args []string) error {
		text, err := explain(os.Stderr, args[0], options)
		if err == nil {
			_, err = fmt.Fprint(command.OutOrStdout(), text)
		}
		return err
	}
	return command
}

// explain returns the text for a code or a source file, whose diagnostics go to w.
func explain(w io.Writer, subject string, options frontend.Options) (string, error) {
	if extension := filepath.Ext(subject); extension != ".ppy" && extension != ".py" {
		text, known := docs.Errors()[strings.ToUpper(subject)]
		if !known {
			return "", fmt.Errorf("there is no code %q; one looks like E1301", subject)
		}
		return text, nil
	}
	program, err := driver.LoadProgram(w, subject, options)
	if err != nil {
		return "", err
	}
	lines, err := driver.Explain(program)
	if len(lines) == 0 {
		lines = []string{subject + ": no loop or repeated call dispatches, allocates or boxes"}
	}
	return strings.Join(lines, "\n") + "\n", err
}
