// Package opt makes IR fast, and then counts its references.
//
// Types from the checker are only guesses, so each generic operation becomes a test, a fast form
// and the generic form as its fallback. Library methods and users' functions are inlined behind
// such tests. The hot path is then copied so that no fallback rejoins it: in that copy tests
// prove types, and objects that do not escape vanish. A failed test resumes in the original code,
// at the operation that failed.
package opt

import (
	"slices"

	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/ir"
)

// Program is the modules that are linked together, and what is known across them.
type Program struct {
	modules   map[string]*ir.Module
	functions map[string]*function
	classes   map[string]*class
	globals   map[string]*global

	sets         map[string]*classSet
	namedTypes   map[string]valueType
	hintTypes    map[*facts.Hint]valueType
	hintNames    map[string]*class
	inlined      map[*ir.Func]int     // the calls inlined into each function
	usersClasses []*class             // that can have instances
	owners       map[string]valueType // by the name of an attribute

	// Explaining makes the optimiser keep Remarks.
	Explaining bool
	remarks    []Remark

	// open is set when other code will be linked in, as it is for the library.
	open bool
	usage
	// ClassNumbers counts from zero the users' classes whose ids are constants.
	ClassNumbers map[string]int
}

// function is a function, with the form in which it is inlined.
type function struct {
	source    *ir.Func
	module    *ir.Module
	prepared  *ir.Func
	preparing bool
	runsOnce  bool
	original  *function // if it is a copy
	copies    map[string]*function
	params    []paramUse
	// What is known once it is prepared.
	result, likelyResult valueType
	weight               int
	hasLoop, isRecursive bool
}

func emptyProgram() *Program {
	return &Program{
		modules: map[string]*ir.Module{}, functions: map[string]*function{}, classes: map[string]*class{},
		globals: map[string]*global{}, sets: map[string]*classSet{}, namedTypes: map[string]valueType{},
		hintTypes: map[*facts.Hint]valueType{}, hintNames: map[string]*class{}, ClassNumbers: map[string]int{},
		inlined: map[*ir.Func]int{}, owners: map[string]valueType{},
	}
}

// NewProgram studies a set of modules that includes all that they import.
func NewProgram(modules []*ir.Module) *Program {
	p := emptyProgram()
	p.open = true
	for _, m := range modules {
		p.modules[m.Name] = m
		p.open = p.open && m.Library
		for _, f := range m.Funcs {
			p.functions[f.Symbol] = &function{source: f, module: m, result: anyType}
		}
	}
	p.findUsage(modules)
	for _, m := range modules {
		p.findGlobals(m)
	}
	p.findCleanups(modules)
	p.findClasses(modules)
	p.findOnceFunctions(modules)
	p.keysAreQuiet = !p.open && !p.runsAtRelease && p.modules[hostedModule] == nil &&
		!slices.ContainsFunc(modules, func(m *ir.Module) bool { return !m.Library && !p.hasQuietKeys(m) })
	return p
}

// Unoptimised counts the references of a function as it is.
func Unoptimised(f *ir.Func) *ir.Func {
	run := pipeline{emptyProgram(), f}
	run.pass("count references", func(f *ir.Func) { run.countReferences(f, false) })
	return f
}
