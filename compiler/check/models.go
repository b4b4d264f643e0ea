package check

import (
	"slices"
	"strings"

	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// A model is a dataclass-like class that validates and converts what it is given, as pydantic's do.
// A plugin says which classes are models, what their options mean, and which values convert.

var modelEffects = map[string]types.RecordOptions{
	"renames": types.AnyKeywords | types.AllOptional, "extra": types.AnyKeywords | types.AnyAttributes,
	"by_name": types.ByName, "converts": types.AnyValues, "rebuilds": types.AnyKeywords | types.AllOptional | types.AnyValues,
}

const modelOptions = types.Model | types.AnyKeywords | types.AllOptional | types.AnyAttributes | types.ByName | types.AnyValues

func (c *Checker) vouched(role, name string) bool {
	vouched, _ := c.config.Plugins.Vouches(role, name)
	return vouched
}

// vouchedCallee reports whether a plugin vouches in some role for a name, or for the callee of a call.
func (c *Checker) vouchedCallee(role string, e syntax.Expr) bool {
	if call, ok := e.(*syntax.Call); ok {
		e = call.Func
	}
	if !c.usesPackages && !c.hasPlugins() {
		return false
	}
	name := types.FullName(c.staticValue(e))
	return name != "" && c.vouched(role, name)
}

func (c *Checker) isModel(k *class) bool {
	return len(c.config.Plugins) > 0 && k.isDataclass() && k.decorator == nil && (slices.ContainsFunc(k.Header().MRO, func(ancestor *types.Instance) bool {
		return ancestor.Class.Foreign && c.vouched("model", ancestor.Class.FullName())
	}) || slices.ContainsFunc(k.def.Decorators, func(e syntax.Expr) bool { return c.vouchedCallee("model", e) }))
}

// completeModel applies to a dataclass's record what is special about a model.
func (c *Checker) completeModel(k *class, record *types.Record) {
	record.Options |= types.Model
	for _, ancestor := range k.Header().MRO {
		if inherited := ancestor.Class.Record(); inherited != nil {
			record.Options |= inherited.Options & modelOptions
		}
		if ancestor.Class.Foreign {
			record.Options |= c.effectOf(ancestor.Class.FullName(), nil)
		}
	}
	record.Fields = slices.DeleteFunc(record.Fields, func(field types.Field) bool { return strings.HasPrefix(field.Name, "_") })
	for _, keyword := range k.def.Keywords {
		record.Options |= c.effectOf(keyword.Name.Text, keyword.Value)
	}
	for _, decorator := range k.def.Decorators {
		record.Options |= c.optionsIn(decorator, nil, 0)
	}
	for _, statement := range k.def.Body {
		var field *types.Field
		if declaration, ok := statement.(*syntax.AnnAssign); ok {
			if name, ok := declaration.Target.(*syntax.Name); ok {
				field = record.Field(name.Text)
			}
		}
		record.Options |= c.optionsIn(statement, field, 0)
	}
}

// maxAliasDepth is how many aliases deep the options of a field are looked for.
const maxAliasDepth = 4

// optionsIn gathers the options that a piece of a model's body sets, as keywords, as keys of a dict, as
// variables of an inner class or by calling something. What an Annotated says of a field goes into it.
func (c *Checker) optionsIn(root syntax.Node, field *types.Field, depth int) (options types.RecordOptions) {
	syntax.Inspect(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FunctionDef:
			for _, decorator := range node.Decorators {
				options |= c.optionsIn(decorator, nil, depth)
			}
			return false
		case *syntax.Assign:
			if name, ok := node.Targets[0].(*syntax.Name); ok {
				options |= c.effectOf(name.Text, node.Value)
			}
		case *syntax.Dict:
			for i, key := range node.Keys {
				if text, ok := key.(*syntax.StrLit); ok {
					options |= c.effectOf(text.Value, node.Values[i])
				}
			}
		case *syntax.Call:
			options |= c.optionsOfCall(node, field)
		case *syntax.Name:
			if value := c.globalValue(node); value != nil && depth < maxAliasDepth {
				options |= c.optionsIn(value, field, depth+1)
			}
		}
		return true
	})
	return options
}

func (c *Checker) optionsOfCall(call *syntax.Call, field *types.Field) types.RecordOptions {
	callee := types.FullName(c.staticValue(call.Func))
	options := c.effectOf(callee, keywordOf(call.Keywords, "mode"))
	for _, keyword := range call.Keywords {
		options |= c.effectOf(keyword.Name.Text, keyword.Value)
	}
	if field != nil && c.vouched("field", callee) {
		given := keywordOf(call.Keywords, "default")
		if len(call.Args) > 0 {
			given = call.Args[0]
		}
		if isEllipsis(given) {
			field.Flags &^= types.HasDefault
		} else if given != nil || keywordOf(call.Keywords, "default_factory") != nil {
			field.Flags |= types.HasDefault
		}
		if alias, ok := keywordOf(call.Keywords, "alias").(*syntax.StrLit); ok {
			field.Alias = alias.Value
		}
	}
	return options
}

// globalValue returns the expression that a module's variable or alias is bound to, if there is just one.
func (c *Checker) globalValue(name *syntax.Name) syntax.Expr {
	symbol := c.symbolOf(name)
	if symbol == nil || symbol.Scope.Kind != scope.Module || len(symbol.Bindings) != 1 {
		return nil
	}
	switch statement := symbol.Bindings[0].(type) {
	case *syntax.Assign:
		return statement.Value
	case *syntax.AnnAssign:
		return statement.Value
	case *syntax.TypeAlias:
		return statement.Value
	}
	return nil
}

func (c *Checker) effectOf(name string, value syntax.Expr) types.RecordOptions {
	var constant any
	switch value := value.(type) {
	case *syntax.StrLit:
		constant = value.Value
	case *syntax.BoolLit:
		constant = value.Value
	}
	effect, _ := c.config.Plugins.Option(name, constant)
	return modelEffects[effect]
}

// modelInitializer adapts the __init__ of a dataclass to a model's options.
func modelInitializer(record *types.Record, init *types.Callable) {
	for _, field := range record.Fields {
		at := slices.IndexFunc(init.Params, func(param types.Param) bool { return param.Name == field.Alias })
		if at >= 0 && field.Alias != field.Name && record.Has(types.ByName) {
			init.Params[at].HasDefault = true
			init.Params = append(init.Params, types.Param{Name: field.Name, Type: field.Type, Kind: syntax.KeywordOnly, HasDefault: true})
		}
	}
	for i := range init.Params[1:] {
		init.Params[i+1].HasDefault = init.Params[i+1].HasDefault || record.Has(types.AllOptional)
	}
	if record.Has(types.AnyKeywords) {
		init.Params = append(init.Params, types.Param{Name: "others", Type: types.Any, Kind: syntax.VarKeyword})
	}
}

// modelRecord returns the record of a model, and nil for any other type.
func (c *Checker) modelRecord(t types.Type) *types.Record {
	if instance, ok := t.(*types.Instance); ok && len(c.config.Plugins) > 0 && !instance.Class.IsLoading() {
		if record := instance.Class.Record(); record != nil && record.Has(types.Model) {
			return record
		}
	}
	return nil
}

// convertsArguments drops the faults of a model's constructor that its validation may put right,
// and all of them where the program expects it to fail.
func (c *Checker) convertsArguments(signature *types.Callable, m *match) {
	if signature.Def == nil || signature.Def.Name != "__init__" {
		return
	}
	record := c.modelRecord(signature.Result)
	if record == nil {
		return
	}
	if c.expectsRefusal(m.call.node) {
		m.fault, m.faults = nil, nil
	}
	m.faults = slices.DeleteFunc(m.faults, func(f fault) bool { return c.converts(record, f.got, f.want) })
}

func (c *Checker) converts(record *types.Record, got, want types.Type) bool {
	accepted, _ := c.config.Plugins.Accepts("field", c.resolveKnown(want), c.settle(got))
	return accepted || record.Has(types.AnyValues)
}

// refusals holds the names under which programs catch a model's complaint.
var refusals = setOf("ValidationError ValueError Exception")

// expectsRefusal reports whether a node stands in a try or with statement that names such an
// exception, or in a lambda that is handed on to be tried.
func (c *Checker) expectsRefusal(at syntax.Node) (expects bool) {
	namesRefusal := func(root syntax.Node) {
		syntax.Inspect(root, func(node syntax.Node) bool {
			if name, ok := node.(*syntax.Name); ok && refusals[name.Text] {
				expects = true
			} else if attribute, ok := node.(*syntax.Attribute); ok && refusals[attribute.Attr.Text] {
				expects = true
			}
			return true
		})
	}
	syntax.Inspect(c.module.Tree, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Try:
			for _, handler := range node.Handlers {
				if handler.Type != nil && contains(node.Span, at) && at.Range().Start < node.Handlers[0].Start {
					namesRefusal(handler.Type)
				}
			}
		case *syntax.Keyword:
			_, isLambda := node.Value.(*syntax.Lambda)
			return !isLambda
		case *syntax.Lambda:
			expects = expects || len(node.Params) == 0 && contains(node.Span, at)
		case *syntax.With:
			for _, item := range node.Items {
				if contains(node.Span, at) {
					namesRefusal(item.Context)
				}
			}
		}
		return at != nil
	})
	return expects
}
