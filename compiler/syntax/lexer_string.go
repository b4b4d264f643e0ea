package syntax

import (
	"strings"

	"rules_ppy/compiler/source"
)

// stringPrefix returns the flags of a string's prefix, if word is one.
func stringPrefix(word string) (flags tokenFlags, ok bool) {
	if word == "u" || word == "U" {
		return 0, true
	}
	for i := range len(word) {
		var flag tokenFlags
		switch word[i] | 0x20 {
		case 'r':
			flag = flagRaw
		case 'b':
			flag = flagBytes
		case 'f':
			flag = flagFormat
		case 't':
			flag = flagTemplate
		default:
			return 0, false
		}
		flags |= flag
	}
	return flags, len(word) == 1 || flags&flagRaw != 0 && flags != flagRaw
}

// openingQuote returns the one or three quotes at the current position.
func (l *lexer) openingQuote() string {
	if c := l.text[l.pos]; l.at(l.pos+1) == c && l.at(l.pos+2) == c {
		return l.text[l.pos : l.pos+3]
	}
	return l.text[l.pos : l.pos+1]
}

// stringLiteral lexes a string whose prefix is at start and whose quote is at the current position.
func (l *lexer) stringLiteral(start int, flags tokenFlags) {
	quote := l.openingQuote()
	l.pos += len(quote)
	if len(quote) == 3 {
		flags |= flagTriple
	}
	if flags&(flagFormat|flagTemplate) != 0 {
		l.fstring(start, quote, flags)
		return
	}
	body := l.pos
	if !l.skipString(quote) {
		l.unterminated(start, body, flags)
		return
	}
	if strings.IndexByte(l.text[body:l.pos], '\\') >= 0 {
		flags |= flagEscapes
	}
	l.emit(tokString, flags, start)
}

// skipString moves past the closing quote. If there is none, it stops where one was due.
func (l *lexer) skipString(quote string) bool {
	text, pos := l.text, l.pos
	if len(quote) == 1 {
		for ; pos < len(text) && text[pos] != '\n'; pos++ {
			switch text[pos] {
			case quote[0]:
				l.pos = pos + 1
				return true
			case '\\':
				pos++
			}
		}
		l.pos = min(pos, len(text))
		return false
	}
	for {
		length := strings.Index(text[pos:], quote)
		if length < 0 {
			l.pos = len(text)
			return false
		}
		pos += length
		if backslashes := pos - len(strings.TrimRight(text[:pos], `\`)); backslashes%2 == 0 {
			l.pos = pos + len(quote)
			return true
		}
		pos++
	}
}

func stringKindName(flags tokenFlags) string {
	switch {
	case flags&flagFormat != 0:
		return "f-string"
	case flags&flagTemplate != 0:
		return "t-string"
	}
	return "string"
}

func (l *lexer) unterminated(start, body int, flags tokenFlags) {
	if flags&flagTriple != 0 {
		l.openString = source.Span{Start: int32(start), End: int32(body)}
		l.report(start, body, "unterminated triple-quoted %s literal", stringKindName(flags))
	} else {
		l.report(start, l.pos, "unterminated %s literal", stringKindName(flags))
	}
	l.emit(tokError, 0, l.pos)
}

// strayQuote reports whether the quote at the current position, inside a replacement field,
// opens no string and could end the f-string. Then the field lacks its "}".
func (l *lexer) strayQuote() bool {
	start, quote := l.pos, l.openingQuote()
	if quote != l.fstringQuotes[len(l.fstringQuotes)-1] {
		return false
	}
	l.pos += len(quote)
	closed := l.skipString(quote)
	l.pos = start
	return !closed
}

// fstringState describes the f-string or t-string that is being lexed.
type fstringState struct {
	quote string
	flags tokenFlags
}

func (l *lexer) fstring(start int, quote string, flags tokenFlags) {
	if len(l.fstringQuotes) == MaxFStrings {
		l.giveUp(start, "too many nested f-strings (the limit is %d)", MaxFStrings)
		return
	}
	l.emit(tokFStringStart, flags, start)
	l.fstringQuotes = append(l.fstringQuotes, quote)
	body, depth := l.pos, len(l.brackets)
	l.fstringParts(fstringState{quote, flags}, 0)
	l.fstringQuotes = l.fstringQuotes[:len(l.fstringQuotes)-1]
	if l.pos < len(l.text) { // otherwise an open field stays open, for the second pass to find
		l.brackets = l.brackets[:min(depth, len(l.brackets))]
	}
	if !strings.HasPrefix(l.text[l.pos:], quote) {
		l.unterminated(start, body, flags)
		return
	}
	l.pos += len(quote)
	l.emit(tokFStringEnd, 0, l.pos-len(quote))
}

// fstringParts lexes text and fields up to the end of the string, or of the format
// specification that is specs deep.
func (l *lexer) fstringParts(s fstringState, specs int) {
	start := l.pos
	flush := func() {
		if l.pos > start {
			l.emit(tokFStringText, s.flags, start)
		}
	}
	// CPython takes "{{" for a brace in a specification too, but only after a nested field.
	doubledBraces := specs == 0
	for l.pos < len(l.text) {
		switch c := l.text[l.pos]; {
		case c == s.quote[0] && strings.HasPrefix(l.text[l.pos:], s.quote),
			c == '\n' && s.flags&flagTriple == 0,
			c == '}' && specs > 0:
			flush()
			return
		case c == '\\':
			l.skipFStringEscape(s)
		case c != '{' && c != '}':
			l.pos++
		case doubledBraces && l.at(l.pos+1) == c:
			l.pos += 2
		case c == '}':
			l.pos++
			l.report(l.pos-1, l.pos, "%s: single '}' is not allowed", stringKindName(s.flags))
		default:
			flush()
			l.field(s, specs)
			start, doubledBraces = l.pos, true
		}
	}
}

func (l *lexer) skipFStringEscape(s fstringState) {
	l.pos++
	switch c := l.at(l.pos); {
	case c == '{' || c == '}' || l.pos == len(l.text):
	case c == 'N' && l.at(l.pos+1) == '{' && s.flags&flagRaw == 0:
		l.pos += 2
		for c := l.at(l.pos); inWord[c] || c == ' ' || c == '-'; c = l.at(l.pos) {
			l.pos++
		}
		if l.at(l.pos) == '}' {
			l.pos++
		}
	default:
		l.pos++
	}
}

// field lexes a replacement field from its "{".
func (l *lexer) field(s fstringState, specs int) {
	start, depth, kind := l.pos, len(l.brackets)+1, stringKindName(s.flags)
	if specs > maxSpecNesting {
		l.report(start, start+1, "%s: expressions nested too deeply", kind)
	}
	l.open(tokLBrace)
	l.scan(depth)
	if l.at(l.pos) == ':' {
		l.pos++
		l.emit(tokColon, 0, l.pos-1)
		l.fstringParts(s, specs+1)
	}
	if l.at(l.pos) == '}' {
		l.close(tokRBrace, depth-1)
		return
	}
	l.report(start, start+1, "%s: expecting '}'", kind)
	l.emit(tokError, 0, l.pos)
}
