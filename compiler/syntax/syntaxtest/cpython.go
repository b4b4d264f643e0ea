// Package syntaxtest supplies the tests of the parser and of scope analysis with programs, and
// with CPython's verdict on them.
package syntaxtest

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/source"
)

// Python runs the python3 on PATH, which must be CPython 3.14, and returns what it prints.
func Python(t testing.TB, stdin []byte, args ...string) []byte {
	t.Helper()
	version, err := exec.Command("python3", "--version").Output()
	if err != nil || !strings.HasPrefix(string(version), "Python 3.14.") {
		t.Fatalf("python3 on PATH must be 3.14 (./dev test provides it): %s %v", version, err)
	}
	cmd := exec.Command("python3", append([]string{"-I", "-B", "-W", "ignore"}, args...)...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("python3 %v: %v", args, err)
	}
	return out
}

// verdict is what an oracle script says of a program.
type verdict struct {
	Error string // why CPython refuses the program, if it does
	Dump  string
}

// ask gives the files' texts to a script as a JSON list, and reads a list of verdicts from it.
func ask(t testing.TB, script string, files []*source.File) []verdict {
	t.Helper()
	texts := make([]string, len(files))
	for i, file := range files {
		texts[i] = file.Text
	}
	question, err := json.Marshal(texts)
	if err != nil {
		t.Fatal(err)
	}
	var verdicts []verdict
	if err := json.Unmarshal(Python(t, question, script), &verdicts); err != nil || len(verdicts) != len(files) {
		t.Fatalf("%s gave %d verdicts for %d files: %v", script, len(verdicts), len(files), err)
	}
	return verdicts
}

// Compare checks that ours refuses the files that an oracle script refuses, and gives the same
// dump for the others.
func Compare(t testing.TB, script string, files []*source.File, ours func(*source.File) (string, []diag.Diagnostic)) {
	t.Helper()
	accepted := 0
	for i, want := range ask(t, script, files) {
		switch got, diags := ours(files[i]); {
		case want.Error != "" && len(diags) == 0:
			t.Errorf("%s: accepted, but CPython says %s", files[i].Path, want.Error)
		case want.Error != "":
		case len(diags) > 0:
			t.Errorf("CPython accepts %s", diags[0])
		case got != want.Dump:
			t.Errorf("%s: the dumps differ\n%s", files[i].Path, difference(got, want.Dump))
		default:
			accepted++
		}
	}
	t.Logf("%d programs, %d of them valid", len(files), accepted)
}

// Library returns the Python files of CPython's installed library, without third-party packages.
func Library(t testing.TB) (files []*source.File) {
	t.Helper()
	root := string(Python(t, nil, "-c", "import sysconfig; print(sysconfig.get_path('stdlib'), end='')"))
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "site-packages" {
			return fs.SkipDir
		}
		if err != nil || filepath.Ext(path) != ".py" {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		file, err := source.Decode(path, data)
		if err == nil {
			files = append(files, file)
		} else if exec.Command("python3", "-I", "-m", "ast", path).Run() == nil {
			t.Errorf("CPython reads what we do not: %v", err)
		}
		return nil
	})
	if err != nil || len(files) < 500 {
		t.Fatalf("found %d files in %s: %v", len(files), root, err)
	}
	return files
}

// difference shows the first place where two dumps differ.
func difference(got, want string) string {
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	around := func(text string) string { return text[max(0, same-120):min(len(text), same+120)] }
	return "ours:    " + around(got) + "\nCPython: " + around(want)
}
