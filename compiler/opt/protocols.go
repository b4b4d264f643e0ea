package opt

import (
	"slices"

	"rules_ppy/compiler/ir"
)

// callSpecial passes an operation's arguments to a special method of the first.
func (r *rewriter) callSpecial(v *ir.Value, name string, finish func(x *expansion, target *function, result *ir.Value)) bool {
	return r.dispatch(v, v.Args[0], r.guessArg(v, 0), func(c *class) form {
		target := r.method(c, name)
		if target == nil || !acceptsPositional(target.source, len(v.Args)) {
			return form{}
		}
		return form{target, func(x *expansion) { finish(x, target, x.invoke(target, nil, v.Args...)) }}
	})
}

var protocolMethods = map[*ir.Op]string{
	ir.Len: "__len__", ir.GetItem: "__getitem__", ir.SetItem: "__setitem__", ir.DeleteItem: "__delitem__",
	ir.Iter: "__iter__", ir.Contains: "__contains__",
}

func (r *rewriter) protocol(v *ir.Value) bool {
	return r.indexByDerived(v) || r.callSpecial(v, protocolMethods[v.Op], func(x *expansion, target *function, result *ir.Value) {
		switch {
		case v.Op == ir.Len:
			result = x.Emit(ir.LenResult, result)
		case v.Op == ir.Contains:
			result = x.Emit(ir.Truth, result)
		case v.Op == ir.Iter && !target.module.Library && !isGeneratorStarter(target.source):
			x.Emit(ir.CheckIterator, result)
		}
		x.give(result)
	})
}

func isGeneratorStarter(f *ir.Func) bool {
	return len(f.Blocks) == 1 && f.Blocks[0].Kind == ir.Return && f.Blocks[0].Control.Op == ir.MakeGenerator && !f.Async
}

const maxUnrolledItems = 8

func (r *rewriter) contains(v *ir.Value) bool {
	var items []*ir.Value
	switch container := v.Args[0]; {
	case container.Is(ir.TupleConst):
		for _, item := range container.Const.Items {
			items = append(items, r.f.Constant(item))
		}
	case container.Op == ir.MakeTuple && r.isOnly(r.provenArg(v, 0), "tuple"):
		items = container.Args[1:]
	}
	if len(items) == 0 || len(items) > maxUnrolledItems {
		return r.protocol(v)
	}
	return r.expand(v, func(x *expansion) {
		for _, item := range items {
			x.when(x.generic(ir.Same, item, v.Args[1]), ir.Either, func() { x.give(x.Const(ir.RawTruth(true))) })
		}
		x.give(x.Const(ir.RawTruth(false)))
	})
}

func (r *rewriter) step(v *ir.Value) bool {
	iterator := v.Args[0]
	return r.dispatch(v, iterator, r.guessArg(v, 0), func(c *class) form {
		if c.Native == "generator" {
			return form{c, func(x *expansion) { x.give(x.Emit(ir.GeneratorStep, iterator)) }}
		}
		first := slices.IndexFunc(c.mro, func(base *class) bool { return base.own("__step__") != nil || base.own("__next__") != nil })
		target := r.method(c, "__step__")
		if target == nil || c.mro[first].own("__step__") == nil {
			return form{}
		}
		return form{target, func(x *expansion) { x.give(x.invoke(target, nil, iterator)) }}
	})
}

func (r *rewriter) unpack(v *ir.Value) bool {
	tuple, likely := v.Args[0], r.guessArg(v, 0)
	if !likely.isPrecise() && r.lastChance && v.Fallbacks == 0 && v.Args[2].Const.Int < 0 {
		likely = r.nativeType("tuple")
		likely.kinds |= doubtful
	}
	return v.Args[2].Const.Int < 0 && r.dispatch(v, tuple, likely, func(c *class) form {
		if count := v.Args[1].Const.Int; c.Native == "list" && count > 0 && count <= maxUnrolledItems {
			return form{c, func(x *expansion) { x.give(x.listAsTuple(tuple, count)) }}
		}
		if _, owner := lookup(c.mro, "__iter__"); owner == nil || owner.Native != "tuple" {
			return form{}
		}
		return form{true, func(x *expansion) {
			x.insist(x.smallTest(x.Emit(ir.BoxInt, x.Emit(ir.TupleLength, tuple)), ir.Equal, x.Const(ir.Int(v.Args[1].Const.Int))))
			x.give(tuple)
		}}
	})
}

func (x *expansion) listAsTuple(list *ir.Value, count int64) *ir.Value {
	x.insist(x.smallTest(x.Emit(ir.BoxInt, x.Emit(ir.ListLength, list)), ir.Equal, x.Const(ir.Int(count))))
	items := make([]*ir.Value, count)
	for i := range items {
		items[i] = x.Emit(ir.ListItem, list, x.Raw(int64(i)))
	}
	return x.Tuple(items...)
}

func (r *rewriter) format(v *ir.Value) bool {
	operand, likely := v.Args[0], r.guessArg(v, 0)
	isPlain := v.Op == ir.ToStr || v.Args[1].Is(ir.StrConst) && v.Args[1].Const.Text == ""
	switch {
	case isPlain && r.isOnly(likely, "str") && likely.kinds&kNone == 0:
		return r.expand(v, func(x *expansion) {
			x.guardNative(operand, "str")
			x.give(operand)
		})
	case isPlain && v.Int == 1 && likely.only(kSmall):
		return r.expand(v, func(x *expansion) { x.give(x.asSmall(operand, smallNumeric)) })
	case v.Op == ir.Format && !isPlain && (likely.only(kSmall) || likely.only(kFloat) || r.isOnly(likely, "str")):
		return r.callSpecial(v, "__format__", func(x *expansion, _ *function, text *ir.Value) { x.give(text) })
	}
	return false
}

func (r *rewriter) expectLayout(v *ir.Value) bool {
	return r.expand(v, func(x *expansion) {
		x.insist(x.EmitNamed(ir.HasLayout, v.Name, v.Args[0]))
		x.give(nil)
	})
}

func (r *rewriter) checkBound(v *ir.Value) bool {
	return r.expand(v, func(x *expansion) {
		x.insist(x.isSet(v.Args[0]))
		x.give(nil)
	})
}

// isInstance tests for the known subclasses first. Any other is rare, so finding one is cold.
func (r *rewriter) isInstance(v *ir.Value) bool {
	subject, classes := v.Args[0], v.Args[1]
	var bases []*ir.Value
	switch {
	case classes.Is(ir.TupleConst):
		for _, item := range classes.Const.Items {
			bases = append(bases, r.f.Constant(item))
		}
	case classes.Op == ir.MakeTuple:
		bases = classes.Args[1:]
	default:
		bases = v.Args[1:]
	}
	if r.defined["__class__"] || len(bases) > maxUnrolledItems || slices.ContainsFunc(bases, func(base *ir.Value) bool { return r.constantClass(base.Source()) == nil }) {
		return false
	}
	return v.Fallbacks == 0 && r.expand(v, func(x *expansion) {
		yes := func() { x.give(x.Const(ir.RawTruth(true))) }
		isCustom := false
		for _, base := range bases {
			c := r.constantClass(base.Source())
			isCustom = isCustom || c.metaclass != nil || c.mayBeAbstract
			if family := r.instancesOf(c); family != nil && c.Native != "object" {
				x.when(x.classTest(subject, family...), ir.Either, yes)
			}
		}
		if isCustom {
			x.fallBack()
			return
		}
		for _, base := range bases {
			derived, c := x.Emit(ir.IsDerived, subject, base), r.constantClass(base.Source())
			if !c.module.Library && r.instancesOf(c) != nil {
				derived.Int = 1
			}
			expect := ir.ExpectFalse
			if c.module.Library && (c.layout == "object" || c.layout == "BaseException" || c.layout == "type") || r.instancesOf(c) == nil {
				expect = ir.Either
			}
			x.when(derived, expect, yes)
		}
		x.give(x.Const(ir.RawTruth(false)))
	})
}

// instancesOf lists the classes that a test for a class should try first, or nil if they are many.
func (p *Program) instancesOf(c *class) []*class {
	switch {
	case c.Native == "int":
		return []*class{c, p.classes[ir.NativeSymbol("bool")]}
	case len(c.family) > maxClassSet:
		return nil
	}
	return c.family
}
