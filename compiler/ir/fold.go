package ir

import (
	"math"
	"math/big"
)

// maxFoldedBits keeps folding quick, and the constants in the C short.
const maxFoldedBits = 512

// FoldBinary returns the result of an operator on two constants, or nil if it is left to run time.
func FoldBinary(method string, left, right *Constant) *Constant {
	if a, b := left.Big(), right.Big(); a != nil && b != nil {
		if a.BitLen() > maxFoldedBits || b.BitLen() > maxFoldedBits {
			return nil
		}
		if result := foldInts(method, a, b); result != nil {
			return BigInt(result)
		}
	}
	a, leftIsExact := exactFloat(left)
	b, rightIsExact := exactFloat(right)
	if !leftIsExact || !rightIsExact || left.Kind != FloatConst && right.Kind != FloatConst && method != "truediv" {
		return nil
	}
	var result float64
	switch {
	case method == "add":
		result = a + b
	case method == "sub":
		result = a - b
	case method == "mul":
		result = a * b
	case method == "truediv" && b != 0:
		result = a / b
	default:
		return nil
	}
	if math.IsNaN(result) { // its sign depends on the machine
		return nil
	}
	return Float(result)
}

func exactFloat(c *Constant) (float64, bool) {
	if c.Kind == FloatConst {
		return c.Float(), true
	}
	return float64(c.Int), c.Kind == SmallConst && -1<<53 <= c.Int && c.Int <= 1<<53
}

func foldInts(method string, a, b *big.Int) *big.Int {
	result := new(big.Int)
	isCount := b.Sign() >= 0 && b.Cmp(big.NewInt(maxFoldedBits)) <= 0
	switch {
	case method == "add":
		return result.Add(a, b)
	case method == "sub":
		return result.Sub(a, b)
	case method == "mul":
		return result.Mul(a, b)
	case method == "and":
		return result.And(a, b)
	case method == "or":
		return result.Or(a, b)
	case method == "xor":
		return result.Xor(a, b)
	case method == "floordiv" && b.Sign() > 0:
		return result.Div(a, b)
	case method == "mod" && b.Sign() > 0:
		return result.Mod(a, b)
	case method == "lshift" && isCount:
		return result.Lsh(a, uint(b.Int64()))
	case method == "rshift" && isCount:
		return result.Rsh(a, uint(b.Int64()))
	case method == "pow" && isCount && int64(a.BitLen())*b.Int64() <= maxFoldedBits:
		return result.Exp(a, b, nil)
	}
	return nil
}

// FoldUnary returns the result of Negate, Positive or Invert on a constant, or nil.
func FoldUnary(op *Op, operand *Constant) *Constant {
	n := operand.Big()
	switch {
	case op == Positive && (n != nil || operand.Kind == FloatConst):
		return operand
	case op == Negate && operand.Kind == FloatConst:
		return Float(-operand.Float())
	case op == Negate && n != nil:
		return BigInt(n.Neg(n))
	case op == Invert && n != nil:
		return BigInt(n.Not(n))
	}
	return nil
}

// Truth returns the truth of a constant, if that needs no call.
func (c *Constant) Truth() (truth, known bool) {
	switch c.Kind {
	case NoneConst, FalseConst:
		return false, true
	case TrueConst, EllipsisConst, BigConst, FunctionConst, ModuleConst:
		return true, true
	case SmallConst:
		return c.Int != 0, true
	case FloatConst:
		return c.Float() != 0, true
	case StrConst, BytesConst:
		return c.Text != "", true
	case TupleConst:
		return len(c.Items) > 0, true
	}
	return false, false
}

// Holds reports whether the comparison is true of two integers.
func (c Comparison) Holds(a, b int64) bool {
	return [...]bool{a < b, a <= b, a == b, a != b, a > b, a >= b}[c]
}
