package syntax

import (
	"math/big"

	"rules_ppy/compiler/source"
)

// Node is any part of the tree.
type Node interface{ Range() source.Span }

// ID numbers a module's expressions and identifiers densely, so that later stages keep what
// they learn in slices.
type ID int32

// Expr is an expression.
type Expr interface {
	Node
	NodeID() ID
}

// Base is the position and number of an expression.
type Base struct {
	source.Span
	ID ID
}

// NodeID returns the node's number within its module.
func (b *Base) NodeID() ID { return b.ID }

// Context says whether an expression is read, assigned or deleted.
type Context uint8

// The contexts of an expression.
const (
	Load Context = iota
	Store
	Del
)

// Operator is a binary, unary, boolean or comparison operator.
type Operator uint8

// The operators.
const (
	Add Operator = iota
	Sub
	Mult
	MatMult
	Div
	FloorDiv
	Mod
	Pow
	LShift
	RShift
	BitAnd
	BitOr
	BitXor
	Lt
	LtE
	Eq
	NotEq
	Gt
	GtE
	Is
	IsNot
	In
	NotIn
	And
	Or
	Not
	Invert
	UAdd
	USub
)

// Ident is an identifier that is no variable: an attribute, a keyword argument or a module.
type Ident struct {
	source.Span
	Text string // NFKC-normalised, not mangled
}

// The expressions. They follow Python's ast module, but each kind of constant has its own type,
// and every name that binds a variable is a *Name.
type (
	// BadExpr stands where an expression did not parse.
	BadExpr struct{ Base }
	// Name is a variable.
	Name struct {
		Base
		Text string // NFKC-normalised, not mangled
		Ctx  Context
	}
	// NoneLit is None.
	NoneLit struct{ Base }
	// EllipsisLit is "...".
	EllipsisLit struct{ Base }
	// BoolLit is True or False.
	BoolLit struct {
		Base
		Value bool
	}
	// IntLit is an integer. Big is set when Value cannot hold it.
	IntLit struct {
		Base
		Value int64
		Big   *big.Int
	}
	// FloatLit is a float, or an imaginary number.
	FloatLit struct {
		Base
		Value     float64
		Imaginary bool
	}
	// StrLit is adjacent string literals, joined. A lone surrogate is encoded as UTF-8 would
	// encode its number.
	StrLit struct {
		Base
		Value   string
		UPrefix bool
	}
	// BytesLit is adjacent bytes literals, joined.
	BytesLit struct {
		Base
		Value string
	}
	// FString is an f-string, or a t-string if Template is set. Parts are *StrLit and *Interpolation.
	FString struct {
		Base
		Parts    []Expr
		Template bool
	}
	// Interpolation is a replacement field.
	Interpolation struct {
		Base
		Value      Expr
		Conversion byte     // 0, 's', 'r' or 'a'
		Spec       *FString // or nil
		Text       string   // Value as written, for t-strings
	}
	// BoolOp is a chain of "and" or of "or".
	BoolOp struct {
		Base
		Op     Operator
		Values []Expr
	}
	// NamedExpr is "Target := Value".
	NamedExpr struct {
		Base
		Target *Name
		Value  Expr
	}
	// BinOp is "Left Op Right".
	BinOp struct {
		Base
		Op          Operator
		Left, Right Expr
	}
	// UnaryOp is "Op Operand".
	UnaryOp struct {
		Base
		Op      Operator
		Operand Expr
	}
	// Compare is a chain of comparisons.
	Compare struct {
		Base
		Left        Expr
		Ops         []Operator
		Comparators []Expr
	}
	// Lambda is an anonymous function.
	Lambda struct {
		Base
		Params []*Param
		Body   Expr
	}
	// IfExp is "Body if Test else Else".
	IfExp struct {
		Base
		Test, Body, Else Expr
	}
	// Dict is a dict display. A nil key marks "**value".
	Dict struct {
		Base
		Keys, Values []Expr
	}
	// Set is a set display.
	Set struct {
		Base
		Elts []Expr
	}
	// List is a list display or target.
	List struct {
		Base
		Elts []Expr
		Ctx  Context
	}
	// Tuple is a tuple display or target.
	Tuple struct {
		Base
		Elts          []Expr
		Ctx           Context
		Parenthesized bool
	}
	// Comprehension is a list, set or dict comprehension, or a generator expression.
	Comprehension struct {
		Base
		Kind    ComprehensionKind
		Elt     Expr // a dict's key
		Value   Expr // a dict's value, else nil
		Clauses []*ForClause
	}
	// Await is "await Value".
	Await struct {
		Base
		Value Expr
	}
	// Yield is "yield Value", where Value may be nil, or "yield from Value".
	Yield struct {
		Base
		Value Expr
		From  bool
	}
	// Call is "Func(Args, Keywords)". A positional argument may be *Starred.
	Call struct {
		Base
		Func     Expr
		Args     []Expr
		Keywords []*Keyword
	}
	// Attribute is "Value.Attr".
	Attribute struct {
		Base
		Value Expr
		Attr  Ident
		Ctx   Context
	}
	// Subscript is "Value[Index]".
	Subscript struct {
		Base
		Value, Index Expr
		Ctx          Context
	}
	// Starred is "*Value".
	Starred struct {
		Base
		Value Expr
		Ctx   Context
	}
	// Slice is "Lower:Upper:Step", each of which may be nil.
	Slice struct {
		Base
		Lower, Upper, Step Expr
	}
)

// ComprehensionKind says what a Comprehension builds.
type ComprehensionKind uint8

// The kinds of comprehension.
const (
	ListComp ComprehensionKind = iota
	SetComp
	DictComp
	GeneratorExp
)

// ForClause is one "for Target in Iter if ..." of a comprehension.
type ForClause struct {
	Target, Iter Expr
	Ifs          []Expr
	Async        bool
}

// Keyword is "Name=Value" in a call, or "**Value" when Name.Text is empty.
type Keyword struct {
	source.Span
	Name  Ident
	Value Expr
}

// ParamKind says how an argument reaches a parameter.
type ParamKind uint8

// The kinds of parameter, in the order in which they are written.
const (
	PositionalOnly ParamKind = iota
	PositionalOrKeyword
	VarPositional
	KeywordOnly
	VarKeyword
)

// Param is a parameter. Annotation and Default may be nil.
type Param struct {
	source.Span
	Name                *Name
	Kind                ParamKind
	Annotation, Default Expr
}
