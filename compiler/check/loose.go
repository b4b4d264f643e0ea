package check

import (
	"slices"

	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// In a library of arrays or tables, what a call gives depends on values that no stub can see, so the
// stub lists all that it might be. A plugin calls such a module loose.

func (c *Checker) isLoose(module string) bool {
	if len(c.config.Plugins) == 0 {
		return false
	}
	loose, known := c.looseModules[module]
	if !known {
		if c.looseModules == nil {
			c.looseModules = map[string]bool{}
		}
		loose = c.vouched("loose", module)
		c.looseModules[module] = loose
	}
	return loose
}

func (c *Checker) isLooseClass(class *types.Class) bool {
	return class.Foreign && c.isLoose(class.Module)
}

// fromModule returns the type of a value that a module hands out.
func (c *Checker) fromModule(module string, t types.Type) types.Type {
	if c.isLoose(module) {
		return withoutChoices(t)
	}
	return t
}

// withoutChoices lets an optional value pass for the value, and forgets wider unions and "any object".
func withoutChoices(t types.Type) types.Type {
	switch t := t.(type) {
	case *types.Union:
		rest := types.Without(t, types.None)
		if _, isWide := types.Widen(rest).(*types.Union); isWide {
			return types.Unknown
		}
		return types.Loosen(t)
	case *types.Tuple:
		if elems := allWithoutChoices(t.Elems); elems != nil {
			return &types.Tuple{Elems: elems}
		}
	case *types.Repeat:
		if elem := withoutChoices(t.Elem); elem != t.Elem {
			return &types.Repeat{Elem: elem}
		}
	case *types.Instance:
		if t.Class.Known == "collections.abc.Hashable" || isObject(t) {
			return types.Unknown
		}
		if args := allWithoutChoices(t.Args); args != nil {
			return t.Class.Of(args...)
		}
	}
	return t
}

// looseCallback returns what a lambda may count on when a loose function wants it as t.
func looseCallback(t types.Type) types.Type {
	wanted, ok := types.Without(t, types.None).(*types.Callable)
	if !ok {
		return types.Unknown
	}
	callback := wanted.WithResult(types.Unknown)
	callback.Params = slices.Clone(wanted.Params)
	for i := range callback.Params {
		callback.Params[i].Type = withoutChoices(callback.Params[i].Type)
	}
	return callback
}

// allWithoutChoices returns nil if no type changes.
func allWithoutChoices(all []types.Type) (changed []types.Type) {
	for i, t := range all {
		if plain := withoutChoices(t); plain != t {
			if changed == nil {
				changed = slices.Clone(all)
			}
			changed[i] = plain
		}
	}
	return changed
}

// forgives reports whether a call of a loose module's function goes on although it does not match.
// Such stubs allow less than the code does, so only a mistake that no library would take counts.
func (c *Checker) forgives(signature *types.Callable, m *match) bool {
	return signature.Def != nil && m.call.node != nil && c.isLoose(signature.Def.Module) &&
		!slices.ContainsFunc(m.faults, func(f fault) bool { return c.isBlatant(f.got, f.want) })
}

// forgivesOverloads is forgives for the overloads to which a call's arguments bind.
func (c *Checker) forgivesOverloads(candidates []*types.Callable, k *call) bool {
	if len(candidates) == 0 || candidates[0].Def == nil || !c.isLoose(candidates[0].Def.Module) {
		return false
	}
	defer c.leave(c.silence())
	return slices.ContainsFunc(candidates, func(candidate *types.Callable) bool {
		defer c.undo(c.mark())
		m := c.matchSignature(candidate, k, nil)
		return c.forgives(candidate, &m)
	})
}

// isBlatant reports text where no text is taken, and a number where nothing else is.
func (c *Checker) isBlatant(got, want types.Type) bool {
	wanted := types.Members(types.Without(want, types.None))
	if _, isNumber := c.numberRank(got); isNumber {
		return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(t types.Type) bool { return !c.isText(t) })
	}
	return c.isText(got) && !slices.ContainsFunc(wanted, c.isText)
}

// fitsRoughly reports whether two instances of a loose class differ only in how much their type
// arguments say, as an array of any floats and one of float64 do.
func (c *Checker) fitsRoughly(got, want types.Type) bool {
	if c.wouldFit(got, want) {
		return true
	}
	if members := types.Members(got); len(members) > 1 {
		return !slices.ContainsFunc(members, func(one types.Type) bool { return !c.fitsRoughly(one, want) })
	}
	if members := types.Members(want); len(members) > 1 {
		return slices.ContainsFunc(members, func(one types.Type) bool { return c.fitsRoughly(got, one) })
	}
	if accepted, _ := c.config.Plugins.Accepts("declared", want, got); accepted {
		return true
	}
	var given, wanted []types.Type
	isLoose := false
	if tuple, ok := want.(*types.Tuple); ok && c.asTuple(got) != nil {
		given, wanted = c.asTuple(got).Elems, tuple.Elems
	} else if target, ok := want.(*types.Instance); ok && c.nominal(got) != nil && c.upcast(c.nominal(got), target.Class) != nil {
		given, wanted = c.upcast(c.nominal(got), target.Class).Args, target.Args
		isLoose = c.isLooseClass(target.Class)
	}
	return len(wanted) > 0 && slices.EqualFunc(given, wanted, func(a, b types.Type) bool {
		a = c.surface(a)
		return c.fitsRoughly(a, b) || isLoose && c.fitsRoughly(b, a)
	})
}

// holdsLoose reports whether a type is, or has among its parts, an instance of a loose class.
func (c *Checker) holdsLoose(t types.Type) bool { return c.holdsLooseWithin(t, 6) }

// holdsLooseWithin looks only so deep, since a cell or an alias may hold itself.
func (c *Checker) holdsLooseWithin(t types.Type, depth int) bool {
	holds := func(part types.Type) bool { return depth > 0 && c.holdsLooseWithin(part, depth-1) }
	switch t := c.surface(t).(type) {
	case *types.Instance:
		return c.isLooseClass(t.Class) || slices.ContainsFunc(t.Args, func(arg types.Type) bool { return !isCell(arg) && holds(arg) })
	case *types.Tuple:
		return slices.ContainsFunc(t.Elems, holds)
	case *types.Union:
		return slices.ContainsFunc(t.Members, holds)
	}
	return false
}

// passesFor reports whether a plugin lets an instance of a foreign class stand in for a class of the library.
func (c *Checker) passesFor(got *types.Instance, want *types.Class) bool {
	if !got.Class.Foreign || want.Known == "" {
		return false
	}
	key := [2]*types.Class{got.Class, want}
	passes, known := c.standIns[key]
	if !known {
		if c.standIns == nil {
			c.standIns = map[[2]*types.Class]bool{}
		}
		passes, _ = c.config.Plugins.Accepts("value", want.Of(), got.Class.Of())
		c.standIns[key] = passes
	}
	return passes
}

// equality returns the result of == or !=, which is no bool between arrays.
func (c *Checker) equality(at syntax.Node, op syntax.Operator, left, right types.Type) types.Type {
	method := "__eq__"
	if op == syntax.NotEq {
		method = "__ne__"
	}
	for _, operands := range [...][2]types.Type{{left, right}, {right, left}} {
		one := types.Without(operands[0], types.None)
		if instance := c.nominal(one); instance != nil && c.isLooseClass(instance.Class) {
			return orUnknown(c.callSpecial(at, one, method, operands[1]))
		} else if types.IsGradual(one) || isSymbolic(one) {
			return types.Unknown
		}
	}
	return c.builtin(boolClass)
}

// accumulated loosens the type of a variable that starts as a number and becomes an array, as a sum does.
func (c *Checker) accumulated(t types.Type) types.Type {
	union, ok := t.(*types.Union)
	if !ok || !slices.ContainsFunc(union.Members, func(member types.Type) bool { _, isNumber := c.numberRank(member); return isNumber }) ||
		!slices.ContainsFunc(union.Members, func(member types.Type) bool { return types.IsGradual(member) || c.holdsLoose(member) }) {
		return t
	}
	return types.Loosen(t)
}

// takesOver reports whether the right operand carries out an operator, whatever the left one's type says.
// A list leaves it to an array, and NumPy to the other libraries.
func (c *Checker) takesOver(left, right types.Type) bool {
	other, ok := right.(*types.Instance)
	if !ok || !c.isLooseClass(other.Class) || other.Class.Lookup("__len__") == nil {
		return false
	}
	own := c.nominal(left)
	return own != nil && (own.Class.Known != "" && !c.isText(left) || c.isLooseClass(own.Class) && own.Class.Module == "numpy" && other.Class.Module != "numpy")
}
