package check

import (
	"cmp"
	"slices"

	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// inferredResult checks the body of a function that lacks annotations, and returns its result
// if that is inferred.
func (c *Checker) inferredResult(at syntax.Node, signature *types.Callable, passed []passedArgument) types.Type {
	fn := sourceOf(signature)
	if signature.Def != nil {
		if lambda, ok := signature.Def.Origin.(*closure); ok {
			return c.callClosure(lambda, passed)
		}
	}
	if fn == nil {
		return c.applyConstraints(at, signature, passed)
	}
	inside, params, home := c.signatureOf(fn).inside, c.signatureOf(fn).Params, fn.outer.module
	if !slices.Contains(inside, nil) && fn.def.Returns != nil && c.effectsOf(fn) == nil {
		return nil
	}
	args := make([]types.Type, len(inside))
	for i := range params {
		if inside[i] != nil {
			continue
		}
		var all types.Joiner
		for _, p := range passed {
			if p.param.Name == params[i].Name {
				all.Add(orPending(p.typ))
			}
		}
		if args[i] = types.Widen(c.surface(all.Type())); args[i] != types.Never {
			continue
		}
		if c.isGuessing() && slices.ContainsFunc(passed, func(p passedArgument) bool { return p.typ == types.Never }) {
			return types.Never
		}
		args[i] = c.defaultType(fn, fn.def.Params[i])
	}
	if home.Library && !home.inTarget || home.Foreign {
		return nil
	}
	args, known := c.appendGlobals(args, at, fn)
	if !known {
		return types.Never
	}
	result := c.inferCall(at, fn, args)
	if len(fn.overriders) > 0 && signature.Receiver != nil {
		result = c.inferOverriders(fn, c.nominal(c.bounded(signature.Receiver)), args, result)
	}
	if instance := c.nominal(c.bounded(signature.Receiver)); result != nil && fn.owner != nil && instance != nil {
		self := signature.Receiver
		if object, ok := self.(*types.ClassObject); ok {
			self = c.instanceOf(object)
		}
		result = c.specialize(&types.Member{Owner: fn.owner.Class, Fixed: result}, instance, self)
	}
	if result != nil && len(c.signatureOf(fn).TypeParams) > 0 {
		result = types.Substitute(result, c.signatureOf(fn).TypeParams, nil)
	}
	return result
}

// inferOverriders adds to the result of a method those of the overrides that a call may reach.
func (c *Checker) inferOverriders(fn *function, receiver *types.Instance, args []types.Type, result types.Type) types.Type {
	all := types.Joiner{Loose: true}
	if !fn.info.Has(types.TrivialBody) {
		all.Add(result)
	}
	for _, overrider := range fn.overriders {
		if receiver == nil || !overrider.owner.DerivesFrom(receiver.Class) {
			continue
		}
		own := slices.Clone(args)
		for i, declared := range c.signatureOf(overrider).inside {
			if declared != nil {
				own[i] = nil
			}
		}
		t := cmp.Or(c.inferCall(nil, overrider, own), c.signatureOf(overrider).Result)
		all.Add(c.specialize(&types.Member{Owner: overrider.owner.Class, Fixed: t}, overrider.owner.Erased(types.Pending), overrider.owner.Erased(types.Pending)))
	}
	if result == nil || all.Type() == types.Never && !c.isGuessing() {
		return result
	}
	return c.simplify(all.Type())
}

func orPending(t types.Type) types.Type {
	if t == nil {
		return types.Pending
	}
	return t
}

func (c *Checker) defaultType(fn *function, param *syntax.Param) types.Type {
	if param.Default == nil {
		return types.Pending
	}
	defer c.leave(c.enter(fn.outer, fn.scope))
	c.prepare(fn.outer)
	failures := c.failures
	t := types.Widen(c.expr(param.Default, nil))
	c.failures = failures
	return t
}
