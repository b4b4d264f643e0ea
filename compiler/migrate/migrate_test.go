package migrate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_ppy/compiler/diag"
)

func create(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "my tool.py")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func contentOf(path string) string {
	content, _ := os.ReadFile(path) // a missing file counts as empty
	return string(content)
}

const plain = `"""Café."""
import math

def steps(é, size=2):  # (keep: this)
    yield math.floor(é * size)

def twice(
    value,  # note: anything
):
    return value + value

class Box:
    def __init__(self, item):
        self.item = item

print(list(steps(1.5)), twice(1), twice("a"), Box([1]).item)
`

const annotated = `"""Café."""
import math
from collections.abc import Iterator

def steps(é: float, size: int = 2) -> Iterator[int]:  # (keep: this)
    yield math.floor(é * size)

def twice(
    value,  # note: anything
):
    return value + value

class Box:
    def __init__(self, item: list[int]) -> None:
        self.item = item

print(list(steps(1.5)), twice(1), twice("a"), Box([1]).item)
`

func TestKeepsTheFileAsItWasSaved(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"clean":        func(text string) string { return text },
		"CRLF and BOM": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		"Latin-1":      func(text string) string { return "# coding: latin-1\n" + strings.ReplaceAll(text, "é", "\xe9") },
	} {
		path := create(t, save(plain))
		for _, input := range []string{path, path, targetOf(path)} {
			if blockers, err := Run(input, Options{MustBeStrict: true}); err != nil || len(blockers) > 0 {
				t.Fatal(name, err, blockers)
			}
			if got := contentOf(targetOf(path)); got != save(annotated) {
				t.Fatalf("%s: got:\n%s", name, got)
			}
		}
	}
}

func TestBlockersStopOnlyAStrictConversion(t *testing.T) {
	path := create(t, "def run(text):\n    print(eval(text))\nrun('1')\n")
	blockers, err := Run(path, Options{MustBeStrict: true, RemoveSource: true})
	if err != nil || len(blockers) != 1 || blockers[0].Code != diag.DynamicCode || contentOf(targetOf(path)) != "" || contentOf(path) == "" {
		t.Fatal(err, blockers)
	}
	if _, err := Run(filepath.Dir(path), Options{RemoveSource: true}); err != nil || contentOf(path) != "" ||
		!strings.HasPrefix(contentOf(targetOf(path)), "def run(text: str) -> None:") {
		t.Fatal(err, contentOf(targetOf(path)))
	}
}

func TestNeverOverwritesAnotherFile(t *testing.T) {
	path := create(t, plain)
	var diff strings.Builder
	if _, err := Run(path, Options{Diff: &diff}); err != nil || contentOf(targetOf(path)) != "" || !strings.Contains(diff.String(), "+from collections.abc") {
		t.Fatal(err, diff.String())
	}
	if err := os.WriteFile(targetOf(path), []byte("mine = 1\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := Run(path, Options{}); err == nil || contentOf(targetOf(path)) != "mine = 1\n" {
		t.Fatal("the file was overwritten", err)
	}
}
