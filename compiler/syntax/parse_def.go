package syntax

// definition parses a function or a class, with its decorators.
func (p *parser) definition() Stmt {
	first := p.tok.start
	mark := p.exprs.mark()
	for p.accept(tokAt) {
		p.exprs.push(p.namedExpression())
		p.endLine()
	}
	decorators := p.exprs.since(mark)
	start := p.tok.start
	switch {
	case p.accept(tokClass):
		return p.class(start, decorators)
	case p.accept(tokDef):
		return p.function(start, decorators, false)
	case p.accept(tokAsync):
		p.expect(tokDef, "'def', 'for' or 'with' after 'async'")
		return p.function(start, decorators, true)
	}
	last := decorators[len(decorators)-1]
	if !p.lastFailed && p.tok.kind != tokIndent && !p.atMisspeltClause() {
		p.report(last.Range(), "expected a function or class definition after this decorator")
	}
	return &ExprStmt{p.stmtBase(first), last}
}

func (p *parser) function(start int32, decorators []Expr, async bool) Stmt {
	def := p.functions.add(FunctionDef{Decorators: decorators, Async: async})
	def.Name = p.name(Store)
	def.TypeParams = p.typeParams()
	p.expect(tokLParen, "'('")
	def.Params = p.parameters(tokRParen)
	p.expectCloser(tokRParen)
	def.Returns = p.expressionAfter(tokArrow)
	def.Body = p.block(start, "function definition")
	def.StmtBase = p.stmtBase(start)
	return def
}

func (p *parser) class(start int32, decorators []Expr) Stmt {
	def := &ClassDef{Decorators: decorators, Name: p.name(Store)}
	def.TypeParams = p.typeParams()
	if p.tok.kind == tokLParen {
		def.Bases, def.Keywords = p.arguments(false)
	}
	def.Body = p.block(start, "class definition")
	def.StmtBase = p.stmtBase(start)
	return def
}

// signature is what has been seen so far of a list of parameters.
type signature struct {
	mark       int // of the first one in the parser's paramList
	annotated  bool
	kind       ParamKind // of the next plain parameter, or VarKeyword after "**"
	hasDefault bool
}

// parameters parses up to closer, which is ")" for a def and ":" for a lambda.
func (p *parser) parameters(closer tokenKind) []*Param {
	s := signature{mark: p.paramList.mark(), annotated: closer == tokRParen, kind: PositionalOrKeyword}
	for p.tok.kind != closer && !p.failed {
		switch span := p.span(); {
		case s.kind == VarKeyword:
			p.fail(span, "parameters cannot follow the '**' parameter")
		case p.tok.kind == tokSlash:
			p.slash(&s)
		case p.accept(tokDoubleStar):
			s.kind = VarKeyword
			p.parameter(&s, VarKeyword)
		case p.accept(tokStar):
			switch {
			case s.kind == KeywordOnly:
				p.fail(span, "'*' may appear only once")
			case p.tok.kind != tokComma && p.tok.kind != closer:
				p.parameter(&s, VarPositional)
			case p.tok.kind == closer || p.peek() == closer || p.peek() == tokDoubleStar:
				p.fail(span, "named parameters must follow a bare '*'")
			}
			s.kind = KeywordOnly
		default:
			p.parameter(&s, s.kind)
		}
		if !p.accept(tokComma) {
			break
		}
	}
	return p.paramList.since(s.mark)
}

func (p *parser) slash(s *signature) {
	switch before := p.paramList.stack[s.mark:]; {
	case s.kind == KeywordOnly:
		p.fail(p.span(), "'/' must be ahead of '*'")
	case len(before) == 0:
		p.fail(p.span(), "at least one parameter must precede '/'")
	case before[0].Kind == PositionalOnly:
		p.fail(p.span(), "'/' may appear only once")
	default:
		p.next()
		for _, param := range before {
			param.Kind = PositionalOnly
		}
	}
}

func (p *parser) parameter(s *signature, kind ParamKind) {
	if p.tok.kind != tokName {
		p.expected("a parameter name")
		return
	}
	param := p.params.add(Param{Name: p.name(Store), Kind: kind})
	if s.annotated && p.accept(tokColon) {
		if kind == VarPositional {
			param.Annotation = p.starExpression()
		} else {
			param.Annotation = p.expression()
		}
	}
	param.Span = p.from(param.Name.Start)
	param.Default = p.expressionAfter(tokAssign)
	p.paramList.push(param)
	switch {
	case param.Default == nil:
		if s.hasDefault && kind == PositionalOrKeyword {
			p.fail(param.Span, "parameter without a default follows parameter with a default")
		}
	case kind == VarPositional || kind == VarKeyword:
		p.fail(param.Default.Range(), "a '*' or '**' parameter cannot have a default value")
	default:
		s.hasDefault = true
	}
}

func (p *parser) typeParams() (params []*TypeParam) {
	if !p.accept(tokLBracket) {
		return nil
	}
	if p.tok.kind == tokRBracket {
		p.fail(p.span(), "type parameter list cannot be empty")
	}
	for p.tok.kind != tokRBracket && !p.failed {
		params = append(params, p.typeParam())
		if !p.accept(tokComma) {
			break
		}
	}
	p.expectCloser(tokRBracket)
	return params
}

func (p *parser) typeParam() *TypeParam {
	start, param := p.tok.start, &TypeParam{}
	if p.accept(tokStar) {
		param.Kind = TypeVarTuple
	} else if p.accept(tokDoubleStar) {
		param.Kind = ParamSpec
	}
	param.Name = p.name(Store)
	param.Bound = p.expressionAfter(tokColon)
	if param.Bound != nil && param.Kind != TypeVar {
		p.fail(param.Bound.Range(), "a '*' or '**' type parameter cannot have a bound")
	}
	if param.Kind != TypeVarTuple {
		param.Default = p.expressionAfter(tokAssign)
	} else if p.accept(tokAssign) {
		param.Default = p.starExpression()
	}
	param.Span = p.from(start)
	return param
}
