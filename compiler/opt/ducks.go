package opt

import (
	"slices"
	"strings"

	"rules_ppy/compiler/ir"
)

// Where no type names a value's class, the names of its attributes suggest some of the users'.

// doubtful in a likely type keeps a failed test from counting as cold.
const doubtful = kEllipsis

const maxSuggested = 8

func (c *class) has(name string) bool { return c.overrides(name) || slices.Contains(c.fields, name) }

// guessOwner is guessArg for the receiver of an attribute.
func (r *rewriter) guessOwner(v *ir.Value, i int, name string) valueType {
	likely := r.guessArg(v, i)
	if likely.isPrecise() || !r.lastChance || v.Fallbacks > 0 || v.Site == nil || strings.HasPrefix(name, "__") {
		return likely
	}
	owners, known := r.owners[name]
	if !known {
		if found := slices.DeleteFunc(slices.Clone(r.usersClasses), func(c *class) bool { return !c.has(name) }); len(found) <= maxSuggested {
			owners = r.typeOf(found...)
		}
		r.owners[name] = owners
	}
	if !owners.isPrecise() {
		return likely
	}
	owners.kinds |= doubtful
	return owners
}
