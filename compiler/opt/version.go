package opt

import (
	"slices"

	"rules_ppy/compiler/ir"
)

const (
	maxVersionedSize = 3000
	// Up to this size the original keeps all the fast forms in its loops, in case a guess always fails.
	maxDoubledSize = 300
)

// version gives the hot blocks a copy that no failed guess enters. The function starts in the
// copy, and leaves it when a guess fails.
func (p *Program) version(f *ir.Func) bool {
	a := p.analyse(f)
	returns := reaching(f, a.hot)
	rejoins := slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool {
		return a.hot[b.ID] && failedGuess(b) >= 0 && returns[b.Succs[failedGuess(b)].ID]
	})
	if !rejoins || weight(f) > maxVersionedSize || p.open && !deservesCopyInLibrary(f) {
		return false
	}
	bulky, pauses := a.bulkyGuards(), []*ir.Block(nil)
	if p.functions[f.Symbol].runsOnce {
		pauses = a.pausesBetweenLoops()
	}
	a.guardLoopEntries()
	for i, b := range pauses {
		rest := f.NewBlock()
		pauses[i] = f.NewBlock()
		for _, v := range b.Values[len(b.Phis()):] {
			rest.Append(v)
		}
		b.Values = b.Phis()
		b.MoveEnd(rest)
		b.JumpTo(pauses[i])
		pauses[i].JumpTo(rest)
	}
	// A failed guess must reach the original, also where its target is copied.
	for _, b := range f.Blocks {
		if i := failedGuess(b); i >= 0 {
			f.SplitEdge(b, i)
		}
	}
	hot := hotBlocks(f)
	originals := blocksToCopy(f, hot)
	cloner := ir.NewCloner(f, f)
	cloner.Clone(originals)
	var groups [][]*ir.Value
	for _, b := range originals {
		b.Warm = hot[b.ID]
		for _, v := range b.Values {
			if v.Rep != ir.Void {
				groups = append(groups, []*ir.Value{v, cloner.Value(v)})
			}
		}
	}
	for _, b := range bulky {
		b.Control = f.Constant(ir.RawTruth(false))
	}
	for _, pause := range pauses {
		if twin := cloner.Block(pause); twin != nil {
			pause.Succs[0].RemovePred(pause)
			pause.Kind, pause.Succs = ir.Unreachable, nil
			f.Add(pause, reenter)
			pause.JumpTo(twin)
		}
	}
	entry := slices.Index(f.Blocks, cloner.Block(f.Blocks[0]))
	f.Blocks[0], f.Blocks[entry] = f.Blocks[entry], f.Blocks[0]
	f.Repair(groups)
	return true
}

// reenter marks the way from the original back to the copy. No borrow crosses it.
var reenter = &ir.Op{Name: "reenter", Effect: ir.Calls}

func reenters(b *ir.Block) bool {
	return slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Op == reenter })
}

// pausesBetweenLoops lists the blocks in which one outermost loop has ended and another is to come.
// A main function goes back to the copy there, so that a failed guess slows only one of its phases.
func (a *analysis) pausesBetweenLoops() (pauses []*ir.Block) {
	inLoop := loopBlocks(a.f)
	for _, header := range a.f.Blocks {
		b := a.dominators.Parent(header)
		if !inLoop[header.ID] || !a.hot[header.ID] || b == nil || inLoop[b.ID] {
			continue
		}
		for ; a.dominators.Parent(b) != nil; b = a.dominators.Parent(b) {
			if inLoop[a.dominators.Parent(b).ID] {
				if !slices.Contains(pauses, b) {
					pauses = append(pauses, b)
				}
				break
			}
		}
	}
	return pauses
}

// failedGuess returns the index of the edge on which a guess about a type has failed, or -1.
func failedGuess(b *ir.Block) int {
	if b.Kind != ir.If || b.Expect == ir.Either {
		return -1
	}
	test := b.Control
	isGuess := test.Op.Method != "" || test.Op == ir.Identical && (test.Args[1].Is(ir.NullConst) || test.Args[1].Is(ir.NotImplementedConst)) ||
		slices.Contains([]*ir.Op{ir.IsSmall, ir.IsClass, ir.IsDerived, ir.IsReal, ir.BothSmall, ir.FitsWord, ir.FloatHolds, ir.HoldsSmall}, test.Op)
	cold := slices.IndexFunc(b.Succs, func(succ *ir.Block) bool { return isColdEdge(b, slices.Index(b.Succs, succ)) })
	if next := b.Succs[cold]; isGuess || next.Kind == ir.Check && next.Control.Fallbacks > 0 {
		return cold
	}
	return -1
}

// blocksToCopy lists the hot blocks, and the rare paths between them on which no guess has failed.
// So a loop that catches an exception stays in the copy.
func blocksToCopy(f *ir.Func, hot []bool) []*ir.Block {
	returns, found := reaching(f, hot), make([]bool, f.BlockCount())
	blocks := []*ir.Block{f.Blocks[0]}
	for i := 0; i < len(blocks); i++ {
		for k, succ := range blocks[i].Succs {
			if !found[succ.ID] && returns[succ.ID] && k != failedGuess(blocks[i]) {
				found[succ.ID], blocks = true, append(blocks, succ)
			}
		}
	}
	return blocks
}

// bulkyGuards lists the branches whose fast forms the original can do without, once it is seldom
// run. Their failure must have taught the analysis nothing, since they will now always fail.
func (a *analysis) bulkyGuards() (found []*ir.Block) {
	inLoop, isLarge := loopBlocks(a.f), a.open || weight(a.f) > maxDoubledSize
	for _, b := range a.f.Blocks {
		if test := b.Control; b.Kind == ir.If && a.hot[b.ID] && test.Op == ir.IsClass &&
			(test.Int == bulkyGuard && isLarge || test.Int != 0 && !inLoop[b.ID]) {
			if passing, _ := a.passing(test); passing.kinds == kObject && !a.typeAt(test.Args[0], b).isPrecise() {
				found = append(found, b)
			}
		}
	}
	return found
}

// guardLoopEntries tests before a loop what it would test in every round. Both outcomes enter the
// loop, but only one does so in the copy.
func (a *analysis) guardLoopEntries() {
	f := a.f
	a.guess()
	type hoisted struct {
		entry, header *ir.Block
		tests         []*ir.Value
	}
	var all []hoisted
	for _, header := range f.Blocks {
		entries := slices.DeleteFunc(slices.Clone(header.Preds), func(pred *ir.Block) bool { return a.dominators.Retreats(pred, header) })
		if len(entries) == len(header.Preds) {
			continue
		}
		body := a.loopBody(header)
		for _, entry := range entries {
			if a.hot[entry.ID] && a.reached[entry.ID] {
				all = append(all, hoisted{entry, header, a.entryTests(entry, header, body)})
			}
		}
	}
	for _, each := range all {
		for _, test := range each.tests {
			merge := f.SplitEdge(each.entry, slices.Index(each.entry.Succs, each.header))
			branch, failed := f.SplitEdge(each.entry, slices.Index(each.entry.Succs, merge)), f.NewBlock()
			merge.Preds, branch.Expect = nil, ir.ExpectTrue
			branch.End(ir.If, branch.Append(test), merge, failed)
			failed.JumpTo(merge)
			each.entry = merge
		}
	}
}

func (a *analysis) loopBody(header *ir.Block) []*ir.Block {
	body, inside := []*ir.Block{header}, map[*ir.Block]bool{header: true}
	for i := 0; i < len(body); i++ {
		for _, pred := range body[i].Preds {
			if !inside[pred] && a.dominators.Dominates(header, pred) {
				body, inside[pred] = append(body, pred), true
			}
		}
	}
	return body
}

func (a *analysis) entryTests(entry, header *ir.Block, body []*ir.Block) (tests []*ir.Value) {
	for _, b := range body {
		test := b.Control
		if b.Kind != ir.If || !a.hot[b.ID] || b.Expect != ir.ExpectTrue || test.Op != ir.IsSmall && test.Op != ir.IsClass && test.Op != ir.IsReal {
			continue
		}
		subject := test.Args[0]
		if subject.Op == ir.Phi && subject.Block == header {
			if subject = subject.Args[header.PredIndex(entry)]; test.Op == ir.IsReal { // so that it can stay raw
				test = a.f.NewValue(ir.IsClass, subject)
				test.Names = []string{ir.NativeSymbol("float")}
			}
		} else if test.Op == ir.IsReal || subject.Op != ir.Const && !a.dominators.Dominates(subject.Block, entry) {
			continue
		}
		if subject.Op == ir.Const || a.typeAt(subject, entry).kinds&kNull != 0 || subject.Block.Control == subject && subject.Block != entry &&
			!a.dominators.Dominates(subject.Block.Succs[0], entry) {
			continue
		}
		holds, known := a.decide(test, a.likelyAt(subject, entry).without(kDone))
		if holds && known && !slices.ContainsFunc(tests, func(other *ir.Value) bool { return other.Args[0] == subject }) {
			hoisted := a.f.Duplicate(test)
			hoisted.Args[0], hoisted.Int = subject, 0
			tests = append(tests, hoisted)
		}
	}
	return tests
}
