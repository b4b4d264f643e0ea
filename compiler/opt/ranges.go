package opt

import (
	"math/bits"
	"strings"

	"rules_ppy/compiler/ir"
)

// interval bounds a small integer.
type interval struct{ low, high int64 }

var allSmall = interval{ir.SmallMin, ir.SmallMax}

// maxLength is more than any container in memory holds.
const maxLength = 1 << 48

func (i interval) within(low, high int64) bool { return low <= i.low && i.high <= high }

func (i interval) compare(c ir.Comparison, other interval) (holds, known bool) {
	if c == ir.Equal || c == ir.NotEqual {
		apart := i.high < other.low || other.high < i.low
		return apart == (c == ir.NotEqual), apart || i == other && i.low == i.high
	}
	holds = c.Holds(i.high, other.low)
	return holds, holds == c.Holds(i.low, other.high)
}

// rangeAt bounds a value in a block, on the assumption that it is a small integer.
func (a *analysis) rangeAt(v *ir.Value, b *ir.Block) interval { return a.bound(v, b, 6) }

func (a *analysis) bound(v *ir.Value, b *ir.Block, depth int) interval {
	v = v.Source()
	if v.Is(ir.SmallConst) {
		return interval{v.Const.Int, v.Const.Int}
	}
	if depth == 0 {
		return allSmall
	}
	result := a.ownBound(v, b, depth-1)
	if !a.isOld(v) {
		return result
	}
	for _, o := range a.outcomes[v.ID] {
		if o.test.Op == ir.SmallCompare && a.applies(o, b) {
			result = a.boundByTest(result, v, o, b, min(depth-1, 1))
		}
	}
	return result
}

func isLength(v *ir.Value) bool {
	return v.Op == ir.BoxInt && (strings.HasSuffix(v.Args[0].Op.Name, "_length") || v.Args[0].Op == ir.Len)
}

func (a *analysis) ownBound(v *ir.Value, b *ir.Block, depth int) interval {
	switch {
	case v.Op == ir.BoxInt && v.Args[0].Op == ir.Len:
		return interval{0, ir.SmallMax}
	case isLength(v):
		return interval{0, maxLength}
	case v.Op == ir.BoxInt && v.Int > 0:
		return interval{0, v.Int}
	case v.Op == ir.MultiplyModulo:
		return interval{0, max(a.bound(v.Args[3], b, depth).high-1, 0)}
	case v.Op == ir.BoolToInt:
		return interval{0, 1}
	case v.Op == ir.Phi:
		return a.counterBound(v, depth)
	case v.Op.Method == "" || v.Op.Class != "small":
		return allSmall
	}
	result, _ := operate(v.Op.Method, a.bound(v.Args[0], b, depth), a.bound(v.Args[1], b, depth))
	return result
}

// counterBound bounds a phi whose arguments have bounds, or are itself plus something positive.
func (a *analysis) counterBound(phi *ir.Value, depth int) interval {
	if depth < 2 || len(phi.Args) > 4 || !a.isOld(phi) || len(phi.Args) != len(phi.Block.Preds) {
		return allSmall
	}
	result := interval{ir.SmallMax, ir.SmallMin}
	for i, arg := range phi.Args {
		if increment(phi, arg) >= 0 {
			result.high = ir.SmallMax
			continue
		}
		each := a.bound(arg, phi.Block.Preds[i], depth-2)
		result = interval{min(result.low, each.low), max(result.high, each.high)}
	}
	return result
}

// increment returns the constant that a value adds to a counter, or -1 if it is no such sum.
func increment(counter, sum *ir.Value) int64 {
	if add, _ := ir.SmallOperator("add"); sum.Op == add && sum.Args[0] == counter && sum.Args[1].Is(ir.SmallConst) {
		return sum.Args[1].Const.Int
	}
	return -1
}

var (
	negated  = [...]ir.Comparison{ir.GreaterOrEqual, ir.Greater, ir.NotEqual, ir.Equal, ir.LessOrEqual, ir.Less}
	mirrored = [...]ir.Comparison{ir.Greater, ir.GreaterOrEqual, ir.Equal, ir.NotEqual, ir.Less, ir.LessOrEqual}
)

func (a *analysis) boundByTest(i interval, v *ir.Value, o outcome, b *ir.Block, depth int) interval {
	comparison, other := ir.Comparison(o.test.Args[2].Const.Int), o.test.Args[1]
	if o.test.Args[0].Source() != v {
		comparison, other = mirrored[comparison], o.test.Args[0]
	}
	if !o.holds {
		comparison = negated[comparison]
	}
	switch limit := a.bound(other, b, depth); comparison {
	case ir.Less:
		i.high = min(i.high, limit.high-1)
	case ir.LessOrEqual:
		i.high = min(i.high, limit.high)
	case ir.Greater:
		i.low = max(i.low, limit.low+1)
	case ir.GreaterOrEqual:
		i.low = max(i.low, limit.low)
	case ir.Equal:
		i = interval{max(i.low, limit.low), min(i.high, limit.high)}
	}
	return i
}

func (i interval) magnitudeBits() int { return bits.Len64(uint64(max(i.high, -i.low, 0))) }

// operate bounds an operator's result where its test holds, and reports whether that always does.
func operate(method string, x, y interval) (result interval, fits bool) {
	switch method {
	case "add":
		result = interval{x.low + y.low, x.high + y.high}
	case "sub":
		result = interval{x.low - y.high, x.high - y.low}
	case "mul":
		if x.magnitudeBits()+y.magnitudeBits() > 62 {
			if x.low >= 0 && y.low >= 0 {
				return interval{0, ir.SmallMax}, false
			}
			return allSmall, false
		}
		corners := [...]int64{x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high}
		result = interval{min(corners[0], corners[1], corners[2], corners[3]), max(corners[0], corners[1], corners[2], corners[3])}
	case "floordiv":
		return interval{min(x.low, 0), max(x.high, 0) / max(y.low, 1)}, y.low > 0
	case "mod":
		return interval{0, max(y.high-1, 0)}, y.low > 0
	case "rshift":
		shift := min(max(y.low, 0), 63)
		return interval{min(x.low>>shift, 0), max(x.high>>shift, 0)}, y.within(0, 63)
	case "lshift":
		if !y.within(0, 61) || x.magnitudeBits()+int(y.high) > 62 {
			return allSmall, false
		}
		result = interval{min(x.low<<y.high, 0), max(x.high<<y.high, 0)}
	default:
		return operateOnBits(method, x, y), false
	}
	return interval{max(result.low, ir.SmallMin), min(result.high, ir.SmallMax)}, result.within(ir.SmallMin, ir.SmallMax)
}

func operateOnBits(method string, x, y interval) interval {
	switch {
	case method == "pow":
	case method == "and" && x.low >= 0 && (y.low < 0 || x.high < y.high):
		return interval{0, x.high}
	case method == "and" && y.low >= 0:
		return interval{0, y.high}
	case x.low >= 0 && y.low >= 0:
		return interval{0, 1<<max(x.magnitudeBits(), y.magnitudeBits()) - 1}
	}
	return allSmall
}

func (a *analysis) alwaysFits(test *ir.Value) bool {
	_, fits := operate(test.Op.Method, a.rangeAt(test.Args[0], test.Block), a.rangeAt(test.Args[1], test.Block))
	return fits
}
