package frontend

import (
	"fmt"
	"slices"
	"strings"

	"rules_ppy/compiler/check"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/iface"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/types"
)

// CheckTarget checks sources against the interfaces of their direct dependencies and the
// standard library. An error means a wrong call, never a mistake in the sources.
func CheckTarget(sources []Source, deps []*iface.Interface, options Options) (*Result, error) {
	if i := slices.IndexFunc(sources, func(src Source) bool { return src.Module == "" }); i >= 0 {
		return nil, fmt.Errorf("%s has no module name", sources[i].File.Path)
	}
	env, err := newEnvironment(options)
	if err != nil {
		return nil, err
	}
	s := newSession(env.library, options)
	s.loader, s.host = iface.NewLoader(deps, s.resolve), options.Packages.host()
	for _, dep := range deps {
		for _, name := range dep.Modules() {
			s.provided[name] = true
			s.notePackages(name)
		}
	}
	sources = slices.SortedFunc(slices.Values(sources), func(a, b Source) int { return strings.Compare(a.File.Path, b.File.Path) })
	for _, module := range inParallel(sources, func(src Source) *parsed { return parse(src, false, env.platform) }) {
		unit := module.unit
		if first := s.own[unit.Name]; first != nil {
			s.diagnostics = append(s.diagnostics, diag.New(unit.File, source.Span{}, diag.DuplicateModule,
				"module %q is also in %s", unit.Name, first.File.Path))
			continue
		}
		added := s.add(module)
		added.IsMain = unit.Name == options.Main
		if s.inLibrary(unit.Name) && !added.IsMain && !options.TypesOnly {
			s.refuseShadowing(unit.File, unit.Name)
		}
	}

	modules := s.ownModules()
	if s.host != nil {
		s.diagnostics = append(s.diagnostics, s.undeclaredImports(options.Packages, options.MissingModuleHelp)...)
	}
	result := &Result{Diagnostics: sorted(append(s.diagnostics, s.checker.CheckTarget(modules)...))}
	if options.IgnoreMistakes {
		result.Diagnostics = nil
	}
	if result.HasErrors() {
		return result, nil
	}
	exported := make([]*types.Module, len(modules))
	for i, module := range modules {
		exported[i] = module.Type
	}
	result.Modules = s.checkedModules()
	result.Interface, result.Private = iface.Encode(exported, false), iface.Encode(exported, true)
	return result, nil
}

// CheckLibraryModule checks one module of the standard library, which is the Result's only
// Module. Mistakes of type in the library are left to its test, and do not stop it from being lowered.
func CheckLibraryModule(name string) (*Result, error) {
	s, _, err := checkLibraryModule(name)
	if err != nil {
		return nil, err
	}
	result := &Result{Diagnostics: s.diagnostics}
	if !result.HasErrors() {
		result.Modules = s.checkedModules()
	}
	return result, nil
}

func checkLibraryModule(name string) (s *session, typeMistakes []diag.Diagnostic, err error) {
	at, _ := embedded.find(name)
	if at.path == "" {
		return nil, nil, fmt.Errorf("the standard library has no module %q", name)
	}
	s = newSession(embedded, Options{})
	module := s.add(at.load(name))
	return s, sorted(s.checker.CheckTarget([]*check.Module{module})), nil
}

// IsLibraryModule reports whether the standard library has a module of that name.
func IsLibraryModule(name string) bool {
	at, _ := embedded.find(name)
	return at.path != ""
}
