package syntax_test

import (
	"io"
	"testing"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/syntax/syntaxtest"
)

func parse(text string) (*syntax.Module, []diag.Diagnostic) {
	return syntax.Parse(&source.File{Path: "test.py", Text: text})
}

func TestDiagnostics(t *testing.T) {
	for _, chunk := range syntaxtest.Chunks(t, "testdata/*.txt") {
		_, diags := syntax.Parse(chunk.File)
		chunk.Check(t, diags)
	}
}

// checkInvariants checks what later stages rely on, whether or not the file has mistakes.
func checkInvariants(t *testing.T, file *source.File, tree *syntax.Module, diags []diag.Diagnostic) {
	t.Helper()
	checkSpan := func(what any, span source.Span) {
		if span.Start < 0 || span.Start > span.End || int(span.End) > len(file.Text) {
			t.Fatalf("%s: %T has the span %v", file.Path, what, span)
		}
	}
	for _, d := range diags {
		checkSpan(d, d.Span)
	}
	if err := diag.Render(io.Discard, diags); err != nil {
		t.Fatal(err)
	}
	seen := make([]bool, tree.IDCount)
	syntax.Inspect(tree, func(node syntax.Node) bool {
		checkSpan(node, node.Range())
		if expr, ok := node.(syntax.Expr); ok {
			if seen[expr.NodeID()] {
				t.Fatalf("%s: the ID of a %T is used twice", file.Path, node)
			}
			seen[expr.NodeID()] = true
		}
		if _, bad := node.(*syntax.BadExpr); bad && !tree.Broken {
			t.Fatalf("%s: a BadExpr has no diagnostic", file.Path)
		}
		return true
	})
}

func TestInspectReachesEveryExpression(t *testing.T) {
	for _, file := range syntaxtest.Files(t, "testdata/valid.txt") {
		tree, _ := syntax.Parse(file)
		count := 0
		syntax.Inspect(tree, func(node syntax.Node) bool {
			if _, ok := node.(syntax.Expr); ok {
				count++
			}
			return true
		})
		if count != tree.IDCount {
			t.Errorf("%s: reached %d of %d expressions", file.Path, count, tree.IDCount)
		}
	}
}

func TestBrokenCodeKeepsItsShape(t *testing.T) {
	tree, diags := parse("def f(a, b:\n    return a.\nx = g(1,\nclass C: pass\n")
	if len(diags) != 3 || len(tree.Body) != 3 {
		t.Fatalf("got %d statements and %v", len(tree.Body), diags)
	}
	def := tree.Body[0].(*syntax.FunctionDef)
	attribute := def.Body[0].(*syntax.Return).Value.(*syntax.Attribute)
	call := tree.Body[1].(*syntax.Assign).Value.(*syntax.Call)
	if len(def.Params) != 2 || attribute.Value.(*syntax.Name).Text != "a" || call.Args[0].(*syntax.IntLit).Value != 1 {
		t.Errorf("lost what precedes a mistake: %+v, %+v, %+v", def, attribute, call)
	}
}

func TestComments(t *testing.T) {
	const text = "# a\nx = '#' # b\n  # c\ny = (1, # d\n)#e"
	tree, _ := parse(text)
	got := ""
	for _, span := range tree.Comments {
		got += text[span.Start:span.End] + ";"
	}
	if got != "# a;# b;# c;# d;#e;" {
		t.Errorf("got %q", got)
	}
}

func TestParseExpr(t *testing.T) {
	file := &source.File{Text: "x: ''' list[\nint]\n | None'''"}
	expr, next, diags := syntax.ParseExpr(file, source.Span{Start: 6, End: int32(len(file.Text)) - 3}, 10)
	subscript := expr.(*syntax.BinOp).Left.(*syntax.Subscript)
	if got := file.Text[subscript.Start:subscript.End]; got != "list[\nint]" || subscript.Value.NodeID() != 10 || next != 15 || diags != nil {
		t.Errorf("got %q, IDs from %d to %d, and %v", got, subscript.Value.NodeID(), next, diags)
	}
	for _, text := range []string{"", " ", "a b", "list[", "a = 1", "'", "a)"} {
		if _, _, diags := syntax.ParseExpr(&source.File{Text: text}, source.Span{End: int32(len(text))}, 0); len(diags) != 1 {
			t.Errorf("%q: got %v, want one diagnostic", text, diags)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, file := range syntaxtest.Files(f, "testdata/*.txt") {
		f.Add([]byte(file.Text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := source.Decode("fuzz.py", data)
		if err != nil {
			return
		}
		tree, diags := syntax.Parse(file)
		checkInvariants(t, file, tree, diags)
		expr, next, diags := syntax.ParseExpr(file, source.Span{End: int32(len(file.Text))}, 0)
		body := []syntax.Stmt{&syntax.ExprStmt{Value: expr}}
		checkInvariants(t, file, &syntax.Module{Body: body, IDCount: int(next), Broken: len(diags) > 0}, diags)
	})
}

func BenchmarkParseLibrary(b *testing.B) {
	files, size := syntaxtest.Library(b), 0
	for _, file := range files {
		size += len(file.Text)
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for _, file := range files {
			syntax.Parse(file)
		}
	}
}
