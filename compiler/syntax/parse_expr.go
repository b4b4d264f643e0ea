package syntax

// starExpressions parses an expression, or a tuple without parentheses.
func (p *parser) starExpressions() Expr {
	start := p.tok.start
	first := p.starExpression()
	if p.tok.kind != tokComma {
		return first
	}
	return p.bareTuple(start, first, (*parser).starExpression)
}

// bareTuple parses the rest of a tuple without parentheses, from the comma after first.
func (p *parser) bareTuple(start int32, first Expr, element func(*parser) Expr) Expr {
	elts := p.elements(first, element)
	return p.tuples.add(Tuple{Base: p.base(start), Elts: elts})
}

// elements returns first and the elements after it, which follow commas.
func (p *parser) elements(first Expr, element func(*parser) Expr) []Expr {
	mark := p.exprs.mark()
	p.exprs.push(first)
	for p.accept(tokComma) && p.tok.kind.startsExpr() {
		p.exprs.push(element(p))
	}
	return p.exprs.since(mark)
}

func (p *parser) yieldOrExpressions() Expr {
	start := p.tok.start
	if !p.accept(tokYield) {
		return p.starExpressions()
	}
	var value Expr
	from := p.accept(tokFrom)
	if from {
		value = p.expression()
	} else if p.tok.kind.startsExpr() {
		value = p.starExpressions()
	}
	return &Yield{p.base(start), value, from}
}

func (p *parser) starExpression() Expr {
	if p.tok.kind == tokStar {
		return p.starred((*parser).bitwiseOr)
	}
	return p.expression()
}

func (p *parser) starNamedExpression() Expr {
	if p.tok.kind == tokStar {
		return p.starred((*parser).bitwiseOr)
	}
	return p.namedExpression()
}

func (p *parser) starred(operand func(*parser) Expr) Expr {
	start := p.tok.start
	p.next()
	value := operand(p)
	return &Starred{Base: p.base(start), Value: value}
}

func (p *parser) atWalrus() bool { return p.tok.kind == tokName && p.peek() == tokWalrus }

func (p *parser) namedExpression() Expr {
	if p.atWalrus() {
		target := p.name(Store)
		p.next()
		value := p.expression()
		return &NamedExpr{p.base(target.Start), target, value}
	}
	expr := p.expression()
	if p.tok.kind == tokWalrus {
		p.fail(expr.Range(), "the target of ':=' must be a plain name")
	}
	return expr
}

func (p *parser) expression() Expr {
	start := p.tok.start
	if p.tok.kind == tokLambda {
		return p.lambda()
	}
	body := p.operation(precOr)
	if !p.accept(tokIf) {
		return body
	}
	test := p.operation(precOr)
	if !p.accept(tokElse) {
		p.fail(p.from(start), "expected 'else' after 'if' expression")
	}
	p.descend()
	otherwise := p.expression()
	p.depth--
	return &IfExp{p.base(start), test, body, otherwise}
}

func (p *parser) lambda() Expr {
	start := p.tok.start
	p.next()
	p.lambdas++
	if p.lambdas > MaxLambdas {
		p.fail(p.from(start), "too many nested lambdas (the limit is %d)", MaxLambdas)
	}
	params := p.parameters(tokColon)
	p.expect(tokColon, "':'")
	body := p.expression()
	p.lambdas--
	return &Lambda{p.base(start), params, body}
}

func (p *parser) bitwiseOr() Expr { return p.operation(precBitOr) }

// operation parses operands joined by operators that bind at least as tightly as lowest.
func (p *parser) operation(lowest precedence) Expr {
	start := p.tok.start
	left := p.operand(lowest)
	for {
		kind := p.tok.kind
		switch prec := infixPrecedence[kind]; {
		case prec < lowest:
			return left
		case prec == precCompare:
			left = p.comparison(start, left)
		case prec < precNot:
			left = p.boolOp(start, left)
		default:
			p.next()
			tighter := prec + 1
			if prec == precPower {
				tighter = precUnary
			}
			p.descend()
			right := p.operation(tighter)
			p.depth--
			left = p.binOps.add(BinOp{p.base(start), kind.operator(), left, right})
		}
	}
}

func (p *parser) operand(lowest precedence) Expr {
	switch start := p.tok.start; p.tok.kind {
	case tokMinus:
		return p.unary(USub, precUnary)
	case tokPlus:
		return p.unary(UAdd, precUnary)
	case tokTilde:
		return p.unary(Invert, precUnary)
	case tokNot:
		if lowest <= precNot {
			return p.unary(Not, precNot)
		}
		p.fail(p.span(), "'not' after an operator must be parenthesized")
	case tokAwait:
		p.next()
		value := p.primary()
		return &Await{p.base(start), value}
	}
	return p.primary()
}

func (p *parser) unary(op Operator, prec precedence) Expr {
	start := p.tok.start
	p.next()
	p.descend()
	operand := p.operation(prec)
	p.depth--
	return p.unaryOps.add(UnaryOp{p.base(start), op, operand})
}

func (p *parser) boolOp(start int32, first Expr) Expr {
	kind, op := p.tok.kind, Or
	if kind == tokAnd {
		op = And
	}
	mark := p.exprs.mark()
	p.exprs.push(first)
	for p.accept(kind) {
		p.exprs.push(p.operation(infixPrecedence[kind] + 1))
	}
	return p.boolOps.add(BoolOp{p.base(start), op, p.exprs.since(mark)})
}

func (p *parser) comparison(start int32, left Expr) Expr {
	operators, operands := p.operators.mark(), p.exprs.mark()
	for infixPrecedence[p.tok.kind] == precCompare {
		p.operators.push(p.comparisonOperator())
		p.exprs.push(p.bitwiseOr())
	}
	return p.compares.add(Compare{p.base(start), left, p.operators.since(operators), p.exprs.since(operands)})
}

func (p *parser) comparisonOperator() Operator {
	kind := p.tok.kind
	p.next()
	switch kind {
	case tokIn:
		return In
	case tokNot:
		p.expect(tokIn, "'in' after 'not'")
		return NotIn
	case tokIs:
		if p.accept(tokNot) {
			return IsNot
		}
		return Is
	}
	return kind.operator()
}

// primary parses an atom with its attributes, calls and subscripts.
func (p *parser) primary() Expr {
	start := p.tok.start
	expr := p.atom()
	for {
		switch p.tok.kind {
		case tokDot:
			expr = p.attribute(start, expr)
		case tokLParen:
			args, keywords := p.arguments(true)
			expr = p.calls.add(Call{p.base(start), expr, args, keywords})
		case tokLBracket:
			p.next()
			index := p.slices()
			p.expectCloser(tokRBracket)
			expr = p.subscripts.add(Subscript{Base: p.base(start), Value: expr, Index: index})
		default:
			return expr
		}
	}
}

func (p *parser) attribute(start int32, value Expr) Expr {
	p.next()
	attr := p.ident()
	return p.attributes.add(Attribute{Base: p.base(start), Value: value, Attr: attr})
}

func (p *parser) slices() Expr {
	start := p.tok.start
	first := p.slice()
	if _, starred := first.(*Starred); !starred && p.tok.kind != tokComma {
		return first
	}
	mark := p.exprs.mark()
	p.exprs.push(first)
	for p.accept(tokComma) && p.tok.kind != tokRBracket {
		p.exprs.push(p.slice())
	}
	return p.tuples.add(Tuple{Base: p.base(start), Elts: p.exprs.since(mark)})
}

func (p *parser) slice() Expr {
	start := p.tok.start
	var lower, step Expr
	switch {
	case p.tok.kind == tokStar:
		return p.starred((*parser).expression)
	case p.atWalrus():
		return p.namedExpression()
	case p.tok.kind != tokColon:
		lower = p.expression()
	}
	if !p.accept(tokColon) {
		return lower
	}
	upper := p.optionalExpression()
	if p.accept(tokColon) {
		step = p.optionalExpression()
	}
	return &Slice{p.base(start), lower, upper, step}
}

func (p *parser) optionalExpression() Expr {
	if p.tok.kind.startsExpr() {
		return p.expression()
	}
	return nil
}

// expressionAfter parses an expression if a token of the given kind introduces one.
func (p *parser) expressionAfter(kind tokenKind) Expr {
	if p.accept(kind) {
		return p.expression()
	}
	return nil
}

// arguments parses the parentheses of a call, or else of a class definition.
func (p *parser) arguments(isCall bool) ([]Expr, []*Keyword) {
	open := p.tok.start
	p.next()
	args, keywords := p.exprs.mark(), p.keywordList.mark()
	unpacked := false // a "**" argument has been seen
	for p.tok.kind != tokRParen {
		start := p.tok.start
		switch {
		case p.tok.kind == tokDoubleStar:
			unpacked = true
			p.next()
			p.keywordArgument(start, Ident{})
		case p.tok.kind == tokName && p.peek() == tokAssign:
			name := p.ident()
			p.next()
			p.keywordArgument(start, name)
		case p.tok.kind == tokStar:
			p.exprs.push(p.starred((*parser).expression))
			if unpacked {
				p.fail(p.from(start), "iterable argument unpacking follows keyword argument unpacking")
			}
		default:
			arg := p.namedExpression()
			if p.atForClause() {
				alone := isCall && p.exprs.mark() == args && p.keywordList.mark() == keywords
				p.exprs.push(p.generatorArgument(open, arg, alone))
				return p.exprs.since(args), p.keywordList.since(keywords)
			}
			p.exprs.push(arg)
			if p.tok.kind == tokAssign {
				p.failWithHelp(arg.Range(), "to compare, write '=='", "the name of a keyword argument must be a plain name")
			} else if p.keywordList.mark() > keywords {
				p.fail(arg.Range(), "positional argument follows keyword argument")
			}
		}
		if !p.accept(tokComma) {
			break
		}
	}
	p.expectCloser(tokRParen)
	return p.exprs.since(args), p.keywordList.since(keywords)
}

func (p *parser) keywordArgument(start int32, name Ident) {
	value := p.expression()
	p.keywordList.push(p.keywords.add(Keyword{p.from(start), name, value}))
}

// generatorArgument parses a generator expression that shares the parentheses of a call.
func (p *parser) generatorArgument(open int32, elt Expr, alone bool) Expr {
	clauses := p.forClauses()
	if !alone || p.tok.kind == tokComma {
		p.fail(p.from(elt.Range().Start), "generator expression must be parenthesized")
	}
	p.expectCloser(tokRParen)
	return &Comprehension{Base: p.base(open), Kind: GeneratorExp, Elt: elt, Clauses: clauses}
}
