package syntax

import (
	"rules_ppy/compiler/source"
)

// Range covers the module's statements.
func (m *Module) Range() source.Span {
	if len(m.Body) == 0 {
		return source.Span{}
	}
	return source.Span{End: m.Body[len(m.Body)-1].Range().End}
}

// Inspect calls visit for node and, if that returns true, inspects each of its children. It
// visits modules, statements, expressions, patterns, and each *Param, *TypeParam, *Keyword,
// *Alias and *ExceptHandler. Children come in source order, but keyword arguments come last.
// A nil node is skipped, and visit is never called with nil.
func Inspect(node Node, visit func(Node) bool) {
	if node == nil || !visit(node) {
		return
	}
	switch n := node.(type) {
	case Expr:
		inspectExpr(n, visit)
	case Stmt:
		inspectStmt(n, visit)
	case Pattern:
		inspectPattern(n, visit)
	case *Module:
		inspectAll(visit, n.Body...)
	case *Param:
		inspectAll[Expr](visit, n.Name, n.Annotation, n.Default)
	case *TypeParam:
		inspectAll[Expr](visit, n.Name, n.Bound, n.Default)
	case *Keyword:
		Inspect(n.Value, visit)
	case *Alias:
		inspectName(n.Binds, visit)
	case *ExceptHandler:
		Inspect(n.Type, visit)
		inspectName(n.Name, visit)
		inspectAll(visit, n.Body...)
	}
}

func inspectAll[T Node](visit func(Node) bool, nodes ...T) {
	for _, node := range nodes {
		Inspect(node, visit)
	}
}

func inspectName(name *Name, visit func(Node) bool) {
	if name != nil {
		visit(name)
	}
}

func inspectExpr(expr Expr, visit func(Node) bool) {
	switch e := expr.(type) {
	case *Lambda:
		inspectAll(visit, e.Params...)
		Inspect(e.Body, visit)
	case *Call:
		Inspect(e.Func, visit)
		inspectAll(visit, e.Args...)
		inspectAll(visit, e.Keywords...)
	default:
		EachOperand(e, func(operand Expr) { Inspect(operand, visit) })
	}
}

// EachOperand calls visit with each expression directly inside expr, in the order of Inspect.
// Parts that are left out, as in a slice, are given as nil. It skips the insides of a lambda.
func EachOperand(expr Expr, visit func(Expr)) {
	each := func(operands ...Expr) {
		for _, operand := range operands {
			visit(operand)
		}
	}
	switch e := expr.(type) {
	case *FString:
		each(e.Parts...)
	case *Interpolation:
		if visit(e.Value); e.Spec != nil {
			visit(e.Spec)
		}
	case *BoolOp:
		each(e.Values...)
	case *NamedExpr:
		each(e.Target, e.Value)
	case *BinOp:
		each(e.Left, e.Right)
	case *UnaryOp:
		visit(e.Operand)
	case *Compare:
		visit(e.Left)
		each(e.Comparators...)
	case *IfExp:
		each(e.Body, e.Test, e.Else)
	case *Dict:
		for i, key := range e.Keys {
			each(key, e.Values[i])
		}
	case *Set:
		each(e.Elts...)
	case *List:
		each(e.Elts...)
	case *Tuple:
		each(e.Elts...)
	case *Comprehension:
		each(e.Elt, e.Value)
		for _, clause := range e.Clauses {
			each(clause.Target, clause.Iter)
			each(clause.Ifs...)
		}
	case *Await:
		visit(e.Value)
	case *Yield:
		visit(e.Value)
	case *Call:
		visit(e.Func)
		each(e.Args...)
		for _, keyword := range e.Keywords {
			visit(keyword.Value)
		}
	case *Attribute:
		visit(e.Value)
	case *Subscript:
		each(e.Value, e.Index)
	case *Starred:
		visit(e.Value)
	case *Slice:
		each(e.Lower, e.Upper, e.Step)
	}
}

func inspectStmt(stmt Stmt, visit func(Node) bool) {
	switch s := stmt.(type) {
	case *FunctionDef:
		inspectAll(visit, s.Decorators...)
		visit(s.Name)
		inspectAll(visit, s.TypeParams...)
		inspectAll(visit, s.Params...)
		Inspect(s.Returns, visit)
		inspectAll(visit, s.Body...)
	case *ClassDef:
		inspectAll(visit, s.Decorators...)
		visit(s.Name)
		inspectAll(visit, s.TypeParams...)
		inspectAll(visit, s.Bases...)
		inspectAll(visit, s.Keywords...)
		inspectAll(visit, s.Body...)
	case *Return:
		Inspect(s.Value, visit)
	case *Delete:
		inspectAll(visit, s.Targets...)
	case *Assign:
		inspectAll(visit, s.Targets...)
		Inspect(s.Value, visit)
	case *TypeAlias:
		visit(s.Name)
		inspectAll(visit, s.TypeParams...)
		Inspect(s.Value, visit)
	case *AugAssign:
		inspectAll(visit, s.Target, s.Value)
	case *AnnAssign:
		inspectAll(visit, s.Target, s.Annotation, s.Value)
	case *For:
		inspectAll(visit, s.Target, s.Iter)
		inspectBlocks(visit, s.Body, s.Else)
	case *While:
		Inspect(s.Test, visit)
		inspectBlocks(visit, s.Body, s.Else)
	case *If:
		Inspect(s.Test, visit)
		inspectBlocks(visit, s.Body, s.Else)
	case *With:
		for _, item := range s.Items {
			inspectAll(visit, item.Context, item.Target)
		}
		inspectAll(visit, s.Body...)
	case *Match:
		Inspect(s.Subject, visit)
		for _, clause := range s.Cases {
			inspectAll[Node](visit, clause.Pattern, clause.Guard)
			inspectAll(visit, clause.Body...)
		}
	case *Raise:
		inspectAll(visit, s.Exc, s.Cause)
	case *Try:
		inspectAll(visit, s.Body...)
		inspectAll(visit, s.Handlers...)
		inspectBlocks(visit, s.Else, s.Finally)
	case *Assert:
		inspectAll(visit, s.Test, s.Msg)
	case *Import:
		inspectAll(visit, s.Names...)
	case *ImportFrom:
		inspectAll(visit, s.Names...)
	case *ExprStmt:
		Inspect(s.Value, visit)
	}
}

func inspectBlocks(visit func(Node) bool, first, second []Stmt) {
	inspectAll(visit, first...)
	inspectAll(visit, second...)
}

func inspectPattern(pattern Pattern, visit func(Node) bool) {
	switch p := pattern.(type) {
	case *MatchValue:
		Inspect(p.Value, visit)
	case *MatchSingleton:
		Inspect(p.Value, visit)
	case *MatchSequence:
		inspectAll(visit, p.Patterns...)
	case *MatchMapping:
		for i, key := range p.Keys {
			inspectAll[Node](visit, key, p.Patterns[i])
		}
		inspectName(p.Rest, visit)
	case *MatchClass:
		Inspect(p.Class, visit)
		inspectAll(visit, p.Patterns...)
		inspectAll(visit, p.KeywordPatterns...)
	case *MatchStar:
		inspectName(p.Name, visit)
	case *MatchAs:
		Inspect(p.Pattern, visit)
		inspectName(p.Name, visit)
	case *MatchOr:
		inspectAll(visit, p.Patterns...)
	}
}
