package gazelle

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazel-contrib/bazel-gazelle/v2/rule"
	"github.com/bazelbuild/bazel-gazelle/walk"
	"github.com/bazelbuild/buildtools/build"
	"github.com/bazelbuild/buildtools/labels"

	"rules_ppy/project"
)

// toolFiles configure Python's own tools, and are no part of a program.
var toolFiles = []string{"setup.py", "conftest.py", "noxfile.py"}

// scan finds the BUILD files and sources in and below a folder.
func (p *plan) scan(folder, root string) {
	info, err := walk.GetDirInfo(folder)
	if err != nil {
		return // Gazelle reports it when it gets there
	}
	// No import can lead through a folder such as my-tool.
	if folder != "" && !project.IsIdentifier(path.Base(folder)) {
		root = folder
	}
	if info.File != nil {
		p.repository.Add(folder, info.File.File)
		if slices.ContainsFunc(info.File.Directives, func(d rule.Directive) bool { return d.Key == rootDirective }) {
			root = folder
		}
	}
	for _, name := range slices.Concat(info.Subdirs, info.RegularFiles) {
		p.entries[path.Join(folder, name)] = true
	}
	for _, name := range info.GenFiles {
		p.generated[path.Join(folder, name)] = true
	}
	for _, name := range info.RegularFiles {
		stem, isPython := strings.CutSuffix(name, ".py")
		converted := isPython && p.entries[path.Join(folder, stem+".ppy")]
		if project.IsSource(name) && !converted && !slices.Contains(toolFiles, name) {
			p.addModule(path.Join(folder, name), root)
		}
	}
	for _, name := range info.Subdirs {
		if inner := path.Join(folder, name); !project.IsForeign(filepath.Join(p.repository.Root, inner)) {
			p.scan(inner, root)
		}
	}
}

func (p *plan) addModule(file, root string) *module {
	m := &module{path: file, pkg: strings.TrimSuffix(path.Dir("./"+file), "."), root: root, name: project.ModuleName(file, root)}
	p.modules, p.byPath[file] = append(p.modules, m), m
	return m
}

// adoptRules gives the existing rules the sources that they list. A source of rules_python is
// left to it, unless one of ours has it too.
func (p *plan) adoptRules() {
	foreign := map[string]bool{}
	for _, existing := range p.repository.Targets {
		files, complete := p.repository.Files(existing)
		if existing.IsPpy() {
			p.adopt(existing, files, complete)
		} else if existing.Kind != project.Filegroup {
			for _, file := range files {
				if foreign[file] = true; existing.Kind == "py_library" {
					p.python[project.ModuleName(file, existing.Roots...)] = existing.Label
				}
			}
		}
	}
	p.modules = slices.DeleteFunc(p.modules, func(m *module) bool {
		return m.name == "" || foreign[m.path] && m.library == nil && m.users == nil
	})
}

// readInstalledPackages notes those that the module names for ppy_local_python.
func (p *plan) readInstalledPackages() {
	content, _ := os.ReadFile(filepath.Join(p.repository.Root, "MODULE.bazel")) // a WORKSPACE may stand in its place
	if file, err := build.ParseModule("MODULE.bazel", content); err == nil {
		for _, call := range file.Rules("ppy_local_python") {
			for _, name := range call.AttrStrings("packages") {
				p.python[strings.ReplaceAll(name, "-", "_")] = labels.Label{Repository: call.Name(), Target: name}
			}
		}
	}
}

func (p *plan) adopt(existing *project.Target, files []string, complete bool) {
	t := p.add(&target{kind: existing.Kind, label: existing.Label, existing: existing, unreadSrcs: !complete})
	for _, file := range files {
		if converted := strings.TrimSuffix(file, ".py") + ".ppy"; p.byPath[converted] != nil && !t.fixedSrcs() {
			file = converted
		}
		m := p.byPath[file]
		if m == nil && (p.generated[file] || p.exists(file)) {
			m = p.addModule(file, "")
		}
		if m == nil || slices.Contains(t.modules, m) {
			continue
		}
		if existing.Rule.Attr("imports") != nil {
			m.name = project.ModuleName(file, existing.Roots...)
		}
		// A folder gets no BUILD file of its own while a rule above it has its sources.
		if below := strings.TrimPrefix(existing.Label.Package+"/", "/"); strings.HasPrefix(file, below) && project.BuildFile(filepath.Join(p.repository.Root, m.pkg)) == "" {
			p.enclosing[m.pkg] = existing.Label.Package
		}
		t.modules = append(t.modules, m)
		if t.kind != project.Library {
			m.users = append(m.users, t)
		} else if m.library == nil {
			m.library = t
		}
	}
	t.obsolete = len(t.modules) == 0 && len(files) > 0 && complete && !t.fixedSrcs()
}

// placeModules moves sources to the package above, where a BUILD file would cut off a rule's srcs.
func (p *plan) placeModules() {
	for folder, pkg := range p.enclosing {
		for above := path.Dir(folder); above != "." && len(above) > len(pkg); above = path.Dir(above) {
			p.enclosing[above] = pkg
		}
	}
	for _, m := range p.modules {
		if pkg, ok := p.enclosing[m.pkg]; ok {
			m.pkg = pkg
		}
	}
}
