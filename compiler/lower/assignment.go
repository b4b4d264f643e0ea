package lower

import (
	"slices"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

func (b *builder) assignment(s *syntax.Assign) {
	if len(s.Targets) == 1 && (b.assignInParallel(s.Targets[0], s.Value) || b.assignSum(s.Targets[0], s.Value)) {
		return
	}
	v := b.expr(s.Value)
	for _, target := range s.Targets {
		b.assign(target, v)
	}
}

// assignInParallel lowers "a, b = c, d" without a tuple.
func (b *builder) assignInParallel(target, value syntax.Expr) bool {
	left, leftIsTuple := target.(*syntax.Tuple)
	right, rightIsTuple := value.(*syntax.Tuple)
	if !leftIsTuple || !rightIsTuple || len(left.Elts) != len(right.Elts) ||
		slices.ContainsFunc(left.Elts, isStarred) || slices.ContainsFunc(right.Elts, isStarred) {
		return false
	}
	for i, v := range b.exprs(right.Elts) {
		b.assign(left.Elts[i], v)
	}
	return true
}

// assignSum lowers "x = x + y" so that it can grow a string in place.
func (b *builder) assignSum(target, value syntax.Expr) bool {
	name, isName := target.(*syntax.Name)
	sum, isBinary := value.(*syntax.BinOp)
	if !isName || !isBinary || sum.Op != syntax.Add {
		return false
	}
	if left, ok := sum.Left.(*syntax.Name); !ok || left.Text != name.Text {
		return false
	}
	b.accumulate(name, ir.AddTaking, b.expr(sum.Left), b.expr(sum.Right))
	return true
}

// accumulate assigns a variable the result of an operator that takes over its old value.
func (b *builder) accumulate(name *syntax.Name, op *ir.Op, old, operand *ir.Value) {
	symbol, hint := b.symbolOf(name), b.hint(name)
	generic := func() *ir.Value { return b.binary(op, old, operand) }
	// A handler that can read the variable would keep the old string, and so make each round copy it.
	if b.handler != b.outermost && hint != nil && hint.Class == "builtins:str" && symbol.Scope == b.own && symbol.Scope.Kind == scope.Function && !b.inCell(symbol) {
		fallback := generic
		generic = func() *ir.Value {
			return b.choose(func(yes, no *ir.Block) {
				for _, v := range []*ir.Value{old, operand} {
					isStr := b.Emit(ir.IsClass, v)
					isStr.Names = []string{ir.NativeSymbol("str")}
					b.Require(isStr, no, ir.ExpectTrue)
				}
				b.Goto(yes)
			}, func() *ir.Value {
				b.Store(b.slot(symbol), b.Const(ir.Null))
				return b.Emit(ir.StrAppend, old, operand)
			}, fallback)
		}
	}
	v := generic()
	if v.Op != ir.Const {
		v.Hint = hint
	}
	b.storeSymbol(symbol, v)
	if symbol.Scope == b.own {
		b.outlive(symbol, b.none(), hint, true)
	}
}

func (b *builder) assign(target syntax.Expr, v *ir.Value) {
	switch target := target.(type) {
	case *syntax.Name:
		b.storeName(target, b.settleAutos(target, v))
	case *syntax.Attribute:
		b.refuseRebinding(target)
		object := b.expr(target.Value)
		b.noteAttributeOrder(object, target.Attr.Text)
		b.op(ir.SetAttribute, object, b.Str(b.mangled(target.Attr.Text)), v)
	case *syntax.Subscript:
		b.op(ir.SetItem, b.expr(target.Value), b.expr(target.Index), v)
	case *syntax.Starred:
		b.assign(target.Value, v)
	case *syntax.Tuple:
		b.unpack(target.Elts, v)
	case *syntax.List:
		b.unpack(target.Elts, v)
	}
}

func (b *builder) unpack(targets []syntax.Expr, iterable *ir.Value) {
	before, after := len(targets), -1
	if star := slices.IndexFunc(targets, isStarred); star >= 0 {
		before, after = star, len(targets)-star-1
	}
	tuple := b.op(ir.Unpack, iterable, b.Raw(int64(before)), b.Raw(int64(after)))
	items := make([]*ir.Value, len(targets))
	for i, target := range targets {
		items[i] = b.Emit(ir.TupleItem, tuple, b.Raw(int64(i)))
		items[i].Hint = b.targetHint(target)
	}
	for i, target := range targets {
		b.assign(target, items[i])
	}
}

func (b *builder) augmentedAssignment(s *syntax.AugAssign) {
	update := func(old *ir.Value) *ir.Value {
		if old.Op != ir.Const {
			old.Hint = b.hint(s.Target)
		}
		v := b.op(ir.Binary(operatorMethods[s.Op], true), old, b.expr(s.Value))
		v.Hint = b.hint(s.Target)
		return v
	}
	switch target := s.Target.(type) {
	case *syntax.Name:
		old := b.loadName(target)
		if s.Op != syntax.Add {
			b.storeName(target, update(old))
			return
		}
		old.Hint = b.hint(target)
		b.accumulate(target, ir.Binary("add", true), old, b.expr(s.Value))
	case *syntax.Attribute:
		object, name := b.expr(target.Value), b.mangled(target.Attr.Text)
		b.op(ir.SetAttribute, object, b.Str(name), update(b.attribute(object, name)))
	case *syntax.Subscript:
		container, key := b.expr(target.Value), b.expr(target.Index)
		b.op(ir.SetItem, container, key, update(b.op(ir.GetItem, container, key)))
	}
}

func (b *builder) delete(target syntax.Expr) {
	var several []syntax.Expr
	switch target := target.(type) {
	case *syntax.Name:
		b.deleteName(target)
	case *syntax.Attribute:
		b.op(ir.DeleteAttribute, b.expr(target.Value), b.Str(b.mangled(target.Attr.Text)))
	case *syntax.Subscript:
		b.op(ir.DeleteItem, b.expr(target.Value), b.expr(target.Index))
	case *syntax.Tuple:
		several = target.Elts
	case *syntax.List:
		several = target.Elts
	}
	for _, each := range several {
		b.delete(each)
	}
}
