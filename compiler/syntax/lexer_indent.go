package syntax

import "strings"

const tabWidth = 8

// indent is the indentation of a block, measured with tabs of 8 columns and of 1. Lines must
// compare alike under both.
type indent struct {
	column, narrow int
	stray          int // a wrong column that has been reported in this block, or 0

	headerless       bool  // no colon introduces the block
	latest, previous int32 // the starts of its last two statements
}

// indentation skips blank lines, and emits the indent or dedents before the next logical line.
func (l *lexer) indentation() {
	for {
		start := l.pos
		line := l.measureIndent()
		if l.at(l.pos) == '#' {
			l.comment()
		}
		if l.pos >= len(l.text) {
			return
		}
		if l.text[l.pos] != '\n' {
			l.changeIndent(line, start)
			l.lineStart = len(l.tokens)
			block := &l.indents[len(l.indents)-1]
			block.previous, block.latest = block.latest, int32(l.pos)
			return
		}
		l.pos++
	}
}

func (l *lexer) measureIndent() indent {
	var line indent
	continued := 0 // the column of the first backslash that is indented
	for text := l.text; ; l.pos++ {
		start := l.pos
		for l.pos < len(text) && text[l.pos] == ' ' {
			l.pos++
		}
		line.column += l.pos - start
		line.narrow += l.pos - start
		switch c := l.at(l.pos); {
		case c == '\t':
			line.column += tabWidth - line.column%tabWidth
			line.narrow++
		case c == '\f':
			line = indent{}
		case c == '\\' && l.at(l.pos+1) == '\n' && l.pos+2 < len(text):
			if continued == 0 {
				continued = line.column
			}
			l.pos++
		case continued != 0:
			return indent{column: continued, narrow: continued}
		default:
			return line
		}
	}
}

func (l *lexer) changeIndent(line indent, start int) {
	const mixed = "inconsistent use of tabs and spaces in indentation"
	top := &l.indents[len(l.indents)-1]
	if line.column > top.column && (line.column != top.stray || l.afterColon()) {
		if len(l.indents) > MaxIndents {
			l.giveUp(start, "too many levels of indentation (the limit is %d)", MaxIndents)
			l.endLine()
			return
		}
		if line.narrow <= top.narrow {
			l.report(start, l.pos, mixed)
		}
		line.headerless = !l.afterColon()
		l.indents = append(l.indents, line)
		l.emit(tokIndent, 0, start)
		return
	}
	for len(l.indents) > 1 && line.column <= l.indents[len(l.indents)-2].column {
		l.indents = l.indents[:len(l.indents)-1]
		l.emit(tokDedent, 0, l.pos)
	}
	top = &l.indents[len(l.indents)-1]
	switch {
	case line.column != top.column:
		if line.column != top.stray {
			l.report(start, l.pos, "unindent does not match any outer indentation level")
		}
		// The line stays in its block, and the lines after it may use either column.
		top.column, top.narrow, top.stray = line.column, line.narrow, top.column
	case line.narrow != top.narrow && top.stray != top.column:
		l.report(start, l.pos, mixed)
		top.stray = top.column
	}
}

// afterColon reports whether the logical line that has just ended opens a block.
func (l *lexer) afterColon() bool {
	return len(l.tokens) > 1 && l.tokens[len(l.tokens)-2].kind == tokColon
}

// noteUnopened guesses, at a closer that has no opener, which statement should have held one.
func (l *lexer) noteUnopened() {
	l.lostBracket = true
	if l.secondPass {
		return
	}
	level := len(l.indents) - 1
	statement := l.indents[level].latest
	if len(l.tokens) == l.lineStart {
		statement = l.indents[level].previous
	}
	for ; l.indents[level].headerless; level-- {
		statement = l.indents[level-1].latest
	}
	if l.unopened == nil {
		l.unopened = map[int32]bool{}
	}
	l.unopened[statement] = true
}

// nextLineContinues guesses, at a line end in a statement whose brackets do not pair up, whether
// the next line still belongs to it.
func (l *lexer) nextLineContinues() bool {
	rest := l.text[l.pos+1 : l.endOfLine(l.pos+1)]
	if l.tokens[len(l.tokens)-1].kind == tokColon && l.tokens[l.lineStart].kind.isKeyword() {
		return false
	}
	if code := strings.TrimLeft(rest, " \t\f"); code == "" || strings.IndexByte("#)]}:", code[0]) >= 0 {
		return true
	}
	lineEnd := l.pos
	l.pos++
	next := l.measureIndent()
	l.pos = lineEnd
	return next.column > l.indents[len(l.indents)-1].column
}
