package opt

import (
	"math"
	"math/big"
	"slices"

	"rules_ppy/compiler/ir"
)

// Hashes and random generators compute numbers beyond 63 bits, and then mask or reduce them. Here
// such an operation becomes a pure one on ints of any size, so that what takes only its low bits,
// or its remainder, can compute those without it.

// The Int of a generic operator.
const (
	feedsReduction = 1 + iota
	reduces
	nearWords // in a function whose masks let 64-bit numbers through
)

// wordOf returns the value of a constant from 0 to 2**64-1.
func wordOf(c *ir.Constant) (word uint64, ok bool) {
	if c == nil || c.Big() == nil {
		return 0, false
	}
	return c.Big().Uint64(), c.Big().IsUint64()
}

// maskOf returns the bits that "x & c" or "x % c" keeps, if it keeps bits.
func maskOf(method string, c *ir.Constant) (mask uint64, ok bool) {
	if method == "and" || c == nil || c.Big() == nil {
		return wordOf(c)
	}
	mask, ok = wordOf(ir.BigInt(new(big.Int).Sub(c.Big(), big.NewInt(1))))
	return mask, ok && mask&(mask+1) == 0
}

func (p *Program) markModular(f *ir.Func) {
	var uses [][]use
	// tree lists the operators whose results only v gets, and whose low bits depend on low bits alone.
	var tree func(v *ir.Value, methods ...string) []*ir.Value
	tree = func(v *ir.Value, methods ...string) []*ir.Value {
		if !v.Op.Fails || !slices.Contains(methods, v.Op.Method) || len(uses[v.ID]) != 1 {
			return nil
		}
		if v.Op.Method == "lshift" {
			return append(tree(v.Args[0], methods...), v)
		}
		return append(slices.Concat(tree(v.Args[0], methods...), tree(v.Args[1], methods...)), v)
	}
	hasWords := false
	for v := range f.Values {
		if v.Op.Method != "and" && v.Op.Method != "mod" || !v.Op.Fails {
			continue
		}
		if uses == nil {
			uses = usesOf(f)
		}
		modulus := p.Evaluate(v.Args[1])
		mask, isMask := maskOf(v.Op.Method, modulus)
		var feeding []*ir.Value
		if isMask {
			feeding = tree(v.Args[0], "add", "sub", "mul", "lshift", "xor", "or")
		} else if v.Op.Method == "mod" && (modulus == nil || modulus.Kind == ir.SmallConst && modulus.Int > 1<<31) {
			feeding = tree(v.Args[0], "add", "mul")
		}
		grows := slices.ContainsFunc(feeding, func(each *ir.Value) bool { return each.Op.Method == "mul" || each.Op.Method == "lshift" })
		if isMask && (mask > ir.SmallMax || grows && mask >= 1<<31-1) || !isMask && isProductPlusTerm(v.Args[0], feeding) {
			hasWords, v.Int = hasWords || isMask && mask > ir.SmallMax, reduces
			for _, each := range feeding {
				each.Int = feedsReduction
			}
		}
	}
	for v := range f.Values {
		if hasWords && v.Op.Method != "" && v.Op.Fails && v.Int == 0 {
			v.Int = nearWords
		}
	}
}

func isProductPlusTerm(v *ir.Value, tree []*ir.Value) bool {
	return len(tree) == 1 && v.Op.Method == "mul" || len(tree) == 2 && v.Op.Method == "add" && tree[0].Op.Method == "mul"
}

func (x *expansion) lowBits(v *ir.Value) *ir.Value { return x.Emit(ir.LowBits, v) }

// asWord gives an int from 0 to 2**64-1 as a machine word.
func (x *expansion) asWord(v *ir.Value) *ir.Value {
	x.guard(x.Emit(ir.FitsWord, v))
	return x.lowBits(v)
}

func (x *expansion) guardShift(count *ir.Value) {
	x.guard(x.smallTest(x.asSmall(count, smallNumeric), ir.GreaterOrEqual, x.Const(ir.Int(0))))
	x.guard(x.smallTest(count, ir.Less, x.Const(ir.Int(64))))
}

func (r *rewriter) modular(v *ir.Value) bool {
	leftType, rightType := r.guessArg(v, 0), r.guessArg(v, 1)
	method, left, right := v.Op.Method, v.Args[0], v.Args[1]
	if !leftType.only(kInt) || !rightType.only(kInt) || v.Fallbacks > 0 {
		return false
	}
	mask, isMask := maskOf(method, right.Const)
	shift, isShift := wordOf(right.Const)
	isShift = isShift && shift < 64 || right.Op != ir.Const && rightType.kinds == kSmall && v.Int != 0
	switch {
	case v.Int == feedsReduction && (method != "lshift" || isShift):
		return r.expand(v, func(x *expansion) {
			x.guardNative(left, "int")
			if x.guardNative(right, "int"); method == "lshift" {
				x.guardShift(right)
			}
			x.give(x.Emit(ir.ExactOperator(method), left, right))
		})
	case v.Int == reduces && isMask:
		return r.expand(v, func(x *expansion) {
			x.guardNative(left, "int")
			x.giveWord(x.Emit(ir.WordOperator("and"), x.lowBits(left), x.Raw(int64(mask))), mask)
		})
	case v.Int == reduces && method == "mod":
		return r.expand(v, func(x *expansion) {
			x.guardNative(left, "int")
			x.guard(x.smallTest(x.asSmall(right, smallNumeric), ir.Greater, x.Const(ir.Int(0))))
			x.give(x.Emit(ir.MultiplyModulo, left, x.Const(ir.Int(1)), x.Const(ir.Int(0)), right))
		})
	case v.Int != nearWords && (leftType.kinds|rightType.kinds)&kBig == 0:
		return false
	case method == "rshift" && isShift:
		return r.expand(v, func(x *expansion) {
			x.guardShift(right)
			x.giveWord(x.Emit(ir.WordOperator(method), x.asWord(left), x.Emit(ir.UnboxInt, right)), math.MaxUint64>>shift)
		})
	case method == "xor" || method == "or" || method == "and":
		if method != "and" || !isMask {
			mask = 1<<64 - 1
		}
		return r.expand(v, func(x *expansion) { x.giveWord(x.Emit(ir.WordOperator(method), x.asWord(left), x.asWord(right)), mask) })
	case method == "mod" && rightType.kinds == kSmall:
		return r.expand(v, func(x *expansion) {
			x.guard(x.smallTest(x.asSmall(right, smallNumeric), ir.Greater, x.Const(ir.Int(0))))
			x.give(x.Emit(ir.BoxInt, x.Emit(ir.WordOperator(method), x.asWord(left), x.Emit(ir.UnboxInt, right))))
		})
	}
	return false
}

// giveWord ends a path with a machine word that is at most a bound.
func (x *expansion) giveWord(word *ir.Value, bound uint64) {
	if bound > ir.SmallMax {
		x.give(x.Emit(ir.BoxWord, word))
		return
	}
	small := x.Emit(ir.BoxInt, word)
	small.Int = int64(bound)
	x.give(small)
}

func isExactOperation(v *ir.Value) bool {
	return v.Op.Method != "" && v.Op == ir.ExactOperator(v.Op.Method)
}

// before puts a new operation just ahead of another.
func (r *rewriter) before(next *ir.Value, op *ir.Op, args ...*ir.Value) *ir.Value {
	v, b := r.f.NewValue(op, args...), next.Block
	v.Block, b.Values = b, slices.Insert(slices.Clip(b.Values), slices.Index(b.Values, next), v)
	return v
}

func (r *rewriter) simplifyModular(v *ir.Value) bool {
	operand := v.Args[0]
	word, isWord := wordOf(operand.Const)
	switch {
	case v.Op == ir.FitsWord:
		fits := isWord || operand.Op == ir.BoxWord || r.provenArg(v, 0).only(kSmall) && r.rangeAt(operand, v.Block).low >= 0
		return fits && r.fold(v, ir.RawTruth(true))
	case v.Op == ir.MultiplyModulo && isExactOperation(operand) && v.Args[1].Is(ir.SmallConst) && v.Args[1].Const.Int == 1:
		if operand.Op.Method == "mul" {
			return r.mutate(v, v.Op, operand.Args[0], operand.Args[1], v.Args[2], v.Args[3])
		}
		product := slices.IndexFunc(operand.Args, func(arg *ir.Value) bool { return isExactOperation(arg.Source()) })
		return operand.Op.Method == "add" && product >= 0 && v.Args[2].Is(ir.SmallConst) && v.Args[2].Const.Int == 0 &&
			r.mutate(v, v.Op, operand.Args[product], v.Args[1], operand.Args[1-product], v.Args[3])
	case v.Op != ir.LowBits:
		return false
	case isWord:
		return r.fold(v, ir.Raw(int64(word)))
	case operand.Op == ir.BoxWord || operand.Op == ir.BoxInt:
		return r.replace(v, operand.Args[0])
	case isExactOperation(operand):
		return r.mutate(v, ir.WordOperator(operand.Op.Method), r.before(v, ir.LowBits, operand.Args[0]), r.before(v, ir.LowBits, operand.Args[1]))
	}
	return false
}
