package check

import (
	"math/big"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// maxFoldedBits bounds the constants that are worked out, far above any width.
const maxFoldedBits = 512

// checkWidth reports a constant that is outside the range of a fixed-width integer.
func (c *Checker) checkWidth(at syntax.Node, got, want types.Type) {
	target, ok := want.(*types.Instance)
	if !ok || target.Width == nil || !c.reporting || c.config.TypesOnly {
		return
	}
	value := integerOf(got)
	if operation, ok := at.(*syntax.BinOp); ok {
		value = c.fold(operation)
	}
	if value != nil && !target.Width.Holds(value) {
		c.errorf(at, diag.OutOfWidth, "%s is outside the range of %s", value.String(), want)
	}
}

// integerOf returns the value of an integer literal, and nil for other types.
func integerOf(t types.Type) (value *big.Int) {
	if literal, ok := t.(*types.Literal); ok && literal.Kind == types.IntLiteral {
		value, _ = new(big.Int).SetString(types.FormatValue(literal), 10)
	}
	return value
}

// fold returns the value of arithmetic on constants, or nil.
func (c *Checker) fold(e syntax.Expr) *big.Int {
	operation, ok := e.(*syntax.BinOp)
	if !ok {
		return integerOf(c.quietly(e, nil))
	}
	a, b := c.fold(operation.Left), c.fold(operation.Right)
	if a == nil || b == nil || max(a.BitLen(), b.BitLen()) > maxFoldedBits {
		return nil
	}
	small := b.IsUint64() && b.Uint64() <= maxFoldedBits
	switch {
	case operation.Op == syntax.Add:
		return a.Add(a, b)
	case operation.Op == syntax.Sub:
		return a.Sub(a, b)
	case operation.Op == syntax.Mult:
		return a.Mul(a, b)
	case operation.Op == syntax.LShift && small:
		return a.Lsh(a, uint(b.Uint64()))
	case operation.Op == syntax.Pow && small:
		return a.Exp(a, b, nil)
	}
	return nil
}
