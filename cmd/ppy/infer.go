package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
)

func inferCommand() *cobra.Command {
	var trace bool
	command := &cobra.Command{
		Use:   "infer [--trace] FILE",
		Short: "Print the inferred signatures of functions without annotations",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			var options frontend.Options
			if trace {
				options.Trace = func(line string) { fmt.Println(line) }
			}
			inference, err := frontend.Infer(args[0], options)
			if err != nil {
				return err
			}
			fmt.Print(inference)
			return driver.Report(os.Stdout, inference.Diagnostics)
		},
	}
	command.Flags().BoolVar(&trace, "trace", false, "also print each round of inference")
	return command
}
