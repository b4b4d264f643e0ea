package syntax

import (
	"strings"
	"unicode/utf8"

	"rules_ppy/compiler/source"
)

// stringParts gathers adjacent literals, and joins text that no field separates.
type stringParts struct {
	mark    int // of the finished parts in the parser's exprs
	pending bool
	span    source.Span
	uPrefix bool
	first   string
	joined  []byte // the pending text, once it has several pieces
}

func (s *stringParts) addText(span source.Span, text string, uPrefix bool) {
	if !s.pending {
		*s = stringParts{mark: s.mark, pending: true, span: span, uPrefix: uPrefix, first: text}
		return
	}
	if s.joined == nil {
		s.joined = append(make([]byte, 0, 2*(len(s.first)+len(text))), s.first...)
	}
	s.joined = append(s.joined, text...)
	s.span.End = span.End
}

func (s *stringParts) text() string {
	if s.joined != nil {
		return string(s.joined)
	}
	return s.first
}

func (p *parser) flushText(parts *stringParts) {
	if text := parts.text(); parts.pending && text != "" {
		p.exprs.push(p.strs.add(StrLit{p.baseAt(parts.span), text, parts.uPrefix}))
	}
	parts.pending = false
}

// strings parses adjacent string literals of any kind.
func (p *parser) strings() Expr {
	const family = flagBytes | flagTemplate
	first, parts, formatted := p.tok, stringParts{mark: p.exprs.mark()}, false
	for p.tok.kind == tokString || p.tok.kind == tokFStringStart {
		tok, span := p.tok, p.span()
		p.next()
		switch differs := (tok.flags ^ first.flags) & family; {
		case differs&flagTemplate != 0:
			p.fail(span, "cannot mix t-string literals with string or bytes literals")
		case differs != 0:
			p.fail(span, "cannot mix bytes and nonbytes literals")
		case tok.kind == tokString:
			parts.addText(span, p.stringValue(tok), p.text[tok.start] == 'u')
		default:
			formatted = true
			p.fstringParts(&parts, tok.flags)
			p.expect(tokFStringEnd, "the end of the string")
		}
	}
	switch {
	case formatted:
		p.flushText(&parts)
		return &FString{p.base(first.start), p.exprs.since(parts.mark), first.flags&flagTemplate != 0}
	case first.flags&flagBytes != 0:
		return &BytesLit{p.base(first.start), parts.text()}
	}
	return p.strs.add(StrLit{p.base(first.start), parts.text(), parts.uPrefix})
}

func (p *parser) stringValue(tok token) string {
	body := source.Span{Start: tok.start + 1, End: tok.end - 1}
	for inWord[p.text[body.Start-1]] {
		body.Start++
	}
	if tok.flags&flagTriple != 0 {
		body.Start, body.End = body.Start+2, body.End-2
	}
	text := p.text[body.Start:body.End]
	if tok.flags&flagBytes != 0 && strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		p.fail(body, "bytes can only contain ASCII literal characters")
	}
	if tok.flags&(flagEscapes|flagRaw) != flagEscapes {
		return text
	}
	return p.unescape(body, tok.flags)
}

func (p *parser) fstringParts(parts *stringParts, flags tokenFlags) {
	for {
		switch span := p.span(); p.tok.kind {
		case tokFStringText:
			p.next()
			text := p.text[span.Start:span.End]
			if strings.ContainsAny(text, `\{}`) {
				text = p.unescape(span, flags)
			}
			if text != "" {
				parts.addText(span, text, false)
			}
		case tokLBrace:
			p.field(parts, flags)
		default:
			return
		}
	}
}

func (p *parser) field(parts *stringParts, flags tokenFlags) {
	start, open, kind := p.tok.start, p.index, stringKindName(flags)
	p.next()
	switch p.tok.kind {
	case tokRBrace, tokBang, tokColon, tokAssign:
		p.fail(p.span(), "%s: valid expression required before %s", kind, p.describeToken())
	case tokLambda:
		p.fail(p.span(), "%s: lambda expressions are not allowed without parentheses", kind)
	}
	field := &Interpolation{Value: p.yieldOrExpressions()}
	if flags&flagTemplate != 0 {
		field.Text = p.fieldText(open)
	}
	echoed := p.accept(tokAssign)
	if echoed {
		parts.addText(source.Span{Start: start + 1, End: p.tok.start}, p.fieldText(open), false)
	}
	p.flushText(parts)
	if p.accept(tokBang) {
		field.Conversion = p.conversion(kind)
	}
	if colon := p.tok.start; p.accept(tokColon) {
		spec := stringParts{mark: p.exprs.mark()}
		p.fstringParts(&spec, flags&^flagTemplate|flagFormat)
		p.flushText(&spec)
		field.Spec = &FString{Base: p.base(colon), Parts: p.exprs.since(spec.mark)}
	} else if echoed && field.Conversion == 0 {
		field.Conversion = 'r'
	}
	p.expect(tokRBrace, "'}' in the "+kind)
	field.Base = p.base(start)
	p.exprs.push(field)
}

// fieldText returns what is written between the token at open and the current one, without comments.
func (p *parser) fieldText(open int) string {
	text := p.text[p.tokens[open].end:p.tok.start]
	if p.failed || !strings.Contains(text, "#") {
		return text
	}
	var out strings.Builder
	for i := open + 1; i <= p.index; i++ {
		gap := p.text[p.tokens[i-1].end:p.tokens[i].start]
		for line := range strings.Lines(gap) {
			if code, _, isComment := strings.Cut(line, "#"); isComment {
				line = code + "\n"
			}
			out.WriteString(line)
		}
		if i < p.index {
			out.WriteString(p.tokenText(p.tokens[i]))
		}
	}
	return out.String()
}

func (p *parser) conversion(kind string) byte {
	if p.tok.kind == tokName && p.tok.start != p.prevEnd {
		p.fail(p.span(), "%s: the conversion must come right after the '!'", kind)
	}
	if p.tok.kind != tokName {
		p.expected("'s', 'r' or 'a' after '!'")
	}
	name := p.ident()
	if name.Text != "s" && name.Text != "r" && name.Text != "a" {
		p.fail(name.Span, "%s: invalid conversion character '%s': expected 's', 'r' or 'a'", kind, name.Text)
		return 0
	}
	return name.Text[0]
}
