package scope_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/syntax/syntaxtest"
)

func scopeName(s *scope.Scope) string {
	switch s.Kind {
	case scope.TypeParams:
		return "generic"
	case scope.Comprehension:
		return "comprehension"
	case scope.Generator:
		return "genexpr"
	}
	switch node := s.Node.(type) {
	case *syntax.FunctionDef:
		return node.Name.Text
	case *syntax.ClassDef:
		return node.Name.Text
	}
	return "lambda"
}

func sortedNames(symbols []*scope.Symbol) (names []string) {
	for _, symbol := range symbols {
		if symbol.Name != "__classdict__" { // the oracle cannot tell it from CPython's own
			names = append(names, symbol.Name)
		}
	}
	slices.Sort(names)
	return names
}

// unevaluatedNodes returns what lies in annotations, bounds and the values of aliases.
func unevaluatedNodes(tree *syntax.Module) map[syntax.Node]bool {
	nodes := map[syntax.Node]bool{}
	add := func(exprs ...syntax.Expr) {
		for _, expr := range exprs {
			syntax.Inspect(expr, func(node syntax.Node) bool { nodes[node] = true; return true })
		}
	}
	syntax.Inspect(tree, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Param:
			add(n.Annotation)
		case *syntax.AnnAssign:
			add(n.Annotation)
		case *syntax.FunctionDef:
			add(n.Returns)
		case *syntax.TypeParam:
			add(n.Bound, n.Default)
		case *syntax.TypeAlias:
			add(n.Value)
		}
		return true
	})
	return nodes
}

// describe lists the scopes inside parent as testdata/scope_oracle.py does.
func describe(parent *scope.Scope, parentPath string, skipped map[syntax.Node]bool) (lines []string) {
	for _, s := range parent.Children {
		if skipped[s.Node] {
			continue
		}
		path := parentPath + "/" + scopeName(s)
		words := append([]string{path}, sortedNames(s.Symbols)...)
		if s.Kind == scope.Function || s.Kind == scope.Generator {
			words = append(append(words, "|"), sortedNames(s.Free)...)
		}
		lines = append(append(lines, strings.Join(words, " ")), describe(s, path, skipped)...)
	}
	return lines
}

// compareWithCPython checks that compile() refuses the same files, and that symtable finds the
// same local and free variables in the others.
func compareWithCPython(t *testing.T, files []*source.File) {
	t.Helper()
	files = slices.DeleteFunc(files, func(file *source.File) bool {
		tree, _ := syntax.Parse(file)
		checkInvariants(t, file, tree)
		return tree.Broken
	})
	syntaxtest.Compare(t, "testdata/scope_oracle.py", files, func(file *source.File) (string, []diag.Diagnostic) {
		tree, _ := syntax.Parse(file)
		info, diags := scope.Analyze(file, tree)
		lines := describe(info.Module, "", unevaluatedNodes(tree))
		slices.Sort(lines)
		return strings.Join(lines, "\n"), diags
	})
}

func TestLibraryResolvesAsInCPython(t *testing.T) {
	t.Parallel()
	compareWithCPython(t, syntaxtest.Library(t))
}

func TestChunksResolveAsInCPython(t *testing.T) {
	t.Parallel()
	compareWithCPython(t, append(syntaxtest.Files(t, "testdata/*.txt"), syntaxtest.Files(t, "../syntax/testdata/valid.txt")...))
}

func TestMutantsResolveAsInCPython(t *testing.T) {
	t.Parallel()
	compareWithCPython(t, syntaxtest.Mutants(syntaxtest.Files(t, "testdata/*.txt")))
}

func TestBlocksNestAsFarAsInCPython(t *testing.T) {
	t.Parallel()
	var files []*source.File
	for _, function := range []string{"if x:", "def f():", "async def f():", "def f():\n yield"} {
		for _, inner := range []string{
			"while x: pass", "with a, b: pass", "async with a: pass", "async for a in b: pass",
			"[a for a in b]", "[a async for a in b]",
			"try: a\nfinally: b", "try: a\nexcept b: c", "try: a\nexcept* b: c\nfinally: d",
		} {
			for depth := 16; depth < 24; depth++ {
				text := function + "\n"
				for i := 1; i < depth; i++ {
					text += strings.Repeat(" ", i) + "for x in y:\n"
				}
				for line := range strings.SplitSeq(inner, "\n") {
					text += strings.Repeat(" ", depth) + line + "\n"
				}
				files = append(files, &source.File{Path: fmt.Sprintf("%q in %d blocks in %q", inner, depth-1, function), Text: text})
			}
		}
	}
	compareWithCPython(t, files)
}
