package types

import (
	"cmp"
	"slices"
)

// ClassFlags is what a class's header says about it.
type ClassFlags uint16

// The flags of a class.
const (
	Protocol ClassFlags = 1 << iota
	RuntimeCheckable
	FinalClass
	UnknownBase // it or an ancestor derives from Any
	Enum
	FlagEnum
	NewType
	TypedDict
	NamedTuple
	DisjointBase
	DeprecatedClass
	Intersection // made up by narrowing to two unrelated classes
	Sentinel     // made up for one sentinel object, which is its only member
	StubClass    // declared without its implementation
)

// Class is a class. Its header and members are loaded on first use.
type Class struct {
	Name, QualName, Module string
	// Known is "module.name", by its public module, for a class of the standard library.
	Known   string
	Foreign bool // its module is run by an embedded interpreter
	Source  ClassSource

	header  Header
	state   loadState
	members map[string]*Member
	record  *Record
	plain   Instance
	self    *TypeVar

	recordLoaded bool
}

type loadState uint8

const (
	unloaded loadState = iota
	loading
	loaded
)

// Header is what a class statement says before its body.
type Header struct {
	Params []*TypeVar
	Bases  []*Instance
	// MRO holds the ancestors in order, without the class itself, in terms of Params.
	MRO       []*Instance
	Metaclass *Instance // nil for type
	Tuple     *Tuple    // the tuple that it derives from, or nil
	Transform *Transform
	Flags     ClassFlags
	Variances []Variance // of Params, once they have been inferred
}

// Namespace is where the members of a class or module come from.
type Namespace interface {
	// Names returns the names of its own members, in a fixed order.
	Names() []string
	// Member returns one of its own members, or nil.
	Member(name string) *Member
}

// ClassSource is where the parts of a class come from: source code or an interface.
type ClassSource interface {
	Namespace
	// LoadHeader fills in a header, which others may read before it is complete.
	LoadHeader(*Header)
	// LoadRecord returns the fields of a declarative class, or nil.
	LoadRecord() *Record
}

// Header returns the class's header, which is incomplete while the class's bases are loading.
func (c *Class) Header() *Header {
	if c.state == unloaded {
		c.state = loading
		c.Source.LoadHeader(&c.header)
		c.state = loaded
	}
	return &c.header
}

// FullName returns "module.Name".
func (c *Class) FullName() string { return cmp.Or(c.Known, c.Module+"."+c.QualName) }

// IsLoading reports whether the header is being worked out.
func (c *Class) IsLoading() bool { return c.state == loading }

// Is reports whether the class has any of the flags.
func (c *Class) Is(flags ClassFlags) bool { return c.Header().Flags&flags != 0 }

// Params returns the class's type parameters.
func (c *Class) Params() []*TypeVar { return c.Header().Params }

// Record returns the fields of a dataclass, NamedTuple or TypedDict, and nil for other classes.
func (c *Class) Record() *Record {
	if !c.recordLoaded {
		c.recordLoaded = true
		c.record = c.Source.LoadRecord()
	}
	return c.record
}

// Own returns a member that the class itself defines, or nil.
func (c *Class) Own(name string) *Member {
	member, known := c.members[name]
	if !known {
		if member = c.Source.Member(name); member != nil {
			member.Owner = c
		}
		if c.members == nil {
			c.members = map[string]*Member{}
		}
		c.members[name] = member
	}
	return member
}

// Lookup returns the first member of that name in the class or its ancestors, or nil. An
// annotation further up wins over an assignment without one.
func (c *Class) Lookup(name string) *Member {
	first := c.Own(name)
	if first != nil && !first.Is(Undeclared) {
		return first
	}
	for _, ancestor := range c.Header().MRO {
		member := ancestor.Class.Own(name)
		switch {
		case member == nil:
		case first == nil && !member.Is(Undeclared):
			return member
		case first == nil:
			first = member
		case member.Is(Annotated) || !member.Is(Undeclared) && first.Is(InstanceOnly):
			return member
		}
	}
	return first
}

// Ancestor returns base as an ancestor of the class, in terms of the class's parameters, or nil.
func (c *Class) Ancestor(base *Class) *Instance {
	for _, ancestor := range c.Header().MRO {
		if ancestor.Class == base {
			return ancestor
		}
	}
	return nil
}

// DerivesFrom reports whether the class is base or inherits from it.
func (c *Class) DerivesFrom(base *Class) bool { return c == base || c.Ancestor(base) != nil }

// DerivesFromKnown is DerivesFrom for a class of the standard library, named as in Known.
func (c *Class) DerivesFromKnown(known string) bool {
	return c.Known == known || slices.ContainsFunc(c.Header().MRO, func(a *Instance) bool { return a.Class.Known == known })
}

// Of returns an instance of the class. Without arguments it is always the same one.
func (c *Class) Of(args ...Type) *Instance {
	if len(args) > 0 {
		return &Instance{Class: c, Args: args}
	}
	c.plain.Class = c
	return &c.plain
}

// Generic returns an instance whose arguments are the class's own parameters.
func (c *Class) Generic() *Instance { return c.Of(AsArgs(c.Params())...) }

// Erased returns an instance with a gradual type for every parameter.
func (c *Class) Erased(gradual Type) *Instance {
	params := c.Params()
	args := make([]Type, len(params))
	for i, param := range params {
		args[i] = GradualFor(param, gradual)
	}
	return c.Of(args...)
}

// Self returns the type variable that Self means in the class's body.
func (c *Class) Self() *TypeVar {
	if c.self == nil {
		c.self = &TypeVar{Name: "Self", IsSelf: true, Load: func() Limits { return Limits{Bound: c.Generic()} }}
	}
	return c.self
}

// AsArgs returns type variables in the shape of type arguments.
func AsArgs(params []*TypeVar) []Type {
	args := make([]Type, len(params))
	for i, param := range params {
		args[i] = AsArg(param.Kind, param)
	}
	return args
}

// AsArg wraps a variable of a kind in the shape that a type argument of that kind has.
func AsArg(kind VarKind, variable Type) Type {
	switch kind {
	case TupleVar:
		return &Tuple{Elems: []Type{variable}}
	case ParamSpecVar:
		return &Callable{Rest: variable}
	}
	return variable
}

// GradualFor returns the type argument for param that says nothing.
func GradualFor(param *TypeVar, gradual Type) Type {
	switch param.Kind {
	case TupleVar:
		return TupleOf(gradual)
	case ParamSpecVar:
		return AnyParams
	}
	return gradual
}

// MemberFlags says how a member was declared.
type MemberFlags uint16

// The flags of a member.
const (
	Annotated  MemberFlags = 1 << iota // a variable with an annotation
	Undeclared                         // a variable without one
	Method                             // made by def
	ClassVar
	Final
	ReadOnly
	InstanceOnly // assigned through self, and absent from the class body
	HasValue     // the class body gives it a value
	EnumMember
	Synthesized
	Imported // a module's name for something that it imports
	Hidden   // imported by a stub that does not export it
)

// Member is an attribute of a class or module.
type Member struct {
	Name  string
	Owner *Class // nil in a module
	Flags MemberFlags
	// Fixed is its type, unless Infer is set.
	Fixed Type
	Infer func() Type
	// Cell gathers what is assigned to an Undeclared field. It may be nil.
	Cell *Cell
}

// Is reports whether the member has any of the flags.
func (m *Member) Is(flags MemberFlags) bool { return m.Flags&flags != 0 }

// Type returns the member's type, in terms of its owner's parameters.
func (m *Member) Type() Type {
	if m.Infer != nil {
		return m.Infer()
	}
	return m.Fixed
}

// Module is a module, and the type of the module object.
type Module struct {
	Name    string
	Source  Namespace // nil for a package without an __init__ file
	Library bool      // part of the standard library
}

// RecordOptions is the set of arguments of dataclass that are true.
type RecordOptions uint32

// The options of a record.
const (
	WithInit RecordOptions = 1 << iota
	WithRepr
	WithEq
	WithOrder
	WithUnsafeHash
	WithMatchArgs
	WithSlots
	Frozen
	KeywordOnly
	Closed        // a TypedDict with no keys but its fields
	ReadOnlyExtra // a TypedDict whose Extra items cannot be assigned

	Model // it validates and converts what it is given, with these options:
	AnyKeywords
	AnyAttributes
	AnyValues
	AllOptional
	ByName // a field with an alias is also taken by its name
)

// Record is the fields of a declarative class, inherited ones included.
type Record struct {
	Fields  []Field
	Options RecordOptions
	Extra   Type // the type of a TypedDict's other items, or nil
}

// Has reports whether any of the options is set.
func (r *Record) Has(options RecordOptions) bool { return r.Options&options != 0 }

// Field returns the field of that name, or nil.
func (r *Record) Field(name string) *Field {
	for i := range r.Fields {
		if r.Fields[i].Name == name {
			return &r.Fields[i]
		}
	}
	return nil
}

// FieldFlags says how a field takes part in the generated methods.
type FieldFlags uint16

// The flags of a field.
const (
	HasDefault FieldFlags = 1 << iota
	HasFactory
	NoInit
	NoRepr
	NoCompare
	NoHash
	KeywordField
	InitVar
	Inherited
	NotRequired
	ReadOnlyItem
)

// Field is one field of a Record.
type Field struct {
	Name  string
	Alias string // its name as a parameter of __init__, if that differs
	Type  Type
	Input Type // what its converter takes, or nil
	Flags FieldFlags
}

// Is reports whether the field has any of the flags.
func (f *Field) Is(flags FieldFlags) bool { return f.Flags&flags != 0 }

// Transform is the arguments of typing.dataclass_transform.
type Transform struct {
	Defaults   RecordOptions
	Specifiers []string // "module.name" of each function or class that describes a field
}

// ClassOf returns the class that a class object stands for, or nil.
func ClassOf(t Type) *Class {
	if object, ok := t.(*ClassObject); ok {
		if instance, ok := object.Of.(*Instance); ok {
			return instance.Class
		}
	}
	return nil
}
