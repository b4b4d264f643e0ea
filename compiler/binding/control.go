package binding

import (
	"cmp"
	"slices"

	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
)

// loop is a loop whose body is being bound.
type loop struct {
	fork              Gate
	heads             []change
	breaks, continues []flow
}

// protection is the body of a try or with statement, where an exception may follow any change.
type protection struct{ changes []change }

type change struct {
	ref refID
	key Key
}

// bindingSite is where some statement binds a variable of the graph's own scope.
type bindingSite struct {
	start int32
	ref   refID
}

func (b *binder) control(statement syntax.Stmt) {
	switch s := statement.(type) {
	case *syntax.If:
		b.ifChain(s)
	case *syntax.While:
		current := b.enterLoop(s.Span)
		yes, no := b.condition(s.Test)
		b.restore(yes)
		b.block(s.Body)
		b.leaveLoop(current, no, s.Else)
	case *syntax.For:
		items := b.add(Binding{Kind: Iterate, Node: s.Iter, From: b.value(s.Iter, nil), Flags: asyncFlag(s.Async)})
		current := b.enterLoop(s.Span)
		exhausted := b.save()
		b.assign(s.Target, items)
		b.block(s.Body)
		b.leaveLoop(current, exhausted, s.Else)
	case *syntax.Break, *syntax.Continue:
		if len(b.loops) > 0 {
			current := b.loops[len(b.loops)-1]
			if _, leaves := s.(*syntax.Break); leaves {
				current.breaks = append(current.breaks, b.save())
			} else {
				current.continues = append(current.continues, b.save())
			}
		}
		b.flow.live = false
	case *syntax.Assert:
		yes, no := b.condition(s.Test)
		if s.Msg != nil && no.live {
			b.restore(no)
			b.value(s.Msg, nil)
		}
		b.restore(yes)
	case *syntax.With:
		b.with(s)
	case *syntax.Try:
		b.try(s)
	case *syntax.Match:
		b.match(s)
	}
}

func asyncFlag(async bool) Flags {
	if async {
		return Async
	}
	return 0
}

func (b *binder) ifChain(s *syntax.If) {
	fork := b.flow.gate
	ends := make([]flow, 0, 4)
	for {
		yes, no := b.condition(s.Test)
		b.restore(yes)
		b.block(s.Body)
		ends = append(ends, b.save())
		b.restore(no)
		if len(s.Else) != 1 || !no.live {
			break
		}
		next, ok := s.Else[0].(*syntax.If)
		if !ok {
			break
		}
		s = next
	}
	b.block(s.Else)
	b.merge(fork, 0, append(ends, b.save())...)
}

// enterLoop gives a Loop key to all that the loop may change: the variables that it binds, and
// whatever else is narrowed at its start.
func (b *binder) enterLoop(span source.Span) *loop {
	current := &loop{fork: b.flow.gate}
	first := Key(len(b.Bindings))
	open := func(id refID) {
		if entry := b.flow.get(id); entry != Declared && entry < first {
			key := b.add(Binding{Kind: Loop, Flags: Lenient, From: entry})
			if b.mayBeUnbound(entry) {
				b.Bindings[key].Flags |= MayBeUnbound
			}
			current.heads = append(current.heads, change{id, key})
			b.set(id, key)
		}
	}
	sites := b.bindingSites()
	i, _ := slices.BinarySearchFunc(sites, span.Start, func(s bindingSite, at int32) int { return cmp.Compare(s.start, at) })
	for ; i < len(sites) && sites[i].start < span.End; i++ {
		open(sites[i].ref)
	}
	for id := refID(len(b.Scope.Symbols) + 1); int(id) < len(b.refs); id++ {
		if b.flow.get(id) != Unbound && (len(b.refs[id].definitions) == 0 || b.scope != b.Scope || b.isOuter(id)) {
			open(id)
		}
	}
	for _, symbol := range b.module.followed {
		open(b.refOf(symbol))
	}
	if b.scope != b.Scope {
		for _, symbol := range b.scope.Symbols {
			open(b.variable(symbol))
		}
	}
	b.loops = append(b.loops, current)
	return current
}

// isOuter reports whether a ref with definitions is a global or nonlocal variable.
func (b *binder) isOuter(id refID) bool {
	return b.Bindings[b.refs[id].definitions[0]].Scope == b.Scope
}

func (b *binder) bindingSites() []bindingSite {
	if b.sites == nil {
		b.sites = make([]bindingSite, 0, 2*len(b.Scope.Symbols))
		for _, symbol := range b.Scope.Symbols {
			for _, node := range symbol.Bindings {
				b.sites = append(b.sites, bindingSite{node.Range().Start, b.refOf(symbol)})
			}
		}
		slices.SortStableFunc(b.sites, func(x, y bindingSite) int { return cmp.Compare(x.start, y.start) })
	}
	return b.sites
}

func (b *binder) leaveLoop(current *loop, exhausted flow, otherwise []syntax.Stmt) {
	b.loops = b.loops[:len(b.loops)-1]
	current.continues = append(current.continues, b.save())
	for _, head := range current.heads {
		binding := &b.Bindings[head.key]
		start := len(b.inputs)
		b.inputs = append(b.inputs, Input{binding.From, current.fork})
		for _, back := range current.continues {
			if key := back.get(head.ref); back.live && key != head.key {
				b.inputs = append(b.inputs, Input{key, back.gate})
			}
		}
		binding.From, binding.Index = Key(start), int32(len(b.inputs)-start)
	}
	b.restore(exhausted)
	for _, head := range current.heads {
		if b.flow.live && b.flow.get(head.ref) == head.key && b.mayBeUnbound(head.key) {
			inputs := []Input{{head.key, current.fork}}
			for _, back := range current.continues {
				if back.live {
					inputs = append(inputs, Input{back.get(head.ref), back.gate})
				}
			}
			key := b.join(current.fork, 0, inputs)
			b.Bindings[key].Kind = Exhausted
			b.set(head.ref, key)
		}
	}
	b.block(otherwise)
	b.merge(current.fork, 0, append(current.breaks, b.save())...)
}

// protect binds a body, and returns the flow in which an exception from it arrives.
func (b *binder) protect(body func()) (raised flow) {
	start := b.save()
	current := &protection{}
	b.tries = append(b.tries, current)
	body()
	b.tries = b.tries[:len(b.tries)-1]
	end := b.save()

	b.restore(start)
	changes := current.changes
	slices.SortStableFunc(changes, func(x, y change) int { return cmp.Compare(x.ref, y.ref) })
	inputs := make([]Input, 0, 4)
	for len(changes) > 0 {
		id := changes[0].ref
		inputs = append(inputs[:0], Input{start.get(id), start.gate})
		for ; len(changes) > 0 && changes[0].ref == id; changes = changes[1:] {
			inputs = append(inputs, Input{changes[0].key, start.gate})
		}
		if slices.ContainsFunc(inputs, func(in Input) bool { return in.Key == Declared }) {
			b.set(id, Declared)
		} else {
			b.set(id, b.join(start.gate, 0, inputs))
		}
	}
	raised = b.save()
	b.restore(end)
	return raised
}

func (b *binder) with(s *syntax.With) {
	managers := make([]Key, len(s.Items))
	for i, item := range s.Items {
		managers[i] = b.add(Binding{Kind: Enter, Node: item.Context, Subject: item.Target, Index: s.End,
			From: b.value(item.Context, nil), Flags: asyncFlag(s.Async)})
		if item.Target != nil {
			b.assign(item.Target, managers[i])
		}
	}
	fork := b.flow.gate
	raised := b.protect(func() { b.block(s.Body) })
	ends := []flow{b.save()}
	for _, manager := range managers {
		b.restore(raised)
		b.require(Swallows, manager)
		ends = append(ends, b.save())
	}
	b.merge(fork, 0, ends...)
}

func (b *binder) try(s *syntax.Try) {
	if len(s.Finally) == 0 {
		b.tryExcept(s)
		return
	}
	fork := b.flow.gate
	raised := b.protect(func() { b.tryExcept(s) })
	normal := b.save()
	b.merge(fork, Lenient, normal, raised)
	first, entered := Key(len(b.Bindings)), b.flow.gate
	b.block(s.Finally)
	if !b.flow.live || !normal.live {
		b.flow.live = false
		return
	}
	// Only a normal end goes on past the finally block, with what that block changed.
	for id := range refID(len(b.refs)) {
		if key := b.flow.get(id); key < first && key != Unbound {
			b.set(id, normal.get(id))
		}
	}
	gate := b.flow.gate
	for b.flow.gate = normal.gate; gate > entered; gate = b.Conditions[gate].Previous {
		if condition := b.Conditions[gate]; condition.Kind == Returns {
			b.require(Returns, condition.Key)
		}
	}
}

func (b *binder) tryExcept(s *syntax.Try) {
	if len(s.Handlers) == 0 {
		b.block(s.Body)
		return
	}
	fork := b.flow.gate
	raised := b.protect(func() { b.block(s.Body) })
	b.block(s.Else)
	ends := []flow{b.save()}
	for _, handler := range s.Handlers {
		b.restore(raised)
		b.expr(handler.Type)
		caught := b.add(Binding{Kind: Catch, Node: handler, Flags: asyncFlag(s.Star)})
		if handler.Name != nil {
			b.assign(handler.Name, caught)
		}
		b.block(handler.Body)
		if handler.Name != nil {
			b.unbind([]syntax.Expr{handler.Name})
		}
		ends = append(ends, b.save())
	}
	b.merge(fork, 0, ends...)
}
