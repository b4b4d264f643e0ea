package lower_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/lower"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/syntax/syntaxtest"
)

var update = flag.Bool("update", false, "rewrite the snapshots")

// lowerUnchecked lowers a file that has no hints or records. It returns nil if CPython would not compile it.
func lowerUnchecked(file *source.File) (*ir.Module, []diag.Diagnostic) {
	tree, mistakes := syntax.Parse(file)
	scopes, more := scope.Analyze(file, tree)
	if len(mistakes)+len(more) > 0 {
		return nil, append(mistakes, more...)
	}
	return lower.Module(lower.Source{Name: "m", File: file, Tree: tree, Scopes: scopes, IsModule: func(string) bool { return false }})
}

func dump(t *testing.T, module *ir.Module) string {
	var text strings.Builder
	if err := ir.Dump(&text, module); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func verify(t *testing.T, module *ir.Module) {
	for _, f := range module.Funcs {
		if err := f.Verify(); err != nil {
			t.Errorf("%s: %v", module.Path, err)
		}
	}
}

func TestSnapshots(t *testing.T) {
	for _, file := range syntaxtest.Files(t, "testdata/*.ppy") {
		result, err := frontend.CheckTarget([]frontend.Source{{Module: "m", File: file}}, nil, frontend.Options{})
		if err != nil || result.HasErrors() {
			t.Fatal(err, result)
		}
		m := result.Modules[0]
		module, _ := lower.Module(lower.Source{
			Name: m.Name, File: m.File, Tree: m.Tree, Scopes: m.Scopes, Facts: m.Facts, IsModule: m.IsModule, ExplainAsserts: true,
		})
		verify(t, module)
		got, snapshot := dump(t, module), strings.Split(file.Path, ".ppy")[0]+".ir"
		if *update {
			if err := os.WriteFile(snapshot, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile(snapshot); got != string(want) {
			t.Errorf("%s has changed: run this test with -update, and read the difference", snapshot)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, chunk := range syntaxtest.Chunks(t, "testdata/refused.txt") {
		_, diagnostics := lowerUnchecked(chunk.File)
		chunk.Check(t, diagnostics)
	}
}

// Lowering is total, so it must make valid IR of any Python, and that must survive a file.
func TestLowersCPythonsLibrary(t *testing.T) {
	lowered := 0
	for i, file := range syntaxtest.Library(t) {
		if i%4 != 0 && filepath.Base(file.Path) != "test_grammar.py" {
			continue
		}
		module, _ := lowerUnchecked(file)
		if module == nil {
			continue
		}
		lowered++
		verify(t, module)
		data := ir.Marshal([]*ir.Module{module})
		read, err := ir.Unmarshal(data)
		if err != nil {
			t.Fatalf("%s: %v", file.Path, err)
		}
		if verify(t, read[0]); !bytes.Equal(ir.Marshal(read), data) {
			t.Errorf("%s: its IR changes on its way through a file", file.Path)
		}
	}
	if lowered < 100 {
		t.Errorf("only %d files were lowered", lowered)
	}
}

func FuzzModule(f *testing.F) {
	for _, file := range syntaxtest.Files(f, "testdata/*.ppy") {
		f.Add(file.Text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if file, err := source.Decode("m.ppy", []byte(text)); err == nil {
			if module, _ := lowerUnchecked(file); module != nil {
				verify(t, module)
			}
		}
	})
}
