package opt

import "rules_ppy/compiler/ir"

// use is a place where a value is needed: by an operation, by a block's control if user is nil,
// or by a phi at the end of block.
type use struct {
	block *ir.Block
	user  *ir.Value
	index int
}

// usesOf returns the uses of each value, by ID.
func usesOf(f *ir.Func) [][]use {
	uses := make([][]use, f.ValueCount())
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for i, arg := range v.Args {
				if where := b; arg.Op != ir.Const {
					if v.Op == ir.Phi {
						where = b.Preds[i]
					}
					uses[arg.ID] = append(uses[arg.ID], use{where, v, i})
				}
			}
		}
		if b.Kind == ir.If || b.Kind == ir.Return {
			uses[b.Control.ID] = append(uses[b.Control.ID], use{block: b})
		}
	}
	return uses
}

// liveRanges finds the blocks at whose start a value is live, in time proportional to their number.
type liveRanges struct {
	stamps []int
	stamp  int
	found  []*ir.Block
}

func newLiveRanges(f *ir.Func) *liveRanges { return &liveRanges{stamps: make([]int, f.BlockCount())} }

// of returns a slice that the next call reuses.
func (l *liveRanges) of(v *ir.Value, uses []use) []*ir.Block {
	l.stamp++
	l.found = l.found[:0]
	add := func(b *ir.Block) {
		if b != v.Block && l.stamps[b.ID] != l.stamp {
			l.stamps[b.ID], l.found = l.stamp, append(l.found, b)
		}
	}
	for _, u := range uses {
		add(u.block)
	}
	for i := 0; i < len(l.found); i++ {
		for _, pred := range l.found[i].Preds {
			add(pred)
		}
	}
	return l.found
}

// liveIn returns, for each block, the values that have uses listed and are live at its start,
// without its own phis.
func liveIn(f *ir.Func, uses [][]use) [][]*ir.Value {
	live, ranges := make([][]*ir.Value, f.BlockCount()), newLiveRanges(f)
	for v := range f.Values {
		for _, b := range ranges.of(v, uses[v.ID]) {
			live[b.ID] = append(live[b.ID], v)
		}
	}
	return live
}

// valueSet is a set that is quick to clear and to list.
type valueSet struct {
	members []*ir.Value
	index   []int32
}

func newValueSet(f *ir.Func) *valueSet { return &valueSet{index: make([]int32, f.ValueCount())} }

func (s *valueSet) has(v *ir.Value) bool {
	return int(v.ID) < len(s.index) && int(s.index[v.ID]) < len(s.members) && s.members[s.index[v.ID]] == v
}

func (s *valueSet) add(values ...*ir.Value) {
	for _, v := range values {
		if v.Op != ir.Const && !s.has(v) {
			s.index[v.ID], s.members = int32(len(s.members)), append(s.members, v)
		}
	}
}

func (s *valueSet) remove(v *ir.Value) {
	if s.has(v) {
		last := s.members[len(s.members)-1]
		s.members[s.index[v.ID]], s.index[last.ID] = last, s.index[v.ID]
		s.members = s.members[:len(s.members)-1]
	}
}

func (s *valueSet) clear() { s.members = s.members[:0] }

// setToLiveOut makes the set the values that are needed after b's last operation.
func (s *valueSet) setToLiveOut(b *ir.Block, live [][]*ir.Value) {
	s.clear()
	for _, succ := range b.Succs {
		s.add(live[succ.ID]...)
		if phis := succ.Phis(); len(phis) > 0 {
			index := succ.PredIndex(b)
			for _, phi := range phis {
				s.add(phi.Args[index])
			}
		}
	}
	if b.Kind == ir.If || b.Kind == ir.Return {
		s.add(b.Control)
	}
}
