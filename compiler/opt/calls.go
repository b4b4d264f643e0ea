package opt

import (
	"slices"

	"rules_ppy/compiler/ir"
)

// Sources of a parameter other than an argument.
const (
	fromDefault = -1
	fromExtras  = -2
)

// fromUser is the Int of a call that a user wrote, and whose arguments are so not MISSING. The Int
// of a CallDirect has a bit for each parameter that got such an argument.
const fromUser = 1

// binding says which argument each parameter gets.
type binding struct {
	sources       []int
	extraKeywords []int // indexes into the keywords
}

// bind matches arguments, the last of which have keywords, with parameters. It gives nil if they
// do not fit, which is left to raise at run time.
func bind(f *ir.Func, count int, keywords []*ir.Constant) *binding {
	positional, named := count-len(keywords), f.Positional+f.KeywordOnly
	if positional > f.Positional && (!f.VarPositional || positional-f.Positional > ir.MaxTupleItems) {
		return nil
	}
	b := &binding{sources: make([]int, len(f.Params))}
	for i := range b.sources {
		switch {
		case i >= named:
			b.sources[i] = fromExtras
		case i < min(positional, f.Positional):
			b.sources[i] = i
		default:
			b.sources[i] = fromDefault
		}
	}
	for k, keyword := range keywords {
		i := slices.IndexFunc(f.Params[f.PositionalOnly:named], func(param ir.Parameter) bool { return param.Name == keyword.Text })
		switch {
		case i >= 0 && b.sources[f.PositionalOnly+i] == fromDefault:
			b.sources[f.PositionalOnly+i] = positional + k
		case i < 0 && f.VarKeyword:
			b.extraKeywords = append(b.extraKeywords, k)
		default:
			return nil
		}
	}
	for i, source := range b.sources {
		if source == fromDefault && !f.Params[i].HasDefault {
			return nil
		}
	}
	return b
}

func acceptsPositional(f *ir.Func, count int) bool { return bind(f, count, nil) != nil }

// invoke calls a static function with arguments that fit it.
func (x *expansion) invoke(target *function, keywords []*ir.Constant, args ...*ir.Value) *ir.Value {
	return x.enter(target.source, x.Const(&ir.Constant{Kind: ir.FunctionConst, Text: target.source.Symbol}), keywords, args)
}

func (x *expansion) enter(f *ir.Func, object *ir.Value, keywords []*ir.Constant, args []*ir.Value) *ir.Value {
	b, positional := bind(f, len(args), keywords), len(args)-len(keywords)
	if callee := x.functions[f.Symbol]; !callee.module.Library && !x.v.Plain {
		x.prepare(callee) // for what it returns
	}
	params := []*ir.Value{object}
	for i, source := range b.sources {
		switch {
		case source >= 0:
			params = append(params, args[source])
		case source == fromDefault && f.Params[i].Default != nil:
			params = append(params, x.Const(f.Params[i].Default))
		case source == fromDefault:
			params = append(params, x.Emit(ir.Default, object, x.Raw(int64(i))))
		case f.VarKeyword && i == len(b.sources)-1:
			extra := x.Emit(ir.MakeDict)
			for _, k := range b.extraKeywords {
				x.Emit(ir.DictSet, extra, x.Const(keywords[k]), args[positional+k])
			}
			params = append(params, extra)
		default:
			params = append(params, x.Tuple(args[min(f.Positional, positional):positional]...))
		}
	}
	call := x.generic(ir.CallDirect, params...)
	for i, source := range b.sources {
		if source >= 0 && x.v.Int == fromUser && (x.v.Op == ir.Call || x.v.Op == ir.CallMethod) {
			call.Int |= 1 << i
		}
	}
	if call.Name = f.Symbol; x.v.Rep == ir.Word {
		call.Hint = x.v.Hint
	}
	return call
}

func (r *rewriter) callKnownFunction(v *ir.Value) bool {
	if v.Op == ir.CallMethod && v.Args[3].Is(ir.ModuleConst) {
		return r.expand(v, func(x *expansion) { x.give(x.callAttribute()) })
	}
	if v.Op != ir.Call {
		return false
	}
	callee, keywords, args := v.Args[0], v.Args[1].Const.Items, v.Args[2:]
	symbol := callee.Name
	if callee.Is(ir.FunctionConst) {
		symbol = callee.Const.Text
	} else if callee.Op != ir.MakeFunction {
		return false
	}
	f := r.functions[symbol].source
	return bind(f, len(args), keywords) != nil && r.expand(v, func(x *expansion) { x.give(x.enter(f, callee, keywords, args)) })
}

// callAttribute does a CallMethod whose name is known to be no method of the receiver's class.
func (x *expansion) callAttribute() *ir.Value {
	callee, name, keywords, receiver := x.v.Args[0], x.v.Args[1], x.v.Args[2], x.v.Args[3]
	if callee.Is(ir.MissingConst) {
		callee = x.generic(ir.GetAttribute, receiver, name)
	}
	call := x.generic(ir.Call, append([]*ir.Value{callee, keywords}, x.v.Args[4:]...)...)
	call.Hint, call.Int = x.v.Hint, x.v.Int
	return call
}

func (r *rewriter) apply(v *ir.Value) bool {
	tuple := v.Args[1]
	return tuple.Op == ir.MakeTuple && v.Args[2].Is(ir.NoneConst) && r.expand(v, func(x *expansion) {
		x.give(x.generic(ir.Call, append([]*ir.Value{v.Args[0], x.Const(ir.Null)}, tuple.Args[1:]...)...))
	})
}

// canAllocate reports whether instances can be made without the runtime's help.
func (c *class) canAllocate() bool {
	return slices.Contains(zeroedLayouts, c.layout) && len(c.fields) <= maxInlineFields && !c.overrides("__del__")
}

func (x *expansion) allocate(c *class, class *ir.Value) *ir.Value {
	if c.mayBeAbstract {
		x.Emit(ir.CheckConcrete, class)
	}
	args := []*ir.Value{class}
	for range c.fields {
		args = append(args, x.Const(ir.Null))
	}
	return x.EmitNamed(ir.NewObject, c.layout, args...)
}

func (r *rewriter) instanceNew(v *ir.Value) bool {
	c := r.constantClass(v.Args[0])
	return c != nil && c.canAllocate() && r.expand(v, func(x *expansion) { x.give(x.allocate(c, v.Args[0])) })
}

// callInstance enters the __call__ method of an object that is neither a function nor a class.
func (r *rewriter) callInstance(v *ir.Value) bool {
	keywords, args := v.Args[1].Const.Items, append([]*ir.Value{v.Args[0]}, v.Args[2:]...)
	return r.dispatch(v, v.Args[0], r.guessArg(v, 0), func(c *class) form {
		target := r.method(c, "__call__")
		if c.layout != "object" || target == nil || bind(target.source, len(args), keywords) == nil {
			return form{}
		}
		return form{target, func(x *expansion) { x.give(x.invoke(target, keywords, args...)) }}
	})
}

func (r *rewriter) construct(v *ir.Value) bool {
	class, keywords, args := v.Args[0], v.Args[1].Const.Items, v.Args[2:]
	c := r.constantClass(class)
	if v.Name != "" {
		return r.callClosure(v)
	}
	if c == nil {
		return r.callInstance(v)
	}
	if c.Native == "type" {
		return len(args) == 1 && len(keywords) == 0 && r.mutate(v, ir.TypeOf, args[0])
	}
	if c.metaclass != nil {
		if _, owner := lookup(c.metaclass.mro, "__call__"); owner.Native != "type" {
			call := r.method(c.metaclass, "__call__")
			return call != nil && bind(call.source, 1+len(args), keywords) != nil &&
				r.expand(v, func(x *expansion) { x.give(x.invoke(call, keywords, append([]*ir.Value{class}, args...)...)) })
		}
	}
	fits := func(target *function) bool { return target != nil && bind(target.source, 1+len(args), keywords) != nil }
	if member, _ := lookup(c.mro, "__new__"); c.overrides("__new__") {
		// The result's class decides whose __init__ runs, so this must be one that makes no other.
		target := r.functions[member.Func]
		isFaithful := target != nil && (target.module.Library || c.own("_fields") != nil && len(c.mro) == 3)
		return isFaithful && member.Kind == ir.StaticMember && fits(target) && !c.overrides("__init__") && c.layout != "type" &&
			r.expand(v, func(x *expansion) { x.give(x.invoke(target, keywords, append([]*ir.Value{class}, args...)...)) })
	}
	init := r.method(c, "__init__")
	return c.canAllocate() && fits(init) && r.expand(v, func(x *expansion) {
		object := x.allocate(c, class)
		result := x.invoke(init, keywords, append([]*ir.Value{object}, args...)...)
		result.Hint = nil
		x.Emit(ir.CheckInit, result)
		x.give(object)
	})
}
