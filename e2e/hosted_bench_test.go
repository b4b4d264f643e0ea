package e2e

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"rules_ppy/compiler/cc"
	"rules_ppy/compiler/driver"
	"rules_ppy/e2e/internal/cpython"
)

func optimisedWithPackages(b *testing.B, file string) (*program, string) {
	p := loadWithPackages(b, file)
	builder, err := driver.NewBuilder(b.Context(), driver.BuildOptions{Platform: cc.HostPlatform, Optimise: true})
	must(b, err)
	executable, err := builder.Executable(b.Context(), p.loaded)
	must(b, err)
	return p, executable
}

// numbersOf runs a command, and returns the last word of each line that it prints, with the first.
func numbersOf(b *testing.B, command *exec.Cmd) (names []string, numbers []float64) {
	command.Stderr = b.Output()
	output, err := command.Output()
	must(b, err)
	for line := range strings.Lines(string(output)) {
		words := strings.Fields(line)
		number, err := strconv.ParseFloat(words[len(words)-1], 64)
		must(b, err)
		names, numbers = append(names, words[0]), append(numbers, number)
	}
	return names, numbers
}

// BenchmarkHostedCosts wants a call into a library to cost at most 1.5 times what it does from
// CPython, and a loop over an array's elements to be at least 30 times as fast.
func BenchmarkHostedCosts(b *testing.B) {
	p, executable := optimisedWithPackages(b, "testdata/hosted_bench/costs.ppy")
	names, ours := numbersOf(b, exec.Command(executable))
	_, theirs := numbersOf(b, cpython.CommandOn(b.Context(), []string{packagesPython(b)}, "", p.file))
	for i, name := range names {
		ratio, unit, limit := ours[i]/theirs[i], "x-cost/", 1.5
		if b.Logf("%s: %.1f ns, and %.1f ns on CPython", name, ours[i], theirs[i]); strings.HasPrefix(name, "loop") {
			unit, limit = "x-faster/", 1.0/30
			b.ReportMetric(1/ratio, unit+name)
		} else {
			b.ReportMetric(ratio, unit+name)
		}
		if ratio > limit {
			b.Errorf("%s takes %.3f times as long as on CPython, which is over %.3f", name, ratio, limit)
		}
	}
}

// BenchmarkHostedMemory wants ten million crossings to need no more memory than the first million.
func BenchmarkHostedMemory(b *testing.B) {
	_, executable := optimisedWithPackages(b, "testdata/hosted_bench/crossings.ppy")
	_, peaks := numbersOf(b, exec.Command(executable, "10000000"))
	first, last := peaks[0], peaks[len(peaks)-1]
	b.ReportMetric(first, "KB-at-1M")
	b.ReportMetric(last, "KB-at-10M")
	if last > first*1.02 {
		b.Errorf("the peak grew from %.0f KB to %.0f KB", first, last)
	}
}
