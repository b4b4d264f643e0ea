package project

import (
	"iter"
	"path"
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
)

// Import is "import Module" or "from Module import Member". Module is absolute, unless its dots
// lead out of the top package.
type Import struct {
	Module, Member string
	*syntax.Alias
}

// IsSource reports whether a file's name is that of a module.
func IsSource(file string) bool {
	return strings.HasSuffix(file, ".ppy") || strings.HasSuffix(file, ".py")
}

// Stem returns a file's name without its folder and extension.
func Stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// IsPackage reports whether a file is the __init__ of a package.
func IsPackage(file string) bool { return Stem(file) == "__init__" }

// IsPrivate reports whether a module's name is hidden from other targets.
func IsPrivate(name string) bool {
	return strings.HasPrefix(name, "_") && !strings.HasSuffix(name, "__")
}

// IsIdentifier reports whether an import statement could hold a name.
func IsIdentifier(name string) bool {
	file := &source.File{Text: name}
	whole := source.Span{End: int32(len(name))}
	expr, _, problems := syntax.ParseExpr(file, whole, 0)
	_, isName := expr.(*syntax.Name)
	return isName && len(problems) == 0 && expr.Range() == whole
}

// ModuleName names a file by its path below the deepest of some roots that holds it, as the rules
// do. All paths are relative to the repository. It returns "" for a file that can be no module.
func ModuleName(file string, roots ...string) string {
	below := file
	for _, root := range roots {
		if rest, ok := strings.CutPrefix(file, root+"/"); ok && len(rest) < len(below) {
			below = rest
		}
	}
	below = strings.TrimSuffix(below, path.Ext(below))
	if below == "__init__" || strings.Contains(below, ".") {
		return ""
	}
	return strings.ReplaceAll(strings.TrimSuffix(below, "/__init__"), "/", ".")
}

// Packages yields the packages above a module, the nearest first.
func Packages(module string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := strings.LastIndexByte(module, '.'); end > 0 && yield(module[:end]); {
			end = strings.LastIndexByte(module[:end], '.')
		}
	}
}

// ImportsOf lists the imports of the module in a file, those in functions too.
func ImportsOf(module, file string, tree *syntax.Module) (imports []Import) {
	parts := strings.Split(module, ".")
	if IsPackage(file) {
		parts = append(parts, "__init__")
	}
	binding.WalkStatements(tree.Body, func(statement syntax.Stmt) bool {
		switch statement := statement.(type) {
		case *syntax.Import:
			for _, alias := range statement.Names {
				imports = append(imports, Import{alias.Name.Text, "", alias})
			}
		case *syntax.ImportFrom:
			from := statement.Module.Text
			if statement.Level >= len(parts) {
				from = strings.Repeat(".", statement.Level) + from
			} else if statement.Level > 0 {
				from = strings.TrimSuffix(strings.Join(parts[:len(parts)-statement.Level], ".")+"."+from, ".")
			}
			for _, alias := range statement.Names {
				imports = append(imports, Import{from, alias.Name.Text, alias})
			}
		}
		return true
	})
	return imports
}
