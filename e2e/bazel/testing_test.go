package bazel

import (
	"encoding/xml"
	"fmt"
	"testing"
)

// verdicts lists the cases of a JUnit report, each with its failure's message.
func (w *workspace) verdicts(folder string) (text string) {
	w.Helper()
	var report struct {
		Cases []struct {
			Class   string `xml:"classname,attr"`
			Name    string `xml:"name,attr"`
			Failure struct {
				Message string `xml:"message,attr"`
			} `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	must(w, xml.Unmarshal([]byte(w.read("bazel-testlogs/"+folder+"/test.xml")), &report))
	for _, c := range report.Cases {
		text += fmt.Sprintf("%s.%s [%s]\n", c.Class, c.Name, c.Failure.Message)
	}
	return text
}

func TestFailuresAreReported(t *testing.T) {
	w := shared(t, "testing")
	w.expect(w.fail("test", "//testing:mixed", "--test_output=errors"), `File "testing/mixed.ppy", line 11`, "1 passed, 3 failed")
	w.equal(w.verdicts("testing/mixed"), `testing.mixed.test_passes []
testing.mixed.test_compares [AssertionError: assert 40 == 41]
testing.mixed.test_raises [ValueError: <&"\u0001é>]
testing.mixed.test_yields [TypeError: a test must return None: the body of a generator does not run]
`)
}

func TestUnittestCases(t *testing.T) {
	w := shared(t, "testing")
	w.expect(w.fail("test", "//testing:cases", "--test_output=errors"), "(item=2)", "1 passed, 2 failed, 1 skipped")
	w.equal(w.verdicts("testing/cases"), `testing.cases.Sums.test_each [AssertionError: 2 != 1]
testing.cases.Sums.test_mixed_in []
testing.cases.Sums.test_skips []
.setUpClass (testing.cases.Unready) [OSError: no database]
`)
}

func TestFilterAndShards(t *testing.T) {
	w := shared(t, "testing")
	w.run("test", "//testing:mixed", "--test_filter=passes", "--test_output=errors")
	w.equal(w.verdicts("testing/mixed"), "testing.mixed.test_passes []\n")
	w.run("test", "//testing:sharded", "--test_output=errors")
	w.equal(w.verdicts("testing/sharded/shard_1_of_2"), "testing.sharded.test_a []\ntesting.sharded.test_c []\n")
	w.equal(w.verdicts("testing/sharded/shard_2_of_2"), "testing.sharded.test_b []\n")
}

func TestNothingPassesWithoutRunning(t *testing.T) {
	w := shared(t, "testing")
	w.expect(w.fail("test", "//testing:empty", "--test_output=errors"), "no test ran")
	w.expect(w.fail("test", "//testing:mixed", "--test_filter=absent", "--test_output=errors"), "no test ran: none matches 'absent'")
	w.expect(w.fail("test", "//testing:exits"), "fails locally")
	w.expect(w.fail("build", "//testing:misplaced"), "misplaced.ppy:2:9: error", "misplaced.ppy:6:11: error")
}

func TestPrivateNamesNeedEmbed(t *testing.T) {
	w := shared(t, "testing")
	w.expect(w.fail("build", "//testing:not_embedded"), "testing/mixed.ppy:3:", "_double")
}
