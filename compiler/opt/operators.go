package opt

import (
	"slices"

	"rules_ppy/compiler/ir"
)

func (p *Program) isOnly(t valueType, native string) bool {
	c := p.soleClass(t.without(kNone))
	return c != nil && c.Native == native
}

// binaryMethod calls the left operand's method directly, where the right one's cannot come first.
func (r *rewriter) binaryMethod(v *ir.Value) bool {
	method, left, right := v.Op.Method, v.Args[0], v.Args[1]
	leftType, rightType := r.guessArg(v, 0), r.guessArg(v, 1)
	if v.Op.Takes != 0 && r.isOnly(leftType, "str") && r.isOnly(rightType, "str") {
		return r.expand(v, func(x *expansion) {
			x.guardNative(left, "str")
			x.guardNative(right, "str")
			x.give(x.Emit(ir.StrAppend, left, right))
		})
	}
	reflected := "__r" + method + "__"
	return r.dispatch(v, left, leftType, func(c *class) form {
		name := "__" + method + "__"
		inPlace := v.Op.InPlace && c.overrides("__i"+method+"__")
		if inPlace {
			name = "__i" + method + "__"
		}
		target := r.method(c, name)
		if target == nil || immediateKinds[c.Native] != 0 && (c.Native != "float" || method != "pow") || !acceptsPositional(target.source, 2) || c.Native == "str" && v.Op.Takes != 0 {
			return form{}
		}
		needsGuard := !inPlace && (c.module.Library || r.defined[reflected])
		if harmless, known := r.allClasses(rightType, func(other *class) bool {
			return other == c || other.Native != "" || !other.overrides(reflected)
		}); needsGuard && (!harmless || !known) {
			return form{}
		}
		return form{target, func(x *expansion) {
			if needsGuard {
				x.guardType(x.classTest(right, r.classesOf(rightType)...))
			}
			result := x.invoke(target, nil, left, right)
			x.when(x.Is(result, ir.NotImplemented), ir.ExpectFalse, func() { x.give(x.declined(inPlace)) })
			x.give(result)
		}}
	})
}

func (x *expansion) declined(afterInPlaceMethod bool) *ir.Value {
	v := x.EmitNamed(ir.Declined, x.v.Op.Method, x.v.Args...)
	switch v.Fallbacks = 1; {
	case afterInPlaceMethod:
		v.Int = 2
	case x.v.Op.InPlace:
		v.Int = 1
	}
	return v
}

var comparisonMethods = []string{"__lt__", "__le__", "__eq__", "__ne__", "__gt__", "__ge__"}

// comparesByIdentity reports whether == on instances of the type's classes is "is".
func (p *Program) comparesByIdentity(t valueType) bool {
	holds, known := p.allClasses(t, func(c *class) bool { return !c.overrides("__eq__") && !c.overrides("__ne__") })
	return holds && known
}

func (r *rewriter) comparison(v *ir.Value) bool {
	comparison := ir.Comparison(v.Args[2].Const.Int)
	if r.compareNumbers(v, comparison) || r.compareDerived(v, comparison) || (comparison == ir.Equal || comparison == ir.NotEqual) && r.equality(v, comparison) {
		return true
	}
	left, right := v.Args[0], v.Args[1]
	c := r.soleClass(r.guessArg(v, 0))
	if c == nil || c != r.soleClass(r.guessArg(v, 1)) {
		return false
	}
	if c.Native == "str" {
		return r.expand(v, func(x *expansion) {
			x.guardNative(left, "str")
			x.guardNative(right, "str")
			x.giveTruth(x.Emit(ir.RawCompare, x.Emit(ir.StrOrder, left, right), x.Raw(0), v.Args[2]))
		})
	}
	// The native classes' own hooks are as fast as anything.
	target := r.method(c, comparisonMethods[comparison])
	if target == nil || target.module.Library && c.layout != "object" || !c.overrides(comparisonMethods[comparison]) ||
		!acceptsPositional(target.source, 2) {
		return false
	}
	return r.expand(v, func(x *expansion) {
		x.guardType(x.classTest(left, c))
		x.guardType(x.classTest(right, c))
		give := func(result *ir.Value) {
			if v.Rep == ir.RawBool {
				result = x.Emit(ir.Truth, result)
			}
			x.give(result)
		}
		result := x.invoke(target, nil, left, right)
		x.when(x.Is(result, ir.NotImplemented), ir.ExpectFalse, func() { give(x.Emit(ir.CompareDeclined, v.Args...)) })
		give(result)
	})
}

func (r *rewriter) equality(v *ir.Value, comparison ir.Comparison) bool {
	left, right := v.Args[0], v.Args[1]
	leftType, rightType := r.guessArg(v, 0), r.guessArg(v, 1)
	test := ir.StrEqual
	if !r.isOnly(leftType, "str") || !r.isOnly(rightType, "str") {
		if test = ir.Identical; !r.comparesByIdentity(leftType) || !r.comparesByIdentity(rightType) {
			return false
		}
	} else {
		leftType, rightType = r.nativeType("str"), r.nativeType("str")
	}
	return r.expand(v, func(x *expansion) {
		x.guardType(x.classTest(left, r.classesOf(leftType)...))
		x.guardType(x.classTest(right, r.classesOf(rightType)...))
		equal := x.Emit(test, left, right)
		if comparison == ir.NotEqual {
			equal = x.Emit(ir.Not, equal)
		}
		x.giveTruth(equal)
	})
}

// same is equality for all but floats, of which a NaN is the same as itself.
func (r *rewriter) same(v *ir.Value) bool {
	left, right := numericOf(r.guessArg(v, 0)), numericOf(r.guessArg(v, 1))
	return left.isInteger() && right.isInteger() && r.compareNumbers(v, ir.Equal) || r.equality(v, ir.Equal)
}

func (r *rewriter) truth(v *ir.Value) bool {
	operand, likely := v.Args[0], r.guessArg(v, 0)
	if !likely.isPrecise() && r.lastChance && v.Fallbacks == 0 {
		return r.expand(v, func(x *expansion) {
			x.expect = ir.Either
			x.guardNative(operand, "bool")
			x.give(x.Is(operand, ir.True))
		})
	}
	return r.dispatch(v, operand, likely, func(c *class) form {
		switch c.Native {
		case "NoneType":
			return form{false, func(x *expansion) { x.give(x.Const(ir.RawTruth(false))) }}
		case "bool":
			return form{c, func(x *expansion) { x.give(x.Is(operand, ir.True)) }}
		case "int":
			return form{c, func(x *expansion) { x.give(x.Emit(ir.Not, x.Is(operand, ir.Int(0)))) }}
		case "float":
			return form{c, func(x *expansion) { x.give(x.floatTest(ir.NotEqual, x.Emit(ir.UnboxFloat, operand))) }}
		}
		if !slices.ContainsFunc([]string{"__bool__", "__len__"}, c.overrides) {
			return form{true, func(x *expansion) { x.give(x.Const(ir.RawTruth(true))) }}
		}
		if target := r.method(c, "__bool__"); target != nil && acceptsPositional(target.source, 1) {
			return form{target, func(x *expansion) { x.give(x.Emit(ir.BoolResult, x.invoke(target, nil, operand))) }}
		}
		if target := r.method(c, "__len__"); target != nil && !c.overrides("__bool__") && acceptsPositional(target.source, 1) {
			return form{target, func(x *expansion) {
				length := x.Emit(ir.BoxInt, x.Emit(ir.LenResult, x.invoke(target, nil, operand)))
				x.give(x.smallTest(length, ir.NotEqual, x.Const(ir.Int(0))))
			}}
		}
		return form{}
	})
}
