package check

import (
	"slices"
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

func (c *Checker) namedTupleMember(class *types.Class, name string) *types.Member {
	record := class.Record()
	if record == nil {
		return nil
	}
	switch name {
	case "__new__":
		member := method(name, class.Self(), fieldParams(record, false)...)
		member.Fixed.(*types.Callable).Def.Flags = types.StaticMethod
		return member
	case "_replace", "__replace__":
		return method(name, class.Self(), fieldParams(record, true)...)
	case "_make":
		member := method(name, class.Self(), types.Param{Name: "iterable", Type: c.abc("Iterable", types.Any)})
		member.Fixed.(*types.Callable).Def.Flags = types.ClassMethod
		return member
	case "_asdict":
		return method(name, c.builtin(dictClass, c.builtin(strClass), types.Any))
	case "_field_defaults":
		return variableMember(name, c.builtin(dictClass, c.builtin(strClass), types.Any))
	case "_fields", "__match_args__":
		return variableMember(name, c.fieldNames(record, 0))
	case "__iter__":
		var items types.Joiner
		for _, field := range record.Fields {
			items.Add(field.Type)
		}
		return method(name, c.abc("Iterator", items.Type()))
	}
	return nil
}

// constantText returns the value of an expression that is certain to be one string.
func (c *Checker) constantText(e syntax.Expr) (string, bool) {
	literal, ok := c.expr(e, nil).(*types.Literal)
	if !ok || literal.Kind != types.StrLiteral {
		return "", false
	}
	return literal.Text, true
}

// listedNames returns the names in a string, or in a list of names or of pairs; and the second
// half of each pair.
func (c *Checker) listedNames(e syntax.Expr) (names []string, values []syntax.Expr, ok bool) {
	elements, isList := binding.Elements(e)
	if dict, isDict := e.(*syntax.Dict); isDict && !slices.Contains(dict.Keys, nil) {
		elements, values, isList = dict.Keys, dict.Values, true
	}
	if !isList {
		text, ok := c.constantText(e)
		return strings.Fields(strings.ReplaceAll(text, ",", " ")), nil, ok
	}
	for _, element := range elements {
		if pair, _ := binding.Elements(element); len(pair) == 2 {
			element, values = pair[0], append(values, pair[1])
		}
		name, ok := c.constantText(element)
		if !ok {
			return nil, nil, false
		}
		names = append(names, name)
	}
	return names, values, values == nil || len(values) == len(names)
}

func (c *Checker) functionalNamedTuple(name string, call *syntax.Call, typed bool) types.Type {
	if len(call.Args) < 2 {
		return types.Unknown
	}
	names, annotations, ok := c.listedNames(call.Args[1])
	if !ok {
		return types.Unknown
	}
	defaults, _ := binding.Elements(keywordOf(call.Keywords, "defaults"))
	renames, _ := flagOf(call.Keywords, "rename")
	source := &synthetic{record: &types.Record{}, header: types.Header{Flags: types.NamedTuple, Bases: []*types.Instance{c.builtin(tupleClass, types.Unknown)}}}
	for i, fieldName := range names {
		field := types.Field{Name: fieldName, Type: types.Unknown}
		if strings.HasPrefix(fieldName, "_") || pythonKeywords[fieldName] || source.record.Field(fieldName) != nil {
			if field.Name = describe("_%d", i); !renames {
				c.errorf(call.Args[1], diag.InvalidDeclaration, "`%s` cannot be the name of a field here", fieldName)
			}
		}
		if typed && annotations != nil {
			field.Type = c.typeExpr(annotations[i])
		}
		if i >= len(names)-len(defaults) {
			field.Flags = types.HasDefault
		}
		source.record.Fields = append(source.record.Fields, field)
		source.members = append(source.members, &types.Member{Name: field.Name, Flags: types.Annotated, Fixed: field.Type})
	}
	class := c.synthesize(name, c.module.Name, source)
	source.derived = func(name string) *types.Member { return c.namedTupleMember(class, name) }
	return c.classObject(class)
}

var pythonKeywords = setOf(`False None True and as assert async await break class continue def del elif else except finally
	for from global if import in is lambda nonlocal not or pass raise return try while with yield`)
