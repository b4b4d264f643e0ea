package lower

import (
	"slices"

	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

// definition is a function to make: a def, a lambda or a generated method.
type definition struct {
	name   string
	params []parameter
	scope  *scope.Scope
	// bodyKind says whether a call runs the body or makes a generator of it.
	bodyKind  ir.FuncKind
	configure func(*ir.Func)
	// body lowers the code, given the parameters' values in the order of params.
	body func(b *builder, args []*ir.Value)
}

type parameter struct {
	name         string
	kind         syntax.ParamKind
	hint         *facts.Hint
	defaultValue *ir.Value
}

func (b *builder) nested(f *ir.Func, own *scope.Scope) *builder {
	inner := b.newBuilder(f, own)
	inner.prefix, inner.line = f.QualifiedName+".<locals>.", b.line
	return inner
}

// captures returns the free variables that a closure must carry.
func (l *lowerer) captures(free []*scope.Symbol) []*scope.Symbol {
	return slices.DeleteFunc(slices.Clone(free), func(symbol *scope.Symbol) bool {
		return l.staticClasses[symbol] != nil || l.Library && symbol.Scope.Kind == scope.TypeParams && symbol.Name != "__class__"
	})
}

func (b *builder) captured(symbols []*scope.Symbol) []*ir.Value {
	values := make([]*ir.Value, len(symbols))
	for i, symbol := range symbols {
		values[i] = b.Load(b.slot(symbol))
	}
	return values
}

// parameters starts a function with count parameters.
func (b *builder) parameters(count int) []*ir.Value {
	values := make([]*ir.Value, count)
	for i := range values {
		values[i] = b.Emit(ir.Param)
		values[i].Int = int64(i)
	}
	if b.Func.Resumable() {
		b.Func.Params = make([]ir.Parameter, count)
	}
	return values
}

// storageOrder returns the indexes of the parameters in the order of an ir.Signature.
func storageOrder(params []parameter) []int {
	order := make([]int, len(params))
	for i := range order {
		order[i] = i
	}
	rank := [...]int{syntax.KeywordOnly: 1, syntax.VarPositional: 2, syntax.VarKeyword: 3}
	slices.SortStableFunc(order, func(i, k int) int { return rank[params[i].kind] - rank[params[k].kind] })
	return order
}

func (b *builder) signature(params []parameter) (signature ir.Signature, defaults *ir.Value) {
	var values []*ir.Value
	hasDefaults := false
	for _, i := range storageOrder(params) {
		param := params[i]
		described := ir.Parameter{Name: param.name, HasDefault: param.defaultValue != nil}
		switch param.kind {
		case syntax.PositionalOnly:
			signature.PositionalOnly++
			signature.Positional++
		case syntax.PositionalOrKeyword:
			signature.Positional++
		case syntax.KeywordOnly:
			signature.KeywordOnly++
		case syntax.VarPositional:
			signature.VarPositional = true
		case syntax.VarKeyword:
			signature.VarKeyword = true
		}
		if described.HasDefault {
			described.Default, hasDefaults = param.defaultValue.Const, true
			values = append(values, param.defaultValue)
		} else {
			values = append(values, b.Const(ir.Done))
		}
		signature.Params = append(signature.Params, described)
	}
	if !hasDefaults {
		return signature, b.Const(ir.Null)
	}
	return signature, b.tupleOf(values)
}

// define lowers a function and gives its object.
func (b *builder) define(d definition) *ir.Value {
	free := b.captures(slices.Concat(d.scope.Free, b.alsoFree[d.scope]))
	f := &ir.Func{Name: d.name, QualifiedName: b.prefix + d.name, Static: b.once && len(free) == 0}
	var defaults *ir.Value
	f.Signature, defaults = b.signature(d.params)
	if d.configure != nil {
		d.configure(f)
	}
	inner := b.nested(f, d.scope)
	inputs := make([]*ir.Value, len(d.params))
	order := storageOrder(d.params)
	for stored, v := range inner.parameters(len(inputs)) {
		inputs[order[stored]] = v
	}
	for i := range free {
		inputs = append(inputs, inner.Emit(ir.Capture, inner.Emit(ir.Self), inner.Raw(int64(i))))
	}
	if d.bodyKind != ir.PlainFunc {
		body := &ir.Func{Name: f.Name, QualifiedName: f.QualifiedName, Kind: d.bodyKind}
		starter := inner
		inner = b.nested(body, d.scope)
		starter.returnValue(starter.EmitNamed(ir.MakeGenerator, body.Symbol, inputs...))
		starter.finish()
		inputs = inner.parameters(len(inputs))
	}
	for i, symbol := range free {
		inner.Store(inner.slot(symbol), inputs[len(d.params)+i])
	}
	for i, param := range d.params {
		inputs[i].Hint = param.hint
	}
	inner.openScope(d.scope)
	d.body(inner, inputs[:len(d.params)])
	inner.finish()

	if !f.Static {
		return b.EmitNamed(ir.MakeFunction, f.Symbol, append([]*ir.Value{defaults}, b.captured(free)...)...)
	}
	function := b.Const(&ir.Constant{Kind: ir.FunctionConst, Text: f.Symbol})
	if defaults.Op != ir.Const { // a constant is already in the static object
		b.Emit(ir.SetDefaults, function, defaults)
	}
	return function
}

func (b *builder) declaredParameters(params []*syntax.Param, own *scope.Scope) []parameter {
	declared := make([]parameter, len(params))
	for i, param := range params {
		declared[i] = parameter{name: scope.Mangle(own.Private, param.Name.Text), kind: param.Kind, hint: b.hint(param.Name)}
		if param.Default != nil {
			declared[i].defaultValue = b.expr(param.Default)
		}
	}
	return declared
}

func (b *builder) bindParameters(params []*syntax.Param, args []*ir.Value) {
	for i, param := range params {
		symbol := b.symbolOf(param.Name)
		// A caller holds the arguments of any other function.
		if b.storeSymbol(symbol, args[i]); b.Func.Resumable() {
			b.outlive(symbol, b.none(), b.hint(param.Name), true)
		}
	}
}

func bodyKind(own *scope.Scope, async bool) ir.FuncKind {
	switch {
	case async && own.Yields:
		return ir.AsyncGeneratorBody
	case async:
		return ir.CoroutineBody
	case own.Yields:
		return ir.GeneratorBody
	}
	return ir.PlainFunc
}

func (b *builder) lambda(e *syntax.Lambda) *ir.Value {
	own := b.Scopes.ScopeOf(e)
	return b.define(definition{
		name: "<lambda>", params: b.declaredParameters(e.Params, own), scope: own, bodyKind: bodyKind(own, false),
		body: func(b *builder, args []*ir.Value) {
			b.bindParameters(e.Params, args)
			b.returnValue(b.expr(e.Body))
		},
	})
}

func (b *builder) functionDef(s *syntax.FunctionDef) {
	if b.isOverload(s) {
		return
	}
	decorators := b.evaluateDecorators(s.Decorators, nil)
	own, symbol := b.Scopes.ScopeOf(s), b.symbolOf(s.Name)
	d := definition{name: s.Name.Text, params: b.declaredParameters(s.Params, own), scope: own, bodyKind: bodyKind(own, s.Async)}
	d.configure = func(f *ir.Func) {
		f.Doc, f.Async = b.docstring(s.Body), d.bodyKind == ir.CoroutineBody
		f.Yields, f.YieldsAsync = d.bodyKind == ir.GeneratorBody, d.bodyKind == ir.AsyncGeneratorBody
		f.Builtin = b.Library && b.scope.Kind == scope.Module
		f.Inlining, f.FastMath = b.inlining(s.Decorators), b.directive(s.Decorators, "ppy.fastmath") != nil
	}
	d.body = func(b *builder, args []*ir.Value) {
		if native := b.directive(s.Decorators, "_native.native"); native != nil {
			b.nativeBody(s, native, args)
			return
		}
		b.findScalarVariables(s.Body)
		b.bindParameters(s.Params, args)
		b.takeCaller(s)
		b.statements(s.Body)
		b.expectParallelLoop()
	}
	var typeParams *ir.Value
	annotated := b.keepsAnnotations(s)
	if annotated || b.readsTypeParameters(s.TypeParams) {
		typeParams = b.typeParameters(s.TypeParams)
	}
	if len(decorators) == 0 && b.scope == b.Scopes.Module && b.once && b.isDefinition(symbol) {
		defer func(wasBound bool) { b.bound[symbol] = wasBound }(b.bound[symbol])
		b.bound[symbol] = true
	}
	outerPrefix := b.prefix
	if symbol.Scope.Kind == scope.Module {
		b.prefix = ""
	}
	function := b.define(d)
	if b.prefix = outerPrefix; annotated {
		b.annotateFunction(s, function, typeParams)
	}
	member := b.describeMethod(s, symbol, function)
	b.storeName(s.Name, b.decorate(decorators, function))
	if member != nil {
		b.class.describe(*member)
	}
}
