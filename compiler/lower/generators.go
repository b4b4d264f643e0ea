package lower

import (
	"slices"
	"strings"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/syntax"
)

func (b *builder) yieldExpr(e *syntax.Yield) *ir.Value {
	v := b.exprOrNone(e.Value)
	if e.From {
		b.Func.Closes = b.Func.Closes || !b.Library && b.mayNeedClosing(e.Value)
		return b.delegate(b.op(ir.Delegate, v))
	}
	if b.Func.Kind == ir.AsyncGeneratorBody {
		v = b.Emit(ir.AsyncItem, v)
	}
	return b.yield(v)
}

// mayNeedClosing reports whether dropping the iterator over something may be less than closing it. A call
// is taken to give a generator that nothing else holds.
func (b *builder) mayNeedClosing(iterable syntax.Expr) bool {
	if hint := b.hint(iterable); hint != nil && hint.Class != "" {
		if _, name := ir.Split(hint.Class); !slices.Contains([]string{"generator", "Generator", "Iterator", "Iterable"}, name) {
			return name == "TextIOWrapper" || name == "TextIO" || b.definesClose && !strings.HasPrefix(hint.Class, "builtins:")
		}
	}
	switch iterable.(type) {
	case *syntax.Call, *syntax.Comprehension:
		return b.definesClose
	}
	return true
}

func (b *builder) await(v *ir.Value) *ir.Value { return b.delegate(b.Emit(ir.Awaitable, v)) }

func (b *builder) yield(v *ir.Value) (sent *ir.Value) {
	var outermost, innermost *handling
	for _, r := range b.regions {
		b.Func.Handles = b.Func.Handles || r.loop == nil && !r.delegating
		if r.handling != nil {
			if innermost = r.handling; outermost == nil {
				outermost = r.handling
			}
		}
	}
	if outermost == nil {
		return b.Emit(ir.Yield, v)
	}
	// What a generator is handling is not what its caller is handling.
	b.Emit(ir.EndHandling, b.Load(outermost.previous))
	resume := func() { b.Store(outermost.previous, b.Emit(ir.BeginHandling, innermost.exception)) }
	b.guarded(region{leave: resume}, func() { sent = b.Emit(ir.Yield, v) }, func() {
		resume()
		b.Emit(ir.ChainPending)
		b.Goto(b.handler.block)
	})
	return sent
}

// delegate passes items up from an iterator, and what is sent or thrown down, until it returns.
func (b *builder) delegate(iterator *ir.Value) *ir.Value {
	item, head, returned := b.Func.NewSlot(), b.Func.NewBlock(), b.Func.NewBlock()
	b.Store(item, b.Emit(ir.Send, iterator, b.none()))
	b.Enter(head)
	b.Require(b.Emit(ir.Not, b.Is(b.Load(item), ir.Done)), returned, ir.Either)
	var sent *ir.Value
	b.guarded(region{delegating: true}, func() { sent = b.yield(b.Load(item)) }, func() {
		b.Store(item, b.Emit(ir.Forward, iterator, b.Emit(ir.Catch)))
		b.Goto(head)
	})
	b.Store(item, b.Emit(ir.Send, iterator, sent))
	b.Goto(head)
	b.Block = returned
	return b.Emit(ir.TakeReturned)
}

func (b *builder) generatorExpression(e *syntax.Comprehension, iterator *ir.Value) *ir.Value {
	own := b.Scopes.ScopeOf(e)
	kind := ir.GeneratorBody
	if own.Awaits || e.Clauses[0].Async {
		kind = ir.AsyncGeneratorBody
	}
	f := &ir.Func{Name: "<genexpr>", QualifiedName: b.prefix + "<genexpr>", Kind: kind}
	body, free := b.nested(f, own), b.captures(own.Free)
	body.prefix = f.QualifiedName + "."
	params := body.parameters(1 + len(free))
	params[0].Hint = iterator.Hint
	for i, symbol := range free {
		body.Store(body.slot(symbol), params[1+i])
	}
	body.openScope(own)
	body.clauses(e.Clauses, params[0], func() { body.yieldExpr(&syntax.Yield{Value: e.Elt}) })
	body.finish()
	return b.EmitNamed(ir.MakeGenerator, f.Symbol, append([]*ir.Value{iterator}, b.captured(free)...)...)
}
