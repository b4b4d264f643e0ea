package syntax

import (
	"strings"

	"rules_ppy/compiler/source"
)

// pushStatements parses up to the end of the block or file.
func (p *parser) pushStatements() {
	for p.tok.kind != tokDedent && p.tok.kind != tokEOF {
		if p.tok.kind == tokIndent {
			p.strayBlock()
			continue
		}
		if p.blocks == 0 && !p.tok.kind.continuesStatement() {
			p.recovering = false
		}
		if stmt := p.compoundStatement(); stmt != nil {
			p.stmts.push(stmt)
		} else {
			p.simpleStatements()
		}
	}
}

// strayBlock adds indented statements that no header introduces to the enclosing block.
func (p *parser) strayBlock() {
	if !p.lastFailed && p.tokens[p.lineEnd()].flags&flagReported == 0 {
		p.report(p.span(), "unexpected indent")
	}
	muted := p.muted
	p.recovering, p.muted = true, true
	p.indentedStatements()
	p.muted = muted
}

// indentedStatements parses from an indent to its dedent.
func (p *parser) indentedStatements() {
	p.skip()
	p.blocks++
	p.pushStatements()
	p.blocks--
	p.skip()
}

// endLine consumes the end of a logical line.
func (p *parser) endLine() {
	if p.tok.kind != tokNewline {
		p.expected("the end of the line")
	}
	p.lastFailed, p.failed = p.failed || p.tok.flags&flagReported != 0, false
	p.skip()
}

func (p *parser) simpleStatements() {
	for {
		first := p.index
		p.stmts.push(p.simpleStatement())
		if p.tok.kind != tokSemicolon && p.tok.kind != tokNewline {
			p.failAfterStatement(first)
		}
		if !p.accept(tokSemicolon) || p.tok.kind == tokNewline {
			p.endLine()
			return
		}
	}
}

func (p *parser) stmtBase(start int32) StmtBase { return StmtBase{p.from(start)} }

func (p *parser) simpleStatement() Stmt {
	switch start := p.tok.start; {
	case p.tok.kind == tokName:
		if p.peek() == tokName && p.atWord("type") {
			return p.typeAlias()
		}
	case p.accept(tokReturn):
		var value Expr
		if p.tok.kind.startsExpr() {
			value = p.starExpressions()
		}
		return p.returns.add(Return{p.stmtBase(start), value})
	case p.accept(tokRaise):
		var cause Expr
		exc := p.optionalExpression()
		if exc != nil {
			cause = p.expressionAfter(tokFrom)
		}
		return &Raise{p.stmtBase(start), exc, cause}
	case p.accept(tokPass):
		return &Pass{p.stmtBase(start)}
	case p.accept(tokBreak):
		return &Break{p.stmtBase(start)}
	case p.accept(tokContinue):
		return &Continue{p.stmtBase(start)}
	case p.accept(tokAssert):
		test := p.expression()
		msg := p.expressionAfter(tokComma)
		return &Assert{p.stmtBase(start), test, msg}
	case p.accept(tokDel):
		targets := p.elements(p.starExpression(), (*parser).starExpression)
		p.toTargets(targets, Del)
		return &Delete{p.stmtBase(start), targets}
	case p.accept(tokImport):
		names := p.importedNames(p.dottedName, false)
		if p.tok.kind == tokFrom {
			p.failWithHelp(p.span(), "write 'from MODULE import NAME'", "'from' cannot follow 'import'")
		}
		return &Import{p.stmtBase(start), names}
	case p.accept(tokFrom):
		return p.importFrom(start)
	case p.tok.kind == tokGlobal || p.tok.kind == tokNonlocal:
		return p.global()
	}
	return p.expressionStatement()
}

func (p *parser) expressionStatement() Stmt {
	start, first := p.tok.start, p.index
	expr := p.yieldOrExpressions()
	switch p.tok.kind {
	case tokAssign:
		mark := p.exprs.mark()
		for p.accept(tokAssign) {
			p.exprs.push(expr)
			expr = p.yieldOrExpressions()
		}
		targets := p.exprs.since(mark)
		p.toTargets(targets, Store)
		return p.assigns.add(Assign{p.stmtBase(start), targets, expr})
	case tokAugAssign:
		op := Operator(p.tok.flags)
		p.next()
		value := p.yieldOrExpressions()
		target := p.toSingleTarget(expr, "cannot use %s as the target of an augmented assignment")
		return &AugAssign{p.stmtBase(start), target, op, value}
	case tokColon:
		if p.peek() != tokNewline {
			return p.annotatedAssignment(first, expr)
		}
	}
	return p.exprStmts.add(ExprStmt{p.stmtBase(start), expr})
}

// annotatedAssignment parses from the colon after target, which starts at the token first.
func (p *parser) annotatedAssignment(first int, target Expr) Stmt {
	start := p.tokens[first].start
	p.next()
	annotation := p.expression()
	var value Expr
	if p.accept(tokAssign) {
		value = p.yieldOrExpressions()
	}
	if extendsParenthesizedTarget(target, start) {
		p.fail(target.Range(), "illegal target for annotation")
	}
	target = p.toSingleTarget(target, "cannot annotate %s: only a single target can be annotated")
	_, isName := target.(*Name)
	simple := isName && p.tokens[first].kind == tokName
	return p.annAssigns.add(AnnAssign{p.stmtBase(start), target, annotation, value, simple})
}

// extendsParenthesizedTarget recognises "(a).b", which CPython's grammar cannot annotate
// because it has settled for "(a)" by then.
func extendsParenthesizedTarget(target Expr, start int32) bool {
	for expr := target; ; {
		var inner Expr
		switch e := expr.(type) {
		case *Name:
		case *Attribute:
			inner = e.Value
		case *Subscript:
			inner = e.Value
		case *Call:
			if e.Start > start {
				return false
			}
			inner = e.Func
		default:
			return false
		}
		if parenthesized := expr.Range().Start > start; parenthesized || inner == nil {
			return parenthesized && expr != target
		}
		expr = inner
	}
}

func (p *parser) typeAlias() Stmt {
	start := p.tok.start
	p.next()
	name := p.name(Store)
	params := p.typeParams()
	p.expect(tokAssign, "'='")
	value := p.expression()
	return &TypeAlias{p.stmtBase(start), name, params, value}
}

func (p *parser) global() Stmt {
	start, nonlocal := p.tok.start, p.tok.kind == tokNonlocal
	p.next()
	names := []Ident{p.ident()}
	for p.accept(tokComma) {
		names = append(names, p.ident())
	}
	return &Global{p.stmtBase(start), names, nonlocal}
}

func (p *parser) dottedName() Ident {
	name := p.ident()
	if p.tok.kind != tokDot {
		return name
	}
	parts := []string{name.Text}
	for p.accept(tokDot) {
		parts = append(parts, p.ident().Text)
	}
	return Ident{p.from(name.Start), strings.Join(parts, ".")}
}

func (p *parser) importedNames(name func() Ident, parenthesized bool) []*Alias {
	mark := p.aliasList.mark()
	for {
		head := p.span()
		alias := Alias{Name: name()}
		if alias.Renamed = p.accept(tokAs); alias.Renamed {
			alias.Binds = p.name(Store)
		} else {
			first, _, _ := strings.Cut(alias.Name.Text, ".")
			alias.Binds = p.nameOf(Ident{head, first}, Store)
		}
		alias.Span = p.from(head.Start)
		if alias.Name.Text != "" || p.aliasList.mark() == mark { // later stages count on one name
			p.aliasList.push(p.aliases.add(alias))
		}
		if !p.accept(tokComma) || parenthesized && p.tok.kind == tokRParen {
			return p.aliasList.since(mark)
		}
	}
}

func (p *parser) importFrom(start int32) Stmt {
	stmt := &ImportFrom{}
	for p.tok.kind == tokDot || p.tok.kind == tokEllipsis {
		stmt.Level += len(p.tokenText(p.tok))
		p.next()
	}
	if stmt.Level == 0 || p.tok.kind != tokImport {
		stmt.Module = p.dottedName()
	} else {
		stmt.Module.Span = source.Span{Start: p.prevEnd, End: p.prevEnd}
	}
	p.expect(tokImport, "'import'")
	switch span := p.span(); {
	case p.accept(tokStar):
		stmt.Names = []*Alias{{Span: span, Name: Ident{span, "*"}}}
	case p.accept(tokLParen):
		stmt.Names = p.importedNames(p.ident, true)
		p.expectCloser(tokRParen)
	default:
		stmt.Names = p.importedNames(p.ident, false)
	}
	stmt.StmtBase = p.stmtBase(start)
	return stmt
}
