package check

import (
	"slices"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// A function that uses a followed global is checked for the type that the global has at the call,
// as if that were one more argument. See binding.Effects.

// effectsOf returns what a function does with the followed globals, or nil.
func (c *Checker) effectsOf(fn *function) *binding.Effects {
	if !c.infers() {
		return nil
	}
	return fn.outer.module.EffectsOf(fn.def)
}

// globalAt returns the type of a followed global at a key of the current frame.
func (c *Checker) globalAt(key binding.Key, symbol *scope.Symbol) types.Type {
	return c.followed(symbol, c.from(key), key == binding.Unbound)
}

// followed returns what can be relied on, where flow gives t to a followed global. None cannot:
// whether it has been replaced is often told by another variable.
func (c *Checker) followed(symbol *scope.Symbol, t types.Type, unset bool) types.Type {
	if t == unnarrowed || t == types.None || unset {
		return c.symbolType(symbol)
	}
	return types.Loosen(types.Widen(t))
}

// appendGlobals appends to a call's arguments the globals that the callee uses, if flow says more
// of any than holds everywhere. It reports whether their types are known yet.
func (c *Checker) appendGlobals(args []types.Type, at syntax.Node, fn *function) (_ []types.Type, known bool) {
	effects := c.effectsOf(fn)
	if effects == nil || fn.main.module != c.module || c.frame.graph == nil {
		return args, true
	}
	keys := c.frame.graph.GlobalsAt(at)
	states := make([]types.Type, len(keys))
	for i, key := range keys[:min(len(keys), len(effects.Uses))] {
		if t := c.globalAt(key, effects.Uses[i]); t == types.Never && c.isGuessing() {
			return args, false
		} else if t != types.Never && !types.Equal(t, types.Widen(c.symbolType(effects.Uses[i]))) {
			states[i] = t
		}
	}
	if slices.ContainsFunc(states, func(t types.Type) bool { return t != nil }) {
		args = append(args, states...)
	}
	return args, true
}

// inheritedGlobal returns the type that a global has when the current function starts.
func (c *Checker) inheritedGlobal(b *binding.Binding) types.Type {
	f := c.frame
	if at := len(f.function.def.Params) + int(b.Index); at < len(f.args) && f.args[at] != nil {
		return f.args[at]
	}
	return c.symbolType(f.module.EffectsOf(f.function.def).Uses[b.Index])
}

// globalAfterCall returns the type that a global has when a call returns.
func (c *Checker) globalAfterCall(b *binding.Binding) types.Type {
	call := b.Node.(*syntax.Call)
	def := c.symbolOf(call.Func.(*syntax.Name)).Bindings[0].(*syntax.FunctionDef)
	symbol := c.module.EffectsOf(def).Uses[b.Index]
	delete(c.frame.entered, call)
	waits := c.expr(call, nil) == types.Never && c.isGuessing()
	callee := c.frame.entered[call]
	if callee == nil && waits {
		return types.Never
	} else if callee == nil {
		return c.symbolType(symbol)
	}
	c.prepare(callee)
	defer c.leave(c.enter(callee, callee.graph.Scope))
	left := types.Joiner{Loose: true}
	for _, key := range callee.graph.Results {
		if result := &callee.graph.Bindings[key]; c.reach(result.Gate, 0) != unreachable {
			left.Add(c.globalAt(callee.graph.GlobalsAt(result.Node)[b.Index], symbol))
		}
	}
	if left.Type() == types.Never && !c.isGuessing() {
		return c.symbolType(symbol)
	}
	return left.Type()
}

// noteEntered keeps the frame that a call runs, if what that does to globals will be asked.
func (c *Checker) noteEntered(at syntax.Node, callee *frame) {
	if call, ok := at.(*syntax.Call); ok && c.effectsOf(callee.function) != nil {
		if c.frame.entered == nil {
			c.frame.entered = map[*syntax.Call]*frame{}
		}
		c.frame.entered[call] = callee
	}
}
