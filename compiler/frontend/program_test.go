package frontend

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/syntax"
)

func checkMain(t testing.TB, options Options, files ...string) *Result {
	t.Helper()
	result, err := CheckProgram([]string{filepath.Join(writeFiles(t, files...), files[0])}, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestProgramFollowsImports(t *testing.T) {
	result := checkMain(t, Options{},
		"main.ppy", "from shop.parts import wheel\nimport shop.cart\nprint(wheel.SIZE + shop.cart.total())\n",
		"shop/__init__.py", "",
		"shop/cart.ppy", "from . import tax\ndef total() -> float:\n    return tax.rate()\n",
		"shop/tax.ppy", "from shop import cart\ndef rate():\n    return 0.5\n",
		"shop/parts/wheel.ppy", "import math\nSIZE = math.pi\n",
		"unused.ppy", "not Python at all")
	var found []string
	for _, module := range result.Modules {
		found = append(found, module.Name+":"+strings.Join(module.Imports, ","))
	}
	want := []string{"main:shop,shop.cart,shop.parts,shop.parts.wheel", "shop:", "shop.cart:shop,shop.tax", "shop.parts.wheel:math", "shop.tax:shop,shop.cart"}
	if !slices.Equal(found, want) {
		t.Errorf("got %v, want %v; %v", found, want, result.Diagnostics)
	}
}

func TestProblemsWithModules(t *testing.T) {
	for name, test := range map[string]struct {
		files []string
		want  diag.Code
	}{
		"two extensions":    {[]string{"main.ppy", "import a\n", "a.py", "", "a.ppy", ""}, diag.DuplicateModule},
		"standard name":     {[]string{"main.ppy", "import heapq\n", "heapq.ppy", ""}, diag.DuplicateModule},
		"not UTF-8":         {[]string{"main.ppy", "import a\n", "a.ppy", "x = '\xff'\n"}, diag.Unreadable},
		"dots past the top": {[]string{"main.ppy", "from . import a\n"}, diag.UnknownModule},
	} {
		if got := checkMain(t, Options{}, test.files...).Diagnostics; len(got) != 1 || got[0].Code != test.want {
			t.Errorf("%s: got %v, want one %s", name, got, test.want)
		}
	}
	if result := checkMain(t, Options{}, "heapq.ppy", "import heapq\nheapq.heapify([1])\n"); len(result.Modules) != 1 || result.Modules[0].Name != "__main__" {
		t.Errorf("an entry that is named like a standard module: %v", result)
	}
	denied := checkMain(t, Options{DenyBoundaries: true}, "main.ppy", "import ppy\nwith ppy.dynamic():\n    pass\n").Diagnostics
	if len(denied) != 1 || denied[0].Code != diag.BoundaryDenied {
		t.Errorf("a denied boundary: %v", denied)
	}
}

func TestMessagesTeach(t *testing.T) {
	for text, want := range map[string]string{
		"total = 1\nprint(totl)":                         "did you mean `total`?",
		"def f(timeout: int) -> None: ...\nf(timout=1)":  "did you mean `timeout`?",
		"def f(a: list[int]) -> list[float]:\n return a": "`list` can be written to",
		"len(1)":                   "it has no `__len__`",
		"def f(a): a.grow()\nf(1)": "`int` has no attribute `grow`",
	} {
		var rendered strings.Builder
		if err := diag.Render(&rendered, checkMain(t, Options{}, "main.ppy", text).Diagnostics); err != nil || !strings.Contains(rendered.String(), want) {
			t.Errorf("%q is not in:\n%s", want, rendered.String())
		}
	}
}

func showHint(hint *facts.Hint) string {
	if hint == nil {
		return "?"
	}
	var args []string
	for _, arg := range hint.Args {
		args = append(args, showHint(arg))
	}
	return strings.TrimPrefix(hint.Class, "builtins:") + strings.TrimSuffix("["+strings.Join(args, " ")+"]", "[]")
}

func TestFacts(t *testing.T) {
	result := checkMain(t, Options{}, "main.ppy", `
from dataclasses import dataclass, field

@dataclass
class Base:
    name: str

@dataclass(frozen=False, order=True)
class Part(Base):
    sizes: list[float] = field(default_factory=list, compare=False)

def scale(rows, factor):
    out = []
    for row in rows:
        out.append((row, factor))
    return out

ratio: float = 1
maybe = Part("a") if ratio else None
scale([1], 0.5)
`)
	module := result.Modules[0]
	hints := map[string]string{}
	syntax.Inspect(module.Tree, func(node syntax.Node) bool {
		if name, ok := node.(*syntax.Name); ok {
			hints[name.Text] = showHint(module.Facts.Hints[name.ID])
		}
		return true
	})
	for name, want := range map[string]string{"ratio": "float", "maybe": "[main:Part NoneType]", "row": "int", "out": "list[tuple[int float]]"} {
		if hints[name] != want {
			t.Errorf("the hint of %s is %s, want %s", name, hints[name], want)
		}
	}
	record := module.Facts.Records[module.Tree.Body[2].(*syntax.ClassDef)]
	if record == nil || len(record.Fields) != 2 || !record.Order || record.Frozen {
		t.Fatalf("got the record %+v", record)
	}
	if name, sizes := record.Fields[0], record.Fields[1]; !name.Inherited || !name.Compare || !sizes.HasFactory || sizes.Compare || sizes.Hash {
		t.Errorf("got the fields %+v", record.Fields)
	}
}

// TestScrambledSources swaps names at random, which makes nonsense that still parses, and wants
// an answer that is the same each time.
func TestScrambledSources(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("testdata/*/*.ppy")
	random := rand.New(rand.NewPCG(1, 2))
	name := regexp.MustCompile(`\b([A-Z][a-z]+[A-Za-z]*|int|str|list|value|self|text)\b`)
	for _, path := range paths {
		text := readFile(t, path)
		names := slices.DeleteFunc(name.FindAllString(text, -1), func(n string) bool { return n == "None" || n == "True" || n == "False" })
		for range 10 {
			scrambled := name.ReplaceAllStringFunc(text, func(old string) string {
				if random.IntN(8) > 0 {
					return old
				}
				return names[random.IntN(len(names))]
			})
			if first, second := fmt.Sprint(checkOne(t, "m", scrambled).Diagnostics), fmt.Sprint(checkOne(t, "m", scrambled).Diagnostics); first != second {
				t.Fatalf("two checks differ on:\n%s", scrambled)
			}
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(shapes + tables)
	f.Fuzz(func(t *testing.T, text string) { checkOne(t, "m", strings.ToValidUTF8(text, "")) })
}
