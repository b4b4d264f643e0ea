package types

import (
	"cmp"

	"rules_ppy/compiler/syntax"
)

// Ownership is what a function may do with an argument.
type Ownership uint8

// The kinds of ownership.
const (
	Owned    Ownership = iota
	Borrowed           // may only be read, during the call
	Mutable            // a borrow that may be written to
)

// Param is a parameter of a Callable.
type Param struct {
	Name string // may be empty if it is positional only
	// Type is that of one argument. If Unpacked, it is that of all of them: a *Tuple for *args,
	// a TypedDict for **kwargs.
	Type       Type
	Kind       syntax.ParamKind
	HasDefault bool
	Unpacked   bool
	Inferred   bool // has no annotation
	Ownership  Ownership
}

// IsPositional reports whether the parameter takes one argument by position.
func (p *Param) IsPositional() bool { return p.Kind <= syntax.PositionalOrKeyword }

// IsNamed reports whether the parameter takes one argument by name.
func (p *Param) IsNamed() bool {
	return p.Kind == syntax.PositionalOrKeyword || p.Kind == syntax.KeywordOnly
}

// Callable is a signature. Without a Result it is the value of a ParamSpec.
type Callable struct {
	Params []Param
	// Rest stands for the parameters after Params: nil for none, a ParamSpec's *TypeVar or *Var,
	// or a *Gradual for "...".
	Rest       Type
	Result     Type
	TypeParams []*TypeVar
	Def        *Function // nil unless it comes from a def or a lambda
	Receiver   Type      // what the first parameter was bound to, or nil
}

// Overloaded is a function with several signatures.
type Overloaded struct{ Items []*Callable }

// FunctionFlags is what decorators and the form of a def say about it.
type FunctionFlags uint16

// The flags of a function.
const (
	StaticMethod FunctionFlags = 1 << iota
	ClassMethod
	AbstractMethod
	FinalMethod
	Overload
	Override
	Async
	InferredResult // has no return annotation
	TrivialBody    // its body is at most a docstring, "...", pass or raise NotImplementedError
	Pure
	Vouched
	Deprecated
)

// Function is the def behind a Callable.
type Function struct {
	Name, Module string
	// Known is "module.name" for a function of the standard library, and otherwise empty.
	Known     string
	IsGlobal  bool // it is defined at the top level of its module
	Flags     FunctionFlags
	Transform *Transform
	// Constraints is what the body needs of its parameters without annotations. Only a function
	// read from an interface has them; for the rest, Origin leads to the body.
	Constraints []*Operation
	Origin      any
}

// Body is the Origin of a function whose source is at hand.
type Body interface {
	// Generalize returns, in terms of Arguments, its inferred result (nil if that is declared) and
	// what it needs of its parameters without annotations.
	Generalize() (result Type, constraints []*Operation)
}

// Has reports whether the function has any of the flags. A nil function has none.
func (f *Function) Has(flags FunctionFlags) bool { return f != nil && f.Flags&flags != 0 }

// IsLibraryFunction reports whether it is a function, not a method, of the standard library.
func (f *Function) IsLibraryFunction() bool { return f != nil && f.IsGlobal && f.Known != "" }

// Argument stands, in the constraints and result of an inferred function, for whatever type a
// call passes for a parameter.
type Argument struct{ Name string }

// OperationKind says what an Operation does with its operands.
type OperationKind uint8

// The kinds of operation.
const (
	BinaryOperation OperationKind = iota
	UnaryOperation
	AttributeOperation
	CallOperation // the first operand is called with the rest
	IndexOperation
	IterateOperation
	PassOperation // the first operand must fit the second
)

// Arity returns how many operands an operation has at least.
func (k OperationKind) Arity() int {
	if k == BinaryOperation || k == IndexOperation || k == PassOperation {
		return 2
	}
	return 1
}

// Operation is a use of an Argument, and stands for the type of its result.
type Operation struct {
	Kind     OperationKind
	Operator syntax.Operator
	Name     string // the attribute, or for a PassOperation the callee
	Operands []Type
}

func (*Argument) isType()  {}
func (*Operation) isType() {}

// AnyParams is the value "..." of a ParamSpec.
var AnyParams = &Callable{Rest: Any}

// Signatures returns the signatures of a Callable or an Overloaded, and nil for other types.
func Signatures(t Type) []*Callable {
	switch t := t.(type) {
	case *Callable:
		return []*Callable{t}
	case *Overloaded:
		return t.Items
	}
	return nil
}

// Overloads makes one type of one or more signatures.
func Overloads(items []*Callable) Type {
	if len(items) == 1 {
		return items[0]
	}
	return &Overloaded{items}
}

// DefOf returns the def behind a function or a property, or nil.
func DefOf(t Type) *Function {
	switch t := t.(type) {
	case *Callable:
		return t.Def
	case *Overloaded:
		return t.Items[0].Def
	case *Property:
		return DefOf(t.Get)
	}
	return nil
}

// ParamOfKind returns the first parameter of a kind, or nil.
func (c *Callable) ParamOfKind(kind syntax.ParamKind) *Param {
	for i := range c.Params {
		if c.Params[i].Kind == kind {
			return &c.Params[i]
		}
	}
	return nil
}

// WithResult returns a copy of the signature that returns result.
func (c *Callable) WithResult(result Type) *Callable {
	changed := *c
	changed.Result = result
	return &changed
}

// AppendTupleParams appends parameters that take the elements of a tuple by position.
func AppendTupleParams(params []Param, name string, tuple *Tuple) []Param {
	for i, elem := range tuple.Elems {
		if !IsVariadic(elem) {
			params = append(params, Param{Type: elem})
			continue
		}
		if repeat, ok := elem.(*Repeat); ok && i == len(tuple.Elems)-1 {
			return append(params, Param{Name: name, Kind: syntax.VarPositional, Type: repeat.Elem})
		}
		return append(params, Param{Name: name, Kind: syntax.VarPositional, Type: &Tuple{tuple.Elems[i:]}, Unpacked: true})
	}
	return params
}

// FullName returns "module.name" for a function or a class object, "module.Class.name" for a
// method of an instance, and otherwise "".
func FullName(t Type) string {
	if class := ClassOf(t); class != nil {
		return class.FullName()
	}
	signatures := Signatures(t)
	if signatures == nil || signatures[0].Def == nil {
		return ""
	}
	def := signatures[0].Def
	if receiver, ok := signatures[0].Receiver.(*Instance); ok {
		return receiver.Class.FullName() + "." + def.Name
	}
	return cmp.Or(def.Known, def.Module+"."+def.Name)
}

// KnownName returns "module.name" for a function, class or special form of the standard library,
// and otherwise "".
func KnownName(t Type) string {
	switch t := t.(type) {
	case *Callable, *Overloaded:
		if def := DefOf(t); def != nil {
			return def.Known
		}
	case *ClassObject:
		if instance, ok := t.Of.(*Instance); ok && t.Exact {
			return instance.Class.Known
		}
	case *Form:
		return t.Special
	}
	return ""
}
