package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// inWord marks the bytes that may be part of a name. Those past ASCII get a closer look later.
var inWord = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= utf8.RuneSelf || c == '_' || isDigit(byte(c)) || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	return table
}()

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// digitValue returns the value of a hexadecimal digit, and 16 for anything else.
func digitValue(c byte) int {
	switch {
	case isDigit(c):
		return int(c - '0')
	case 'a' <= c|0x20 && c|0x20 <= 'f':
		return int(c|0x20-'a') + 10
	}
	return 16
}

// word lexes a name, a keyword or a string with a prefix.
func (l *lexer) word() {
	text, start := l.text, l.pos
	end, seen := start, byte(0)
	for end < len(text) && inWord[text[end]] {
		seen |= text[end]
		end++
	}
	l.pos = end
	word := text[start:end]
	if seen >= utf8.RuneSelf {
		l.unicodeName(word, start)
		return
	}
	if next := l.at(end); len(word) <= 2 && (next == '"' || next == '\'') {
		if flags, ok := stringPrefix(word); ok {
			l.stringLiteral(start, flags)
			return
		}
	}
	l.emit(wordKind(word), 0, start)
}

func (l *lexer) unicodeName(word string, start int) {
	for i, r := range word {
		if !isNameRune(r, i == 0) {
			_, size := utf8.DecodeRuneInString(word[i:])
			l.report(start+i, start+i+size, "%s", describeInvalid(r))
			l.emit(tokError, 0, start)
			return
		}
	}
	if normal := norm.NFKC.String(word); normal == "None" || normal == "True" || normal == "False" {
		l.reject(start, "a name cannot be another spelling of %s", normal)
		return
	}
	l.emit(tokName, flagNonASCII, start)
}

// isNameRune reports whether r is in XID_Start, or in XID_Continue if it is not first. Those
// are ID_Start and ID_Continue without what leaves them when it is normalised.
func isNameRune(r rune, first bool) bool {
	if !hasIDProperty(r, first) {
		return false
	}
	for i, part := range norm.NFKC.String(string(r)) {
		if !hasIDProperty(part, first && i == 0) {
			return false
		}
	}
	return true
}

func hasIDProperty(r rune, first bool) bool {
	if r == '_' || unicode.In(r, unicode.L, unicode.Nl, unicode.Other_ID_Start) {
		return !unicode.Is(unicode.Pattern_Syntax, r)
	}
	return !first && unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue)
}

func describeInvalid(r rune) string {
	if unicode.IsPrint(r) {
		return fmt.Sprintf("invalid character '%c' (%U)", r, r)
	}
	return fmt.Sprintf("invalid non-printable character %U", r)
}

// integerBase returns the base that the start of a number selects, and its name.
func integerBase(text string) (base int, name string) {
	if len(text) > 1 && text[0] == '0' {
		switch text[1] | 0x20 {
		case 'x':
			return 16, "hexadecimal"
		case 'o':
			return 8, "octal"
		case 'b':
			return 2, "binary"
		}
	}
	return 10, "decimal"
}

func (l *lexer) number() {
	start, kind := l.pos, tokInt
	base, baseName := integerBase(l.text[start:])
	complete := true
	if base == 10 {
		kind = l.decimal()
	} else {
		l.pos += 2
		l.digits(base)
		complete = l.pos > start+2
	}
	end := l.pos
	for inWord[l.at(l.pos)] {
		l.pos++
	}
	switch digits, rest := l.text[start:end], l.text[end:l.pos]; {
	case rest != "" && isDigit(rest[0]) && base != 10:
		l.reject(start, "invalid digit '%c' in %s literal", rest[0], baseName)
	case !complete || !mayFollowNumber(rest):
		l.reject(start, "invalid %s literal", baseName)
	case kind == tokInt && base == 10 && digits[0] == '0' && strings.Trim(digits, "0_") != "":
		l.reject(start, "leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal integers")
	default:
		l.pos = end
		l.emit(kind, 0, start)
	}
}

// mayFollowNumber reports whether word may touch a number, as in "1if x else 2".
func mayFollowNumber(word string) bool {
	switch wordKind(word) {
	case tokAnd, tokElse, tokFor, tokIf, tokIn, tokIs, tokOr, tokNot:
		return true
	}
	return word == "" || word[0] >= utf8.RuneSelf
}

func (l *lexer) decimal() tokenKind {
	kind := tokInt
	l.digits(10)
	if l.at(l.pos) == '.' {
		kind = tokFloat
		l.pos++
		if isDigit(l.at(l.pos)) {
			l.digits(10)
		}
	}
	if l.at(l.pos)|0x20 == 'e' {
		exponent := l.pos + 1
		if sign := l.at(exponent); sign == '+' || sign == '-' {
			exponent++
		}
		if isDigit(l.at(exponent)) {
			kind, l.pos = tokFloat, exponent
			l.digits(10)
		}
	}
	if l.at(l.pos)|0x20 == 'j' {
		l.pos++
		return tokImaginary
	}
	return kind
}

// digits skips digits, each of which may follow one underscore.
func (l *lexer) digits(base int) {
	for {
		next := l.pos
		if l.at(next) == '_' {
			next++
		}
		if digitValue(l.at(next)) >= base {
			return
		}
		l.pos = next + 1
	}
}
