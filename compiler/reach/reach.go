// Package reach finds the parts of the library that a program can use.
//
// The library's functions are compiled once, for every program. What ties them all into an
// executable is the modules' bodies, which put them into classes and globals. So the package gives
// a program bodies of its own that define only what it reaches, and the linker drops the rest.
//
// A member is reached if its class can have instances and its name is used anywhere. A name that is
// computed when the program runs counts as every name.
package reach

import (
	"os"
	"strings"

	"rules_ppy/compiler/ir"
)

// Resolver knows which operations always give the same constant. Each method may return nil.
type Resolver interface {
	Evaluate(v *ir.Value) *ir.Constant
	ModuleAttribute(module *ir.Constant, name string) *ir.Constant
	ResolvePath(path string) *ir.Constant
}

// Runtime is what the runtime's C looks up by name.
type Runtime struct {
	Support []string // functions of the support module
	Members []string
}

const (
	supportModule = "_builtins.support"
	hostedModule  = "_hosted" // through which an interpreter can ask for anything
)

type factKind uint8

const (
	loaded      factKind = iota // a module's body runs
	entered                     // a function can run
	bound                       // a global is read
	leaked                      // and its value goes where it is not followed
	defined                     // a class statement runs
	inhabited                   // a class has instances or subclasses
	constructed                 // a class is called
	named                       // an attribute is used
	anyName
	anyModule      // a module is found by its name
	anyConstructor // a class that came from an instance may be called
)

type fact struct {
	kind    factKind
	subject string
}

type consequence struct {
	of   fact
	draw func()
}

type analysis struct {
	Resolver
	modules map[string]*ir.Module
	funcs   map[string]*ir.Func
	bodies  map[string]*body
	globals map[string]bool

	cause      map[fact]fact // of each fact that holds
	current    fact          // the one whose consequences are being drawn
	waiting    map[fact][]func()
	work       []consequence
	nameParams map[*ir.Func][]bool
}

// Trim returns the library modules that a program loads. Each has only a body, which defines what
// the program reaches, and its other globals have no name. The modules include all their imports.
func Trim(modules []*ir.Module, resolver Resolver, runtime Runtime) []*ir.Module {
	a := &analysis{
		Resolver: resolver, modules: map[string]*ir.Module{}, funcs: map[string]*ir.Func{}, bodies: map[string]*body{}, globals: map[string]bool{},
		cause: map[fact]fact{}, waiting: map[fact][]func(){}, nameParams: map[*ir.Func][]bool{},
	}
	for _, m := range modules {
		a.modules[m.Name] = m
		for _, f := range m.Funcs {
			a.funcs[f.Symbol] = f
		}
		for _, global := range m.Globals {
			a.globals[ir.Qualify(m.Name, global.Name)] = true
		}
	}
	if a.modules[hostedModule] != nil {
		return nil
	}
	a.startRuntime(runtime)
	for _, m := range modules {
		for _, f := range m.Funcs {
			if !m.Library {
				a.enter(f.Symbol)
			}
		}
	}
	for i := 0; i < len(a.work); i++ {
		a.current = a.work[i].of
		a.work[i].draw()
	}
	if os.Getenv("PPY_TRACE") == "reach" {
		a.trace(os.Stderr)
	}
	var trimmed []*ir.Module
	for _, m := range modules {
		// With every name in use, too little of the builtins would go to pay for compiling their bodies.
		if b := a.bodies[m.Name]; b != nil && (!a.holds(anyName, "") || !isBuiltin(m.Name+":")) {
			trimmed = append(trimmed, b.trimmed())
		}
	}
	return trimmed
}

func (a *analysis) holds(kind factKind, subject string) bool {
	_, holds := a.cause[fact{kind, subject}]
	return holds
}

// establish records a fact, and reports whether it is new.
func (a *analysis) establish(kind factKind, subject string) bool {
	if a.holds(kind, subject) {
		return false
	}
	f := fact{kind, subject}
	a.cause[f] = a.current
	for _, action := range a.waiting[f] {
		a.work = append(a.work, consequence{f, action})
	}
	delete(a.waiting, f)
	return true
}

// when runs an action once a fact holds.
func (a *analysis) when(kind factKind, subject string, action func()) {
	if f := (fact{kind, subject}); a.holds(kind, subject) {
		a.work = append(a.work, consequence{f, action})
	} else {
		a.waiting[f] = append(a.waiting[f], action)
	}
}

// whenNamed may run its action twice.
func (a *analysis) whenNamed(name string, action func()) {
	a.when(named, name, action)
	a.when(anyName, "", action)
}

func (a *analysis) enter(symbol string) {
	if a.establish(entered, symbol) {
		a.when(entered, symbol, func() { a.newScanner(a.funcs[symbol]).scanAll() })
	}
}

func (a *analysis) load(name string) {
	m := a.modules[name]
	if m == nil || !m.Library || !a.establish(loaded, name) {
		return
	}
	if parent := ir.PackageOf(name); parent != "" { // loading binds it there
		attribute, leak := name[len(parent)+1:], func() { a.establish(leaked, name) }
		a.load(parent)
		a.when(leaked, ir.Qualify(parent, attribute), leak)
		a.whenNamed(attribute, leak)
	}
	a.when(anyModule, "", func() { a.establish(leaked, name) })
	a.when(loaded, name, func() { a.bodies[name] = a.newBody(m) })
}

// leakGlobal notes a read of a global whose value may then be put to any use.
func (a *analysis) leakGlobal(symbol string) {
	a.establish(bound, symbol)
	a.establish(leaked, symbol)
}

func (a *analysis) construct(class string) {
	a.establish(defined, class)
	a.establish(inhabited, class)
	a.establish(constructed, class)
}

// isBuiltin reports whether a symbol belongs to the modules behind builtins.
func isBuiltin(symbol string) bool {
	return strings.HasPrefix(symbol, "_builtins.") || strings.HasPrefix(symbol, "builtins:")
}
