package gazelle

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bazel-contrib/bazel-gazelle/v2/cmd/gazelle/update"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/buildtools/build"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/graph"
	"rules_ppy/project"
)

var (
	folders = []string{"", "a", "a/b", "c"}
	sources = []string{"m.py", "a/__init__.py", "a/m.py", "a/n.py", "a/b/__init__.py", "a/b/m.py", "a/b/b.py", "c/m.py", "c/n.py"}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// generate reports whether it could: a binary from an earlier run may now be in a cycle.
func generate(t *testing.T, root string, flags ...string) (possible bool) {
	t.Helper()
	possible = true
	extension := &Language{Report: func(problem diag.Diagnostic) {
		if possible = false; problem.Code != diag.DuplicateModule {
			t.Errorf("%s: %s", problem.File.Path, problem.Message)
		}
	}}
	must(t, update.Run(t.Context(), []language.Language{extension}, root, append(flags, "-repo_root", root)))
	return possible
}

// As sources come, go and change their imports, the rules stay ones that Bazel accepts, and one run settles them.
func TestRulesFollowRandomImports(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 40 {
		root := t.TempDir()
		must(t, os.MkdirAll(filepath.Join(root, "a/b"), 0o755))
		must(t, os.Mkdir(filepath.Join(root, "c"), 0o755))
		must(t, os.WriteFile(filepath.Join(root, "MODULE.bazel"), nil, 0o644))
		for range 4 {
			imports := writeRandomSources(t, root, random)
			if generate(t, root) {
				checkRules(t, root, imports)
			}
			generate(t, root, "-mode=diff")
		}
	}
}

// writeRandomSources returns the files that each file imports.
func writeRandomSources(t *testing.T, root string, random *rand.Rand) map[string][]string {
	present := slices.DeleteFunc(slices.Clone(sources), func(file string) bool {
		_ = os.Remove(filepath.Join(root, file))
		return file != sources[0] && random.IntN(5) == 0
	})
	imports := map[string][]string{}
	for _, file := range present {
		text := ""
		imports[file] = nil
		for range random.IntN(3) {
			other := present[random.IntN(len(present))]
			text, imports[file] = text+fmt.Sprintf("import %s\n", project.ModuleName(other)), append(imports[file], other)
		}
		if random.IntN(4) == 0 {
			text += "if __name__ == '__main__': pass\n"
		}
		must(t, os.WriteFile(filepath.Join(root, file), []byte(text), 0o644))
	}
	return imports
}

func checkRules(t *testing.T, root string, imports map[string][]string) {
	repository, written := project.NewRepository(root), ""
	for _, folder := range folders {
		content, _ := os.ReadFile(filepath.Join(root, folder, "BUILD.bazel"))
		file, err := build.ParseBuild(folder, content)
		must(t, err)
		repository.Add(folder, file)
		written += "-- " + folder + " --\n" + string(content)
	}
	fail := func(problem string) { t.Fatalf("%s, with the imports %v\n%s", problem, imports, written) }
	filesOf := func(targets ...*project.Target) (all []string) {
		for _, target := range targets {
			files, _ := repository.Files(target)
			all = append(all, files...)
		}
		return all
	}
	depsOf := func(target *project.Target) (deps []*project.Target) {
		for _, label := range target.Deps {
			if deps = append(deps, repository.Target(label)); repository.Target(label) == nil || repository.Target(label).Kind != project.Library {
				fail(label.Format() + " is no library")
			}
		}
		return deps
	}
	listed := map[string]bool{}
	for _, target := range slices.DeleteFunc(slices.Clone(repository.Targets), func(t *project.Target) bool { return !t.IsPpy() }) {
		below := graph.Components([]*project.Target{target}, depsOf)
		linked := slices.Sorted(slices.Values(filesOf(slices.Concat(below...)...)))
		if len(slices.Concat(below...)) != len(below) || len(slices.Compact(slices.Clone(linked))) != len(linked) {
			fail(target.Label.Format() + " has a cycle or gets a module twice")
		}
		for _, file := range filesOf(target) {
			listed[file] = true
			for _, imported := range imports[file] {
				if !slices.Contains(filesOf(append(depsOf(target), target)...), imported) {
					fail(target.Label.Format() + " cannot see " + imported)
				}
			}
		}
	}
	if got := slices.Sorted(maps.Keys(listed)); !slices.Equal(got, slices.Sorted(maps.Keys(imports))) {
		fail("the rules list " + strings.Join(got, " "))
	}
}
