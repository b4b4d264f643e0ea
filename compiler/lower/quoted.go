package lower

import (
	"slices"

	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
)

// symbolOf is scope.Info.SymbolOf, also for a name inside a string annotation.
func (l *lowerer) symbolOf(name *syntax.Name) *scope.Symbol {
	if int(name.ID) >= l.Tree.IDCount {
		return l.quotedNames[name]
	}
	return l.Scopes.SymbolOf(name)
}

// unquoted returns a copy of a type expression in which each string is the type that it spells.
func (b *builder) unquoted(e syntax.Expr, within *scope.Scope) syntax.Expr {
	each := func(list []syntax.Expr, count int) []syntax.Expr {
		list = slices.Clone(list)
		for i := range list[:count] {
			list[i] = b.unquoted(list[i], within)
		}
		return list
	}
	switch e := e.(type) {
	case *syntax.StrLit:
		if parsed := b.parseQuoted(e, within); parsed != nil {
			return b.unquoted(parsed, within)
		}
	case *syntax.BinOp:
		return &syntax.BinOp{Base: e.Base, Op: e.Op, Left: b.unquoted(e.Left, within), Right: b.unquoted(e.Right, within)}
	case *syntax.Tuple:
		return &syntax.Tuple{Base: e.Base, Elts: each(e.Elts, len(e.Elts))}
	case *syntax.List:
		return &syntax.List{Base: e.Base, Elts: each(e.Elts, len(e.Elts))}
	case *syntax.Subscript:
		index, form := e.Index, b.qualifiedName(e.Value)
		if parts, ok := index.(*syntax.Tuple); ok && form == "typing.Annotated" {
			index = &syntax.Tuple{Base: parts.Base, Elts: each(parts.Elts, min(1, len(parts.Elts)))}
		} else if form != "typing.Literal" {
			index = b.unquoted(index, within)
		}
		return &syntax.Subscript{Base: e.Base, Value: e.Value, Index: index}
	}
	return e
}

// parseQuoted returns the expression in a plainly written string, or nil.
func (b *builder) parseQuoted(text *syntax.StrLit, within *scope.Scope) syntax.Expr {
	inside := source.Span{Start: text.Start + 1, End: text.End - 1}
	if b.File.Text[inside.Start:inside.End] != text.Value {
		return nil
	}
	parsed, _, mistakes := syntax.ParseExpr(b.File, inside, syntax.ID(b.Tree.IDCount))
	isType := len(mistakes) == 0
	syntax.Inspect(parsed, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Name:
			b.quotedNames[node] = within.Resolve(node.Text)
		case *syntax.Lambda, *syntax.Comprehension, *syntax.NamedExpr, *syntax.Yield, *syntax.Await:
			isType = false
		}
		return isType
	})
	if !isType {
		return nil
	}
	return parsed
}
