package syntax

import "rules_ppy/compiler/source"

// compoundStatement parses a statement that has a block, or returns nil if none starts here.
func (p *parser) compoundStatement() Stmt {
	switch start := p.tok.start; p.tok.kind {
	case tokName:
		if p.atWord("match") && p.atMatch() {
			return p.match()
		}
	case tokIf:
		return p.ifStatement()
	case tokDef, tokClass, tokAt:
		return p.definition()
	case tokFor:
		return p.forStatement(start, false)
	case tokWhile:
		p.next()
		test := p.condition()
		body := p.block(start, "'while' statement")
		otherwise := p.clause(tokElse)
		return &While{p.stmtBase(start), test, body, otherwise}
	case tokTry:
		return p.try()
	case tokWith:
		return p.with(start, false)
	case tokAsync:
		switch p.peek() {
		case tokFor:
			p.next()
			return p.forStatement(start, true)
		case tokWith:
			p.next()
			return p.with(start, true)
		}
		return p.definition()
	case tokElif, tokElse, tokExcept, tokFinally:
		return p.strayClause()
	}
	return nil
}

// block parses the colon and the body of the header that starts at start.
func (p *parser) block(start int32, header string) []Stmt {
	p.expect(tokColon, "':'")
	mark := p.stmts.mark()
	switch {
	case p.tok.kind != tokNewline:
		p.simpleStatements()
	case p.endHeader(start, header):
		p.indentedStatements()
	case p.tok.kind == tokName && !p.atMisspeltClause() && !p.atWord("match"):
		p.simpleStatements() // most likely the body, without its indentation
	}
	return p.stmts.since(mark)
}

// endHeader consumes the end of a header's line, and reports whether an indent follows.
func (p *parser) endHeader(start int32, header string) bool {
	colon := source.Span{Start: p.prevEnd - 1, End: p.prevEnd}
	p.endLine()
	if p.tok.kind == tokIndent {
		return true
	}
	if !p.lastFailed && !p.nextLineReported() {
		span := p.span()
		if p.tok.kind == tokEOF || p.tok.kind == tokDedent {
			span = colon
		}
		p.report(span, "expected an indented block after %s on line %d", header, p.file.Line(start))
	}
	p.recovering = true
	return false
}

// nextLineReported reports whether the lexer has found a mistake in the line that starts here.
func (p *parser) nextLineReported() bool {
	for _, tok := range p.tokens[p.index:] {
		if tok.kind == tokNewline {
			return tok.flags&flagReported != 0
		}
	}
	return false
}

// clause parses an "else" or "finally" clause, if one follows.
func (p *parser) clause(kind tokenKind) []Stmt {
	start := p.tok.start
	if !p.accept(kind) {
		return nil
	}
	if kind == tokFinally {
		return p.block(start, "'finally' statement")
	}
	if p.tok.kind == tokIf {
		p.failWithHelp(p.span(), "write 'elif' instead of 'else if'", "expected ':', found the keyword 'if'")
	}
	return p.block(start, "'else' statement")
}

// strayClause parses a clause that continues no statement. It becomes an "if" with an unknown
// test, which keeps its body in the tree.
func (p *parser) strayClause() Stmt {
	span, word := p.span(), p.tokenText(p.tok)
	if p.recovering {
		p.abandonLine()
	} else {
		p.fail(span, "'%s' does not continue any statement", word)
	}
	test := &BadExpr{p.baseAt(span)}
	body := p.block(span.Start, "")
	return &If{StmtBase: p.stmtBase(span.Start), Test: test, Body: body}
}

func (p *parser) condition() Expr {
	test := p.namedExpression()
	if p.tok.kind == tokAssign {
		p.failWithHelp(p.span(), "to compare, write '=='", "expected ':', found '='")
	}
	return test
}

func (p *parser) ifStatement() Stmt {
	start, header := p.tok.start, "'if' statement"
	if p.tok.kind == tokElif {
		header = "'elif' statement"
	}
	p.next()
	test := p.condition()
	body := p.block(start, header)
	var otherwise []Stmt
	switch {
	case p.tok.kind != tokElif:
		otherwise = p.clause(tokElse)
	case p.depth >= MaxElifs:
		p.report(p.span(), "too many 'elif' clauses (the limit is %d)", MaxElifs)
		p.recovering = true
	default:
		p.depth++
		otherwise = []Stmt{p.ifStatement()}
		p.depth--
	}
	return p.ifs.add(If{p.stmtBase(start), test, body, otherwise})
}

func (p *parser) forStatement(start int32, async bool) Stmt {
	p.next()
	target := p.loopTarget()
	iter := p.starExpressions()
	body := p.block(start, "'for' statement")
	otherwise := p.clause(tokElse)
	return &For{p.stmtBase(start), target, iter, body, otherwise, async}
}

func (p *parser) try() Stmt {
	keyword := p.span()
	p.next()
	stmt := &Try{Body: p.block(keyword.Start, "'try' statement")}
	if p.tok.kind != tokExcept && p.tok.kind != tokFinally && !p.recovering && !p.atMisspeltClause() {
		p.report(keyword, "expected an 'except' or 'finally' block after this 'try'")
		p.recovering = true
	}
	for p.tok.kind == tokExcept {
		stmt.Handlers = append(stmt.Handlers, p.handler(stmt))
	}
	stmt.Else = p.clause(tokElse)
	stmt.Finally = p.clause(tokFinally)
	stmt.StmtBase = p.stmtBase(keyword.Start)
	return stmt
}

// atMisspeltClause reports whether the line that starts here looks like a header but has no
// keyword. It will get a diagnostic of its own.
func (p *parser) atMisspeltClause() bool {
	return p.tok.kind == tokName && !p.atWord("match") && p.tokens[p.lineEnd()-1].kind == tokColon
}

func (p *parser) handler(try *Try) *ExceptHandler {
	start := p.tok.start
	p.next()
	star := p.accept(tokStar)
	if len(try.Handlers) == 0 {
		try.Star = star
	} else if star != try.Star {
		p.fail(p.from(start), "cannot have both 'except' and 'except*' on the same 'try'")
	}
	handler := &ExceptHandler{}
	if typeStart := p.tok.start; star || p.tok.kind.startsExpr() {
		handler.Type = p.expression()
		if p.tok.kind == tokComma {
			handler.Type = p.bareTuple(typeStart, handler.Type, (*parser).expression)
			if p.tok.kind == tokAs {
				p.fail(handler.Type.Range(), "multiple exception types must be parenthesized when using 'as'")
			}
		}
		if p.accept(tokAs) {
			handler.Name = p.name(Store)
		}
	}
	handler.Body = p.block(start, "'except' statement")
	handler.Span = p.from(start)
	return handler
}

func (p *parser) with(start int32, async bool) Stmt {
	p.next()
	parenthesized := p.atParenthesizedItems() && p.accept(tokLParen)
	var items []*WithItem
	for {
		item := &WithItem{Context: p.expression()}
		if p.accept(tokAs) {
			item.Target = p.toTarget(p.targetElement(), Store)
		}
		items = append(items, item)
		if !p.accept(tokComma) || parenthesized && p.tok.kind == tokRParen {
			break
		}
	}
	if parenthesized {
		p.expectCloser(tokRParen)
	}
	body := p.block(start, "'with' statement")
	return &With{p.stmtBase(start), items, body, async}
}

// atParenthesizedItems reports whether the parenthesis here encloses the items of a "with"
// rather than an expression: a colon follows it, and it holds nothing that only an expression can.
func (p *parser) atParenthesizedItems() bool {
	if p.tok.kind != tokLParen || p.peek() == tokRParen {
		return false
	}
	expressionOnly := false
	depth, lambdas := 1, 0 // lambdas counts those whose parameters are being read
	for i := p.index + 1; ; i++ {
		switch kind, previous := p.tokens[i].kind, p.tokens[i-1].kind; {
		case depth == 0 || kind == tokNewline:
			return kind == tokColon && !expressionOnly
		case kind.isOpener():
			depth++
		case kind.isCloser():
			depth--
		case depth > 1:
		case kind == tokAs:
			return true
		case kind == tokLambda:
			lambdas++
		case kind == tokColon:
			lambdas--
		case kind == tokYield, kind == tokFor, kind == tokWalrus,
			kind == tokStar && lambdas == 0 && (previous == tokLParen || previous == tokComma):
			expressionOnly = true
		}
	}
}
