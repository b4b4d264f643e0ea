package lsp

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"rules_ppy/compiler/source"
	"rules_ppy/editor/query"
	"rules_ppy/editor/workspace"
)

// utf16Length counts in the protocol's unit.
func utf16Length(text string) (length uint32) {
	for _, r := range text {
		length += uint32(utf16.RuneLen(r))
	}
	return length
}

func positionOf(file *source.File, offset int32) protocol.Position {
	line := file.Line(offset)
	return protocol.Position{Line: uint32(line - 1), Character: utf16Length(file.Text[file.LineStart(line):offset])}
}

func rangeOf(file *source.File, span source.Span) protocol.Range {
	return protocol.Range{Start: positionOf(file, span.Start), End: positionOf(file, max(span.Start, span.End))}
}

// offsetOf takes a position past the end of its line, or of the file, for that end.
func offsetOf(file *source.File, position protocol.Position) int32 {
	end := int32(len(file.Text))
	if int(position.Line) >= file.Line(end) {
		return end
	}
	line, units := file.LineText(int(position.Line)+1), uint32(0)
	for at, r := range line {
		if units += uint32(utf16.RuneLen(r)); units > position.Character {
			line = line[:at]
			break
		}
	}
	return file.LineStart(int(position.Line)+1) + int32(len(line))
}

func spanOf(file *source.File, r protocol.Range) source.Span {
	start := offsetOf(file, r.Start)
	return source.Span{Start: start, End: max(start, offsetOf(file, r.End))}
}

// view is an analysis as seen from the text that a request speaks of, which may be a later one.
// The two texts differ in one stretch, and places outside it carry over.
type view struct {
	*workspace.Analysis
	current        *source.File
	lineEnd        string
	prefix, suffix int32 // the lengths of what they share
}

func newView(a *workspace.Analysis, current *source.File, lineEnd string) *view {
	old, now := a.File.Text, current.Text
	prefix, suffix, shortest := 0, 0, min(len(old), len(now))
	for prefix < shortest && old[prefix] == now[prefix] {
		prefix++
	}
	for prefix > 0 && prefix < len(old) && !utf8.RuneStart(old[prefix]) {
		prefix--
	}
	for suffix < shortest-prefix && old[len(old)-1-suffix] == now[len(now)-1-suffix] {
		suffix++
	}
	return &view{a, current, lineEnd, int32(prefix), int32(suffix)}
}

func (v *view) carry(offset int32, from, to *source.File) int32 {
	if fromEnd := int32(len(from.Text)) - offset; offset > v.prefix && fromEnd <= v.suffix {
		return int32(len(to.Text)) - fromEnd
	}
	return min(offset, v.prefix)
}

// offset returns where a position of the request is in the analysis.
func (v *view) offset(position protocol.Position) int32 {
	return v.carry(offsetOf(v.current, position), v.current, v.File)
}

// rangeIn returns where a span of a file, which may be the analysis's own, is for the editor.
func (v *view) rangeIn(file *source.File, span source.Span) protocol.Range {
	if file != v.File {
		return rangeOf(file, span)
	}
	return rangeOf(v.current, source.Span{Start: v.carry(span.Start, file, v.current), End: v.carry(span.End, file, v.current)})
}

func (v *view) textEdits(file *source.File, edits []query.Edit) (all []protocol.TextEdit) {
	for _, edit := range edits {
		if file == v.File {
			edit.Text = strings.ReplaceAll(edit.Text, "\n", v.lineEnd)
		}
		all = append(all, protocol.TextEdit{Range: v.rangeIn(file, edit.Span), NewText: edit.Text})
	}
	return all
}
