package check

import (
	"slices"

	"rules_ppy/compiler/types"
)

// simplify drops the members of a union that others cover, as the branches of a test leave them.
func (c *Checker) simplify(t types.Type) types.Type {
	union, ok := t.(*types.Union)
	if !ok || len(union.Members) > 32 {
		return t
	}
	return types.MapMembers(t, func(member types.Type) types.Type {
		if literal, ok := member.(*types.Literal); ok && literal.Kind == types.EnumLiteral && len(union.Members) > 1 {
			if cases := c.expandCases(literal.Class.Of()); len(cases) > 1 && len(cases) <= len(union.Members) &&
				!slices.ContainsFunc(cases, func(one types.Type) bool { return !c.wouldFit(one, t) }) {
				return literal.Class.Of()
			}
		}
		if slices.ContainsFunc(union.Members, func(other types.Type) bool { return other != member && c.absorbs(other, member) }) {
			return types.Never
		}
		return member
	})
}

func (c *Checker) absorbs(wide, narrow types.Type) bool {
	if variable, ok := narrow.(*types.TypeVar); ok && variable.Narrows != nil && wide == types.Type(variable.Narrows) {
		return true
	}
	outer, ok := wide.(*types.Instance)
	if !ok {
		return false
	}
	inner, ok := narrow.(*types.Instance)
	switch {
	case isObject(outer):
		return !types.IsGradual(narrow)
	case !ok || !inner.Class.DerivesFrom(outer.Class):
		return false
	case inner.Class != outer.Class:
		return types.EqualAll(c.upcast(inner, outer.Class).Args, outer.Args)
	}
	isUnknown := func(arg types.Type) bool { return arg == types.Unknown || arg == types.Pending }
	return slices.ContainsFunc(inner.Args, isUnknown) && !slices.ContainsFunc(outer.Args, isUnknown) && !hasCell(outer) && c.wouldFit(inner, outer)
}
