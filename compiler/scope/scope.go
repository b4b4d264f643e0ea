// Package scope decides which variable each name means, by Python's rules and without types.
//
// The checker and the lowering share its answers. The hard parts are that a class body is
// invisible to the functions inside it, that type parameters and comprehensions open scopes of
// their own, and that a walrus in a comprehension binds outside it.
package scope

import "rules_ppy/compiler/syntax"

// Kind says what opens a scope.
type Kind uint8

// The kinds of scope.
const (
	Module        Kind = iota
	Class              // a class body
	Function           // a def or a lambda
	Generator          // a generator expression
	Comprehension      // a list, set or dict comprehension
	TypeParams         // the type parameters of a def, class or alias
)

// Scope is a region with variables of its own.
type Scope struct {
	Kind     Kind
	Node     syntax.Node // nil for the module
	Parent   *Scope
	Children []*Scope
	Symbols  []*Symbol // the variables that it owns, parameters first, then in order of binding
	Private  string    // for Mangle: the name of the innermost class around it, or LibraryPrivate

	// Free lists the variables of enclosing scopes, globals aside, that a Function or Generator
	// scope or anything inside it uses when it runs. Annotations do not run.
	Free []*Symbol
	// ClassCell is a Class scope's "__class__", if a function inside uses it or "super".
	// It is no attribute of the class, so it is not in Symbols, and its Index is -1.
	ClassCell *Symbol

	Yields bool // holds a yield of its own
	Awaits bool // holds an await, or an async for or with, of its own or of a Comprehension inside

	byName   map[string]*Symbol      // Symbols, once they are too many to search
	declared map[string]*declaration // by "global" and "nonlocal"
	mangled  map[string]string       // in the header of a generic class: its type parameters
}

// Symbol is a variable. "global x" anywhere makes x a symbol of the module's scope.
type Symbol struct {
	Name  string // mangled
	Scope *Scope
	Index int32 // in Scope.Symbols

	// Bindings holds the statement, *Param, *TypeParam, *NamedExpr, *ExceptHandler, *ForClause's
	// *Comprehension or pattern of each place that binds, declares or deletes it, in source order.
	// A declaration is an annotation without a value; "global" and "nonlocal" are not listed.
	Bindings []syntax.Node

	Captured      bool // in the Free list of some scope
	BoundRemotely bool // assigned or deleted through "global" or "nonlocal", or by a walrus in a Generator
	Evaluated     bool // read somewhere other than in an annotation or a type parameter's bound or default
}

// Info is the scopes of one module.
type Info struct {
	Module *Scope

	symbols    []*Symbol // by syntax.ID
	scopes     map[syntax.Node]*Scope
	typeScopes map[syntax.Node]*Scope
}

// SymbolOf returns the variable that name means, or nil if the module has none: a builtin, or
// a mistake. A Class symbol that is unset when it is read falls back to the global of its name.
func (i *Info) SymbolOf(name *syntax.Name) *Symbol { return i.symbols[name.ID] }

// ScopeOf returns the scope of the body of a def, lambda, class or comprehension.
func (i *Info) ScopeOf(node syntax.Node) *Scope { return i.scopes[node] }

// TypeScopeOf returns the scope of the type parameters of a def, class or alias, or nil.
func (i *Info) TypeScopeOf(node syntax.Node) *Scope { return i.typeScopes[node] }
