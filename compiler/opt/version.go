package opt

import (
	"slices"

	"rules_ppy/compiler/ir"
)

const maxVersionedSize = 3000

// version gives the hot blocks a copy that no cold edge enters. The function starts in the copy,
// and leaves it for good when a guess fails.
func (p *Program) version(f *ir.Func) bool {
	hot := hotBlocks(f)
	rejoins := slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool {
		return hot[b.ID] && slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool {
			return !hot[pred.ID] || isColdEdge(pred, slices.Index(pred.Succs, b))
		})
	})
	if !rejoins || weight(f) > maxVersionedSize || p.open && !deservesCopyInLibrary(f) {
		return false
	}
	a := p.analyse(f)
	bulky := a.bulkyGuards()
	a.guardLoopEntries()
	// A cold edge to a hot block must reach the original.
	for _, b := range f.Blocks {
		for i := range b.Succs {
			if isColdEdge(b, i) {
				f.SplitEdge(b, i)
			}
		}
	}
	hot = hotBlocks(f)
	originals := slices.DeleteFunc(slices.Clone(f.Blocks), func(b *ir.Block) bool { return !hot[b.ID] })
	cloner := ir.NewCloner(f, f)
	cloner.Clone(originals)
	var groups [][]*ir.Value
	for _, b := range originals {
		b.Warm = true
		for _, v := range b.Values {
			if v.Rep != ir.Void {
				groups = append(groups, []*ir.Value{v, cloner.Value(v)})
			}
		}
	}
	for _, b := range bulky {
		b.Control = f.Constant(ir.RawTruth(false))
	}
	entry := slices.Index(f.Blocks, cloner.Block(f.Blocks[0]))
	f.Blocks[0], f.Blocks[entry] = f.Blocks[entry], f.Blocks[0]
	f.Repair(groups)
	return true
}

// bulkyGuards lists the branches whose fast forms the original can do without, once it is seldom
// run. Their failure must have taught the analysis nothing, since they will now always fail.
func (a *analysis) bulkyGuards() (found []*ir.Block) {
	for _, b := range a.f.Blocks {
		if test := b.Control; b.Kind == ir.If && a.hot[b.ID] && test.Op == ir.IsClass && test.Int == bulkyGuard {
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
