package syntax

// atMatch reports whether the word "match" here starts a match statement. No other statement
// that starts with a name ends in a colon, or goes on with a second name.
func (p *parser) atMatch() bool {
	next := p.peek()
	return next == tokName || next.startsExpr() && p.tokens[p.lineEnd()-1].kind == tokColon
}

func (p *parser) match() Stmt {
	start := p.tok.start
	p.next()
	subjectStart := p.tok.start
	stmt := &Match{Subject: p.starNamedExpression()}
	if p.tok.kind == tokComma {
		stmt.Subject = p.bareTuple(subjectStart, stmt.Subject, (*parser).starNamedExpression)
	} else if _, starred := stmt.Subject.(*Starred); starred {
		p.fail(stmt.Subject.Range(), "cannot use starred expression here")
	}
	p.expect(tokColon, "':'")
	if p.endHeader(start, "'match' statement") {
		p.skip()
		for p.tok.kind != tokDedent {
			if p.tok.kind == tokIndent {
				mark := p.stmts.mark()
				p.strayBlock()
				p.stmts.since(mark)
			} else {
				stmt.Cases = append(stmt.Cases, p.matchCase())
			}
		}
		p.skip()
	}
	stmt.StmtBase = p.stmtBase(start)
	return stmt
}

func (p *parser) matchCase() *MatchCase {
	start := p.tok.start
	switch {
	case p.atWord("case"):
		p.next()
	case p.recovering:
		p.abandonLine()
	default:
		p.expected("'case'")
	}
	patternStart := p.tok.start
	pattern := p.starPattern()
	if p.tok.kind == tokComma {
		patterns := p.patternsAfter(pattern)
		pattern = &MatchSequence{p.patternBase(patternStart), patterns}
	}
	clause := &MatchCase{Pattern: p.withoutStar(pattern)}
	if p.accept(tokIf) {
		clause.Guard = p.condition()
	}
	clause.Body = p.block(start, "'case' statement")
	return clause
}

func (p *parser) patternBase(start int32) PatternBase { return PatternBase{p.from(start)} }

func (p *parser) withoutStar(pattern Pattern) Pattern {
	star, isStar := pattern.(*MatchStar)
	if !isStar {
		return pattern
	}
	p.fail(star.Span, "a star pattern must be inside a sequence pattern")
	return &MatchSequence{star.PatternBase, []Pattern{star}}
}

// patternsAfter returns first and the patterns after it, which follow commas.
func (p *parser) patternsAfter(first Pattern) []Pattern {
	patterns := []Pattern{first}
	for p.accept(tokComma) && p.tok.kind.startsExpr() {
		patterns = append(patterns, p.starPattern())
	}
	return patterns
}

func (p *parser) starPattern() Pattern {
	start := p.tok.start
	if !p.accept(tokStar) {
		return p.pattern()
	}
	var name *Name
	if p.atWord("_") {
		p.next()
	} else {
		name = p.name(Store)
	}
	return &MatchStar{p.patternBase(start), name}
}

func (p *parser) pattern() Pattern {
	start := p.tok.start
	pattern := p.closedPattern()
	if p.tok.kind == tokPipe {
		alternatives := []Pattern{pattern}
		for p.accept(tokPipe) {
			alternatives = append(alternatives, p.closedPattern())
		}
		pattern = &MatchOr{p.patternBase(start), alternatives}
	}
	if !p.accept(tokAs) {
		return pattern
	}
	name := p.captureTarget()
	return &MatchAs{p.patternBase(start), pattern, name}
}

func (p *parser) captureTarget() *Name {
	if p.atWord("_") {
		p.fail(p.span(), "cannot use '_' as a target")
	}
	return p.name(Store)
}

func (p *parser) closedPattern() Pattern {
	switch start := p.tok.start; p.tok.kind {
	case tokName:
		return p.namePattern()
	case tokNone, tokTrue, tokFalse:
		value := p.atom()
		return &MatchSingleton{p.patternBase(start), value}
	case tokLParen, tokLBracket:
		return p.sequencePattern()
	case tokLBrace:
		return p.mappingPattern()
	default:
		value := p.patternLiteral()
		return &MatchValue{p.patternBase(start), value}
	}
}

// patternLiteral parses a string, or a signed real or complex number.
func (p *parser) patternLiteral() Expr {
	start := p.tok.start
	if p.tok.kind == tokString || p.tok.kind == tokFStringStart {
		return p.strings()
	}
	negative := p.accept(tokMinus)
	imaginary := p.tok.kind == tokImaginary
	if !imaginary && p.tok.kind != tokInt && p.tok.kind != tokFloat {
		p.expected("a pattern")
	}
	value := p.atom()
	if negative {
		value = &UnaryOp{p.base(start), USub, value}
	}
	sign := p.tok.kind
	if !p.accept(tokPlus) && !p.accept(tokMinus) {
		return value
	}
	if imaginary {
		p.fail(value.Range(), "real number required in complex literal")
	} else if p.tok.kind != tokImaginary {
		p.fail(p.span(), "imaginary number required in complex literal")
	}
	right := p.atom()
	return &BinOp{p.base(start), sign.operator(), value, right}
}

func (p *parser) dottedValue() Expr {
	start := p.tok.start
	var value Expr = p.name(Load)
	for p.tok.kind == tokDot {
		value = p.attribute(start, value)
	}
	return value
}

func (p *parser) namePattern() Pattern {
	start := p.tok.start
	if p.atWord("_") {
		p.next()
		return &MatchAs{PatternBase: p.patternBase(start)}
	}
	value := p.dottedValue()
	if p.accept(tokLParen) {
		return p.classPattern(start, value)
	}
	if name, isName := value.(*Name); isName {
		name.Ctx = Store
		return &MatchAs{PatternBase: p.patternBase(start), Name: name}
	}
	return &MatchValue{p.patternBase(start), value}
}

func (p *parser) classPattern(start int32, class Expr) Pattern {
	pattern := &MatchClass{Class: class}
	for p.tok.kind != tokRParen {
		// After a positional pattern, CPython takes "_" for another one whatever follows.
		wildcard := p.atWord("_") && pattern.Patterns != nil && pattern.KeywordNames == nil
		if p.tok.kind == tokName && p.peek() == tokAssign && !wildcard {
			pattern.KeywordNames = append(pattern.KeywordNames, p.ident())
			p.next()
			pattern.KeywordPatterns = append(pattern.KeywordPatterns, p.pattern())
		} else {
			positional := p.pattern()
			pattern.Patterns = append(pattern.Patterns, positional)
			if pattern.KeywordNames != nil {
				p.fail(positional.Range(), "positional patterns follow keyword patterns")
			}
		}
		if !p.accept(tokComma) {
			break
		}
	}
	p.expectCloser(tokRParen)
	pattern.PatternBase = p.patternBase(start)
	return pattern
}

// sequencePattern also parses a pattern that is only in parentheses.
func (p *parser) sequencePattern() Pattern {
	start, closer := p.tok.start, p.tok.kind.closer()
	p.next()
	var patterns []Pattern
	if p.tok.kind != closer {
		first := p.starPattern()
		if closer == tokRParen && p.accept(tokRParen) {
			return p.withoutStar(first)
		}
		patterns = p.patternsAfter(first)
	}
	p.expectCloser(closer)
	return &MatchSequence{p.patternBase(start), patterns}
}

func (p *parser) mappingPattern() Pattern {
	start, pattern := p.tok.start, &MatchMapping{}
	p.next()
	for p.tok.kind != tokRBrace && pattern.Rest == nil {
		if p.accept(tokDoubleStar) {
			pattern.Rest = p.captureTarget()
		} else {
			pattern.Keys = append(pattern.Keys, p.mappingKey())
			p.expect(tokColon, "':'")
			pattern.Patterns = append(pattern.Patterns, p.pattern())
		}
		if !p.accept(tokComma) {
			break
		}
	}
	p.expect(tokRBrace, "'}'")
	pattern.PatternBase = p.patternBase(start)
	return pattern
}

func (p *parser) mappingKey() Expr {
	switch p.tok.kind {
	case tokNone, tokTrue, tokFalse:
		return p.atom()
	case tokName:
		if p.peek() != tokDot {
			p.fail(p.span(), "a key in a mapping pattern must be a literal or a dotted name")
		}
		return p.dottedValue()
	}
	return p.patternLiteral()
}
