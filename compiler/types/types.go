// Package types represents static types, and does with them what needs no source code:
// comparing, joining, substituting and printing.
//
// Types never change once made, but for Var and Cell, which inference fills in. Classes, aliases
// and modules load their parts on first use, so one check owns the types that it makes.
package types

import "math/big"

// Type is a static type.
type Type interface{ isType() }

// Gradual is a type that is compatible with every other. Its values tell why it is not known.
type Gradual struct{ name string }

// Atom is a type without parts.
type Atom struct{ name string }

// The types of which there is one each.
var (
	Any     Type = &Gradual{"Any"}     // written by the user
	Unknown Type = &Gradual{"Unknown"} // left out, or the result of a mistake that has been reported
	Pending Type = &Gradual{"Unknown"} // inference has no evidence yet
	Dynamic Type = &Gradual{"Dynamic"} // ppy.Dynamic, which must be converted before typed code takes it

	Never         Type = &Atom{"Never"}
	None          Type = &Atom{"None"}
	LiteralString Type = &Atom{"LiteralString"}
)

// Instance is an instance of a class. Args has an entry for each of its type parameters: a
// *Tuple for a TypeVarTuple, and a *Callable without a result for a ParamSpec.
type Instance struct {
	Class *Class
	Args  []Type
	Width *Width // the range that a marker such as ppy.u8 promises, or nil
}

// Width is the range of a fixed-width integer.
type Width struct {
	Bits   int
	Signed bool
}

// Holds reports whether an integer is in the range.
func (w *Width) Holds(value *big.Int) bool {
	if !w.Signed {
		return value.Sign() >= 0 && value.BitLen() <= w.Bits
	}
	if value.Sign() < 0 {
		value = new(big.Int).Not(value)
	}
	return value.BitLen() < w.Bits
}

// LiteralKind says which field of a Literal holds its value.
type LiteralKind uint8

// The kinds of literal.
const (
	IntLiteral  LiteralKind = iota // Int, or Text in decimal if it is too large
	BoolLiteral                    // Int is 0 or 1
	StrLiteral
	BytesLiteral
	EnumLiteral // Text names the member
)

// Literal is the type of one value.
type Literal struct {
	Class *Class
	Text  string
	Int   int64
	Kind  LiteralKind
	// Implicit marks the type of an expression rather than of an annotation. Widen drops it.
	Implicit bool
}

// Tuple is a tuple. At most one element is variadic: a *Repeat or a TypeVarTuple.
type Tuple struct{ Elems []Type }

// Repeat stands in a Tuple for any number of elements.
type Repeat struct{ Elem Type }

// Union has two members or more, none of them a Union.
type Union struct {
	Members []Type
	// Loose marks a union that inference gathered from unrelated flows. An operation on it is
	// accepted if it suits any member.
	Loose bool
}

// ClassObject is type[Of].
type ClassObject struct {
	Of Type
	// Exact marks the class itself, never a subclass. Bare marks one named without type arguments.
	Exact, Bare bool
}

// VarKind tells T from *Ts and **P.
type VarKind uint8

// The kinds of type variable.
const (
	PlainVar VarKind = iota
	TupleVar
	ParamSpecVar
)

// Variance says how a class's subtypes follow those of a type argument.
type Variance uint8

// The variances.
const (
	Invariant Variance = iota
	Covariant
	Contravariant
	InferVariance
)

// TypeVar is a declared type variable, or a class's Self.
type TypeVar struct {
	Name     string
	Kind     VarKind
	Variance Variance
	IsSelf   bool
	Scoped   bool     // declared in a list of type parameters
	Narrows  *TypeVar // the variable that it is, where a test has tightened its bound

	// Load fills in the limits on first use, since they may name what is still being declared.
	Load   func() Limits
	limits Limits
}

// Limits is what a type variable may stand for. Each part may be absent.
type Limits struct {
	Bound, Default Type
	Constraints    []Type
}

// Limits returns the variable's bound, constraints and default.
func (v *TypeVar) Limits() *Limits {
	if load := v.Load; load != nil {
		v.Load = nil
		v.limits = load()
	}
	return &v.limits
}

// SpecPart is P.args, or P.kwargs.
type SpecPart struct {
	Spec     *TypeVar
	Keywords bool
}

// Guard is TypeGuard[Of], or TypeIs[Of] if it narrows both ways.
type Guard struct {
	Of       Type
	BothWays bool
}

// Alias is a named type, which may be generic and recursive.
type Alias struct {
	Name, Module string
	Params       []*TypeVar
	Annotated    bool // its value is an Annotated form, which is no class either
	Lazy         bool // made by a type statement or TypeAliasType, so it is no class at run time

	Load    func(*Alias) Type // sets Params and returns the target
	target  Type
	loading bool
}

// Target returns what the alias stands for, or nil while that is being worked out.
func (a *Alias) Target() Type {
	if a.target == nil && !a.loading {
		a.loading = true
		a.target = a.Load(a)
		a.loading, a.Load = false, nil
	}
	return a.target
}

// AliasRef is a use of an alias inside its own definition. All other uses are expanded at once.
type AliasRef struct {
	Alias *Alias
	Args  []Type
}

// Form is the type of a value that denotes a type and is not a class: one of a special form
// such as typing.Union, an alias, or another type such as a type variable or int | str.
type Form struct {
	Special string
	Alias   *Alias
	Denotes Type
	// Definition, if set, returns what the library itself binds to a special form's name.
	Definition func() Type
}

// TypeForm is TypeForm[Of].
type TypeForm struct{ Of Type }

// Property is a property object. Set and Delete may be nil.
type Property struct{ Get, Set, Delete Type }

// Super is the result of super(): Self, seen from the classes that follow After in its MRO.
type Super struct {
	After *Class
	Self  Type
}

// Var is a type variable that one call is solving for.
type Var struct {
	Of           *TypeVar
	Lower, Upper Type // nil until something is known
}

// Cell is a type that is settled by all that is stored in it, such as the element of "[]".
type Cell struct {
	Content Type // nil until something is stored
	Seeded  bool // it began with content, which limits what else may be stored
	Read    bool // its content was used in this round of inference
	Frozen  bool // its target has been checked, so nothing is added any more
	Vague   bool // it is also given values of which nothing is known
	Owner   any  // the frame that made it
	Growth  uint8
	Name    string // what it is the type of, for traces
}

func (*Gradual) isType()     {}
func (*Atom) isType()        {}
func (*Instance) isType()    {}
func (*Literal) isType()     {}
func (*Tuple) isType()       {}
func (*Repeat) isType()      {}
func (*Union) isType()       {}
func (*ClassObject) isType() {}
func (*TypeVar) isType()     {}
func (*SpecPart) isType()    {}
func (*Guard) isType()       {}
func (*AliasRef) isType()    {}
func (*Form) isType()        {}
func (*TypeForm) isType()    {}
func (*Property) isType()    {}
func (*Super) isType()       {}
func (*Var) isType()         {}
func (*Cell) isType()        {}
func (*Callable) isType()    {}
func (*Overloaded) isType()  {}
func (*Module) isType()      {}

// IsGradual reports whether t is Any or one of its kin.
func IsGradual(t Type) bool {
	_, gradual := t.(*Gradual)
	return gradual
}

// TupleOf returns tuple[elem, ...].
func TupleOf(elem Type) *Tuple { return &Tuple{Elems: []Type{&Repeat{elem}}} }

// IsVariadic reports whether a tuple's element stands for any number of elements.
func IsVariadic(elem Type) bool {
	switch elem := elem.(type) {
	case *Repeat:
		return true
	case *TypeVar:
		return elem.Kind == TupleVar
	case *Var:
		return elem.Of.Kind == TupleVar
	}
	return false
}

// Variadic returns the index of the tuple's variadic element, or -1.
func (t *Tuple) Variadic() int {
	for i, elem := range t.Elems {
		if IsVariadic(elem) {
			return i
		}
	}
	return -1
}

// Expand replaces a reference to a recursive alias with the alias's target.
func Expand(t Type) Type {
	for range maxAliasChain {
		ref, ok := t.(*AliasRef)
		if !ok {
			return t
		}
		if t = ref.Alias.Target(); t == nil {
			return Unknown
		}
		t = Substitute(t, ref.Alias.Params, ref.Args)
	}
	return Unknown
}

// maxAliasChain ends the expansion of aliases that only name each other.
const maxAliasChain = 16
