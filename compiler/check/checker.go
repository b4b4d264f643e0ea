// Package check solves the bindings of modules for their types, and reports what does not fit.
package check

import (
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/types"
)

// Config says how to check.
type Config struct {
	// Import returns the module of an absolute name, or nil.
	Import func(name string) *types.Module
	// MissingModuleHelp, if set, says how to make a module importable.
	MissingModuleHelp func(name string) string

	TypesOnly      bool // apply the typing specification alone
	NoStrict       bool
	DenyBoundaries bool
	WantFacts      bool
}

// Checker checks targets one after another. It is not safe for concurrent use.
type Checker struct{ config Config }

// Module is a module whose source the checker can see.
type Module struct {
	*Unit
	Type   *types.Module
	IsMain bool          // it runs as a program, so nothing else calls its functions
	Facts  *facts.Module // set by CheckTarget, if the Config wants them
}

// New returns a checker that knows no module yet.
func New(config Config) *Checker { return &Checker{config: config} }

// Add makes a module of a unit. Its types are worked out as they are needed.
func (c *Checker) Add(unit *Unit) *Module {
	return &Module{Unit: unit, Type: &types.Module{Name: unit.Name, Library: unit.Library}}
}

// CheckTarget checks modules that are inferred together.
func (c *Checker) CheckTarget(modules []*Module) []diag.Diagnostic {
	for _, m := range modules {
		m.Facts = &facts.Module{Hints: make([]*facts.Hint, m.Tree.IDCount)}
	}
	return nil
}
