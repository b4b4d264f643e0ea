package lower

import (
	"slices"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

// Which expressions and variables take the form of scalars.go, and the statements that use them.
// A wrong choice costs only time: that form holds any value.

const (
	ndarrayClass  = "numpy:ndarray"
	bufferClass   = "array:array" // as ppy.Buffer, which an ndarray can be
	maxDimensions = 3
)

func (l *lowerer) hasClass(e syntax.Expr, classes ...string) bool {
	hint := l.hint(e)
	return hint != nil && slices.Contains(classes, hint.Class)
}

func (b *builder) mayBeArray(e syntax.Expr) bool {
	name, isName := e.(*syntax.Name)
	if !isName || b.symbolOf(name) == nil {
		return b.hasClass(e, ndarrayClass)
	}
	symbol := b.symbolOf(name)
	isParameter := slices.ContainsFunc(symbol.Bindings, func(node syntax.Node) bool { _, ok := node.(*syntax.Param); return ok })
	// NumPy's stubs leave the type of a row unknown.
	return b.hasClass(e, ndarrayClass) || isParameter && b.Curiosity.foreignBuffers && b.hasClass(e, bufferClass) || b.hint(e) == nil && b.holdsScalar(symbol)
}

func (l *lowerer) mayBeNumber(e syntax.Expr) bool {
	switch e.(type) {
	case *syntax.Slice, *syntax.Starred, *syntax.NoneLit, *syntax.EllipsisLit:
		return false
	}
	return !l.hasClass(e, ndarrayClass, "builtins:str", "builtins:list", "builtins:tuple", "builtins:slice", "builtins:bytes")
}

// elementParts splits a[i, j] or a[i][j], if that may be an element of an array.
func (b *builder) elementParts(e *syntax.Subscript) (array syntax.Expr, indexes []syntax.Expr) {
	array, indexes = e.Value, []syntax.Expr{e.Index}
	if tuple, ok := e.Index.(*syntax.Tuple); ok && len(tuple.Elts) > 1 {
		indexes = tuple.Elts
	} else if row, ok := e.Value.(*syntax.Subscript); ok && isInert(e.Index) {
		if outer, first := b.elementParts(row); outer != nil && !isTuple(row.Index) {
			array, indexes = outer, append(first, e.Index)
		}
	}
	if len(indexes) > maxDimensions || !b.mayBeArray(array) || slices.ContainsFunc(indexes, func(e syntax.Expr) bool { return !b.mayBeNumber(e) }) {
		return nil, nil
	}
	return array, indexes
}

func isTuple(e syntax.Expr) bool {
	_, ok := e.(*syntax.Tuple)
	return ok
}

// isInert reports whether an index can be evaluated before the row that it indexes.
func isInert(e syntax.Expr) bool {
	if sum, ok := e.(*syntax.BinOp); ok {
		return (sum.Op == syntax.Add || sum.Op == syntax.Sub) && isInert(sum.Left) && isInert(sum.Right)
	}
	_, isName := e.(*syntax.Name)
	return isName || constantOf(e) != nil
}

func (b *builder) isScalar(e syntax.Expr) bool {
	if !b.Curiosity.interpreter || b.Func.Kind == ir.AsyncGeneratorBody {
		return false
	}
	either := func(left, right syntax.Expr) bool {
		return b.mayBeNumber(left) && b.mayBeNumber(right) && (b.isScalar(right) || b.isScalar(left))
	}
	switch e := e.(type) {
	case *syntax.Name:
		return b.holdsScalar(b.symbolOf(e))
	case *syntax.Subscript:
		array, _ := b.elementParts(e)
		return array != nil
	case *syntax.BinOp:
		return slices.Contains(scalarOperators, e.Op) && either(e.Left, e.Right)
	case *syntax.Compare:
		return len(e.Ops) == 1 && e.Ops[0] < syntax.Is && either(e.Left, e.Comparators[0])
	case *syntax.UnaryOp:
		return e.Op == syntax.USub && b.isScalar(e.Operand)
	case *syntax.Call:
		switch b.qualifiedName(e.Func) {
		case "builtins.abs":
			return hasPlainArguments(e) && len(e.Args) == 1 && b.isScalar(e.Args[0])
		case "builtins.min", "builtins.max":
			return hasPlainArguments(e) && len(e.Args) == 2 && either(e.Args[0], e.Args[1])
		}
	}
	return false
}

func (b *builder) holdsScalar(symbol *scope.Symbol) bool {
	_, holds := b.scalarVariables[symbol]
	return holds
}

func (b *builder) scalarVariable(symbol *scope.Symbol) scalarSlots { return b.scalarVariables[symbol] }

// findScalarVariables chooses the locals of a function that are assigned scalars.
func (b *builder) findScalarVariables(body []syntax.Stmt) {
	if !b.Curiosity.interpreter || b.Func.Resumable() || b.ownDirective("ppy.parallel") != nil {
		return
	}
	b.scalarVariables = map[*scope.Symbol]scalarSlots{}
	note := func(target syntax.Expr) {
		if name, ok := target.(*syntax.Name); ok {
			if symbol := b.symbolOf(name); symbol.Scope == b.own && !symbol.Captured && !b.inCell(symbol) && !b.holdsScalar(symbol) {
				b.scalarVariables[symbol] = scalarSlots{b.Func.NewSlot(), b.Func.NewSlot(), b.slot(symbol)}
			}
		}
	}
	for count := -1; count != len(b.scalarVariables); {
		count = len(b.scalarVariables)
		for _, statement := range body {
			syntax.Inspect(statement, func(node syntax.Node) bool {
				if loop, ok := node.(*syntax.For); ok && !loop.Async {
					b.eachSource(loop.Target, loop.Iter, func(target, iterable syntax.Expr) {
						if iterable != nil && b.mayBeArray(iterable) {
							note(target)
						}
					})
				}
				targets, values := assignedPairs(node)
				for i, target := range targets {
					if b.isScalar(values[i]) {
						note(target)
					}
				}
				return true
			})
		}
	}
}

// assignedPairs returns the targets of an assignment with the expression that each gets, or combines with.
func assignedPairs(statement syntax.Node) (targets, values []syntax.Expr) {
	switch s := statement.(type) {
	case *syntax.AugAssign:
		if slices.Contains(scalarOperators, s.Op) {
			return []syntax.Expr{s.Target}, []syntax.Expr{s.Value}
		}
	case *syntax.AnnAssign:
		if s.Value != nil {
			return []syntax.Expr{s.Target}, []syntax.Expr{s.Value}
		}
	case *syntax.Assign:
		left, leftIsTuple := s.Targets[0].(*syntax.Tuple)
		right, rightIsTuple := s.Value.(*syntax.Tuple)
		switch {
		case len(s.Targets) > 1:
		case !leftIsTuple:
			return s.Targets, []syntax.Expr{s.Value}
		case rightIsTuple && len(left.Elts) == len(right.Elts) && !slices.ContainsFunc(slices.Concat(left.Elts, right.Elts), isStarred):
			return left.Elts, right.Elts
		}
	}
	return nil, nil
}

// scalarStatement lowers a statement that assigns to a scalar variable or an element, and reports whether it is one.
func (b *builder) scalarStatement(statement syntax.Stmt) bool {
	if loop, ok := statement.(*syntax.For); ok {
		return b.Curiosity.interpreter && !loop.Async && b.arrayLoop(loop)
	}
	targets, values := assignedPairs(statement)
	if !slices.ContainsFunc(targets, b.isScalar) {
		return false
	}
	if s, ok := statement.(*syntax.AugAssign); ok {
		if target, ok := s.Target.(*syntax.Subscript); ok {
			b.updateElement(b.element(target), s)
		} else {
			b.assignScalar(s.Target, b.scalarArithmetic(s.Op, true, b.scalarOf(s.Target), b.scalarOf(s.Value)))
		}
		return true
	}
	var results []scalar
	for _, value := range values {
		results = append(results, b.scalarOf(value))
	}
	for i, target := range targets {
		b.assignScalar(target, results[i])
	}
	return true
}

func (b *builder) assignScalar(target syntax.Expr, s scalar) {
	switch name, isName := target.(*syntax.Name); {
	case !b.isScalar(target):
		b.assign(target, b.wordOf(s))
	case isName:
		old := b.Load(b.slot(b.symbolOf(name)))
		b.storeScalar(b.scalarVariable(b.symbolOf(name)), s)
		b.outlive(b.symbolOf(name), old, b.hint(name), true)
	default:
		b.storeElement(b.element(target.(*syntax.Subscript)), s)
	}
}

// element is an array with indexes, of which each is a scalar or, without a kind, just a word.
type element struct {
	array   *ir.Value
	indexes []scalar
	nested  bool // as a[i][j]
	// expect is Either where the array may as well be compiled code's own, whose operations then get fast forms.
	expect ir.Expectation
}

func (b *builder) element(e *syntax.Subscript) element {
	array, indexes := b.elementParts(e)
	place := element{array: b.expr(array), nested: !isTuple(e.Index), expect: b.expectsForeign(array)}
	for _, index := range indexes {
		if b.isScalar(index) {
			place.indexes = append(place.indexes, b.scalarOf(index))
		} else {
			place.indexes = append(place.indexes, scalar{word: b.expr(index)})
		}
	}
	return place
}

func (l *lowerer) expectsForeign(array syntax.Expr) ir.Expectation {
	if l.hasClass(array, bufferClass) {
		return ir.Either
	}
	return ir.ExpectTrue
}

func (b *builder) addressOf(place element) *ir.Value {
	args := []*ir.Value{place.array, b.Raw(int64(len(place.indexes))), b.Raw(0), b.Raw(0), b.Raw(0)}
	for i, index := range place.indexes {
		if index.kind == nil {
			args[2+i] = b.compute("array_index", ir.Computes, ir.RawInt, index.word)
		} else {
			args[2+i] = b.compute("scalar_index", ir.Computes, ir.RawInt, index.kind, index.number)
		}
	}
	return b.compute("array_address", ir.Reads, ir.RawInt, args...)
}

// subscripted gives the container and key of the generic operation on an element.
func (b *builder) subscripted(place element) (container, key *ir.Value) {
	words := make([]*ir.Value, len(place.indexes))
	for i, index := range place.indexes {
		if words[i] = index.word; index.kind != nil {
			words[i] = b.wordOf(index)
		}
	}
	if container = place.array; !place.nested {
		return container, b.Tuple(words...)
	}
	for _, word := range words[:len(words)-1] {
		container = b.op(ir.GetItem, container, word)
	}
	return container, words[len(words)-1]
}

func (b *builder) loadElement(place element) scalar {
	address := b.addressOf(place)
	kind := b.compute("array_kind", ir.Reads, ir.RawInt, place.array, address)
	number := b.compute("array_load", ir.Reads, ir.RawFloat, place.array, address, kind)
	return b.knownOr(kind, number, place.expect, func() *ir.Value {
		container, key := b.subscripted(place)
		return b.op(ir.GetItem, container, key)
	})
}

func (b *builder) storeElement(place element, s scalar) {
	slow, after := b.Func.NewBlock(), b.Func.NewBlock()
	b.Require(b.compute("array_store", ir.Adds, ir.RawBool, place.array, b.addressOf(place), s.kind, s.number), slow, place.expect)
	b.Goto(after)
	b.Block = slow
	container, key := b.subscripted(place)
	b.op(ir.SetItem, container, key, b.wordOf(s))
	b.Enter(after)
}

// updateElement lowers an augmented assignment. If nothing can run in the middle, one address serves.
func (b *builder) updateElement(place element, s *syntax.AugAssign) {
	general, after := b.Func.NewBlock(), b.Func.NewBlock()
	if name, isName := s.Value.(*syntax.Name); constantOf(s.Value) != nil || isName && b.holdsScalar(b.symbolOf(name)) {
		address := b.addressOf(place)
		old := scalar{kind: b.compute("array_kind", ir.Reads, ir.RawInt, place.array, address)}
		old.number = b.compute("array_load", ir.Reads, ir.RawFloat, place.array, address, old.kind)
		b.Require(b.isKnown(old.kind), general, place.expect)
		kind, number := b.applyOperator(scalarCode(s.Op), old, b.scalarOf(s.Value))
		b.Require(b.compute("array_store", ir.Adds, ir.RawBool, place.array, address, kind, number), general, ir.ExpectTrue)
		b.Goto(after)
	}
	b.Enter(general)
	b.storeElement(place, b.scalarArithmetic(s.Op, true, b.loadElement(place), b.scalarOf(s.Value)))
	b.Enter(after)
}

// eachSource takes a loop apart through enumerate and zip. The iterable of enumerate's count is nil.
func (b *builder) eachSource(target, iterable syntax.Expr, visit func(target, iterable syntax.Expr)) {
	call, isCall := iterable.(*syntax.Call)
	tuple, isSeveral := target.(*syntax.Tuple)
	if isCall && isSeveral && hasPlainArguments(call) && !slices.ContainsFunc(tuple.Elts, isStarred) {
		switch name := b.qualifiedName(call.Func); {
		case name == "builtins.enumerate" && len(call.Args) == 1 && len(tuple.Elts) == 2:
			visit(tuple.Elts[0], nil)
			b.eachSource(tuple.Elts[1], call.Args[0], visit)
			return
		case name == "builtins.zip" && len(call.Args) == len(tuple.Elts) && len(call.Args) > 0:
			for i, arg := range call.Args {
				b.eachSource(tuple.Elts[i], arg, visit)
			}
			return
		}
	}
	visit(target, iterable)
}

// loopSource gives one of a loop's targets its values. Without an iterator it counts.
type loopSource struct {
	target   syntax.Expr
	iterator *ir.Value
	// The rest is set for what may be an array. See ppy_array_part.
	array, isArray                *ir.Value
	length, data, stride, storage *ir.Value
	expect                        ir.Expectation
}

func (b *builder) arraySource(target, iterable syntax.Expr) loopSource {
	array := b.expr(iterable)
	iterator := b.op(ir.Iter, array)
	part := func(which int64) *ir.Value { return b.compute("array_part", ir.Reads, ir.RawInt, array, b.Raw(which)) }
	return loopSource{
		target: target, iterator: iterator, array: array, isArray: b.compute("array_is_one", ir.Reads, ir.RawBool, array),
		length: part(0), data: part(1), stride: part(2), storage: part(3), expect: b.expectsForeign(iterable),
	}
}

func (b *builder) arrayLoop(s *syntax.For) bool {
	hasArray := false
	b.eachSource(s.Target, s.Iter, func(target, iterable syntax.Expr) {
		hasArray = hasArray || iterable != nil && b.mayBeArray(iterable) && b.isScalar(target)
	})
	if !hasArray {
		return false
	}
	var sources []loopSource
	b.eachSource(s.Target, s.Iter, func(target, iterable syntax.Expr) {
		source := loopSource{target: target}
		if iterable != nil && b.mayBeArray(iterable) {
			source = b.arraySource(target, iterable)
		} else if iterable != nil {
			source.iterator = b.iterate(b.expr(iterable), false)
		}
		sources = append(sources, source)
	})
	position, exhausted, after := b.Func.NewSlot(), b.Func.NewBlock(), b.Func.NewBlock()
	b.Store(position, b.Raw(0))
	b.iterations(func(next *ir.Block) {
		index := b.loadRaw(position, ir.RawInt)
		items := make([]scalar, len(sources))
		for i, source := range sources {
			items[i] = b.nextItem(source, index, exhausted)
		}
		b.Store(position, b.compute("array_next", ir.Computes, ir.RawInt, index))
		for i, source := range sources {
			if source.array == nil {
				b.assign(source.target, items[i].word)
			} else {
				b.assignScalar(source.target, items[i])
			}
		}
		b.inRegion(region{loop: &loop{next, after}, leave: func() {}}, b.handler, func() { b.statements(s.Body) })
	})
	b.Block = exhausted
	b.statements(s.Else)
	b.Enter(after)
	return true
}

func (b *builder) nextItem(source loopSource, index *ir.Value, exhausted *ir.Block) scalar {
	step := func() *ir.Value {
		item := b.op(ir.Step, source.iterator)
		b.Require(b.Emit(ir.Not, b.Is(item, ir.Done)), exhausted, ir.Either)
		return item
	}
	switch {
	case source.iterator == nil:
		return scalar{word: b.Emit(ir.BoxInt, index)}
	case source.array == nil:
		return scalar{word: step()}
	}
	item, unusual, other, after := b.newScalarSlots(), b.Func.NewBlock(), b.Func.NewBlock(), b.Func.NewBlock()
	b.Require(b.compute("array_is_before", ir.Computes, ir.RawBool, index, source.length), unusual, source.expect)
	address := b.compute("array_offset", ir.Computes, ir.RawInt, source.data, source.stride, index)
	kind := b.compute("scalar_kind_at", ir.Reads, ir.RawInt, address, source.storage)
	b.Require(b.isKnown(kind), unusual, ir.ExpectTrue)
	b.storeScalar(item, scalar{kind, b.compute("scalar_at", ir.Reads, ir.RawFloat, address, kind), b.Const(ir.Missing)})
	b.Goto(after)
	b.Block = unusual
	b.Require(source.isArray, other, ir.Either)
	b.Require(b.compute("array_has", ir.Reads, ir.RawBool, source.array, index), exhausted, ir.Either)
	b.storeScalar(item, b.loadElement(element{source.array, []scalar{{word: b.Emit(ir.BoxInt, index)}}, true, ir.ExpectTrue}))
	b.Goto(after)
	b.Block = other
	b.storeScalar(item, b.scalarOfWord(step()))
	b.Enter(after)
	return b.loadScalar(item)
}
