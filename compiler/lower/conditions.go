package lower

import (
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/syntax"
)

// branch goes to one of two blocks by the truth of an expression, which it tests once.
func (b *builder) branch(e syntax.Expr, yes, no *ir.Block) {
	b.at(e)
	if b.isScalar(e) {
		b.branchOnScalar(e, yes, no)
		return
	}
	switch e := e.(type) {
	case *syntax.UnaryOp:
		if e.Op == syntax.Not {
			b.branch(e.Operand, no, yes)
			return
		}
	case *syntax.BoolOp:
		b.operands(e, yes, no, b.branch)
		return
	case *syntax.Compare:
		left := b.expr(e.Left)
		for i, op := range e.Ops {
			right := b.comparator(e, i)
			b.Require(b.compareTruth(op, left, right), no, ir.Either)
			left = right
		}
		b.Goto(yes)
		return
	case *syntax.IfExp:
		body, otherwise := b.Func.NewBlock(), b.Func.NewBlock()
		b.branch(e.Test, body, otherwise)
		b.Block = body
		b.branch(e.Body, yes, no)
		b.Block = otherwise
		b.branch(e.Else, yes, no)
		return
	case *syntax.Call:
		if b.qualifiedName(e.Func) == "_native.likely" {
			b.likely(e.Args[0], yes, no)
			return
		}
	}
	b.Finish(ir.If, b.truth(b.expr(e)), yes, no)
}

func (b *builder) likely(e syntax.Expr, yes, no *ir.Block) {
	cold := b.Func.NewBlock()
	b.branch(e, yes, cold)
	cold.JumpTo(no)
	for _, pred := range cold.Preds {
		taken := cold
		for pred.Kind == ir.Jump && len(pred.Preds) == 1 {
			taken, pred = pred, pred.Preds[0]
		}
		if pred.Kind == ir.If {
			if pred.Expect = ir.ExpectTrue; pred.Succs[0] == taken {
				pred.Expect = ir.ExpectFalse
			}
		}
	}
}

func (b *builder) truth(v *ir.Value) *ir.Value {
	if v.Op == ir.BoxBool {
		return v.Args[0]
	}
	if v.Op == ir.Const {
		if truth, known := v.Const.Truth(); known {
			return b.Const(ir.RawTruth(truth))
		}
	}
	return b.op(ir.Truth, v)
}

func (b *builder) comparisonCode(op syntax.Operator) *ir.Value { return b.Raw(int64(op - syntax.Lt)) }

func (b *builder) compareTruth(op syntax.Operator, left, right *ir.Value) *ir.Value {
	switch op {
	case syntax.Is:
		return b.Emit(ir.Identical, left, right)
	case syntax.In:
		return b.op(ir.Contains, right, left)
	case syntax.IsNot, syntax.NotIn:
		return b.Emit(ir.Not, b.compareTruth(op-1, left, right))
	}
	return b.op(ir.CompareTruth, left, right, b.comparisonCode(op))
}

func (b *builder) compare(op syntax.Operator, left, right *ir.Value) *ir.Value {
	if op >= syntax.Is {
		return b.Emit(ir.BoxBool, b.compareTruth(op, left, right))
	}
	return b.op(ir.Compare, left, right, b.comparisonCode(op))
}

func (b *builder) comparison(e *syntax.Compare) *ir.Value {
	left := b.expr(e.Left)
	return b.firstFalse(len(e.Ops), func(i int) *ir.Value {
		right := b.comparator(e, i)
		result := b.compare(e.Ops[i], left, right)
		left = right
		return result
	})
}

func (b *builder) comparator(e *syntax.Compare, i int) *ir.Value {
	if i == len(e.Ops)-1 && e.Ops[i] >= syntax.In {
		return b.readOnly(e.Comparators[i])
	}
	return b.expr(e.Comparators[i])
}

func (b *builder) shortCircuit(e *syntax.BoolOp) *ir.Value {
	result, after := b.Func.NewSlot(), b.Func.NewBlock()
	b.decide(e, result, after, after)
	b.Block = after
	return b.Load(result)
}

// decide is branch that also keeps the value. In "(a and b) or c", a false a is not tested again.
func (b *builder) decide(e syntax.Expr, result ir.Slot, yes, no *ir.Block) {
	chain, isChain := e.(*syntax.BoolOp)
	if !isChain {
		v := b.expr(e)
		if b.Store(result, v); yes == no {
			b.Goto(yes)
		} else {
			b.Finish(ir.If, b.truth(v), yes, no)
		}
		return
	}
	b.operands(chain, yes, no, func(operand syntax.Expr, yes, no *ir.Block) { b.decide(operand, result, yes, no) })
}

// operands tests each operand of "and" or "or" until one decides.
func (b *builder) operands(e *syntax.BoolOp, yes, no *ir.Block, test func(e syntax.Expr, yes, no *ir.Block)) {
	last := len(e.Values) - 1
	for _, operand := range e.Values[:last] {
		next := b.Func.NewBlock()
		if e.Op == syntax.And {
			test(operand, next, no)
		} else {
			test(operand, yes, next)
		}
		b.Block = next
	}
	test(e.Values[last], yes, no)
}

// firstFalse gives the first operand that is false, or else the last.
func (b *builder) firstFalse(count int, operand func(int) *ir.Value) *ir.Value {
	if count == 1 {
		return operand(0)
	}
	result, after := b.Func.NewSlot(), b.Func.NewBlock()
	for i := range count - 1 {
		v := operand(i)
		b.Store(result, v)
		b.Require(b.truth(v), after, ir.Either)
	}
	b.Store(result, operand(count-1))
	b.Enter(after)
	return b.Load(result)
}
