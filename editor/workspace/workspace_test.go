package workspace_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_ppy/editor/workspace"
	"rules_ppy/editor/workspace/workspacetest"
)

// editor has some files open, and checks them all after each change, as the language server does.
type editor struct {
	*testing.T
	*workspace.Workspace
	open  []string
	texts map[string]string
}

func newEditor(t *testing.T, archive string, open ...string) *editor {
	e := &editor{t, workspacetest.New(t, archive), open, map[string]string{}}
	for _, name := range open {
		content, err := os.ReadFile(e.path(name))
		if err != nil {
			t.Fatal(err)
		}
		e.texts[name] = e.Edit(e.path(name), string(content)).Text
	}
	e.check()
	return e
}

func (e *editor) path(name string) string { return filepath.Join(e.Root, name) }

// check returns the files that were checked, and the problems of all that are open.
func (e *editor) check() (checked, problems string) {
	var names, found []string
	for _, name := range e.open {
		a, err := e.Analyze(e.Context(), e.path(name), func(a *workspace.Analysis) { names = append(names, filepath.Base(a.File.Path)) })
		if err != nil {
			e.Fatal(err)
		}
		for _, d := range a.Diagnostics {
			found = append(found, fmt.Sprintf("%s:%d:%s", name, d.File.Line(d.Span.Start), d.Code))
		}
	}
	return strings.Join(names, " "), strings.Join(found, " ")
}

func (e *editor) replace(name, old, updated string) {
	e.Helper()
	if !strings.Contains(e.texts[name], old) {
		e.Fatalf("%s lacks %q", name, old)
	}
	e.texts[name] = strings.Replace(e.texts[name], old, updated, 1)
	e.Edit(e.path(name), e.texts[name])
}

func (e *editor) write(name, text string) {
	if err := os.WriteFile(e.path(name), []byte(text), 0o644); err != nil {
		e.Fatal(err)
	}
	e.DiskChanged([]string{e.path(name)})
}

func (e *editor) expect(wantChecked, wantProblems string) {
	e.Helper()
	if checked, problems := e.check(); checked != wantChecked || problems != wantProblems {
		e.Errorf("checked %q with problems %q, want %q with %q", checked, problems, wantChecked, wantProblems)
	}
}

const chain = `
-- a.py --
class A:
    def size(self) -> int:
        return 1
-- b.py --
from a import A
def make() -> A:
    return A()
-- c.py --
from b import make
n: int = make().size()
-- apart.py --
x = 1
`

func TestEditGoesOnOnlyIfTheInterfaceChanged(t *testing.T) {
	e := newEditor(t, chain, "a.py", "b.py", "c.py", "apart.py")
	e.expect("", "")
	e.replace("a.py", "return 1", "return ''")
	e.expect("a.py", "a.py:3:E1303")
	e.replace("a.py", "-> int", "-> str")
	e.expect("a.py b.py c.py", "c.py:2:E1301")
	e.replace("a.py", "size(self)", "size(self")
	e.expect("a.py", "a.py:2:E1001 c.py:2:E1301")
}

func TestEditInsideACycle(t *testing.T) {
	e := newEditor(t, strings.Replace(chain, "return 1", "import b\n        other: A = b.make()\n        return 1", 1), "a.py", "b.py", "c.py")
	e.replace("a.py", "return 1", "return ''")
	e.expect("a.py", "a.py:5:E1303")
	e.replace("a.py", "-> int", "-> str")
	e.expect("a.py a.py b.py c.py", "c.py:2:E1301")
}

func TestBrokenCodeKeepsItsOtherMistakes(t *testing.T) {
	newEditor(t, "-- a.py --\ndef f(x: int) -> int:\n    retur x\n\nf(\ny: str = f(1)\n", "a.py").expect("", "a.py:2:E1001 a.py:4:E1001 a.py:5:E1301")
}

func TestChangesOnDisk(t *testing.T) {
	e := newEditor(t, chain, "c.py")
	e.write("a.py", "from later import A\r\n")
	e.expect("c.py", "")
	e.write("later.py", "class A: ...\n")
	e.expect("c.py", "c.py:2:E1202")
	e.write("pyproject.toml", "[tool.ppy]\nstrict = false\n")
	e.expect("c.py", "c.py:2:W2010")
}

func TestCancelledCheckIsTakenUpAgain(t *testing.T) {
	e := newEditor(t, chain, "a.py", "c.py")
	e.replace("a.py", "-> int", "-> float")
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := e.Analyze(ctx, e.path("c.py"), func(*workspace.Analysis) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	e.expect("c.py", "c.py:2:E1301")
}

func TestBuildFilesGiveTheModuleMap(t *testing.T) {
	const rule = `ppy_test(name = "t", srcs = ["t.ppy"], strict = False, %s)`
	e := newEditor(t, `
-- MODULE.bazel --
-- libs/BUILD --
SOURCES = glob(["src/**/*.ppy"])
ppy_library(name = "money", srcs = SOURCES, imports = ["src"])
-- libs/src/shop/money.ppy --
_rate = 2
-- app/BUILD.bazel --
`+fmt.Sprintf(rule, "")+`
-- app/t.ppy --
from shop.money import _rate
rates: list = [_rate]
`, "app/t.ppy")
	e.expect("", "app/t.ppy:1:E1102 app/t.ppy:2:W2010")
	e.write("app/BUILD.bazel", fmt.Sprintf(rule, `deps = ["//libs:money"]`))
	e.expect("t.ppy", "app/t.ppy:1:E1202 app/t.ppy:2:W2010")
	e.write("app/BUILD.bazel", fmt.Sprintf(rule, `embed = ["//libs:money"]`))
	e.expect("t.ppy", "app/t.ppy:2:W2010")
	e.replace("app/t.ppy", "rates: list = [_rate]", "import json, tkinter")
	e.expect("t.ppy", "app/t.ppy:2:E1102")
	e.write("app/BUILD.bazel", fmt.Sprintf(rule, `embed = ["//libs:money"], deps = ["@rules_ppy//rules:python_stdlib"]`))
	e.expect("t.ppy", "")
}

// After any edits, which make and break cycles too, the problems are those that a fresh start finds.
func TestEditsEndWhereAFreshStartDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	names := []string{"m0.py", "m1.py", "m2.py", "m3.py", "m4.py"}
	text := func() string {
		kind := func() string { return []string{"int", "str"}[random.IntN(2)] }
		return fmt.Sprintf("import m%[1]d\nclass C:\n    value: %[2]s\n    next: m%[1]d.C\ndef f(c: C) -> %[3]s:\n    return c%[4]s.value\n",
			random.IntN(len(names)), kind(), kind(), strings.Repeat(".next", random.IntN(4)))
	}
	archive := ""
	for _, name := range names {
		archive += "-- " + name + " --\n" + text()
	}
	e := newEditor(t, archive, slices.Clone(names[:3])...)
	for step := range 300 {
		for range 1 + random.IntN(2) {
			if name := names[random.IntN(len(names))]; slices.Contains(e.open, name) {
				e.replace(name, e.texts[name], text())
			} else {
				e.write(name, text())
			}
		}
		fresh := &editor{t, workspacetest.At(t, e.Root), e.open, nil}
		for name, text := range e.texts {
			fresh.Edit(e.path(name), text)
		}
		_, got := e.check()
		if _, want := fresh.check(); got != want {
			t.Fatalf("step %d: got %q, want %q", step, got, want)
		}
	}
}
