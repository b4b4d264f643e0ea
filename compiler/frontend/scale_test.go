package frontend

import (
	"fmt"
	"runtime/debug"
	"strings"
	"testing"
)

func repeated(count int, piece func(i int) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(piece(i))
	}
	return text.String()
}

// generated returns the names and texts of modules.
func generated(count int, text func(i int) string) (files []string) {
	for i := range count {
		files = append(files, fmt.Sprintf("m%d.ppy", i), text(i))
	}
	return files
}

// typedLines returns classes and functions, of 20 lines a pair.
func typedLines(lines int, base string) string {
	return repeated(lines/20, func(i int) string {
		return fmt.Sprintf(`class C%[1]d(%[2]s):
    def __init__(self, size: int) -> None:
        self.sizes: list[int] = [size]
        self.name = "c%[1]d"

    def total(self, scale: float | None) -> float:
        if scale is None:
            return len(self.name)
        return sum(size * scale for size in self.sizes)

def f%[1]d(xs: list[int], names: dict[str, int]) -> float:
    t = 0
    for x in sorted(xs):
        if x %% 2 == 0:
            t += names.get(str(x), 0)
        else:
            names[f"{x}"] = max(t, x)
    made = C%[1]d(t)
    return made.total(0.5)

`, i, base)
	})
}

func benchmarkCheck(b *testing.B, name string, generate func() []string) {
	b.Run(name, func(b *testing.B) {
		folder := writeFiles(b, generate()...)
		defer debug.SetGCPercent(debug.SetGCPercent(400)) // as the command does
		for b.Loop() {
			if result, err := CheckProgram([]string{folder}, Options{DiagnosticsOnly: true}); err != nil {
				b.Fatal(err)
			} else if result.HasErrors() {
				b.Fatal(result.Diagnostics[0])
			}
		}
	})
}

// BenchmarkScale checks programs of two sizes, of which the larger may take 12 times as long.
func BenchmarkScale(b *testing.B) {
	for _, lines := range []int{100_000, 1_000_000} {
		benchmarkCheck(b, fmt.Sprint("modules/", lines), func() []string {
			return generated(lines/1000, func(i int) string {
				if i == 0 {
					return typedLines(1000, "object")
				}
				return fmt.Sprintf("import m%d\n", i/3) + typedLines(1000, fmt.Sprintf("m%d.C0", i/3))
			})
		})
		benchmarkCheck(b, fmt.Sprint("file/", lines), func() []string { return []string{"main.ppy", typedLines(lines, "object")} })
	}
	for _, size := range []int{500, 5000} {
		benchmarkCheck(b, fmt.Sprint("calls/", size), func() []string { return []string{"main.ppy", callGraph(size)} })
	}
}

func callGraph(size int) string {
	return repeated(size, func(i int) string {
		return fmt.Sprintf("def f%d(a, b):\n    return f%d(a - 1, b) + f%d(b, a) if a > b else a\n", i, (7*i+1)%size, (i+1)%size)
	}) + "f0(1, 2)\n"
}

// BenchmarkExtremes checks inputs that are large in one way. Each should take about a second at most.
func BenchmarkExtremes(b *testing.B) {
	each := func(count int, format string) string {
		return repeated(count, func(i int) string { return fmt.Sprintf(format, i) })
	}
	for _, extreme := range [][2]string{
		{"union of literals", "from typing import Literal, assert_never\ntype U = Literal[" + each(1000, "'k%d', ") + "]\ndef f(u: U) -> U:\n" +
			each(1000, "    if u == 'k%d':\n        return u\n") + "    assert_never(u)\ndef g(u: U) -> int:\n    match u:\n" + each(1000, "        case 'k%[1]d':\n            return %[1]d\n")},
		{"union of classes", each(1000, "class C%d:\n    size: int\n") + "type U = " + each(1000, "C%d | ") + "None\ntype V = int | " + each(1000, "C%d | ") + "None\n" +
			"def f(u: U) -> V:\n    v: V = u\n    print(u and u.size)\n" + each(1000, "    if isinstance(u, C%d):\n        return u\n") + "    return v\n"},
		{"union narrowed and joined", each(1000, "class C%d: ...\n") + "def f(u: " + each(1000, "C%d | ") + "None) -> None:\n" + each(1000, "    if isinstance(u, C%d):\n        print(u)\n")},
		{"enum", "import enum\nclass E(enum.Enum):\n" + each(1000, "    M%[1]d = %[1]d\n") + "def f(e: E) -> int:\n    match e:\n" + each(1000, "        case E.M%d:\n            return e.value\n")},
		{"dict", "d = {" + each(50_000, "'k%[1]d': (%[1]d, [0.5]),") + "}\nprint(d['k1'][1])\n"},
		{"list", "xs: list[dict[str, int | str]] = [" + each(50_000, "{'n': %[1]d, 's': 'v%[1]d'},") + "]\nys = sorted([" + each(50_000, "%d,") + "])\nzs = (" + each(50_000, "'%d',") + ")\n"},
		{"overloads", "from typing import overload\n" + each(50, "class C%d: ...\n") + each(50, "@overload\ndef f(a: C%[1]d, b: list[int]) -> C%[1]d: ...\n") +
			"def f(a, b):\n    return a\nx = " + strings.Repeat("f(", 90) + "C49()" + strings.Repeat(", [1])", 90) + "\ny = " + strings.Repeat("max([", 90) + "1" + strings.Repeat("], key=lambda v: v)", 90) +
			"\nz: float = " + strings.Repeat("sum([abs(", 60) + "1" + strings.Repeat(")])", 60) + "\n"},
		{"overloads of lists", "from typing import overload\n" + each(30, "class C%d: ...\n") + each(30, "@overload\ndef f(a: list[C%[1]d]) -> C%[1]d: ...\n") +
			"def f(a):\n    return a\nx = " + strings.Repeat("f([", 40) + "C29()" + strings.Repeat("])", 40) + "\n"},
		{"globals", each(20_000, "g%[1]d = [%[1]d]\nif g%[1]d:\n    print(g%[1]d)\n")},
		{"branches", "def f(n: int) -> int:\n    t = 0\n" + each(10_000, "    if n == %[1]d:\n        t += %[1]d\n") + "    return t\n"},
		{"chain of calls", repeated(20_000, func(i int) string { return fmt.Sprintf("def f%d(a):\n    return f%d(a) + 1\n", i, i+1) }) + "def f20000(a):\n    return a\nf0(1)\n"},
	} {
		benchmarkCheck(b, extreme[0], func() []string { return []string{"main.ppy", extreme[1]} })
	}
	benchmarkCheck(b, "cycle of modules", func() []string {
		return generated(500, func(i int) string {
			return fmt.Sprintf("import m%[1]d\ndef step(n):\n    return m%[1]d.step(n - 1) if n else m%[1]d.C0(n).name\ndef run() -> str:\n    return step(3)\n", (i+1)%500) + typedLines(60, "object")
		})
	})
}

// Each function is checked for 24 types, so the calls to follow outgrow the source.
func TestInferenceStopsFollowingCalls(t *testing.T) {
	for functions, wantErrors := range map[int]bool{2: true, 200: false} {
		knot := "def same(x):\n    return x\n" + repeated(24, func(i int) string { return fmt.Sprintf("class C%d: ...\n", i) }) +
			repeated(functions, func(i int) string {
				return fmt.Sprintf("def f%d(x):\n", i) + strings.Repeat("    same(x)\n", 100) +
					repeated(24, func(class int) string { return fmt.Sprintf("f%d(C%d())\n", i, class) })
			})
		folder := writeFiles(t, "knot.ppy", knot, "main.ppy", "import knot\nwrong: str = knot.same(1)\n")
		result, err := CheckProgram([]string{folder}, Options{DiagnosticsOnly: true})
		if err != nil || result.HasErrors() != wantErrors {
			t.Errorf("with %d functions: %v, %v", functions, result.Diagnostics, err)
		}
	}
}
