package opt

import (
	"slices"

	"rules_ppy/compiler/ir"
)

const maxThreadedValues = 6

// threadJumps sends an edge past a test that is decided on that edge, through a copy of the test's
// block. Inlined returns, iterators and fused generators leave many such tests.
func (p *Program) threadJumps(f *ir.Func) bool {
	if flattenMerges(f) {
		f.Clean()
	}
	var a *analysis
	type plan struct {
		block *ir.Block
		preds [2][]*ir.Block // by the successor that they lead to
	}
	var plans []plan
	planned := make([]bool, f.BlockCount())
	for _, b := range f.Blocks {
		phi := testedPhi(b)
		if phi == nil || slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return planned[pred.ID] || pred == b }) ||
			slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool { return planned[succ.ID] }) {
			continue
		}
		if a == nil {
			a = p.analyse(f)
		}
		next, isHeader := plan{block: b}, false
		for i, pred := range b.Preds {
			isHeader = isHeader || a.dominators.Retreats(pred, b)
			if holds, known := a.decideOnEdge(b.Control, phi.Args[i], pred, b); known && holds {
				next.preds[0] = append(next.preds[0], pred)
			} else if known {
				next.preds[1] = append(next.preds[1], pred)
			}
		}
		// Threading only some edges of a loop's header would give the loop a second entry.
		if decided := len(next.preds[0]) + len(next.preds[1]); decided == len(b.Preds) || decided > 0 && !isHeader {
			plans, planned[b.ID] = append(plans, next), true
		}
	}
	var groups [][]*ir.Value
	for _, each := range plans {
		first := len(groups)
		for _, v := range each.block.Values {
			groups = append(groups, []*ir.Value{v})
		}
		for taken, preds := range each.preds {
			if len(preds) > 0 {
				for i, v := range divert(f, each.block, preds, taken).Values {
					groups[first+i] = append(groups[first+i], v)
				}
			}
		}
	}
	if len(plans) > 0 {
		f.Repair(slices.DeleteFunc(groups, func(group []*ir.Value) bool { return group[0].Rep == ir.Void }))
	}
	return len(plans) > 0
}

// flattenMerges removes the blocks that only gather values for the phis of the next.
func flattenMerges(f *ir.Func) (changed bool) {
	var uses [][]use
	for _, b := range f.Blocks {
		if b.Kind != ir.Jump || len(b.Values) == 0 || len(b.Phis()) < len(b.Values) || b.Succs[0].ID <= b.ID {
			continue
		}
		if uses == nil {
			uses = usesOf(f)
		}
		next := b.Succs[0]
		if slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return slices.Contains(pred.Succs, next) }) ||
			slices.ContainsFunc(b.Values, func(phi *ir.Value) bool {
				return slices.ContainsFunc(uses[phi.ID], func(u use) bool { return !isPhiUse(u) || u.user.Block != next || u.block != b })
			}) {
			continue
		}
		index := next.PredIndex(b)
		for i, pred := range b.Preds {
			for _, phi := range next.Phis() {
				arg := phi.Args[index]
				if arg.Block == b {
					if phi.Hint == nil {
						phi.Hint = arg.Hint
					}
					arg = arg.Args[i]
				}
				phi.Args = append(phi.Args, arg)
			}
			pred.Succs[slices.Index(pred.Succs, b)], next.Preds = next, append(next.Preds, pred)
		}
		b.Preds, b.Values, b.Kind, b.Succs, changed = nil, nil, ir.Unreachable, nil, true
		next.RemovePred(b)
	}
	return changed
}

// testedPhi returns the phi of a short block on which its branch depends, or nil.
func testedPhi(b *ir.Block) *ir.Value {
	if b.Kind != ir.If || len(b.Values)-len(b.Phis()) > maxThreadedValues {
		return nil
	}
	tested := b.Control
	if tested.Op == ir.Identical && tested.Args[1].Op == ir.Const {
		tested = tested.Args[0]
	}
	if tested.Op != ir.Phi || tested.Block != b {
		return nil
	}
	return tested
}

func (a *analysis) decideOnEdge(test, arg *ir.Value, from, to *ir.Block) (holds, known bool) {
	switch {
	case test.Op == ir.Phi:
		return arg.Op == ir.Const && arg.Const.Int != 0, arg.Op == ir.Const
	case arg.Op == ir.Const:
		return arg.Const.Equal(test.Args[1].Const), true
	}
	return a.decide(test, a.typeOnEdge(arg, from, to))
}

// divert gives some predecessors a copy of a block that always goes one way.
func divert(f *ir.Func, b *ir.Block, preds []*ir.Block, taken int) *ir.Block {
	cloner := ir.NewCloner(f, f)
	cloner.Clone([]*ir.Block{b})
	twin := cloner.Block(b)
	for _, pred := range preds {
		index := b.PredIndex(pred)
		for i, phi := range twin.Phis() {
			phi.Args = append(phi.Args, b.Values[i].Args[index])
		}
		b.RemovePred(pred)
		pred.Succs[slices.Index(pred.Succs, b)], twin.Preds = twin, append(twin.Preds, pred)
	}
	twin.KeepSucc(taken)
	return twin
}
