package check

import (
	"slices"
	"strings"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// maxExpansions bounds how many lists of argument types one call of overloads is tried with.
const maxExpansions = 256

func (c *Checker) callOverloads(callee *types.Overloaded, k *call) types.Type {
	candidates := make([]*types.Callable, 0, len(callee.Items))
	outer := c.silence()
	for _, item := range callee.Items {
		if c.bindArguments(k, item).fault == nil {
			candidates = append(candidates, item)
		}
	}
	c.leave(outer)
	if len(candidates) == 1 {
		return c.callSignature(candidates[0], k)
	}
	c.evaluateArguments(k)
	if c.awaitsGuess(k) {
		return types.Never
	}
	if c.retried == nil && c.calls > 1 {
		c.retried = map[syntax.Expr][]trial{} // for all candidates, and the calls around this one
	}
	if result := c.firstOverload(candidates, k); result != nil {
		return result
	}
	budget := maxExpansions
	if result := c.expandedOverloads(candidates, k, 0, &budget); result != nil {
		return result
	}
	if !c.forgivesOverloads(candidates, k) && (len(candidates) > 0 || !c.implementationTakes(callee.Items[0], k)) {
		c.reportOverloads(callee, candidates, k)
	}
	return types.Unknown
}

// wrapOverloads applies a function from signatures to signatures, as a decorator is, to each
// overload of its one argument. It returns nil for any other call.
func (c *Checker) wrapOverloads(wrapper *types.Callable, k *call) types.Type {
	if len(k.args) != 1 || k.args[0].typ == nil || len(wrapper.Params) == 0 {
		return nil
	}
	taken, ok := wrapper.Params[0].Type.(*types.Callable)
	if given, alsoOK := wrapper.Result.(*types.Callable); !ok || !alsoOK || taken.Rest == nil || types.IsGradual(taken.Rest) || given.Rest != taken.Rest {
		return nil
	}
	callee := c.asCallee(k.args[0].typ)
	if object, ok := callee.(*types.ClassObject); ok {
		callee = c.constructorAsCallable(object)
	}
	if _, ok := callee.(*types.Overloaded); !ok {
		return nil
	}
	return mapSignatures(callee, func(item *types.Callable) *types.Callable {
		wrapped, _ := c.tryCall(nil, wrapper, item).(*types.Callable)
		return wrapped
	})
}

// firstOverload returns the result of the first candidate that takes the arguments, or nil.
func (c *Checker) firstOverload(candidates []*types.Callable, k *call) types.Type {
	if slices.ContainsFunc(k.args, func(arg argument) bool { return arg.star == oneStar }) {
		// An argument list of unknown length suits *args best.
		candidates = slices.Clone(candidates)
		slices.SortStableFunc(candidates, func(a, b *types.Callable) int { return takesVariadic(c, b) - takesVariadic(c, a) })
	}
	for i, candidate := range candidates {
		mark := c.mark()
		outer := c.silence()
		m := c.bestMatch(candidate, k)
		c.leave(outer)
		if !m.succeeded() {
			c.undo(mark)
			continue
		}
		if gradual := c.vagueArgument(&m); gradual != nil && c.isAmbiguous(&m, candidates[i+1:]) {
			c.conclude(&m)
			return gradual
		}
		return c.conclude(&m)
	}
	return nil
}

func takesVariadic(c *Checker, signature *types.Callable) int {
	if c.shapeOf(signature).args != nil {
		return 1
	}
	return 0
}

// vagueArgument returns the gradual type in an argument that might not have fitted, were it known.
func (c *Checker) vagueArgument(m *match) (gradual types.Type) {
	for _, passed := range m.passed {
		if passed.arg.typ == nil || c.takesAnything(passed.param.Type) && !isConstrainedVar(passed.param.Type) || types.Equal(passed.typ, passed.param.Type) {
			continue
		}
		if _, isFunction := passed.typ.(*types.Callable); isFunction {
			continue
		}
		types.Rewrite(passed.typ, func(leaf types.Type) types.Type {
			if types.IsGradual(leaf) && (leaf == passed.typ || !hasVar(passed.param.Type) && !types.Contains(passed.param.Type, types.IsGradual)) {
				gradual = leaf
			} else if cell, ok := leaf.(*types.Cell); ok && cell.Content == nil && !hasVar(passed.param.Type) || isSymbolic(leaf) {
				gradual = types.Pending
			} else if ok && c.usesPackages && slices.ContainsFunc(types.Members(cell.Content), types.IsGradual) && !hasVar(passed.param.Type) {
				gradual = types.Unknown
			}
			return leaf
		})
	}
	return gradual
}

func isConstrainedVar(t types.Type) bool {
	variable, ok := t.(*types.Var)
	return ok && (variable.Of.Limits().Bound != nil || variable.Of.Limits().Constraints != nil)
}

// isAmbiguous reports whether a later overload takes the arguments too, and gives another result.
func (c *Checker) isAmbiguous(first *match, later []*types.Callable) bool {
	defer c.leave(c.silence())
	result := c.resolveKnown(first.signature.Result)
	for _, candidate := range later {
		mark := c.mark()
		m := c.matchSignature(candidate, first.call, nil)
		differs := m.succeeded() && !types.Equal(c.resolveKnown(m.signature.Result), result)
		certain := m.succeeded() && c.vagueArgument(&m) == nil
		if differs && c.infers() {
			other := c.resolveKnown(m.signature.Result)
			differs = !sameClass(other, result)
		}
		c.undo(mark)
		if differs || certain {
			return differs
		}
	}
	return false
}

// expandedOverloads tries each case of the arguments, from one on, that are unions.
func (c *Checker) expandedOverloads(candidates []*types.Callable, k *call, from int, budget *int) types.Type {
	for i := from; i < len(k.args); i++ {
		if k.args[i].typ == nil || k.args[i].star != noStar {
			continue
		}
		cases := c.expandArgument(k.args[i].typ)
		if len(cases) < 2 {
			continue
		}
		mark := c.mark()
		var results types.Joiner
		for _, one := range cases {
			if *budget--; *budget < 0 {
				return types.Unknown
			}
			narrower := *k
			narrower.args = slices.Clone(k.args)
			narrower.args[i].typ, narrower.args[i].expr = one, nil
			result := c.firstOverload(candidates, &narrower)
			if result == nil {
				result = c.expandedOverloads(candidates, &narrower, i+1, budget)
			}
			if result == nil {
				c.undo(mark)
				return nil
			}
			results.Add(result)
		}
		return results.Type()
	}
	return nil
}

func (c *Checker) expandArgument(t types.Type) []types.Type {
	tuple, ok := t.(*types.Tuple)
	if !ok {
		if variable, ok := t.(*types.TypeVar); ok {
			return variable.Limits().Constraints
		}
		if _, isUnion := t.(*types.Union); isUnion {
			var cases []types.Type
			for _, member := range types.Members(t) {
				if inner := c.expandCases(member); len(inner) <= 8 {
					cases = append(cases, inner...)
				} else {
					cases = append(cases, member)
				}
			}
			return cases
		}
		return c.expandCases(t)
	}
	all := [][]types.Type{nil}
	for _, elem := range tuple.Elems {
		var longer [][]types.Type
		for _, prefix := range all {
			for _, one := range c.expandCases(elem) {
				longer = append(longer, append(slices.Clone(prefix), one))
			}
		}
		if all = longer; len(all) > maxExpansions {
			return nil
		}
	}
	cases := make([]types.Type, len(all))
	for i, elems := range all {
		cases[i] = &types.Tuple{Elems: elems}
	}
	return cases
}

// expandCases returns the members of a union, the two bools, or the members of an enum.
func (c *Checker) expandCases(t types.Type) []types.Type {
	if instance, ok := t.(*types.Instance); ok {
		if instance.Class.Known == "builtins.bool" {
			return []types.Type{explicit(c.boolLiteral(true)), explicit(c.boolLiteral(false))}
		}
		if members := c.enumMembers(instance.Class); len(members) > 0 && !instance.Class.Is(types.FlagEnum) {
			return members
		}
	}
	return types.Members(t)
}

func (c *Checker) reportOverloads(callee *types.Overloaded, candidates []*types.Callable, k *call) {
	if !c.reporting {
		c.failures++
		return
	}
	name := calleeName(callee.Items[0])
	var given []string
	withoutNone := *k
	withoutNone.args = slices.Clone(k.args)
	for i, arg := range k.args {
		text := "lambda"
		if arg.typ != nil {
			text = types.Format(types.Widen(arg.typ))
			if rest := types.Without(arg.typ, types.None); rest != types.Never {
				withoutNone.args[i].typ = rest
			}
		}
		given = append(given, strings.TrimPrefix(arg.name+"="+text, "="))
	}
	code := diag.TypeMismatch
	if len(candidates) == 0 {
		code, candidates = diag.BadArguments, callee.Items
	}
	possibleNone := code == diag.TypeMismatch && c.attempt(callee, &withoutNone) != nil
	var notes []string
	for _, candidate := range candidates[:min(len(candidates), 6)] {
		mark := c.mark()
		m := c.matchSignature(candidate, k, nil)
		reason := ""
		if m.fault != nil {
			reason = m.fault.message
		} else if len(m.faults) > 0 {
			reason = describe("`%s` does not take %s", m.faults[0].name, m.faults[0].got)
		}
		c.undo(mark)
		notes = append(notes, "`"+types.FormatSignature(candidate)+"`: "+reason)
	}
	if found := c.errorf(k.node, code, "no overload of %s takes (%s)", name, strings.Join(given, ", ")); found != nil {
		if found.Notes = notes; possibleNone {
			found.help("test for None first").fallsBackTo(diag.PossibleNone)
		} else if code == diag.TypeMismatch && isContainer(candidates[0].Receiver) {
			found.fallsBackTo(diag.LeftToRunTime)
		}
	}
}
