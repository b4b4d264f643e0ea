package ir

import "slices"

// Clean removes copies, needless phis, dead values and dead blocks, folds constant branches and
// joins straight runs of blocks. It leaves the blocks in reverse postorder, numbered densely.
func (f *Func) Clean() {
	for changed := true; changed; {
		f.order()
		f.removeNeedlessPhis()
		changed = f.removeCopies()
		f.removeDeadValues()
		changed = f.foldBranches() || changed
		changed = f.joinBlocks() || changed
	}
	f.renumber()
}

// order drops unreachable blocks and sorts the rest in reverse postorder, first successors first.
func (f *Func) order() {
	type frame struct {
		block *Block
		next  int
	}
	seen := make([]bool, f.blockCount)
	entry := f.Blocks[0]
	seen[entry.ID] = true
	sorted := f.Blocks[:0]
	for stack := []frame{{entry, len(entry.Succs)}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		if top.next == 0 {
			sorted, stack = append(sorted, top.block), stack[:len(stack)-1]
			continue
		}
		top.next--
		if succ := top.block.Succs[top.next]; !seen[succ.ID] {
			seen[succ.ID] = true
			stack = append(stack, frame{succ, len(succ.Succs)})
		}
	}
	slices.Reverse(sorted)
	f.Blocks = sorted
	for _, b := range f.Blocks {
		phis, kept := b.Phis(), 0
		for i, pred := range b.Preds {
			if seen[pred.ID] {
				b.Preds[kept] = pred
				for _, phi := range phis {
					phi.Args[kept] = phi.Args[i]
				}
				kept++
			}
		}
		b.Preds = b.Preds[:kept]
		for _, phi := range phis {
			phi.Args = phi.Args[:kept]
		}
	}
}

// SameValue reports whether two values are one, or equal constants.
func SameValue(a, b *Value) bool {
	return a == b || a.Op == Const && b.Op == Const && a.Const.Equal(b.Const)
}

// removeNeedlessPhis assumes that each phi has one source until it sees two, which also finds
// groups of phis that only feed each other.
func (f *Func) removeNeedlessPhis() {
	sources := make([]*Value, f.valueCount)
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks {
			for _, phi := range b.Phis() {
				if sources[phi.ID] == phi {
					continue
				}
				if source := soleSource(phi, sources); source != sources[phi.ID] {
					sources[phi.ID], changed = source, true
				}
			}
		}
	}
	for _, b := range f.Blocks {
		for _, phi := range b.Phis() {
			if source := sources[phi.ID]; source != phi {
				phi.Become(source)
			}
		}
	}
}

func soleSource(phi *Value, sources []*Value) *Value {
	var sole *Value
	for _, arg := range phi.Args {
		source := arg.Source()
		for source != nil && source != phi && source.Op == Phi && sources[source.ID] != source {
			source = sources[source.ID]
		}
		switch {
		case source == nil || source == phi:
		case sole == nil:
			sole = source
		case !SameValue(sole, source):
			return phi
		}
	}
	return sole
}

// removeCopies reports whether an edge went with one, which may leave a block unreachable.
func (f *Func) removeCopies() (lostEdge bool) {
	source := func(v *Value) *Value {
		if v.Op != Copy {
			return v
		}
		original := v.Source()
		for ; v.Op == Copy; v, v.Args[0] = v.Args[0], original {
			if original.Hint == nil {
				original.Hint = v.Hint
			}
		}
		return original
	}
	for _, b := range f.Blocks {
		if b.Kind == Check && !b.Control.Op.Fails {
			b.KeepSucc(0)
			lostEdge = true
		}
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool { return v.Op == Copy })
		for _, v := range b.Values {
			for i, arg := range v.Args {
				v.Args[i] = source(arg)
			}
		}
		if b.Control != nil {
			b.Control = source(b.Control)
		}
	}
	return lostEdge
}

func (f *Func) removeDeadValues() {
	live := make([]bool, f.valueCount)
	var pending []*Value
	mark := func(v *Value) {
		if v != nil && !live[v.ID] {
			live[v.ID] = true
			pending = append(pending, v)
		}
	}
	for _, b := range f.Blocks {
		mark(b.Control)
		for _, v := range b.Values {
			if v.Op.Effect > Allocates && (v.Op != KeepAlive || v.Args[0].Op != Const && (v.Args[0].Op != Param || f.Resumable())) {
				mark(v)
			}
		}
	}
	for len(pending) > 0 {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for _, arg := range v.Args {
			mark(arg)
		}
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool { return !live[v.ID] })
	}
}

func (f *Func) foldBranches() (changed bool) {
	for _, b := range f.Blocks {
		for b.Kind == If && b.Control.Op == Not {
			b.Control, b.Succs[0], b.Succs[1] = b.Control.Args[0], b.Succs[1], b.Succs[0]
			b.Expect = [...]Expectation{Either, ExpectFalse, ExpectTrue}[b.Expect]
			changed = true
		}
		switch {
		case b.Kind != If:
			continue
		case b.Control.Op == Const:
			b.KeepSucc(int(1 - b.Control.Const.Int))
		case b.armsAgree():
			b.KeepSucc(0)
		default:
			continue
		}
		changed = true
	}
	return changed
}

// armsAgree reports whether both ways out of an If do nothing and meet with the same values.
func (b *Block) armsAgree() bool {
	var last, target [2]*Block
	for i, succ := range b.Succs {
		last[i], target[i] = b, succ
		if succ.isEmptyJump() {
			last[i], target[i] = succ, succ.Succs[0]
		}
	}
	if target[0] != target[1] {
		return false
	}
	i, k := target[0].PredIndex(last[0]), target[0].PredIndex(last[1])
	return !slices.ContainsFunc(target[0].Phis(), func(phi *Value) bool { return !SameValue(phi.Args[i], phi.Args[k]) })
}

func (b *Block) isEmptyJump() bool { return b.Kind == Jump && len(b.Values) == 0 && b.Succs[0] != b }

func (f *Func) joinBlocks() (changed bool) {
	for _, b := range f.Blocks {
		for b.Kind == Jump {
			next := b.Succs[0]
			if next == b || len(next.Preds) != 1 || len(next.Phis()) > 0 {
				break
			}
			for _, v := range next.Values {
				b.Append(v)
			}
			next.Values, next.Preds, b.Warm = nil, nil, b.Warm || next.Warm
			next.MoveEnd(b)
			changed = true
		}
	}
	for _, b := range f.Blocks[1:] {
		if b.isEmptyJump() && b.bypass() {
			changed = true
		}
	}
	return changed
}

// bypass sends the predecessors of an empty block straight to its successor, where that makes no
// second edge. It leaves the edges into a loop's header alone, so that a loop keeps one of each.
func (b *Block) bypass() (changed bool) {
	target := b.Succs[0]
	phis := target.Phis()
	if len(phis) > 0 && len(b.Preds) > 1 {
		return false
	}
	index := target.PredIndex(b)
	b.Preds = slices.DeleteFunc(b.Preds, func(pred *Block) bool {
		if slices.Contains(pred.Succs, target) {
			return false
		}
		pred.Succs[slices.Index(pred.Succs, b)] = target
		target.Preds = append(target.Preds, pred)
		for _, phi := range phis {
			phi.Args = append(phi.Args, phi.Args[index])
		}
		changed = true
		return true
	})
	return changed
}

func (f *Func) renumber() {
	f.blockCount, f.valueCount = 0, 0
	number := func(v *Value) {
		v.ID = f.valueCount
		f.valueCount++
	}
	var constants []*Value
	note := func(v *Value) {
		if v != nil && v.Op == Const && v.ID >= 0 {
			v.ID = -1
			constants = append(constants, v)
		}
	}
	for _, b := range f.Blocks {
		b.ID = f.blockCount
		f.blockCount++
		note(b.Control)
		for _, v := range b.Values {
			number(v)
			for _, arg := range v.Args {
				note(arg)
			}
		}
	}
	for _, v := range constants {
		number(v)
	}
}
