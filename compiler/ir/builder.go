package ir

// Builder appends operations to a function.
type Builder struct {
	Func  *Func
	Block *Block
	// OnFail returns the block, without phis, that an exception raised here goes to.
	OnFail func() *Block
	// Where returns the place in the users' source that operations stand for. It or its result may be nil.
	Where func() *Site
}

// Emit appends an operation. One that can fail ends the block, and building goes on in a new one.
func (b *Builder) Emit(op *Op, args ...*Value) *Value { return b.Place(b.Func.NewValue(op, args...)) }

// EmitNamed is Emit for an operation with a Name.
func (b *Builder) EmitNamed(op *Op, name string, args ...*Value) *Value {
	v := b.Emit(op, args...)
	v.Name = name
	return v
}

// Place appends a value that is in no block.
func (b *Builder) Place(v *Value) *Value {
	if b.Block.Append(v); b.Where != nil {
		v.Site = b.Where()
	}
	if v.Op.Fails {
		next := b.Func.NewBlock()
		b.Block.End(Check, v, next, b.OnFail())
		b.Block = next
	}
	return v
}

// Const returns a value for a constant.
func (b *Builder) Const(c *Constant) *Value { return b.Func.Constant(c) }

// Str returns a value for a string.
func (b *Builder) Str(text string) *Value { return b.Const(Str(text)) }

// Raw returns a value for a machine integer.
func (b *Builder) Raw(n int64) *Value { return b.Const(Raw(n)) }

// Is tests whether v is a singleton.
func (b *Builder) Is(v *Value, singleton *Constant) *Value {
	return b.Emit(Identical, v, b.Const(singleton))
}

// Require goes on if test holds, and branches to otherwise if not.
func (b *Builder) Require(test *Value, otherwise *Block, expect Expectation) {
	next := b.Func.NewBlock()
	b.Block.Expect = expect
	b.Block.End(If, test, next, otherwise)
	b.Block = next
}

// Finish ends the current block. Until Block is set, what follows is unreachable.
func (b *Builder) Finish(kind BlockKind, control *Value, succs ...*Block) {
	b.Block.End(kind, control, succs...)
	b.Block = b.Func.NewBlock()
}

// Goto ends the current block with a jump.
func (b *Builder) Goto(target *Block) { b.Finish(Jump, nil, target) }

// Enter jumps to a block and goes on there.
func (b *Builder) Enter(target *Block) {
	b.Block.JumpTo(target)
	b.Block = target
}

// Load reads a slot that holds a word.
func (b *Builder) Load(slot Slot) *Value { return b.Block.Append(b.Func.NewLoad(slot, Word)) }

// Store assigns a slot.
func (b *Builder) Store(slot Slot, v *Value) { b.Block.Append(b.Func.NewStore(slot, v)) }

// Field places an operation on the index-th field after the storage of a native class.
func (b *Builder) Field(op *Op, name, layout string, index int, args ...*Value) *Value {
	v := b.EmitNamed(op, name, args...)
	v.Names, v.Int = []string{layout}, int64(index)
	return v
}

// Tuple makes a plain tuple of at most MaxTupleItems items.
func (b *Builder) Tuple(items ...*Value) *Value {
	constants := make([]*Constant, len(items))
	for i, item := range items {
		if item.Op != Const {
			return b.Emit(MakeTuple, append([]*Value{b.Const(NativeClass("tuple"))}, items...)...)
		}
		constants[i] = item.Const
	}
	return b.Const(Tuple(constants...))
}
