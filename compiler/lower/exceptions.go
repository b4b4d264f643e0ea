package lower

import (
	"slices"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/syntax"
)

// region is a statement that break, continue or return can leave.
type region struct {
	loop     *loop
	leave    func()    // what runs on the way out, if anything
	handling *handling // if an exception is being handled inside
	// delegating marks the handler that only passes an exception on to a sub-generator.
	delegating bool
	outer      *landing
}

// handling is the state of an except or finally block that an exception has entered.
type handling struct {
	exception *ir.Value
	previous  ir.Slot
}

func (b *builder) inRegion(r region, handler *landing, lower func()) {
	r.outer = b.handler
	b.regions, b.handler = append(slices.Clip(b.regions), r), handler
	lower()
	b.regions, b.handler = b.regions[:len(b.regions)-1], r.outer
}

// leaveRegions runs the exits of all but the outermost regions, innermost first.
func (b *builder) leaveRegions(kept int) {
	regions, handler := b.regions, b.handler
	for i := len(regions) - 1; i >= kept; i-- {
		if b.regions, b.handler = regions[:i], regions[i].outer; regions[i].leave != nil {
			regions[i].leave()
		}
	}
	b.regions, b.handler = regions, handler
}

func (b *builder) leaveToLoop() *loop {
	i := len(b.regions) - 1
	for b.regions[i].loop == nil {
		i--
	}
	b.leaveRegions(i + 1)
	return b.regions[i].loop
}

// guarded lowers code whose exceptions go to recover, with the exception still pending. Both go
// on after it, and every other way out passes r.leave.
func (b *builder) guarded(r region, body, recover func()) {
	caught, after := b.newLanding(), b.Func.NewBlock()
	b.inRegion(r, caught, body)
	if r.leave != nil {
		r.leave()
	}
	b.Goto(after)
	b.Block = caught.block
	recover()
	b.Enter(after)
}

// withCleanup lowers code after which an operation that cannot fail runs on every way out.
func (b *builder) withCleanup(r region, body func()) {
	b.guarded(r, body, func() {
		r.leave()
		b.Goto(b.handler.block)
	})
}

// whileHandling lowers code during which an exception is the one being handled.
func (b *builder) whileHandling(exception *ir.Value, body func()) {
	state := &handling{exception, b.Func.NewSlot()}
	b.Store(state.previous, b.Emit(ir.BeginHandling, exception))
	b.withCleanup(region{handling: state, leave: func() { b.Emit(ir.EndHandling, b.Load(state.previous)) }}, body)
}

func (b *builder) rethrow(exception *ir.Value) {
	b.Emit(ir.Rethrow, exception)
	b.rethrows = append(b.rethrows, b.Block)
	b.Goto(b.handler.block)
}

func (b *builder) throw(exception, cause *ir.Value) {
	b.Emit(ir.Throw, exception, cause)
	b.exits = append(b.exits, b.Block)
	b.Finish(ir.Unreachable, nil)
}

func (b *builder) raise(s *syntax.Raise) {
	if s.Exc == nil { // it adds no line to the traceback
		b.OnFail = func() *ir.Block { return b.handler.block }
		b.throw(b.Const(ir.Missing), b.Const(ir.Missing))
		b.OnFail = b.traced
		return
	}
	exception, cause := b.expr(s.Exc), b.Const(ir.Missing)
	if s.Cause != nil {
		cause = b.expr(s.Cause)
	}
	b.throw(exception, cause)
}

func (b *builder) try(s *syntax.Try) {
	if len(s.Finally) == 0 {
		b.tryExcept(s)
		return
	}
	finally := func() { b.repeatedly(func() { b.statements(s.Finally) }) }
	b.guarded(region{leave: finally}, func() { b.tryExcept(s) }, func() {
		exception := b.Emit(ir.Catch)
		b.whileHandling(exception, finally)
		b.rethrow(exception)
	})
}

func (b *builder) tryExcept(s *syntax.Try) {
	if len(s.Handlers) == 0 {
		b.statements(s.Body)
		return
	}
	after := b.Func.NewBlock()
	b.guarded(region{}, func() { b.statements(s.Body) }, func() {
		exception := b.Emit(ir.Catch)
		if s.Star {
			b.starHandlers(s.Handlers, exception)
		} else {
			b.whileHandling(exception, func() { b.handlers(s.Handlers, exception) })
		}
		b.Goto(after)
	})
	b.statements(s.Else)
	b.Enter(after)
}

func (b *builder) handlers(handlers []*syntax.ExceptHandler, exception *ir.Value) {
	handled := b.Func.NewBlock()
	for _, handler := range handlers {
		next := b.Func.NewBlock()
		if b.at(handler); handler.Type != nil {
			b.Require(b.Emit(ir.ExceptionMatches, exception, b.expr(handler.Type)), next, ir.Either)
		}
		b.handlerBody(handler, exception)
		b.Goto(handled)
		b.Block = next
	}
	b.rethrow(exception)
	b.Block = handled
}

func (b *builder) handlerBody(handler *syntax.ExceptHandler, exception *ir.Value) {
	if handler.Name == nil {
		b.statements(handler.Body)
		return
	}
	symbol := b.symbolOf(handler.Name)
	b.storeSymbol(symbol, exception)
	b.withCleanup(region{leave: func() { b.storeSymbol(symbol, b.Const(ir.Null)) }}, func() { b.statements(handler.Body) })
}

func (b *builder) starHandlers(handlers []*syntax.ExceptHandler, exception *ir.Value) {
	state := b.support("StarHandling", exception)
	for _, handler := range handlers {
		b.at(handler)
		matched := b.callMethod(state, "take", b.expr(handler.Type))
		b.when(b.Emit(ir.Not, b.Is(matched, ir.None)), func() {
			b.guarded(region{},
				func() { b.whileHandling(matched, func() { b.handlerBody(handler, matched) }) },
				func() { b.callMethod(state, "note_raised", matched, b.Emit(ir.Catch)) })
		})
	}
	rest := b.callMethod(state, "rest")
	b.when(b.Emit(ir.Not, b.Is(rest, ir.None)), func() { b.rethrow(rest) })
}

func (b *builder) with(s *syntax.With, items []*syntax.WithItem) {
	if len(items) == 0 {
		b.statements(s.Body)
		return
	}
	item, prefix, settle := items[0], "__", func(v *ir.Value) *ir.Value { return v }
	if s.Async {
		prefix, settle = "__a", b.await
	}
	manager := b.expr(item.Context)
	exit := b.support("context_method", manager, b.Str(prefix+"exit__"))
	entered := settle(b.callWith(b.support("context_method", manager, b.Str(prefix+"enter__"))))
	leave := func() {
		b.at(item.Context)
		settle(b.callWith(exit, b.none(), b.none(), b.none()))
	}
	b.guarded(region{leave: leave}, func() {
		if item.Target != nil {
			b.assign(item.Target, entered)
		}
		b.with(s, items[1:])
	}, func() {
		exception := b.Emit(ir.Catch)
		b.at(item.Context)
		b.whileHandling(exception, func() {
			result := settle(b.callWith(exit, b.Emit(ir.TypeOf, exception), exception, b.attribute(exception, "__traceback__")))
			b.when(b.Emit(ir.Not, b.truth(result)), func() { b.rethrow(exception) })
		})
	})
}
