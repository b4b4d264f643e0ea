package lower

import (
	"slices"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

func (l *lowerer) isCast(e *syntax.Call) bool {
	return len(e.Args) == 2 && !slices.ContainsFunc(e.Args, isStarred) && l.qualifiedName(e.Func) == "typing.cast"
}

func (b *builder) call(e *syntax.Call) *ir.Value {
	if b.isCast(e) {
		return b.expr(e.Args[1])
	}
	name := b.qualifiedName(e.Func)
	if name == "builtins.super" && len(e.Args) == 0 {
		return b.implicitSuper(e)
	}
	if v := b.intrinsic(name, e); v != nil {
		return v
	}
	if v := b.namespaceCall(name, e); v != nil {
		return v
	}
	if name == "builtins.type" && b.mayBeProxy(e) {
		return b.callMethod(b.importModule(ir.BridgeModule), "type_of", b.expr(e.Args[0]))
	}
	if b.readsCallersVariables(e) {
		return b.callSeeingVariables(e)
	}
	if name == ir.ComputedImport {
		if module := b.importModuleCall(e); module != nil {
			return module
		}
	}
	spreads := slices.ContainsFunc(e.Keywords, func(keyword *syntax.Keyword) bool { return keyword.Name.Text == "" })
	if spreads || slices.ContainsFunc(e.Args, isStarred) {
		callee := b.expr(e.Func)
		positional, keywords := b.spreadArguments(callee, e)
		b.noteCallSite(e)
		return b.op(ir.Apply, callee, positional, keywords)
	}
	if name == "dataclasses.replace" && len(e.Args) == 1 && !b.Curiosity.interpreter {
		return b.replaceCall(e)
	}
	attribute, isMethod := e.Func.(*syntax.Attribute)
	if !isMethod {
		callee := b.expr(e.Func)
		names, args := b.arguments(e)
		b.noteCallSite(e)
		return b.op(ir.Call, append([]*ir.Value{callee, names}, args...)...)
	}
	receiver, method, loaded := b.expr(attribute.Value), b.Str(b.mangled(attribute.Attr.Text)), b.Const(ir.Missing)
	b.line = b.File.Line(attribute.Attr.Start)
	if !b.hasInertArguments(e) {
		loaded = b.op(ir.LoadMethod, receiver, method)
	}
	names, args := b.arguments(e)
	b.noteCallSite(e)
	return b.op(ir.CallMethod, append([]*ir.Value{loaded, method, names, receiver}, args...)...)
}

// hasInertArguments reports whether the arguments can be evaluated before the callee is.
func (b *builder) hasInertArguments(e *syntax.Call) bool {
	hasEffect := func(arg syntax.Expr) bool {
		name, isName := arg.(*syntax.Name)
		if !isName {
			return constantOf(arg) == nil
		}
		symbol := b.symbolOf(name)
		return symbol != nil && symbol.BoundRemotely
	}
	return !slices.ContainsFunc(e.Args, hasEffect) &&
		!slices.ContainsFunc(e.Keywords, func(keyword *syntax.Keyword) bool { return hasEffect(keyword.Value) })
}

func (b *builder) arguments(e *syntax.Call) (names *ir.Value, args []*ir.Value) {
	args = b.exprs(e.Args)
	if len(e.Keywords) == 0 {
		return b.Const(ir.Null), args
	}
	texts := make([]string, len(e.Keywords))
	for i, keyword := range e.Keywords {
		texts[i], args = keyword.Name.Text, append(args, b.expr(keyword.Value))
	}
	return b.Const(ir.StrTuple(texts)), args
}

func (b *builder) spreadArguments(callee *ir.Value, e *syntax.Call) (positional, keywords *ir.Value) {
	if len(e.Args) != 1 || !isStarred(e.Args[0]) {
		return b.tupleDisplay(e.Args), b.keywordDict(callee, e.Keywords)
	}
	iterable, keywords := b.expr(e.Args[0].(*syntax.Starred).Value), b.keywordDict(callee, e.Keywords)
	return b.support("spread_arguments", callee, iterable), keywords
}

func (b *builder) keywordDict(callee *ir.Value, keywords []*syntax.Keyword) *ir.Value {
	if len(keywords) == 0 {
		return b.none()
	}
	dict, merged := b.Emit(ir.MakeDict), false
	for _, keyword := range keywords {
		v := b.expr(keyword.Value)
		switch {
		case keyword.Name.Text == "":
			b.support("merge_keywords", callee, dict, v)
			merged = true
		case merged:
			b.support("add_keyword", callee, dict, b.Str(keyword.Name.Text), v)
		default:
			b.Emit(ir.DictSet, dict, b.Str(keyword.Name.Text), v)
		}
	}
	return dict
}

func (b *builder) implicitSuper(e *syntax.Call) *ir.Value {
	class := b.own
	for class != nil && class.Kind != scope.Class {
		class = class.Parent
	}
	if class == nil || class.ClassCell == nil || b.own.Kind != scope.Function || !hasPositionalParameter(b.own) {
		b.diagnostics = append(b.diagnostics, diag.New(b.File, e.Range(), diag.BadArguments,
			"super() fails here, where no method's first parameter is in reach: write super(Class, self)"))
		return b.none()
	}
	return b.op(ir.MakeSuper, b.loadSymbol(class.ClassCell), b.firstParameter())
}

func (b *builder) firstParameter() *ir.Value {
	symbol := b.own.Symbols[0]
	v := b.loadSymbol(symbol)
	if param, ok := symbol.Bindings[0].(*syntax.Param); ok {
		v.Hint = b.hint(param.Name)
	}
	return v
}

func hasPositionalParameter(function *scope.Scope) bool {
	if len(function.Symbols) == 0 {
		return false
	}
	param, ok := function.Symbols[0].Bindings[0].(*syntax.Param)
	return ok && param.Kind <= syntax.PositionalOrKeyword
}
