package scope

import "rules_ppy/compiler/syntax"

func (a *analyzer) comprehension(e *syntax.Comprehension) {
	a.iterable(e.Clauses[0].Iter)
	kind := Comprehension
	if e.Kind == syntax.GeneratorExp {
		kind = Generator
	}
	if kind == Comprehension {
		blocks := 1
		for _, clause := range e.Clauses {
			if clause.Async {
				blocks++
			}
		}
		a.openBlocks(e, blocks)
		a.blocks -= blocks
	}
	outer := a.enter(kind, e)
	a.comprehensionIn = outer.restricted
	if outer.restricted == "" && outer.scope.isComprehension() {
		a.comprehensionIn = outer.comprehensionIn
	}
	inner := a.scope
	for i, clause := range e.Clauses {
		inner.Awaits = inner.Awaits || clause.Async
		a.target(clause.Target, e)
		if i > 0 {
			a.iterable(clause.Iter)
		}
		a.exprs(clause.Ifs)
	}
	a.expr(e.Elt)
	a.expr(e.Value)
	a.context = outer
	if !inner.Awaits || kind == Generator {
		return
	}
	if a.restricted == "" && (a.scope.isComprehension() || isAsync(a.scope)) {
		a.scope.Awaits = true
	} else {
		a.report(e, "asynchronous comprehension outside of an asynchronous function")
	}
}

func (a *analyzer) iterable(expr syntax.Expr) {
	outer := a.inIterable
	a.inIterable = true
	a.expr(expr)
	a.inIterable = outer
}

// noteLoopTarget records a variable of the current comprehension.
func (a *analyzer) noteLoopTarget(name *syntax.Name) {
	if isLoopTarget, known := a.loopTargets[scopedName{a.scope, name.Text}]; known && !isLoopTarget {
		a.report(name, "comprehension inner loop cannot rebind assignment expression target '%s'", name.Text)
	}
	a.loopTargets[scopedName{a.scope, name.Text}] = true
}

func (a *analyzer) walrus(e *syntax.NamedExpr) {
	switch {
	case a.restricted != "":
		a.report(e, "named expression cannot be used within %s", a.restricted)
	case a.inIterable:
		a.report(e, "assignment expression cannot be used in a comprehension iterable expression")
	case a.scope.isComprehension():
		a.checkWalrusInComprehension(e.Target)
	}
	a.bind(e.Target, e)
	a.expr(e.Value)
}

func (a *analyzer) checkWalrusInComprehension(name *syntax.Name) {
	s := a.scope
	for ; s.isComprehension(); s = s.Parent {
		if a.loopTargets[scopedName{s, name.Text}] {
			a.report(name, "assignment expression cannot rebind comprehension iteration variable '%s'", name.Text)
			return
		}
	}
	a.loopTargets[scopedName{a.scope, name.Text}] = false
	switch {
	case a.comprehensionIn != "" && (a.comprehensionIn != inAnnotation || s.Kind == TypeParams):
		a.report(name, "assignment expression within a comprehension cannot be used within %s", a.comprehensionIn)
	case s.Kind == Class:
		a.report(name, "assignment expression within a comprehension cannot be used in a class body")
	}
}
