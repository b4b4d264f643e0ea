package syntaxtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/source"
)

// Chunk is a small program, and the mistakes that it should get.
type Chunk struct {
	File *source.File
	want map[int]string // by line
}

// Chunks reads the files that match a pattern. Lines of "---" separate programs, and a line that
// ends in " ### text" must get one diagnostic, whose message and help contain the text.
func Chunks(t testing.TB, pattern string) (chunks []Chunk) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files match %s: %v", pattern, err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		firstLine := 1
		for text := range strings.SplitSeq(strings.TrimSuffix(string(data), "\n"), "\n---\n") {
			lines, want := strings.Split(text, "\n"), map[int]string{}
			for i, line := range lines {
				if code, message, ok := strings.Cut(line, " ### "); ok {
					lines[i], want[i+1] = code, message
				}
			}
			file := &source.File{Path: fmt.Sprintf("%s:%d", path, firstLine), Text: strings.Join(lines, "\n") + "\n"}
			chunks = append(chunks, Chunk{file, want})
			firstLine += len(lines) + 1
		}
	}
	return chunks
}

// Check fails the test for each diagnostic that is missing, and for each that is extra.
func (c Chunk) Check(t testing.TB, diags []diag.Diagnostic) {
	t.Helper()
	matched := map[int]bool{}
	for _, d := range diags {
		line := c.File.Line(d.Span.Start)
		if want, ok := c.want[line]; !ok || matched[line] || !strings.Contains(d.Message+"; "+d.Help, want) {
			t.Errorf("unexpected: %s; %s", d, d.Help)
		}
		matched[line] = true
	}
	for line, want := range c.want {
		if !matched[line] {
			t.Errorf("%s:%d: missing: %s", c.File.Path, line, want)
		}
	}
}

// Files returns the programs of the chunks that match a pattern.
func Files(t testing.TB, pattern string) (files []*source.File) {
	t.Helper()
	for _, chunk := range Chunks(t, pattern) {
		files = append(files, chunk.File)
	}
	return files
}
