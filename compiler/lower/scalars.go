package lower

import (
	"slices"
	"strings"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/syntax"
)

// An element of a NumPy array is a NumPy scalar, which prints and overflows unlike Python's numbers
// and costs an object of the interpreter. So expressions that may hold one are lowered to a kind and a
// double, on which hosted_arrays.h computes, and the object is made only when something else needs it.

// scalar is any value in that form. Without a kind only the word counts; with one, the word may be MISSING.
type scalar struct{ kind, number, word *ir.Value }

type scalarSlots struct{ kind, number, word ir.Slot }

// The operators in the order of hosted_arrays.h, where they follow the six comparisons.
var scalarOperators = []syntax.Operator{
	syntax.Add, syntax.Sub, syntax.Mult, syntax.Div, syntax.FloorDiv, syntax.Mod, syntax.Pow,
	syntax.BitAnd, syntax.BitOr, syntax.BitXor, syntax.RShift,
}

const comparisonCount = 6

// The functions of math that take any number as a float.
var floatFunctions = strings.Fields(`acos asin atan atan2 cbrt copysign cos cosh erf exp exp2 expm1 fabs hypot isclose isfinite
	isinf isnan log1p pow sin sinh sqrt tan tanh log log2 log10`)

// compute calls a function of hosted_arrays.h that cannot fail.
func (b *builder) compute(name string, effect ir.Effect, result ir.Rep, args ...*ir.Value) *ir.Value {
	op := &ir.Op{Name: "ppy_" + name, Native: true, Effect: effect, Result: result, Fails: effect == ir.Calls}
	for _, arg := range args {
		op.Params = append(op.Params, arg.Rep)
	}
	return b.Emit(op, args...)
}

func (b *builder) newScalarSlots() scalarSlots {
	return scalarSlots{b.Func.NewSlot(), b.Func.NewSlot(), b.Func.NewSlot()}
}

func (b *builder) loadRaw(slot ir.Slot, rep ir.Rep) *ir.Value {
	return b.Block.Append(b.Func.NewLoad(slot, rep))
}

func (b *builder) loadScalar(slots scalarSlots) scalar {
	return scalar{b.loadRaw(slots.kind, ir.RawInt), b.loadRaw(slots.number, ir.RawFloat), b.Load(slots.word)}
}

func (b *builder) storeScalar(slots scalarSlots, s scalar) {
	b.Store(slots.kind, s.kind)
	b.Store(slots.number, s.number)
	b.Store(slots.word, s.word)
}

func (b *builder) scalarOfWord(word *ir.Value) scalar {
	kind := b.compute("scalar_kind", ir.Reads, ir.RawInt, word)
	return scalar{kind, b.compute("scalar_value", ir.Reads, ir.RawFloat, word, kind), word}
}

func (b *builder) wordOf(s scalar) *ir.Value {
	return b.orElse(s.word, ir.Missing, func() *ir.Value { return b.compute("scalar_box", ir.Calls, ir.Word, s.kind, s.number) })
}

func (b *builder) isKnown(kind *ir.Value) *ir.Value {
	return b.compute("scalar_is_known", ir.Computes, ir.RawBool, kind)
}

// knownOr gives a number that has a kind, or else the result of a generic operation.
func (b *builder) knownOr(kind, number *ir.Value, expect ir.Expectation, generic func() *ir.Value) scalar {
	result, slow, after := b.newScalarSlots(), b.Func.NewBlock(), b.Func.NewBlock()
	b.Require(b.isKnown(kind), slow, expect)
	b.storeScalar(result, scalar{kind, number, b.Const(ir.Missing)})
	b.Goto(after)
	b.Block = slow
	b.storeScalar(result, b.scalarOfWord(generic()))
	b.Enter(after)
	return b.loadScalar(result)
}

// wordIf gives `fast` if the test holds, and otherwise the result of a generic operation.
func (b *builder) wordIf(test *ir.Value, fast, generic func() *ir.Value) *ir.Value {
	return b.choose(func(yes, no *ir.Block) {
		b.Require(test, no, ir.ExpectTrue)
		b.Goto(yes)
	}, fast, generic)
}

func (b *builder) scalarOf(e syntax.Expr) scalar {
	if !b.isScalar(e) {
		return b.scalarOfWord(b.expr(e))
	}
	defer func(line int) { b.line = line }(b.line)
	b.at(e)
	switch e := e.(type) {
	case *syntax.Name:
		s := b.loadScalar(b.scalarVariable(b.symbolOf(e)))
		b.Emit(ir.CheckBound, s.word, b.Raw(unboundLocal), b.Str(b.symbolOf(e).Name))
		return s
	case *syntax.Subscript:
		return b.loadElement(b.element(e))
	case *syntax.BinOp:
		return b.scalarArithmetic(e.Op, false, b.scalarOf(e.Left), b.scalarOf(e.Right))
	case *syntax.Compare:
		return b.scalarComparison(e.Ops[0], b.scalarOf(e.Left), b.scalarOf(e.Comparators[0]))
	case *syntax.UnaryOp:
		return b.scalarSign(false, b.scalarOf(e.Operand))
	}
	call := e.(*syntax.Call)
	if len(call.Args) == 1 {
		return b.scalarSign(true, b.scalarOf(call.Args[0]))
	}
	return b.scalarExtreme(b.qualifiedName(call.Func) == "builtins.max", b.scalarOf(call.Args[0]), b.scalarOf(call.Args[1]))
}

func scalarCode(op syntax.Operator) int { return comparisonCount + slices.Index(scalarOperators, op) }

func (b *builder) applyOperator(code int, left, right scalar) (kind, number *ir.Value) {
	operator := b.Raw(int64(code))
	common := b.compute("scalar_common", ir.Computes, ir.RawInt, operator, left.kind, right.kind)
	number = b.compute("scalar_apply", ir.Computes, ir.RawFloat, operator, common, left.number, right.number)
	return b.compute("scalar_result", ir.Computes, ir.RawInt, operator, common, left.number, right.number, number), number
}

func (b *builder) scalarOperation(code int, left, right scalar, generic func(left, right *ir.Value) *ir.Value) scalar {
	kind, number := b.applyOperator(code, left, right)
	return b.knownOr(kind, number, ir.ExpectTrue, func() *ir.Value { return generic(b.wordOf(left), b.wordOf(right)) })
}

func (b *builder) scalarArithmetic(op syntax.Operator, inPlace bool, left, right scalar) scalar {
	return b.scalarOperation(scalarCode(op), left, right, func(left, right *ir.Value) *ir.Value {
		return b.Emit(ir.Binary(operatorMethods[op], inPlace), left, right)
	})
}

func (b *builder) scalarComparison(op syntax.Operator, left, right scalar) scalar {
	return b.scalarOperation(int(op-syntax.Lt), left, right, func(left, right *ir.Value) *ir.Value { return b.compare(op, left, right) })
}

func (b *builder) scalarSign(isAbsolute bool, s scalar) scalar {
	number := b.compute("scalar_apply_sign", ir.Computes, ir.RawFloat, b.Raw(map[bool]int64{true: 1}[isAbsolute]), s.kind, s.number)
	return b.knownOr(b.compute("scalar_sign_result", ir.Computes, ir.RawInt, s.kind, number), number, ir.ExpectTrue, func() *ir.Value {
		if isAbsolute {
			return b.callWith(b.builtin("abs"), b.wordOf(s))
		}
		return b.Emit(ir.Negate, b.wordOf(s))
	})
}

// scalarExtreme is max or min of two, which keep the first unless the second is beyond it.
func (b *builder) scalarExtreme(isMax bool, first, second scalar) scalar {
	result, other, after := b.newScalarSlots(), b.Func.NewBlock(), b.Func.NewBlock()
	b.storeScalar(result, first)
	b.branchOnComparison(map[bool]syntax.Operator{true: syntax.Gt, false: syntax.Lt}[isMax], second, first, other, after)
	b.Block = other
	b.storeScalar(result, second)
	b.Enter(after)
	return b.loadScalar(result)
}

func (b *builder) branchOnNumber(kind, number *ir.Value, generic func() *ir.Value, yes, no *ir.Block) {
	slow := b.Func.NewBlock()
	b.Require(b.isKnown(kind), slow, ir.ExpectTrue)
	b.Finish(ir.If, b.compute("scalar_truth", ir.Computes, ir.RawBool, number), yes, no)
	b.Block = slow
	b.Finish(ir.If, generic(), yes, no)
}

// In a condition, Python's own numbers compare as NumPy's floats do: nothing sees the class of the result.
func (b *builder) branchOnComparison(op syntax.Operator, left, right scalar, yes, no *ir.Block) {
	strong := left
	strong.kind = b.compute("scalar_compared_kind", ir.Computes, ir.RawInt, left.kind, right.kind)
	kind, number := b.applyOperator(int(op-syntax.Lt), strong, right)
	b.branchOnNumber(kind, number, func() *ir.Value { return b.compareTruth(op, b.wordOf(left), b.wordOf(right)) }, yes, no)
}

func (b *builder) branchOnScalar(e syntax.Expr, yes, no *ir.Block) {
	if test, ok := e.(*syntax.Compare); ok {
		b.branchOnComparison(test.Ops[0], b.scalarOf(test.Left), b.scalarOf(test.Comparators[0]), yes, no)
		return
	}
	s := b.scalarOf(e)
	b.branchOnNumber(s.kind, s.number, func() *ir.Value { return b.Emit(ir.Truth, s.word) }, yes, no)
}

// plainNumber gives a scalar as one of Python's floats, or its word if it has no kind.
func (b *builder) plainNumber(s scalar) *ir.Value {
	return b.wordIf(b.isKnown(s.kind), func() *ir.Value { return b.Emit(ir.BoxFloat, s.number) }, func() *ir.Value { return s.word })
}

func (b *builder) truncated(s scalar) *ir.Value {
	return b.Emit(ir.BoxInt, b.compute("scalar_truncated", ir.Computes, ir.RawInt, s.number))
}

// scalarExpression lowers an expression that gives or consumes a scalar, or returns nil.
func (b *builder) scalarExpression(e syntax.Expr) *ir.Value {
	if _, isName := e.(*syntax.Name); !b.Curiosity.interpreter || isName {
		return nil
	}
	if b.isScalar(e) {
		return b.wordOf(b.scalarOf(e))
	}
	call, isCall := e.(*syntax.Call)
	if !isCall || !hasPlainArguments(call) || !slices.ContainsFunc(call.Args, b.isScalar) {
		return nil
	}
	module, name, _ := strings.Cut(b.qualifiedName(call.Func), ".")
	convert := func(word *ir.Value) *ir.Value { return b.callWith(b.builtin(name), word) }
	switch {
	case module == "math" && slices.Contains(floatFunctions, name):
		callee, args := b.expr(call.Func), make([]*ir.Value, len(call.Args))
		for i, arg := range call.Args {
			args[i] = b.plainNumber(b.scalarOf(arg))
		}
		return b.callWith(callee, args...)
	case module != "builtins" || len(call.Args) != 1:
	case name == "float":
		s, number, slow, after := b.scalarOf(call.Args[0]), b.Func.NewSlot(), b.Func.NewBlock(), b.Func.NewBlock()
		b.Store(number, s.number)
		b.Require(b.isKnown(s.kind), slow, ir.ExpectTrue)
		b.Goto(after)
		b.Block = slow
		b.Store(number, b.Emit(ir.ToF64, convert(s.word)))
		b.Enter(after)
		return b.Emit(ir.BoxFloat, b.loadRaw(number, ir.RawFloat))
	case name == "int":
		s := b.scalarOf(call.Args[0])
		return b.wordIf(b.compute("scalar_truncates", ir.Computes, ir.RawBool, s.kind, s.number),
			func() *ir.Value { return b.truncated(s) }, func() *ir.Value { return convert(b.wordOf(s)) })
	}
	return nil
}

func hasPlainArguments(call *syntax.Call) bool {
	return len(call.Keywords) == 0 && !slices.ContainsFunc(call.Args, isStarred)
}
