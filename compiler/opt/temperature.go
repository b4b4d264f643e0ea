package opt

import "rules_ppy/compiler/ir"

// isColdEdge reports whether the edge to b's ith successor is an exception or a failed guess.
func isColdEdge(b *ir.Block, i int) bool {
	return b.Kind == ir.Check && i == 1 || b.Kind == ir.If && b.Expect == [...]ir.Expectation{ir.ExpectFalse, ir.ExpectTrue}[i]
}

// doomedBlocks returns, by ID, the blocks from which every path raises.
func doomedBlocks(f *ir.Func) []bool {
	doomed := make([]bool, f.BlockCount())
	for i := len(f.Blocks) - 1; i >= 0; i-- {
		switch b := f.Blocks[i]; b.Kind {
		case ir.Unreachable, ir.Unwind:
			doomed[b.ID] = true
		case ir.Jump, ir.Check:
			doomed[b.ID] = doomed[b.Succs[0].ID]
		case ir.If:
			doomed[b.ID] = doomed[b.Succs[0].ID] && doomed[b.Succs[1].ID]
		}
	}
	return doomed
}

// expectNoRaise marks each branch to a path that always raises as cold.
func expectNoRaise(f *ir.Func) {
	doomed := doomedBlocks(f)
	for _, b := range f.Blocks {
		switch {
		case b.Kind != ir.If || doomed[b.ID]:
		case doomed[b.Succs[0].ID]:
			b.Expect = ir.ExpectFalse
		case doomed[b.Succs[1].ID]:
			b.Expect = ir.ExpectTrue
		}
	}
}

// hotBlocks returns, by ID, the blocks that are reached without a cold edge.
func hotBlocks(f *ir.Func) []bool {
	expectNoRaise(f)
	hot := make([]bool, f.BlockCount())
	hot[f.Blocks[0].ID] = true
	for pending := []*ir.Block{f.Blocks[0]}; len(pending) > 0; {
		b := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for i, succ := range b.Succs {
			if !hot[succ.ID] && !isColdEdge(b, i) {
				hot[succ.ID], pending = true, append(pending, succ)
			}
		}
	}
	return hot
}

// reaching returns the marked blocks and all from which one of them can be reached, short of a reentry.
func reaching(f *ir.Func, marked []bool) []bool {
	found := make([]bool, f.BlockCount())
	var pending []*ir.Block
	for _, b := range f.Blocks {
		if marked[b.ID] {
			found[b.ID], pending = true, append(pending, b)
		}
	}
	for len(pending) > 0 {
		b := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if reenters(b) {
			continue
		}
		for _, pred := range b.Preds {
			if !found[pred.ID] {
				found[pred.ID], pending = true, append(pending, pred)
			}
		}
	}
	return found
}

// loopBlocks returns the blocks that are on a cycle. It finds the strongly connected components
// by walking the edges backwards from each block in reverse postorder.
func loopBlocks(f *ir.Func) []bool {
	inLoop, seen := make([]bool, f.BlockCount()), make([]bool, f.BlockCount())
	for _, root := range f.Blocks {
		if seen[root.ID] {
			continue
		}
		seen[root.ID] = true
		for pending := []*ir.Block{root}; len(pending) > 0; {
			b := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			for _, pred := range b.Preds {
				if !seen[pred.ID] || pred == root {
					inLoop[pred.ID], inLoop[root.ID] = true, true
				}
				if !seen[pred.ID] {
					seen[pred.ID], pending = true, append(pending, pred)
				}
			}
		}
	}
	return inLoop
}
