package check

import (
	"slices"
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

const dataclassDefaults = types.WithInit | types.WithRepr | types.WithEq | types.WithMatchArgs

var recordOptions = map[string]types.RecordOptions{
	"init": types.WithInit, "repr": types.WithRepr, "eq": types.WithEq, "order": types.WithOrder,
	"unsafe_hash": types.WithUnsafeHash, "match_args": types.WithMatchArgs, "slots": types.WithSlots,
	"frozen": types.Frozen, "kw_only": types.KeywordOnly,
}

var dataclassTransform = &types.Transform{Defaults: dataclassDefaults, Specifiers: []string{"dataclasses.field"}}

// withOptions applies the keywords that name an option, with a suffix, to options.
func (c *Checker) withOptions(options types.RecordOptions, keywords []*syntax.Keyword, suffix string) types.RecordOptions {
	for _, keyword := range keywords {
		option := recordOptions[strings.TrimSuffix(keyword.Name.Text, suffix)]
		if value, known := c.constantFlag(keyword); known && value {
			options |= option
		} else if known {
			options &^= option
		} else if option != 0 && !c.config.TypesOnly {
			c.errorf(keyword, diag.Unsupported, "`%s` must be written as True or False", keyword.Name.Text)
		}
	}
	return options
}

func (c *Checker) constantFlag(keyword *syntax.Keyword) (value, known bool) {
	return flagOf([]*syntax.Keyword{keyword}, keyword.Name.Text)
}

func keywordsOfDecorator(decorator syntax.Expr) []*syntax.Keyword {
	if call, ok := decorator.(*syntax.Call); ok {
		return call.Keywords
	}
	return nil
}

func (c *Checker) transformOf(decorator syntax.Expr) *types.Transform {
	keywords := keywordsOfDecorator(decorator)
	transform := &types.Transform{Defaults: c.withOptions(dataclassDefaults, keywords, "_default")}
	specifiers, _ := binding.Elements(keywordOf(keywords, "field_specifiers"))
	for _, specifier := range specifiers {
		transform.Specifiers = append(transform.Specifiers, types.FullName(c.staticValue(specifier)))
	}
	return transform
}

// noteDataclass finds out whether a decorator, base or metaclass makes a class a dataclass.
func (c *Checker) noteDataclass(k *class, header *types.Header) {
	for _, decorator := range k.def.Decorators {
		callee := decorator
		if call, ok := decorator.(*syntax.Call); ok {
			if callee = call.Func; c.decoratorName(call) == "functools.partial" && len(call.Args) == 1 {
				callee = call.Args[0]
			}
		}
		value := c.staticValue(callee)
		if types.KnownName(value) == "dataclasses.dataclass" {
			k.transform, k.decorator = dataclassTransform, decorator
		} else if def := types.DefOf(value); def != nil && def.Transform != nil {
			k.transform = def.Transform
		} else {
			continue
		}
		k.options = c.withOptions(k.transform.Defaults, keywordsOfDecorator(decorator), "")
		return
	}
	sources := header.MRO
	if header.Metaclass != nil {
		sources = slices.Concat(sources, []*types.Instance{header.Metaclass}, header.Metaclass.Class.Header().MRO)
	}
	for _, source := range sources {
		if k.transform = source.Class.Header().Transform; k.transform != nil {
			k.options = c.withOptions(k.transform.Defaults, k.def.Keywords, "")
			return
		}
	}
}

func (k *class) isDataclass() bool { k.Header(); return k.transform != nil }

// declaresNamedTuple reports whether NamedTuple itself is among the class's bases.
func (k *class) declaresNamedTuple() bool {
	return k.Is(types.NamedTuple) && !slices.ContainsFunc(k.Header().Bases, func(base *types.Instance) bool { return base.Class.Is(types.NamedTuple) })
}

// declarations returns the annotated names of the class body, in order.
func (k *class) declarations() (found []*syntax.AnnAssign) {
	k.checker.prepare(k.frame)
	var keys []binding.Key
	for _, symbol := range k.body.Symbols {
		if key := k.checker.variableOf(k.frame, symbol).declaration; key != 0 {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		found = append(found, k.frame.graph.Bindings[key].Node.(*syntax.AnnAssign))
	}
	return found
}

// LoadRecord gathers the fields of a dataclass, NamedTuple or TypedDict.
func (k *class) LoadRecord() *types.Record {
	c := k.checker
	if !k.isDataclass() && !k.Is(types.TypedDict) && !k.declaresNamedTuple() {
		return nil
	}
	defer c.leave(c.enterDeclaration(k.frame, k.body))
	if k.Is(types.TypedDict) {
		return c.typedDictRecord(k)
	}
	record := &types.Record{Options: k.options}
	for _, ancestor := range slices.Backward(k.Header().MRO) {
		if inherited := c.recordOf(ancestor); inherited != nil && ancestor.Class.Record() != nil && k.isDataclass() && !ancestor.Class.Is(types.NamedTuple) {
			for _, field := range inherited.Fields {
				field.Flags |= types.Inherited
				putField(record, field)
			}
		}
	}
	keywordOnly := record.Has(types.KeywordOnly)
	for _, declaration := range k.declarations() {
		declared := c.variableAnnotation(k.frame, k.body, declaration)
		field := types.Field{Name: c.mangled(declaration.Target.(*syntax.Name).Text), Type: declared.Type}
		switch {
		case declared.is(keywordsQualifier):
			keywordOnly = true
			continue
		case declared.is(classVarQualifier | aliasQualifier):
			record.Fields = slices.DeleteFunc(record.Fields, func(f types.Field) bool { return f.Name == field.Name })
			continue
		case declared.is(initVarQualifier):
			field.Flags |= types.InitVar
		}
		if field.Type == nil {
			field.Type = types.Widen(c.variableType(k.frame, k.body.Lookup(field.Name)))
		}
		if keywordOnly {
			field.Flags |= types.KeywordField
		}
		c.describeField(k, &field, declaration)
		putField(record, field)
	}
	if c.isModel(k) {
		c.completeModel(k, record)
	}
	return record
}

func putField(record *types.Record, field types.Field) {
	if existing := record.Field(field.Name); existing != nil {
		*existing = field
	} else {
		record.Fields = append(record.Fields, field)
	}
}

// isFieldSpecifier reports whether a value in a class body is a call such as dataclasses.field().
func (c *Checker) isFieldSpecifier(body *scope.Scope, value syntax.Node) bool {
	call, ok := value.(*syntax.Call)
	if !ok || !c.classAt(body).isDataclass() {
		return false
	}
	return slices.Contains(c.classAt(body).transform.Specifiers, types.FullName(c.staticValue(call.Func)))
}

// describeField reads a field's default, or the arguments of the call that describes it.
func (c *Checker) describeField(k *class, field *types.Field, declaration *syntax.AnnAssign) {
	if descriptor, ok := field.Type.(*types.Instance); ok && k.isDataclass() && descriptor.Class.Known == "" {
		if setter, ok := c.instanceMember(descriptor, descriptor, "__set__").(*types.Callable); ok && len(setter.Params) == 2 {
			field.Type = setter.Params[1].Type
		}
	}
	if !c.isFieldSpecifier(k.body, declaration.Value) {
		// The default is whatever the class has under that name, so a base may supply it.
		inherited := c.inheritedMember(k.Class, field.Name)
		if _, keys := k.definitions(field.Name); len(keys) > 1 || k.isDataclass() && inherited != nil && hasPlainDefault(inherited) {
			field.Flags |= types.HasDefault
		}
		return
	}
	call := declaration.Value.(*syntax.Call)
	if keywordOf(call.Keywords, "default") != nil || len(call.Args) > 0 && !isEllipsis(call.Args[0]) {
		field.Flags |= types.HasDefault
	}
	if keywordOf(call.Keywords, "default_factory") != nil || keywordOf(call.Keywords, "factory") != nil {
		field.Flags |= types.HasFactory
	}
	if alias, ok := keywordOf(call.Keywords, "alias").(*syntax.StrLit); ok {
		field.Alias = alias.Value
	}
	for name, flag := range map[string]types.FieldFlags{"init": types.NoInit, "repr": types.NoRepr, "compare": types.NoCompare} {
		if value, given := c.specifierFlag(call, name); given && !value {
			field.Flags |= flag
		}
	}
	if value, given := c.specifierFlag(call, "hash"); given && !value || !given && field.Is(types.NoCompare) {
		field.Flags |= types.NoHash
	}
	if value, given := c.specifierFlag(call, "kw_only"); given {
		if field.Flags &^= types.KeywordField; value {
			field.Flags |= types.KeywordField
		}
	}
	if converter := keywordOf(call.Keywords, "converter"); converter != nil {
		field.Input = c.converterInput(converter, field.Type)
	}
}

func hasPlainDefault(member *types.Member) bool {
	if record := member.Owner.Record(); record != nil && record.Field(member.Name) != nil {
		return record.Field(member.Name).Is(types.HasDefault) && !record.Has(types.WithSlots)
	}
	return member.Is(types.HasValue) && !member.Is(types.Method)
}

// specifierFlag returns a flag of a field: as it is passed, or as the specifier's signature implies.
func (c *Checker) specifierFlag(e *syntax.Call, name string) (value, given bool) {
	if written := keywordOf(e.Keywords, name); written != nil {
		_, none := written.(*syntax.NoneLit)
		if value, given = flagOf(e.Keywords, name); !given && !none && !c.config.TypesOnly {
			c.errorf(written, diag.Unsupported, "`%s` must be written as True or False", name)
		}
		return value, given
	}
	callee := c.staticValue(e.Func)
	if types.KnownName(callee) != "" {
		return false, false
	}
	defer c.leave(c.silence())
	for _, signature := range types.Signatures(callee) {
		k := &call{node: e, args: c.argumentsOfCall(e)}
		c.evaluateArguments(k)
		if m := c.matchSignature(signature, k, nil); !m.succeeded() {
			continue
		}
		for _, param := range signature.Params {
			if literal, ok := param.Type.(*types.Literal); ok && param.Name == name {
				return literal.Int == 1, true
			}
		}
		if fn := sourceOf(signature); fn != nil {
			for _, param := range fn.def.Params {
				if literal, ok := param.Default.(*syntax.BoolLit); ok && param.Name.Text == name {
					return literal.Value, true
				}
			}
		}
		break
	}
	return false, false
}

// converterInput returns what a field's converter can be called with.
func (c *Checker) converterInput(converter syntax.Expr, field types.Type) types.Type {
	callee := c.asCallee(c.expr(converter, nil))
	if object, ok := callee.(*types.ClassObject); ok {
		callee = c.constructorAsCallable(object)
	}
	var inputs types.Joiner
	for _, signature := range types.Signatures(callee) {
		input := &types.Var{Of: &types.TypeVar{Name: "input"}}
		if c.fits(signature, &types.Callable{Params: []types.Param{{Type: input}}, Result: field}) {
			inputs.Add(c.resolveKnown(input))
		}
	}
	if inputs.Type() == types.Never {
		return types.Unknown
	}
	return inputs.Type()
}

func (c *Checker) converterOf(member *types.Member) types.Type {
	if record := member.Owner.Record(); record != nil && record.Field(member.Name) != nil {
		return record.Field(member.Name).Input
	}
	return nil
}

// recordOf returns the fields of an instance's class, or of the nearest ancestor that has any,
// with its type arguments filled in; or nil.
func (c *Checker) recordOf(instance *types.Instance) *types.Record {
	record := instance.Class.Record()
	for _, ancestor := range instance.Class.Header().MRO {
		if record == nil && ancestor.Class.Record() != nil {
			record, instance = ancestor.Class.Record(), c.upcast(instance, ancestor.Class)
		}
	}
	params := instance.Class.Params()
	if record == nil || len(params) == 0 {
		return record
	}
	filled := &types.Record{Fields: slices.Clone(record.Fields), Options: record.Options, Extra: types.Substitute(record.Extra, params, instance.Args)}
	for i := range filled.Fields {
		filled.Fields[i].Type = types.Substitute(filled.Fields[i].Type, params, instance.Args)
	}
	return filled
}

var derivedNames = strings.Fields(`__init__ __new__ __match_args__ __lt__ __le__ __gt__ __ge__ __hash__ __dataclass_fields__
	__slots__ __replace__ _replace _asdict _fields _field_defaults _make __iter__`)

func appendDerivedNames(names []string, derive func(string) *types.Member) []string {
	for _, name := range derivedNames {
		if derive != nil && !slices.Contains(names, name) && derive(name) != nil {
			names = append(names, name)
		}
	}
	return names
}

// derivedMember returns a member that a decorator or a special base generates, or nil.
func (k *class) derivedMember(name string) *types.Member {
	c := k.checker
	switch {
	case k.IsLoading() || !slices.Contains(derivedNames, name):
		return nil
	case k.declaresNamedTuple():
		return c.namedTupleMember(k.Class, name)
	case k.isDataclass() && k.Record() != nil:
		if member := c.dataclassMember(k.Class, name); member != nil {
			return member
		}
	}
	if !slices.Contains(orderings, name) || len(k.def.Decorators) == 0 {
		return nil
	}
	defer c.leave(c.enter(k.frame, k.outer))
	if slices.ContainsFunc(k.def.Decorators, func(e syntax.Expr) bool { return c.decoratorName(e) == "functools.total_ordering" }) {
		return method(name, c.builtin(boolClass), types.Param{Name: "other", Type: types.Any})
	}
	return nil
}

var orderings = []string{"__lt__", "__le__", "__gt__", "__ge__"}

func variableMember(name string, t types.Type) *types.Member {
	return &types.Member{Name: name, Flags: types.Annotated | types.ClassVar | types.HasValue | types.Synthesized, Fixed: t}
}

// fieldParams returns a parameter for each field that __init__ takes.
func fieldParams(record *types.Record, optional bool) (params []types.Param) {
	for _, keywords := range [...]bool{false, true} {
		for _, field := range record.Fields {
			if field.Is(types.NoInit) || field.Is(types.KeywordField) != keywords {
				continue
			}
			param := types.Param{Name: field.Name, Type: field.Type, Kind: syntax.PositionalOrKeyword, HasDefault: optional || field.Is(types.HasDefault|types.HasFactory)}
			if field.Alias != "" {
				param.Name = field.Alias
			}
			if field.Input != nil {
				param.Type = field.Input
			}
			if keywords || optional {
				param.Kind = syntax.KeywordOnly
			}
			params = append(params, param)
		}
	}
	return params
}

func (c *Checker) fieldNames(record *types.Record, skipped types.FieldFlags) *types.Tuple {
	names := &types.Tuple{}
	for _, field := range record.Fields {
		if !field.Is(skipped) {
			names.Elems = append(names.Elems, explicit(c.strLiteral(field.Name)))
		}
	}
	return names
}

func (c *Checker) dataclassMember(class *types.Class, name string) *types.Member {
	record := class.Record()
	switch {
	case name == "__init__" && record.Has(types.WithInit):
		member := method(name, types.None, fieldParams(record, false)...)
		if class.Is(types.UnknownBase) {
			member.Fixed.(*types.Callable).Rest = types.Unknown
		} else if record.Has(types.Model) {
			modelInitializer(record, member.Fixed.(*types.Callable))
		}
		return member
	case name == "__replace__":
		return method(name, class.Self(), fieldParams(record, true)...)
	case name == "__match_args__" && record.Has(types.WithMatchArgs):
		return variableMember(name, c.fieldNames(record, types.KeywordField|types.NoInit))
	case slices.Contains(orderings, name) && record.Has(types.WithOrder):
		return method(name, c.builtin(boolClass), types.Param{Name: "other", Type: class.Generic()})
	case name == "__hash__" && record.Has(types.WithEq) && !record.Has(types.Frozen|types.WithUnsafeHash):
		return variableMember(name, types.None)
	case name == "__hash__" && record.Has(types.WithEq|types.WithUnsafeHash):
		return method(name, c.builtin(intClass))
	case name == "__dataclass_fields__":
		return variableMember(name, c.builtin(dictClass, c.builtin(strClass), types.Any))
	case name == "__slots__" && record.Has(types.WithSlots):
		return variableMember(name, types.TupleOf(c.builtin(strClass)))
	}
	return nil
}
