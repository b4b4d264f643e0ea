package actions

import (
	"fmt"
	"slices"
	"strings"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
)

// testMain generates the module that imports each source and hands its tests to the runner.
func testMain(name string, sources []frontend.Source) (frontend.Source, []diag.Diagnostic) {
	var imports, functions, modules strings.Builder
	var diagnostics []diag.Diagnostic
	for i, s := range sources {
		tests, problems := findTests(s.File)
		diagnostics = append(diagnostics, problems...)
		if !isImportable(s.Module) {
			problem := diag.New(s.File, source.Span{}, diag.UnknownModule, "no import statement can name this test's module, `%s`", s.Module)
			problem.Help = "rename the file, or leave the folder out of the name with the rule's `imports`"
			diagnostics = append(diagnostics, problem)
		}
		fmt.Fprintf(&imports, "import %s as module%d\n", s.Module, i)
		fmt.Fprintf(&modules, "module%d, ", i)
		for _, test := range tests {
			fmt.Fprintf(&functions, "    \"%[1]s.%[2]s\": module%[3]d.%[2]s,\n", s.Module, test, i)
		}
	}
	text := fmt.Sprintf("import _ppy_test\n%s_ppy_test.main({\n%s}, [%s])\n", &imports, &functions, &modules)
	return frontend.Source{Module: name, File: &source.File{Path: driver.TestMainPath, Text: text}}, diagnostics
}

func isImportable(module string) bool {
	tree, problems := syntax.Parse(&source.File{Text: "import " + module})
	if len(problems) > 0 || len(tree.Body) != 1 {
		return false
	}
	return int(tree.Body[0].(*syntax.Import).Names[0].Name.End) == len("import "+module)
}

// findTests returns the names of a file's test functions. What looks like a test but would not run
// as one is an error, since it would seem to pass.
func findTests(file *source.File) (tests []string, diagnostics []diag.Diagnostic) {
	tree, problems := syntax.Parse(file)
	if diag.HasErrors(problems) {
		return nil, problems
	}
	for _, statement := range tree.Body {
		syntax.Inspect(statement, func(node syntax.Node) bool {
			if class, ok := node.(*syntax.ClassDef); ok {
				return isPlainTestClass(class, tree)
			}
			function, ok := node.(*syntax.FunctionDef)
			if !ok || !strings.HasPrefix(function.Name.Text, "test_") {
				return !ok
			}
			if reason := whyNotATest(function, statement, tests); reason != "" {
				diagnostics = append(diagnostics, diag.New(file, function.Name.Span, diag.Unsupported,
					"`%s` would not run as a test: %s", function.Name.Text, reason))
			}
			tests = append(tests, function.Name.Text)
			return false
		})
	}
	return tests, diagnostics
}

// isPlainTestClass reports whether a class is named like a test, but is neither a unittest case nor mixed into one.
func isPlainTestClass(class *syntax.ClassDef, tree *syntax.Module) bool {
	return strings.HasPrefix(class.Name.Text, "Test") && len(class.Bases) == 0 &&
		!slices.ContainsFunc(tree.Body, func(statement syntax.Stmt) bool {
			other, ok := statement.(*syntax.ClassDef)
			return ok && slices.ContainsFunc(other.Bases, func(base syntax.Expr) bool {
				name, ok := base.(*syntax.Name)
				return ok && name.Text == class.Name.Text
			})
		})
}

func whyNotATest(function *syntax.FunctionDef, topLevel syntax.Stmt, earlier []string) string {
	switch {
	case function != topLevel:
		return "a test is a function at the top level of its module, or a method of a `unittest.TestCase`"
	case slices.Contains(earlier, function.Name.Text):
		return "an earlier test has the same name"
	case function.Async:
		return "a test is not async; call `asyncio.run` in it"
	case len(function.Params) > 0:
		return "a test has no parameters"
	}
	return ""
}
