// Package check solves the bindings of modules for their types, and reports what does not fit.
//
// A key is solved on demand and in silence, so any declaration can be asked for at any time, and
// cycles are iterated until they are stable. Checking runs each step of a graph once more, in
// order, with reporting on. What a later statement tells about an earlier one, such as the
// element type of an empty list, is gathered in cells, and a target is checked again for as long
// as a cell grows after it was read.
package check

import (
	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/plugin"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// Config says how to check.
type Config struct {
	// Import returns the module of an absolute name, or nil.
	Import func(name string) *types.Module
	// MissingModuleHelp, if set, says how to make a module importable.
	MissingModuleHelp func(name string) string
	// Twin, if set, returns a second description of a module, or nil. See twins.go.
	Twin func(name string) *types.Module
	// Trace, if set, is told of each step of inference.
	Trace   func(line string)
	Plugins plugin.Set

	TypesOnly      bool // apply the typing specification alone
	NoStrict       bool
	DenyBoundaries bool
	WantFacts      bool
	WantInferred   bool
	// ForEditor also checks modules with syntax errors, and keeps what queries.go needs.
	ForEditor bool
	// Interrupted, if set, is asked now and then. Once it says yes, the check's results mean nothing.
	Interrupted func() bool
}

// Checker checks targets one after another. It is not safe for concurrent use.
type Checker struct {
	config Config
	context
	solver
	relation
	inference
	library

	failures int  // counts mistakes, also the silent ones
	symbolic bool // the constraints of a function are being gathered

	boundMethods map[boundKey]types.Type
	constructors map[*types.Class]*constructor
	intersected  map[[2]*types.Class][]*types.Class
	protocols    map[*types.Class][]string
	enums        map[*types.Class][]types.Type
	foreign
}

// context is where the checker is, and what becomes of what it finds.
type context struct {
	module *Module
	frame  *frame
	scope  *scope.Scope
	gate   binding.Gate // of the step that is being reported on

	reporting bool // mistakes, types and writes to cells count
	declaring bool // what is worked out is kept, so its mistakes are found only once
	quoted    bool // the expression comes from a string, so its nodes have no valid IDs
	inLambda  bool
	muted     bool // while reporting: types count, and mistakes do not

	calls        int                     // how many calls the expression at hand is an argument of
	retries      int                     // how many arguments are being evaluated a second time
	retried      map[syntax.Expr][]trial // what those have given, within one outermost call
	indirections int                     // see indirectly
	tentative    bool                    // silent only because the call at hand may not be the one that counts
}

// Module is a module whose source the checker can see.
type Module struct {
	*Unit
	Type     *types.Module
	IsMain   bool          // it runs as a program, so nothing else calls its functions
	Facts    *facts.Module // set by CheckTarget, if the Config wants them
	Inferred []*Inferred   // likewise

	checker     *Checker
	top         *frame
	members     map[string]*types.Member
	classes     map[*syntax.ClassDef]*class
	signatures  map[*syntax.FunctionDef]*signature
	annotations map[syntax.Expr]annotation
	declared    map[syntax.Node]types.Type // what a statement or call declares: an alias, a type variable
	attributes  map[string]uint8           // see attributeUses
	starring    bool                       // its star imports are being searched

	optionalImports binding.OptionalImports // nil until they are needed
	absent          map[string]string       // see facts.Module

	inTarget   bool
	tangled    bool          // its inference ran out of calls, so other targets follow none into it
	recorded   []types.Type  // by syntax.ID
	boundaries []source.Span // where ppy.dynamic applies
	limited    []limitedArgument
	lasting    []mistake // found in declarations
	mistakes   []mistake // found in this round
}

// New returns a checker that knows no module yet.
func New(config Config) *Checker {
	return &Checker{
		config:       config,
		solver:       solver{lowest: independent},
		boundMethods: map[boundKey]types.Type{},
		constructors: map[*types.Class]*constructor{},
		intersected:  map[[2]*types.Class][]*types.Class{},
		protocols:    map[*types.Class][]string{},
		enums:        map[*types.Class][]types.Type{},
	}
}

// Add makes a module of a unit. Its types are worked out as they are needed.
func (c *Checker) Add(unit *Unit) *Module {
	m := &Module{
		Unit: unit, checker: c, members: map[string]*types.Member{}, classes: map[*syntax.ClassDef]*class{},
		signatures: map[*syntax.FunctionDef]*signature{}, annotations: map[syntax.Expr]annotation{},
		declared: map[syntax.Node]types.Type{},
	}
	m.Type = &types.Module{Name: unit.Name, Library: unit.Library, Source: moduleNames{m}}
	m.top = &frame{module: m, graph: unit.Top}
	return m
}

// CheckTarget checks modules that are inferred together.
func (c *Checker) CheckTarget(modules []*Module) []diag.Diagnostic {
	for _, m := range modules {
		m.inTarget = true
	}
	c.effort, c.callsFollowed = effortFor(modules), 0
	for round := 1; ; round++ {
		c.startRound(round, modules)
		for _, m := range modules {
			if c.isChecked(m) {
				c.checkFrame(m.top)
				c.drainQueue()
				c.checkLimitedArguments(m)
			}
		}
		if c.config.TypesOnly || round == c.effort.rounds || !c.stale && !c.doubtPartialCells(modules) {
			break
		}
	}
	visited, lastRound := c.visited, c.round
	c.finishInference()
	var found []diag.Diagnostic
	for _, m := range modules {
		if c.isChecked(m) {
			found = append(found, c.diagnosticsOf(m)...)
		}
		if c.config.WantFacts {
			m.Facts = c.factsOf(m)
		}
		if c.config.WantInferred {
			m.Inferred = c.inferredIn(m, visited, lastRound)
		}
		if m.inTarget, m.tangled, m.mistakes = false, c.isOutOfCalls(), nil; !c.config.ForEditor {
			m.recorded = nil
		}
	}
	for _, m := range modules {
		if !c.config.ForEditor {
			c.generalize(m.Inferred, visited)
		}
	}
	return found
}

// enter moves to a scope of a frame, in silence. The caller restores the context that it returns.
func (c *Checker) enter(f *frame, inner *scope.Scope) context {
	outer := c.context
	c.context = context{module: f.module, frame: f, scope: inner}
	return outer
}

// enterDeclaration is enter for what is worked out only once.
func (c *Checker) enterDeclaration(f *frame, inner *scope.Scope) context {
	outer := c.enter(f, inner)
	c.reporting, c.declaring = true, true
	return outer
}

func (c *Checker) leave(outer context) { c.context = outer }

// silence turns reporting off. The caller restores the context that it returns.
func (c *Checker) silence() context {
	outer := c.context
	c.reporting = false
	return outer
}

// infers reports whether what has no annotation is inferred from its uses.
func (c *Checker) infers() bool { return !c.config.TypesOnly && !c.inForeignModule() }

// record notes the type of an expression or target, for the subset rules and the lowering.
func (c *Checker) record(e syntax.Expr, t types.Type) {
	if !c.reporting || c.declaring || c.module.recorded == nil {
		return
	}
	entry := &c.module.recorded[e.NodeID()]
	switch {
	case *entry == nil || *entry == types.Pending:
		*entry = t
	case t != types.Pending:
		*entry = types.Join(*entry, t)
	}
}

// typeOf returns the type that an expression had in the last round, or nil.
func (m *Module) typeOf(e syntax.Expr) types.Type { return m.recorded[e.NodeID()] }

// defOf returns the def behind a function of this module, or nil.
func (m *Module) defOf(info *types.Function) *syntax.FunctionDef {
	if info != nil {
		if fn, ok := info.Origin.(*function); ok && fn.main.module == m {
			return fn.def
		}
	}
	return nil
}
