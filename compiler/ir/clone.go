package ir

import "slices"

// Cloner copies blocks of one function into the same function or another.
type Cloner struct {
	into   *Func
	values []*Value
	blocks []*Block
}

// NewCloner prepares to copy from one function into another.
func NewCloner(from, into *Func) *Cloner {
	return &Cloner{into: into, values: make([]*Value, from.valueCount), blocks: make([]*Block, from.blockCount)}
}

// Value returns the copy of v, or v if it has none.
func (c *Cloner) Value(v *Value) *Value {
	if v == nil || int(v.ID) >= len(c.values) {
		return v
	}
	if c.values[v.ID] == nil {
		if v.Op != Const {
			return v
		}
		c.values[v.ID] = c.into.Constant(v.Const)
	}
	return c.values[v.ID]
}

// Block returns the copy of b, or nil.
func (c *Cloner) Block(b *Block) *Block {
	if int(b.ID) >= len(c.blocks) {
		return nil
	}
	return c.blocks[b.ID]
}

// Clone copies the blocks and the edges out of them. An edge to a block outside them reaches the
// original; an edge from outside is left out.
func (c *Cloner) Clone(blocks []*Block) {
	for _, b := range blocks {
		twin := c.into.NewBlock()
		c.blocks[b.ID] = twin
		twin.Values = make([]*Value, 0, len(b.Values))
		for _, v := range b.Values {
			c.values[v.ID] = twin.Append(c.into.Duplicate(v))
		}
	}
	for _, b := range blocks {
		twin := c.blocks[b.ID]
		twin.Kind, twin.Expect, twin.Warm, twin.Control = b.Kind, b.Expect, b.Warm, c.Value(b.Control)
		phis := twin.Phis()
		for _, v := range twin.Values[len(phis):] {
			for i, arg := range v.Args {
				v.Args[i] = c.Value(arg)
			}
		}
		for _, phi := range phis {
			phi.Args = phi.Args[:0]
		}
		for i, pred := range b.Preds {
			if copied := c.Block(pred); copied != nil {
				twin.Preds = append(twin.Preds, copied)
				for k, phi := range phis {
					phi.Args = append(phi.Args, c.Value(b.Values[k].Args[i]))
				}
			}
		}
		for _, succ := range b.Succs {
			twin.Succs = append(twin.Succs, c.successor(b, succ))
		}
	}
}

func (c *Cloner) successor(b, succ *Block) *Block {
	if copied := c.Block(succ); copied != nil {
		return copied
	}
	if phis := succ.Phis(); len(phis) > 0 {
		i := succ.PredIndex(b)
		for _, phi := range phis {
			phi.Args = append(phi.Args, c.Value(phi.Args[i]))
		}
	}
	succ.Preds = append(succ.Preds, c.blocks[b.ID])
	return succ
}

// Duplicate returns a value like v that is in no block yet.
func (f *Func) Duplicate(v *Value) *Value {
	twin := f.NewValue(v.Op)
	id := twin.ID
	*twin = *v
	twin.ID, twin.Block, twin.Args = id, nil, slices.Clone(v.Args)
	return twin
}

// Clone returns a deep copy of f, numbered densely.
func (f *Func) Clone() *Func {
	twin := *f
	twin.Blocks, twin.valueCount, twin.blockCount = nil, 0, 0
	NewCloner(f, &twin).Clone(f.Blocks)
	return &twin
}
