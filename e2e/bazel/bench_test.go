package bazel

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"
)

// BenchmarkEditToPassingTest times an unoptimised rebuild from a body edit to a passing test,
// beside three trivial actions and a trivial test. The bar is a ratio of 2.
func BenchmarkEditToPassingTest(b *testing.B) {
	w := shared(b, "chain", "trivial")
	rebuild := func(file, text, target string) time.Duration {
		w.write(file, text)
		started := time.Now()
		w.run("test", target, "--disk_cache=")
		return time.Since(started)
	}
	round := 0
	both := func() (ours, bazels time.Duration) {
		round++
		return rebuild("chain/low.ppy", fmt.Sprintf("def scale(n: int) -> int:\n    return n * %d\n", round), "//chain:high_test"),
			rebuild("trivial/input", fmt.Sprintf("#!/bin/sh\n# %d\n", round), "//trivial:test")
	}
	for range 5 {
		both()
	}
	var ours, bazels time.Duration
	for b.Loop() {
		one, other := both()
		ours, bazels = ours+one, bazels+other
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.Seconds()*1000/float64(b.N), "ms/rebuild")
	b.ReportMetric(bazels.Seconds()*1000/float64(b.N), "ms/trivial")
	b.ReportMetric(float64(ours)/float64(bazels), "ratio")
}

// BenchmarkFirstBuild gives the processor time of the worker and its C compilers, for the example in a new output base.
func BenchmarkFirstBuild(b *testing.B) {
	for name, rc := range map[string]string{"whole library": "", "imported modules": "build " + onlyImportedModules} {
		b.Run(name, func(b *testing.B) {
			seconds := 0
			for b.Loop() {
				w := newModule(b, rc)
				w.addExample()
				w.run("build", "//cli:ledger")
				used, err := strconv.Atoi(strings.TrimSpace(w.output(w.command("ps", "--cumulative", "-o", "times=", "-p", fmt.Sprint(w.workers()[0])))))
				must(b, err)
				seconds += used
			}
			b.ReportMetric(float64(seconds)/float64(b.N), "cpu-s/op")
		})
	}
}
