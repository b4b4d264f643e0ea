package driver

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"rules_ppy/compiler/cc"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/emitc"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/interpreter"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/source"
)

// Interpreter says where an executable finds CPython. A relative path is one in its runfiles.
type Interpreter struct {
	Executable string   // from which the interpreter finds its library and packages
	Library    string   // the shared libpython
	Path       []string // folders that go first on sys.path
}

// Unit returns the C that a program with hosted imports is linked with.
func (i Interpreter) Unit() cc.Unit {
	return EmittedUnit("interpreter", emitc.InterpreterSettings(append([]string{i.Library, i.Executable}, i.Path...)), false)
}

// Hosted returns, for each of the IR's modules that needs an interpreter, the modules that it imports
// from there and the functions, such as eval, that it runs there.
func (code IR) Hosted() (map[string][]string, error) {
	modules, err := ir.Unmarshal(code)
	needs := map[string][]string{}
	for _, module := range modules {
		for _, need := range module.Hosted {
			if !slices.Contains(needs[module.Name], need.What) {
				needs[module.Name] = append(needs[module.Name], need.What)
			}
		}
	}
	return needs, err
}

func givesArrays(hosted frontend.HostedImport) bool {
	top, _, _ := strings.Cut(hosted.Module, ".")
	return slices.Contains([]string{"numpy", "scipy", "pandas", "pyarrow", "torch", "jax"}, top)
}

// IsDynamic reports whether something that Hosted lists is a function rather than a module.
func IsDynamic(need string) bool {
	return slices.Contains([]string{"eval", "exec", "compile", "__import__", ir.ComputedImport}, need)
}

// findDynamicCode adds the places that need an interpreter although they are no import statements.
func (p *Program) findDynamicCode(checked []*frontend.Module, entry, python string) error {
	modules, err := ir.Unmarshal(p.IR)
	for i, module := range modules {
		for _, need := range module.Hosted {
			if IsDynamic(need.What) {
				span := source.Span{Start: int32(need.Start), End: int32(need.End)}
				p.Hosted = append(p.Hosted, frontend.HostedImport{Module: need.What, File: checked[i].File, Span: span})
				p.importsFrom, err = filepath.Abs(filepath.Dir(entry))
			}
		}
	}
	if len(p.Hosted) > 0 && p.Interpreter == nil {
		p.Interpreter, p.interpreterError = interpreter.Ask(python)
	}
	return err
}

// embedded returns the interpreter that the program's executable loads, or nil.
func (p *Program) embedded() *Interpreter {
	if len(p.Hosted) == 0 || p.IsExtension() {
		return nil
	}
	found := &Interpreter{Executable: p.Interpreter.Executable, Library: p.Interpreter.Library}
	if p.importsFrom != "" {
		found.Path = []string{p.importsFrom}
	}
	return found
}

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
		} else if p.IsExtension() {
			return nil
		} else if p.interpreterError != nil {
			found.Message += ", but " + p.interpreterError.Error()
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
	if p.embedded() == nil {
		return
	}
	_, _ = fmt.Fprintf(w, "%s needs CPython %s in %s, because\n", executable, p.Interpreter.Version, p.Interpreter.Prefix)
	for _, hosted := range p.Hosted {
		verb := "imports"
		if IsDynamic(hosted.Module) {
			verb = "uses"
		}
		_, _ = fmt.Fprintf(w, "  %s:%d %s %s\n", hosted.File.Path, hosted.File.Line(hosted.Span.Start), verb, hosted.Module)
	}
}
