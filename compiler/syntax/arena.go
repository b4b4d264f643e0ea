package syntax

const (
	firstChunk   = 4
	largestChunk = 256
)

// slab hands out values from chunks that double in size, so a small file stays small.
type slab[T any] struct {
	chunk []T
	used  int
}

func (s *slab[T]) grow(atLeast int) {
	s.chunk, s.used = make([]T, max(atLeast, firstChunk, min(2*len(s.chunk), largestChunk))), 0
}

// add returns a pointer to a copy of value.
func (s *slab[T]) add(value T) *T {
	if s.used == len(s.chunk) {
		s.grow(1)
	}
	slot := &s.chunk[s.used]
	s.used++
	*slot = value
	return slot
}

// lists builds child slices. Lists under construction nest, so they share a stack.
type lists[T any] struct {
	stack []T
	done  slab[T]
}

func (l *lists[T]) mark() int   { return len(l.stack) }
func (l *lists[T]) push(item T) { l.stack = append(l.stack, item) }

// since pops what was pushed after mark. Appending to the result copies it.
func (l *lists[T]) since(mark int) []T {
	count := len(l.stack) - mark
	if count == 0 {
		return nil
	}
	done := &l.done
	if count > len(done.chunk)-done.used {
		done.grow(count)
	}
	list := done.chunk[done.used : done.used+count : done.used+count]
	done.used += count
	copy(list, l.stack[mark:])
	l.stack = l.stack[:mark]
	return list
}

// arena holds the memory of the common kinds of node. The rare kinds are allocated singly.
type arena struct {
	names      slab[Name]
	attributes slab[Attribute]
	calls      slab[Call]
	keywords   slab[Keyword]
	subscripts slab[Subscript]
	strs       slab[StrLit]
	ints       slab[IntLit]
	nones      slab[NoneLit]
	bools      slab[BoolLit]
	ellipses   slab[EllipsisLit]
	binOps     slab[BinOp]
	unaryOps   slab[UnaryOp]
	boolOps    slab[BoolOp]
	compares   slab[Compare]
	tuples     slab[Tuple]
	listNodes  slab[List]
	params     slab[Param]
	aliases    slab[Alias]
	exprStmts  slab[ExprStmt]
	assigns    slab[Assign]
	annAssigns slab[AnnAssign]
	returns    slab[Return]
	ifs        slab[If]
	functions  slab[FunctionDef]

	exprs       lists[Expr]
	dictKeys    lists[Expr]
	stmts       lists[Stmt]
	operators   lists[Operator]
	keywordList lists[*Keyword]
	paramList   lists[*Param]
	aliasList   lists[*Alias]
}
