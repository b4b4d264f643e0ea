package ir

// Dominators answers which blocks every path to a block passes. Its function's blocks must be in
// reverse postorder, as Clean leaves them.
type Dominators struct {
	parent      []*Block
	order       []int32 // the position in Func.Blocks
	enter, size []int32 // the interval of a block's subtree
}

// NewDominators computes the dominator tree of f.
func NewDominators(f *Func) *Dominators {
	n := f.blockCount
	d := &Dominators{parent: make([]*Block, n), order: make([]int32, n), enter: make([]int32, n), size: make([]int32, n)}
	for i, b := range f.Blocks {
		d.order[b.ID] = int32(i)
	}
	d.parent[f.Blocks[0].ID] = f.Blocks[0]
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks[1:] {
			if parent := d.commonDominator(b.Preds); parent != d.parent[b.ID] {
				d.parent[b.ID], changed = parent, true
			}
		}
	}
	for i := len(f.Blocks) - 1; i >= 0; i-- {
		b := f.Blocks[i]
		d.size[b.ID]++
		if i > 0 {
			d.size[d.parent[b.ID].ID] += d.size[b.ID]
		}
	}
	used := make([]int32, n)
	for _, b := range f.Blocks[1:] {
		parent := d.parent[b.ID].ID
		d.enter[b.ID] = d.enter[parent] + 1 + used[parent]
		used[parent] += d.size[b.ID]
	}
	return d
}

// commonDominator marks the blocks that it climbs through, so that a handler with thousands of
// predecessors along one chain does not climb that chain from each.
func (d *Dominators) commonDominator(blocks []*Block) *Block {
	var common *Block
	var climbed map[*Block]bool
	if len(blocks) > 16 {
		climbed = map[*Block]bool{}
	}
	for _, b := range blocks {
		if d.parent[b.ID] == nil {
			continue
		}
		if common == nil {
			common = b
		}
		for b != common && !climbed[b] {
			var passed *Block
			if d.order[b.ID] > d.order[common.ID] {
				passed, b = b, d.parent[b.ID]
			} else {
				passed, common = common, d.parent[common.ID]
			}
			if climbed != nil {
				climbed[passed] = true
			}
		}
	}
	return common
}

// Dominates reports whether every path to b passes a.
func (d *Dominators) Dominates(a, b *Block) bool {
	return uint32(d.enter[b.ID]-d.enter[a.ID]) < uint32(d.size[a.ID])
}

// Retreats reports whether an edge goes back in reverse postorder, as one edge of each loop does.
func (d *Dominators) Retreats(from, to *Block) bool { return d.order[to.ID] <= d.order[from.ID] }

// Parent returns the nearest block that dominates b, or nil for the entry.
func (d *Dominators) Parent(b *Block) *Block {
	if parent := d.parent[b.ID]; parent != b {
		return parent
	}
	return nil
}
