package frontend

import (
	"context"

	"rules_ppy/compiler/check"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/iface"
	"rules_ppy/compiler/types"
)

// Editing checks modules for an editor, which decides itself what to check and when. Each check
// starts afresh from parsed modules and interfaces, so nothing piles up from one to the next.
type Editing struct{ env *environment }

// NewEditing returns an Editing for the interpreter that options name.
func NewEditing(options Options) (*Editing, error) {
	env, err := newEnvironment(options)
	return &Editing{env}, err
}

// Parsed is a module that is ready to be checked, any number of times.
type Parsed struct {
	*check.Unit
	Mistakes []diag.Diagnostic
}

// Parse runs the stages that need no other module.
func Parse(src Source) *Parsed {
	module := parse(src, false, "")
	return &Parsed{module.unit, module.mistakes}
}

// Imports is what edited modules can import, besides each other and what is installed.
type Imports struct {
	Direct   []*iface.Interface // of the modules that they name
	Packages []string           // the folders without an __init__ file that they name
	// Indirect returns the interface of a module that another interface names, or nil.
	Indirect func(module string) *iface.Interface
}

// Edited is checked modules that can still be asked for their types, one question at a time.
type Edited struct {
	Modules     []*check.Module
	Diagnostics []diag.Diagnostic // without those of parsing
	loader      *iface.Loader
}

// Check checks modules as one target, those with syntax errors too.
func (e *Editing) Check(ctx context.Context, modules []*Parsed, imports Imports, options Options) (*Edited, error) {
	finished := false
	options.DiagnosticsOnly, options.wantInferred = true, true
	options.interrupted = func() bool { return !finished && ctx.Err() != nil }
	s := newSession(e.env.library, options)
	s.host, s.earlier, s.loader = e.env.host, imports.Indirect, iface.NewLoader(nil, s.resolve)
	for _, dep := range imports.Direct {
		s.loader.Add(dep)
		for _, name := range dep.Modules() {
			s.provided[name] = true
			s.notePackages(name)
		}
	}
	for _, name := range imports.Packages {
		s.notePackages(name + ".")
	}
	edited := &Edited{loader: s.loader}
	for _, module := range modules {
		added := s.add(&parsed{unit: module.Unit})
		if added.IsMain = module.Name == options.Main; s.inLibrary(module.Name) && !added.IsMain {
			s.refuseShadowing(module.File, module.Name)
		}
		edited.Modules = append(edited.Modules, added)
	}
	edited.Diagnostics = sorted(append(s.diagnostics, s.checker.CheckTarget(edited.Modules)...))
	finished = true
	return edited, ctx.Err()
}

// Export returns the interface of one of the modules. It names the classes of all others.
func (e *Edited) Export(module *check.Module) *iface.Interface {
	return e.loader.Export([]*types.Module{module.Type})
}

// LibraryUnit returns a module of the standard library, or nil.
func LibraryUnit(name string) *check.Unit {
	if at, _ := embedded.find(name); at.path != "" {
		return at.load(name).unit
	}
	return nil
}
