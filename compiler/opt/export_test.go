package opt

import "rules_ppy/compiler/ir"

// HotLoopValues lists the operations that a function's loops run while every guess holds.
func HotLoopValues(f *ir.Func) (values []*ir.Value) {
	hot, inLoop := hotBlocks(f), loopBlocks(f)
	for v := range f.Values {
		if hot[v.Block.ID] && inLoop[v.Block.ID] {
			values = append(values, v)
		}
	}
	return values
}
