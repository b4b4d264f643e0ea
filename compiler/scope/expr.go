package scope

import "rules_ppy/compiler/syntax"

// maxBeforeStar is how many targets CPython lets precede a starred one.
const maxBeforeStar = 255

const misplacedStar = "can't use starred expression here"

func (a *analyzer) exprs(exprs []syntax.Expr) {
	for _, expr := range exprs {
		a.expr(expr)
	}
}

// expr visits an expression that is read, or nil.
func (a *analyzer) expr(expr syntax.Expr) {
	switch e := expr.(type) {
	case *syntax.Name:
		a.read(e)
	case *syntax.Call:
		a.expr(e.Func)
		a.arguments(e.Args, e.Keywords)
	case *syntax.Tuple:
		a.elements(e.Elts)
	case *syntax.List:
		a.elements(e.Elts)
	case *syntax.Set:
		a.elements(e.Elts)
	case *syntax.Starred:
		a.report(e, misplacedStar)
		a.expr(e.Value)
	case *syntax.Lambda:
		a.lambda(e)
	case *syntax.Comprehension:
		a.comprehension(e)
	case *syntax.NamedExpr:
		a.walrus(e)
	case *syntax.Yield:
		a.yield(e)
	case *syntax.Await:
		a.await(e)
	default:
		syntax.EachOperand(e, a.expr)
	}
}

// element visits an expression in a place where it may be starred.
func (a *analyzer) element(expr syntax.Expr) {
	if starred, ok := expr.(*syntax.Starred); ok {
		expr = starred.Value
	}
	a.expr(expr)
}

func (a *analyzer) elements(exprs []syntax.Expr) {
	for _, expr := range exprs {
		a.element(expr)
	}
}

func (a *analyzer) arguments(args []syntax.Expr, keywords []*syntax.Keyword) {
	a.elements(args)
	if len(keywords) == 0 {
		return
	}
	seen := map[string]bool{}
	for _, keyword := range keywords {
		if name := &keyword.Name; name.Text != "" {
			a.checkAssignable(name.Text, name, syntax.Store)
			if seen[name.Text] {
				a.report(name, "keyword argument repeated: %s", name.Text)
			}
			seen[name.Text] = true
		}
		a.expr(keyword.Value)
	}
}

// target visits what site assigns or deletes, or nil.
func (a *analyzer) target(target syntax.Expr, site syntax.Node) {
	switch t := target.(type) {
	case *syntax.Name:
		if _, inClause := site.(*syntax.Comprehension); inClause {
			a.noteLoopTarget(t)
		}
		a.bind(t, site)
	case *syntax.Tuple:
		a.unpacking(t.Elts, site)
	case *syntax.List:
		a.unpacking(t.Elts, site)
	case *syntax.Starred:
		a.report(t, "starred assignment target must be in a list or tuple")
		a.target(t.Value, site)
	case *syntax.Attribute:
		a.checkAssignable(t.Attr.Text, &t.Attr, t.Ctx)
		a.expr(t.Value)
	default:
		a.expr(target)
	}
}

func (a *analyzer) unpacking(targets []syntax.Expr, site syntax.Node) {
	hasStar := false
	for i, target := range targets {
		if starred, ok := target.(*syntax.Starred); ok {
			if hasStar {
				a.report(starred, "multiple starred expressions in assignment")
			} else if i > maxBeforeStar {
				a.report(starred, "too many expressions in star-unpacking assignment")
			}
			target, hasStar = starred.Value, true
		}
		a.target(target, site)
	}
}

func (a *analyzer) yield(e *syntax.Yield) {
	switch s := a.scope; {
	case a.restricted != "":
		a.report(e, "yield expression cannot be used within %s", a.restricted)
	case s.isComprehension():
		a.report(e, "'yield' inside %s", s.Node.(*syntax.Comprehension).Kind)
	case s.Kind != Function:
		a.report(e, "'yield' outside function")
	case e.From && isAsync(s):
		a.report(e, "'yield from' inside async function")
	default:
		s.Yields = true
	}
	a.expr(e.Value)
}

func (a *analyzer) await(e *syntax.Await) {
	switch s := a.scope; {
	case a.restricted != "":
		a.report(e, "await expression cannot be used within %s", a.restricted)
	case s.isComprehension() || isAsync(s):
		s.Awaits = true
	case s.Kind == Function:
		a.report(e, "'await' outside async function")
	default:
		a.report(e, "'await' outside function")
	}
	a.expr(e.Value)
}
