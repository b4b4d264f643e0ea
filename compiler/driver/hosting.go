package driver

import (
	"fmt"
	"io"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/frontend"
)

// hostedImports gathers the imports for which modules need an interpreter.
func hostedImports(modules []*frontend.Module) (all []frontend.HostedImport) {
	for _, module := range modules {
		all = append(all, module.Hosted...)
	}
	return all
}

// CheckInterpreter prints, for each hosted import, that the program's interpreter is forbidden or
// cannot serve a platform. If neither is so, it prints nothing and returns nil.
func (p *Program) CheckInterpreter(w io.Writer, platform string, forbidden bool) error {
	var diagnostics []diag.Diagnostic
	for _, hosted := range p.Hosted {
		found := diag.New(hosted.File, hosted.Span, diag.NoInterpreter, "`%s` needs an interpreter", hosted.Module)
		if forbidden {
			found.Message += ", which --no-interpreter forbids"
		} else if err := p.Interpreter.CheckEmbeddable(platform); err != nil {
			found.Message += ", but " + err.Error()
		} else {
			return nil
		}
		diagnostics = append(diagnostics, found)
	}
	return Report(w, diagnostics)
}

// ExplainInterpreter prints why the program's executable needs an interpreter, if it does.
func (p *Program) ExplainInterpreter(w io.Writer, executable string) {
	if len(p.Hosted) > 0 {
		_, _ = fmt.Fprintf(w, "%s needs CPython %s in %s, because\n", executable, p.Interpreter.Version, p.Interpreter.Prefix)
	}
	for _, hosted := range p.Hosted {
		_, _ = fmt.Fprintf(w, "  %s:%d imports %s\n", hosted.File.Path, hosted.File.Line(hosted.Span.Start), hosted.Module)
	}
}
