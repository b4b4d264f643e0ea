package bazel

import "testing"

func TestUnannotatedLibrary(t *testing.T) {
	w := shared(t, "unannotated")
	for _, mode := range []string{"opt", "fastbuild"} {
		w.equal(w.run("run", "-c", mode, "//bare:main"), w.onCPython("bare/main.ppy"))
	}
	w.expect(w.fail("build", "//bare:wrong"), "bare/wrong.ppy:3:", "error[E13", "items[0] + extra")

	w.replace("bare/pairs.ppy", "print(\"combining\")\n    return items[0]", "first = items[0]\n    return first")
	w.equal(w.logged("build", "//bare:main").targets("PpyCheck"), "//bare:pairs")
	w.equal(w.output(w.command("bazel-bin/bare/main")), w.onCPython("bare/main.ppy"))

	w.replace("bare/pairs.ppy", "first + extra", "first - extra")
	w.expect(w.fail("build", "--keep_going", "//bare:main"), "bare/words.ppy:5:", "items[0] - extra")
}

func TestPlugins(t *testing.T) {
	w := shared(t, "plugins")
	w.equal(w.run("run", "//plugins:main"), w.onCPython("plugins/main.ppy"))
	w.expect(w.fail("build", "--keep_going", "//plugins:indirect", "//plugins:overruled"),
		"plugins/indirect.ppy:3:", "error[E1202]", "plugins/report.ppy:9:", "`str`")

	w.replace("plugins/columns.star", "def resolve", "# Columns hold integers.\ndef resolve")
	w.equal(w.logged("build", "//plugins:main").targets("PpyCheck"), "//plugins:report //plugins:rows")

	w.replace("plugins/columns.star", `return "int"`, `fail("no schema")`)
	w.expect(w.fail("build", "//plugins:main"), "plugins/report.ppy:9:", "error[E1901]", "plugins/columns.star:4:", "no schema")
	w.replace("plugins/columns.star", "def resolve", "define resolve")
	w.expect(w.fail("build", "//plugins:main"), "plugins/columns.star:2:")
}
