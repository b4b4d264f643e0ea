package check

import (
	"slices"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// reach says whether a place can be reached.
type reach uint8

const (
	unreachable reach = iota + 1
	unlikely          // only if some value is not of its static type
	reachable
)

type gateAnswer struct {
	own  reach // of its condition alone
	runs reach // of it and all before it, where narrowing is not considered
}

// reach judges the conditions from gate back to fork.
func (c *Checker) reach(gate, fork binding.Gate) reach {
	result := reachable
	for ; gate > fork && result != unreachable; gate = c.frame.graph.Conditions[gate].Previous {
		result = min(result, c.judge(gate))
	}
	return result
}

func (c *Checker) judge(gate binding.Gate) reach {
	if own := c.frame.gates[gate].own; own != 0 {
		return own
	}
	outerLowest := c.lowest
	c.lowest = independent
	condition := &c.frame.graph.Conditions[gate]
	verdict := reachable
	switch condition.Kind {
	case binding.Returns:
		if c.neverReturns(condition.Key) {
			verdict = unreachable
		}
	case binding.Swallows:
		if !c.swallows(&c.frame.graph.Bindings[condition.Key]) {
			verdict = unreachable
		}
	case binding.Possible:
		if c.from(condition.Key) == types.Never && !c.isGuessing() {
			verdict = unlikely
		}
	case binding.Either:
		if verdict = c.reach(condition.Left, condition.Previous); verdict != reachable {
			verdict = max(verdict, c.reach(condition.Right, condition.Previous))
		}
	}
	if !c.isGuessing() || verdict == reachable && condition.Kind == binding.Returns {
		c.frame.gates[gate].own = verdict
	}
	c.lowest = min(c.lowest, outerLowest)
	return verdict
}

// canRun reports whether the steps behind a gate are checked. Those that only narrowing rules
// out are, since types can be wrong at run time.
func (c *Checker) canRun(gate binding.Gate) bool {
	if gate == 0 {
		return true
	}
	if c.frame.gates[gate].runs == 0 {
		condition := &c.frame.graph.Conditions[gate]
		runs := c.canRun(condition.Previous)
		switch {
		case !runs || condition.Kind == binding.Possible:
		case condition.Kind == binding.Either:
			runs = c.canRun(condition.Left) || c.canRun(condition.Right)
		default:
			runs = c.judge(gate) != unreachable
		}
		if c.frame.gates[gate].runs = unreachable; runs {
			c.frame.gates[gate].runs = reachable
		}
	}
	return c.frame.gates[gate].runs == reachable
}

// neverReturns reports whether the call that is the statement at key ends the flow.
func (c *Checker) neverReturns(key binding.Key) bool {
	if at := &c.frame.answers[key]; at.state == final && at.answer != types.Never {
		return false
	}
	b := &c.frame.graph.Bindings[key]
	e := b.Node.(syntax.Expr)
	await, awaited := e.(*syntax.Await)
	if awaited {
		e = await.Value
	}
	defer c.leave(c.enter(c.frame, b.Scope))
	failures := c.failures
	signatures := types.Signatures(c.asCallee(c.expr(e.(*syntax.Call).Func, nil)))
	c.failures = failures
	count := 0
	for _, signature := range signatures {
		result := signature.Result
		if coroutine, ok := result.(*types.Instance); ok && awaited && len(coroutine.Args) == 3 {
			result = coroutine.Args[2]
		}
		if fn := sourceOf(signature); result == types.Never || fn != nil && c.alwaysRaises(fn) {
			count++
		}
	}
	return count > 0 && (count == len(signatures) || c.from(key) == types.Never)
}

// isUnbound reports whether a variable has no value on some path to a key of the current frame.
func (c *Checker) isUnbound(key binding.Key, seen map[binding.Key]bool) bool {
	b := &c.frame.graph.Bindings[key]
	switch {
	case key == binding.Unbound:
		return true
	case !b.Is(binding.MayBeUnbound):
		return false
	case b.Kind == binding.Loop:
		// An entry in seen says that the loop is being followed from its end, so its first turn counts.
		return (seen[key] || !c.isEverBound(key)) && c.isUnbound(c.frame.graph.Inputs(b)[0].Key, seen)
	}
	if verdict, known := seen[key]; known {
		return verdict
	}
	some, all, inputs := false, true, c.frame.graph.Inputs(b)
	if b.Kind == binding.Exhausted {
		seen[inputs[0].Key], inputs = true, inputs[1:]
	}
	for _, input := range inputs {
		if c.reach(input.Gate, b.Gate) == reachable {
			missing := c.isUnbound(input.Key, seen)
			some, all = some || missing, all && missing
		}
	}
	seen[key] = some && (all || !b.Is(binding.Lenient))
	return seen[key]
}

// isEverBound reports whether the body of a loop binds the variable on some way back to its start.
// To add to the value that it had at the start does not count.
func (c *Checker) isEverBound(key binding.Key) bool {
	loop := &c.frame.graph.Bindings[key]
	return slices.ContainsFunc(c.frame.graph.Inputs(loop)[1:], func(input binding.Input) bool {
		bindings := c.frame.graph.Bindings
		last := &bindings[input.Key]
		return input.Key != binding.Unbound && (last.Kind != binding.Assign || bindings[last.From].Kind != binding.Augment ||
			c.module.KeyOf(last.Node.(syntax.Expr)) != key)
	})
}
