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

// varianceOf returns the variance of a class's parameter, inferring it if it is not declared.
func (c *Checker) varianceOf(class *types.Class, index int) types.Variance {
	header := class.Header()
	if declared := header.Params[index].Variance; declared != types.InferVariance {
		return declared
	}
	if header.Variances == nil {
		if fixed := c.libraryVariances(class); len(fixed) == len(header.Params) {
			header.Variances = fixed
		} else {
			header.Variances = slices.Repeat([]types.Variance{types.InferVariance}, len(header.Params))
			for i, param := range header.Params {
				header.Variances[i] = c.inferVariance(class, param)
			}
		}
	}
	return header.Variances[index]
}

var (
	covariantClasses = setOf(`tuple frozenset Iterable Iterator Reversible Container Collection Sequence Set KeysView
		ValuesView ItemsView Awaitable AsyncIterable AsyncIterator Stepper dict_keys dict_values dict_items`)
	invariantClasses = setOf(`list set dict deque defaultdict OrderedDict Counter MutableSequence MutableSet MutableMapping`)
)

// libraryVariances gives the variances that Python programs expect of the library's containers,
// whatever their implementations would imply.
func (c *Checker) libraryVariances(class *types.Class) []types.Variance {
	count := len(class.Params())
	switch {
	case class.Known == "":
		return nil
	case invariantClasses[class.Name]:
		return slices.Repeat([]types.Variance{types.Invariant}, count)
	case class.Name == "Mapping":
		return []types.Variance{types.Invariant, types.Covariant}
	case class.Name == "Generator" || class.Name == "Coroutine" || class.Name == "AsyncGenerator":
		return []types.Variance{types.Covariant, types.Contravariant, types.Covariant}[:min(count, 3)]
	case covariantClasses[class.Name] || class.Lookup("__next__") != nil:
		return slices.Repeat([]types.Variance{types.Covariant}, count)
	}
	return nil
}

// polarity is the set of ways in which a type variable is used: produced, consumed, or both.
type polarity uint8

const (
	produced polarity = 1 << iota
	consumed
)

func (p polarity) under(variance types.Variance) polarity {
	switch variance {
	case types.Covariant:
		return p
	case types.Contravariant:
		return p&produced<<1 | p&consumed>>1
	case types.Invariant:
		if p != 0 {
			return produced | consumed
		}
	}
	return 0 // its class is still being inferred
}

func (c *Checker) inferVariance(class *types.Class, param *types.TypeVar) types.Variance {
	var uses polarity
	for _, base := range class.Header().Bases {
		uses |= c.usesOf(param, base, produced)
	}
	record := class.Record()
	frozen := record != nil && (record.Has(types.Frozen) || class.Is(types.NamedTuple))
	for _, name := range class.Source.Names() {
		member := class.Own(name)
		if member == nil || name == "__init__" || name == "__new__" || member.Is(types.Synthesized) {
			continue
		}
		how := produced
		if member.Is(types.Annotated|types.Undeclared) && !member.Is(types.Final|types.ReadOnly) && !frozen && name[0] != '_' {
			how |= consumed
		}
		t := member.Type()
		if member.Is(types.Method) {
			t = withoutReceiver(t)
		}
		uses |= c.usesOf(param, t, how)
	}
	switch uses {
	case produced | consumed:
		return types.Invariant
	case consumed:
		return types.Contravariant
	}
	return types.Covariant
}

// withoutReceiver drops the first parameter of a method, whatever its annotation.
func withoutReceiver(t types.Type) types.Type {
	if property, ok := t.(*types.Property); ok {
		return &types.Property{Get: withoutReceiver(property.Get), Set: withoutReceiver(property.Set)}
	}
	return mapSignatures(t, func(signature *types.Callable) *types.Callable {
		if len(signature.Params) == 0 || !signature.Params[0].IsPositional() || signature.Def.Has(types.StaticMethod) {
			return signature
		}
		bound := *signature
		bound.Params = bound.Params[1:]
		return &bound
	})
}

// mapSignatures changes each signature of a function, and drops those for which change gives
// nil. It returns other types as they are, and nil if no signature is left.
func mapSignatures(t types.Type, change func(*types.Callable) *types.Callable) types.Type {
	switch t := t.(type) {
	case *types.Callable:
		if changed := change(t); changed != nil {
			return changed
		}
		return nil
	case *types.Overloaded:
		items := make([]*types.Callable, 0, len(t.Items))
		for _, item := range t.Items {
			if changed := change(item); changed != nil {
				items = append(items, changed)
			}
		}
		if len(items) == 0 {
			return nil
		}
		return types.Overloads(items)
	}
	return t
}

// usesOf returns how a type that is itself used as how uses param.
func (c *Checker) usesOf(param *types.TypeVar, t types.Type, how polarity) (uses polarity) {
	each := func(parts ...types.Type) {
		for _, part := range parts {
			uses |= c.usesOf(param, part, how)
		}
	}
	switch t := t.(type) {
	case *types.TypeVar:
		if t == param {
			return how
		}
	case *types.Instance:
		for i, arg := range t.Args[:min(len(t.Args), len(t.Class.Params()))] {
			if inner := c.usesOf(param, arg, how); inner != 0 {
				if t.Class.Params()[i].Kind == types.ParamSpecVar {
					inner = inner.under(types.Contravariant)
				}
				uses |= inner.under(c.varianceOf(t.Class, i))
			}
		}
	case *types.Callable:
		each(t.Result)
		how = how.under(types.Contravariant)
		each(t.Rest)
		for _, parameter := range t.Params {
			each(parameter.Type)
		}
	case *types.Overloaded:
		for _, item := range t.Items {
			each(item)
		}
	case *types.Union:
		each(t.Members...)
	case *types.Tuple:
		each(t.Elems...)
	case *types.Repeat:
		each(t.Elem)
	case *types.ClassObject:
		each(t.Of)
	case *types.Guard:
		each(t.Of)
	case *types.Property:
		each(t.Get, t.Set)
	case *types.AliasRef:
		each(t.Args...)
	}
	return uses
}
