package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestCoveragePage wants docs/library.md to be current, and each module on it to reach its bar.
func TestCoveragePage(t *testing.T) {
	t.Parallel()
	output, err := exec.CommandContext(t.Context(), "python3", "-I", "../tools/library_coverage.py", "--check").CombinedOutput()
	if err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

// TestCPythonsOwnModules builds four modules of the installed CPython as a project's code.
func TestCPythonsOwnModules(t *testing.T) {
	t.Parallel()
	output, err := exec.CommandContext(t.Context(), "python3", "-I", "-c", "import sysconfig; print(sysconfig.get_path('stdlib'))").Output()
	must(t, err)
	library, project := strings.TrimSpace(string(output)), t.TempDir()
	must(t, os.CopyFS(project, os.DirFS("testdata/own_modules")))
	// Under other names, neither side can fall back to its standard library.
	must(t, os.CopyFS(filepath.Join(project, "own_tomllib"), os.DirFS(filepath.Join(library, "tomllib"))))
	for _, name := range []string{"colorsys.py", "graphlib.py", "textwrap.py"} {
		source, err := os.ReadFile(filepath.Join(library, name))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(project, "own_"+name), source, 0o644))
	}
	p := load(t, filepath.Join(project, "main.ppy"), project)
	p.want = p.onCPython(t)
	for mode, options := range modes {
		t.Run(mode, func(t *testing.T) { p.verify(t, newBuilder(t, options)) })
	}
}
