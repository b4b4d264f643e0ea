package scope_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/syntax/syntaxtest"
)

func analyze(t *testing.T, text string) *scope.Info {
	t.Helper()
	file := &source.File{Path: "test.py", Text: text}
	tree, diags := syntax.Parse(file)
	info, more := scope.Analyze(file, tree)
	if len(diags)+len(more) > 0 {
		t.Fatal(diags, more)
	}
	return info
}

func TestDiagnostics(t *testing.T) {
	for _, chunk := range syntaxtest.Chunks(t, "testdata/*.txt") {
		tree, diags := syntax.Parse(chunk.File)
		_, more := scope.Analyze(chunk.File, tree)
		chunk.Check(t, append(diags, more...))
	}
}

// summary lists what symtable cannot vouch for: each scope's flags, and its symbols in order
// with their flags and the kinds of their bindings.
func summary(s *scope.Scope) string {
	flag := func(set bool, text string) string { return map[bool]string{true: text}[set] }
	var words []string
	for _, symbol := range s.Symbols {
		word := symbol.Name + flag(symbol.Evaluated, "+read") + flag(symbol.Captured, "+captured") + flag(symbol.BoundRemotely, "+remote")
		for _, site := range symbol.Bindings {
			word += strings.Replace(fmt.Sprintf("%T", site), "*syntax.", ":", 1)
		}
		words = append(words, word)
	}
	for _, child := range s.Children {
		words = append(words, flag(child.Yields, "yields")+flag(child.Awaits, "awaits")+flag(child.ClassCell != nil, "cell")+"{"+summary(child)+"}")
	}
	return strings.Join(words, " ")
}

func TestSymbols(t *testing.T) {
	for text, want := range map[string]string{
		"b: int\na = b = 1\na += 1\ndel b":             "b:AnnAssign:Assign:Delete a+read:Assign:AugAssign",
		"import a.b, c as d\nx: a\ntype T = d":         "a:Import d:Import x:AnnAssign T:TypeAlias",
		"def f():\n global g, h\n g = 1":               "f:FunctionDef g+remote:Assign h {}",
		"def f(a):\n def g():\n  nonlocal a\n  del a":  "f:FunctionDef {a+captured+remote:Param:Delete g:FunctionDef {}}",
		"def f(a):\n def g(b: a): c: a":                "f:FunctionDef {a:Param g:FunctionDef {b:Param c:AnnAssign}}",
		"lambda a: [b := a for c in a]":                "{a+read:Param b:NamedExpr {c:Comprehension}}",
		"lambda a: (b := 1 for c in a)":                "{a+read:Param b+captured+remote:NamedExpr {c:Comprehension}}",
		"[lambda: a for a in b]":                       "{a+read+captured:Comprehension {}}",
		"def f(a):\n class C: b = a":                   "f:FunctionDef {a+read:Param C:ClassDef {b:Assign}}",
		"class C:\n def __f(self): super()":            "C:ClassDef cell{_C__f:FunctionDef {self:Param}}",
		"def f[T, U: T](a: T): U":                      "f:FunctionDef {T:TypeParam U+read+captured:TypeParam {a:Param}}",
		"async def f(): [await a for a in b]; yield":   "f:FunctionDef yieldsawaits{awaits{a+read:Comprehension}}",
		"def f(): (await a for a in b)":                "f:FunctionDef {awaits{a+read:Comprehension}}",
		"try: pass\nexcept E as e: pass":               "e:ExceptHandler",
		"match x:\n case [a, *b, {**c}]: pass":         "a:MatchAs b:MatchStar c:MatchMapping",
		"class C:\n a = 1\n def f[T](b: a = a): a; T ": "C:ClassDef {a+read:Assign f:FunctionDef {T+read+captured:TypeParam {b:Param}}}",
	} {
		if got := summary(analyze(t, text).Module); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestResolve(t *testing.T) {
	module := analyze(t, "a = 1\nclass C:\n a = __b = 2\n def f[T](self): pass").Module
	class := module.Children[0]
	generic := class.Children[0]
	method := generic.Children[0]
	for i, test := range []struct {
		from  *scope.Scope
		name  string
		owner *scope.Scope
	}{
		{class, "a", class}, {generic, "a", class}, {method, "a", module},
		{class, "__b", class}, {method, "__b", nil}, {method, "T", generic}, {module, "print", nil},
	} {
		var owner *scope.Scope
		if symbol := test.from.Resolve(test.name); symbol != nil {
			owner = symbol.Scope
		}
		if owner != test.owner {
			t.Errorf("case %d: %s belongs to the wrong scope", i, test.name)
		}
	}
}

func TestMangle(t *testing.T) {
	for _, test := range [][3]string{
		{"C", "__a", "_C__a"}, {"__C", "__a_", "_C__a_"}, {"C", "__a__", "__a__"},
		{"C", "_a", "_a"}, {"", "__a", "__a"}, {"__", "__a", "__a"}, {"C", "__a.b", "__a.b"},
	} {
		if got := scope.Mangle(test[0], test[1]); got != test[2] {
			t.Errorf("Mangle(%q, %q) = %q, want %q", test[0], test[1], got, test[2])
		}
	}
}

// checkInvariants checks what later stages rely on, whether or not the file has mistakes.
func checkInvariants(t *testing.T, file *source.File, tree *syntax.Module) {
	t.Helper()
	info, diags := scope.Analyze(file, tree)
	for _, d := range diags {
		if d.Span.Start < 0 || d.Span.Start > d.Span.End || int(d.Span.End) > len(file.Text) {
			t.Fatalf("%s: %q has the span %v", file.Path, d.Message, d.Span)
		}
	}
	syntax.Inspect(tree, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.FunctionDef, *syntax.ClassDef, *syntax.Lambda, *syntax.Comprehension:
			if s := info.ScopeOf(n); s == nil || !slices.Contains(s.Parent.Children, s) {
				t.Fatalf("%s: a %T has no scope", file.Path, n)
			}
		case *syntax.Name:
			symbol := info.SymbolOf(n)
			if symbol != nil && symbol != symbol.Scope.ClassCell && symbol != symbol.Scope.Symbols[symbol.Index] {
				t.Fatalf("%s: %s is not where its Index says", file.Path, n.Text)
			}
		}
		return true
	})
}

func FuzzAnalyze(f *testing.F) {
	for _, file := range append(syntaxtest.Files(f, "testdata/*.txt"), syntaxtest.Files(f, "../syntax/testdata/*.txt")...) {
		f.Add([]byte(file.Text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := source.Decode("fuzz.py", data); err == nil {
			tree, _ := syntax.Parse(file)
			checkInvariants(t, file, tree)
		}
	})
}

func BenchmarkAnalyzeLibrary(b *testing.B) {
	files, size := syntaxtest.Library(b), 0
	trees := make([]*syntax.Module, len(files))
	for i, file := range files {
		trees[i], _ = syntax.Parse(file)
		size += len(file.Text)
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for i, file := range files {
			scope.Analyze(file, trees[i])
		}
	}
}
