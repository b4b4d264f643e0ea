// Package source holds the text of a file and turns byte offsets into lines and columns.
package source

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Span is the half-open range of bytes [Start, End) in a File's Text.
type Span struct{ Start, End int32 }

// Range returns s, so that whatever embeds a Span has a position.
func (s Span) Range() Span { return s }

// Holds reports whether another span starts inside this one.
func (s Span) Holds(inner Span) bool { return s.Start <= inner.Start && inner.Start < s.End }

// File is decoded source text: UTF-8, without a byte order mark, with "\n" for every line end.
type File struct {
	Path string // as the user gave it
	Text string

	indexOnce  sync.Once
	lineStarts []int32
}

func (f *File) index() []int32 {
	f.indexOnce.Do(func() {
		f.lineStarts = []int32{0}
		for offset := 0; ; {
			next := strings.IndexByte(f.Text[offset:], '\n')
			if next < 0 {
				return
			}
			offset += next + 1
			f.lineStarts = append(f.lineStarts, int32(offset))
		}
	})
	return f.lineStarts
}

// Line returns the 1-based line that holds offset.
func (f *File) Line(offset int32) int {
	line, startsLine := slices.BinarySearch(f.index(), offset)
	if startsLine {
		line++
	}
	return line
}

// Position returns the 1-based line of offset, and its 1-based column in code points.
func (f *File) Position(offset int32) (line, column int) {
	line = f.Line(offset)
	return line, 1 + utf8.RuneCountInString(f.Text[f.index()[line-1]:offset])
}

// LineText returns a 1-based line without its line end.
func (f *File) LineText(line int) string {
	text, _, _ := strings.Cut(f.Text[f.index()[line-1]:], "\n")
	return text
}

// LineStart returns the offset at which a 1-based line starts.
func (f *File) LineStart(line int) int32 { return f.index()[line-1] }
