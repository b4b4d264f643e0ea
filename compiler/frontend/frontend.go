// Package frontend runs every stage before the lowering: it parses a target's sources, resolves
// their imports, checks them and writes the target's interface.
//
// Its functions may be called concurrently, and their results never depend on the order of their
// inputs or on the number of threads.
package frontend

import (
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/interpreter"
	"rules_ppy/compiler/plugin"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
)

// Source is one file of a target.
type Source struct {
	Module    string // dotted; a package's own name for its __init__ file
	IsPackage bool
	File      *source.File
}

// Options says how strictly to check. The zero value is strict PPy.
type Options struct {
	NoStrict       bool   // errors that have a sound fallback become warnings
	DenyBoundaries bool   // ppy.dynamic is an error
	Main           string // the module of CheckTarget's sources that runs as a program, if any
	IgnoreMistakes bool   // CheckTarget reports nothing, and gives an interface for any sources
	// MissingModuleHelp, if set, says how to make a module importable.
	MissingModuleHelp func(module string) string

	Packages Packages // what CheckTarget's sources may import from an interpreter

	Plugins plugin.Set
	// Trace, if set, is given a line for each step of inference.
	Trace        func(line string)
	wantInferred bool
	interrupted  func() bool // set for an editor
	batchBytes   int         // stands in for the constant, if set

	DiagnosticsOnly bool   // leave Result.Modules empty, so that trees can be dropped early
	TypesOnly       bool   // apply the typing specification alone
	Platform        string // the sys.platform that TypesOnly checks for, if not this machine's
	Typeshed        string // with TypesOnly it supplies every standard module, and otherwise those that the library lacks
	Python          string // the interpreter whose packages may be imported; without TypesOnly there is a default
}

// Module is a checked module, with all that the lowering needs.
type Module struct {
	Name      string
	IsPackage bool
	File      *source.File
	Tree      *syntax.Module
	Scopes    *scope.Info
	Facts     *facts.Module
	// Imports names, sorted, every module that its import statements load, with the packages
	// above each. A package without an __init__ file is among them, and has no Module.
	Imports []string
	// IsModule reports whether an absolute dotted name is a module or package that it can import.
	IsModule func(name string) bool
	// IsHosted reports whether such a name is instead a module that an embedded interpreter provides.
	IsHosted func(name string) bool
	Hosted   []HostedImport // in order, without those under TYPE_CHECKING
}

// Result is the outcome of a check. Only Diagnostics is set if one of them is an error.
type Result struct {
	Diagnostics []diag.Diagnostic
	Modules     []*Module // sorted by name; the standard library's are not among them

	// Interpreter is the one that CheckProgram asked, or nil if no import called for one.
	Interpreter *interpreter.Interpreter

	// CheckTarget alone sets these. Both are read by iface.Decode.
	Interface []byte // the .ppyi file
	Private   []byte // stands in for Interface in a target that embeds this one
}

// HasErrors reports whether the check failed.
func (r *Result) HasErrors() bool { return diag.HasErrors(r.Diagnostics) }
