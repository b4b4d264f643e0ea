package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const awkwardSource = `"""Two lines,
	and a tab."""
class struct:
	int = 1
	def unsigned(self, char: str, *, goto: str = "??/ */ %s \\") -> str:
		return char + goto
def größe(ﬁn: int, self: int = 2, main: int = 3) -> int:
	static = [ﬁn, \
		self, main]  # "quoted" \
	return sum(static) + fin
register = struct().unsigned("é")
print(repr(__doc__), register, größe(1), größe.__name__, struct.int, größe(fin=0))
try:
	größe(1 // 0)
except ZeroDivisionError as error:
	print(error.__traceback__ and error.__traceback__.tb_lineno, __file__.rpartition("/")[2])`

func repeated(count int, line func(i int) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

func generatedSource() string {
	return "TABLE = {\n" + repeated(50_000, func(i int) string { return fmt.Sprintf(`"key%d": (%d, %d.5),`, i, i*7, i) }) + "}\n" +
		"ROWS = [\n" + repeated(10_000, func(i int) string { return fmt.Sprintf(`[%d, -%d],`, i, i) }) + "]\n" +
		"RECORDS = [\n" + repeated(5_000, func(i int) string { return fmt.Sprintf(`{"id": %d, "tags": ["t%d"]},`, i, i) }) + "]\n" +
		"def name(n: int) -> str:\n    if n < 0:\n        return ''\n" +
		repeated(500, func(i int) string { return fmt.Sprintf("    elif n == %d:\n        return f'case {n + %d}'", i, i) }) +
		"    return 'other' if n == 500 else name(n - 1)\n" +
		"print(len(TABLE), TABLE['key49999'], ROWS[-1], RECORDS[-1], name(0), name(499), name(1400))\n"
}

func TestSourcesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	sources := map[string]string{
		"a folder (1)/it's \"100%\" é.ppy": "\ufeff" + strings.ReplaceAll(awkwardSource, "\n", "\r\n"),
		"2nd-try.py":                       "# -*- coding: latin-1 -*-\nprint('caf\xe9', __name__)\n",
		"generated.ppy":                    generatedSource(),
	}
	for name, text := range sources {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			file := filepath.Join(t.TempDir(), name)
			must(t, os.MkdirAll(filepath.Dir(file), 0o755))
			must(t, os.WriteFile(file, []byte(text), 0o644))
			p := load(t, file, "")
			p.want = p.onCPython(t)
			for _, options := range modes {
				p.verify(t, newBuilder(t, options))
			}
		})
	}
}
