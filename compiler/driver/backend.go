package driver

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"sync"

	"rules_ppy/compiler/backend"
	"rules_ppy/compiler/coverage"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/emitc"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/lower"
)

// IR is serialised IR of some modules: the content of a .ppyir file.
type IR []byte

// Library gives the IR of a module of the standard library.
type Library func(module string) (IR, error)

// LowerOptions says what kind of modules are lowered.
type LowerOptions struct {
	Library bool
	Test    bool // a failed assert shows its operands
	// Extension says that CPython will import one of the modules, and so needs their annotations.
	Extension bool
	// Exposed says that other targets may hand the modules' functions and classes to an interpreter.
	Exposed bool
	// Coverage, if not nil, makes the code count its lines' runs, and gets those lines.
	Coverage coverage.Report
}

// TestMainPath stands for the file of a test's generated main module.
const TestMainPath = "<test main>"

func (options LowerOptions) covered(path string) func(line int) {
	if options.Coverage == nil || path == TestMainPath {
		return nil
	}
	return func(line int) { options.Coverage.Add(path, line, 0) }
}

// Lower turns checked modules into IR, which is of no use if a diagnostic is an error.
func Lower(checked []*frontend.Module, options LowerOptions) (IR, []diag.Diagnostic) {
	var modules []*ir.Module
	var diagnostics []diag.Diagnostic
	var curiosity lower.Curiosity
	for _, m := range checked {
		if curiosity.Add(m.Tree); len(m.Hosted) > 0 || options.Extension || lower.RunsText(m.Tree, m.Scopes) {
			curiosity.AddInterpreter(options.Extension || slices.ContainsFunc(m.Hosted, givesArrays))
		} else if options.Exposed {
			curiosity.AddOnlookers()
		}
	}
	for _, m := range checked {
		module, found := lower.Module(lower.Source{
			Name: m.Name, IsPackage: m.IsPackage, Library: options.Library, ExplainAsserts: options.Test,
			File: m.File, Tree: m.Tree, Scopes: m.Scopes, Facts: m.Facts, IsModule: m.IsModule,
			IsHosted: m.IsHosted, NeedsInterpreter: len(m.Hosted) > 0, Extension: options.Extension,
			Covered: options.covered(m.File.Path), Curiosity: curiosity,
		})
		diagnostics = append(diagnostics, found...)
		if module != nil {
			modules = append(modules, module)
		}
	}
	return ir.Marshal(modules), diagnostics
}

// Imports returns, for each of the IR's modules, the modules that it needs at link time.
func (code IR) Imports() (map[string][]string, error) {
	modules, err := ir.Unmarshal(code)
	imports := map[string][]string{}
	for _, module := range modules {
		imports[module.Name] = module.Imports
	}
	return imports, err
}

// Dump writes the IR as text.
func (code IR) Dump(w io.Writer) error {
	modules, err := ir.Unmarshal(code)
	for _, module := range modules {
		if err := ir.Dump(w, module); err != nil {
			return err
		}
	}
	return err
}

// UnoptimisedC returns the C of one target. If main is not empty, that module runs as the program.
func UnoptimisedC(code IR, main string) ([]byte, error) {
	modules, err := ir.Unmarshal(code)
	if err != nil {
		return nil, err
	}
	if modules, main, err = backend.SeparateMain(modules, main); err != nil {
		return nil, err
	}
	text, err := backend.Unoptimised(modules)
	if main != "" {
		text = append(text, backend.Entry(main)...)
	}
	return text, asFault(err)
}

// OptimisedC returns the C of a whole program, in exactly that many shards, of which there are at least two.
func OptimisedC(targets []IR, main string, library Library, shards int) ([][]byte, error) {
	var program []*ir.Module
	for _, code := range targets {
		modules, err := ir.Unmarshal(code)
		if err != nil {
			return nil, err
		}
		program = append(program, modules...)
	}
	runtime, err := runtimeNames()
	if err != nil {
		return nil, err
	}
	texts, err := backend.Program(program, main, library.load, runtime, shards)
	return texts, asFault(err)
}

// Explain returns the lines of a program on which optimised code still dispatches, allocates or boxes.
func Explain(program *Program) ([]string, error) {
	modules, err := ir.Unmarshal(program.IR)
	if err != nil {
		return nil, err
	}
	lines, err := backend.Explain(modules, Library(LowerLibraryModule).load)
	return lines, asFault(err)
}

// SourceName returns the name that a symbol of emitted C has in the source.
func SourceName(symbol string) string { return emitc.SourceName(symbol) }

// LibraryC returns the C of a module of the standard library.
func LibraryC(module string, library Library) ([]byte, error) {
	text, err := backend.Library(module, library.load)
	return text, asFault(err)
}

// decoded holds the library's modules by digest. Each is optimised with the builtins in view, and
// the optimiser changes only copies, so all share one decoding.
var decoded sync.Map

func (library Library) load(name string) (*ir.Module, error) {
	code, err := library(name)
	if err != nil {
		return nil, err
	}
	decode, _ := decoded.LoadOrStore(sha256.Sum256(code), sync.OnceValues(func() ([]*ir.Module, error) { return ir.Unmarshal(code) }))
	modules, err := decode.(func() ([]*ir.Module, error))()
	if err != nil {
		return nil, fmt.Errorf("library module %s: %w", name, err)
	}
	return modules[0], nil
}
