package lower

import (
	"slices"
	"strings"

	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

func (b *builder) generateMembers(record *facts.Record, bases *ir.Value) {
	switch {
	case record == nil:
	case record.Kind == facts.Dataclass:
		b.dataclass(record, bases)
	case record.Kind == facts.NamedTuple:
		b.namedTuple(record)
	}
}

// defines reports whether the class body itself binds a name.
func (b *builder) defines(name string) bool { return b.class.member(name) != nil }

// setMember binds a name in the class, in place of anything that its body bound.
func (b *builder) setMember(member ir.Member, v *ir.Value) {
	if symbol := b.scope.Lookup(member.Name); symbol != nil {
		b.Store(b.slot(symbol), v)
	} else {
		b.class.add(member.Name, v)
	}
	if v.Op == ir.Const && member.Kind == ir.OtherMember {
		member.Kind, member.Value = ir.DataMember, v.Const
	}
	b.class.describe(member)
}

// defaultDocstring gives the class a __doc__ if its body has none.
func (b *builder) defaultDocstring(doc func() *ir.Value) {
	if !b.Library && b.docstring(b.class.syntax.Body) == ir.None {
		b.class.values[slices.Index(b.class.names, "__doc__")] = doc()
	}
}

// generated makes a method. Its body reaches the class through ownClass.
func (b *builder) generated(name string, kind ir.MemberKind, params []parameter, body func(b *builder, args []*ir.Value)) {
	b.generatedAs(name, name, kind, params, body)
}

// generatedAs makes a method that messages call by another name.
func (b *builder) generatedAs(name, shown string, kind ir.MemberKind, params []parameter, body func(b *builder, args []*ir.Value)) {
	own := &scope.Scope{Kind: scope.Function, Parent: b.scope, Free: []*scope.Symbol{b.class.self}}
	b.setMethod(name, kind, b.define(definition{name: shown, params: params, scope: own, body: body}))
}

func (b *builder) setMethod(name string, kind ir.MemberKind, function *ir.Value) {
	member := ir.Member{Name: name}
	if function.Op == ir.Const {
		member.Kind, member.Func = kind, function.Const.Text
	}
	if kind == ir.PropertyMember {
		function = b.callWith(b.Const(ir.NativeClass("property")), function)
	}
	b.setMember(member, function)
}

func (b *builder) ownClass() *ir.Value { return b.loadSymbol(b.own.Free[0]) }

// instanceParameter returns a parameter that holds an instance of the class being lowered.
func (b *builder) instanceParameter(name string) parameter {
	param := parameter{name: name, kind: syntax.PositionalOrKeyword}
	if b.class.Symbol != "" {
		param.hint = &facts.Hint{Class: b.class.Symbol}
	}
	return param
}

// borrowMethods gives the class the library's methods of these names, unless it has its own.
func (b *builder) borrowMethods(module *ir.Value, names ...string) {
	for _, name := range names {
		if !b.defines(name) {
			b.setMember(ir.Member{Name: name}, b.attribute(b.attribute(module, "_Methods"), name))
		}
	}
}

// writtenValue returns what the class body assigns to a field, and the expression, or nil.
func (b *builder) writtenValue(name string) (*ir.Value, syntax.Expr) {
	var written syntax.Expr
	for _, statement := range b.class.syntax.Body {
		if target, value := simpleAssignment(statement); target != nil && value != nil && b.mangled(target.Text) == name {
			written = value
		}
	}
	if written == nil {
		return nil, nil
	}
	if constant := constantOf(written); constant != nil {
		return b.Const(constant), written
	}
	return b.Load(b.slot(b.scope.Lookup(name))), written
}

func (b *builder) namedTuple(record *facts.Record) {
	module, defaults := b.importModule("_records"), b.Emit(ir.MakeDict)
	params := []parameter{{name: "_cls", kind: syntax.PositionalOrKeyword}}
	var names []string
	for i, field := range record.Fields {
		param := parameter{name: field.Name, kind: syntax.PositionalOrKeyword, hint: field.Hint}
		if param.defaultValue, _ = b.writtenValue(field.Name); param.defaultValue != nil {
			b.Emit(ir.DictSet, defaults, b.Str(field.Name), param.defaultValue)
		}
		params, names = append(params, param), append(names, field.Name)
		b.generated(field.Name, ir.PropertyMember, []parameter{b.instanceParameter("self")}, func(b *builder, args []*ir.Value) {
			b.EmitNamed(ir.ExpectLayout, "tuple", args[0])
			short := b.Func.NewBlock()
			length := b.Emit(ir.BoxInt, b.Emit(ir.TupleLength, args[0]))
			b.Require(b.Emit(ir.SmallCompare, length, b.Const(ir.Int(int64(i))), b.Raw(int64(ir.Greater))), short, ir.ExpectTrue)
			item := b.Emit(ir.TupleItem, args[0], b.Raw(int64(i)))
			item.Hint = field.Hint
			b.returnValue(item)
			b.Block = short
			b.throw(b.Const(ir.NativeClass("IndexError")), b.Const(ir.Missing))
		})
	}
	b.generated("__new__", ir.StaticMember, params, func(b *builder, args []*ir.Value) {
		if len(args) == 1 || len(args) > ir.MaxTupleItems {
			b.returnValue(b.callMethod(b.Const(ir.NativeClass("tuple")), "__new__", args[0], b.tupleOf(args[1:])))
			return
		}
		b.EmitNamed(ir.ExpectSubclass, "tuple", args[0])
		b.returnValue(b.Emit(ir.MakeTuple, args...))
	})
	b.defaultDocstring(func() *ir.Value {
		listed := strings.Join(names, ", ")
		if len(names) == 1 {
			listed += ","
		}
		return b.Str(b.class.syntax.Name.Text + "(" + listed + ")")
	})
	b.setMember(ir.Member{Name: "_fields"}, b.Const(ir.StrTuple(names)))
	b.setMember(ir.Member{Name: "__match_args__"}, b.Const(ir.StrTuple(names)))
	b.setMember(ir.Member{Name: "__slots__"}, b.Tuple())
	b.setMember(ir.Member{Name: "_field_defaults"}, defaults)
	b.setMember(ir.Member{Name: "_make"}, b.callWith(b.Const(ir.NativeClass("classmethod")), b.attribute(module, "make")))
	b.namedTupleReplace(record)
	b.borrowMethods(module, "__repr__", "__replace__", "_asdict", "__getnewargs__")
}
