package query

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_ppy/compiler/source"
	"rules_ppy/editor/workspace"
	"rules_ppy/editor/workspace/workspacetest"
)

const preamble = "from shop import Cart, money\nc = Cart('me')\n"

// eachCase opens main.py beside the package shop with each text, in which ‸ is the cursor, and compares an answer.
func eachCase(t *testing.T, cases map[string]string, answer func(a *workspace.Analysis, offset int32) string) {
	archive, err := os.ReadFile("testdata/shop.txtar")
	if err != nil {
		t.Fatal(err)
	}
	w := workspacetest.New(t, string(archive))
	for text, want := range cases {
		before, after, _ := strings.Cut(preamble+text, "‸")
		path := filepath.Join(w.Root, "main.py")
		w.Edit(path, before+after)
		a, err := w.Analyze(t.Context(), path, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := answer(a, int32(len(before))); got != want {
			t.Errorf("%q\n got: %q\nwant: %q", text, got, want)
		}
	}
}

func at(file *source.File, span source.Span) string {
	line, column := file.Position(span.Start)
	if !filepath.IsAbs(file.Path) {
		return "library " + file.Text[span.Start:span.End]
	}
	return fmt.Sprintf("%s:%d:%d", filepath.Base(file.Path), line, column)
}

func TestDescribe(t *testing.T) {
	eachCase(t, map[string]string{
		"c‸":                                "c: Cart",
		"c.to‸tal()":                        "def total() -> Money",
		"c.total().pl‸us":                   "def plus(other: Money, *, fee: int = ...) -> Money|Adds.",
		"x: money.Mo‸ney":                   "class Money|An amount.\n\nIn cents.",
		"x: 'list[mo‸ney.Money]'":           "module shop.money|Amounts.",
		"xs = []\nxs.append(1.5)\nx‸s":      "xs: list[float]",
		"c.total().plus(c.total(), f‸ee=1)": "fee: int",
		"c.items[0‸]":                       "Money",
		"def f(x: int | None):\n    if x:\n        x‸": "x: int",
		"def f(:\n    pass\nc.it‸ems.":                 "items: list[Money]",
		"pa‸ss":                                        "",
	}, func(a *workspace.Analysis, offset int32) string {
		found, _ := Describe(a, offset)
		return strings.TrimSuffix(found.Declaration+"|"+found.Docstring, "|")
	})
}

func TestDefinitions(t *testing.T) {
	eachCase(t, map[string]string{
		"Ca‸rt":                               "cart.py:4:7",
		"c.ite‸ms":                            "cart.py:6:14",
		"c.total().cen‸ts":                    "money.ppy:12:5",
		"money.Money(cen‸ts=1)":               "money.ppy:12:5",
		"Cart(own‸er='')":                     "cart.py:5:24",
		"mon‸ey":                              "money.ppy:1:1",
		"import shop.ca‸rt":                   "cart.py:1:1",
		"from shop.cart import Gift as G\nG‸": "cart.py:16:7",
		"from shop.cart import Gift, Other\ndef f(x: Gift | Other):\n    x.to‸tal": "cart.py:17:9 cart.py:22:9",
		"le‸n":                               "library len",
		"c.items.app‸end":                    "library append",
		"import os.path\nos.path.jo‸in":      "library join",
		"def f():\n    global ‸c\n    del c": "main.py:2:1",
		"unkno‸wn":                           "",
	}, func(a *workspace.Analysis, offset int32) string {
		var places []string
		for _, found := range Definitions(a, offset) {
			places = append(places, at(found.Unit.File, found.Span))
		}
		return strings.Join(places, " ")
	})
}

func TestRename(t *testing.T) {
	eachCase(t, map[string]string{
		"c.to‸tal()":       "main.py:3:3 cart.py:9:9 cart.py:17:9 cart.py:18:24",
		"Ca‸rt":            "main.py:1:18 main.py:2:5 main.py:3:1 __init__.py:1:19 __init__.py:1:27 __init__.py:3:13 cart.py:4:7 cart.py:16:12",
		"c.total().cen‸ts": "main.py:3:11 money.ppy:12:5 money.ppy:16:22 money.ppy:16:33 money.ppy:16:47",
		"money.Mo‸ney": "main.py:3:7 cart.py:1:20 cart.py:6:26 cart.py:9:24 cart.py:17:24 " +
			"money.ppy:7:7 money.ppy:14:28 money.ppy:14:57 money.ppy:16:16",
		"Cart(ow‸ner='')": "main.py:3:6 cart.py:5:24 cart.py:7:25",
		"class A:\n    def f(self, k‸: int): ...\nclass B(A):\n    def f(self, k: int): ...\nB().f(k=1)": "main.py:4:17 main.py:6:17 main.py:7:7",
		"from shop import Cart as K\nK‸":                         "main.py:3:26 main.py:4:1",
		"def f(c: int):\n    return [c‸ for _ in 'a'], f'{c}'":   "main.py:3:7 main.py:4:13 main.py:4:33",
		"match c.total():\n    case money.Money(cen‸ts=0): pass": "main.py:4:22 money.ppy:12:5 money.ppy:16:22 money.ppy:16:33 money.ppy:16:47",

		"le‸n":                       "`len` is defined outside the project, or overrides something that is",
		"mon‸ey":                     "a module is renamed by renaming its file",
		"def f(fresh: int):\n    c‸": "`fresh` already means something at main.py:4",
	}, func(a *workspace.Analysis, offset int32) string {
		references, err := Rename(t.Context(), a, offset, "fresh")
		if err != nil {
			return strings.ReplaceAll(err.Error(), a.Workspace().Root+"/", "")
		}
		var places []string
		for _, found := range references {
			places = append(places, at(found.File, found.Span))
		}
		return strings.Join(places, " ")
	})
}

func TestComplete(t *testing.T) {
	eachCase(t, map[string]string{
		"c.‸":                          "items total",
		"c.‸\nprint(1)":                "items total",
		"print(c.total().‸)":           "cents plus",
		"x = [c.t‸":                    "total",
		"f'{c.i‸}'":                    "items",
		"if c.t‸:\n    pass":           "total",
		"x: money.M‸":                  "Money",
		"def f(quota: int):\n    q‸":   "quota",
		"def f(quota: int):\n    quo‸": "quota quote=from shlex import quote",
		"Gif‸":                         "getattr global Gift=from shop.cart import Gift",
		"c.total().plus(c.total(), f‸": "fee= filter",
		"import shop.‸":                "cart money",
		"from shop.cart import (\n    Cart,\n    G‸\n)": "Gift",
		"from shop import m‸":                           "money",
		"import jso‸":                                   "json",
		"# c.‸":                                         "",
		"'c.‸'":                                         "",
		"def c‸":                                        "",
	}, func(a *workspace.Analysis, offset int32) string {
		// The library grows, so of its names only a few are looked at.
		watched := strings.Fields("items total cents plus Money quota getattr global Gift fee= filter cart money json")
		var words []string
		for _, item := range Complete(a, offset).Items {
			if item.Import == nil && slices.Contains(watched, item.Text) {
				words = append(words, item.Text)
			} else if item.Import != nil && (item.Text == "Gift" || strings.Contains(item.Detail, "shlex")) {
				words = append(words, item.Text+"="+strings.TrimSpace(item.Import.Text))
			}
		}
		return strings.Join(words, " ")
	})
}

func TestHelpWithCall(t *testing.T) {
	eachCase(t, map[string]string{
		"Cart(‸":                         "Cart(<owner: str>) -> Cart",
		"c.total().plus(c.total(), ‸)":   "plus(other: Money, *, <fee: int = ...>) -> Money",
		"c.total().plus(c.total()‸":      "plus(<other: Money>, *, fee: int = ...) -> Money",
		"c.total().plus(fee=1, ‸\nx = 1": "plus(<other: Money>, *, fee: int = ...) -> Money",
		"print(money.Money(‸))":          "Money(<cents: int>) -> Money",
		"Cart('a', ‸)":                   "Cart(owner: str) -> Cart",
		"Cart('a')‸":                     "",
	}, func(a *workspace.Analysis, offset int32) (text string) {
		for _, s := range HelpWithCall(a, offset).Signatures {
			if s.Active >= 0 {
				param := s.Params[s.Active]
				s.Label = s.Label[:param[0]] + "<" + s.Label[param[0]:param[1]] + ">" + s.Label[param[1]:]
			}
			text += s.Label
		}
		return text
	})
}

func applied(text string, edits []Edit) string {
	for _, edit := range slices.Backward(edits) {
		text = text[:edit.Span.Start] + edit.Text + text[edit.Span.End:]
	}
	return strings.Replace(strings.Replace(text, "from shop import Cart, money\n", "", 1), "c = Cart('me')\n", "", 1)
}

func TestFixes(t *testing.T) {
	eachCase(t, map[string]string{
		"c.totl‸()":                        "c.total()",
		"Cart(ownr=''‸)":                   "Cart(owner='')",
		"Gift‸":                            "from shop.cart import Gift\nGift",
		"def f‸(x):\n    return x\nf(1.5)": "def f(x: float) -> float:\n    return x\nf(1.5)",
		"c‸":                               "",
	}, func(a *workspace.Analysis, offset int32) string {
		if fixes := Fixes(a, source.Span{Start: offset, End: offset}); fixes != nil {
			return applied(a.File.Text, fixes[0].Edits)
		}
		return ""
	})
}

func TestHints(t *testing.T) {
	eachCase(t, map[string]string{
		"n = 1\nm = n / 2\nm = 0.5":                 "n = 1\nm: float = n / 2\nm = 0.5",
		"def f(x):\n    yield x\nf('')":             "def f(x: str):\n    yield x\nf('')|from collections.abc import Iterator\ndef f(x) -> Iterator[str]:\n    yield x\nf('')",
		"class A:\n    size = len('')\nB = list[A]": "",
	}, func(a *workspace.Analysis, _ int32) string {
		var results []string
		for _, hint := range Hints(a) {
			results = append(results, applied(a.File.Text, EditsOf(hint.Edits...)))
		}
		return strings.Join(results, "|")
	})
}
