package syntax

import "rules_ppy/compiler/source"

// MatchCase is "case Pattern if Guard", where Guard may be nil.
type MatchCase struct {
	Pattern Pattern
	Guard   Expr
	Body    []Stmt
}

// Pattern is what a case compares its subject with.
type Pattern interface {
	Node
	isPattern()
}

// PatternBase is the position of a pattern.
type PatternBase struct{ source.Span }

func (*PatternBase) isPattern() {}

// The patterns. They follow Python's ast module.
type (
	// MatchValue compares with a literal or a dotted name by "==".
	MatchValue struct {
		PatternBase
		Value Expr
	}
	// MatchSingleton compares with a *NoneLit or *BoolLit by "is".
	MatchSingleton struct {
		PatternBase
		Value Expr
	}
	// MatchSequence is "[Patterns]".
	MatchSequence struct {
		PatternBase
		Patterns []Pattern
	}
	// MatchMapping is "{Keys: Patterns, **Rest}", where Rest may be nil.
	MatchMapping struct {
		PatternBase
		Keys     []Expr
		Patterns []Pattern
		Rest     *Name
	}
	// MatchClass is "Class(Patterns, KeywordNames=KeywordPatterns)".
	MatchClass struct {
		PatternBase
		Class           Expr
		Patterns        []Pattern
		KeywordNames    []Ident
		KeywordPatterns []Pattern
	}
	// MatchStar is "*Name". Name is nil for "*_".
	MatchStar struct {
		PatternBase
		Name *Name
	}
	// MatchAs is "Pattern as Name", a capture when Pattern is nil, and "_" when both are.
	MatchAs struct {
		PatternBase
		Pattern Pattern
		Name    *Name
	}
	// MatchOr is "Patterns[0] | Patterns[1]".
	MatchOr struct {
		PatternBase
		Patterns []Pattern
	}
)
