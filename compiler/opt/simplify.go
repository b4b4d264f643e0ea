package opt

import (
	"math/bits"
	"slices"
	"strings"

	"rules_ppy/compiler/ir"
)

// simplify applies the rules that need no new control flow.
func (r *rewriter) simplify(v *ir.Value) bool {
	if len(v.Args) == 0 {
		return false
	}
	switch first := v.Args[0]; v.Op {
	case ir.KeepAlive:
		return (!r.seesLifetimes || r.provenArg(v, 0).kinds&kObject == 0) && r.drop(v)
	case ir.CheckBound:
		return r.provenArg(v, 0).kinds&kNull == 0 && r.drop(v)
	case ir.CheckInit:
		return r.provenArg(v, 0).only(kNone) && r.drop(v)
	case ir.ExpectSubclass:
		c := r.constantClass(first)
		return c != nil && c.layout == v.Name && r.drop(v)
	case ir.ExpectLayout, ir.HasLayout:
		holds, known := r.allClasses(r.provenArg(v, 0), func(c *class) bool { return c.layout == v.Name })
		if v.Op == ir.ExpectLayout {
			return known && holds && r.drop(v)
		}
		return known && r.fold(v, ir.RawTruth(holds))
	case ir.IsDerived:
		base := r.constantClass(v.Args[1])
		holds, known := r.allClasses(r.provenArg(v, 0), func(c *class) bool { return c.derivesFrom(base) })
		return known && r.fold(v, ir.RawTruth(holds))
	case ir.Identical:
		return r.identical(v)
	case ir.IsSmall, ir.IsClass:
		holds, known := r.decide(v, r.provenArg(v, 0))
		return known && r.fold(v, ir.RawTruth(holds))
	case ir.Not:
		return first.Op == ir.Not && r.replace(v, first.Args[0]) || first.Op == ir.Const && r.fold(v, ir.RawTruth(first.Const.Int == 0))
	case ir.TypeOf:
		c := r.soleClass(r.provenArg(v, 0))
		return c != nil && r.fold(v, &ir.Constant{Kind: ir.ClassConst, Text: c.Symbol})
	case ir.Truth, ir.BoolResult:
		if first.Op == ir.Const && v.Op == ir.Truth {
			if truth, known := first.Const.Truth(); known {
				return r.fold(v, ir.RawTruth(truth))
			}
		}
		return r.provenArg(v, 0).only(kBool) && r.mutate(v, ir.Identical, first, r.f.Constant(ir.True))
	case ir.IsReal, ir.RealToFloat:
		return r.simplifyReal(v)
	case ir.BothSmall:
		left, right := r.provenArg(v, 0), r.provenArg(v, 1)
		return left.kinds&right.kinds&kSmall == 0 && r.fold(v, ir.RawTruth(false)) || left.only(kSmall) && right.only(kSmall) && r.fold(v, ir.RawTruth(true))
	case ir.Capture:
		return first.Op == ir.MakeFunction && r.replace(v, first.Args[1+v.Args[1].Const.Int])
	case ir.TupleLength, ir.TupleItem:
		return r.projectTuple(v)
	case ir.DictPosition[0]:
		return r.spreadKey(v, ir.DictPosition)
	case ir.SetHas[0]:
		return r.spreadKey(v, ir.SetHas)
	case ir.MatchName:
		return r.matchName(v)
	case ir.HoldsSmall:
		return first.Op == ir.EnumMember && r.fold(v, ir.RawTruth(true))
	case ir.HeldSmall:
		return first.Op == ir.EnumMember && r.mutate(v, ir.EnumValue, first.Args...)
	}
	return r.simplifyConversion(v) || r.simplifyModular(v) || r.simplifyArithmetic(v)
}

func (p *Program) constantClass(v *ir.Value) *class {
	if v.Is(ir.ClassConst) && p.classes[v.Const.Text].mro != nil {
		return p.classes[v.Const.Text]
	}
	return nil
}

// allClasses returns the answer that every class of a type gives, if they agree.
func (p *Program) allClasses(t valueType, test func(*class) bool) (holds, known bool) {
	if !t.isPrecise() || t.kinds&(kEllipsis|kNotImplemented|kDone|kMissing) != 0 {
		return false, false
	}
	list := p.classesOf(t)
	holds = list[0].mro != nil && test(list[0])
	return holds, !slices.ContainsFunc(list, func(c *class) bool { return c.mro == nil || test(c) != holds })
}

func (r *rewriter) simplifyReal(v *ir.Value) bool {
	switch t := r.provenArg(v, 0); {
	case t.only(kFloat) && v.Op == ir.IsReal:
		return r.fold(v, ir.RawTruth(true))
	case t.only(kFloat):
		return r.mutate(v, ir.UnboxFloat, v.Args...)
	case t.only(kSmall) && v.Op == ir.IsReal:
		return r.mutate(v, ir.FloatHolds, v.Args...)
	}
	return r.provenArg(v, 0).only(kSmall) && r.mutate(v, ir.IntToFloat, v.Args...)
}

func isFresh(v *ir.Value) bool {
	return v.Op == ir.NewObject || v.Op == ir.MakeTuple || v.Op == ir.MakeFunction || v.Op == ir.MakeGenerator
}

func (r *rewriter) identical(v *ir.Value) bool {
	left, right := v.Args[0], v.Args[1]
	switch {
	case left.Op == ir.Const && right.Op == ir.Const:
		return r.fold(v, ir.RawTruth(left.Const.Equal(right.Const)))
	case left.Op == ir.Const:
		return r.mutate(v, ir.Identical, right, left)
	case left == right:
		return r.fold(v, ir.RawTruth(true))
	case left.Op == ir.BoxBool && right.Is(ir.TrueConst):
		return r.replace(v, left.Args[0])
	case left.Op == ir.TypeOf && right.Is(ir.ClassConst) && right.Const.Text != ir.NativeSymbol("object"):
		v.Names = []string{right.Const.Text}
		return r.mutate(v, ir.IsClass, left.Args[0])
	case isFresh(left) && isFresh(right):
		return r.fold(v, ir.RawTruth(false))
	}
	if holds, known := r.decide(v, r.provenArg(v, 0)); known {
		return r.fold(v, ir.RawTruth(holds))
	}
	return r.meet(r.provenArg(v, 0), r.provenArg(v, 1)).kinds == 0 && r.fold(v, ir.RawTruth(false))
}

func (r *rewriter) projectTuple(v *ir.Value) bool {
	tuple := v.Args[0]
	length := len(tuple.Args) - 1
	if tuple.Is(ir.TupleConst) {
		length = len(tuple.Const.Items)
	} else if tuple.Op != ir.MakeTuple {
		return false
	}
	if v.Op == ir.TupleLength {
		return r.fold(v, ir.Raw(int64(length)))
	}
	index := v.Args[1]
	switch {
	case index.Op != ir.Const || uint64(index.Const.Int) >= uint64(length):
		return false
	case tuple.Op == ir.Const:
		return r.fold(v, tuple.Const.Items[index.Const.Int])
	}
	return r.replace(v, tuple.Args[1+index.Const.Int])
}

func (r *rewriter) matchName(v *ir.Value) bool {
	c := r.constantClass(v.Args[0])
	if c == nil || r.assigned["__match_args__"] {
		return false
	}
	index, count := v.Args[1].Const.Int, int(v.Args[2].Const.Int)
	member, _ := lookup(c.mro, "__match_args__")
	if member == nil {
		return count == 1 && slices.Contains([]string{"int", "float", "str", "bool", "bytes", "list", "tuple", "dict"}, c.Native) && r.fold(v, ir.None)
	}
	names := member.Value
	return names != nil && count <= len(names.Items) && names.Items[index].Kind == ir.StrConst && r.fold(v, names.Items[index])
}

var inverses = map[*ir.Op]*ir.Op{ir.UnboxInt: ir.BoxInt, ir.UnboxFloat: ir.BoxFloat, ir.BoxInt: ir.UnboxInt}

func (r *rewriter) simplifyConversion(v *ir.Value) bool {
	operand := v.Args[0]
	if inverse := inverses[v.Op]; inverse != nil && operand.Op == inverse {
		return r.replace(v, operand.Args[0])
	}
	c := operand.Const
	if operand.Op != ir.Const {
		return false
	}
	switch {
	case v.Op == ir.BoxBool:
		return r.fold(v, ir.Bool(c.Int != 0))
	case v.Op == ir.BoxInt:
		return r.fold(v, ir.Int(c.Int))
	case v.Op == ir.BoxFloat:
		return r.fold(v, ir.Float(c.Float()))
	case v.Op == ir.BoolToInt:
		return r.fold(v, ir.Int(int64(c.Kind-ir.FalseConst)&1))
	case v.Op == ir.UnboxInt && c.Kind == ir.SmallConst:
		return r.fold(v, ir.Raw(c.Int))
	case v.Op == ir.UnboxFloat && c.Kind == ir.FloatConst:
		return r.fold(v, &ir.Constant{Kind: ir.RawFloatConst, Int: c.Int})
	case v.Op == ir.IntToFloat && c.Kind == ir.SmallConst:
		return r.fold(v, &ir.Constant{Kind: ir.RawFloatConst, Int: ir.Float(float64(c.Int)).Int})
	case v.Op.Name == "ppy_str_length" && c.Kind == ir.StrConst && !strings.ContainsFunc(c.Text, func(r rune) bool { return r > 0x7f }):
		return r.fold(v, ir.Raw(int64(len(c.Text))))
	}
	return false
}

func (r *rewriter) simplifyArithmetic(v *ir.Value) bool {
	switch {
	case v.Op == ir.SmallCompare:
		holds, known := r.rangeAt(v.Args[0], v.Block).compare(ir.Comparison(v.Args[2].Const.Int), r.rangeAt(v.Args[1], v.Block))
		return known && r.fold(v, ir.RawTruth(holds))
	case v.Op == ir.FloatHolds:
		return r.rangeAt(v.Args[0], v.Block).within(-1<<53+1, 1<<53-1) && r.fold(v, ir.RawTruth(true))
	case v.Op.Method == "":
		return v.Args[0].Op == ir.Const && r.fold(v, ir.FoldUnary(v.Op, v.Args[0].Const))
	case v.Rep == ir.RawBool:
		return r.alwaysFits(v) && r.fold(v, ir.RawTruth(true))
	case v.Op.Class == "small" && v.Args[0].Op != ir.Const && isPowerOfTwo(v.Args[1]):
		return r.divideByShifting(v, v.Args[1].Const.Int)
	case v.Args[0].Op == ir.Const && v.Args[1].Op == ir.Const:
		folded := ir.FoldBinary(v.Op.Method, v.Args[0].Const, v.Args[1].Const)
		return folded != nil && (v.Op.Class != "small" || folded.Kind == ir.SmallConst) && r.fold(v, folded)
	}
	return false
}

func isPowerOfTwo(v *ir.Value) bool {
	return v.Is(ir.SmallConst) && v.Const.Int > 0 && v.Const.Int&(v.Const.Int-1) == 0
}

func (r *rewriter) divideByShifting(v *ir.Value, divisor int64) bool {
	shift, _ := ir.SmallOperator("rshift")
	mask, _ := ir.SmallOperator("and")
	switch v.Op.Method {
	case "floordiv":
		return r.mutate(v, shift, v.Args[0], r.f.Constant(ir.Int(int64(bits.TrailingZeros64(uint64(divisor))))))
	case "mod":
		return r.mutate(v, mask, v.Args[0], r.f.Constant(ir.Int(divisor-1)))
	}
	return false
}
