package bazel

import "testing"

func TestGeneratedRulesBuild(t *testing.T) {
	w := shared(t, "gazelle")
	w.output(w.command(ppy(t), "gazelle", "woven"))
	w.run("test", "//woven/...")
	w.equal(w.run("run", "//woven/src/loom:loom_bin"), "loom starts\n6\n")
}
