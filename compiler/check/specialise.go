package check

import (
	"slices"
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// sourceOf returns the def behind a signature, if the checker has its body.
func sourceOf(signature *types.Callable) *function {
	if signature.Def == nil {
		return nil
	}
	fn, _ := signature.Def.Origin.(*function)
	return fn
}

// specialise returns a function's frame for the types of its parameters without annotations.
func (c *Checker) specialise(fn *function, args []types.Type) *frame {
	if !slices.ContainsFunc(args, func(t types.Type) bool { return t != nil && t != types.Pending }) || slices.ContainsFunc(args, isTooDeep) {
		return fn.main
	}
	if slices.ContainsFunc(args, func(t types.Type) bool { return types.Contains(t, isSymbolic) && sizeOf(t, 2) > maxOperationSize/2 }) {
		return fn.main
	}
	live := 0
	for _, f := range fn.specialised {
		if types.EqualAll(f.args, args) {
			f.used = c.round
			return f
		}
		if f.used == c.round {
			live++
		}
	}
	if live >= c.effort.specialisations || len(fn.specialised) >= 4*c.effort.specialisations {
		return fn.main
	}
	f := &frame{module: fn.main.module, function: fn, args: args, used: c.round, forCalls: true}
	fn.specialised = append(fn.specialised, f)
	return f
}

// withoutOwnCells replaces by their contents the cells that a function's own calls have made. Each
// frame has cells of its own, so a recursion that passed them on would need frames without end.
func (c *Checker) withoutOwnCells(fn *function, args []types.Type) []types.Type {
	var stemsFrom func(leaf types.Type, depth int) bool
	stemsFrom = func(leaf types.Type, depth int) bool {
		cell, ok := leaf.(*types.Cell)
		if !ok || cell.Owner == nil {
			return false
		}
		owner := cell.Owner.(*frame)
		return owner.function == fn || depth < 2 && slices.ContainsFunc(owner.args, func(arg types.Type) bool {
			return types.Contains(arg, func(inner types.Type) bool { return stemsFrom(inner, depth+1) })
		})
	}
	for i, arg := range args {
		if types.Contains(arg, func(leaf types.Type) bool { return stemsFrom(leaf, 0) }) {
			args = slices.Clone(args)
			args[i] = c.simplify(c.settle(arg))
		}
	}
	return args
}

// inferCall checks a function's body for the argument types of a call, and returns its result.
func (c *Checker) inferCall(at syntax.Node, fn *function, args []types.Type) types.Type {
	for active := c.frame; c.symbolic && active != nil; active = active.calledFrom {
		if active.function == fn && fn.def.Returns == nil {
			return recursiveResult(active, args) // a recursion adds no constraints
		} else if active.function == fn {
			return nil
		}
	}
	fn.called = true
	if c.callsFollowed++; c.isOutOfCalls() || fn.main.module.tangled {
		if fn.def.Returns != nil {
			return nil
		}
		return types.Pending
	}
	f := c.specialise(fn, c.withoutOwnCells(fn, args))
	c.noteEntered(at, f)
	if c.symbolic && f != fn.main && f.calledFrom == nil {
		f.calledFrom = c.frame
	}
	if f != fn.main {
		if c.symbolic && c.reporting && slices.ContainsFunc(args, func(t types.Type) bool { return types.Contains(t, isSymbolic) }) {
			c.frame.callees = append(c.frame.callees, f)
		}
		if !f.open && !f.module.inTarget {
			c.frames = append(c.frames, f)
		}
		if (c.reporting || c.tentative) && !c.declaring {
			if c.noteCaller(f, callSite{c.frame, at}); f.checked != c.round && !f.queued {
				c.queue, f.queued = append(c.queue, f), true
			}
		}
	}
	if fn.def.Returns != nil {
		return nil
	}
	return c.resultOf(f)
}

func (c *Checker) drainQueue() {
	for len(c.queue) > 0 {
		f := c.queue[len(c.queue)-1]
		c.queue, f.queued = c.queue[:len(c.queue)-1], false
		c.checkFrame(f)
	}
}

// resultOf infers what a call of a frame's function gives.
func (c *Checker) resultOf(f *frame) types.Type {
	c.prepare(f)
	if t := c.known(&f.result); t != nil {
		if f.result.state == active && c.isTraced(f) && !types.Equal(f.traced, t) {
			if f.traced = t; t == types.Never {
				c.trace("  %s: deferred, since its result depends on itself", f.describe())
			} else {
				c.trace("  %s: tried again with %s, which the other paths return", f.describe(), t)
			}
		}
		return t
	}
	defer c.leave(c.enter(f, f.graph.Scope))
	t := c.solve(&f.result, func() types.Type {
		if info := f.function.info; info.Has(types.TrivialBody) && (f.function.owner != nil || info.Has(types.Overload)) {
			return c.wrapResult(f.function.def, types.Pending)
		}
		return c.wrapResult(f.function.def, c.returnedType())
	})
	if c.isTraced(f) && f.result.state == final {
		c.trace("  %s: resolved to %s", f.describe(), t)
	}
	return t
}

// isTraced leaves out the frames that stand for no call.
func (c *Checker) isTraced(f *frame) bool {
	return c.config.Trace != nil && f.module.inTarget && (f.args != nil || !slices.Contains(c.signatureOf(f.function).inside, nil))
}

// returnedType joins what the current frame returns, and makes a generator of it if it yields.
func (c *Checker) returnedType() types.Type {
	graph := c.frame.graph
	returned := types.Joiner{Loose: true}
	for _, key := range graph.Results {
		if c.reach(graph.Bindings[key].Gate, 0) == reachable {
			if t := c.from(key); !isKnown(t, "types.NotImplementedType") {
				returned.Add(types.Widen(t))
			}
		}
	}
	result := c.simplify(returned.Type())
	if result == types.Never && !c.isGuessing() && !c.alwaysRaises(c.frame.function) {
		if result = types.Pending; graph.Scope.Yields {
			result = types.None // an endless generator
		}
	}
	if !graph.Scope.Yields {
		return result
	}
	yielded := types.Joiner{Loose: true}
	for _, key := range graph.Yields {
		yielded.Add(types.Widen(c.from(key)))
	}
	if c.frame.function.def.Async {
		return c.abc("AsyncGenerator", yielded.Type(), types.Any)
	}
	return c.abc("Generator", yielded.Type(), types.Any, result)
}

// alwaysRaises reports whether a plain function without a return annotation has no way to return.
func (c *Checker) alwaysRaises(fn *function) bool {
	if fn.def.Returns != nil || fn.owner != nil || fn.def.Async || !c.infers() {
		return false
	}
	c.prepare(fn.main)
	return len(fn.main.graph.Results) == 0 && !fn.main.graph.Scope.Yields
}

// parameterStep returns the type of a parameter inside its function.
func (c *Checker) parameterStep(b *binding.Binding) types.Type {
	param, fn := b.Node.(*syntax.Param), c.frame.function
	t := c.signatureOf(fn).inside[b.Index]
	if t == nil {
		t = types.Unknown
		if c.infers() {
			t = types.Pending
		}
		if c.frame.args != nil && c.frame.args[b.Index] != nil {
			t = c.frame.args[b.Index]
		}
		switch param.Kind {
		case syntax.VarPositional:
			t = types.TupleOf(t)
		case syntax.VarKeyword:
			t = c.builtin(dictClass, c.builtin(strClass), t)
		}
	}
	c.record(param.Name, t)
	return t
}

// checkEvidence reports the parameters of which nothing tells the type.
func (c *Checker) checkEvidence(fn *function) {
	m, name := fn.main.module, fn.def.Name.Text
	isDunder := strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
	isPublic := !m.IsMain && fn.outer.function == nil && !strings.HasPrefix(name, "_")
	if fn.called || isPublic || m.Library || len(fn.def.Decorators) > 0 || fn.owner != nil && (isDunder || fn.info.Has(types.TrivialBody)) ||
		fn.owner == nil && isMentioned(m, fn.def.Name) || fn.owner != nil && c.inheritedMember(fn.owner.Class, name) != nil {
		return
	}
	defer c.leave(c.enter(fn.main, fn.scope))
	c.reporting = true
	for i, param := range fn.def.Params {
		if c.signatureOf(fn).inside[i] == nil && param.Default == nil && !isMentioned(m, param.Name) &&
			param.Kind != syntax.VarPositional && param.Kind != syntax.VarKeyword {
			c.errorf(param, diag.ImplicitAny, "nothing tells the type of `%s`: no call passes it, and the body does not use it", param.Name.Text).
				help("annotate it, as in `%s: object`", param.Name.Text)
		}
	}
}

func isMentioned(m *Module, name *syntax.Name) bool {
	symbol := m.Scopes.SymbolOf(name)
	return symbol == nil || symbol.Evaluated
}
