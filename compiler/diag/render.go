package diag

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// How many bytes of a long line an excerpt shows before the mistake, and in all.
const (
	excerptLead  = 60
	excerptBytes = 160
)

// Render writes diagnostics for people: a line that starts "path:LINE:COL: error[CODE]:", and
// then, indented, the source line, the notes and the help.
func Render(w io.Writer, diags []Diagnostic) error {
	out := bufio.NewWriter(w)
	for _, d := range diags {
		if _, err := out.WriteString(d.render()); err != nil {
			return err
		}
	}
	return out.Flush()
}

// String returns the first line of the rendered diagnostic.
func (d Diagnostic) String() string {
	line, column := d.File.Position(d.Span.Start)
	return fmt.Sprintf("%s:%d:%d: %s[%s]: %s", d.File.Path, line, column, d.Code.Severity(), d.Code, visible(d.Message))
}

func (d Diagnostic) render() string {
	text := d.String() + "\n"
	number := strconv.Itoa(d.File.Line(d.Span.Start))
	gutter := strings.Repeat(" ", 2+len(number))
	if before, marked, after := d.excerpt(); before+marked+after != "" {
		text += fmt.Sprintf("  %s | %s%s%s\n%s | %s%s\n", number, before, marked, after,
			gutter, strings.Repeat(" ", columns(before)), strings.Repeat("^", max(1, columns(marked))))
	}
	for _, remark := range d.remarks() {
		text += gutter + " = " + visible(remark) + "\n"
	}
	return text
}

// remarks returns the notes and the help, each with its label.
func (d Diagnostic) remarks() (lines []string) {
	for _, note := range d.Notes {
		lines = append(lines, "note: "+note)
	}
	if d.Help != "" {
		lines = append(lines, "help: "+d.Help)
	}
	return lines
}

// excerpt returns the first line of the span, ready to print, and cut to size if it is long.
func (d Diagnostic) excerpt() (before, marked, after string) {
	text, start := d.File.Text, int(d.Span.Start)
	lineStart := int(d.File.LineStart(d.File.Line(d.Span.Start)))
	lineEnd := lineStart + len(d.File.LineText(d.File.Line(d.Span.Start)))
	from, to := lineStart, lineEnd
	if to-from > excerptBytes {
		from = runeStart(text, max(from, start-excerptLead))
		to = runeStart(text, min(to, from+excerptBytes))
	}
	end := min(max(int(d.Span.End), start), to)
	before, marked, after = visible(text[from:start]), visible(text[start:end]), visible(text[end:to])
	if from > lineStart {
		before = "..." + before
	}
	if to < lineEnd {
		after += "..."
	}
	return before, marked, after
}

func runeStart(text string, offset int) int {
	for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}

// visible expands tabs, and spells out the characters that a terminal would hide or obey.
func visible(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			out.WriteString("    ")
		case unicode.IsGraphic(r):
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

// columns returns how wide text is on a terminal.
func columns(text string) (count int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			count += 2
		default:
			count++
		}
	}
	return count
}
