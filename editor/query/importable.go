package query

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"rules_ppy/compiler/check"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/syntax"
	"rules_ppy/editor/workspace"
	"rules_ppy/project"
	"rules_ppy/toolchain"
)

// importable is a name that an import statement would bind.
type importable struct {
	name, statement string
	kind            workspace.Kind
}

func moduleImport(module string) importable {
	if dot := strings.LastIndexByte(module, '.'); dot >= 0 {
		return memberImport(module[:dot], module[dot+1:], workspace.Module)
	}
	return importable{module, "import " + module, workspace.Module}
}

func memberImport(module, name string, kind workspace.Kind) importable {
	return importable{name, "from " + module + " import " + name, kind}
}

// libraryModules lists the public modules of the standard library.
var libraryModules = sync.OnceValue(func() (names []string) {
	_ = fs.WalkDir(toolchain.Stdlib, ".", func(path string, _ fs.DirEntry, _ error) error { // it is embedded
		if name := project.ModuleName(path); project.IsSource(path) && !strings.Contains("."+name, "._") {
			names = append(names, name)
		}
		return nil
	})
	return names
})

// libraryExports returns the public names of a module of the library: its own, those that it takes
// from its private parts, and those that it imports as themselves.
func libraryExports(unit *check.Unit) []string {
	if unit.HasAll && !unit.OpenAll {
		return slices.Sorted(slices.Values(unit.All))
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(unit.Symbols)), func(name string) bool {
		if bindings := unit.Symbols[name].Bindings; !project.IsPrivate(name) && len(bindings) > 0 {
			switch statement := bindings[0].(type) {
			case *syntax.Import:
				return !slices.ContainsFunc(statement.Names, isReexport(name))
			case *syntax.ImportFrom:
				return !slices.ContainsFunc(statement.Names, isReexport(name)) && !strings.HasPrefix(unit.Origin(statement), unit.Name+".")
			}
			return false
		}
		return true
	})
}

func isReexport(name string) func(*syntax.Alias) bool {
	return func(alias *syntax.Alias) bool {
		return alias.Renamed && alias.Binds.Text == name && alias.Name.Text == name
	}
}

var libraryImportables = sync.OnceValue(func() (all []importable) {
	for _, module := range libraryModules() {
		if all = append(all, moduleImport(module)); module == "builtins" {
			continue
		}
		unit := frontend.LibraryUnit(module)
		kinds := map[string]workspace.Kind{}
		for _, symbol := range workspace.SymbolsOf(unit.Tree) {
			kinds[symbol.Name] = symbol.Kind
		}
		for _, name := range libraryExports(unit) {
			all = append(all, memberImport(module, name, kinds[name]))
		}
	}
	return all
})

// importable returns the wanted names of the project and the library: the shortest first, and the
// project's before the library's.
func (f file) importable(wanted func(name string) bool) (found []importable) {
	for _, other := range f.Workspace().Files() {
		module := sync.OnceValue(func() string { return f.ModuleNameOf(other.Path) })
		if (project.IsPackage(other.Path) || wanted(project.Stem(other.Path))) && module() != "" && wanted(moduleImport(module()).name) {
			found = append(found, moduleImport(module()))
		}
		_, symbols := f.Workspace().Symbols(other.Path)
		for _, symbol := range symbols {
			if symbol.Name[0] != '_' && wanted(symbol.Name) && module() != "" {
				found = append(found, memberImport(module(), symbol.Name, symbol.Kind))
			}
		}
	}
	for _, one := range libraryImportables() {
		if wanted(one.name) {
			found = append(found, one)
		}
	}
	slices.SortStableFunc(found, func(a, b importable) int { return cmp.Compare(len(a.name), len(b.name)) })
	return slices.Compact(found)
}
