package syntax

import "rules_ppy/compiler/source"

// Module is a parsed file.
type Module struct {
	Body     []Stmt
	IDCount  int           // every ID in the tree is below it
	Comments []source.Span // in order, each from its "#" to the end of its line
	Broken   bool          // the file has syntax errors, so parts of it are missing from the tree
}

// Stmt is a statement.
type Stmt interface {
	Node
	isStmt()
}

// StmtBase is the position of a statement.
type StmtBase struct{ source.Span }

func (*StmtBase) isStmt() {}

// The statements. They follow Python's ast module; the async forms are flags.
type (
	// FunctionDef is "def". Returns may be nil.
	FunctionDef struct {
		StmtBase
		Decorators []Expr
		Name       *Name
		TypeParams []*TypeParam
		Params     []*Param
		Returns    Expr
		Body       []Stmt
		Async      bool
	}
	// ClassDef is "class".
	ClassDef struct {
		StmtBase
		Decorators []Expr
		Name       *Name
		TypeParams []*TypeParam
		Bases      []Expr
		Keywords   []*Keyword
		Body       []Stmt
	}
	// Return is "return Value", where Value may be nil.
	Return struct {
		StmtBase
		Value Expr
	}
	// Delete is "del Targets".
	Delete struct {
		StmtBase
		Targets []Expr
	}
	// Assign is "Targets[0] = Targets[1] = Value".
	Assign struct {
		StmtBase
		Targets []Expr
		Value   Expr
	}
	// TypeAlias is "type Name[TypeParams] = Value".
	TypeAlias struct {
		StmtBase
		Name       *Name
		TypeParams []*TypeParam
		Value      Expr
	}
	// AugAssign is "Target Op= Value".
	AugAssign struct {
		StmtBase
		Target Expr
		Op     Operator
		Value  Expr
	}
	// AnnAssign is "Target: Annotation = Value", where Value may be nil.
	AnnAssign struct {
		StmtBase
		Target, Annotation, Value Expr
		Simple                    bool // Target is a name without parentheses
	}
	// For is "for Target in Iter".
	For struct {
		StmtBase
		Target, Iter Expr
		Body, Else   []Stmt
		Async        bool
	}
	// While is "while Test".
	While struct {
		StmtBase
		Test       Expr
		Body, Else []Stmt
	}
	// If is "if Test". An "elif" is an If alone in Else.
	If struct {
		StmtBase
		Test       Expr
		Body, Else []Stmt
	}
	// With is "with Items".
	With struct {
		StmtBase
		Items []*WithItem
		Body  []Stmt
		Async bool
	}
	// Match is "match Subject".
	Match struct {
		StmtBase
		Subject Expr
		Cases   []*MatchCase
	}
	// Raise is "raise Exc from Cause", each of which may be nil.
	Raise struct {
		StmtBase
		Exc, Cause Expr
	}
	// Try is "try". Star marks "except*" handlers.
	Try struct {
		StmtBase
		Body          []Stmt
		Handlers      []*ExceptHandler
		Else, Finally []Stmt
		Star          bool
	}
	// Assert is "assert Test, Msg", where Msg may be nil.
	Assert struct {
		StmtBase
		Test, Msg Expr
	}
	// Import is "import Names".
	Import struct {
		StmtBase
		Names []*Alias
	}
	// ImportFrom is "from Module import Names". Level counts the leading dots.
	ImportFrom struct {
		StmtBase
		Module Ident // dotted; empty in "from . import x"
		Level  int
		Names  []*Alias
	}
	// Global is "global Names", or "nonlocal Names".
	Global struct {
		StmtBase
		Names    []Ident
		Nonlocal bool
	}
	// ExprStmt is an expression whose value is dropped.
	ExprStmt struct {
		StmtBase
		Value Expr
	}
	// Pass is "pass".
	Pass struct{ StmtBase }
	// Break is "break".
	Break struct{ StmtBase }
	// Continue is "continue".
	Continue struct{ StmtBase }
)

// Alias is one imported name.
type Alias struct {
	source.Span
	Name    Ident // dotted after "import"; "*" in a star import
	Binds   *Name // the name after "as", else Name's first part; nil in a star import
	Renamed bool  // written with "as"
}

// WithItem is "Context as Target", where Target may be nil.
type WithItem struct{ Context, Target Expr }

// ExceptHandler is "except Type as Name", each of which may be nil.
type ExceptHandler struct {
	source.Span
	Type Expr
	Name *Name
	Body []Stmt
}

// TypeParamKind tells T from *Ts and **P.
type TypeParamKind uint8

// The kinds of type parameter.
const (
	TypeVar TypeParamKind = iota
	TypeVarTuple
	ParamSpec
)

// TypeParam is "Name: Bound = Default", where Bound and Default may be nil.
type TypeParam struct {
	source.Span
	Kind           TypeParamKind
	Name           *Name
	Bound, Default Expr
}
