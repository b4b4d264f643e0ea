package lower

import (
	"slices"
	"strconv"

	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/syntax"
)

// maxPendingItems bounds the items that wait, evaluated, for their container. Each failing
// operation must release all that wait, so a long display is built as it goes.
const maxPendingItems = 16

func isStarred(e syntax.Expr) bool {
	_, starred := e.(*syntax.Starred)
	return starred
}

// constantOf returns the value of an expression made of literals alone, or nil.
func constantOf(e syntax.Expr) *ir.Constant {
	switch e := e.(type) {
	case *syntax.Tuple:
		return constantTuple(e.Elts)
	case *syntax.UnaryOp:
		if operand := constantOf(e.Operand); operand != nil && e.Op != syntax.Not {
			return ir.FoldUnary(unaryOperators[e.Op], operand)
		}
	case *syntax.BinOp:
		if right := constantOf(e.Right); right != nil {
			if left := constantOf(e.Left); left != nil {
				return ir.FoldBinary(operatorMethods[e.Op], left, right)
			}
		}
	}
	return literal(e)
}

func constantTuple(list []syntax.Expr) *ir.Constant {
	items := make([]*ir.Constant, len(list))
	for i, e := range list {
		if items[i] = constantOf(e); items[i] == nil {
			return nil
		}
	}
	return ir.Tuple(items...)
}

func (b *builder) listDisplay(items []syntax.Expr) *ir.Value {
	if len(items) <= maxPendingItems && !slices.ContainsFunc(items, isStarred) {
		return b.Emit(ir.MakeList, b.exprs(items)...)
	}
	list := b.Emit(ir.MakeList)
	if constant := constantTuple(items); constant != nil {
		b.callMethod(list, "extend", b.Const(constant))
		return list
	}
	for _, item := range items {
		if starred, ok := item.(*syntax.Starred); ok {
			b.callMethod(list, "extend", b.support("spread", b.expr(starred.Value)))
		} else {
			b.Emit(ir.ListAppend, list, b.expr(item))
		}
	}
	return list
}

func (b *builder) tupleDisplay(items []syntax.Expr) *ir.Value {
	if constant := constantTuple(items); constant != nil {
		return b.Const(constant)
	}
	if len(items) <= ir.MaxTupleItems && !slices.ContainsFunc(items, isStarred) {
		return b.Tuple(b.exprs(items)...)
	}
	return b.callWith(b.Const(ir.NativeClass("tuple")), b.listDisplay(items))
}

// tupleOf makes a tuple of any number of values.
func (b *builder) tupleOf(items []*ir.Value) *ir.Value {
	if len(items) <= ir.MaxTupleItems {
		return b.Tuple(items...)
	}
	return b.Emit(ir.MakeLongTuple, items...)
}

// readOnly evaluates what is only searched or iterated over. As in CPython, a display of constants
// is then a tuple, or one frozenset for good.
func (b *builder) readOnly(e syntax.Expr) *ir.Value {
	switch e := e.(type) {
	case *syntax.List:
		if items := constantTuple(e.Elts); items != nil {
			return b.Const(items)
		}
	case *syntax.Set:
		if items := constantTuple(e.Elts); items != nil && !b.inBuiltins() {
			return b.frozenSet(items)
		}
	}
	return b.expr(e)
}

// frozenSet reads a hidden global, which the module's body starts by making.
func (b *builder) frozenSet(items *ir.Constant) *ir.Value {
	name := "<set " + strconv.Itoa(len(b.frozenSets)) + ">"
	b.module.Globals = append(b.module.Globals, ir.Global{Name: name, Fixed: true})
	b.frozenSets = append(b.frozenSets, ir.Member{Name: name, Value: items})
	v := b.EmitNamed(ir.GetGlobal, ir.Qualify(b.Name, name), b.Str(name))
	v.Int, v.Hint = 1, &facts.Hint{Class: "builtins:frozenset"}
	return v
}

func (b *builder) newFrozenSet(items *ir.Constant) *ir.Value {
	return b.callWith(b.Const(ir.NativeClass("frozenset")), b.Const(items))
}

func (b *builder) newSet() *ir.Value { return b.callWith(b.Const(ir.NativeClass("set"))) }

func (b *builder) setDisplay(e *syntax.Set) *ir.Value {
	set := b.newSet()
	// CPython folds such a display into a frozenset, which decides its order.
	if constant := constantTuple(e.Elts); constant != nil && len(e.Elts) > 2 {
		b.callMethod(set, "update", b.newFrozenSet(constant))
		return set
	}
	if len(e.Elts) <= maxPendingItems && !slices.ContainsFunc(e.Elts, isStarred) {
		for _, item := range b.exprs(e.Elts) {
			b.callMethod(set, "add", item)
		}
		return set
	}
	for _, item := range e.Elts {
		if starred, ok := item.(*syntax.Starred); ok {
			b.callMethod(set, "update", b.expr(starred.Value))
		} else {
			b.callMethod(set, "add", b.expr(item))
		}
	}
	return set
}

func (b *builder) dictDisplay(e *syntax.Dict) *ir.Value {
	if len(e.Keys) > maxPendingItems {
		if keys, values := constantTuple(e.Keys), constantTuple(e.Values); keys != nil && values != nil {
			return b.Emit(ir.ZipDict, b.Const(keys), b.Const(values))
		}
	}
	dict := b.Emit(ir.MakeDict)
	// A key is hashed only once the entries after it have been evaluated, which a constant cannot show.
	var pending []*ir.Value
	flush := func() {
		for ; len(pending) > 0; pending = pending[2:] {
			b.Emit(ir.DictSet, dict, pending[0], pending[1])
		}
	}
	for i, key := range e.Keys {
		if key == nil {
			flush()
			b.support("merge_mapping", dict, b.expr(e.Values[i]))
		} else if pending = append(pending, b.expr(key), b.expr(e.Values[i])); pending[0].Op == ir.Const || len(e.Keys) > maxPendingItems {
			flush()
		}
	}
	flush()
	return dict
}

func (b *builder) comprehension(e *syntax.Comprehension) *ir.Value {
	first := e.Clauses[0]
	iterator := b.iterate(b.readOnly(first.Iter), first.Async)
	if e.Kind == syntax.GeneratorExp {
		return b.generatorExpression(e, iterator)
	}
	var result *ir.Value
	var add func()
	switch e.Kind {
	case syntax.ListComp:
		result = b.Emit(ir.MakeList)
		add = func() { b.Emit(ir.ListAppend, result, b.expr(e.Elt)) }
	case syntax.SetComp:
		result = b.newSet()
		add = func() { b.callMethod(result, "add", b.expr(e.Elt)) }
	default:
		result = b.Emit(ir.MakeDict)
		add = func() { b.Emit(ir.DictSet, result, b.expr(e.Elt), b.expr(e.Value)) }
	}
	b.within(b.Scopes.ScopeOf(e), func() { b.clauses(e.Clauses, iterator, add) })
	return result
}

// clauses lowers the loops of a comprehension, given the iterator of the first.
func (b *builder) clauses(clauses []*syntax.ForClause, iterator *ir.Value, body func()) {
	clause, exhausted := clauses[0], b.Func.NewBlock()
	b.forEach(iterator, clause.Target, clause.Async, exhausted, func(next *ir.Block) {
		for _, test := range clause.Ifs {
			passed := b.Func.NewBlock()
			b.branch(test, passed, next)
			b.Block = passed
		}
		if rest := clauses[1:]; len(rest) > 0 {
			b.clauses(rest, b.iterate(b.readOnly(rest[0].Iter), rest[0].Async), body)
		} else {
			body()
		}
	})
	b.Block = exhausted
}

// targetHint returns the type of what is assigned to a target.
func (b *builder) targetHint(target syntax.Expr) *facts.Hint {
	tuple, ok := target.(*syntax.Tuple)
	if hint := b.hint(target); hint != nil || !ok {
		return hint
	}
	hint := &facts.Hint{Class: "builtins:tuple"}
	for _, item := range tuple.Elts {
		hint.Args = append(hint.Args, b.targetHint(item))
	}
	return hint
}
