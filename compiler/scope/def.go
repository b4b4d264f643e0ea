package scope

import (
	"cmp"

	"rules_ppy/compiler/syntax"
)

func (a *analyzer) function(def *syntax.FunctionDef) {
	a.exprs(def.Decorators)
	a.bind(def.Name, def)
	a.defaults(def.Params)
	outer := a.typeParams(def, def.TypeParams)
	for _, param := range def.Params {
		a.annotation(param.Annotation)
	}
	a.annotation(def.Returns)
	a.enter(Function, def)
	a.parameters(def.Params)
	returns := len(a.asyncReturns)
	a.statements(def.Body)
	if a.scope.Yields {
		for _, stmt := range a.asyncReturns[returns:] {
			a.report(stmt, "'return' with value in async generator")
		}
	}
	a.asyncReturns = a.asyncReturns[:returns]
	if node := a.lastBlocks[a.scope]; node != nil && (def.Async || a.scope.Yields) {
		a.report(node, tooManyBlocks)
	}
	a.context = outer
}

func (a *analyzer) lambda(lambda *syntax.Lambda) {
	a.defaults(lambda.Params)
	outer := a.enter(Function, lambda)
	a.parameters(lambda.Params)
	a.expr(lambda.Body)
	a.context = outer
}

func (a *analyzer) defaults(params []*syntax.Param) {
	for _, param := range params {
		a.expr(param.Default)
	}
}

func (a *analyzer) parameters(params []*syntax.Param) {
	for _, param := range params {
		a.bind(param.Name, param)
	}
}

func (a *analyzer) class(def *syntax.ClassDef) {
	a.exprs(def.Decorators)
	a.bind(def.Name, def)
	outer := a.typeParams(def, def.TypeParams)
	a.arguments(def.Bases, def.Keywords)
	a.enter(Class, def)
	a.scope.Private, a.scope.mangled = cmp.Or(a.info.Module.Private, def.Name.Text), nil
	a.statements(def.Body)
	a.context = outer
}

// typeParams opens the scope of the type parameters, if there are any, and returns the context
// to restore after the definition.
func (a *analyzer) typeParams(def syntax.Stmt, params []*syntax.TypeParam) (outer context) {
	if len(params) == 0 {
		return a.context
	}
	outer = a.enter(TypeParams, def)
	a.restricted = "the definition of a generic"
	if class, isClass := def.(*syntax.ClassDef); isClass {
		a.scope.Private, a.scope.mangled = "", map[string]string{}
		for _, param := range params {
			a.scope.mangled[param.Name.Text] = Mangle(class.Name.Text, param.Name.Text)
		}
	}
	hasDefault := false
	for _, param := range params {
		a.bind(param.Name, param)
		if param.Name.Text == "__classdict__" {
			a.report(param.Name, "reserved name '__classdict__' cannot be used for a type parameter")
		}
		if hasDefault && param.Default == nil {
			a.report(param, "non-default type parameter '%s' follows default type parameter", param.Name.Text)
		}
		hasDefault = param.Default != nil
		a.unevaluatedExpr(param.Bound, "the bound of a type parameter")
		a.unevaluatedExpr(param.Default, "the default of a type parameter")
	}
	return outer
}

const inAnnotation = "an annotation"

func (a *analyzer) annotation(expr syntax.Expr) { a.unevaluatedExpr(expr, inAnnotation) }

// unevaluatedExpr visits an expression that describes a type and does not run.
func (a *analyzer) unevaluatedExpr(expr syntax.Expr, construct string) {
	if expr == nil {
		return
	}
	outer := a.context
	a.unevaluated, a.restricted = true, construct
	a.element(expr)
	a.context = outer
}
