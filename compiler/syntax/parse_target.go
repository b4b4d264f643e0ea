package syntax

// targetElement parses one target. It stops before "in", which an expression would take.
func (p *parser) targetElement() Expr {
	if p.tok.kind == tokStar {
		return p.starred((*parser).bitwiseOr)
	}
	return p.bitwiseOr()
}

// loopTarget parses what follows "for", up to and with "in".
func (p *parser) loopTarget() Expr {
	start := p.tok.start
	target := p.targetElement()
	if p.tok.kind == tokComma {
		target = p.bareTuple(start, target, (*parser).targetElement)
	}
	target = p.toTarget(target, Store)
	p.expect(tokIn, "'in'")
	return target
}

// toTarget marks an expression as assigned or deleted. What cannot be becomes a *BadExpr.
func (p *parser) toTarget(expr Expr, ctx Context) Expr {
	switch e := expr.(type) {
	case *BadExpr:
	case *Name:
		e.Ctx = ctx
	case *Attribute:
		e.Ctx = ctx
	case *Subscript:
		e.Ctx = ctx
	case *Tuple:
		e.Ctx = ctx
		p.toTargets(e.Elts, ctx)
	case *List:
		e.Ctx = ctx
		p.toTargets(e.Elts, ctx)
	case *Starred:
		if ctx == Del {
			return p.badTarget(expr, "cannot delete %s")
		}
		e.Ctx, e.Value = ctx, p.toTarget(e.Value, ctx)
	default:
		if ctx == Del {
			return p.badTarget(expr, "cannot delete %s")
		}
		return p.badTarget(expr, "cannot assign to %s")
	}
	return expr
}

func (p *parser) toTargets(exprs []Expr, ctx Context) {
	for i, expr := range exprs {
		exprs[i] = p.toTarget(expr, ctx)
	}
}

// toSingleTarget is toTarget where unpacking is not allowed. The complaint has a %s for the
// kind of expression.
func (p *parser) toSingleTarget(expr Expr, complaint string) Expr {
	switch expr.(type) {
	case *Name, *Attribute, *Subscript:
		return p.toTarget(expr, Store)
	}
	return p.badTarget(expr, complaint)
}

func (p *parser) badTarget(expr Expr, complaint string) Expr {
	p.fail(expr.Range(), complaint, describe(expr))
	return &BadExpr{p.baseAt(expr.Range())}
}
