// Package bazel tests the rules with a real Bazel, in modules outside the checkout.
//
// Most tests add their packages to one shared workspace, so that the toolchain is built once. The
// tests named Slow have the build tag "slow", and run with ./dev test-slow.
package bazel

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"rules_ppy/e2e/internal/cpython"
)

// scratch holds every workspace and output base, and checkout is the top of this repository.
var scratch, checkout string

func TestMain(m *testing.M) {
	var err error
	if checkout, err = filepath.Abs("../.."); err != nil {
		log.Fatal(err)
	}
	if scratch, err = os.MkdirTemp("", "ppy-e2e-"); err != nil {
		log.Fatal(err)
	}
	status := m.Run()
	if sharedWorkspace != nil {
		sharedWorkspace.remove()
	}
	_ = os.RemoveAll(scratch)
	os.Exit(status)
}

type workspace struct {
	testing.TB
	dir, bazel string
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fromCheckout() string {
	return fmt.Sprintf("bazel_dep(name = \"rules_ppy\")\nlocal_path_override(module_name = \"rules_ppy\", path = %q)\n", checkout)
}

// createWorkspace makes an empty workspace with an output base of its own.
func createWorkspace(t testing.TB, bazel string, rc ...string) *workspace {
	home, err := os.MkdirTemp(scratch, "")
	must(t, err)
	w := &workspace{TB: t, dir: filepath.Join(home, "workspace"), bazel: bazel}
	rc = append(rc, "startup --max_idle_secs=600 --output_base="+filepath.Join(home, "output"), "common --noshow_progress")
	w.write(".bazelrc", strings.Join(rc, "\n")+"\n")
	return w
}

func (w *workspace) remove() { _ = w.command(w.bazel, "clean", "--expunge").Run() }

// newModule returns a module that depends on the checkout, and lasts as long as the test.
func newModule(t testing.TB, rc ...string) *workspace {
	w := createWorkspace(t, "bazel", rc...)
	t.Cleanup(w.remove)
	w.write("MODULE.bazel", fromCheckout())
	return w
}

var (
	sharedOnce      sync.Once
	sharedWorkspace *workspace
)

// shared returns the shared workspace with the files of some archives under testdata.
func shared(t testing.TB, archives ...string) *workspace {
	sharedOnce.Do(func() {
		// PPY_TEST_DISK_CACHE spares repeated runs the toolchain's build.
		sharedWorkspace = createWorkspace(t, "bazel", "build --disk_cache="+os.Getenv("PPY_TEST_DISK_CACHE"))
		sharedWorkspace.extract("module")
		sharedWorkspace.replace("MODULE.bazel", "RULES_PPY", fromCheckout())
	})
	w := &workspace{TB: t, dir: sharedWorkspace.dir, bazel: "bazel"}
	for _, archive := range archives {
		w.extract(archive)
	}
	return w
}

// extract writes the files of an archive until the test ends. BUILD files need not load the rules.
func (w *workspace) extract(name string) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	must(w, err)
	for _, file := range archive.Files {
		if filepath.Base(file.Name) == "BUILD" {
			file.Data = append([]byte(loadRules), file.Data...)
		}
		w.write(file.Name, string(file.Data))
		if name != "module" {
			w.Cleanup(func() { _ = os.Remove(w.path(file.Name)) })
		}
	}
}

const loadRules = `load("@rules_ppy//rules:defs.bzl", "ppy_binary", "ppy_library", "ppy_plugin", "ppy_test")` + "\n"

func (w *workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w *workspace) write(name, text string) {
	must(w, os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	must(w, os.WriteFile(w.path(name), []byte(text), 0o644))
}

func (w *workspace) read(name string) string {
	w.Helper()
	content, err := os.ReadFile(w.path(name))
	must(w, err)
	return string(content)
}

func (w *workspace) replace(name, old, updated string) {
	w.Helper()
	text := w.read(name)
	w.expect(text, old)
	w.write(name, strings.Replace(text, old, updated, 1))
}

func (w *workspace) expect(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}

func (w *workspace) equal(got, want string) {
	w.Helper()
	if got != want {
		w.Fatalf("got:\n%.3000s\nwant:\n%.3000s", got, want)
	}
}

func (w *workspace) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir = w.dir
	return command
}

// output returns the standard output of a command that must succeed.
func (w *workspace) output(command *exec.Cmd) string {
	w.Helper()
	var messages strings.Builder
	command.Stderr = &messages
	output, err := command.Output()
	if err != nil {
		w.Fatalf("%v: %v\n%s%s", command.Args, err, output, &messages)
	}
	return string(output)
}

// run returns the standard output of Bazel, which must succeed.
func (w *workspace) run(args ...string) string {
	w.Helper()
	return w.output(w.command(w.bazel, args...))
}

// fail returns all the output of Bazel, which must fail.
func (w *workspace) fail(args ...string) string {
	w.Helper()
	output, err := w.command(w.bazel, args...).CombinedOutput()
	if err == nil {
		w.Fatalf("bazel %v succeeded:\n%s", args, output)
	}
	return string(output)
}

// onCPython returns what a source prints there, with imports from the workspace's root.
func (w *workspace) onCPython(file string) string {
	w.Helper()
	return w.output(cpython.Command(w.Context(), w.dir, w.path(file)))
}

// spawn is an entry of the execution log.
type spawn struct {
	Mnemonic, TargetLabel, Runner string
	CacheHit                      bool
	CommandArgs                   []string
	EnvironmentVariables          []struct{ Name string }
	Inputs                        []struct{ Path string }
}

type spawns []spawn

// logged runs Bazel, and returns the actions that its own action cache did not spare it.
func (w *workspace) logged(args ...string) (all spawns) {
	w.Helper()
	w.run(append(args, "--execution_log_json_file="+w.path("../log.json"))...)
	for decoder := json.NewDecoder(bytes.NewBufferString(w.read("../log.json"))); decoder.More(); {
		all = append(all, spawn{})
		must(w, decoder.Decode(&all[len(all)-1]))
	}
	return all
}

// targets returns the sorted labels, separated by spaces, that have an action of a mnemonic.
func (all spawns) targets(mnemonic string) string {
	var labels []string
	for _, s := range all {
		if s.Mnemonic == mnemonic {
			labels = append(labels, s.TargetLabel)
		}
	}
	slices.Sort(labels)
	return strings.Join(labels, " ")
}

// addExample copies the packages of the example module.
func (w *workspace) addExample() {
	for _, name := range []string{"cli", "journal", "money", "settle"} {
		must(w, os.CopyFS(w.path(name), os.DirFS(filepath.Join(checkout, "examples/ledger", name))))
		w.Cleanup(func() { _ = os.RemoveAll(w.path(name)) })
	}
}

func (w *workspace) expectLedger(flags ...string) {
	w.Helper()
	want := cpython.Command(w.Context(), w.dir, w.path("cli/ledger.ppy"))
	want.Args = append(want.Args, w.path("cli/trip.txt"))
	w.equal(w.run(append([]string{"run", "//cli:ledger"}, flags...)...), w.output(want))
}
