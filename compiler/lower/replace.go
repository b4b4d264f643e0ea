package lower

import (
	"slices"

	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/syntax"
)

// replaceMethod is what dataclasses.replace calls when its keywords are written out. With a
// parameter per field, a copy needs no dict and no attribute found by a computed name.
const replaceMethod = "__replace_fields__"

// replaceCall lowers dataclasses.replace(x, field=value).
func (b *builder) replaceCall(e *syntax.Call) *ir.Value {
	b.expr(e.Func)
	names, args := b.arguments(e)
	b.noteCallSite(e)
	b.callMethod(b.moduleValue("dataclasses"), "_require_instance", args[0])
	return b.op(ir.CallMethod, append([]*ir.Value{b.Const(ir.Missing), b.Str(replaceMethod), names}, args...)...)
}

// changeParameters returns self, then an optional keyword per field.
func (b *builder) changeParameters(fields []facts.Field) []parameter {
	params := []parameter{b.instanceParameter("__record__")}
	params[0].kind = syntax.PositionalOnly
	for _, field := range fields {
		params = append(params, parameter{name: field.Name, kind: syntax.KeywordOnly, defaultValue: b.Const(ir.Missing)})
	}
	return params
}

// changedValues returns each field's new value or else its old one, given the arguments of changeParameters.
func (b *builder) changedValues(fields []facts.Field, args []*ir.Value) []*ir.Value {
	values := make([]*ir.Value, len(fields))
	for i, field := range fields {
		values[i] = b.orElse(args[i+1], ir.Missing, func() *ir.Value { return b.fieldValue(args[0], field) })
	}
	return values
}

func (b *builder) dataclassReplace(record *facts.Record, module *ir.Value) {
	if len(record.Fields) == 0 || slices.ContainsFunc(record.Fields, func(field facts.Field) bool { return !field.Init || field.InitVar }) {
		b.setMember(ir.Member{Name: replaceMethod}, b.attribute(b.attribute(module, "_Methods"), "__replace__"))
		return
	}
	names := make([]string, len(record.Fields))
	for i, field := range record.Fields {
		names[i] = field.Name
	}
	// An unknown keyword is the constructor's complaint in CPython, so the method goes by its name.
	b.generatedAs(replaceMethod, "__init__", ir.MethodMember, b.changeParameters(record.Fields), func(b *builder, args []*ir.Value) {
		class, values := b.Emit(ir.TypeOf, args[0]), b.changedValues(record.Fields, args)
		construct := func(class *ir.Value) {
			b.returnValue(b.op(ir.Call, append([]*ir.Value{class, b.Const(ir.StrTuple(names))}, values...)...))
		}
		b.when(b.Emit(ir.Identical, class, b.ownClass()), func() { construct(b.ownClass()) })
		construct(class)
	})
}

func (b *builder) namedTupleReplace(record *facts.Record) {
	params := append(b.changeParameters(record.Fields), parameter{name: "__unknown__", kind: syntax.VarKeyword})
	b.generated("_replace", ir.MethodMember, params, func(b *builder, args []*ir.Value) {
		b.callMethod(b.moduleValue("_records"), "refuse_fields", args[len(args)-1])
		values := b.tupleOf(b.changedValues(record.Fields, args))
		b.returnValue(b.callMethod(b.Const(ir.NativeClass("tuple")), "__new__", b.Emit(ir.TypeOf, args[0]), values))
	})
}
