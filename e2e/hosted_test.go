package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
	"rules_ppy/e2e/internal/cpython"
)

// packagesPython returns the CPython that has the libraries.
func packagesPython(t testing.TB) string {
	python := os.Getenv("PPY_PYTHON")
	if python == "" {
		t.Fatal("PPY_PYTHON must name a CPython with the libraries: run this through ./dev")
	}
	return python
}

func loadWithPackages(t testing.TB, file string) *program {
	file, err := filepath.Abs(file)
	must(t, err)
	loaded, err := driver.LoadProgram(t.Output(), file, frontend.Options{Python: packagesPython(t)})
	must(t, err)
	return &program{file: file, loaded: loaded}
}

// verifyWithPackages compares programs that import libraries with CPython, in some modes.
func verifyWithPackages(t *testing.T, files []string, inModes ...string) {
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			p := loadWithPackages(t, file)
			p.want = p.run(t, func(ctx context.Context) *exec.Cmd {
				return cpython.CommandOn(ctx, []string{packagesPython(t)}, "", p.file)
			})
			for _, mode := range inModes {
				p.verify(t, newBuilder(t, modes[mode]))
			}
		})
	}
}

func TestArrayElements(t *testing.T) {
	t.Parallel()
	verifyWithPackages(t, []string{"testdata/libraries/array_elements.ppy"}, "optimised")
}

func TestExtension(t *testing.T) {
	t.Parallel()
	const folder = "testdata/extension"
	python := func(t *testing.T, script string, path ...string) string {
		command := exec.CommandContext(t.Context(), "python3", "-B", filepath.Join(folder, script))
		command.Env, command.Stderr = append(os.Environ(), "PYTHONPATH="+strings.Join(path, ":")), t.Output()
		output, err := command.Output()
		must(t, err)
		return string(output)
	}
	expected := func(t *testing.T, name string) string {
		text, err := os.ReadFile(filepath.Join(folder, name))
		must(t, err)
		return string(text)
	}
	source := t.TempDir()
	must(t, os.WriteFile(filepath.Join(source, "shapes.py"), []byte(expected(t, "shapes.ppy")), 0o600))
	want := python(t, "use.py", source, "../python")

	loaded, err := driver.LoadProgramWith(t.Output(), filepath.Join(folder, "shapes.ppy"), frontend.Options{}, driver.LowerOptions{Extension: true})
	must(t, err)
	if found := differences(string(loaded.Stub), expected(t, "stub.txt")); found != "" {
		t.Errorf("the stub differs:\n%s", found)
	}
	for mode, options := range modes {
		t.Run(mode, func(t *testing.T) {
			built := t.TempDir()
			must(t, newBuilder(t, options).Build(t.Context(), loaded, filepath.Join(built, "shapes.so")))
			if found := differences(python(t, "use.py", built), want) + differences(python(t, "misuse.py", built), expected(t, "misuse.txt")); found != "" {
				t.Error(found)
			}
		})
	}
}

func TestInterpreterGone(t *testing.T) {
	t.Parallel()
	p := load(t, "programs/hosted/dynamic_linux/main.ppy", "")
	moved := *p.loaded.Interpreter
	moved.Library, p.loaded.Interpreter = filepath.Join(t.TempDir(), "libpython3.14.so"), &moved
	got := p.runNatively(t, newBuilder(t, modes["checked"]))
	if got.status != "exit status 1" || !strings.Contains(got.stderr, "needs CPython, which did not start") || !strings.Contains(got.stderr, moved.Library) {
		t.Errorf("got %+v", got)
	}
}
