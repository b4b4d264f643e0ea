package lower

import (
	"cmp"
	"slices"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

const genericModule = "_builtins.generic"

// textFormat asks an __annotate__ for the source text of each annotation, which only an interpreter can use.
const textFormat = 4

// annotation is one entry of an __annotations__.
type annotation struct {
	name  string
	value syntax.Expr
}

// deferred makes a function that evaluates some expressions when it is asked to. Scopes do not
// capture what only such expressions mention, so those variables are the defaults of further parameters.
func (b *builder) deferred(name string, params []parameter, mentions []syntax.Expr, body func(b *builder, args []*ir.Value)) *ir.Value {
	symbols, first := b.variablesIn(mentions), len(params)
	for _, symbol := range symbols {
		params = append(params, parameter{name: "." + symbol.Name, kind: syntax.KeywordOnly, defaultValue: b.variableForLater(symbol)})
	}
	own := &scope.Scope{Kind: scope.Function, Parent: b.scope, Private: b.scope.Private}
	return b.define(definition{name: name, params: params, scope: own, body: func(b *builder, args []*ir.Value) {
		for i, symbol := range symbols {
			v := args[first+i]
			if !b.inCell(symbol) {
				v = b.orElse(v, ir.Missing, func() *ir.Value { return b.Const(ir.Null) })
			}
			b.Store(b.slot(symbol), v)
		}
		body(b, args)
	}})
}

// variablesIn returns what some expressions read from around them, globals aside.
func (l *lowerer) variablesIn(list []syntax.Expr) (symbols []*scope.Symbol) {
	for _, e := range list {
		syntax.Inspect(e, func(node syntax.Node) bool {
			if name, ok := node.(*syntax.Name); ok {
				symbol := l.symbolOf(name)
				if symbol != nil && symbol.Scope.Kind != scope.Module && symbol.Scope.Node.Range().Start < e.Range().Start &&
					!slices.Contains(symbols, symbol) {
					symbols = append(symbols, symbol)
				}
			}
			return true
		})
	}
	return symbols
}

// variableForLater gives a variable's cell, or else its value or MISSING.
func (b *builder) variableForLater(symbol *scope.Symbol) *ir.Value {
	slot, isHere := b.slots[symbol]
	switch {
	case b.inCell(symbol) && isHere:
		return b.Load(slot)
	case b.inCell(symbol):
		return b.newCell()
	case b.class != nil && symbol == b.symbolOf(b.class.syntax.Name):
		return b.loadSymbol(b.class.self)
	}
	return b.orElse(b.Load(b.slot(symbol)), ir.Null, func() *ir.Value { return b.Const(ir.Missing) })
}

// lazily makes a function without parameters that evaluates an expression, or gives None for nil.
func (b *builder) lazily(e syntax.Expr) *ir.Value {
	if e == nil {
		return b.none()
	}
	return b.deferred("<type>", nil, []syntax.Expr{e}, func(b *builder, _ []*ir.Value) { b.returnValue(b.expr(e)) })
}

// annotate makes an __annotate__. Given a true format it gives the types, those in strings too.
// Given zero it gives them as __annotations__ does, where strings stay strings.
func (b *builder) annotate(annotations []annotation, within *scope.Scope) *ir.Value {
	var written, types, texts []syntax.Expr
	hasStrings := b.quotesAnnotations
	for _, entry := range annotations {
		written, types = append(written, entry.value), append(types, b.unquoted(entry.value, within))
		syntax.Inspect(entry.value, func(node syntax.Node) bool {
			_, isString := node.(*syntax.StrLit)
			hasStrings = hasStrings || isString
			return true
		})
		span := entry.value.Range()
		text := &syntax.StrLit{Base: syntax.Base{Span: span}, Value: b.File.Text[span.Start:span.End]}
		if b.quotesAnnotations {
			written[len(written)-1] = text
		}
		if quoted, ok := entry.value.(*syntax.StrLit); ok {
			text = quoted
		}
		texts = append(texts, text)
	}
	table := func(b *builder, values []syntax.Expr) {
		dict := b.Emit(ir.MakeDict)
		for i, entry := range annotations {
			b.Emit(ir.DictSet, dict, b.Str(entry.name), b.expr(values[i]))
		}
		b.returnValue(dict)
	}
	format := []parameter{{name: "format", kind: syntax.PositionalOnly}}
	return b.deferred("__annotate__", format, types, func(b *builder, args []*ir.Value) {
		if b.Curiosity.onlookers {
			b.when(b.Emit(ir.Identical, args[0], b.Const(ir.Int(textFormat))), func() { table(b, texts) })
		}
		if hasStrings {
			b.when(b.Emit(ir.Not, b.truth(args[0])), func() { table(b, written) })
		}
		table(b, types)
	})
}

func (b *builder) annotateClass() {
	var annotations []annotation
	for _, statement := range b.class.syntax.Body {
		if s, ok := statement.(*syntax.AnnAssign); ok && s.Simple {
			annotations = append(annotations, annotation{b.mangled(s.Target.(*syntax.Name).Text), s.Annotation})
		}
	}
	if len(annotations) > 0 && !b.Library {
		b.class.annotate = b.annotate(annotations, b.scope)
		b.setMethod("__annotate__", ir.MethodMember, b.class.annotate)
	}
}

// keepsAnnotations reports whether running code may ask for a function's annotations. Other
// functions spend no code on them.
func (b *builder) keepsAnnotations(s *syntax.FunctionDef) bool {
	mayLook := func(decorator syntax.Expr) bool {
		name := b.decoratorName(decorator)
		return name == "ppy.reflective" || name == "functools.singledispatchmethod" || name == "" && b.once && !isAccessor(decorator) ||
			isAttribute(decorator, "register")
	}
	return !b.Library && (b.Curiosity.annotations || slices.ContainsFunc(s.Decorators, mayLook))
}

func isAttribute(e syntax.Expr, names ...string) bool {
	attribute, ok := e.(*syntax.Attribute)
	return ok && slices.Contains(names, attribute.Attr.Text)
}

func isAccessor(decorator syntax.Expr) bool {
	return isAttribute(decorator, "getter", "setter", "deleter")
}

func (b *builder) annotateFunction(s *syntax.FunctionDef, function, typeParams *ir.Value) {
	var annotations []annotation
	for _, param := range s.Params {
		if param.Annotation != nil {
			annotations = append(annotations, annotation{b.mangled(param.Name.Text), param.Annotation})
		}
	}
	if s.Returns != nil {
		annotations = append(annotations, annotation{"return", s.Returns})
	}
	b.support("annotate", function, b.annotate(annotations, cmp.Or(b.Scopes.TypeScopeOf(s), b.scope)), typeParams)
}

// typeParameters makes the objects of a definition's type parameters, and gives their tuple.
func (b *builder) typeParameters(params []*syntax.TypeParam) *ir.Value {
	objects := make([]*ir.Value, len(params))
	for i, param := range params {
		_, isConstrained := param.Bound.(*syntax.Tuple)
		objects[i] = b.callMethod(b.importModule(genericModule), "declare_parameter", b.Const(ir.Int(int64(param.Kind))),
			b.Str(param.Name.Text), b.lazily(param.Bound), b.Const(ir.Bool(isConstrained)), b.lazily(param.Default))
		b.Store(b.slot(b.symbolOf(param.Name)), objects[i])
	}
	return b.tupleOf(objects)
}

func (b *builder) readsTypeParameters(params []*syntax.TypeParam) bool {
	return !b.Library && slices.ContainsFunc(params, func(param *syntax.TypeParam) bool { return b.symbolOf(param.Name).Evaluated })
}

func (b *builder) typeAlias(s *syntax.TypeAlias) {
	if b.Library {
		return
	}
	params := b.typeParameters(s.TypeParams)
	b.storeName(s.Name, b.callMethod(b.importModule(genericModule), "declare_alias", b.Str(s.Name.Text), b.lazily(s.Value), params))
}
