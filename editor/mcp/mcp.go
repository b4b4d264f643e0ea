// Package mcp serves the checker to agents, over the Model Context Protocol. Each call reads the
// files as they then are on disk.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
	"rules_ppy/editor/query"
	"rules_ppy/editor/workspace"
)

// Explainer returns what `ppy explain` prints for a code or a file, whose diagnostics go to w.
type Explainer func(w io.Writer, subject string, options frontend.Options) (string, error)

type checkInput struct {
	Paths []string `json:"paths" jsonschema:"files, or folders whose sources are all checked"`
}

type fileInput struct {
	Path string `json:"path" jsonschema:"a .ppy or .py file"`
}

type positionInput struct {
	fileInput
	Line   int `json:"line" jsonschema:"counted from 1"`
	Column int `json:"column" jsonschema:"counted from 1, in characters, as in diagnostics"`
}

type explainInput struct {
	Subject string `json:"subject" jsonschema:"a code such as E1301, or the file that starts a program"`
}

// Serve answers one client on standard input and output, until it hangs up.
func Serve(ctx context.Context, options frontend.Options, version string, explain Explainer) error {
	server := mcp.NewServer(&mcp.Implementation{Name: "ppy", Version: version}, nil)
	addTool(server, "check", "Type check PPy or Python sources, and list their errors with the fix for each.",
		func(_ context.Context, w io.Writer, in checkInput) error { return check(w, in.Paths, options) })
	addTool(server, "type_at_position", "Give the type, documentation and definition of the name or expression at a position.",
		func(ctx context.Context, w io.Writer, in positionInput) error { return describe(ctx, w, in, options) })
	addTool(server, "infer", "Give the inferred signatures of a file's functions that lack annotations.",
		func(_ context.Context, w io.Writer, in fileInput) error { return infer(w, in.Path, options) })
	addTool(server, "explain", "Say what a diagnostic's code means, or what stays slow in a program and why.",
		func(_ context.Context, w io.Writer, in explainInput) error {
			text, err := explain(w, in.Subject, options)
			_, _ = io.WriteString(w, text) // it writes to memory
			return err
		})
	return server.Run(ctx, &mcp.StdioTransport{})
}

// addTool adds a tool whose result is the text that it writes. Errors in the program are a result too.
func addTool[In any](server *mcp.Server, name, description string, run func(context.Context, io.Writer, In) error) {
	tool := &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
	mcp.AddTool(server, tool, func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		var text strings.Builder
		if err := driver.Guard(func() error { return run(ctx, &text, in) }); err != nil && !errors.Is(err, driver.ErrProgram) {
			return nil, nil, err
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text.String()}}}, nil, nil
	})
}

func check(w io.Writer, paths []string, options frontend.Options) error {
	if len(paths) == 0 {
		return errors.New("name at least one path")
	}
	diagnostics, err := driver.Check(paths, options)
	if err == nil && len(diagnostics) == 0 {
		_, err = io.WriteString(w, "no errors\n")
	}
	return errors.Join(err, driver.Report(w, diagnostics))
}

func infer(w io.Writer, path string, options frontend.Options) error {
	inference, err := frontend.Infer(path, options)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, cmp.Or(inference.String(), "every function is annotated\n"))
	return errors.Join(err, diag.Render(w, inference.Diagnostics))
}

func describe(ctx context.Context, w io.Writer, in positionInput, options frontend.Options) error {
	path, err := filepath.Abs(in.Path)
	if err != nil {
		return err
	}
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	files, err := workspace.New(workspace.RootOf(path, []string{here}), options, func(string) {})
	if err != nil {
		return err
	}
	a, err := files.Analyze(ctx, path, nil)
	if err != nil {
		return err
	}
	if a.File.Text == "" && len(a.Diagnostics) > 0 {
		return errors.New(a.Diagnostics[0].Message)
	}
	if in.Line < 1 || in.Line > a.File.Line(int32(len(a.File.Text))) || in.Column < 1 || in.Column > len([]rune(a.File.LineText(in.Line)))+1 {
		return fmt.Errorf("%s has no position %d:%d", in.Path, in.Line, in.Column)
	}
	offset := a.File.LineStart(in.Line) + int32(len(string([]rune(a.File.LineText(in.Line))[:in.Column-1])))
	found, ok := query.Describe(a, offset)
	if !ok {
		return fmt.Errorf("nothing at %s:%d:%d has a type", in.Path, in.Line, in.Column)
	}
	lines := []string{found.Declaration}
	for _, d := range query.Definitions(a, offset) {
		line, column := d.Unit.File.Position(d.Span.Start)
		lines = append(lines, fmt.Sprintf("defined at %s:%d:%d", d.Unit.File.Path, line, column))
	}
	_, err = fmt.Fprintln(w, strings.TrimSpace(strings.Join(append(lines, "", found.Docstring), "\n")))
	return err
}
