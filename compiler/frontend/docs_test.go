package frontend

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/plugin"
	"rules_ppy/docs"
)

func fenced(text, language string) (blocks []string) {
	for _, block := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, block[1])
	}
	return blocks
}

// writeFiles makes a folder of files, given as pairs of a path and a text.
func writeFiles(t testing.TB, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func checkMarked(t *testing.T, text string, options Options) {
	t.Helper()
	result, err := CheckProgram([]string{filepath.Join(writeFiles(t, "main.ppy", text), "main.ppy")}, options)
	if err != nil {
		t.Fatal(err)
	}
	compareMarks(t, text, result.Diagnostics)
}

func TestEveryCodeIsExplained(t *testing.T) {
	sections := docs.Errors()
	for _, code := range regexp.MustCompile(`"([EW]\d{4})"`).FindAllStringSubmatch(readFile(t, "../diag/codes.go"), -1) {
		if sections[code[1]] == "" {
			t.Errorf("docs/errors.md has no section for %s", code[1])
		}
	}
	for code, section := range sections {
		for _, example := range fenced(section, "python") {
			t.Run(code, func(t *testing.T) {
				if !strings.Contains(example, "# E: "+code) {
					t.Error("the example does not show the code")
				}
				checkMarked(t, example, Options{})
			})
		}
	}
}

// TestInferenceManual wants each example that is followed by a session of ppy infer to print just that.
func TestInferenceManual(t *testing.T) {
	sessions := regexp.MustCompile("(?s)```python\n([^`]*)```\n\n```\n\\$ ppy infer (--trace )?\\S+\n(.*?)```").
		FindAllStringSubmatch(readFile(t, "../../docs/inference.md"), -1)
	if len(sessions) < 2 {
		t.Fatal("the examples are missing")
	}
	for _, session := range sessions {
		var printed strings.Builder
		var options Options
		if session[2] != "" {
			options.Trace = func(line string) { printed.WriteString(line + "\n") }
		}
		inference, err := Infer(filepath.Join(writeFiles(t, "main.ppy", session[1]), "main.ppy"), options)
		if err != nil || len(inference.Diagnostics) > 0 {
			t.Fatal(err, inference)
		}
		if got := printed.String() + inference.String(); got != session[3] {
			t.Errorf("got:\n%s\nwant:\n%s", got, session[3])
		}
	}
}

func TestGlobalsManual(t *testing.T) {
	_, section, _ := strings.Cut(readFile(t, "../../docs/inference.md"), "## Globals")
	checkMarked(t, fenced(section, "python")[0], Options{})
}

func loadPlugin(t *testing.T, text string) Options {
	t.Helper()
	loaded, err := plugin.Load("example.star", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return Options{Plugins: plugin.Set{loaded}}
}

func TestPluginManual(t *testing.T) {
	manual := readFile(t, "../../docs/plugins.md")
	checkMarked(t, fenced(manual, "python")[0], loadPlugin(t, fenced(manual, "starlark")[0]))
}

func TestFaultyPlugins(t *testing.T) {
	for body, want := range map[string]string{
		"return args[7]":                   "example.star:2:16: in resolve",
		"for _ in range(1000000000): pass": "too many steps",
		"return 3":                         "must return a string",
		"return 'list[Missing]'":           "which is no type here",
	} {
		found := checkMain(t, loadPlugin(t, "def resolve(receiver, name, args):\n    "+body+"\n"), "main.ppy", "1 + 'a'\n").Diagnostics
		if len(found) != 1 || found[0].Code != diag.PluginFailed || !strings.Contains(found[0].Message+strings.Join(found[0].Notes, " "), want) {
			t.Errorf("%s: got %+v", body, found)
		}
	}
	if _, err := plugin.Load("example.star", []byte("load('other.star', 'resolve')")); err == nil {
		t.Error("a plugin loaded another file")
	}
}
