package syntax

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"rules_ppy/compiler/source"
)

// unescape returns the value of the text of a literal that has the given flags.
func (p *parser) unescape(span source.Span, flags tokenFlags) string {
	text := p.text[span.Start:span.End]
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); {
		switch c := text[i]; {
		case (c == '{' || c == '}') && flags&(flagFormat|flagTemplate) != 0:
			out = append(out, c)
			i += 2
		case c != '\\' || flags&flagRaw != 0 || i+1 == len(text):
			out = append(out, c)
			i++
		case text[i+1] == '\n':
			i += 2
		default:
			value, length, problem := escapeValue(text[i:], flags&flagBytes != 0)
			if problem != "" {
				start := span.Start + int32(i)
				p.failWithHelp(source.Span{Start: start, End: start + int32(length)},
					`for a backslash itself, write \\ or use a raw string`, "%s", problem)
				return ""
			}
			out = appendCodePoint(out, value, flags&flagBytes != 0)
			i += length
		}
	}
	return string(out)
}

func appendCodePoint(out []byte, r rune, isBytes bool) []byte {
	switch {
	case isBytes:
		return append(out, byte(r))
	case utf16.IsSurrogate(r):
		return append(out, 0xE0|byte(r>>12), 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
	}
	return utf8.AppendRune(out, r)
}

// escapeValue decodes the escape that text starts with. An unknown one is just its backslash.
func escapeValue(text string, isBytes bool) (value rune, length int, problem string) {
	c := text[1]
	if i := strings.IndexByte(`\'"abfnrtv`, c); i >= 0 {
		return rune("\\'\"\a\b\f\n\r\t\v"[i]), 2, ""
	}
	switch {
	case '0' <= c && c <= '7':
		number, count := leadingDigits(text[1:], 8, 3)
		return rune(number), 1 + count, ""
	case c == 'x':
		return hexEscape(text, 2)
	case isBytes:
	case c == 'u':
		return hexEscape(text, 4)
	case c == 'U':
		return hexEscape(text, 8)
	case c == 'N':
		end := strings.IndexByte(text, '}')
		if end < 0 || text[2] != '{' {
			return 0, 2, `malformed \N character escape`
		}
		if r, ok := runeNamed(text[3:end]); ok {
			return r, end + 1, ""
		}
		return 0, end + 1, "unknown Unicode character name"
	}
	return '\\', 1, ""
}

func leadingDigits(text string, base, most int) (number int64, count int) {
	for ; count < min(most, len(text)) && digitValue(text[count]) < base; count++ {
		number = number*int64(base) + int64(digitValue(text[count]))
	}
	return number, count
}

func hexEscape(text string, digits int) (value rune, length int, problem string) {
	number, count := leadingDigits(text[2:], 16, digits)
	switch {
	case count < digits:
		problem = "truncated " + text[:2] + strings.Repeat("X", digits) + " escape"
	case number > utf8.MaxRune:
		problem = "illegal Unicode character"
	}
	return rune(number), 2 + count, problem
}
