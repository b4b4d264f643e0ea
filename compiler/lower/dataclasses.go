package lower

import (
	"cmp"

	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

// dataclassField is a field with what its class body says of its default.
type dataclassField struct {
	facts.Field
	defaultValue *ir.Value
	factory      string // the name of a builtin, if that is the factory
	// isComputed says that only the running program knows what the class body gives: a value, a descriptor or a Field.
	isComputed bool
}

func (b *builder) dataclass(record *facts.Record, bases *ir.Value) {
	module := b.importModule("dataclasses")
	fields := make([]dataclassField, len(record.Fields))
	var specs []*ir.Value
	var matched []string
	for i, field := range record.Fields {
		if fields[i].Field = field; !field.Inherited {
			written, _ := b.writtenValue(field.Name)
			if written == nil {
				written = b.Const(ir.Missing)
			}
			spec := []*ir.Value{b.Str(field.Name), written}
			for _, flag := range []bool{field.KeywordOnly, field.InitVar, field.Init, field.Compare, field.Hash} {
				spec = append(spec, b.Const(ir.Bool(flag)))
			}
			specs = append(specs, b.Tuple(spec...))
		}
		if field.Init && !field.KeywordOnly {
			matched = append(matched, field.Name)
		}
	}
	table := b.callMethod(module, "_fields", bases, b.tupleOf(specs), cmp.Or(b.class.annotate, b.none()))
	for i := range fields {
		b.settleDefault(&fields[i], table)
	}
	b.setMember(ir.Member{Name: "__dataclass_fields__"}, table)
	if record.MatchArgs && !b.defines("__match_args__") {
		b.setMember(ir.Member{Name: "__match_args__"}, b.Const(ir.StrTuple(matched)))
	}
	if record.Slots {
		b.setMember(ir.Member{Name: "__slots__"}, b.Const(ir.StrTuple(b.class.Fields)))
	}
	if record.Init && !b.defines("__init__") {
		b.defaultDocstring(func() *ir.Value { return b.attribute(module, "_signature") })
	}
	if record.Init {
		b.dataclassInit(record, fields)
	}
	b.dataclassComparisons(record)
	b.dataclassReplace(record, module)
	b.borrowMethods(module, "__replace__")
	if record.Repr {
		b.borrowMethods(module, "__repr__")
	}
	if record.Frozen {
		b.borrowMethods(module, "__setattr__", "__delattr__")
	}
}

// settleDefault finds a field's default, and puts it in the class in place of a field(...) call.
func (b *builder) settleDefault(field *dataclassField, table *ir.Value) {
	given, written := b.writtenValue(field.Name)
	call, isSpecifier := written.(*syntax.Call)
	if isSpecifier = isSpecifier && b.qualifiedName(call.Func) == "dataclasses.field"; isSpecifier {
		written = nil
		for _, keyword := range call.Keywords {
			switch keyword.Name.Text {
			case "default":
				written = keyword.Value
			case "default_factory":
				if name, ok := keyword.Value.(*syntax.Name); ok && b.symbolOf(name) == nil {
					field.factory = name.Text
				}
			}
		}
	}
	if field.HasDefault {
		if constant := constantOf(written); constant != nil {
			field.defaultValue = b.Const(constant)
		} else if entry := b.op(ir.GetItem, table, b.Str(field.Name)); isSpecifier {
			field.defaultValue = b.attribute(entry, "default")
		} else {
			field.defaultValue, field.isComputed = b.callMethod(entry, scope.Mangle(scope.LibraryPrivate, "__fixed_default")), true
			if given != nil {
				b.Store(b.slot(b.scope.Lookup(field.Name)), b.callMethod(entry, scope.Mangle(scope.LibraryPrivate, "__class_attribute"), given))
			}
		}
	}
	switch {
	case isSpecifier && field.HasDefault:
		b.setMember(ir.Member{Name: field.Name}, field.defaultValue)
	case isSpecifier:
		b.Store(b.slot(b.scope.Lookup(field.Name)), b.Const(ir.Null))
		b.class.forget(field.Name)
	}
}

func (b *builder) dataclassInit(record *facts.Record, fields []dataclassField) {
	params := []parameter{b.instanceParameter("self")}
	position := map[string]int{}
	for _, field := range fields {
		if !field.Init {
			continue
		}
		if field.Name == "self" {
			params[0].name = "__dataclass_self__"
		}
		param := parameter{name: field.Name, kind: syntax.PositionalOrKeyword, hint: field.Hint, defaultValue: field.defaultValue}
		if field.KeywordOnly {
			param.kind = syntax.KeywordOnly
		}
		if field.HasFactory {
			param.defaultValue = b.Const(ir.Missing)
		}
		position[field.Name], params = len(params), append(params, param)
	}
	store := ir.SetAttribute
	if record.Frozen {
		store = ir.InitAttribute
	}
	if b.defines("__init__") {
		return
	}
	b.generated("__init__", ir.MethodMember, params, func(b *builder, args []*ir.Value) {
		var passedOn []*ir.Value
		for _, field := range fields {
			var v *ir.Value
			switch {
			case field.Init && field.HasFactory:
				v = b.orElse(args[position[field.Name]], ir.Missing, func() *ir.Value { return b.callFactory(field) })
			case field.Init && field.isComputed:
				v = b.orElse(args[position[field.Name]], ir.Missing, func() *ir.Value {
					return b.callWith(b.fieldOption(field, scope.Mangle(scope.LibraryPrivate, "__late_default")), b.ownClass())
				})
			case field.Init:
				v = args[position[field.Name]]
			case field.HasFactory:
				v = b.callFactory(field)
			case field.HasDefault && (record.Slots || field.InitVar):
				v = b.fieldOption(field, "default")
			default:
				continue
			}
			if field.InitVar {
				passedOn = append(passedOn, v)
			} else {
				b.op(store, args[0], b.Str(field.Name), v)
			}
		}
		if record.HasPostInit {
			b.callMethod(args[0], "__post_init__", passedOn...)
		}
	})
}

func (b *builder) fieldOption(field dataclassField, option string) *ir.Value {
	return b.attribute(b.op(ir.GetItem, b.attribute(b.ownClass(), "__dataclass_fields__"), b.Str(field.Name)), option)
}

func (b *builder) callFactory(field dataclassField) *ir.Value {
	if field.factory != "" {
		return b.callWith(b.builtin(field.factory))
	}
	return b.callWith(b.fieldOption(field, "default_factory"))
}

func (b *builder) fieldValue(object *ir.Value, field facts.Field) *ir.Value {
	v := b.attribute(object, field.Name)
	v.Hint = field.Hint
	return v
}

func (b *builder) dataclassComparisons(record *facts.Record) {
	var compared, hashed []facts.Field
	for _, field := range record.Fields {
		if field.Compare && !field.InitVar {
			compared = append(compared, field)
		}
		if field.Hash && !field.InitVar {
			hashed = append(hashed, field)
		}
	}
	if record.UnsafeHash || record.Eq && record.Frozen && !b.defines("__hash__") {
		b.generated("__hash__", ir.MethodMember, []parameter{b.instanceParameter("self")}, func(b *builder, args []*ir.Value) {
			values := make([]*ir.Value, len(hashed))
			for i, field := range hashed {
				values[i] = b.fieldValue(args[0], field)
			}
			b.returnValue(b.callWith(b.builtin("hash"), b.tupleOf(values)))
		})
	}
	if record.Eq && !b.defines("__eq__") {
		b.comparisonMethod(ir.Equal, func(b *builder, self, other *ir.Value) {
			b.when(b.Emit(ir.Identical, self, other), func() { b.returnValue(b.Const(ir.True)) })
			if len(compared) == 0 {
				b.returnValue(b.Const(ir.True))
				return
			}
			b.returnValue(b.firstFalse(len(compared), func(i int) *ir.Value {
				return b.compare(syntax.Eq, b.fieldValue(self, compared[i]), b.fieldValue(other, compared[i]))
			}))
		})
	}
	if !record.Order {
		return
	}
	for _, comparison := range []ir.Comparison{ir.Less, ir.LessOrEqual, ir.Greater, ir.GreaterOrEqual} {
		b.comparisonMethod(comparison, func(b *builder, self, other *ir.Value) {
			for _, field := range compared {
				left, right := b.fieldValue(self, field), b.fieldValue(other, field)
				b.when(b.Emit(ir.Not, b.op(ir.Same, left, right)), func() {
					b.returnValue(b.op(ir.Compare, left, right, b.Raw(int64(comparison))))
				})
			}
			b.returnValue(b.Const(ir.Bool(comparison.Holds(0, 0))))
		})
	}
}

// comparisonMethod generates a comparison of two instances of one class.
func (b *builder) comparisonMethod(comparison ir.Comparison, body func(b *builder, self, other *ir.Value)) {
	params := []parameter{b.instanceParameter("self"), b.instanceParameter("other")}
	b.generated("__"+comparison.Method()+"__", ir.MethodMember, params, func(b *builder, args []*ir.Value) {
		b.when(b.Emit(ir.Identical, b.Emit(ir.TypeOf, args[0]), b.Emit(ir.TypeOf, args[1])), func() { body(b, args[0], args[1]) })
		b.returnValue(b.Const(ir.NotImplemented))
	})
}
