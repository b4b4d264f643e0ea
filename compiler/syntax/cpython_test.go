package syntax_test

import (
	"strings"
	"testing"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/syntax/syntaxtest"
)

// compareWithCPython checks that ast.parse refuses the same files, and gives the others the same trees.
func compareWithCPython(t *testing.T, files []*source.File) {
	t.Helper()
	syntaxtest.Compare(t, "testdata/tree_oracle.py", files, func(file *source.File) (string, []diag.Diagnostic) {
		tree, diags := syntax.Parse(file)
		checkInvariants(t, file, tree, diags)
		return dump(file, tree), diags
	})
}

func TestLibraryParsesAsInCPython(t *testing.T) {
	t.Parallel()
	compareWithCPython(t, syntaxtest.Library(t))
}

func TestChunksParseAsInCPython(t *testing.T) {
	t.Parallel()
	compareWithCPython(t, syntaxtest.Files(t, "testdata/*.txt"))
}

func TestMutantsParseAsInCPython(t *testing.T) {
	t.Parallel()
	compareWithCPython(t, syntaxtest.Mutants(syntaxtest.Files(t, "testdata/*.txt")))
}

func TestCharacterNamesMeanWhatTheyDoInCPython(t *testing.T) {
	t.Parallel()
	var text strings.Builder
	for name := range syntax.RunesByName() {
		text.WriteString(`'\N{` + name + "}'\n")
	}
	compareWithCPython(t, []*source.File{{Path: "every name", Text: text.String()}})
}
