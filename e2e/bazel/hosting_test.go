//go:build slow

package bazel

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rules_ppy/e2e/internal/cpython"
)

const registerPython = `load("@rules_ppy//toolchain:python.bzl", "ppy_local_python")
ppy_local_python(name = "python", packages = ["numpy"])
register_toolchains("@python//:toolchain")
`

// copied returns a command that runs a copy of a binary and of its runfiles, with no environment.
func (w *workspace) copied(binary string, args ...string) *exec.Cmd {
	folder := w.TempDir()
	w.output(w.command("cp", "-RL", "bazel-bin/"+binary, "bazel-bin/"+binary+".runfiles", folder))
	command := exec.Command(filepath.Join(folder, filepath.Base(binary)), args...)
	command.Dir, command.Env = folder, []string{"PATH="}
	return command
}

// withPackages returns what a source prints on the CPython that has the libraries.
func (w *workspace) withPackages(file string) string {
	w.Helper()
	command := cpython.Command(w.Context(), w.dir, w.path(file))
	command.Path, command.Args[0] = os.Getenv("PPY_PYTHON"), os.Getenv("PPY_PYTHON")
	return w.output(command)
}

func TestSlowHosting(t *testing.T) {
	w := createWorkspace(t, bazel7(t), "build --disk_cache="+os.Getenv("PPY_TEST_DISK_CACHE"),
		"build --nolegacy_external_runfiles --@rules_ppy//toolchain:whole_library=false")
	t.Cleanup(w.remove)
	w.extract("hosted")
	w.write("WORKSPACE", fmt.Sprintf("local_repository(name = \"rules_ppy\", path = %q)", checkout)+registerToolchains+registerPython)

	messages, err := w.command(w.bazel, "build", "//shop:till", "//shop:plain").CombinedOutput()
	w.expect(fmt.Sprint(err, string(messages)), "<nil>", "//shop:till needs an interpreter", "shop.prices uses numpy")
	w.write("rounding.py", w.read("vendor/src/rounding.py")) // in no target, for CPython
	want := w.withPackages("shop/till.ppy")
	w.equal(w.output(w.command(w.path("bazel-bin/shop/till"))), want)
	w.equal(w.output(w.copied("shop/till")), want)
	if runfiles := w.read("bazel-bin/shop/plain.runfiles_manifest"); strings.Contains(runfiles, "python") {
		t.Errorf("a binary without a hosted import carries an interpreter:\n%.500s", runfiles)
	}

	w.replace("shop/rates.py", "amount + amount", "2 * amount + amount")
	ran := w.logged("build", "//shop:till")
	w.equal(ran.targets("PpyPackageTypes")+"|"+ran.targets("PpyCheck"), "//shop:rates|")
	w.equal(w.output(w.command(w.path("bazel-bin/shop/till"))), w.withPackages("shop/till.ppy"))

	for _, mistake := range []struct{ file, old, updated, want string }{
		{"shop/rates.py", "amount: float", "amount: str", "shop/prices.ppy:10:"},
		{"shop/till.ppy", "fetchall", "fetch_all", "`Cursor` has no attribute `fetch_all`"},
		{"shop/till.ppy", "sum()", "total()", "has no attribute `total`"},
		{"shop/till.ppy", "import sqlite3", "import sqlite3, numpy", "no direct dependency provides `numpy`"},
		{"shop/plain.ppy", `print("plain")`, "import sqlite3", "add deps @rules_ppy//rules:python_stdlib"},
		{"shop/plain.ppy", `print("plain")`, "import ppy\nwith ppy.dynamic():\n    eval('1')", "add deps @rules_ppy//rules:python_stdlib"},
		{"shop/BUILD", `["plain.ppy"]`, `["plain.ppy"], deps = [":prices"]`, "//shop:prices -> "},
		{"WORKSPACE", `["numpy"]`, `["numpy", "absent"]`, "has no package absent"},
	} {
		w.replace(mistake.file, mistake.old, mistake.updated)
		w.expect(w.fail("build", "//shop:till", "//shop:plain"), mistake.want)
		w.replace(mistake.file, mistake.updated, mistake.old)
	}
	w.expect(w.fail("build", "//shop:till", "--platforms=@rules_ppy//toolchain/platforms:macos_arm64"), "E1104", "is registered for macos_arm64")

	w.run("test", "//shop:primes_test", "--test_output=errors")
	w.expect(w.read("bazel-bin/shop/primes.pyi"), "def below(limit: int) -> list[int]")
}

// It is left out of ./dev test-slow for the size of its libraries.
func TestLibrariesExample(t *testing.T) {
	w := createWorkspace(t, "bazel", "build --disk_cache="+os.Getenv("PPY_TEST_DISK_CACHE"), "build --@rules_ppy//toolchain:whole_library=false")
	t.Cleanup(w.remove)
	for _, name := range strings.Fields("MODULE.bazel BUILD.bazel samples.ppy service.ppy train_flax.ppy train_torch.ppy") {
		example := &workspace{TB: t, dir: filepath.Join(checkout, "examples/libraries")}
		w.write(name, example.read(name))
	}
	w.replace("MODULE.bazel", "../..", checkout)
	w.run("build", "//...")
	for _, name := range []string{"train_torch", "train_flax"} {
		t.Run(name, func(t *testing.T) {
			w := &workspace{TB: t, dir: w.dir}
			w.equal(w.output(w.copied(name)), w.withPackages(name+".ppy"))
		})
	}
	t.Run("service", func(t *testing.T) { expectService(&workspace{TB: t, dir: w.dir}) })
}

func expectService(w *workspace) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(w, err)
	must(w, listener.Close())
	address := listener.Addr().(*net.TCPAddr)
	service := w.copied("service", fmt.Sprint(address.Port))
	service.Stderr = os.Stderr
	must(w, service.Start())
	defer func() { _, _ = service.Process.Kill(), service.Wait() }()

	post := func(order string) string {
		for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
			response, err := http.Post(fmt.Sprintf("http://%s/quotes", address), "application/json", strings.NewReader(order))
			if err == nil || time.Now().After(deadline) {
				must(w, err)
				body, err := io.ReadAll(response.Body)
				must(w, err)
				must(w, response.Body.Close())
				return fmt.Sprintf("%d %s", response.StatusCode, body)
			}
		}
	}
	w.equal(post(`{"item": "tea", "count": 2}`), `200 {"order":{"item":"tea","count":2},"cents":700}`)
	w.equal(post(`{"item": "soup"}`), `404 {"detail":"there is no soup"}`)
	w.expect(post(`{"item": "tea", "count": 0}`), "422 ", "greater_than_equal")
}
