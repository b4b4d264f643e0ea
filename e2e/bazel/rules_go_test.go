//go:build slow

package bazel

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/bazel-contrib/bazel-gazelle/v2/label"
)

const (
	debianSkylib = "/usr/share/bazel/tools/skylib"
	gazelleV2    = "github.com/bazel-contrib/bazel-gazelle/v2" // a Go module of its own, but a folder of Gazelle's Bazel module
)

// TestSlowRulesGo builds //cmd/ppy from the committed BUILD files, and a program with that executable.
func TestSlowRulesGo(t *testing.T) {
	w := createWorkspace(t, bazel7(t), "build --@io_bazel_rules_go//go/config:pure "+onlyImportedModules,
		"build --noincompatible_sandbox_hermetic_tmp", // the checkout may lie there
		"build --disk_cache="+os.Getenv("PPY_TEST_DISK_CACHE"))
	t.Cleanup(w.remove)
	w.extract("rules_go")
	w.extract("chain")
	must(t, os.CopyFS(w.path("modules/bazel_skylib"), os.DirFS(debianSkylib)))
	module := (&workspace{TB: t, dir: checkout}).read("MODULE.bazel")
	w.addRulesGo(regexp.MustCompile(`"rules_go", version = "(.*?)"`).FindStringSubmatch(module)[1])
	repositories := w.addGoModules()
	for _, name := range regexp.MustCompile(`"@((?:com|org|net|dev|in|io)_\w+)//`).FindAllStringSubmatch(w.git("grep", "-h", "", "*BUILD.bazel"), -1) {
		w.expect(module, `"`+name[1]+`"`)
	}
	names, err := json.Marshal(append(repositories, "io_bazel_rules_go", "package_metadata", "rules_shell"))
	must(t, err)
	w.replace("WORKSPACE", "REPOSITORIES", string(names))
	w.replace("WORKSPACE", "CHECKOUT", fmt.Sprintf("%q", checkout))
	w.replace("WORKSPACE", "GOROOT", fmt.Sprintf("%q", strings.TrimSpace(w.goTool("env", "GOROOT"))))

	const override = "--override_repository=%s=%%workspace%%/modules/%[1]s" // in place of the launcher's stand-ins
	w.equal(w.run("run", "//chain:main", fmt.Sprintf(override, "bazel_skylib"), fmt.Sprintf(override, "rules_cc")), w.onCPython("chain/main.ppy"))
}

func (w *workspace) goTool(args ...string) string {
	return w.output(w.command("go", append([]string{"-C", checkout}, args...)...))
}

func (w *workspace) git(args ...string) string {
	return w.output(w.command("git", append([]string{"-C", checkout}, args...)...))
}

// addRulesGo takes rules_go from its Go module, less what needs a newer skylib or platforms than are at hand.
func (w *workspace) addRulesGo(version string) {
	var download struct{ Dir string }
	answer := w.output(w.command("go", "mod", "download", "-json", "github.com/bazelbuild/rules_go@v"+version))
	must(w, json.Unmarshal([]byte(answer), &download))
	root := w.path("modules/io_bazel_rules_go")
	must(w, os.CopyFS(root, os.DirFS(download.Dir)))
	tooNew := regexp.MustCompile(`(?m)^ +(scope = .*|"loong64": "@platforms.*)\n`)
	must(w, filepath.WalkDir(filepath.Join(root, "go"), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case filepath.Ext(path) == ".sh": // a Go module keeps no modes
			return os.Chmod(path, 0o755)
		case entry.Name() == "BUILD.bazel" || entry.Name() == "platforms.bzl":
			name := strings.TrimPrefix(path, w.dir)
			w.write(name, tooNew.ReplaceAllString(w.read(name), ""))
		}
		return nil
	}))
}

// addGoModules does the work of go_deps: each module that ppy needs becomes a repository, whose name it returns.
func (w *workspace) addGoModules() (repositories []string) {
	vendor := w.path("../vendor")
	w.goTool("mod", "vendor", "-o", vendor)
	w.output(w.command("find", vendor, "-name", "BUILD.bazel", "-delete"))
	paths := map[string]string{}
	var config strings.Builder
	for _, path := range strings.Fields(w.goTool("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", "./cmd/ppy")) {
		name := strings.Replace(label.ImportPathToBazelRepoName(path), "com_github_bazelbuild_bazel_gazelle", "gazelle", 1)
		if paths[name] == "" && path != gazelleV2 {
			paths[name], repositories = path, append(repositories, name)
			fmt.Fprintf(&config, "go_repository(name = %q, importpath = %q)\n", name, path)
		}
	}
	w.write("../config/WORKSPACE", config.String())
	for name, path := range paths {
		root := w.path("modules/" + name)
		must(w, os.CopyFS(root, os.DirFS(filepath.Join(vendor, path))))
		if name == "gazelle" {
			must(w, os.CopyFS(filepath.Join(root, "v2"), os.DirFS(filepath.Join(vendor, gazelleV2))))
			w.write("modules/gazelle/v2/BUILD.bazel", "# gazelle:prefix "+gazelleV2+"\n")
		}
		w.write("modules/"+name+"/WORKSPACE", "")
		w.output(w.command("gazelle", "-repo_root", root, "-go_prefix", path, "-repo_config", w.path("../config/WORKSPACE"),
			"-external", "static", "-proto", "disable_global", "-go_naming_convention", "import_alias",
			"-go_naming_convention_external", "go_default_library", root))
	}
	return repositories
}
