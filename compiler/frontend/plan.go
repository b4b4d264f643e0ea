package frontend

import (
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/check"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/graph"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
)

// keptBytes is how much source a plan keeps the trees of. The rest is parsed again when its turn comes.
const keptBytes = 4 << 20

// plan is the modules that a check covers, and who imports whom.
type plan struct {
	env     *environment
	options Options
	scout   *session // finds modules, and checks none
	modules []*planned
	named   map[string]*planned
	kept    atomic.Int64
}

// planned is a module that waits to be checked.
type planned struct {
	Source
	mistakes []diag.Diagnostic // of reading it
	parsed   *parsed           // nil unless its tree was kept
	isMain   bool

	imports, starred []string
	lacksTypes       bool // some def lacks an annotation
	needs            []*planned
}

// plan reads entries that share their roots, and the user's modules that they import.
func (env *environment) plan(entries []entry, options Options) *plan {
	p := &plan{env: env, options: options, scout: newSession(env.library, options), named: map[string]*planned{}}
	p.scout.installed = env.installed
	roots := slices.Clone(entries[0].roots[:])
	if project := entries[0].project; project != "" {
		roots = append(roots, project, filepath.Join(project, "src"))
	}
	for _, root := range slices.Compact(roots) {
		p.scout.search = append(p.scout.search, diskFolder(root, env.extensions, env.platform))
	}
	// A stub goes first, and so is what its module's name means.
	slices.SortFunc(entries, func(a, b entry) int { return -strings.Compare(a.path, b.path) })
	entries = slices.CompactFunc(entries, func(a, b entry) bool { return a.path == b.path })
	wave := inParallel(entries, p.readEntry)
	for len(wave) > 0 {
		for _, module := range wave {
			if p.named[module.Module] == nil {
				p.named[module.Module] = module
			}
		}
		p.modules = append(p.modules, wave...)
		wave = inParallel(p.unreadImports(wave, entries[0].inFolder), func(name string) *planned {
			at, _ := findIn(p.scout.search, name)
			file, mistakes := at.decode(name, at.shown())
			return p.survey(Source{name, at.isPackage, file}, mistakes)
		})
	}
	slices.SortStableFunc(p.modules, func(a, b *planned) int { return strings.Compare(a.Module, b.Module) })
	for _, module := range p.modules {
		for _, name := range module.imports {
			if imported := p.named[name]; imported != nil {
				module.needs = append(module.needs, imported)
				imported.isMain = imported.isMain && imported == module
			}
		}
	}
	return p
}

func (p *plan) readEntry(e entry) *planned {
	at, name := e.locate(p.scout.search[0])
	if p.scout.inLibrary(name) && !strings.Contains(name, ".") && !at.isPackage {
		name = "__main__"
	}
	file, mistakes := e.edited, []diag.Diagnostic(nil)
	if file == nil {
		file, mistakes = at.decode(name, e.path)
	}
	module := p.survey(Source{name, at.isPackage, file}, mistakes)
	module.isMain = e.isMain
	return module
}

// survey finds out what decides when a module is checked.
func (p *plan) survey(src Source, mistakes []diag.Diagnostic) *planned {
	module := &planned{Source: src, mistakes: mistakes}
	var unit *check.Unit
	if p.kept.Add(int64(len(src.File.Text))) <= keptBytes || len(src.File.Text) > keptBytes {
		module.parsed = parse(src, false, p.env.platform)
		unit = module.parsed.unit
	} else {
		tree, _ := syntax.Parse(src.File)
		unit = &check.Unit{Name: src.Module, IsPackage: src.IsPackage, Module: &binding.Module{Tree: tree}}
	}
	module.imports = p.scout.importsOf(unit)
	binding.WalkStatements(unit.Tree.Body, func(statement syntax.Stmt) bool {
		switch s := statement.(type) {
		case *syntax.FunctionDef:
			module.lacksTypes = module.lacksTypes || lacksAnnotation(s)
			return false
		case *syntax.ImportFrom:
			if s.Names[0].Binds == nil {
				module.starred = append(module.starred, unit.Origin(s))
			}
		}
		return true
	})
	return module
}

func lacksAnnotation(def *syntax.FunctionDef) bool {
	return def.Returns == nil && def.Name.Text != "__init__" || slices.ContainsFunc(def.Params, func(param *syntax.Param) bool {
		return param.Annotation == nil && param.Name.Text != "self" && param.Name.Text != "cls"
	})
}

// unreadImports returns the user's modules that some modules import, and that are still to be
// read. In a folder that is checked as a whole, those under other roots are left to their own plans.
func (p *plan) unreadImports(modules []*planned, inFolder bool) (names []string) {
	if p.options.TypesOnly {
		return nil
	}
	s := p.scout
	for _, module := range modules {
		for _, name := range module.imports {
			at, _ := findIn(s.search, name)
			switch {
			case at.path == "" || p.named[name] != nil || inFolder && at.folder != s.search[0]:
			case !s.inLibrary(name):
				names = append(names, name)
			case at.shown() != filepath.Clean(module.File.Path):
				s.refuseShadowing(&source.File{Path: at.shown()}, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// check checks entries that share their roots in one session, which keeps every tree.
func (env *environment) check(entries []entry, options Options) *session {
	p := env.plan(entries, options)
	s := p.newSession()
	s.diagnostics = p.scout.diagnostics
	p.check(s, p.modules)
	return s
}

func (p *plan) newSession() *session {
	s := newSession(p.env.library, p.options)
	s.installed, s.search, s.host = p.scout.installed, p.scout.search, p.env.host
	return s
}

// check checks some of the plan's modules in a session: each import cycle as a target, dependencies first.
func (p *plan) check(s *session, modules []*planned) {
	added := map[*planned]*check.Module{}
	for i, ready := range inParallel(modules, p.takeTree) {
		module := modules[i]
		if p.named[module.Module] == module {
			added[module] = s.add(ready)
			added[module].IsMain = module.isMain
		} else {
			added[module], s.unscanned = s.checker.Add(ready.unit), append(s.unscanned, ready.unit)
			s.diagnostics = append(s.diagnostics, ready.mistakes...)
		}
		s.diagnostics = append(s.diagnostics, module.mistakes...)
	}
	for _, cycle := range graph.Components(modules, func(module *planned) []*planned {
		return slices.DeleteFunc(slices.Clone(module.needs), func(other *planned) bool { return added[other] == nil || p.options.TypesOnly })
	}) {
		target := make([]*check.Module, len(cycle))
		for i, module := range cycle {
			target[i] = added[module]
		}
		s.diagnostics = append(s.diagnostics, s.checker.CheckTarget(target)...)
	}
}

// takeTree returns a module's tree, of which the plan then lets go.
func (p *plan) takeTree(module *planned) *parsed {
	ready := module.parsed
	if module.parsed = nil; ready == nil {
		ready = parse(module.Source, false, p.env.platform)
	}
	return ready
}
