package lower

import (
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/syntax"
)

// leastTable is the length from which a display of constants is data rather than code.
const leastTable = 64

// The kinds of container in a table; see thaw in _builtins.support.
const (
	tableList = iota
	tableTuple
	tableDict
)

// table lowers a large display that holds only constants and other such displays, or returns nil.
func (b *builder) table(e syntax.Expr) *ir.Value {
	if isFlat(e) || b.inBuiltins() {
		return nil
	}
	items, ok := flatten(nil, e)
	if !ok || len(items) < leastTable {
		return nil
	}
	return b.support("thaw", b.op(ir.Iter, b.Const(ir.Tuple(items...))))
}

// flatten writes a container as NotImplemented, its kind, its length and its contents.
func flatten(items []*ir.Constant, e syntax.Expr) (_ []*ir.Constant, ok bool) {
	var kind int64
	var parts []syntax.Expr
	switch e := e.(type) {
	case *syntax.List:
		kind, parts = tableList, e.Elts
	case *syntax.Tuple:
		kind, parts = tableTuple, e.Elts
	case *syntax.Dict:
		kind = tableDict
		for i, key := range e.Keys {
			parts = append(parts, key, e.Values[i])
		}
	default:
		constant := constantOf(e)
		return append(items, constant), constant != nil
	}
	items = append(items, ir.NotImplemented, ir.Int(kind), ir.Int(int64(len(parts))))
	for _, part := range parts {
		if items, ok = flatten(items, part); !ok {
			return nil, false
		}
	}
	return items, true
}

// isFlat reports whether an expression is no display, or has a constant for each item.
func isFlat(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.List:
		return constantTuple(e.Elts) != nil
	case *syntax.Tuple:
		return constantTuple(e.Elts) != nil
	case *syntax.Dict:
		return constantTuple(e.Keys) != nil && constantTuple(e.Values) != nil
	}
	return true
}
