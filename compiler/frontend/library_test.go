package frontend

import (
	"flag"
	"io/fs"
	"strings"
	"testing"

	"rules_ppy/compiler/diag"
	"rules_ppy/toolchain"
)

var libraryTypes = flag.Bool("library-types", false, "also report the mismatches of type in the library's bodies")

// TestLibrary wants every name and import in the library to resolve. Its bodies go round the
// type rules on purpose, as one that tests is_small does, so those are applied only on request.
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
			if *libraryTypes || isUnresolved(mistake) {
				t.Errorf("%v\n\t%s", mistake, strings.TrimSpace(mistake.File.LineText(mistake.File.Line(mistake.Span.Start))))
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func isUnresolved(d diag.Diagnostic) bool {
	switch d.Code {
	case diag.Syntax, diag.UnknownModule, diag.Unsupported:
		return true
	case diag.UnboundName:
		return strings.HasSuffix(d.Message, "is not defined")
	}
	return d.Code == diag.UnknownAttribute && strings.HasPrefix(d.Message, "module ")
}
