package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/source"
)

// lexer turns a stretch of a file into tokens. Whatever the text, every logical line ends in a
// tokNewline, indents and dedents balance, and a tokEOF comes last.
type lexer struct {
	file *source.File
	text string // the file's text, up to the end of the stretch
	pos  int

	tokens   []token
	comments []source.Span
	diags    []diag.Diagnostic

	brackets      []token // the open ones
	indents       []indent
	fstringQuotes []string // of the f-strings that are open
	bracketed     bool     // line ends mean nothing, as in a string annotation

	lineStart    int // the first token of the logical line
	lineReported bool
	lostBracket  bool // the logical line has a closer that fits no opener
	longestLine  int  // in tokens

	// What the first pass learns about brackets that do not pair up, for the second to use.
	secondPass bool
	unclosed   map[int32]bool // the openers that have no closer
	unopened   map[int32]bool // the starts of the statements that seem to lack an opener

	openString source.Span // the quotes of a triple-quoted string that never ends
}

// tokenize lexes text from start on. A bracket without a partner would swallow the rest of the
// file, or cut a statement into pieces, so a second pass ends its line where the indentation suggests.
func (l *lexer) tokenize(start int) {
	l.pass(start)
	if len(l.brackets)+len(l.unopened) == 0 || l.bracketed {
		return
	}
	l.secondPass, l.unclosed = true, map[int32]bool{}
	for _, opener := range l.brackets {
		l.unclosed[opener.start] = true
	}
	l.pass(start)
}

func (l *lexer) pass(start int) {
	l.pos, l.tokens, l.comments, l.diags = start, l.tokens[:0], nil, nil
	l.brackets, l.indents = l.brackets[:0], append(l.indents[:0], indent{})
	l.lineStart, l.lineReported, l.lostBracket = 0, false, false
	if !l.bracketed {
		l.indentation()
	}
	l.scan(0)
	if len(l.brackets) > 0 {
		l.reportUnclosed()
	}
	l.pos = len(l.text)
	if len(l.tokens) > l.lineStart || l.bracketed {
		l.endLine()
	}
	for range l.indents[1:] {
		l.emit(tokDedent, 0, l.pos)
	}
	l.emit(tokEOF, 0, l.pos)
}

// emit adds a token that runs from start to the current position.
func (l *lexer) emit(kind tokenKind, flags tokenFlags, start int) {
	l.tokens = append(l.tokens, token{kind, flags, int32(start), int32(l.pos)})
}

// at returns the byte at pos, or 0 past the end.
func (l *lexer) at(pos int) byte {
	if pos < len(l.text) {
		return l.text[pos]
	}
	return 0
}

// report records the first mistake of a logical line.
func (l *lexer) report(start, end int, format string, args ...any) {
	if !l.lineReported && len(l.diags) <= MaxErrors {
		span := source.Span{Start: int32(start), End: int32(end)}
		l.diags = append(l.diags, diag.New(l.file, span, diag.Syntax, format, args...))
	}
	l.lineReported = true
}

// reject reports the text from start to the current position, and makes it a tokError.
func (l *lexer) reject(start int, format string, args ...any) {
	l.report(start, l.pos, format, args...)
	l.emit(tokError, 0, start)
}

// giveUp reports input past a limit, and skips the rest of the file.
func (l *lexer) giveUp(start int, format string, args ...any) {
	l.reject(start, format, args...)
	l.pos, l.brackets = len(l.text), l.brackets[:0]
}

// scan lexes to the end of the text, or, if fieldDepth is not 0, to the end of the expression
// of the replacement field whose "{" is that many brackets deep.
func (l *lexer) scan(fieldDepth int) {
	text := l.text
	for l.pos < len(text) {
		start := l.pos
		switch c := text[start]; c {
		case ' ', '\t', '\f':
			l.pos++
			for l.pos < len(text) && text[l.pos] == ' ' {
				l.pos++
			}
		case '\n':
			if !l.lineBreak(fieldDepth) {
				return
			}
		case '#':
			l.comment()
		case '\\':
			l.continuation()
		case '"', '\'':
			if fieldDepth > 0 && l.strayQuote() {
				return
			}
			l.stringLiteral(start, 0)
		case '(':
			l.open(tokLParen)
		case '[':
			l.open(tokLBracket)
		case '{':
			l.open(tokLBrace)
		case ')':
			l.close(tokRParen, fieldDepth)
		case ']':
			l.close(tokRBracket, fieldDepth)
		case '}', ':':
			switch {
			case fieldDepth > 0 && len(l.brackets) == fieldDepth:
				return
			case c == '}':
				l.close(tokRBrace, fieldDepth)
			default:
				l.punctuation()
			}
		case ',':
			l.pos++
			l.emit(tokComma, 0, start)
		default:
			switch {
			case isDigit(c), c == '.' && isDigit(l.at(start+1)):
				l.number()
			case inWord[c]:
				l.word()
			default:
				l.punctuation()
			}
		}
	}
}

// lineBreak handles a "\n". It returns false to abandon a replacement field.
func (l *lexer) lineBreak(fieldDepth int) bool {
	switch {
	case l.bracketed:
		l.pos++
		return true
	case len(l.brackets) > 0:
		if !l.unclosed[l.brackets[len(l.brackets)-1].start] || l.nextLineContinues() {
			l.pos++
			return true
		}
		l.reportUnclosed()
		if fieldDepth > 0 {
			return false
		}
		l.brackets = l.brackets[:0]
	case (l.lostBracket || l.secondPass) && l.lacksBracket() && l.nextLineContinues():
		l.pos++
		return true
	}
	if len(l.tokens) > l.lineStart {
		l.endLine()
	}
	l.pos++
	l.indentation()
	return true
}

// lacksBracket reports whether the logical line may have lost the bracket that held it together.
func (l *lexer) lacksBracket() bool {
	return len(l.tokens) > l.lineStart && (l.lostBracket || l.unopened[l.tokens[l.lineStart].start])
}

func (l *lexer) endLine() {
	var flags tokenFlags
	if l.lineReported {
		flags = flagReported
	}
	l.emit(tokNewline, flags, l.pos)
	l.longestLine = max(l.longestLine, len(l.tokens)-l.lineStart)
	l.lineStart, l.lineReported, l.lostBracket = len(l.tokens), false, false
}

func (l *lexer) endOfLine(pos int) int {
	if length := strings.IndexByte(l.text[pos:], '\n'); length >= 0 {
		return pos + length
	}
	return len(l.text)
}

func (l *lexer) comment() {
	start := l.pos
	l.pos = l.endOfLine(start)
	l.comments = append(l.comments, source.Span{Start: int32(start), End: int32(l.pos)})
}

func (l *lexer) continuation() {
	start := l.pos
	l.pos++
	switch {
	case l.pos < len(l.text) && l.text[l.pos] != '\n':
		l.reject(start, "unexpected character after line continuation character")
	case l.pos+1 >= len(l.text):
		l.reject(start, "unexpected end of file after line continuation character")
	default:
		l.pos++
	}
}

func (l *lexer) open(kind tokenKind) {
	l.pos++
	if len(l.brackets) == MaxBrackets {
		l.giveUp(l.pos-1, "too many nested brackets (the limit is %d)", MaxBrackets)
		return
	}
	l.emit(kind, 0, l.pos-1)
	l.brackets = append(l.brackets, l.tokens[len(l.tokens)-1])
}

// close matches a closer with an opener that is more than floor brackets deep.
func (l *lexer) close(kind tokenKind, floor int) {
	start := l.pos
	l.pos++
	top := len(l.brackets) - 1
	if top < floor {
		l.noteUnopened()
		l.reject(start, "unmatched '%c'", l.text[start])
		return
	}
	opener := l.brackets[top]
	if opener.kind.closer() != kind {
		l.lostBracket = true
		where := ""
		if line := l.file.Line(opener.start); line != l.file.Line(int32(start)) {
			where = fmt.Sprintf(" on line %d", line)
		}
		l.report(start, l.pos, "closing '%c' does not match opening '%c'%s", l.text[start], l.text[opener.start], where)
		if top > floor && l.brackets[top-1].kind.closer() == kind && !l.closesLater(kind) {
			top--
		}
	}
	l.brackets = l.brackets[:top]
	l.emit(kind, 0, start)
}

// closesLater reports whether the next thing on the line is another closer of the given kind,
// which tells a mistyped closer from a forgotten one.
func (l *lexer) closesLater(kind tokenKind) bool {
	return l.at(l.pos) == ")]}"[kind-tokRParen]
}

func (l *lexer) reportUnclosed() {
	start := int(l.brackets[len(l.brackets)-1].start)
	l.report(start, start+1, "'%c' was never closed", l.text[start])
}

func (l *lexer) punctuation() {
	start := l.pos
	c, next := l.text[start], l.at(start+1)
	kind, length := punctuationKinds[c], 1
	switch {
	case kind == 0:
		l.pos++
		l.reject(start, "%s", describeInvalid(rune(c)))
		return
	case c == '.':
		if next == '.' && l.at(start+2) == '.' {
			kind, length = tokEllipsis, 3
		}
	case c == '-' && next == '>':
		kind, length = tokArrow, 2
	case next == c && doubledKinds[c] != 0:
		kind, length = doubledKinds[c], 2
	case next == '=' && withEqualKinds[c] != 0:
		kind, length = withEqualKinds[c], 2
	}
	l.pos += length
	if tokPlus <= kind && kind <= tokCaret && l.at(l.pos) == '=' {
		l.pos++
		l.emit(tokAugAssign, tokenFlags(kind.operator()), start)
		return
	}
	l.emit(kind, 0, start)
}

var (
	punctuationKinds = [utf8.RuneSelf]tokenKind{
		':': tokColon, ';': tokSemicolon, '.': tokDot, '=': tokAssign, '!': tokBang, '~': tokTilde,
		'+': tokPlus, '-': tokMinus, '*': tokStar, '@': tokAt, '/': tokSlash, '%': tokPercent,
		'&': tokAmpersand, '|': tokPipe, '^': tokCaret, '<': tokLess, '>': tokGreater,
	}
	doubledKinds   = [utf8.RuneSelf]tokenKind{'*': tokDoubleStar, '/': tokDoubleSlash, '<': tokLShift, '>': tokRShift}
	withEqualKinds = [utf8.RuneSelf]tokenKind{
		':': tokWalrus, '=': tokEqual, '!': tokNotEqual, '<': tokLessEqual, '>': tokGreaterEqual,
	}
)
