package gazelle

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/project"
)

// module is a source file, and what its text says of the targets that it needs.
type module struct {
	path string // relative to the repository
	pkg  string // the Bazel package that holds it
	root string // the folder that its name starts from, unless a rule says otherwise
	name string

	file     *source.File
	unread   bool // it is generated or broken, so it may import more than uses shows
	uses     []use
	optional binding.OptionalImports
	defines  map[string]bool // what an __init__ file binds, its own submodules aside

	hasTests, hasMainGuard, endsInWork bool

	library *target
	users   []*target // the existing binaries and tests that have it among their srcs
}

// use is an import, or an attribute that is read from what an import binds.
type use struct {
	module, member string
	span           source.Span
	isAttribute    bool
}

func (m *module) read(repository string) (problems []diag.Diagnostic) {
	m.unread, m.file = true, &source.File{Path: m.path}
	content, err := os.ReadFile(filepath.Join(repository, m.path))
	if err != nil {
		return []diag.Diagnostic{diag.FromReadError(m.path, err)}
	}
	file, err := source.Decode(m.path, content)
	if err != nil {
		return []diag.Diagnostic{diag.FromReadError(m.path, err)}
	}
	tree, problems := syntax.Parse(file)
	m.file, m.unread = file, tree.Broken
	m.noteUses(tree)
	for _, statement := range tree.Body {
		m.noteStatement(statement)
	}
	return problems[:min(1, len(problems))]
}

func (m *module) noteUses(tree *syntax.Module) {
	bound := map[string]string{} // the dotted name behind each imported one
	m.defines, m.optional = map[string]bool{}, binding.FindOptionalImports(tree)
	for _, imported := range project.ImportsOf(m.name, m.path, tree) {
		m.uses = append(m.uses, use{imported.Module, imported.Member, imported.Span, false})
		switch name := imported.Binds; {
		case name == nil:
		case imported.Member != "":
			bound[name.Text] = imported.Module + "." + imported.Member
			m.defines[name.Text] = imported.Module != m.name
		case imported.Renamed:
			bound[name.Text] = imported.Module
		default:
			bound[name.Text] = name.Text
		}
	}
	var dotted func(syntax.Expr) string
	dotted = func(e syntax.Expr) string {
		switch e := e.(type) {
		case *syntax.Name:
			return bound[e.Text]
		case *syntax.Attribute:
			if owner := dotted(e.Value); owner != "" {
				return owner + "." + e.Attr.Text
			}
		}
		return ""
	}
	syntax.Inspect(tree, func(node syntax.Node) bool {
		if attribute, ok := node.(*syntax.Attribute); ok {
			if owner := dotted(attribute.Value); owner != "" {
				m.uses = append(m.uses, use{owner, attribute.Attr.Text, attribute.Span, true})
			}
		}
		return true
	})
}

func (m *module) noteStatement(statement syntax.Stmt) {
	m.endsInWork = false
	switch s := statement.(type) {
	case *syntax.FunctionDef:
		m.hasTests, m.defines[s.Name.Text] = m.hasTests || isTest(s), true
	case *syntax.ClassDef:
		m.hasTests = m.hasTests || slices.ContainsFunc(s.Body, isTest) || strings.Contains(s.Name.Text, "Test")
		m.defines[s.Name.Text] = true
	case *syntax.If:
		m.hasMainGuard = m.hasMainGuard || isMainGuard(s.Test)
	case *syntax.For, *syntax.While, *syntax.With:
		m.endsInWork = true
	case *syntax.ExprStmt:
		_, m.endsInWork = s.Value.(*syntax.Call)
	}
}

func isTest(statement syntax.Stmt) bool {
	def, ok := statement.(*syntax.FunctionDef)
	return ok && strings.HasPrefix(def.Name.Text, "test")
}

func isMainGuard(test syntax.Expr) bool {
	comparison, ok := test.(*syntax.Compare)
	if !ok || comparison.Ops[0] != syntax.Eq {
		return false
	}
	return slices.ContainsFunc([]syntax.Expr{comparison.Left, comparison.Comparators[0]}, func(side syntax.Expr) bool {
		text, ok := side.(*syntax.StrLit)
		return ok && text.Value == "__main__"
	})
}

// executableKind returns the kind of rule that runs the module, or "".
func (m *module) executableKind(imported bool) string {
	switch stem := project.Stem(m.path); {
	case project.IsPackage(m.path):
	case m.hasTests && (strings.HasPrefix(stem, "test") || strings.HasSuffix(stem, "_test")):
		return project.Test
	case m.hasMainGuard || stem == "__main__" || m.endsInWork && !imported:
		return project.Binary
	}
	return ""
}
