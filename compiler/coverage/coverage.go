// Package coverage adds up how often each line of a program ran, and reads and writes that as LCOV.
//
// An instrumented process leaves a file of its own in a folder. It knows only the modules that it
// loaded, so the compiler supplies the lines of all the others, with counts of zero.
package coverage

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// FolderVariable names the folder to which an instrumented process writes. Bazel sets it too.
const FolderVariable = "COVERAGE_DIR"

// Report holds a count for each line of each source file.
type Report map[string]map[int]int64

// Add notes that a line ran some more times, maybe none.
func (r Report) Add(path string, line int, count int64) {
	if r[path] == nil {
		r[path] = map[int]int64{}
	}
	r[path][line] += count
}

// AddFile adds the line counts of an LCOV file, and ignores its other records.
func (r Report) AddFile(name string) error {
	content, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	var path string
	for text := range strings.Lines(string(content)) {
		switch kind, value, _ := strings.Cut(strings.TrimRight(text, "\r\n"), ":"); kind {
		case "SF":
			path = value
			if r[path] == nil {
				r[path] = map[int]int64{}
			}
		case "DA":
			var line int
			var count int64
			if _, err := fmt.Sscanf(value, "%d,%d", &line, &count); err != nil || path == "" {
				return fmt.Errorf("%s: %q is not LCOV", name, text)
			}
			r.Add(path, line, count)
		case "end_of_record":
			path = ""
		}
	}
	return nil
}

// AddFolder adds what processes have left in a folder.
func (r Report) AddFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if err == nil && strings.HasPrefix(entry.Name(), "ppy-") && filepath.Ext(entry.Name()) == ".dat" {
			err = r.AddFile(filepath.Join(folder, entry.Name()))
		}
	}
	return err
}

// LCOV returns the report in order of path and line.
func (r Report) LCOV() []byte {
	var text bytes.Buffer
	for _, path := range slices.Sorted(maps.Keys(r)) {
		fmt.Fprintf(&text, "SF:%s\n", path)
		reached := 0
		for _, line := range slices.Sorted(maps.Keys(r[path])) {
			fmt.Fprintf(&text, "DA:%d,%d\n", line, r[path][line])
			if r[path][line] > 0 {
				reached++
			}
		}
		fmt.Fprintf(&text, "LH:%d\nLF:%d\nend_of_record\n", reached, len(r[path]))
	}
	return text.Bytes()
}
