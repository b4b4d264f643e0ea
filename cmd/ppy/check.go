package main

import (
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/plugin"
)

var formats = map[string]driver.Renderer{"text": diag.Render, "json": diag.RenderJSON, "github": diag.RenderGitHub}

func checkCommand() *cobra.Command {
	var format string
	var watch bool
	var options frontend.Options
	command := &cobra.Command{
		Use:   "check [flags] PATH...",
		Short: "Check files, or all sources in folders",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			render, known := formats[format]
			if !known {
				return fmt.Errorf("unknown format %q: choose from text, json, github", format)
			}
			if options.TypesOnly {
				debug.SetGCPercent(60) // whole packages stay in memory, so garbage is worth collecting sooner
			}
			check := func() error {
				diagnostics, err := driver.Check(paths, options)
				if err != nil {
					return err
				}
				return driver.ReportWith(render, os.Stdout, diagnostics)
			}
			if watch {
				return keepChecking(command.Context(), paths, check)
			}
			return check()
		},
	}
	addCheckFlags(command, &options)
	flags := command.Flags()
	flags.BoolVar(&watch, "watch", false, "check again whenever a source changes, until interrupted")
	flags.StringVar(&format, "format", "text", "how diagnostics are written: text, json or github")
	_ = command.RegisterFlagCompletionFunc("format", completeWords("text", "json", "github"))
	flags.BoolVar(&options.TypesOnly, "types-only", false, "apply the typing specification alone, without PPy's subset rules")
	return command
}

func addCheckFlags(command *cobra.Command, options *frontend.Options) {
	command.Flags().BoolVar(&options.NoStrict, "no-strict", false, "turn the errors that can be left to run time into warnings")
	command.Flags().StringVar(&options.Python, "python", "", "the interpreter (`EXE`) whose packages may be imported; python3 by default")
	command.Flags().StringVar(&options.Typeshed, "typeshed", "", "a `folder` with the types of the standard modules")
	command.Flags().Func("plugin", "a Starlark `file` that helps the checker; may be repeated", func(path string) error {
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		loaded, err := plugin.Load(path, content)
		options.Plugins = append(options.Plugins, loaded)
		return err
	})
}
