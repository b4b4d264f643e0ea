package check

import (
	"slices"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// typedDictOf returns the items of a TypedDict, and nil for other types.
func (c *Checker) typedDictOf(t types.Type) *types.Record {
	if instance, ok := c.bounded(t).(*types.Instance); ok && instance.Class.Is(types.TypedDict) {
		return c.recordOf(instance)
	}
	return nil
}

var typedDictKeySets = setOf("__required_keys__ __optional_keys__ __readonly_keys__ __mutable_keys__")

func itemField(name string, declared annotation, total bool) types.Field {
	field := types.Field{Name: name, Type: orUnknown(declared.Type)}
	if declared.is(notRequiredQualifier) || !total && !declared.is(requiredQualifier) {
		field.Flags |= types.NotRequired
	}
	if declared.is(readOnlyQualifier) {
		field.Flags |= types.ReadOnlyItem
	}
	return field
}

// applyTypedDictKeywords reads "closed" and "extra_items", and returns "total".
func (c *Checker) applyTypedDictKeywords(record *types.Record, keywords []*syntax.Keyword) (total bool) {
	total = true
	for _, keyword := range keywords {
		value, known := c.constantFlag(keyword)
		switch name := keyword.Name.Text; {
		case name == "extra_items":
			declared := c.annotation(keyword.Value, readOnlyQualifier)
			record.Extra, record.Options = declared.Type, 0
			if declared.Type == types.Never {
				record.Extra, record.Options = nil, types.Closed
			} else if declared.is(readOnlyQualifier) {
				record.Options = types.ReadOnlyExtra
			}
		case !known || name != "total" && name != "closed":
			c.errorf(keyword, diag.InvalidDeclaration, "a TypedDict takes `extra_items`, and `total` and `closed` as True or False")
		case name == "total":
			total = value
		case value:
			record.Extra, record.Options = nil, types.Closed
		case record.Extra != nil || record.Has(types.Closed):
			c.errorf(keyword, diag.InvalidDeclaration, "a TypedDict cannot allow items that its base does not")
		}
	}
	return total
}

func (c *Checker) typedDictRecord(k *class) *types.Record {
	record := &types.Record{}
	for _, base := range k.Header().Bases {
		if inherited := c.typedDictOf(base); inherited != nil {
			if inherited.Extra != nil || inherited.Has(types.Closed) {
				record.Extra, record.Options = inherited.Extra, inherited.Options
			}
			for _, field := range inherited.Fields {
				if field.Flags |= types.Inherited; record.Field(field.Name) == nil {
					putField(record, field)
				}
			}
		}
	}
	total := c.applyTypedDictKeywords(record, k.def.Keywords)
	for _, declaration := range k.declarations() {
		putField(record, itemField(declaration.Target.(*syntax.Name).Text, c.variableAnnotation(k.frame, k.body, declaration), total))
	}
	return record
}

func (c *Checker) functionalTypedDict(name string, call *syntax.Call) types.Type {
	source := &synthetic{header: types.Header{Flags: types.TypedDict, Bases: []*types.Instance{c.builtin(objectClass)}}}
	class := c.synthesize(name, c.module.Name, source)
	f, in := c.frame, c.scope
	source.load = func() *types.Record {
		defer c.leave(c.enterDeclaration(f, in))
		record := &types.Record{}
		total := c.applyTypedDictKeywords(record, call.Keywords)
		items, ok := call.Args[1].(*syntax.Dict)
		if !ok {
			c.errorf(call.Args[1], diag.InvalidDeclaration, "the items of a TypedDict are written as a dict display")
			return record
		}
		for i, key := range items.Keys {
			if text, ok := key.(*syntax.StrLit); ok {
				putField(record, itemField(text.Value, c.annotation(items.Values[i], itemQualifiers), total))
			} else {
				c.errorf(items.Values[i], diag.InvalidDeclaration, "the keys of a TypedDict are string literals")
			}
		}
		return record
	}
	return c.classObject(class)
}

// extraItem describes the keys that a TypedDict does not list.
func (c *Checker) extraItem(record *types.Record) *types.Field {
	switch {
	case record.Has(types.Closed):
		return &types.Field{Type: types.Never, Flags: types.NotRequired}
	case record.Extra == nil:
		return &types.Field{Type: c.builtin(objectClass), Flags: types.NotRequired | types.ReadOnlyItem}
	case record.Has(types.ReadOnlyExtra):
		return &types.Field{Type: record.Extra, Flags: types.NotRequired | types.ReadOnlyItem}
	}
	return &types.Field{Type: record.Extra, Flags: types.NotRequired}
}

func (c *Checker) itemFor(record *types.Record, key string) *types.Field {
	if field := record.Field(key); field != nil {
		return field
	}
	return c.extraItem(record)
}

func (c *Checker) itemFits(got, want *types.Field) bool {
	if got.Is(types.NotRequired) && !want.Is(types.NotRequired) {
		return false
	}
	if want.Is(types.ReadOnlyItem) {
		return c.assignable(got.Type, want.Type)
	}
	return !got.Is(types.ReadOnlyItem) && got.Is(types.NotRequired) == want.Is(types.NotRequired) && c.equivalent(got.Type, want.Type)
}

func (c *Checker) fitsTypedDict(got types.Type, want *types.Instance) bool {
	have, needed := c.typedDictOf(got), c.typedDictOf(want)
	if have == nil || needed == nil {
		return c.hasUnknownBase(got) || have != nil
	}
	return types.Equal(got, want) || c.assuming(got, want, func() bool {
		for _, field := range slices.Concat(needed.Fields, have.Fields) {
			if !c.itemFits(c.itemFor(have, field.Name), c.itemFor(needed, field.Name)) {
				return false
			}
		}
		return c.itemFits(c.extraItem(have), c.extraItem(needed))
	})
}

func (c *Checker) typedDictValues(record *types.Record) types.Type {
	values := types.Joiner{}
	values.Add(c.extraItem(record).Type)
	for _, field := range record.Fields {
		values.Add(field.Type)
	}
	return c.simplify(values.Type())
}

// asMapping returns the mapping whose methods a TypedDict has: a dict if nothing would be lost.
func (c *Checker) asMapping(record *types.Record) *types.Instance {
	extra := c.extraItem(record)
	if record.Extra != nil && !extra.Is(types.ReadOnlyItem) && !slices.ContainsFunc(record.Fields, func(f types.Field) bool { return !c.itemFits(&f, extra) }) {
		return c.builtin(dictClass, c.builtin(strClass), record.Extra)
	}
	return c.abc("Mapping", c.builtin(strClass), c.typedDictValues(record))
}

func (c *Checker) typedDictFitsMapping(got, want *types.Instance) bool {
	record := c.recordOf(got)
	return record == nil || c.assignable(c.asMapping(record), want)
}

// keywordsOf returns the parameters that **kwargs of an unpacked TypedDict stands for.
func (c *Checker) keywordsOf(t types.Type) (keywords []types.Param, others *types.Param) {
	record := c.typedDictOf(t)
	if record == nil {
		return nil, &types.Param{Kind: syntax.VarKeyword, Type: types.Unknown}
	}
	for _, field := range record.Fields {
		keywords = append(keywords, types.Param{Name: field.Name, Kind: syntax.KeywordOnly, Type: field.Type, HasDefault: field.Is(types.NotRequired)})
	}
	if record.Extra != nil {
		others = &types.Param{Kind: syntax.VarKeyword, Type: record.Extra}
	}
	return keywords, others
}

// typedDictMember returns a method of a TypedDict, bound.
func (c *Checker) typedDictMember(instance *types.Instance, name string) types.Type {
	record := c.recordOf(instance)
	if record == nil {
		return types.Unknown
	}
	var items []*types.Callable
	fallback := &types.TypeVar{Name: "Default"}
	add := func(result types.Type, params ...types.Type) {
		signature := &types.Callable{Result: result, Def: &types.Function{Name: name}}
		if slices.Contains(params, types.Type(fallback)) {
			signature.TypeParams = []*types.TypeVar{fallback}
		}
		for _, param := range params {
			signature.Params = append(signature.Params, types.Param{Type: param})
		}
		items = append(items, signature)
	}
	for _, field := range append(slices.Clone(record.Fields), *c.extraItem(record)) {
		var key types.Type = c.builtin(strClass)
		if field.Name != "" {
			key = explicit(c.strLiteral(field.Name))
		} else if name == "get" {
			field.Type = c.typedDictValues(record)
		}
		switch writable := !field.Is(types.ReadOnlyItem); {
		case name == "get":
			if field.Is(types.NotRequired) {
				add(types.Join(field.Type, types.None), key)
			} else {
				add(field.Type, key)
			}
			add(field.Type, key, field.Type)
			add(types.Join(field.Type, fallback), key, fallback)
		case name == "pop" && writable && field.Is(types.NotRequired):
			add(field.Type, key)
			add(types.Join(field.Type, fallback), key, fallback)
		case name == "setdefault" && writable:
			add(field.Type, key, field.Type)
		}
	}
	switch name {
	case "copy":
		add(instance)
	case "update", "__or__", "__ior__", "__ror__":
		part, result := c.partialTypedDict(instance, record, name != "__or__" && name != "__ror__"), types.Type(instance)
		if name == "update" {
			result = types.None
			items = append(items, &types.Callable{Params: []types.Param{{Kind: syntax.VarKeyword, Type: part, Unpacked: true}}, Result: result})
		}
		if add(result, part); name == "__or__" || name == "__ror__" {
			add(c.builtin(dictClass, c.builtin(strClass), c.builtin(objectClass)), c.builtin(dictClass, c.builtin(strClass), types.Any))
		}
	case "pop", "setdefault":
		add(types.Unknown, types.Never)
	case "get":
	default:
		mapping := c.asMapping(record)
		return c.instanceMember(mapping, mapping, name)
	}
	return types.Overloads(items)
}

// partialTypedDict returns the TypedDict that can be merged into another.
func (c *Checker) partialTypedDict(instance *types.Instance, record *types.Record, inPlace bool) *types.Instance {
	partial := &types.Record{Fields: slices.Clone(record.Fields)}
	for i := range partial.Fields {
		if field := &partial.Fields[i]; inPlace && field.Is(types.ReadOnlyItem) {
			field.Type = types.Never
		}
		partial.Fields[i].Flags = types.NotRequired | types.ReadOnlyItem
	}
	source := &synthetic{record: partial, header: types.Header{Flags: types.TypedDict, Bases: []*types.Instance{c.builtin(objectClass)}}}
	return c.synthesize("Partial["+instance.Class.Name+"]", instance.Class.Module, source).Of()
}

// itemsAt returns the items that an index may select. It reports an index that selects none.
func (c *Checker) itemsAt(at syntax.Node, owner types.Type, record *types.Record, index types.Type) (fields []*types.Field) {
	for _, key := range types.Members(index) {
		literal, ok := key.(*types.Literal)
		switch {
		case types.IsGradual(key):
			fields = append(fields, &types.Field{Type: key, Flags: types.NotRequired})
		case ok && record.Field(literal.Text) != nil:
			fields = append(fields, record.Field(literal.Text))
		case record.Extra != nil && c.isText(key):
			fields = append(fields, c.extraItem(record))
		case ok:
			c.errorf(at, diag.TypeMismatch, "%s has no key %s", owner, types.FormatValue(literal)).suggest(literal.Text, func() (names []string) {
				for _, field := range record.Fields {
					names = append(names, field.Name)
				}
				return names
			})
		default:
			c.errorf(at, diag.TypeMismatch, "a key of %s must be a string literal, not %s", owner, key).fallsBackTo(diag.LeftToRunTime)
		}
	}
	return fields
}

func (c *Checker) typedDictItem(at syntax.Node, instance *types.Instance, index types.Type) types.Type {
	record := c.recordOf(instance)
	if record == nil {
		return types.Unknown
	}
	var all types.Joiner
	fields := c.itemsAt(at, instance, record, index)
	for _, field := range fields {
		all.Add(field.Type)
	}
	if fields == nil {
		return types.Unknown
	}
	return all.Type()
}

func (c *Checker) storeTypedDictItem(key, at syntax.Node, instance *types.Instance, index, value types.Type) {
	for _, field := range c.itemsAt(key, instance, c.recordOf(instance), index) {
		if field.Is(types.ReadOnlyItem) {
			c.errorf(key, diag.ReadOnly, "this item of %s is read-only", instance)
		} else {
			c.expect(at, value, field.Type, diag.TypeMismatch, "%s is stored in an item that is declared as %s")
		}
	}
}

func (c *Checker) deleteTypedDictItem(key syntax.Node, owner types.Type, record *types.Record, index types.Type) {
	for _, field := range c.itemsAt(key, owner, record, index) {
		if field.Is(types.ReadOnlyItem) || !field.Is(types.NotRequired) {
			c.errorf(key, diag.ReadOnly, "this item of %s cannot be deleted", owner)
		}
	}
}

// typedDictDisplay returns the TypedDict that a dict display is expected to be, or nil.
func (c *Checker) typedDictDisplay(e *syntax.Dict, expected types.Type) types.Type {
	members := types.Members(expected)
	candidates := slices.DeleteFunc(slices.Clone(members), func(t types.Type) bool { return !isInstance(t) || c.typedDictOf(t) == nil })
	if len(candidates) == 0 {
		return nil
	}
	if len(types.Members(types.Without(expected, types.None))) > 1 {
		at := slices.IndexFunc(candidates, func(candidate types.Type) bool {
			return c.suits(nil, func([]types.Type, []types.Joiner) { c.checkItems(e, candidate) })
		})
		if at < 0 {
			return nil
		}
		candidates = candidates[at:]
	}
	c.checkItems(e, candidates[0])
	return candidates[0]
}

// typedDictCall returns the TypedDict that "dict(key=value, ...)" is expected to be, or nil.
func (c *Checker) typedDictCall(k *call) types.Type {
	if k.expected == nil || slices.ContainsFunc(k.args, func(arg argument) bool { return arg.name == "" }) {
		return nil
	}
	expected := types.Without(c.surface(k.expected), types.None)
	members := types.Members(expected)
	for _, member := range members {
		object := &types.ClassObject{Of: member}
		if isInstance(member) && c.typedDictOf(member) != nil && (len(members) == 1 || c.attempt(object, &call{args: slices.Clone(k.args)}) != nil) {
			return c.constructTypedDict(object, k)
		}
	}
	return nil
}

func (c *Checker) checkItems(e *syntax.Dict, want types.Type) {
	record := c.typedDictOf(want)
	given, vague := map[string]bool{}, false
	for i, key := range e.Keys {
		if key == nil {
			spread := c.typedDictOf(c.expr(e.Values[i], want))
			if vague = vague || spread == nil; spread != nil {
				for _, field := range spread.Fields {
					given[field.Name] = given[field.Name] || !field.Is(types.NotRequired)
				}
			}
			continue
		}
		fields := c.itemsAt(key, want, record, c.expr(key, nil))
		if len(fields) != 1 {
			c.expr(e.Values[i], nil)
			vague = true
			continue
		}
		given[fields[0].Name], vague = true, vague || types.IsGradual(fields[0].Type) && fields[0].Name == ""
		c.expect(e.Values[i], c.expr(e.Values[i], fields[0].Type), fields[0].Type, diag.TypeMismatch, "%s is given for an item that is declared as %s")
	}
	for _, field := range record.Fields {
		if !given[field.Name] && !field.Is(types.NotRequired) && !vague {
			c.errorf(e, diag.TypeMismatch, "%s needs the key \"%s\"", want, field.Name)
			return
		}
	}
}

func (c *Checker) constructTypedDict(object *types.ClassObject, k *call) types.Type {
	instance := c.nominal(object.Of)
	signature := &types.Callable{Def: &types.Function{Name: "__init__"}}
	if object.Bare {
		instance, signature.TypeParams = instance.Class.Generic(), instance.Class.Params()
	}
	signature.Result = instance
	keywords, others := c.keywordsOf(instance)
	if len(k.args) > 0 && k.args[0].name == "" && k.args[0].star == noStar {
		for i := range keywords {
			keywords[i].HasDefault = true
		}
		signature.Params = []types.Param{{Type: instance}}
	}
	if signature.Params = append(signature.Params, keywords...); others != nil {
		signature.Params = append(signature.Params, *others)
	}
	return c.callSignature(signature, k)
}
