package query

import (
	"os"
	"path/filepath"
	"testing"
	"unicode/utf8"

	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/source"
	"rules_ppy/editor/workspace"
	"rules_ppy/editor/workspace/workspacetest"
)

// askEverything checks a text, and asks every question at an offset. It returns how many names were offered there.
func askEverything(t *testing.T, w *workspace.Workspace, text string, offset int32) (offered int) {
	path := filepath.Join(w.Root, "main.ppy")
	w.Edit(path, text)
	a, err := w.Analyze(t.Context(), path, nil)
	if err == nil {
		err = driver.Guard(func() error {
			Describe(a, offset)
			Definitions(a, offset)
			Highlights(a, offset)
			HelpWithCall(a, offset)
			Fixes(a, source.Span{Start: offset, End: offset})
			Hints(a)
			workspace.SymbolsOf(a.Tree)
			offered = len(Complete(a, offset).Items)
			return nil
		})
	}
	if err != nil {
		t.Fatalf("at the end of %q: %v", text[max(0, offset-200):offset], err)
	}
	return offered
}

// typePrograms stops at each stride-th character of the benchmark programs, as if they were being typed.
func typePrograms(t *testing.T, stride int) {
	paths, _ := filepath.Glob("../../bench/programs/*.p*y")
	w, prefixes, answered := workspacetest.New(t, ""), 0, 0
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for end := 0; end <= len(content); end += stride {
			if utf8.Valid(content[:end]) {
				prefixes, answered = prefixes+1, answered+min(1, askEverything(t, w, string(content[:end]), int32(end)))
			}
		}
	}
	if t.Logf("%d prefixes, %d with completions", prefixes, answered); prefixes == 0 || answered < prefixes/2 {
		t.Error("too few answers")
	}
}

func TestSomePrefixesGetAnswers(t *testing.T) { typePrograms(t, 97) }

func FuzzQueries(f *testing.F) {
	f.Add("class A(B):\n    def f(self, x=[y for y in z]):\n        return self.f(x, k=\n", 60)
	f.Add("from . import (a as\nmatch a:\n    case A(b=", 17)
	w := workspacetest.New(f, "")
	f.Fuzz(func(t *testing.T, text string, offset int) {
		if file, err := source.Decode("", []byte(text)); err == nil && offset >= 0 && offset <= len(file.Text) && utf8.ValidString(file.Text[:offset]) {
			askEverything(t, w, file.Text, int32(offset))
		}
	})
}
