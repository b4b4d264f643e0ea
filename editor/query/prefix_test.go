package query

import (
	"math/rand/v2"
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
		t.Fatalf("between %q and %.40q: %v", text[max(0, offset-80):offset], text[offset:], err)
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

// cutPrograms removes short stretches from the middle of the test programs, which use all of the language.
func cutPrograms(t *testing.T, cuts int) {
	paths, _ := filepath.Glob("../../e2e/programs/*/*.ppy")
	w, random := workspacetest.New(t, ""), rand.New(rand.NewPCG(3, 4))
	for range cuts {
		content, err := os.ReadFile(paths[random.IntN(len(paths))])
		if err != nil {
			t.Fatal(err)
		}
		text := []rune(string(content))
		start := random.IntN(len(text))
		before, after := string(text[:start]), string(text[min(len(text), start+1+random.IntN(20)):])
		askEverything(t, w, before+after, int32(len(before)))
	}
}

func TestSomeCutsGetAnswers(t *testing.T) { cutPrograms(t, 200) }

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
