package binding

import "rules_ppy/compiler/syntax"

func (b *binder) exprs(all []syntax.Expr) {
	for _, e := range all {
		b.expr(e)
	}
}

// expr binds an expression, which may be nil, and returns the ref that it names, if one is tracked.
func (b *binder) expr(e syntax.Expr) refID {
	switch e := e.(type) {
	case *syntax.Name:
		return b.read(e)
	case *syntax.Attribute:
		return b.readPart(b.expr(e.Value), e)
	case *syntax.Subscript:
		whole := b.expr(e.Value)
		b.expr(e.Index)
		return b.readPart(whole, e)
	case *syntax.Call:
		syntax.EachOperand(e, b.operand)
		b.passGlobals(e)
	case *syntax.BoolOp, *syntax.IfExp, *syntax.NamedExpr, *syntax.Yield, *syntax.Lambda, *syntax.Comprehension:
		b.flowingExpr(e)
	default:
		syntax.EachOperand(e, b.operand)
	}
	return noRef
}

func (b *binder) operand(e syntax.Expr) { b.expr(e) }

// flowingExpr binds the expressions that branch or bind.
func (b *binder) flowingExpr(e syntax.Expr) {
	before := b.flow
	switch e := e.(type) {
	case *syntax.BoolOp:
		yes, no := b.test(e)
		b.merge(before.gate, 0, yes, no)
		b.flow.gate, b.flow.live = before.gate, true
	case *syntax.IfExp:
		yes, no := b.test(e.Test)
		yes.live, no.live = true, true
		b.restore(yes)
		b.expr(e.Body)
		yes = b.save()
		b.restore(no)
		b.expr(e.Else)
		b.merge(before.gate, 0, yes, b.save())
		b.flow.gate = before.gate
	case *syntax.NamedExpr:
		value := b.value(e.Value, e.Target)
		b.module.uses[e.ID] = value
		b.assign(e.Target, value)
		b.Bindings[value].Flags |= Inner
		b.Bindings[value+1].Flags |= Inner
	case *syntax.Yield:
		b.expr(e.Value)
		if len(b.lambdas) == 0 {
			b.Yields = append(b.Yields, b.add(Binding{Kind: Value, Node: e, Flags: Inner}))
		}
	case *syntax.Lambda:
		b.lambda(e)
	case *syntax.Comprehension:
		b.comprehension(e)
	}
}

func (b *binder) read(name *syntax.Name) refID {
	symbol := b.module.Scopes.SymbolOf(name)
	if symbol == nil {
		return noRef
	}
	id := b.refOf(symbol)
	key := b.flow.get(id)
	if len(b.lambdas) > 0 {
		lambda := b.lambdas[len(b.lambdas)-1]
		if key < b.module.uses[lambda.ID] && (key == Unbound || !isSettledAt(symbol, lambda.Start)) {
			key = Declared
		}
	}
	b.module.uses[name.ID] = key
	return id
}

func (b *binder) readPart(whole refID, e syntax.Expr) refID {
	if whole == noRef || len(b.refs[whole].parts) == 0 {
		return noRef
	}
	name, _, ok := b.partOf(whole, e)
	if !ok {
		return noRef
	}
	id := b.parts[name]
	b.module.uses[e.NodeID()] = b.flow.get(id)
	return id
}

// region binds the inside of a lambda or comprehension, in the scope that it opens.
func (b *binder) region(e syntax.Expr, inside func()) {
	outer, tries := b.scope, b.tries
	b.tries = nil
	key := b.add(Binding{Kind: Region, Node: e})
	b.module.uses[e.NodeID()] = key
	b.enterScope(b.module.Scopes.ScopeOf(e))
	inside()
	b.Bindings[key].Index = int32(len(b.Bindings))
	b.scope, b.tries = outer, tries
}

func (b *binder) lambda(e *syntax.Lambda) {
	for _, param := range e.Params {
		b.expr(param.Default)
	}
	before := b.save()
	b.lambdas = append(b.lambdas, e)
	b.region(e, func() {
		for _, param := range e.Params {
			b.define(param.Name, Binding{Kind: LambdaParam, Node: param})
		}
		b.expr(e.Body)
	})
	b.lambdas = b.lambdas[:len(b.lambdas)-1]
	b.restore(before)
}

func (b *binder) comprehension(e *syntax.Comprehension) {
	before := b.save()
	first := len(b.Bindings)
	b.region(e, func() {
		for _, clause := range e.Clauses {
			iterable := b.value(clause.Iter, nil)
			b.assign(clause.Target, b.add(Binding{Kind: Iterate, Node: clause.Iter, From: iterable, Flags: asyncFlag(clause.Async)}))
			for _, filter := range clause.Ifs {
				yes, _ := b.condition(filter)
				yes.live = true
				b.restore(yes)
			}
		}
		b.expr(e.Elt)
		b.expr(e.Value)
	})
	b.restore(before)
	// A walrus binds outside the comprehension, which may not have run.
	for key := Key(first); int(key) < len(b.Bindings); key++ {
		if binding := b.Bindings[key]; binding.Kind == Assign && binding.Is(Inner) {
			id := b.track(binding.Node.(syntax.Expr))
			b.rebind(id, b.join(before.gate, Lenient, []Input{{b.flow.get(id), before.gate}, {key, before.gate}}))
		}
	}
}
