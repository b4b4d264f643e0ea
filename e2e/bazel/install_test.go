//go:build slow

package bazel

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const registerToolchains = "\nload(\"@rules_ppy//toolchain:workspace.bzl\", \"ppy_register_toolchains\")\nppy_register_toolchains()\n"

func bazel7(t *testing.T) string {
	path := os.Getenv("PPY_BAZEL7")
	if path == "" {
		t.Fatal("PPY_BAZEL7 must name Bazel 7: run ./dev test-slow")
	}
	return path
}

// snapshot copies the files of the checkout, changed or not, into a new git repository.
func snapshot(t *testing.T) (repository *workspace, commit string) {
	original := &workspace{TB: t, dir: checkout}
	repository = &workspace{TB: t, dir: t.TempDir()}
	git := func(args ...string) string {
		return repository.output(repository.command("git", append([]string{"-c", "user.name=test", "-c", "user.email="}, args...)...))
	}
	git("init", "-q")
	git("--work-tree", original.dir, "add", "--all")
	git("commit", "-qm", "Snapshot")
	git("checkout", "-q", ".")
	return repository, strings.TrimSpace(git("rev-parse", "HEAD"))
}

func TestSlowInstallation(t *testing.T) {
	repository, commit := snapshot(t)
	folder := t.TempDir()
	repository.output(repository.command("go", "run", "./tools/release", "-o", folder))
	archive, remote := "file://"+filepath.Join(folder, "rules_ppy.tar.gz"), "file://"+repository.dir

	const dep = "bazel_dep(name = \"rules_ppy\")\n"
	const tools = "@bazel_tools//tools/build_defs/repo"
	const withoutGo = "common --repo_env=PPY_GO=/absent"
	for _, c := range []struct{ name, bazel, file, text, rc string }{
		{"Bzlmod archive", "bazel", "MODULE.bazel", dep + fmt.Sprintf(`archive_override(module_name = "rules_ppy", urls = [%q])`, archive), withoutGo},
		{"Bzlmod git", "bazel", "MODULE.bazel", dep + fmt.Sprintf(`git_override(module_name = "rules_ppy", remote = %q, commit = %q)`, remote, commit) +
			fmt.Sprintf("\nuse_extension(\"@rules_ppy//toolchain:extensions.bzl\", \"ppy\").local_tools(zig = %q, go = %q)", os.Getenv("PPY_ZIG"), os.Getenv("PPY_GO")),
			"common --repo_env=PPY_ZIG= --repo_env=PPY_GO="},
		{"WORKSPACE archive", bazel7(t), "WORKSPACE", fmt.Sprintf("load(\"%s:http.bzl\", \"http_archive\")\n"+
			`http_archive(name = "rules_ppy", urls = [%q])`, tools, archive) + registerToolchains, withoutGo},
		{"WORKSPACE git", bazel7(t), "WORKSPACE", fmt.Sprintf("load(\"%s:git.bzl\", \"git_repository\")\n"+
			`git_repository(name = "rules_ppy", remote = %q, commit = %q)`, tools, remote, commit) + registerToolchains, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := createWorkspace(t, c.bazel, c.rc)
			t.Cleanup(w.remove)
			w.write(c.file, c.text)
			w.addExample()
			w.expectLedger()
			w.expectLedger("-c", "opt")
			w.run("test", "//...", "--test_output=errors")
		})
	}
}

func TestSlowGoInstall(t *testing.T) {
	w := &workspace{TB: t, dir: t.TempDir()}
	install := exec.Command("go", "install", "-C", checkout, "./cmd/ppy")
	install.Env = append(os.Environ(), "GOBIN="+w.dir)
	w.output(install)
	w.write("hello.ppy", `print("hello", 2**70)`)
	w.equal(w.output(w.command(w.path("ppy"), "run", "hello.ppy")), w.onCPython("hello.ppy"))
}
