package check

import (
	"cmp"
	"slices"

	"rules_ppy/compiler/types"
)

// testedClasses returns the instance types that the second argument of isinstance stands for, or
// nil if they are not all known.
func (c *Checker) testedClasses(t types.Type) (classes []types.Type) {
	var parts []types.Type
	switch t := t.(type) {
	case *types.ClassObject:
		if class := types.ClassOf(t); class != nil && t.Bare && len(class.Params()) > 0 && class.Known != "builtins.tuple" {
			return []types.Type{class.Erased(types.Unknown)}
		}
		return []types.Type{c.instanceOf(t)}
	case *types.Form:
		if t.Special == "typing.Callable" {
			return []types.Type{&types.Callable{Rest: types.Unknown, Result: types.Unknown}}
		} else if object, ok := c.asValue(t).(*types.ClassObject); ok {
			return c.testedClasses(object)
		} else if denoted := c.denotedBy(t); denoted != nil {
			return slices.Clone(types.Members(denoted))
		}
	case *types.Tuple:
		parts = t.Elems
	case *types.Repeat:
		parts = []types.Type{t.Elem}
	case *types.Union:
		parts = t.Members
	}
	for _, part := range parts {
		more := c.testedClasses(part)
		if more == nil {
			return nil
		}
		classes = append(classes, more...)
	}
	return classes
}

// narrowToClasses keeps what is an instance of one of some types, or of none.
func (c *Checker) narrowToClasses(t types.Type, classes []types.Type, positive bool) types.Type {
	if !positive {
		rest := types.Filter(t, func(one types.Type) bool {
			return !slices.ContainsFunc(classes, func(class types.Type) bool { return c.isCertainly(one, class) })
		})
		rest = types.MapMembers(rest, func(one types.Type) types.Type {
			if variable, ok := one.(*types.TypeVar); ok && variable.Limits().Constraints != nil {
				if left := c.narrowToClasses(c.upperBound(variable), classes, false); len(types.Members(left)) < len(variable.Limits().Constraints) {
					return narrowedVariable(variable, left)
				}
			}
			return one
		})
		if rank, _ := c.numberRank(t); rest == types.Never && rank >= floatRank && !slices.ContainsFunc(classes, func(class types.Type) bool { return isKnown(class, "builtins.int") }) {
			return c.builtin(intClass) // an int may stand in for a float
		}
		return rest
	}
	for _, invent := range [...]bool{false, true} {
		var kept types.Joiner
		kept.Loose = types.IsLoose(t)
		for _, one := range types.Members(t) {
			for _, class := range classes {
				if !c.isOtherAlternative(t, one, class) {
					kept.Add(c.meet(one, class, invent))
				}
			}
		}
		if result := kept.Type(); result != types.Never {
			return c.simplify(result)
		}
	}
	return types.Never
}

// isOtherAlternative reports whether a test for a generic class is meant for another member of a
// union than one, as that for Mapping is in "Mapping[K, V] | Iterable[tuple[K, V]]".
func (c *Checker) isOtherAlternative(union, one, class types.Type) bool {
	return hasTypeArguments(class) && isKnown(one, c.abc("Iterable").Class.Known) &&
		slices.ContainsFunc(types.Members(union), func(other types.Type) bool { return sameClass(other, class) }) &&
		c.upcast(c.nominal(class), c.abc("Mapping").Class) != nil
}

func narrowedVariable(variable *types.TypeVar, bound types.Type) types.Type {
	return &types.TypeVar{Name: variable.Name, IsSelf: variable.IsSelf, Scoped: true, Narrows: variable, Load: func() types.Limits { return types.Limits{Bound: bound} }}
}

// isCertainly reports whether every value of a type is an instance of a class.
func (c *Checker) isCertainly(t, class types.Type) bool {
	if types.IsGradual(t) || types.IsGradual(class) || isSymbolic(t) {
		return false
	}
	if variable, ok := t.(*types.TypeVar); ok && !types.Equal(t, class) {
		return !slices.ContainsFunc(types.Members(c.upperBound(variable)), func(one types.Type) bool { return !c.isCertainly(one, class) })
	}
	instance := c.nominal(t)
	if target, ok := class.(*types.Instance); ok && instance != nil && !isObject(target) {
		if instance.Class.Is(types.TypedDict) && target.Class.Known == "builtins.dict" {
			return true
		}
		if !instance.Class.DerivesFrom(target.Class) && (classRank(target.Class) > 0 || instance.Class.Is(types.UnknownBase)) {
			return false
		}
	}
	if _, wantsClass := class.(*types.ClassObject); wantsClass && (isInstance(t) || types.Contains(t, types.IsGradual) && types.ClassOf(t) == nil) {
		return false
	}
	return c.wouldFit(t, class)
}

// meet returns the values of a type that are instances of a class. If invent is set, those of a
// common subclass count.
func (c *Checker) meet(t, class types.Type, invent bool) types.Type {
	if c.isCertainly(t, class) {
		return t
	}
	if types.IsGradual(t) || isSymbolic(t) || types.IsGradual(class) {
		return class
	}
	if variable, ok := t.(*types.TypeVar); ok {
		narrowed := c.narrowToClasses(c.upperBound(variable), []types.Type{class}, true)
		if narrowed == types.Never || variable.Limits().Constraints != nil {
			return narrowed
		}
		return narrowedVariable(variable, narrowed)
	}
	wide, isInstance := t.(*types.Instance)
	target := c.nominal(class)
	if isInstance && target != nil && len(target.Args) > 0 && len(wide.Args) > 0 {
		if args := c.expectedArguments(target.Class, wide); args != nil && (types.Contains(class, types.IsGradual) || c.wouldFit(class, t)) {
			args = slices.Clone(args)
			for i := range args {
				args[i] = cmp.Or(args[i], target.Args[i])
			}
			if _, isTuple := class.(*types.Tuple); !isTuple {
				return target.Class.Of(args...)
			} else if types.Contains(class, types.IsGradual) {
				return types.TupleOf(args[0])
			}
		}
	}
	if c.wouldFit(class, t) {
		return class
	}
	if !invent {
		return types.Never
	}
	if isInstance && target != nil && target.Class != wide.Class && wide.Class.Is(types.Protocol) && target.Class.Is(types.Protocol) {
		return c.intersect(wide, target)
	}
	if _, isCallable := t.(*types.Callable); isCallable || isInstance && wide.Class.Is(types.Protocol) || target == nil && class != types.None {
		return class
	}
	if isInstance && target != nil && target.Class != wide.Class && !c.areDisjoint(wide.Class, target.Class) {
		return c.intersect(wide, target)
	}
	return types.Never
}

// areDisjoint reports whether no class can derive from both of two unrelated ones.
func (c *Checker) areDisjoint(a, b *types.Class) bool {
	if a.Is(types.FinalClass) || b.Is(types.FinalClass) {
		return true
	}
	x, y := c.disjointBase(a), c.disjointBase(b)
	return x != nil && y != nil && !x.DerivesFrom(y) && !y.DerivesFrom(x)
}

// disjointBase returns the nearest ancestor that fixes the layout of a class's instances, or nil.
func (c *Checker) disjointBase(class *types.Class) *types.Class {
	for _, ancestor := range append([]*types.Instance{class.Of()}, class.Header().MRO...) {
		names, _ := slotsOf(ancestor.Class)
		builtin := ancestor.Class.Known != "" && slices.Contains(commonNames[intClass:], ancestor.Class.Name)
		if (ancestor.Class.Is(types.DisjointBase) || builtin || len(names) > 0) && !isObject(ancestor) {
			return ancestor.Class
		}
	}
	return nil
}

func (c *Checker) intersect(a, b *types.Instance) types.Type {
	key, bases := [2]*types.Class{a.Class, b.Class}, []*types.Instance{a, b}
	if hasCell(a) || hasCell(b) {
		bases = []*types.Instance{a.Class.Erased(types.Unknown), b.Class.Erased(types.Unknown)}
	}
	for _, made := range c.intersected[key] {
		if slices.EqualFunc(made.Header().Bases, bases, func(x, y *types.Instance) bool { return types.Equal(x, y) }) {
			return made.Of()
		}
	}
	name := "<subclass of " + a.Class.Name + " and " + b.Class.Name + ">"
	made := c.synthesize(name, b.Class.Module, &synthetic{header: types.Header{Flags: types.Intersection, Bases: bases}})
	c.intersected[key] = append(c.intersected[key], made)
	return made.Of()
}
