package workspace

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"rules_ppy/compiler/check"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/iface"
	"rules_ppy/project"
)

// Analysis is a finished check of one version of a file. No later check changes it. Lock it to
// ask the module for types.
type Analysis struct {
	*check.Module
	*sync.Mutex
	Diagnostics []diag.Diagnostic
	MissingDeps []MissingDep

	edited *frontend.Edited
	layout *layout
}

func (r *run) newAnalyses(modules []*module, trees []*frontend.Parsed, edited *frontend.Edited) (all []*Analysis) {
	byPath := map[string][]diag.Diagnostic{}
	for _, found := range edited.Diagnostics {
		byPath[found.File.Path] = append(byPath[found.File.Path], found)
	}
	mutex := new(sync.Mutex)
	for i, m := range modules {
		a := &Analysis{Module: edited.Modules[i], Mutex: mutex, edited: edited, layout: r.layout}
		if all = append(all, a); isInstalled(m.path) {
			continue
		}
		t := r.targets().byPath[m.path]
		found := slices.DeleteFunc(byPath[m.path], func(d diag.Diagnostic) bool {
			return d.Code == diag.UnknownModule && t != nil && t.opaque || followsFromSyntax(d, trees[i])
		})
		a.Diagnostics, a.MissingDeps = r.targets().checkImports(m, a.Module)
		a.Diagnostics = slices.Concat(trees[i].Mistakes, a.Diagnostics, found)
		diag.Sort(a.Diagnostics)
	}
	return all
}

// followsFromSyntax reports whether a mistake may be due to a syntax error: it shares a line with
// one, or says that a function around one may end without a result.
func followsFromSyntax(found diag.Diagnostic, module *frontend.Parsed) bool {
	if !module.Tree.Broken {
		return false
	}
	file := module.File
	return found.Code == diag.BadReturn && strings.Contains(found.Message, "can reach its end") || slices.ContainsFunc(module.Mistakes, func(mistake diag.Diagnostic) bool {
		line := file.Line(mistake.Span.Start)
		return file.Line(found.Span.Start) <= line && line <= file.Line(found.Span.End)
	})
}

func (a *Analysis) export() *iface.Interface {
	a.Lock()
	defer a.Unlock()
	return a.edited.Export(a.Module)
}

func (a *Analysis) key() key { return key{a.File.Path, a.Name} }

// Workspace returns the workspace that the file is in.
func (a *Analysis) Workspace() *Workspace { return a.layout.Workspace }

// SourceOf returns the source of the module that a name means to an importer, or nil.
func (a *Analysis) SourceOf(importer *check.Unit, name string) *check.Unit {
	if !importer.Library && !isInstalled(importer.File.Path) {
		switch found, _ := a.layout.find(key{importer.File.Path, importer.Name}, name); found.path {
		case "":
		case a.File.Path:
			return a.Unit
		default:
			return a.layout.parse(found).Unit
		}
	}
	return check.UnitOf(a.Import(name))
}

// IsEditable reports whether a unit is one of the project's own.
func (a *Analysis) IsEditable(unit *check.Unit) bool {
	return unit == a.Unit || strings.HasPrefix(unit.File.Path, a.layout.Root+string(filepath.Separator)) && !isInstalled(unit.File.Path)
}

// ModuleNameOf returns the name by which the file can import another, or "".
func (a *Analysis) ModuleNameOf(path string) string {
	if t := a.layout.targets().byPath[path]; path == a.File.Path || t != nil && t.Kind != project.Library {
		return ""
	}
	return a.layout.nameOf(a.key(), path)
}
