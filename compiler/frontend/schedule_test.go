package frontend

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

func diagnosticsOf(t *testing.T, paths []string, options Options) (lines []string) {
	t.Helper()
	options.DiagnosticsOnly = true
	result, err := CheckProgram(paths, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range result.Diagnostics {
		lines = append(lines, fmt.Sprint(d))
	}
	return lines
}

// TestBatches wants the same mistakes from one session as from one for each module, in any order
// and on any number of threads.
func TestBatches(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	files := []string{"shapes.ppy", shapes, "loose.ppy", "def twice(x):\n    return x + x\n", "m0.ppy", "from shapes import Shape\nclass C0(Shape): ...\n"}
	const count = 24
	for i := 1; i < count; i++ {
		text := fmt.Sprintf("import m%[2]d, shapes\nclass C%[1]d(m%[2]d.C%[2]d): ...\nfits: shapes.Shape = C%[1]d('a')\nwrong: str = C%[1]d('a').again().size()\n", i, random.IntN(i))
		switch i % 8 {
		case 0:
			text += "import loose\nloose.twice(None)\n"
		case 1:
			text += fmt.Sprintf("import m%d\nm%[1]d.fits.colour\n", i+1)
		}
		files = append(files, fmt.Sprintf("m%d.ppy", i), text)
	}
	paths, _ := filepath.Glob(filepath.Join(writeFiles(t, files...), "*.ppy"))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, typesOnly := range []bool{false, true} {
		want := diagnosticsOf(t, paths, Options{TypesOnly: typesOnly})
		if len(want) < count {
			t.Fatalf("too few mistakes: %v", want)
		}
		for _, threads := range []int{1, 2, 7} {
			runtime.GOMAXPROCS(threads)
			random.Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
			if got := diagnosticsOf(t, paths, Options{TypesOnly: typesOnly, batchBytes: 1}); !slices.Equal(got, want) {
				t.Errorf("on %d threads:\ngot  %v\nwant %v", threads, got, want)
			}
		}
	}
}
