package check

import (
	"slices"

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
		loose, _ = c.config.Plugins.Vouches("loose", module)
		c.looseModules[module] = loose
	}
	return loose
}

// fromModule returns the type of a value that a module hands out.
func (c *Checker) fromModule(module string, t types.Type) types.Type {
	if c.isLoose(module) {
		return withoutChoices(t)
	}
	return t
}

// withoutChoices lets an optional value pass for the value, and forgets the members of wider unions.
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
		if args := allWithoutChoices(t.Args); args != nil {
			return t.Class.Of(args...)
		}
	}
	return t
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
