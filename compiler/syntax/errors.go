package syntax

import (
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/source"
)

// report records a mistake and goes on.
func (p *parser) report(span source.Span, format string, args ...any) {
	// The lexer's mistakes are in the list already, and may all lie further on.
	if !p.muted && len(p.diags) <= 2*MaxErrors+1 {
		p.diags = append(p.diags, diag.New(p.file, span, diag.Syntax, format, args...))
	}
}

// fail reports the first mistake of a logical line, and skips to the line's end.
func (p *parser) fail(span source.Span, format string, args ...any) {
	p.failWithHelp(span, "", format, args...)
}

func (p *parser) failWithHelp(span source.Span, help, format string, args ...any) {
	if p.failed {
		return
	}
	p.abandonLine()
	if p.tok.flags&flagReported != 0 {
		return
	}
	count := len(p.diags)
	p.report(span, format, args...)
	if len(p.diags) > count {
		p.diags[count].Help = help
	}
}

// abandonLine skips to the end of a line whose mistake is, or will be, reported.
func (p *parser) abandonLine() {
	p.failed, p.recovering = true, true
	p.index = p.lineEnd()
	p.tok = p.tokens[p.index]
	p.prevEnd = p.tok.start
}

// expected fails because the current token is not what the grammar calls for.
func (p *parser) expected(what string) {
	if p.failed {
		return
	}
	span := p.span()
	if p.tok.kind == tokNewline {
		span = source.Span{Start: p.prevEnd, End: p.prevEnd}
	}
	p.failWithHelp(span, p.helpForToken(), "expected %s, found %s", what, p.describeToken())
}

func (p *parser) describeToken() string {
	switch kind := p.tok.kind; {
	case kind == tokNewline:
		return "the end of the line"
	case kind == tokString || kind == tokFStringStart:
		return "a string"
	case kind == tokInt || kind == tokFloat || kind == tokImaginary:
		return "a number"
	case kind.isKeyword():
		return "the keyword '" + p.tokenText(p.tok) + "'"
	}
	return "'" + p.tokenText(p.tok) + "'"
}

// helpForToken recognises habits from other languages at the token where parsing stopped.
func (p *parser) helpForToken() string {
	if p.tok.kind == tokBang {
		return "negation is written 'not'"
	}
	if p.index == 0 {
		return ""
	}
	switch previous := p.tokens[p.index-1]; p.text[previous.start:p.tok.end] {
	case "&&":
		return "write 'and' instead of '&&'"
	case "||":
		return "write 'or' instead of '||'"
	case "<>":
		return "write '!=' instead of '<>'"
	case "===":
		return "write '==' instead of '==='"
	case "=>", "=<":
		return "the comparisons are written '>=' and '<='"
	}
	return ""
}

// expectCloser consumes the bracket that ends a list of expressions.
func (p *parser) expectCloser(kind tokenKind) {
	if p.accept(kind) {
		return
	}
	closer := "'" + string(")]}"[kind-tokRParen]) + "'"
	switch {
	case p.tok.kind == tokAssign:
		p.failWithHelp(p.span(), "to compare, write '=='", "expected ',' or %s, found '='", closer)
	case p.tok.kind.startsAtom():
		p.failWithHelp(p.span(), "perhaps a comma is missing", "expected ',' or %s, found %s", closer, p.describeToken())
	default:
		p.expected(closer)
	}
}

// failAfterStatement explains why a statement that starts at the token first does not end here.
func (p *parser) failAfterStatement(first int) {
	if p.failed {
		return
	}
	head := p.tokens[first]
	if head.kind == tokName && p.index == first+1 {
		word, span := p.tokenText(head), source.Span{Start: head.start, End: head.end}
		if (word == "print" || word == "exec") && p.tok.kind.startsExpr() {
			p.failWithHelp(span, "write "+word+"(...)", "missing parentheses in call to '%s'", word)
			return
		}
		if keyword := diag.Suggest(word, keywordTexts[tokAssert-tokFalse:]); keyword != "" {
			p.failWithHelp(span, "did you mean '"+keyword+"'?", "invalid syntax after '%s'", word)
			return
		}
	}
	p.expected("the end of the statement")
}

// describe names the kind of an expression for a message.
func describe(expr Expr) string {
	switch e := expr.(type) {
	case *Name:
		return "name"
	case *Attribute:
		return "attribute"
	case *Subscript:
		return "subscript"
	case *Starred:
		return "starred expression"
	case *List:
		return "list"
	case *Tuple:
		return "tuple"
	case *Call:
		return "function call"
	case *Lambda:
		return "lambda"
	case *Compare:
		return "comparison"
	case *IfExp:
		return "conditional expression"
	case *Comprehension:
		return e.Kind.String()
	case *Yield:
		return "yield expression"
	case *Await:
		return "await expression"
	case *NoneLit:
		return "None"
	case *BoolLit:
		if e.Value {
			return "True"
		}
		return "False"
	case *IntLit, *FloatLit, *StrLit, *BytesLit, *FString, *EllipsisLit, *Dict, *Set:
		return "literal"
	}
	return "expression"
}

// String returns what Python calls this kind of comprehension.
func (k ComprehensionKind) String() string {
	return [...]string{"list comprehension", "set comprehension", "dict comprehension", "generator expression"}[k]
}
