package ir

import (
	"fmt"
	"slices"
)

// Verify reports the first broken invariant of a function that has been cleaned.
func (f *Func) Verify() error {
	if len(f.Blocks[0].Preds) > 0 {
		return fmt.Errorf("%s: the entry has a predecessor", f.Symbol)
	}
	for _, b := range f.Blocks {
		if err := b.verifyEdges(); err != nil {
			return fmt.Errorf("%s: b%d: %w", f.Symbol, b.ID, err)
		}
	}
	dominators := NewDominators(f)
	position := make(map[*Value]int, f.valueCount)
	for _, b := range f.Blocks {
		for i, v := range b.Values {
			position[v] = i
		}
	}
	available := func(v *Value, b *Block, before int) bool {
		at, placed := position[v]
		return v.Op == Const || placed && v.Rep != Void && dominators.Dominates(v.Block, b) && (v.Block != b || at < before)
	}
	for _, b := range f.Blocks {
		if b.Control != nil && b.Kind != Check && !available(b.Control, b, len(b.Values)) {
			return fmt.Errorf("%s: b%d: its control is not defined there", f.Symbol, b.ID)
		}
		for i, v := range b.Values {
			if err := v.verifyPlace(b, i); err != nil {
				return fmt.Errorf("%s: %s: %w", f.Symbol, v.LongString(), err)
			}
			for k, arg := range v.Args {
				where, before := b, i
				if v.Op == Phi {
					where, before = b.Preds[k], len(b.Preds[k].Values)
				}
				if !available(arg, where, before) {
					return fmt.Errorf("%s: %s: %s is not defined there", f.Symbol, v.LongString(), arg)
				}
				if v.Op == Phi && arg.Rep != v.Rep || v.Op.Native && arg.Rep != v.Op.Params[k] {
					return fmt.Errorf("%s: %s: %s has the wrong representation", f.Symbol, v.LongString(), arg)
				}
			}
		}
	}
	return nil
}

func (b *Block) verifyEdges() error {
	if want := [...]int{Unreachable: 0, Jump: 1, If: 2, Check: 2, Return: 0, Unwind: 0}[b.Kind]; len(b.Succs) != want {
		return fmt.Errorf("%d successors, not %d", len(b.Succs), want)
	}
	if len(b.Succs) == 2 && b.Succs[0] == b.Succs[1] {
		return fmt.Errorf("two edges to b%d", b.Succs[0].ID)
	}
	for _, succ := range b.Succs {
		if !slices.Contains(succ.Preds, b) {
			return fmt.Errorf("b%d does not list it as a predecessor", succ.ID)
		}
	}
	for _, pred := range b.Preds {
		if !slices.Contains(pred.Succs, b) {
			return fmt.Errorf("b%d does not list it as a successor", pred.ID)
		}
	}
	if b.Kind == If && b.Control.Rep != RawBool || b.Kind == Return && b.Control.Rep != Word {
		return fmt.Errorf("its control has the wrong representation")
	}
	if b.Kind == Check && (len(b.Values) == 0 || b.Values[len(b.Values)-1] != b.Control) {
		return fmt.Errorf("it checks a value that is not its last")
	}
	return nil
}

func (v *Value) verifyPlace(b *Block, index int) error {
	switch {
	case v.Block != b:
		return fmt.Errorf("it is in b%d but says otherwise", b.ID)
	case v.Op == Phi && (len(v.Args) != len(b.Preds) || index > 0 && b.Values[index-1].Op != Phi):
		return fmt.Errorf("it does not match the start of b%d", b.ID)
	case v.Op.Fails && (b.Kind != Check || b.Control != v):
		return fmt.Errorf("nothing checks it")
	case v.Op == Copy || v.Op == SlotLoad || v.Op == SlotStore || v.Op == Const:
		return fmt.Errorf("it should be gone")
	}
	return nil
}
