package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func scriptPasses(t *testing.T, args ...string) {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "python3", args...).CombinedOutput()
	if err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

// TestCoveragePage wants docs/library.md to be current, and each module on it to reach its bar.
func TestCoveragePage(t *testing.T) {
	t.Parallel()
	scriptPasses(t, "-I", "../tools/library_coverage.py", "--check")
}

func TestLibraryLeavesPrivateNamesToSubclasses(t *testing.T) {
	t.Parallel()
	scriptPasses(t, "-B", "../tools/library_privates.py")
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

const settingsProgram = `import os, sys, warnings
print("é", end=" ")
os.write(1, b"direct ")
try:
    warnings.warn("Old thing", FutureWarning)
except FutureWarning:
    print("raised", sys.stdout.encoding == "utf-8", sys.stdout.errors)
`

func TestSettingsFromTheEnvironment(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	file, executable := filepath.Join(folder, "settings.py"), filepath.Join(folder, "settings")
	must(t, os.WriteFile(file, []byte(settingsProgram), 0o644))
	must(t, newBuilder(t, modes["checked"]).Build(t.Context(), load(t, file, "").loaded, executable))
	for _, setting := range []string{"PYTHONUNBUFFERED=1", "PYTHONIOENCODING=cp850", "PYTHONIOENCODING=ascii:replace", "PYTHONWARNINGS=ignore"} {
		var outputs [2]string
		for i, args := range [][]string{{executable}, {"python3", file}} {
			command := exec.CommandContext(t.Context(), args[0], args[1:]...)
			command.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "PYTHONUNBUFFERED=", "PYTHONWARNINGS=e:old:FutureWarning", setting)
			output, err := command.Output()
			must(t, err)
			outputs[i] = string(output)
		}
		if outputs[0] != outputs[1] {
			t.Errorf("with %s: got %q, CPython %q", setting, outputs[0], outputs[1])
		}
	}
}
