package frontend

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_ppy/compiler/diag"
)

var mark = regexp.MustCompile(`# E: ((?:[EW]\d{4} ?)+)`)

// compareMarks wants exactly the diagnostics that "# E: CODE" comments name, each on its line.
func compareMarks(t *testing.T, text string, diagnostics []diag.Diagnostic) {
	t.Helper()
	var want []string
	for i, line := range strings.Split(text, "\n") {
		if found := mark.FindStringSubmatch(line); found != nil {
			for code := range strings.FieldsSeq(found[1]) {
				want = append(want, fmt.Sprintf("line %d: %s", i+1, code))
			}
		}
	}
	for _, d := range diagnostics {
		at := slices.Index(want, fmt.Sprintf("line %d: %s", d.File.Line(d.Span.Start), d.Code))
		if at < 0 {
			t.Errorf("unexpected: %v %v", d, d.Notes)
		} else {
			want = slices.Delete(want, at, at+1)
		}
	}
	for _, missing := range want {
		t.Errorf("missing: %s", missing)
	}
}

// TestMarkedFiles checks each file under testdata, in the mode that its folder is named for.
func TestMarkedFiles(t *testing.T) {
	for mode, options := range map[string]Options{"strict": {}, "no_strict": {NoStrict: true}, "types_only": {TypesOnly: true}} {
		paths, _ := filepath.Glob(filepath.Join("testdata", mode, "*.ppy"))
		for _, path := range paths {
			t.Run(mode+"/"+filepath.Base(path), func(t *testing.T) {
				t.Parallel()
				text, err := os.ReadFile(path)
				if err != nil {
					t.Fatal(err)
				}
				result, err := CheckProgram([]string{path}, options)
				if err != nil {
					t.Fatal(err)
				}
				compareMarks(t, string(text), result.Diagnostics)
			})
		}
	}
}
