package lower

import (
	"slices"
	"strings"

	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

func (b *builder) classDef(s *syntax.ClassDef) {
	record := b.Facts.Records[s]
	var replaced syntax.Expr
	if record != nil {
		replaced = record.Decorator
	}
	decorators := b.evaluateDecorators(s.Decorators, replaced)
	fields := b.declaredFields(s, record)
	body := &classBody{Class: &ir.Class{Native: b.nativeClassName(s), Fields: fields.names}, syntax: s}
	var typeParams *ir.Value
	if len(s.TypeParams) > 0 && !b.Library {
		typeParams = b.typeParameters(s.TypeParams)
	}
	bases := b.bases(body, record)
	if typeParams != nil {
		bases = b.callMethod(b.importModule(genericModule), "with_generic_base", bases, typeParams)
	}
	keywords := b.keywordDict(b.none(), s.Keywords)
	for _, keyword := range s.Keywords {
		if keyword.Name.Text == "metaclass" || keyword.Name.Text == "" {
			body.Metaclass = b.globalPath(keyword.Value)
		}
	}
	isHosted := b.hasHostedDecorator(s, record)
	if isHosted {
		body.Metaclass = "?"
	}

	own, symbol := b.Scopes.ScopeOf(s), b.symbolOf(s.Name)
	if body.self = own.ClassCell; body.self == nil {
		body.self = &scope.Symbol{Name: "__class__", Scope: &scope.Scope{Kind: scope.TypeParams}}
	}
	outerPrefix := b.prefix
	if symbol.Scope.Kind == scope.Module {
		b.prefix = ""
	}
	class := b.prepareClass(body, fields)
	if len(decorators) == 0 && b.scope == b.Scopes.Module && b.once && b.isDefinition(symbol) && runsNoMethod(s) {
		defer func(wasBound bool) { b.bound[symbol] = wasBound }(b.bound[symbol])
		b.bound[symbol] = true
	}
	b.prefix += s.Name.Text + "."
	var namespace *ir.Value
	b.within(own, func() {
		b.class = body
		body.add("__classcell__", class)
		b.beginEnumBody(bases)
		b.classStatements()
		if b.annotateClass(); typeParams != nil {
			b.setMember(ir.Member{Name: "__type_params__"}, typeParams)
		}
		b.generateMembers(record, bases)
		namespace = b.namespace()
	})
	b.prefix = outerPrefix
	if hook := own.Lookup("__prepare__"); hook != nil && !b.Library {
		b.unsupported(hook.Bindings[0], "a metaclass with __prepare__")
	}
	b.at(s.Name)
	var built *ir.Value
	if isHosted {
		built = b.callMethod(b.importModule(ir.BridgeModule), "build_class", b.Str(s.Name.Text), bases, namespace, keywords)
	} else {
		built = b.Emit(ir.BuildClass, b.Str(s.Name.Text), bases, namespace, keywords)
	}
	if body.Symbol != "" && body.Metaclass == "" {
		b.Emit(ir.ExpectSame, built, class)
		built = class
	}
	b.storeName(s.Name, b.decorate(decorators, built))
}

// runsNoMethod reports whether a class statement reads its own name, and can run its methods, only after it has ended.
func runsNoMethod(s *syntax.ClassDef) bool {
	isQuiet, deferred := len(s.Bases)+len(s.Keywords) == 0, map[syntax.Node]bool{s.Name: true}
	syntax.Inspect(s, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FunctionDef:
			deferred[node.Returns] = true
			for _, statement := range node.Body {
				deferred[statement] = true
			}
		case *syntax.Param:
			deferred[node.Annotation] = true
		case *syntax.AnnAssign:
			deferred[node.Annotation] = true
		case *syntax.Name:
			isQuiet = isQuiet && (deferred[node] || node.Text != s.Name.Text)
		case *syntax.Call:
			isQuiet = isQuiet && deferred[node]
		}
		return isQuiet && !deferred[node]
	})
	return isQuiet
}

func (b *builder) prepareClass(body *classBody, fields *fieldList) *ir.Value {
	qualifiedName, flags := b.prefix+body.syntax.Name.Text, int64(fields.early)<<ir.EarlyFieldsShift|int64(fields.initial)<<ir.InitialFieldsShift
	if b.Library {
		flags |= ir.LibraryClass
	}
	if len(body.syntax.TypeParams) > 0 {
		flags |= ir.GenericClass
	}
	if b.inBuiltins() {
		flags |= ir.ClosedClass | ir.BuiltinClass
	}
	if b.callsDataclass {
		flags, body.Bases = flags|ir.OpenClass, []string{"?"}
	}
	if b.once {
		if body.Symbol = b.newSymbol(qualifiedName); body.Native != "" {
			body.Symbol = ir.NativeSymbol(body.Native)
		}
		b.module.Classes = append(b.module.Classes, body.Class)
		b.staticClasses[body.self] = &ir.Constant{Kind: ir.ClassConst, Text: body.Symbol}
	}
	class := b.EmitNamed(ir.PrepareClass, body.Symbol, b.Str(qualifiedName), b.Const(ir.StrTuple(body.Fields)), b.Raw(flags))
	if b.once {
		return b.Const(b.staticClasses[body.self])
	}
	b.Store(b.slot(body.self), class)
	return class
}

func (b *builder) classStatements() {
	body := b.class
	if b.inBuiltins() {
		body.add("__module__", b.Str("builtins"))
	} else {
		body.add("__module__", b.loadGlobal("__name__"))
	}
	body.add("__doc__", b.Const(b.docstring(body.syntax.Body)))
	for _, body.statement = range body.syntax.Body {
		b.statement(body.statement)
		b.describeAssignment(body.statement)
	}
}

func (b *builder) namespace() *ir.Value {
	names, values := b.class.names, b.class.values
	for _, symbol := range b.scope.Symbols {
		names, values = append(names, symbol.Name), append(values, b.Load(b.slot(symbol)))
	}
	return b.Emit(ir.Namespace, append([]*ir.Value{b.Const(ir.StrTuple(names))}, values...)...)
}

func unsubscripted(e syntax.Expr) syntax.Expr {
	if subscript, ok := e.(*syntax.Subscript); ok {
		return subscript.Value
	}
	return e
}

func (l *lowerer) isCheckerOnlyBase(base syntax.Expr) bool {
	name := l.qualifiedName(unsubscripted(base))
	return name == "_native.Virtual" || l.Library && name == "typing.Generic" || l.inBuiltins() && name == "typing.Protocol"
}

func (b *builder) bases(body *classBody, record *facts.Record) *ir.Value {
	switch {
	case record != nil && record.Kind == facts.NamedTuple:
		body.Bases = []string{ir.NativeSymbol("tuple")}
		return b.Tuple(b.Const(ir.NativeClass("tuple")))
	case record != nil && record.Kind == facts.TypedDict:
		body.Bases = []string{"?"}
		bases := b.exprs(body.syntax.Bases)
		return b.callMethod(b.importModule("typing"), "_typed_dict_bases", bases...)
	}
	written := slices.DeleteFunc(slices.Clone(body.syntax.Bases), b.isCheckerOnlyBase)
	for i, base := range written {
		if b.Library { // its type arguments are for the checker
			written[i] = unsubscripted(base)
		}
		body.Bases = append(body.Bases, b.basePath(unsubscripted(base)))
	}
	return b.tupleDisplay(written)
}

// basePath sees through typing's aliases, which are no classes when the program runs.
func (b *builder) basePath(base syntax.Expr) string {
	if name, ok := strings.CutPrefix(b.qualifiedName(base), "typing."); ok {
		switch name {
		case "Dict", "FrozenSet", "List", "Set", "Tuple":
			return ir.Qualify("builtins", strings.ToLower(name))
		case "DefaultDict", "Deque":
			return ir.Qualify("collections", strings.ToLower(name))
		case "Counter", "OrderedDict":
			return ir.Qualify("collections", name)
		case "Collection", "Container", "Hashable", "Iterable", "Iterator", "Mapping", "MutableMapping", "MutableSequence",
			"MutableSet", "Reversible", "Sequence", "Sized":
			return ir.Qualify("collections.abc", name)
		}
	}
	return b.globalPath(base)
}

// globalPath returns a dotted name that starts at a global or a builtin, or else "?".
func (b *builder) globalPath(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.Name:
		if symbol := b.symbolOf(e); symbol == nil {
			return ir.Qualify("builtins", e.Text)
		} else if symbol.Scope.Kind == scope.Module {
			return ir.Qualify(b.Name, symbol.Name)
		}
	case *syntax.Attribute:
		if base := b.globalPath(e.Value); base != "?" {
			return base + "." + e.Attr.Text
		}
	}
	return "?"
}
