package bazel

import "testing"

func TestCoverage(t *testing.T) {
	w := shared(t, "covered")
	w.run("coverage", "//covered:all", "--test_output=errors",
		"--combined_report=lcov", "--coverage_report_generator=@rules_ppy//rules:lcov_merger")
	const unloaded = "SF:covered/unloaded.ppy\nDA:1,0\nLH:0\nLF:1\nend_of_record\n"
	w.equal(w.read("bazel-testlogs/covered/direct/coverage.dat"),
		"SF:covered/signs.ppy\nDA:1,1\nDA:2,2\nDA:3,0\nDA:4,2\nLH:3\nLF:4\nend_of_record\n"+unloaded)
	w.equal(w.read("bazel-out/_coverage/_coverage_report.dat"),
		"SF:covered/signs.ppy\nDA:1,2\nDA:2,3\nDA:3,1\nDA:4,2\nLH:4\nLF:4\nend_of_record\n"+
			"SF:covered/tool.ppy\nDA:1,1\nDA:3,1\nLH:2\nLF:2\nend_of_record\n"+unloaded)
}
