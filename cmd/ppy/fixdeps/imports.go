package fixdeps

import (
	"os"
	"path/filepath"
	"strings"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
)

// importedModule is "import module" or "from module import member", with an absolute name.
type importedModule struct {
	module, member string
	file           *source.File
	span           source.Span
}

func readImports(sources map[string]string) (imports []importedModule, diagnostics []diag.Diagnostic) {
	for module, path := range sources {
		content, err := os.ReadFile(path)
		var file *source.File
		if err == nil {
			file, err = source.Decode(path, content)
		}
		if err != nil {
			diagnostics = append(diagnostics, diag.FromReadError(path, err))
			continue
		}
		tree, problems := syntax.Parse(file)
		if diag.HasErrors(problems) {
			diagnostics = append(diagnostics, problems...)
			continue
		}
		if strings.HasPrefix(filepath.Base(path), "__init__.") {
			module += ".__init__"
		}
		imports = append(imports, importsOf(module, file, tree)...)
	}
	return imports, diagnostics
}

func importsOf(module string, file *source.File, tree *syntax.Module) (imports []importedModule) {
	parts := strings.Split(module, ".")
	syntax.Inspect(tree, func(node syntax.Node) bool {
		switch statement := node.(type) {
		case *syntax.Import:
			for _, alias := range statement.Names {
				imports = append(imports, importedModule{alias.Name.Text, "", file, alias.Span})
			}
		case *syntax.ImportFrom:
			from := statement.Module.Text
			if statement.Level >= len(parts) {
				from = strings.Repeat(".", statement.Level) + from
			} else if statement.Level > 0 {
				from = strings.TrimSuffix(strings.Join(parts[:len(parts)-statement.Level], ".")+"."+from, ".")
			}
			for _, alias := range statement.Names {
				imports = append(imports, importedModule{from, alias.Name.Text, file, alias.Span})
			}
		}
		return true
	})
	return imports
}
