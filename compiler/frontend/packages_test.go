package frontend

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_ppy/compiler/source"
)

// withLibraries names the interpreter that has NumPy and the rest.
func withLibraries(t *testing.T) Options {
	python := os.Getenv("PPY_PYTHON")
	if python == "" {
		t.Fatal("PPY_PYTHON must name a CPython with the libraries: run ./dev test")
	}
	return Options{Python: python}
}

func checkMarkedFolder(t *testing.T, folder string) {
	paths, _ := filepath.Glob(filepath.Join("testdata", folder, "*.ppy"))
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { checkMarked(t, readFile(t, path), withLibraries(t)) })
	}
}

func TestRealPackages(t *testing.T) {
	checkMarkedFolder(t, "packages")
	checkMarked(t, fenced(readFile(t, "../../docs/packages.md"), "python")[0], withLibraries(t))
}

var installedFiles = []string{
	"typed/py.typed", "",
	"typed/__init__.py", "from typing_extensions import Self\nfrom .inner import Box as Box\ndef guess(x):\n    return 1\n",
	"typed/inner.py", "class Box:\n    def __init__(self, size: int):\n        self.size = size\n    def half(self) -> float:\n        return self.size / 2\n",
	"typed/fast.cpython-314-x86_64-linux-gnu.so", "",
	"stubbed/__init__.py", "",
	"stubbed-stubs/__init__.pyi", "def count() -> int: ...\n",
	"plain.py", "def count() -> int:\n    return 1\n",
}

const usesInstalled = `import plain, ppy, stubbed, typed.fast
import typed.absent  # E: E1102
from typed import Box, guess
Box(1).size.upper()  # E: E1202
Box("1")  # E: E1301
guess(1).upper(), typed.fast.anything()
text: str = stubbed.count()  # E: E1301
number: int = plain.count()  # E: E1508
number = ppy.check[int](plain.count())
`

// virtualEnvironment returns an interpreter without packages, and its folder for them.
func virtualEnvironment(t *testing.T) (python, site string) {
	folder := filepath.Join(t.TempDir(), "an env")
	if output, err := exec.Command("python3", "-m", "venv", "--without-pip", folder).CombinedOutput(); err != nil {
		t.Fatal(err, string(output))
	}
	return filepath.Join(folder, "bin/python3"), filepath.Join(folder, "lib/python3.14/site-packages")
}

func TestTypesOfInstalledPackages(t *testing.T) {
	python, site := virtualEnvironment(t)
	options := Options{Python: python}
	checkMarked(t, "import plain  # E: E1102\nimport sqlite3\nname: str = sqlite3.sqlite_version  # E: E1508\n", options)
	if err := os.CopyFS(site, os.DirFS(writeFiles(t, installedFiles...))); err != nil {
		t.Fatal(err)
	}
	checkMarked(t, usesInstalled, options)

	// A new .pth file changes the interpreter's answer.
	if err := os.WriteFile(filepath.Join(site, "more.pth"), []byte(writeFiles(t, "later.py", "")), 0o644); err != nil {
		t.Fatal(err)
	}
	checkMarked(t, "import later, plain\n", options)
}

func encodePackage(t *testing.T, files ...string) []byte {
	folder, paths := writeFiles(t, files...), map[string]string{}
	for pair := range slices.Chunk(files, 2) {
		paths[pair[0]] = filepath.Join(folder, pair[0])
	}
	encoded, err := EncodePackage(paths, false)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestPackageInterface(t *testing.T) {
	encoded := encodePackage(t, installedFiles...)
	edited := slices.Clone(installedFiles)
	for i := range edited {
		edited[i] = strings.NewReplacer("/ 2", "* 0.5", "return 1", "return 22").Replace(edited[i])
	}
	if !slices.Equal(encoded, encodePackage(t, edited...)) {
		t.Error("an edit to bodies changed the interface")
	}
	decoded, err := DecodePackage(encoded)
	if err != nil {
		t.Fatal(err)
	}
	for text, packages := range map[string]Packages{
		usesInstalled: {Direct: []*Package{decoded}, Hosted: true},
		"import typed  # E: E1102\nimport sqlite3  # E: E1102\n": {Indirect: []*Package{decoded}},
	} {
		result, err := CheckTarget([]Source{{Module: "main", File: &source.File{Path: "main.ppy", Text: text}}}, nil, Options{Packages: packages})
		if err != nil {
			t.Fatal(err)
		}
		compareMarks(t, text, result.Diagnostics)
	}
}

func TestInterpreterIsAskedOnlyForHostedImports(t *testing.T) {
	folder := writeFiles(t,
		"native.ppy", "import json\nfrom tools import one\n",
		"tools/one.ppy", "",
		"hosted.ppy", "import typing, sqlite3\nfrom urllib import parse, robotparser\nif typing.TYPE_CHECKING:\n    import numpy\n")
	for _, c := range []struct{ file, python, want string }{
		{"native.ppy", "/absent", ""},
		{"hosted.ppy", withLibraries(t).Python, "sqlite3 urllib.robotparser"},
		{"hosted.ppy", "absent-python", "an interpreter could provide it, but there is no absent-python on PATH"},
		{"hosted.ppy", "true", "does not answer as Python does"},
	} {
		result, err := CheckProgram([]string{filepath.Join(folder, c.file)}, Options{Python: c.python})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, module := range result.Modules {
			for _, hosted := range module.Hosted {
				got = append(got, hosted.Module)
			}
		}
		if result.HasErrors() && c.want != "" && strings.Contains(result.Diagnostics[0].Help, c.want) {
			continue
		}
		if strings.Join(got, " ") != c.want || result.HasErrors() {
			t.Errorf("%s with %s: got %q and %v, want %q", c.file, c.python, got, result.Diagnostics, c.want)
		}
	}
}

func FuzzWithoutBodies(f *testing.F) {
	f.Add("class A:\n    async def f(self):\n        'doc'\n        yield 1\n    def g(self): a = 1; b = 2\ndef h():\n    @d\n    def i(): pass\n")
	f.Add("def f():\n    (a, b) = 1, 2\n    return (a)\nx = 1\n")
	f.Fuzz(func(t *testing.T, text string) {
		parses := func(content []byte) bool {
			file, err := source.Decode("a.py", content)
			if err != nil {
				return false
			}
			return !parse(Source{Module: "a", File: file}, false, "").unit.Tree.Broken
		}
		if cut := withoutBodies([]byte(text)); parses([]byte(text)) && !parses(cut) {
			t.Errorf("this does not parse:\n%s", cut)
		}
	})
}
