package check

import (
	"slices"

	"rules_ppy/compiler/types"
)

// freshen returns a new Var for each of a signature's type parameters.
func freshen(params []*types.TypeVar) []types.Type {
	storage := make([]types.Var, len(params))
	variables := make([]types.Type, len(params))
	for i, param := range params {
		storage[i].Of, variables[i] = param, &storage[i]
	}
	return variables
}

// instantiate returns a signature with a Var for each of its type parameters.
func instantiate(signature *types.Callable) (*types.Callable, []types.Type) {
	if len(signature.TypeParams) == 0 {
		return signature, nil
	}
	variables := freshen(signature.TypeParams)
	fresh := types.Substitute(signature, signature.TypeParams, variables).(*types.Callable)
	if fresh == signature {
		fresh = fresh.WithResult(fresh.Result)
	}
	fresh.TypeParams = nil
	return fresh, variables
}

func (c *Checker) setBounds(variable *types.Var, lower, upper types.Type) {
	c.changes = append(c.changes, varChange{variable, variable.Lower, variable.Upper})
	variable.Lower, variable.Upper = lower, upper
}

func hasVar(t types.Type) bool { return types.Contains(t, isVar) }

// leadsTo reports whether t mentions a variable, directly or through the bounds of others.
func leadsTo(t types.Type, variable *types.Var, bound func(*types.Var) types.Type) bool {
	return types.Contains(t, func(leaf types.Type) bool {
		other, ok := leaf.(*types.Var)
		return ok && (other == variable || leadsTo(bound(other), variable, bound))
	})
}

func lowerOf(variable *types.Var) types.Type { return variable.Lower }
func upperOf(variable *types.Var) types.Type { return variable.Upper }

// raiseLower makes a variable take in a type.
func (c *Checker) raiseLower(variable *types.Var, t types.Type) bool {
	if leadsTo(t, variable, lowerOf) {
		return true
	}
	if variable.Of.Kind != types.PlainVar {
		return c.raiseList(variable, t)
	}
	if variable.Upper != nil && !c.assuming(t, variable, func() bool { return c.assignable(t, variable.Upper) }) {
		return false
	}
	limits, lower := variable.Of.Limits(), variable.Lower
	switch {
	case types.IsGradual(t):
		if lower == nil || lower == types.Never || t == types.Any && variable.Upper == nil {
			c.setBounds(variable, t, variable.Upper)
		}
		return true
	case lower != nil && (types.Equal(lower, t) || lower == types.Any):
		return true
	case limits.Constraints != nil:
		return c.chooseConstraint(variable, t, limits.Constraints)
	case limits.Bound != nil && !c.assignable(t, limits.Bound):
		return false
	case lower != nil && !types.IsGradual(lower):
		t = c.simplify(types.Join(lower, t))
	}
	c.setBounds(variable, t, variable.Upper)
	return true
}

// chooseConstraint settles a variable on the first of its constraints that takes all its values.
func (c *Checker) chooseConstraint(variable *types.Var, t types.Type, constraints []types.Type) bool {
	lower := variable.Lower
	if lower == nil || types.IsGradual(lower) {
		lower = types.Never
	}
	if isVar(t) || isCell(t) && c.surface(t) == types.Pending {
		return true
	}
	if other, ok := t.(*types.TypeVar); ok && other.Limits().Constraints != nil {
		if !c.wouldFit(t, types.Join(constraints...)) {
			return false
		}
		c.setBounds(variable, t, variable.Upper)
		return true
	}
	for _, constraint := range constraints {
		if _, generic := lower.(*types.TypeVar); (generic || c.wouldFit(lower, constraint)) && c.fits(t, constraint) {
			c.setBounds(variable, constraint, variable.Upper)
			return true
		}
	}
	return false
}

// raiseList is raiseLower for a TypeVarTuple or a ParamSpec.
func (c *Checker) raiseList(variable *types.Var, t types.Type) bool {
	if variable.Upper != nil && !c.assignable(t, variable.Upper) {
		return false
	}
	if variable.Lower == nil || variable.Lower == types.Never {
		c.setBounds(variable, t, variable.Upper)
		return true
	}
	have, isTuple := variable.Lower.(*types.Tuple)
	more, alsoTuple := t.(*types.Tuple)
	if !isTuple || !alsoTuple {
		return c.fits(t, variable.Lower) || c.fits(variable.Lower, t) && func() bool {
			c.setBounds(variable, t, variable.Upper)
			return true
		}()
	}
	if c.fits(more, types.Widen(have)) {
		return true
	}
	if len(have.Elems) != len(more.Elems) || have.Variadic() >= 0 || more.Variadic() >= 0 {
		return false
	}
	elems := make([]types.Type, len(have.Elems))
	for i := range elems {
		elems[i] = types.Join(have.Elems[i], more.Elems[i])
	}
	c.setBounds(variable, &types.Tuple{Elems: elems}, variable.Upper)
	return true
}

// dropUpper keeps a variable within a type.
func (c *Checker) dropUpper(variable *types.Var, t types.Type) bool {
	if leadsTo(t, variable, upperOf) {
		return true
	}
	if variable.Lower != nil && !c.assuming(variable, t, func() bool { return c.assignable(variable.Lower, t) }) {
		return false
	}
	switch upper := variable.Upper; {
	case upper == nil, isCell(t), !isCell(upper) && c.wouldFit(t, upper):
		c.setBounds(variable, variable.Lower, t)
	case variable.Lower == nil && !isCell(upper) && !c.wouldFit(upper, t):
		common := types.Filter(upper, func(member types.Type) bool { return c.wouldFit(member, t) })
		if common == types.Never {
			return c.isProtocol(upper) || c.isProtocol(t)
		}
		c.setBounds(variable, nil, common)
	}
	return true
}

func (c *Checker) isProtocol(t types.Type) bool {
	return slices.ContainsFunc(types.Members(t), func(member types.Type) bool {
		instance, ok := member.(*types.Instance)
		return ok && instance.Class.Is(types.Protocol)
	})
}

// spreadGradual gives each unsolved variable in t the gradual type that it was compared with.
func (c *Checker) spreadGradual(gradual, t types.Type) {
	switch t := t.(type) {
	case *types.Gradual, *types.Literal, *types.Atom:
		return
	case *types.Instance:
		if len(t.Args) == 0 {
			return
		}
	}
	types.Rewrite(t, func(leaf types.Type) types.Type {
		if variable, ok := leaf.(*types.Var); ok && (variable.Lower == nil || variable.Lower == types.Never) && variable.Upper == nil {
			c.setBounds(variable, types.GradualFor(variable.Of, gradual), nil)
		}
		return leaf
	})
}

// solution returns what a variable has been solved to, which may mention others; or nil.
func (c *Checker) solution(variable *types.Var) types.Type {
	lower, upper := variable.Lower, variable.Upper
	switch {
	case lower == nil || lower == types.Never && upper != nil || isCell(upper) || upper != nil && (lower == types.Unknown || lower == types.Pending):
		return upper
	case variable.Of.Kind == types.ParamSpecVar:
		return lower
	}
	wide := types.Widen(lower)
	if wide == lower {
		return lower
	}
	for _, limit := range [...]types.Type{upper, variable.Of.Limits().Bound} {
		if limit != nil && !c.wouldFit(wide, limit) {
			return explicit(lower)
		}
	}
	return c.simplify(wide)
}

// explicit makes the literals in t stay literals.
func explicit(t types.Type) types.Type {
	return types.Rewrite(t, func(leaf types.Type) types.Type {
		if literal, ok := leaf.(*types.Literal); ok && literal.Implicit {
			fixed := *literal
			fixed.Implicit = false
			return &fixed
		}
		return leaf
	})
}

// resolve replaces each Var in t by its solution, or by what unsolved makes of it.
func (c *Checker) resolve(t types.Type, unsolved func(*types.Var) types.Type) types.Type {
	var visiting []*types.Var
	var replace func(leaf types.Type) types.Type
	replace = func(leaf types.Type) types.Type {
		variable, ok := leaf.(*types.Var)
		if !ok {
			return leaf
		}
		solved := c.solution(variable)
		if solved == nil || slices.Contains(visiting, variable) {
			return unsolved(variable)
		}
		visiting = append(visiting, variable)
		solved = types.Rewrite(solved, replace)
		visiting = visiting[:len(visiting)-1]
		return solved
	}
	return types.Rewrite(t, replace)
}

// resolveKnown is resolve, with Pending for what is not solved yet.
func (c *Checker) resolveKnown(t types.Type) types.Type {
	return c.resolve(t, func(variable *types.Var) types.Type { return types.GradualFor(variable.Of, types.Pending) })
}
