package ir

import "slices"

// NewBlock adds an empty block.
func (f *Func) NewBlock() *Block {
	b := &Block{ID: f.blockCount}
	f.blockCount++
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewValue returns a value that is in no block yet.
func (f *Func) NewValue(op *Op, args ...*Value) *Value {
	f.valueCount++
	return &Value{ID: f.valueCount - 1, Op: op, Rep: op.Result, Args: slices.Clone(args)}
}

// Constant returns a value for c.
func (f *Func) Constant(c *Constant) *Value {
	v := f.NewValue(Const)
	v.Const, v.Rep = c, c.Rep()
	return v
}

// Add appends a new value to b.
func (f *Func) Add(b *Block, op *Op, args ...*Value) *Value { return b.Append(f.NewValue(op, args...)) }

// AddPhi adds a phi to b.
func (f *Func) AddPhi(b *Block, rep Rep, args ...*Value) *Value {
	phi := f.NewValue(Phi, args...)
	phi.Rep, phi.Block = rep, b
	b.Values = slices.Insert(b.Values, len(b.Phis()), phi)
	return phi
}

// Append puts v at the end of b.
func (b *Block) Append(v *Value) *Value {
	v.Block = b
	b.Values = append(b.Values, v)
	return v
}

// Phis returns the block's phis.
func (b *Block) Phis() []*Value {
	for i, v := range b.Values {
		if v.Op != Phi {
			return b.Values[:i]
		}
	}
	return b.Values
}

// End sets how control leaves a block that has no successors yet. The caller gives any phis of
// the successors their arguments.
func (b *Block) End(kind BlockKind, control *Value, succs ...*Block) {
	b.Kind, b.Control, b.Succs = kind, control, succs
	for _, succ := range succs {
		succ.Preds = append(succ.Preds, b)
	}
}

// JumpTo ends b with a jump.
func (b *Block) JumpTo(target *Block) { b.End(Jump, nil, target) }

// PredIndex returns the position of pred among b's predecessors.
func (b *Block) PredIndex(pred *Block) int { return slices.Index(b.Preds, pred) }

// RemovePred drops an edge at its end, with its phi arguments.
func (b *Block) RemovePred(pred *Block) {
	i, last := b.PredIndex(pred), len(b.Preds)-1
	b.Preds[i] = b.Preds[last]
	b.Preds = b.Preds[:last]
	for _, phi := range b.Phis() {
		phi.Args[i] = phi.Args[last]
		phi.Args = phi.Args[:last]
	}
}

// KeepSucc turns a branch into a jump to its ith successor.
func (b *Block) KeepSucc(i int) {
	b.Succs[1-i].RemovePred(b)
	b.Kind, b.Control, b.Expect, b.Succs = Jump, nil, Either, []*Block{b.Succs[i]}
}

// SplitEdge puts a new block on the edge to b's ith successor.
func (f *Func) SplitEdge(b *Block, i int) *Block {
	middle, succ := f.NewBlock(), b.Succs[i]
	succ.Preds[succ.PredIndex(b)] = middle
	b.Succs[i] = middle
	middle.Kind, middle.Preds, middle.Succs = Jump, []*Block{b}, []*Block{succ}
	return middle
}

// MoveEnd gives b's way out to another block, and leaves b without one.
func (b *Block) MoveEnd(to *Block) {
	to.Kind, to.Control, to.Expect, to.Succs = b.Kind, b.Control, b.Expect, b.Succs
	for _, succ := range to.Succs {
		succ.Preds[succ.PredIndex(b)] = to
	}
	b.Kind, b.Control, b.Expect, b.Succs = Unreachable, nil, Either, nil
}

// Become makes v stand for another value, until Clean replaces it.
func (v *Value) Become(other *Value) {
	v.Op, v.Args, v.ArgHints = Copy, []*Value{other}, nil
}

// Source returns the value that v is a copy of, or v.
func (v *Value) Source() *Value {
	for v.Op == Copy {
		v = v.Args[0]
	}
	return v
}

// Is reports whether v is that kind of constant.
func (v *Value) Is(kind ConstKind) bool { return v.Op == Const && v.Const.Kind == kind }

// Size returns the number of values in f.
func (f *Func) Size() int {
	size := 0
	for _, b := range f.Blocks {
		size += len(b.Values)
	}
	return size
}

// Values yields each value of each block.
func (f *Func) Values(yield func(*Value) bool) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if !yield(v) {
				return
			}
		}
	}
}
