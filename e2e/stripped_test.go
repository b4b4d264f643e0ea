//go:build slow

package e2e

import (
	"bytes"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"rules_ppy/compiler/cc"
	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/migrate"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
)

// benchProgram is one of bench/programs, with a copy that has no annotation on any parameter or result.
type benchProgram struct {
	name, annotated, stripped string
	output                    []byte
}

func benchPrograms(t testing.TB) (all []benchProgram) {
	paths, _ := filepath.Glob("../bench/programs/*.ppy")
	if len(paths) == 0 {
		t.Fatal("there are no programs")
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".ppy")
		p := benchProgram{name: name, annotated: path, stripped: filepath.Join(t.TempDir(), name+".py")}
		text, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(p.stripped, []byte(withoutAnnotations(string(text))), 0o644))
		p.output, err = os.ReadFile(strings.TrimSuffix(path, ".ppy") + ".out")
		must(t, err)
		all = append(all, p)
	}
	return all
}

func withoutAnnotations(text string) string {
	tree, _ := syntax.Parse(&source.File{Text: text})
	var cuts []source.Span
	syntax.Inspect(tree, func(node syntax.Node) bool {
		if param, ok := node.(*syntax.Param); ok && param.Annotation != nil {
			cuts = append(cuts, source.Span{Start: param.Name.End, End: param.Annotation.Range().End})
		} else if def, ok := node.(*syntax.FunctionDef); ok && def.Returns != nil {
			arrow := strings.LastIndex(text[:def.Returns.Range().Start], " ->")
			cuts = append(cuts, source.Span{Start: int32(arrow), End: def.Returns.Range().End})
		}
		return true
	})
	slices.SortFunc(cuts, func(a, b source.Span) int { return int(b.Start - a.Start) })
	for _, cut := range cuts {
		text = text[:cut.Start] + text[cut.End:]
	}
	return text
}

// build compiles a version of the program in strict mode, and returns a function that runs it,
// wants its output, and gives its CPU time.
func (p benchProgram) build(t testing.TB, file string) func() time.Duration {
	var diagnostics strings.Builder
	loaded, err := driver.LoadProgram(&diagnostics, file, frontend.Options{})
	if err != nil {
		t.Fatalf("%v\n%s", err, &diagnostics)
	}
	builder, err := driver.NewBuilder(t.Context(), driver.BuildOptions{Platform: cc.HostPlatform, Optimise: true})
	must(t, err)
	executable, err := builder.Executable(t.Context(), loaded)
	must(t, err)
	return func() time.Duration {
		command := exec.Command(executable)
		if output, err := command.Output(); err != nil || !bytes.Equal(output, p.output) {
			t.Fatalf("%s: %v\n%s", file, err, differences(string(output), string(p.output)))
		}
		return command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	}
}

// TestSlowStrippedPrograms wants each program to work without annotations, and to pass mypy and
// work with those that ppy convert writes.
func TestSlowStrippedPrograms(t *testing.T) {
	mypyCache := t.TempDir()
	for _, p := range benchPrograms(t) {
		t.Run(p.name, func(t *testing.T) {
			p.build(t, p.stripped)()
			converted, err := migrate.Annotate(p.stripped)
			must(t, err)
			if len(converted.Blockers) > 0 || bytes.Equal(converted.Before, converted.After) {
				t.Fatalf("nothing is converted: %v", converted.Blockers)
			}
			must(t, os.WriteFile(p.stripped, converted.After, 0o644))
			if output, err := exec.Command("mypy", "--cache-dir", mypyCache, p.stripped).CombinedOutput(); err != nil {
				t.Errorf("mypy: %v\n%s", err, output)
			}
			p.build(t, p.stripped)()
		})
	}
}

// BenchmarkStripped reports the time without annotations over the time with them, which should
// stay below 1.2. Each is the best of the rounds.
func BenchmarkStripped(b *testing.B) {
	for _, p := range benchPrograms(b) {
		b.Run(p.name, func(b *testing.B) {
			annotated, stripped := p.build(b, p.annotated), p.build(b, p.stripped)
			with, without := time.Duration(math.MaxInt64), time.Duration(math.MaxInt64)
			for b.Loop() {
				with, without = min(with, annotated()), min(without, stripped())
			}
			b.ReportMetric(float64(without)/float64(with), "stripped/annotated")
		})
	}
}
