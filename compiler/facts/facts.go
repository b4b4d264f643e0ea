// Package facts is all that the checker tells the lowering.
//
// Hints only choose which fast form is tried first, so a wrong one costs time and nothing else.
// Records decide which methods a class gets, so they must be right.
package facts

import "rules_ppy/compiler/syntax"

// Module is the facts about one module.
type Module struct {
	// Hints holds, by syntax.ID, the static type of each expression after narrowing, and for a
	// target or parameter the type of the value bound there. Nil means that nothing is known.
	Hints   []*Hint
	Records map[*syntax.ClassDef]*Record
	// Absent holds the missing modules whose import is left to fail at run time, each with the
	// first package on the way to it that is missing, or else itself.
	Absent map[string]string
	Stars  []Star // in the order in which they are written
}

// Star is a star import, with the names that it binds.
type Star struct {
	Statement *syntax.ImportFrom
	Names     []string
	Library   bool // it imports from the standard library
}

// Hint is a static type, reduced to the classes that a value is likely to have. Equal hints
// are one pointer within a module.
//
// Literals, NewTypes and Self count as their class, a type variable as its bound, and a
// TypedDict as dict. Protocols, callables, class objects and Any have no hint.
type Hint struct {
	// Class is "module:Qual.name", with the defining module, or "builtins:int", "builtins:NoneType"
	// and so on for every class that builtins exports. It is empty for a union.
	Class string
	// Args holds a class's type arguments, a tuple's elements or a union's members. An entry may
	// be nil. Hints nest at most three deep.
	Args []*Hint
	// Variadic marks tuple[Args[0], ...].
	Variadic bool
}

// RecordKind says which kind of declarative class a Record describes.
type RecordKind uint8

// The kinds of record.
const (
	Dataclass RecordKind = iota
	NamedTuple
	TypedDict
)

// Record describes a class whose methods are generated from its annotations: one decorated with
// dataclasses.dataclass itself, or derived from typing.NamedTuple or from a TypedDict.
type Record struct {
	Kind      RecordKind
	Decorator syntax.Expr // the entry of ClassDef.Decorators that is the dataclass decorator
	Fields    []Field     // in order, inherited ones included, without ClassVars

	Init, Repr, Eq, Order, UnsafeHash, Frozen, MatchArgs, Slots, KeywordOnly bool

	HasPostInit bool // the class or a base defines __post_init__
}

// Field is one field of a Record.
type Field struct {
	Name      string
	Hint      *Hint
	Inherited bool

	HasDefault, HasFactory                 bool
	Init, Repr, Compare, Hash, KeywordOnly bool
	InitVar                                bool
}
