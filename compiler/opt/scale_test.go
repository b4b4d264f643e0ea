package opt_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_ppy/compiler/opt"
)

// Each shape gives a program with n of something.
var shapes = map[string]func(n int) string{
	"functions": func(n int) string {
		return "def f0(xs: list[int]) -> int:\n    return len(xs)\n" + repeated(n, `
def f%[2]d(xs: list[int]) -> int:
    total = f%[1]d(xs)
    for i, x in enumerate(xs):
        total += x * i %% %[2]d
    return total
`)
	},
	"wrappers": func(n int) string {
		return "def f0(x: int) -> int:\n    return x\n" + repeated(n, "def f%[2]d(x: int) -> int:\n    return f%[1]d(x) + 1\n")
	},
	"statements": func(n int) string {
		return "def f(xs: list[int]) -> int:\n    t = 0\n    for x in xs:\n" + repeated(n, "        t += xs[x + %d] * %d\n") + "    return t\n"
	},
	"branches": func(n int) string {
		return "def f(xs: list[int]) -> int:\n    t = 0\n    for x in xs:\n        if x < 0:\n            pass\n" +
			repeated(n, "        elif x == %d:\n            t += %d\n") + "    return t\n"
	},
	"generators": func(n int) string {
		return "def f(xs: list[int]) -> int:\n    t = 0\n" + repeated(n, "    t += sum(x + %d for x in xs if x > %d)\n") + "    return t\n"
	},
}

func repeated(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

// BenchmarkScale shows how the optimiser's time grows. It leaves out the C compiler's.
func BenchmarkScale(b *testing.B) {
	for name, shape := range shapes {
		for _, n := range []int{50, 500} {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				path := filepath.Join(b.TempDir(), "program.ppy")
				if err := os.WriteFile(path, []byte(shape(n)), 0o600); err != nil {
					b.Fatal(err)
				}
				modules, size := load(b, path), 0
				for b.Loop() {
					program := opt.NewProgram(modules)
					size = 0
					for _, f := range modules[0].Funcs {
						size += program.Optimised(f).Size()
					}
				}
				b.ReportMetric(float64(size), "values")
			})
		}
	}
}
