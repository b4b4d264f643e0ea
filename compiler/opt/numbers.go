package opt

import (
	"math"
	"slices"

	"rules_ppy/compiler/ir"
)

// numeric is how an operand is treated.
type numeric uint8

const (
	notNumeric numeric = iota
	unknownNumeric
	smallNumeric
	boolNumeric
	floatNumeric
	mixedNumeric // a small integer or a float
)

func numericOf(t valueType) numeric {
	switch t = t.without(kNone); {
	case !t.isPrecise():
		return unknownNumeric
	case t.only(kBool):
		return boolNumeric
	case t.only(kInt|kBool) && t.kinds&kSmall != 0:
		return smallNumeric
	case t.only(kFloat):
		return floatNumeric
	case t.only(kInt|kBool|kFloat) && t.kinds&kFloat != 0:
		return mixedNumeric
	}
	return notNumeric
}

func (n numeric) isInteger() bool { return n == smallNumeric || n == boolNumeric }

// numericResult returns what the fast form of an operator gives, or nothing if it has none.
func numericResult(method string, leftType, rightType valueType) kinds {
	left, right := numericOf(leftType), numericOf(rightType)
	small, fits := ir.SmallOperator(method)
	switch {
	case left < smallNumeric || right < smallNumeric:
	case left.isInteger() && right.isInteger():
		if method == "truediv" {
			return kFloat
		}
		if small != nil && (fits != nil || left != boolNumeric || right != boolNumeric) {
			return kSmall
		}
	case (left == floatNumeric || right == floatNumeric) && ir.FloatOperator(method) != nil:
		return kFloat
	}
	return 0
}

func (x *expansion) asSmall(v *ir.Value, how numeric) *ir.Value {
	if how == boolNumeric {
		x.guardNative(v, "bool")
		return x.Emit(ir.BoolToInt, v)
	}
	if x.likely != nil && x.likelyAt(v, x.home).without(kDone).kinds == kInt {
		x.expect = ir.Either // it is a machine word as often as not
	}
	x.guardSmall(v)
	return v
}

// asFloat converts an operand. If exactly is set, an integer must lose nothing.
func (x *expansion) asFloat(v *ir.Value, how numeric, exactly bool) *ir.Value {
	if !how.isInteger() {
		x.guard(x.Emit(ir.IsReal, v))
		return x.Emit(ir.RealToFloat, v)
	}
	small := x.asSmall(v, how)
	if exactly {
		x.guard(x.Emit(ir.FloatHolds, small))
	}
	return x.Emit(ir.IntToFloat, small)
}

// asTrueFloat converts an operand whose being an integer would change the result.
func (x *expansion) asTrueFloat(v *ir.Value) *ir.Value {
	x.guardNative(v, "float")
	return x.Emit(ir.UnboxFloat, v)
}

// isComputedFloat reports whether arithmetic made v, so that more than a hint says it is a float.
func isComputedFloat(v *ir.Value, depth int) bool {
	switch v = v.Source(); {
	case v.Op == ir.Phi:
		return depth > 0 && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return isComputedFloat(arg, depth-1) })
	case v.Op.Method != "":
		return v.Fallbacks == 0 && v.Op.Method != "add" && v.Op.Method != "sub"
	}
	return v.Op == ir.BoxFloat || v.Is(ir.FloatConst) && !math.IsInf(v.Const.Float(), 0)
}

// mayBeCount reports whether a sum of an integer and a supposed float is as likely to be of two
// integers, as it is in a table that starts out full of infinities.
func mayBeCount(v *ir.Value, left, right numeric) bool {
	isDoubtful := func(how numeric, operand *ir.Value) bool {
		return how == mixedNumeric || how == floatNumeric && !isComputedFloat(operand, 3)
	}
	return (v.Op.Method == "add" || v.Op.Method == "sub") &&
		(left == smallNumeric && isDoubtful(right, v.Args[1]) || right == smallNumeric && isDoubtful(left, v.Args[0]) ||
			left == mixedNumeric && right == mixedNumeric)
}

func (r *rewriter) floatArithmetic(v *ir.Value, left, right numeric) bool {
	method, a, b := v.Op.Method, v.Args[0], v.Args[1]
	return r.expand(v, func(x *expansion) {
		switch {
		case mayBeCount(v, left, right):
			x.when(x.Emit(ir.BothSmall, a, b), ir.Either, func() {
				x.give(x.smallOperation(method, a, b))
			})
		case method == "truediv":
		case left.isInteger():
			x.guardNative(b, "float")
		case right.isInteger():
			x.guardNative(a, "float")
		default:
			x.guard(x.Emit(ir.Not, x.Emit(ir.BothSmall, a, b)))
		}
		p, q := x.asFloat(a, left, method == "truediv"), x.asFloat(b, right, method == "truediv")
		if method == "truediv" || method == "floordiv" || method == "mod" {
			x.insist(x.floatTest(ir.NotEqual, q))
		}
		x.give(x.Emit(ir.BoxFloat, x.Emit(ir.FloatOperator(method), p, q)))
	})
}

func (x *expansion) floatTest(c ir.Comparison, v *ir.Value) *ir.Value {
	return x.Emit(ir.RawCompare, v, x.Const(&ir.Constant{Kind: ir.RawFloatConst}), x.Raw(int64(c)))
}

func (x *expansion) smallTest(left *ir.Value, c ir.Comparison, right *ir.Value) *ir.Value {
	return x.Emit(ir.SmallCompare, left, right, x.Raw(int64(c)))
}

func (x *expansion) smallOperation(method string, left, right *ir.Value) *ir.Value {
	operator, fits := ir.SmallOperator(method)
	if fits != nil {
		x.guard(x.Emit(fits, left, right))
	}
	return x.Emit(operator, left, right)
}

// triesSmall reports whether operands of which little is known deserve a test for small integers.
func (r *rewriter) triesSmall(v *ir.Value, left, right numeric) bool {
	allows := func(n numeric) bool { return n == unknownNumeric || n == smallNumeric || n == mixedNumeric }
	return r.lastChance && v.Fallbacks == 0 && allows(left) && allows(right)
}

func (r *rewriter) arithmetic(v *ir.Value) bool {
	method, a, b := v.Op.Method, v.Args[0], v.Args[1]
	leftType, rightType := r.guessArg(v, 0), r.guessArg(v, 1)
	left, right := numericOf(leftType), numericOf(rightType)
	if method == "pow" && b.Is(ir.SmallConst) && b.Const.Int == 2 && (left == smallNumeric || left == floatNumeric) {
		return r.square(v, left)
	}
	switch numericResult(method, leftType, rightType) {
	case kSmall:
		return r.expand(v, func(x *expansion) { x.give(x.smallOperation(method, x.asSmall(a, left), x.asSmall(b, right))) })
	case kFloat:
		return r.floatArithmetic(v, left, right)
	}
	if mayBeCount(v, left, right) {
		return r.floatArithmetic(v, left, right)
	}
	if small, _ := ir.SmallOperator(method); small != nil && r.triesSmall(v, left, right) {
		return r.expand(v, func(x *expansion) {
			x.expect = ir.Either
			x.give(x.smallOperation(method, x.asSmall(a, smallNumeric), x.asSmall(b, smallNumeric)))
		})
	}
	return false
}

func (r *rewriter) square(v *ir.Value, how numeric) bool {
	return r.expand(v, func(x *expansion) {
		if how == smallNumeric {
			x.give(x.smallOperation("mul", x.asSmall(v.Args[0], how), v.Args[0]))
			return
		}
		base := x.asTrueFloat(v.Args[0])
		squared := x.Emit(ir.FloatSquare, base)
		x.guard(x.floatTest(ir.Equal, x.Emit(ir.FloatOperator("sub"), squared, squared))) // pow raises on overflow
		x.give(x.Emit(ir.BoxFloat, squared))
	})
}

func (r *rewriter) unary(v *ir.Value) bool {
	operand, name := v.Args[0], "__"+v.Op.Name+"__"
	switch how := numericOf(r.guessArg(v, 0)); {
	case how.isInteger() && v.Op == ir.Negate:
		return r.expand(v, func(x *expansion) { x.give(x.smallOperation("sub", x.Const(ir.Int(0)), x.asSmall(operand, how))) })
	case how == smallNumeric:
		return r.expand(v, func(x *expansion) { x.give(x.smallOperation("xor", x.Const(ir.Int(-1)), x.asSmall(operand, how))) })
	case how == floatNumeric && v.Op == ir.Negate:
		return r.expand(v, func(x *expansion) {
			x.give(x.Emit(ir.BoxFloat, x.Emit(ir.FloatNegate, x.asTrueFloat(operand))))
		})
	}
	return r.callSpecial(v, name, func(x *expansion, _ *function, result *ir.Value) { x.give(result) })
}

// giveTruth ends a path of an operation that gives either a word or its truth.
func (x *expansion) giveTruth(test *ir.Value) {
	if x.v.Rep == ir.Word {
		test = x.Emit(ir.BoxBool, test)
	}
	x.give(test)
}

func (r *rewriter) compareNumbers(v *ir.Value, comparison ir.Comparison) bool {
	left, right := numericOf(r.guessArg(v, 0)), numericOf(r.guessArg(v, 1))
	a, b := v.Args[0], v.Args[1]
	switch {
	case left.isInteger() && right.isInteger():
		return r.expand(v, func(x *expansion) { x.giveTruth(x.smallTest(x.asSmall(a, left), comparison, x.asSmall(b, right))) })
	case left >= smallNumeric && right >= smallNumeric:
		return r.expand(v, func(x *expansion) {
			x.giveTruth(x.Emit(ir.RawCompare, x.asFloat(a, left, true), x.asFloat(b, right, true), x.Raw(int64(comparison))))
		})
	case r.triesSmall(v, left, right):
		return r.expand(v, func(x *expansion) {
			x.expect = ir.Either
			x.giveTruth(x.smallTest(x.asSmall(a, smallNumeric), comparison, x.asSmall(b, smallNumeric)))
		})
	}
	return false
}

// toNumber converts what the library indexes with, or passes to C.
func (r *rewriter) toNumber(v *ir.Value) bool {
	operand, how := v.Args[0], numericOf(r.guessArg(v, 0))
	switch {
	case how == notNumeric || how == unknownNumeric && !r.lastChance:
		return false
	case v.Op == ir.ToF64:
		return r.expand(v, func(x *expansion) { x.give(x.asFloat(operand, how, false)) })
	case how >= floatNumeric:
		return false
	case v.Op == ir.Index:
		return r.expand(v, func(x *expansion) { x.give(x.asSmall(operand, how)) })
	}
	return r.expand(v, func(x *expansion) { x.give(x.Emit(ir.UnboxInt, x.asSmall(operand, how))) })
}

func (r *rewriter) lenResult(v *ir.Value) bool {
	return r.expand(v, func(x *expansion) {
		x.guard(x.smallTest(x.asSmall(v.Args[0], smallNumeric), ir.GreaterOrEqual, x.Const(ir.Int(0))))
		x.give(x.Emit(ir.UnboxInt, v.Args[0]))
	})
}
