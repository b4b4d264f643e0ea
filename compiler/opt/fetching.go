package opt

import (
	"slices"

	"rules_ppy/compiler/ir"
)

// markItemsInTurn finds the loops that go forwards through a list and look inside each item, so that the runtime
// can load the items ahead.
func markItemsInTurn(f *ir.Func) {
	hot := hotBlocks(f)
	for test := range f.Values {
		if !hot[test.Block.ID] || !testsForObject(test) {
			continue
		}
		if item := test.Args[0]; item.Op == ir.ListItem && item.Args[1].Op == ir.UnboxInt && countsByOne(item.Args[1].Args[0]) {
			item.Int = 1
		}
	}
}

// testsForObject leaves out numbers, which are nearly always in the word itself.
func testsForObject(v *ir.Value) bool {
	isNumber := func(class string) bool {
		return class == "builtins:float" || class == "builtins:int" || class == "builtins:bool"
	}
	return v.Op == ir.IsDerived || v.Op == ir.IsClass && !slices.ContainsFunc(v.Names, isNumber)
}

// countsByOne reports whether a value is a phi that has one start, and grows by one on every other edge.
func countsByOne(phi *ir.Value) bool {
	if phi.Op != ir.Phi {
		return false
	}
	starts := 0
	for _, arg := range phi.Args {
		if increment(phi, arg) != 1 {
			starts++
		}
	}
	return starts == 1
}
