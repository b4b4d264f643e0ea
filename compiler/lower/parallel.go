package lower

import (
	"slices"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/kernel"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

// ownDirective returns a decorator of the function being lowered, or nil.
func (b *builder) ownDirective(name string) syntax.Expr {
	if def, ok := b.own.Node.(*syntax.FunctionDef); ok && b.scope == b.own {
		return b.directive(def.Decorators, name)
	}
	return nil
}

func isRequired(directive syntax.Expr) bool {
	call, ok := directive.(*syntax.Call)
	return ok && slices.ContainsFunc(call.Keywords, func(keyword *syntax.Keyword) bool {
		return keyword.Name.Text == "require" && literal(keyword.Value) == ir.True
	})
}

// splitLoop runs as much of a range as it can on several threads, if the loop asks for that.
// It gives the rest, for the ordinary loop.
func (b *builder) splitLoop(s *syntax.For, iterable *ir.Value) *ir.Value {
	call, isCall := s.Iter.(*syntax.Call)
	if !isCall || s.Async || b.Library || !kernel.IsRange(b.qualifiedName(call.Func)) {
		return iterable
	}
	directive := b.ownDirective("ppy.parallel")
	isOutermost := !slices.ContainsFunc(b.regions, func(r region) bool { return r.loop != nil })
	isNamed := b.qualifiedName(call.Func) == "ppy.parallel.range"
	if !isNamed && (directive == nil || !isOutermost) {
		return iterable
	}
	b.sawParallelLoop = true
	k, isNested, refusal := kernel.Compile(kernel.Source{
		Scopes: b.Scopes, Hint: b.hint, QualifiedName: b.qualifiedName, Helper: b.plainFunction,
		Reorders: b.ownDirective("ppy.fastmath") != nil,
	}, s)
	if refusal != nil && isRequired(directive) {
		b.diagnostics = append(b.diagnostics, diag.New(b.File, refusal.At.Range(), diag.NotParallel,
			"the loop on line %d cannot run in parallel: %s", b.File.Line(s.Start), refusal.Reason))
	}
	// A kernel counts no lines.
	if refusal != nil || b.Covered != nil || b.scope.Kind == scope.Class {
		return iterable
	}
	return b.runKernel(k, isNested, iterable)
}

// expectParallelLoop follows the body of a function.
func (b *builder) expectParallelLoop() {
	if directive := b.ownDirective("ppy.parallel"); isRequired(directive) && !b.sawParallelLoop {
		b.diagnostics = append(b.diagnostics, diag.New(b.File, directive.Range(), diag.NotParallel, "`%s` has no loop over a `range` to split", b.Func.Name))
	}
}

// plainFunction returns the def of a global, unless something can rebind or wrap it.
func (l *lowerer) plainFunction(symbol *scope.Symbol) *syntax.FunctionDef {
	if symbol.Scope.Kind != scope.Module || len(symbol.Bindings) != 1 || !l.isDefinition(symbol) {
		return nil
	}
	def, ok := symbol.Bindings[0].(*syntax.FunctionDef)
	if !ok || slices.ContainsFunc(def.Decorators, func(e syntax.Expr) bool { return !l.isDirective(e) }) {
		return nil
	}
	return def
}

func (b *builder) runKernel(k *kernel.Kernel, isNested bool, iterable *ir.Value) *ir.Value {
	k.Func.Name, k.Func.QualifiedName = "<parallel>", b.prefix+"<parallel>"
	k.Func.Symbol = b.newSymbol(k.Func.QualifiedName)
	b.module.Funcs = append(b.module.Funcs, k.Func)
	module := b.importModule("_parallel")
	var values []*ir.Value
	for _, input := range k.Inputs {
		v := b.valueOrNone(input.Name)
		if input.Field != "" {
			v = b.callMethod(module, "field_of", v, b.Str(input.Field))
		}
		values = append(values, v)
	}
	for _, name := range k.Outputs {
		values = append(values, b.valueOrNone(name))
	}
	results := b.callMethod(module, "run", b.Const(&ir.Constant{Kind: ir.FunctionConst, Text: k.Func.Symbol}),
		b.Str(k.InputCodes), b.Str(k.OutputCodes), b.Const(ir.Bool(isNested)), iterable, b.tupleOf(values))
	for i, name := range k.Outputs {
		result := b.op(ir.GetItem, results, b.Const(ir.Int(int64(i+1))))
		b.when(b.Emit(ir.Not, b.Is(result, ir.None)), func() { b.storeName(name, result) })
	}
	rest := b.op(ir.GetItem, results, b.Const(ir.Int(0)))
	rest.Hint = iterable.Hint
	return rest
}

// valueOrNone reads a variable without raising.
func (b *builder) valueOrNone(name *syntax.Name) *ir.Value {
	var v *ir.Value
	if symbol := b.symbolOf(name); symbol.Scope.Kind == scope.Module {
		v = b.EmitNamed(ir.LoadGlobal, ir.Qualify(b.Name, symbol.Name))
	} else {
		v = b.peek(symbol)
	}
	return b.orElse(v, ir.Null, b.none)
}
