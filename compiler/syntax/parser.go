// Package syntax parses Python 3.14 into a tree.
//
// Parse accepts what CPython's ast.parse accepts; package scope reports what only compile()
// refuses. The file is lexed into a flat slice of tokens, and parsed by recursive descent that
// looks ahead but never backs up. At a mistake the parser jumps to the end of the logical line,
// where every rule unwinds with what it has. So a line gets one diagnostic at most, and the tree
// keeps what came before the mistake and the block that follows it.
package syntax

import (
	"fmt"
	"sync"

	"golang.org/x/text/unicode/norm"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/source"
)

// Parse returns the tree of file, and its mistakes in order. The tree is whole even then: a
// missing expression is a *BadExpr, a missing name has an empty Text, and a Body may be empty.
func Parse(file *source.File) (*Module, []diag.Diagnostic) {
	p := newParser(file, source.Span{End: int32(len(file.Text))}, false)
	p.pushStatements()
	body := p.stmts.since(0)
	for i, stmt := range body {
		if bad := p.standInIfTooDeep(stmt); bad != nil {
			body[i] = &ExprStmt{StmtBase{bad.Span}, bad}
		}
	}
	diags := p.finish()
	return &Module{Body: body, IDCount: int(p.nextID), Comments: p.comments, Broken: len(diags) > 0}, diags
}

// ParseExpr parses a stretch of file as an expression in brackets, which is how a string
// annotation is read. Its nodes are numbered from firstID up to, but without, nextID.
func ParseExpr(file *source.File, span source.Span, firstID ID) (expr Expr, nextID ID, diags []diag.Diagnostic) {
	p := newParser(file, span, true)
	p.nextID = firstID
	expr = p.starExpressions()
	if p.tok.kind != tokNewline {
		p.expected("the end of the expression")
	}
	if bad := p.standInIfTooDeep(expr); bad != nil {
		expr = bad
	}
	return expr, p.nextID, p.finish()
}

type parser struct {
	arena
	file        *source.File
	text        string
	comments    []source.Span
	longestLine int         // in tokens
	openString  source.Span // see lexer

	buffer  *[]token // where tokens goes back to in the pool
	tokens  []token
	index   int
	tok     token // the one at index
	prevEnd int32 // the end of the last token that was not layout

	nextID        ID
	depth         int // of recursion
	blocks        int // the indented blocks around the current token
	lambdas       int // around the current token
	hitDepthLimit bool

	diags      []diag.Diagnostic
	failed     bool // this logical line has a mistake
	lastFailed bool // the one before had
	muted      bool // in a block whose very presence is a mistake

	// recovering is set from a mistake to the next sound statement outside any block. Until
	// then a clause may have lost its statement to that mistake, and is not reported.
	recovering bool
}

var tokenBuffers = sync.Pool{New: func() any { return new([]token) }}

// bytesPerToken is a low estimate for real code, so that the token buffer seldom grows.
const bytesPerToken = 5

func newParser(file *source.File, span source.Span, bracketed bool) *parser {
	buffer := tokenBuffers.Get().(*[]token)
	if size := int(span.End-span.Start) / bytesPerToken; cap(*buffer) < size {
		*buffer = make([]token, 0, size)
	}
	l := lexer{file: file, text: file.Text[:span.End], tokens: *buffer, bracketed: bracketed}
	l.tokenize(int(span.Start))
	*buffer = l.tokens
	return &parser{
		file: file, text: l.text, comments: l.comments, longestLine: l.longestLine, openString: l.openString, diags: l.diags,
		buffer: buffer, tokens: l.tokens, tok: l.tokens[0], prevEnd: span.Start,
	}
}

func (p *parser) finish() []diag.Diagnostic {
	tokenBuffers.Put(p.buffer)
	diag.Sort(p.diags)
	if p.openString.End > 0 && len(p.diags) > 1 {
		// One lost quote swaps code and text for the rest of the file, so only the first mistake is sure.
		p.diags = p.diags[:1]
		p.diags[0].Notes = []string{fmt.Sprintf(
			"the triple quotes on line %d have no partner; quotes may be missing before here", p.file.Line(p.openString.Start))}
	}
	if len(p.diags) > MaxErrors {
		p.diags = p.diags[:MaxErrors]
		last := &p.diags[MaxErrors-1]
		last.Notes = append(last.Notes, "further syntax errors in this file are not shown")
	}
	return p.diags
}

// next consumes the current token, which is not layout.
func (p *parser) next() {
	p.prevEnd = p.tok.end
	p.skip()
}

// skip moves on without counting the current token as part of any node.
func (p *parser) skip() {
	p.index++
	p.tok = p.tokens[p.index]
}

// peek returns the kind of the token after the current one.
func (p *parser) peek() tokenKind { return p.tokens[p.index+1].kind }

func (p *parser) accept(kind tokenKind) bool {
	if p.tok.kind != kind {
		return false
	}
	p.next()
	return true
}

// expect consumes a token of the given kind, which is described as what.
func (p *parser) expect(kind tokenKind, what string) {
	if !p.accept(kind) {
		p.expected(what)
	}
}

// atWord reports whether the current token is the given soft keyword.
func (p *parser) atWord(word string) bool {
	return p.tok.kind == tokName && p.tokenText(p.tok) == word
}

// lineEnd returns the index of the tokNewline that ends the current logical line.
func (p *parser) lineEnd() int {
	end := p.index
	for p.tokens[end].kind != tokNewline {
		end++
	}
	return end
}

func (p *parser) tokenText(tok token) string { return p.text[tok.start:tok.end] }

func (p *parser) span() source.Span { return source.Span{Start: p.tok.start, End: p.tok.end} }

// from returns the span from start to the end of the last token that was consumed.
func (p *parser) from(start int32) source.Span { return source.Span{Start: start, End: p.prevEnd} }

func (p *parser) base(start int32) Base { return p.baseAt(p.from(start)) }

func (p *parser) baseAt(span source.Span) Base {
	p.nextID++
	return Base{span, p.nextID - 1}
}

func (p *parser) ident() Ident {
	tok := p.tok
	if tok.kind != tokName {
		span := source.Span{Start: tok.start, End: tok.start}
		p.expected("a name")
		return Ident{Span: span}
	}
	p.next()
	text := p.tokenText(tok)
	if tok.flags&flagNonASCII != 0 {
		text = norm.NFKC.String(text)
	}
	return Ident{p.from(tok.start), text}
}

func (p *parser) name(ctx Context) *Name { return p.nameOf(p.ident(), ctx) }

func (p *parser) nameOf(ident Ident, ctx Context) *Name {
	return p.names.add(Name{p.baseAt(ident.Span), ident.Text, ctx})
}
