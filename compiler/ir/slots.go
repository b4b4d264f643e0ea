package ir

import "slices"

// Slot is a variable that can be assigned many times. Slots exist only within a pass, which ends
// with PromoteSlots.
type Slot int32

// NewSlot returns a slot that holds null, or zero.
func (f *Func) NewSlot() Slot {
	f.slotCount++
	return Slot(f.slotCount - 1)
}

// NewLoad returns a read of a slot, in no block yet.
func (f *Func) NewLoad(slot Slot, rep Rep) *Value {
	v := f.NewValue(SlotLoad)
	v.Int, v.Rep = int64(slot), rep
	return v
}

// NewStore returns an assignment to a slot, in no block yet.
func (f *Func) NewStore(slot Slot, value *Value) *Value {
	v := f.NewValue(SlotStore, value)
	v.Int = int64(slot)
	return v
}

// Repair restores SSA form after an edit that gave values several definitions, or moved them out
// from above their uses. Each group lists the definitions of one variable; a use of any member
// then gets the one that ran last.
func (f *Func) Repair(groups [][]*Value) {
	slots := make([]Slot, f.valueCount) // one more than the slot
	for _, group := range groups {
		slot := f.NewSlot()
		for _, v := range group {
			slots[v.ID] = slot + 1
		}
	}
	slotOf := func(v *Value) (Slot, bool) {
		if int(v.ID) >= len(slots) {
			return 0, false
		}
		return slots[v.ID] - 1, slots[v.ID] > 0
	}
	// read loads v at the end of b, which serves its control and its successors' phis.
	read := func(b *Block, v *Value) *Value {
		if slot, ok := slotOf(v); ok && v.Block != b {
			return b.Append(f.NewLoad(slot, v.Rep))
		}
		return v
	}
	for _, b := range f.Blocks {
		values := b.Values
		phiCount := len(b.Phis())
		b.Values = append(make([]*Value, 0, len(values)+4), values[:phiCount]...)
		for i, v := range values {
			if i >= phiCount {
				for k, arg := range v.Args {
					v.Args[k] = read(b, arg)
				}
				b.Append(v)
			}
			if slot, ok := slotOf(v); ok {
				b.Append(f.NewStore(slot, v))
			}
		}
		if b.Control != nil {
			b.Control = read(b, b.Control)
		}
	}
	for _, b := range f.Blocks {
		for _, phi := range b.Phis() {
			for i, arg := range phi.Args {
				phi.Args[i] = read(b.Preds[i], arg)
			}
		}
	}
	f.PromoteSlots()
}

// PromoteSlots replaces every slot by SSA values, and cleans up. Each slot costs time in
// proportion to the blocks where it is live.
func (f *Func) PromoteSlots() {
	f.order()
	type access struct {
		block *Block
		value *Value
	}
	stores := make([][]access, f.slotCount) // in order, so the last of a block wins
	loads := make([][]*Value, f.slotCount)  // those that no store in their block precedes
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool {
			switch v.Op {
			case SlotStore:
				stores[v.Int] = append(stores[v.Int], access{b, v.Args[0]})
				return true
			case SlotLoad:
				if earlier := stores[v.Int]; len(earlier) > 0 && earlier[len(earlier)-1].block == b {
					v.Become(earlier[len(earlier)-1].value)
				} else {
					loads[v.Int] = append(loads[v.Int], v)
				}
				return true
			}
			return false
		})
	}
	p := promoter{f: f, atEnd: make([]stamped, f.blockCount), atStart: make([]stamped, f.blockCount)}
	for slot, pending := range loads {
		if len(pending) == 0 {
			continue
		}
		p.stamp++
		p.rep = pending[0].Rep
		for _, store := range stores[slot] {
			p.atEnd[store.block.ID] = stamped{p.stamp, store.value}
		}
		for _, load := range pending {
			load.Become(p.valueAtStart(load.Block))
		}
		p.fillPhis()
	}
	f.slotCount = 0
	f.Clean()
}

type stamped struct {
	stamp int
	value *Value
}

type promoter struct {
	f              *Func
	stamp          int
	rep            Rep
	atEnd, atStart []stamped
	unfilled       []*Value
	path           []*Block
}

func (p *promoter) valueAtStart(b *Block) *Value {
	var found *Value
	p.path = p.path[:0]
	for found == nil {
		if known := p.atStart[b.ID]; known.stamp == p.stamp {
			found = known.value
			break
		}
		p.path = append(p.path, b)
		switch len(b.Preds) {
		case 0:
			found = p.f.Constant(zeros[p.rep])
		case 1:
			b = b.Preds[0]
			if stored := p.atEnd[b.ID]; stored.stamp == p.stamp {
				found = stored.value
			}
		default:
			found = p.f.AddPhi(b, p.rep)
			p.unfilled = append(p.unfilled, found)
		}
	}
	for _, passed := range p.path {
		p.atStart[passed.ID] = stamped{p.stamp, found}
	}
	return found
}

func (p *promoter) fillPhis() {
	for len(p.unfilled) > 0 {
		phi := p.unfilled[len(p.unfilled)-1]
		p.unfilled = p.unfilled[:len(p.unfilled)-1]
		phi.Args = make([]*Value, len(phi.Block.Preds))
		for i, pred := range phi.Block.Preds {
			if stored := p.atEnd[pred.ID]; stored.stamp == p.stamp {
				phi.Args[i] = stored.value
			} else {
				phi.Args[i] = p.valueAtStart(pred)
			}
		}
	}
}

var zeros = [...]*Constant{Word: Null, RawInt: Raw(0), RawFloat: {Kind: RawFloatConst}, RawBool: RawTruth(false)}
