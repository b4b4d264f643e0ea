package fixdeps

import (
	"os"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/project"
)

type importedModule struct {
	project.Import
	file *source.File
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
		for _, imported := range project.ImportsOf(module, path, tree) {
			imports = append(imports, importedModule{imported, file})
		}
	}
	return imports, diagnostics
}
