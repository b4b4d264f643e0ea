package frontend

import (
	"io/fs"
	"strings"
	"testing"

	"rules_ppy/toolchain"
)

// TestLibrary wants the library to pass the type rules. A line that goes round them on purpose, as
// one that returns an exact int for Self does, says "# type: ignore".
func TestLibrary(t *testing.T) {
	t.Parallel()
	err := fs.WalkDir(toolchain.Stdlib, ".", func(path string, _ fs.DirEntry, err error) error {
		stem, isSource := strings.CutSuffix(path, ".ppy")
		if err != nil || !isSource {
			return err
		}
		s, mistakes, err := checkLibraryModule(strings.ReplaceAll(strings.TrimSuffix(stem, "/__init__"), "/", "."))
		if err != nil {
			return err
		}
		for _, mistake := range append(s.diagnostics, mistakes...) {
			t.Errorf("%v\n\t%s", mistake, strings.TrimSpace(mistake.File.LineText(mistake.File.Line(mistake.Span.Start))))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
