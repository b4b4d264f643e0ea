package diag_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/source"
)

// marking returns a diagnostic for the part of text between « and ».
func marking(text string) diag.Diagnostic {
	before, rest, _ := strings.Cut(text, "«")
	marked, after, _ := strings.Cut(rest, "»")
	span := source.Span{Start: int32(len(before)), End: int32(len(before + marked))}
	return diag.New(&source.File{Path: "a b.py", Text: before + marked + after}, span, diag.TypeMismatch, "wrong")
}

func rendered(t *testing.T, render func(io.Writer, []diag.Diagnostic) error, diags ...diag.Diagnostic) string {
	t.Helper()
	var out strings.Builder
	if err := render(&out, diags); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestExcerpts(t *testing.T) {
	long := strings.Repeat("é", 500)
	for text, want := range map[string][]string{
		"a\nx = «f(y)» + 1\nb": {"2:5", "  2 | x = f(y) + 1", "    |     ^^^^"},
		"\t«x»":                {"1:2", "  1 |     x", "    |     ^"},
		"'日本e\u0301' + «語»":    {"1:10", "  1 | '日本e\u0301' + 語", "    |           ^^"},
		"x = «(1,\n2)»":        {"1:5", "  1 | x = (1,", "    |     ^^^"},
		"x =«»":                {"1:4", "  1 | x =", "    |    ^"},
		"'\x1b[0m\u202e' «x»":  {"1:9", `  1 | '\x1b[0m\u202e' x`, "    |                 ^"},
		"x\n«»":                {"2:1"},
		long + "«x»" + long: {
			"1:501", "  1 | ..." + long[:60] + "x" + long[:98] + "...", "    | " + strings.Repeat(" ", 33) + "^",
		},
	} {
		want[0] = "a b.py:" + want[0] + ": error[E1301]: wrong"
		if got := rendered(t, diag.Render, marking(text)); got != strings.Join(want, "\n")+"\n" {
			t.Errorf("got\n%swant\n%s", got, strings.Join(want, "\n"))
		}
	}
}

func TestFormats(t *testing.T) {
	d := marking("é = «a % b»")
	d.File.Path, d.Code, d.Message, d.Notes, d.Help = "a,b.py", diag.PossibleNone, "100% <wrong>", []string{"why"}, "fix"
	const text = `a,b.py:1:5: warning[W2011]: 100% <wrong>
  1 | é = a % b
    |     ^^^^^
    = note: why
    = help: fix
`
	if got := rendered(t, diag.Render, d); got != text {
		t.Errorf("got\n%s", got)
	}
	const github = "::warning file=a%2Cb.py,line=1,endLine=1,col=5,endColumn=10,title=W2011::100%25 <wrong>%0Anote: why%0Ahelp: fix\n"
	if got := rendered(t, diag.RenderGitHub, d); got != github {
		t.Errorf("got %s", got)
	}
	const json = `[ { "path": "a,b.py", "line": 1, "column": 5, "end_line": 1, "end_column": 10, "severity": "warning", ` +
		`"code": "W2011", "message": "100% <wrong>", "notes": [ "why" ], "help": "fix" } ]`
	if got := rendered(t, diag.RenderJSON, d); strings.Join(strings.Fields(got), " ") != json {
		t.Errorf("got %s", got)
	}
	if got := rendered(t, diag.RenderJSON); got != "[]\n" {
		t.Errorf("got %s for no diagnostics", got)
	}
}

func TestFromReadError(t *testing.T) {
	_, err := source.Decode("a.py", []byte("a\n'\xE9'"))
	if got := diag.FromReadError("a.py", err).String(); got != "a.py:2:2: error[E1002]: byte 0xE9 is not valid UTF-8" {
		t.Errorf("got %s", got)
	}
	if got := rendered(t, diag.Render, diag.FromReadError("a.py", io.ErrUnexpectedEOF)); got != "a.py:1:1: error[E1002]: unexpected EOF\n" {
		t.Errorf("got %s", got)
	}
}

func TestSortAndHasErrors(t *testing.T) {
	first, second, third := marking("«a»b"), marking("a«b»"), marking("«a»")
	third.File.Path, third.Code = "z.py", diag.PossibleNone
	diags := []diag.Diagnostic{third, second, first}
	diag.Sort(diags)
	if diags[0].File != first.File || diags[1].File != second.File {
		t.Errorf("got %v", diags)
	}
	if !diag.HasErrors(diags) || diag.HasErrors(diags[2:]) {
		t.Error("only errors should fail a build")
	}
}

func TestSuggest(t *testing.T) {
	candidates := []string{"length", "append", "extend", "Counter", "x", "bar", "baz", "größe"}
	for range 2 {
		for name, want := range map[string]string{
			"lenght": "length", "apend": "append", "counter": "Counter", "X": "x", "bax": "bar", "große": "größe",
			"y": "", "push": "", "length": "", "": "",
		} {
			if got := diag.Suggest(name, candidates); got != want {
				t.Errorf("Suggest(%q) = %q, want %q", name, got, want)
			}
		}
		slices.Reverse(candidates)
	}
}
