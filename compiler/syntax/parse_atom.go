package syntax

func (p *parser) atom() Expr {
	switch start, kind := p.tok.start, p.tok.kind; kind {
	case tokName:
		return p.name(Load)
	case tokString, tokFStringStart:
		return p.strings()
	case tokInt:
		return p.integer()
	case tokFloat, tokImaginary:
		return p.float()
	case tokNone:
		p.next()
		return p.nones.add(NoneLit{p.base(start)})
	case tokTrue, tokFalse:
		p.next()
		return p.bools.add(BoolLit{p.base(start), kind == tokTrue})
	case tokEllipsis:
		p.next()
		return p.ellipses.add(EllipsisLit{p.base(start)})
	case tokLParen:
		return p.parenthesized()
	case tokLBracket:
		return p.listDisplay()
	case tokLBrace:
		return p.braceDisplay()
	default:
		p.expected("an expression")
		return &BadExpr{p.base(start)}
	}
}

func (p *parser) parenthesized() Expr {
	start := p.tok.start
	p.next()
	var elts []Expr
	switch p.tok.kind {
	case tokRParen:
	case tokYield:
		yield := p.yieldOrExpressions()
		p.expectCloser(tokRParen)
		return yield
	default:
		first := p.starNamedExpression()
		if p.atForClause() {
			return p.comprehension(start, GeneratorExp, first, nil, tokRParen)
		}
		if p.tok.kind != tokComma {
			if _, starred := first.(*Starred); starred && p.tok.kind == tokRParen {
				p.fail(first.Range(), "cannot use starred expression here")
			}
			p.expectCloser(tokRParen)
			return first
		}
		elts = p.displayElements(first)
	}
	p.expectCloser(tokRParen)
	return p.tuples.add(Tuple{Base: p.base(start), Elts: elts, Parenthesized: true})
}

func (p *parser) displayElements(first Expr) []Expr {
	elts := p.elements(first, (*parser).starNamedExpression)
	if p.atForClause() {
		p.fail(p.from(first.Range().Start), "a tuple before the 'for' of a comprehension must be parenthesized")
	}
	return elts
}

func (p *parser) listDisplay() Expr {
	start := p.tok.start
	p.next()
	var elts []Expr
	if p.tok.kind != tokRBracket {
		first := p.starNamedExpression()
		if p.atForClause() {
			return p.comprehension(start, ListComp, first, nil, tokRBracket)
		}
		elts = p.displayElements(first)
	}
	p.expectCloser(tokRBracket)
	return p.listNodes.add(List{Base: p.base(start), Elts: elts})
}

func (p *parser) braceDisplay() Expr {
	start := p.tok.start
	p.next()
	if p.accept(tokRBrace) {
		return &Dict{Base: p.base(start)}
	}
	if p.accept(tokDoubleStar) {
		return p.dictDisplay(start, nil, p.bitwiseOr())
	}
	mayBeKey := p.tok.kind != tokStar && !p.atWalrus()
	first := p.starNamedExpression()
	if mayBeKey && p.accept(tokColon) {
		value := p.expression()
		if p.atForClause() {
			return p.comprehension(start, DictComp, first, value, tokRBrace)
		}
		return p.dictDisplay(start, first, value)
	}
	if p.atForClause() {
		return p.comprehension(start, SetComp, first, nil, tokRBrace)
	}
	elts := p.displayElements(first)
	p.expectCloser(tokRBrace)
	return &Set{p.base(start), elts}
}

// dictDisplay parses what follows the first entry of a dict.
func (p *parser) dictDisplay(start int32, key, value Expr) Expr {
	keys, values := p.dictKeys.mark(), p.exprs.mark()
	for {
		p.dictKeys.push(key)
		p.exprs.push(value)
		if !p.accept(tokComma) || p.tok.kind == tokRBrace {
			break
		}
		if p.accept(tokDoubleStar) {
			key, value = nil, p.bitwiseOr()
			continue
		}
		key = p.expression()
		p.expect(tokColon, "':' after the dictionary key")
		value = p.expression()
	}
	p.expectCloser(tokRBrace)
	return &Dict{p.base(start), p.dictKeys.since(keys), p.exprs.since(values)}
}

func (p *parser) atForClause() bool {
	return p.tok.kind == tokFor || p.tok.kind == tokAsync && p.peek() == tokFor
}

func (p *parser) comprehension(start int32, kind ComprehensionKind, elt, value Expr, closer tokenKind) Expr {
	clauses := p.forClauses()
	if _, starred := elt.(*Starred); starred {
		p.fail(elt.Range(), "iterable unpacking cannot be used in a comprehension")
	}
	p.expectCloser(closer)
	return &Comprehension{p.base(start), kind, elt, value, clauses}
}

func (p *parser) forClauses() (clauses []*ForClause) {
	for p.atForClause() {
		clause := &ForClause{Async: p.accept(tokAsync)}
		p.next()
		clause.Target = p.loopTarget()
		clause.Iter = p.operation(precOr)
		mark := p.exprs.mark()
		for p.accept(tokIf) {
			p.exprs.push(p.operation(precOr))
		}
		clause.Ifs = p.exprs.since(mark)
		clauses = append(clauses, clause)
	}
	return clauses
}
