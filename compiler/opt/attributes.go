package opt

import (
	"slices"

	"rules_ppy/compiler/ir"
)

// resolveGlobal turns a read of a module's variable into a constant or a plain load.
func (r *rewriter) resolveGlobal(v *ir.Value) bool {
	var g *global
	isBound := false
	switch v.Op {
	case ir.GetGlobal:
		g, isBound = r.globals[v.Name], v.Int == 1
	case ir.GetBuiltin:
		g = r.builtin(v.Args[0].Const.Text)
	case ir.GetAttribute, ir.ImportName, ir.LoadMethod:
		if !v.Args[0].Is(ir.ModuleConst) || !v.Args[1].Is(ir.StrConst) {
			return false
		}
		if g = r.globals[ir.Qualify(v.Args[0].Const.Text, v.Args[1].Const.Text)]; g == nil && v.Op != ir.ImportName {
			return r.fold(v, r.ModuleAttribute(v.Args[0].Const, v.Args[1].Const.Text))
		}
	}
	if g == nil || v.Op == ir.ImportName && !v.Args[2].Is(ir.NullConst) {
		return false
	}
	constant := r.constantOf(g)
	if constant != nil && (isBound || g.module.Library) {
		return r.fold(v, constant)
	}
	if !r.isWorthwhile(v) {
		return false
	}
	return r.expand(v, func(x *expansion) {
		load := x.EmitNamed(ir.LoadGlobal, ir.Qualify(g.module.Name, g.name))
		if r.isStable(g) {
			if load.Op = ir.LoadStable; isBound {
				load.Int = 1
			}
		}
		if v.Op == ir.GetGlobal && r.builtin(g.name) == nil {
			x.insist(x.isSet(load))
		} else {
			x.guard(x.isSet(load))
		}
		if constant != nil {
			load = x.Const(constant)
		}
		x.give(load)
	})
}

type fieldKey struct {
	layout  string
	index   int
	isFinal bool
}

// field returns where instances of a class keep a name, unless a property hides it.
func (c *class) field(name string) (key fieldKey, ok bool) {
	member, _ := lookup(c.mro, name)
	key = fieldKey{layout: c.layout, index: slices.Index(c.fields, name)}
	return key, key.index >= 0 && (member == nil || member.Kind != ir.PropertyMember)
}

// hasPlainAttributes reports whether reading an attribute follows object's rules.
func (c *class) hasPlainAttributes() bool {
	return !c.overrides("__getattribute__") && c.layout != "type" && c.Native != "module" && c.Native != "super"
}

func (r *rewriter) getAttribute(v *ir.Value) bool {
	object := v.Args[0]
	if !v.Args[1].Is(ir.StrConst) {
		return false
	}
	name := v.Args[1].Const.Text
	if c := r.constantClass(object); c != nil {
		return r.classAttribute(v, c, name)
	}
	return r.dispatch(v, object, r.guessOwner(v, 0, name), func(c *class) form {
		member, _ := lookup(c.mro, name)
		key, isField := c.field(name)
		key.isFinal = r.isFinalField(c, name)
		switch {
		case !c.hasPlainAttributes():
		case isField:
			mustRaise := v.Op == ir.GetAttribute && member == nil && !c.overrides("__getattr__") && (c.module.Library || !r.mayGainAttribute(name))
			return form{[2]any{key, mustRaise}, func(x *expansion) {
				field := x.accessField(ir.LoadField, name, key, object)
				if field.Hint = v.Hint; mustRaise {
					x.when(x.Is(field, ir.Null), ir.ExpectFalse, func() {
						x.Emit(ir.RefuseAttribute, v.Args...)
						x.Finish(ir.Unreachable, nil)
					})
				} else {
					x.Require(x.isSet(field), x.slowPath(), ir.ExpectTrue)
				}
				x.give(field)
			}}
		case member == nil:
		case member.Kind == ir.PropertyMember:
			getter := r.functions[member.Func]
			// A getter's AttributeError must reach __getattr__ or getattr's default.
			if acceptsPositional(getter.source, 1) && (isTupleGetter(getter.source) || v.Op == ir.GetAttribute && !c.overrides("__getattr__")) {
				return form{getter, func(x *expansion) { x.give(x.invoke(getter, nil, object)) }}
			}
		case member.Kind <= ir.DataMember && immediateKinds[c.Native] == 0:
			return form{c, func(x *expansion) {
				x.expect = ir.Either
				x.giveClassConstant(x.Const(&ir.Constant{Kind: ir.ClassConst, Text: c.Symbol}), true)
			}}
		}
		return form{}
	})
}

// mayGainAttribute reports whether the program might give a class an attribute of a name.
func (p *Program) mayGainAttribute(name string) bool {
	return p.assignsByName || p.assignedOnClasses[name]
}

// isTupleGetter reports whether a function is the getter of a named tuple's field.
func isTupleGetter(f *ir.Func) bool {
	return f.Blocks[0].Kind == ir.Check && f.Blocks[0].Control.Op == ir.ExpectLayout
}

func (x *expansion) giveClassConstant(class *ir.Value, throughInstance bool) {
	member := x.Emit(ir.ClassConstant, class, x.v.Args[1])
	if member.Hint = x.v.Hint; throughInstance {
		member.Int = 1
	}
	x.guard(x.isSet(member))
	x.give(member)
}

// classMember returns what a class gives a name, unless its metaclass has a say.
func (p *Program) classMember(c *class, name string) *ir.Member {
	metaclass := c.metaclass
	if metaclass == nil {
		metaclass = p.classes[ir.NativeSymbol("type")]
	}
	if hiding, _ := lookup(metaclass.mro, name); hiding != nil && (hiding.Kind == ir.PropertyMember || hiding.Kind == ir.OtherMember) {
		return nil
	}
	member, _ := lookup(c.mro, name)
	return member
}

func (r *rewriter) classAttribute(v *ir.Value, c *class, name string) bool {
	switch member := r.classMember(c, name); {
	case member == nil || v.Fallbacks > 0:
	case member.Kind == ir.MethodMember || member.Kind == ir.StaticMember:
		return r.fold(v, &ir.Constant{Kind: ir.FunctionConst, Text: member.Func})
	case member.Kind <= ir.DataMember && r.isEnumMember(v, c, name):
		return r.expand(v, func(x *expansion) {
			found := x.Emit(ir.EnumMember, v.Args...)
			x.guard(x.isSet(found))
			x.give(found)
		})
	case member.Kind <= ir.DataMember:
		return r.expand(v, func(x *expansion) { x.giveClassConstant(v.Args[0], false) })
	}
	return false
}

func (r *rewriter) setAttribute(v *ir.Value) bool {
	object, value := v.Args[0], v.Args[2]
	if !v.Args[1].Is(ir.StrConst) {
		return false
	}
	name := v.Args[1].Const.Text
	return r.dispatch(v, object, r.guessOwner(v, 0, name), func(c *class) form {
		member, _ := lookup(c.mro, name)
		key, isField := c.field(name)
		key.isFinal = r.isFinalField(c, name)
		switch {
		case v.Op == ir.SetAttribute && c.overrides("__setattr__"):
		case isField && (member == nil || member.Kind != ir.OtherMember):
			return form{key, func(x *expansion) { x.give(x.accessField(ir.StoreField, name, key, object, value)) }}
		case isField: // if the member is a descriptor, the field is never set
			return form{[1]any{key}, func(x *expansion) {
				x.expect = ir.Either
				x.guard(x.isSet(x.accessField(ir.LoadField, name, key, object)))
				x.give(x.accessField(ir.StoreField, name, key, object, value))
			}}
		case member != nil && member.Setter != "" && acceptsPositional(r.functions[member.Setter].source, 2):
			setter := r.functions[member.Setter]
			return form{setter, func(x *expansion) { x.give(x.invoke(setter, nil, object, value)) }}
		}
		return form{}
	})
}
