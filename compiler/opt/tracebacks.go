package opt

import "rules_ppy/compiler/ir"

// keepForTracebacks makes named locals outlive a branch to code that always raises, as inlined code
// has many. They then die with the exception pending, and its traceback takes them over.
func (p *Program) keepForTracebacks(f *ir.Func) {
	if !p.runsAtRelease || p.open {
		return
	}
	uses, named := usesOf(f), namedLocals(f)
	for id := range uses {
		if !named[id] {
			uses[id] = nil
		}
	}
	atStart, doomed, dominators, live := liveIn(f, uses), doomedBlocks(f), ir.NewDominators(f), newValueSet(f)
	for _, b := range f.Blocks {
		if b.Kind != ir.If || doomed[b.ID] {
			continue
		}
		for _, succ := range b.Succs {
			if !doomed[succ.ID] {
				continue
			}
			live.setToLiveOut(b, atStart)
			for _, end := range deadEnds(succ) {
				for _, v := range live.members {
					if v.Op != ir.Const && named[v.ID] && dominators.Dominates(readyAt(v), end) {
						f.Add(end, ir.KeepAlive, v)
					}
				}
			}
		}
	}
}

// namedLocals marks, by ID, the values that a variable holds.
func namedLocals(f *ir.Func) []bool {
	named := make([]bool, f.ValueCount())
	var mark func(v *ir.Value)
	mark = func(v *ir.Value) {
		if !named[v.ID] {
			if named[v.ID] = true; v.Op == ir.Phi {
				for _, arg := range v.Args {
					mark(arg)
				}
			}
		}
	}
	for v := range f.Values {
		if v.Op == ir.KeepAlive && v.Int != 1 {
			mark(v.Args[0])
		}
	}
	return named
}

// deadEnds lists the blocks that would follow the raises to which a doomed block leads.
func deadEnds(start *ir.Block) (ends []*ir.Block) {
	seen := map[*ir.Block]bool{}
	for pending := []*ir.Block{start}; len(pending) > 0; pending = pending[1:] {
		switch b := pending[0]; {
		case seen[b]:
		case b.Kind == ir.Unreachable:
			ends = append(ends, b)
		case b.Kind == ir.Check:
			pending = append(pending, b.Succs[0])
		default:
			pending = append(pending, b.Succs...)
		}
		seen[pending[0]] = true
	}
	return ends
}

// readyAt returns the first block in which an operation has certainly given its result.
func readyAt(v *ir.Value) *ir.Block {
	if v.Block.Kind == ir.Check && v.Block.Control == v {
		return v.Block.Succs[0]
	}
	return v.Block
}
