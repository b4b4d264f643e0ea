package main

import (
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"rules_ppy/compiler/frontend"
	"rules_ppy/editor/lsp"
	"rules_ppy/editor/mcp"
)

func lspCommand() *cobra.Command {
	var options frontend.Options
	command := &cobra.Command{
		Use:   "lsp [flags]",
		Short: "Serve an editor over the Language Server Protocol, on standard input and output",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			debug.SetGCPercent(100) // it runs all day, beside other programs
			return lsp.Serve(command.Context(), struct {
				io.ReadCloser
				io.Writer
			}{os.Stdin, os.Stdout}, options, version)
		},
	}
	addCheckFlags(command, &options)
	return command
}

func mcpCommand() *cobra.Command {
	var options frontend.Options
	command := &cobra.Command{
		Use:   "mcp [flags]",
		Short: "Serve an agent over the Model Context Protocol, on standard input and output",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return mcp.Serve(command.Context(), options, version, explain)
		},
	}
	addCheckFlags(command, &options)
	return command
}
