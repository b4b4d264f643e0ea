package frontend

import (
	"fmt"
	"slices"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/check"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// HostedImport is an import that an embedded interpreter carries out.
type HostedImport struct {
	Module string
	File   *source.File
	Span   source.Span
}

// hosting is a session's use of a host.
type hosting struct {
	host      *host         // nil if nothing can be hosted
	unscanned []*check.Unit // own modules whose imports the host has not heard of
	twins     map[string]*types.Module
}

// hostView tells the host what the session's modules import, and returns what it provides.
func (s *session) hostView() hostView {
	if s.host == nil {
		return hostView{}
	} else if s.host.fixed {
		return s.host.view
	}
	var wanted []string
	for _, unit := range s.unscanned {
		s.eachOutsideImport(unit.Tree.Body, true, func(module string, _ syntax.Node) { wanted = append(wanted, module) })
	}
	s.unscanned = nil
	return s.host.want(wanted)
}

// eachOutsideImport visits the imports of modules that neither the user nor the library has.
func (s *session) eachOutsideImport(body []syntax.Stmt, forTypesToo bool, visit func(module string, at syntax.Node)) {
	note := func(module string, at syntax.Node) {
		if s.mayBeHosted(module) {
			visit(module, at)
		}
	}
	binding.WalkStatements(body, func(statement syntax.Stmt) bool {
		switch statement := statement.(type) {
		case *syntax.If:
			if !forTypesToo && isTypeChecking(statement.Test) {
				s.eachOutsideImport(statement.Else, false, visit)
				return false
			}
		case *syntax.Import:
			for _, alias := range statement.Names {
				note(alias.Name.Text, alias.Name)
			}
		case *syntax.ImportFrom:
			origin := statement.Module.Text
			if statement.Level > 0 {
				break
			}
			if !s.hasSource(origin + "." + statement.Names[0].Name.Text) {
				note(origin, statement.Module)
			}
			for _, alias := range statement.Names {
				if s.mayGainSubmodule(origin, alias.Name.Text) {
					note(origin+"."+alias.Name.Text, alias.Name)
				}
			}
		}
		return true
	})
}

func isTypeChecking(test syntax.Expr) bool {
	if attribute, ok := test.(*syntax.Attribute); ok {
		return attribute.Attr.Text == "TYPE_CHECKING"
	}
	name, ok := test.(*syntax.Name)
	return ok && name.Text == "TYPE_CHECKING"
}

// mayGainSubmodule reports whether a name that a native module lacks may be a hosted submodule.
func (s *session) mayGainSubmodule(origin, name string) bool {
	if at, _ := s.library.find(origin); at.path != "" {
		unit := at.load(origin).unit
		return unit.Symbols[name] == nil && len(unit.Stars) == 0
	}
	if s.host != nil && s.host.fixed {
		return s.isNative(origin) && s.isHosted(origin+"."+name)
	}
	return s.packages[origin] && !s.hasSource(origin)
}

// hasSource reports whether a module is native, and more than a folder.
func (s *session) hasSource(name string) bool {
	at, _ := s.locate(name)
	return s.own[name] != nil || s.provided[name] || at.path != ""
}

// isNative reports whether the program or the library has a module. A mere folder counts only if
// the interpreter has no module of its name.
func (s *session) isNative(name string) bool { return s.hasSource(name) || s.packages[name] }

// mayBeHosted reports whether nothing native hides a module. Only targets can share a package with Python's.
func (s *session) mayBeHosted(name string) bool {
	return !s.isNative(name) && (s.inLibrary(name) || !s.hasSource(topOf(name)) || s.host != nil && s.host.fixed)
}

// findHosted finds a module that the interpreter provides and that nothing native hides.
func (s *session) findHosted(name string) (hostedModule, bool) {
	if s.host == nil || name == "" || !s.mayBeHosted(name) {
		return hostedModule{}, false
	}
	view := s.hostView()
	if view.typeshed == nil && s.inLibrary(name) && !s.importsByName(name) {
		return hostedModule{}, false // nothing tells a submodule from a misspelt attribute
	}
	found, ok := view.find(name)
	if _, isFolder := s.locate(name); isFolder && found.folder != nil && found.path == "" {
		return hostedModule{}, false
	}
	return found, ok
}

// importsByName reports whether an own module names a module in an import statement.
func (s *session) importsByName(name string) (named bool) {
	for _, module := range s.own {
		binding.WalkStatements(module.Tree.Body, func(statement syntax.Stmt) bool {
			switch statement := statement.(type) {
			case *syntax.Import:
				named = named || slices.ContainsFunc(statement.Names, func(alias *syntax.Alias) bool { return alias.Name.Text == name })
			case *syntax.ImportFrom:
				named = named || statement.Module.Text == name
			}
			return true
		})
	}
	return named
}

func (s *session) isHosted(name string) bool {
	_, found := s.findHosted(name)
	return found
}

// hostedImports lists the hosted imports that a module carries out when it runs.
func (s *session) hostedImports(unit *check.Unit) (imports []HostedImport) {
	s.eachOutsideImport(unit.Tree.Body, false, func(module string, at syntax.Node) {
		if s.isHosted(module) {
			imports = append(imports, HostedImport{module, unit.File, at.Range()})
		}
	})
	return imports
}

// loadHosted returns the types of a hosted module, or nil if there is none.
func (s *session) loadHosted(name string) *types.Module {
	if name == "typing_extensions" && s.hostView().standard && s.hostView().typeshed == nil {
		return s.resolve("typing")
	}
	found, ok := s.findHosted(name)
	if !ok {
		return nil
	}
	s.checker.UsePackage(topOf(name))
	switch {
	case found.path != "":
		return s.checker.Add(found.load(name).unit).Type
	case found.folder != nil:
		return &types.Module{Name: name}
	}
	return s.checker.Untyped(name, found.inTypedPackage)
}

// twin returns typeshed's description of a module of the library, or the source of a stub; or nil.
func (s *session) twin(name string) *types.Module {
	if module, known := s.twins[name]; known || s.host == nil {
		return module
	}
	view := s.hostView()
	if view.roots == nil && view.typeshed == nil {
		return nil
	}
	if s.twins == nil {
		s.twins = map[string]*types.Module{}
	}
	var at location
	if !s.inLibrary(name) {
		at = view.findSource(name)
	} else if view.typeshed != nil {
		at, _ = view.typeshed.find(name)
	}
	if s.twins[name] = nil; at.path != "" {
		s.twins[name] = s.checker.Add(at.load(name).unit).Type
	}
	return s.twins[name]
}

// withHostHelp returns a MissingModuleHelp that says what the interpreter has to do with it.
func (s *session) withHostHelp(help func(module string) string) func(string) string {
	return func(module string) string {
		switch view := s.hostView(); {
		case help != nil:
			return help(module)
		case s.hasSource(topOf(module)) && !s.inLibrary(module):
		case view.failure != nil:
			return fmt.Sprintf("an interpreter could provide it, but %v; name CPython 3.14 with --python", view.failure)
		case view.interpreter != nil && !s.inLibrary(module):
			return fmt.Sprintf("if it is a package, install it for %s, or name another interpreter with --python", view.interpreter.Executable)
		}
		return ""
	}
}
