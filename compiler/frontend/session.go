package frontend

import (
	"maps"
	"slices"
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/check"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/iface"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// session is one space of module names, and the checker that works in it.
type session struct {
	checker *check.Checker
	library *folder
	search  []*folder // where CheckProgram looks for the user's modules
	// installed is where it looks for the rest. Their mistakes are not reported.
	installed []*folder

	loader   *iface.Loader
	earlier  func(module string) *iface.Interface // if set: that of a module that another session has checked, or nil
	provided map[string]bool                      // the modules of the dependencies' interfaces
	packages map[string]bool                      // the packages above them and above own
	own      map[string]*check.Module
	resolved map[string]*types.Module

	hosting
	diagnostics []diag.Diagnostic
}

func newSession(library *folder, options Options) *session {
	s := &session{
		library: library, provided: map[string]bool{}, packages: map[string]bool{},
		own: map[string]*check.Module{}, resolved: map[string]*types.Module{},
	}
	s.checker = check.New(check.Config{
		Import: s.resolve, Twin: s.twin, MissingModuleHelp: s.withHostHelp(options.MissingModuleHelp), TypesOnly: options.TypesOnly,
		NoStrict: options.NoStrict, DenyBoundaries: options.DenyBoundaries, WantFacts: !options.DiagnosticsOnly,
		ForEditor: options.interrupted != nil, Interrupted: options.interrupted,
		WantInferred: options.wantInferred, Trace: options.Trace, Plugins: options.Plugins,
	})
	return s
}

// add makes a module one of those that are checked.
func (s *session) add(module *parsed) *check.Module {
	added := s.checker.Add(module.unit)
	s.own[added.Name] = added
	s.notePackages(added.Name)
	s.unscanned = append(s.unscanned, module.unit)
	s.diagnostics = append(s.diagnostics, module.mistakes...)
	return added
}

func (s *session) notePackages(module string) {
	for i := range module {
		if module[i] == '.' {
			s.packages[module[:i]] = true
		}
	}
}

func (s *session) inLibrary(name string) bool {
	top, _, _ := strings.Cut(name, ".")
	_, found := s.library.find(top)
	return found
}

// refuseShadowing reports a module that would hide one of the standard library.
func (s *session) refuseShadowing(file *source.File, name string) {
	hides := diag.New(file, source.Span{}, diag.DuplicateModule, "module %q has the name of a standard module", name)
	hides.Help = "rename the file, or move it into a package"
	s.diagnostics = append(s.diagnostics, hides)
}

func findIn(folders []*folder, name string) (found location, ok bool) {
	for _, folder := range folders {
		if at, exists := folder.find(name); exists && at.path != "" {
			return at, true
		} else if exists {
			found, ok = at, true
		}
	}
	return found, ok
}

// locate finds a module that is neither being checked nor in an interface.
func (s *session) locate(name string) (location, bool) {
	if s.inLibrary(name) {
		return s.library.find(name)
	}
	at, found := findIn(s.search, name)
	if at.path != "" {
		return at, true
	}
	if installed, ok := findInstalled(s.installed, name); ok {
		return installed, true
	}
	return at, found
}

func (s *session) isModule(name string) bool {
	if s.own[name] != nil || s.provided[name] || s.packages[name] {
		return true
	}
	at, found := s.locate(name)
	return at.path != "" || found && !s.isHosted(name)
}

func (s *session) resolve(name string) *types.Module {
	module, known := s.resolved[name]
	if !known {
		module = s.load(name)
		s.resolved[name] = module
	}
	return module
}

func (s *session) load(name string) *types.Module {
	if own := s.own[name]; own != nil && (own.Library || !s.inLibrary(name)) {
		return own.Type
	}
	if s.provided[name] && !s.inLibrary(name) {
		return s.loader.Module(name)
	}
	if s.earlier != nil && !s.inLibrary(name) {
		if exported := s.earlier(name); exported != nil {
			s.loader.Add(exported)
			return s.loader.Module(name)
		}
	}
	at, found := s.locate(name)
	if at.path != "" {
		return s.checker.Add(at.load(name).unit).Type
	}
	if hosted := s.loadHosted(name); hosted != nil {
		return hosted
	}
	if found || s.packages[name] {
		return &types.Module{Name: name, Library: at.folder == s.library}
	}
	return nil
}

// importsOf returns, sorted, the modules that a unit's import statements load.
func (s *session) importsOf(unit *check.Unit) []string {
	found := map[string]bool{}
	note := func(name string) {
		for end := range len(name) + 1 {
			if (end == len(name) || name[end] == '.') && !found[name[:end]] && s.isModule(name[:end]) {
				found[name[:end]] = true
			}
		}
	}
	binding.WalkStatements(unit.Tree.Body, func(statement syntax.Stmt) bool {
		switch statement := statement.(type) {
		case *syntax.Import:
			for _, alias := range statement.Names {
				note(alias.Name.Text)
			}
		case *syntax.ImportFrom:
			for _, alias := range statement.Names {
				note(unit.Origin(statement) + "." + alias.Name.Text)
			}
		}
		return true
	})
	return slices.Sorted(maps.Keys(found))
}

func (s *session) ownModules() []*check.Module {
	return slices.SortedFunc(maps.Values(s.own), func(a, b *check.Module) int { return strings.Compare(a.Name, b.Name) })
}

// checkedModules describes the session's own modules for the lowering.
func (s *session) checkedModules() []*Module {
	var modules []*Module
	for _, m := range s.ownModules() {
		modules = append(modules, &Module{
			Name: m.Name, IsPackage: m.IsPackage, File: m.File, Tree: m.Tree, Scopes: m.Scopes, Facts: m.Facts,
			Imports: s.importsOf(m.Unit), IsModule: s.isModule, IsHosted: s.isHosted, Hosted: s.hostedImports(m.Unit),
		})
	}
	return modules
}

// sorted puts diagnostics in order, each once.
func sorted(diagnostics []diag.Diagnostic) []diag.Diagnostic {
	diag.Sort(diagnostics)
	return slices.CompactFunc(diagnostics, func(a, b diag.Diagnostic) bool {
		return a.File.Path == b.File.Path && a.Span == b.Span && a.Code == b.Code && a.Message == b.Message
	})
}
