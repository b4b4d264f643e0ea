package bazel

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestExample(t *testing.T) {
	w := shared(t)
	w.addExample()
	w.expectLedger()
	w.run("test", "//money/...", "//settle/...", "--test_output=errors")
}

func TestClassesAcrossTargets(t *testing.T) {
	w := shared(t, "classes")
	for _, mode := range []string{"fastbuild", "opt"} {
		w.equal(w.run("run", "-c", mode, "//classes:main"), w.onCPython("classes/main.ppy"))
	}
}

func TestLayouts(t *testing.T) {
	w := shared(t, "layouts")
	const want = "shapes loads first\n__main__ 1.2 shapes.bare.deep True 50.8 0\nhéllo inch 25.4\n"
	for _, mode := range []string{"opt", "fastbuild"} {
		w.equal(w.run("run", "-c", mode, "//layouts:app"), want+"['one', 'two words'] "+mode+" noted\n")
	}
	// Without Bazel, by the folder beside the executable and then by a manifest alone.
	w.equal(w.output(w.command("bazel-bin/layouts/app")), want)
	w.write("../copy", w.read("bazel-bin/layouts/app"))
	w.write("../copy.runfiles_manifest", w.read("bazel-bin/layouts/app.runfiles_manifest"))
	must(t, os.Chmod(w.path("../copy"), 0o755))
	w.equal(w.output(w.command(w.path("../copy"))), want)
}

func TestEditsRerunLittle(t *testing.T) {
	w := shared(t, "chain")
	w.run("build", "//chain:main")
	for _, edit := range []struct{ file, old, updated, checks string }{
		{"low.ppy", "def scale", "# Scales.\ndef scale", "//chain:low"},
		{"low.ppy", "n * 3", "n * 5", "//chain:low"},
		{"low.ppy", "def scale", "def _half(n: int) -> int:\n    return n // 2\n\ndef scale", "//chain:low"},
		{"BUILD", `"low.ppy", "extra.ppy"`, `"extra.ppy", "low.ppy"`, ""},
		{"low.ppy", "def scale", "def double(n: int) -> int:\n    return n * 2\n\ndef scale", "//chain:low //chain:middle"},
	} {
		w.replace("chain/"+edit.file, edit.old, edit.updated)
		ran := w.logged("build", "//chain:main")
		if checks, compiles := ran.targets("PpyCheck"), ran.targets("PpyCompile"); checks != edit.checks || compiles != "" && compiles != "//chain:low" {
			t.Errorf("%q: checked %q and compiled %q", edit.updated, checks, compiles)
		}
		w.equal(w.output(w.command("bazel-bin/chain/main")), w.onCPython("chain/main.ppy"))
	}
}

func TestInterfaceServesEveryConfiguration(t *testing.T) {
	w := shared(t, "chain")
	w.run("build", "//chain:high")
	want := w.read("bazel-bin/chain/high.ppyi")
	w.run("build", "//chain:high", "-c", "opt", "--platforms=@rules_ppy//toolchain/platforms:windows_amd64")
	w.equal(w.read("bazel-bin/chain/high.ppyi"), want)
	w.expect(w.output(w.command(ppy(t), "iface", "bazel-bin/chain/high.ppyi")), "def label(n: int) -> str")
}

func TestActionsAreHermetic(t *testing.T) {
	w := shared(t, "chain")
	for _, mode := range []string{"opt", "fastbuild"} {
		actions := w.run("aquery", "-c", mode, "--include_param_files", `mnemonic("Ppy.*", deps(//chain:main))`)
		w.expect(actions, "PpyCheck", "PpyCompile", "PpyLink", "PpyLibc", "PpyRuntime")
		for line := range strings.Lines(actions) {
			if line = strings.TrimSpace(line); strings.HasPrefix(line, "/") && !strings.HasPrefix(line, "//") || strings.HasPrefix(line, "Environment:") {
				t.Errorf("an action depends on the machine: %s", line)
			}
		}
	}
	check := w.run("aquery", `mnemonic("PpyCheck", //chain:high)`)
	if w.expect(check, "middle.ppyi"); strings.Contains(check, "low.ppyi") || strings.Contains(check, "zig") {
		t.Errorf("the check has too many inputs:\n%s", check)
	}
}

func TestMistakesFailTheBuild(t *testing.T) {
	w := shared(t, "chain")
	w.run("build", "//chain:main")
	before := w.workers()
	for _, mistake := range []struct {
		file, old, updated string
		want               []string
	}{
		{"middle.ppy", "scale(n)", `scale("n")`, []string{"chain/middle.ppy:5:22: error[E1301]"}},
		{"low.ppy", "-> int:", "-> int", []string{"chain/low.ppy:1:", "error[E1001]"}},
		{"low.ppy", "def", "\xff def", []string{"chain/low.ppy:1:", "UTF-8"}},
		{"high.ppy", "from", "import chain.low\nfrom", []string{"chain/high.ppy:1:", "error[E1102]", "buildozer 'add deps //chain:low' //chain:high"}},
		{"high.ppy", "from", "from chain import low\nfrom", []string{"error[E1102]", "buildozer 'add deps //chain:low' //chain:high"}},
		{"BUILD", `["main.ppy"]`, `["main.ppy", "extra.ppy"]`, []string{"chain.extra is provided by both", "//chain:low", "//chain:main"}},
		{"BUILD", `srcs = ["low.ppy"`, `imports = ["../.."], srcs = ["low.ppy"`, []string{"leads out of the repository"}},
	} {
		w.replace("chain/"+mistake.file, mistake.old, mistake.updated)
		// Bazel ends a worker whose other requests a failure interrupts.
		w.expect(w.fail("build", "--keep_going", "//chain:main"), mistake.want...)
		w.replace("chain/"+mistake.file, mistake.updated, mistake.old)
	}
	w.equal(w.run("run", "//chain:main"), "<22>\n")
	if after := w.workers(); len(before) != 1 || fmt.Sprint(after) != fmt.Sprint(before) {
		t.Errorf("the workers were %v, and are %v", before, after)
	}
}

// workers returns the ids of the ppy processes that this workspace's Bazel server started.
func (w *workspace) workers() []int {
	return w.workersOf(strings.TrimSpace(w.run("info", "server_pid")))
}

func (w *workspace) workersOf(server string) (ids []int) {
	listing, _ := w.command("pgrep", "-P", server, "-f", "action --persistent_worker").Output()
	for field := range strings.FieldsSeq(string(listing)) {
		id, err := strconv.Atoi(field)
		must(w, err)
		ids = append(ids, id)
	}
	return ids
}

func TestBuildRecoversFromAKilledWorker(t *testing.T) {
	w := shared(t, "chain")
	w.run("build", "//chain:main")
	workers := w.workers()
	if len(workers) != 1 {
		t.Fatalf("the workers are %v", workers)
	}
	// Stopped, the worker holds the next build's request until it is killed.
	must(t, syscall.Kill(workers[0], syscall.SIGSTOP))
	w.replace("chain/low.ppy", "n * 3", "n * 11")
	build := w.command("bazel", "build", "//chain:main", "--disk_cache=")
	must(t, build.Start())
	time.Sleep(2 * time.Second)
	must(t, syscall.Kill(workers[0], syscall.SIGKILL))
	_ = build.Wait() // Bazel may retry, or fail this build
	w.equal(w.run("run", "//chain:main"), "<78>\n")
}

func TestFixDeps(t *testing.T) {
	w := shared(t, "fixdeps")
	before := w.read("fix/BUILD")
	output, err := w.command(ppy(t), "fix-deps", "--dry-run", "//fix:all").CombinedOutput()
	if err == nil {
		t.Error("a dry run with edits succeeded")
	}
	const edits = "//fix:cart: remove :stale\n//fix:cart: add :oddly_named\n//fix:cart: add @measures//:units\n"
	w.equal(string(output), edits)
	w.equal(w.read("fix/BUILD"), before)

	w.equal(w.output(w.command(ppy(t), "fix-deps")), edits)
	w.equal(w.read("fix/BUILD"), strings.Replace(before, `":stale",`, "\":oddly_named\",\n        \"@measures//:units\",", 1))
	w.run("build", "//fix:all")
	w.equal(w.output(w.command(ppy(t), "fix-deps")), "")

	w.write("fix/user.ppy", "import units, sqlite3\n")
	w.equal(w.output(w.command(ppy(t), "fix-deps")), "//fix:user: add @rules_ppy//rules:python_stdlib\n")
	w.replace("fix/BUILD", `"@rules_ppy//rules:python_stdlib",`, "")

	w.write("fix/user.ppy", "import nowhere\n")
	output, _ = w.command(ppy(t), "fix-deps").CombinedOutput()
	w.expect(string(output), "user.ppy:1:8: error[E1102]: no ppy_library provides `nowhere`")
}

// ppy returns the executable that the shared workspace's toolchain built.
func ppy(t testing.TB) string {
	w := shared(t)
	file := w.run("cquery", "--output=files", "@rules_ppy//toolchain:ppy")
	return filepath.Join(w.path("../output"), strings.TrimSpace(file))
}
