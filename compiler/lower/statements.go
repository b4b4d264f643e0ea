package lower

import (
	"fmt"

	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/syntax"
)

func (b *builder) statements(list []syntax.Stmt) {
	for _, statement := range list {
		b.statement(statement)
	}
}

func (b *builder) statement(s syntax.Stmt) {
	b.at(s)
	b.countStatement(s)
	if b.scalarStatement(s) {
		return
	}
	switch s := s.(type) {
	case *syntax.FunctionDef:
		b.functionDef(s)
	case *syntax.ClassDef:
		b.classDef(s)
	case *syntax.Return:
		v := b.exprOrNone(s.Value)
		b.leaveRegions(0)
		b.returnValue(v)
	case *syntax.Delete:
		for _, target := range s.Targets {
			b.delete(target)
		}
	case *syntax.Assign:
		b.assignment(s)
	case *syntax.TypeAlias:
		b.typeAlias(s)
	case *syntax.AugAssign:
		b.augmentedAssignment(s)
	case *syntax.AnnAssign:
		if s.Value != nil {
			b.assign(s.Target, b.expr(s.Value))
		}
	case *syntax.For:
		b.forStatement(s)
	case *syntax.While:
		b.whileStatement(s)
	case *syntax.If:
		b.ifStatement(s)
	case *syntax.With:
		b.with(s, s.Items)
	case *syntax.Match:
		b.match(s)
	case *syntax.Raise:
		b.raise(s)
	case *syntax.Try:
		b.try(s)
	case *syntax.Assert:
		b.assert(s)
	case *syntax.Import:
		b.importStatement(s)
	case *syntax.ImportFrom:
		b.importFrom(s)
	case *syntax.ExprStmt:
		b.expr(s.Value)
	case *syntax.Break:
		b.Goto(b.leaveToLoop().after)
	case *syntax.Continue:
		b.Goto(b.leaveToLoop().next)
	case *syntax.Global, *syntax.Pass:
	default:
		panic(fmt.Sprintf("lower: no rule for %T", s))
	}
}

func (b *builder) ifStatement(s *syntax.If) {
	if b.namedConstant(s.Test) == ir.False { // what TYPE_CHECKING guards is not linked
		b.statements(s.Else)
		return
	}
	yes, no, after := b.Func.NewBlock(), b.Func.NewBlock(), b.Func.NewBlock()
	b.branch(s.Test, yes, no)
	b.Block = yes
	b.statements(s.Body)
	b.Goto(after)
	b.Block = no
	b.statements(s.Else)
	b.Enter(after)
}

func (b *builder) assert(s *syntax.Assert) {
	if test, ok := s.Test.(*syntax.Compare); ok && b.ExplainAsserts && s.Msg == nil && len(test.Ops) == 1 {
		left, right := b.expr(test.Left), b.expr(test.Comparators[0])
		b.when(b.Emit(ir.Not, b.compareTruth(test.Ops[0], left, right)), func() {
			b.throw(b.support("failed_comparison", left, b.Str(test.Ops[0].String()), right), b.Const(ir.Missing))
		})
		return
	}
	holds, fails := b.Func.NewBlock(), b.Func.NewBlock()
	b.branch(s.Test, holds, fails)
	b.Block = fails
	exception := b.builtin("AssertionError")
	if s.Msg != nil {
		exception = b.callWith(exception, b.expr(s.Msg))
	}
	b.throw(exception, b.Const(ir.Missing))
	b.Block = holds
}

// loop is where break and continue go.
type loop struct{ next, after *ir.Block }

// iterations lowers a loop whose body is given the block that starts the next round.
func (b *builder) iterations(body func(next *ir.Block)) {
	head, next, line := b.Func.NewBlock(), b.Func.NewBlock(), b.line
	b.Enter(head)
	b.repeatedly(func() { body(next) })
	b.Enter(next)
	if b.line = line; !b.Library {
		b.Emit(ir.Poll)
	}
	b.Goto(head)
}

func (b *builder) whileStatement(s *syntax.While) {
	exhausted, after := b.Func.NewBlock(), b.Func.NewBlock()
	b.iterations(func(next *ir.Block) {
		body := b.Func.NewBlock()
		b.branch(s.Test, body, exhausted)
		b.Block = body
		b.inRegion(region{loop: &loop{next, after}}, b.handler, func() { b.statements(s.Body) })
	})
	b.Block = exhausted
	b.statements(s.Else)
	b.Enter(after)
}

func (b *builder) forStatement(s *syntax.For) {
	exhausted, after := b.Func.NewBlock(), b.Func.NewBlock()
	iterator := b.iterate(b.splitLoop(s, b.readOnly(s.Iter)), s.Async)
	// The iterator of a loop that is left early is released there, and a generator then closes.
	keep := func() {
		if !b.Library {
			b.Emit(ir.KeepAlive, iterator).Int = 1
		}
	}
	broken := b.Func.NewBlock()
	b.forEach(iterator, s.Target, s.Async, exhausted, func(next *ir.Block) {
		b.inRegion(region{loop: &loop{next, broken}, leave: keep}, b.handler, func() { b.statements(s.Body) })
	})
	b.Block = broken
	keep()
	b.Goto(after)
	b.Block = exhausted
	b.statements(s.Else)
	b.Enter(after)
}

func (b *builder) iterate(iterable *ir.Value, async bool) *ir.Value {
	if async {
		return b.support("async_iterate", iterable)
	}
	iterator := b.op(ir.Iter, iterable)
	if iterable.Hint != nil {
		iterator.Hint = &facts.Hint{Class: ir.IteratorHint, Args: []*facts.Hint{iterable.Hint}}
	}
	return iterator
}

func (b *builder) forEach(iterator *ir.Value, target syntax.Expr, async bool, exhausted *ir.Block, body func(next *ir.Block)) {
	b.iterations(func(next *ir.Block) {
		var item *ir.Value
		if async {
			item = b.await(b.support("async_step", iterator))
		} else {
			item = b.op(ir.Step, iterator)
		}
		item.Hint = b.targetHint(target)
		b.Require(b.Emit(ir.Not, b.Is(item, ir.Done)), exhausted, ir.Either)
		b.assign(target, item)
		body(next)
	})
}
