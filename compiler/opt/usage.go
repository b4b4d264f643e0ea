package opt

import (
	"slices"
	"strings"

	"rules_ppy/compiler/ir"
)

// usage is what the users' code does anywhere in a program.
type usage struct {
	// assigned holds the attributes that are set or deleted on anything.
	assigned          map[string]bool
	assignedOnClasses map[string]bool // on what has no hint, as a class has none
	assignsByName     bool
	readsByName       bool // as a test runner or an interpreter may
	// defined holds the names of the users' functions and class members.
	defined map[string]bool
	// runsAtRelease says that a release or a poll can run the users' code.
	runsAtRelease bool
	// seesLifetimes says that the moment at which an object dies can show.
	seesLifetimes bool
	// reassigned holds the attributes that are set outside constructors.
	reassigned   map[string]bool
	reassignsAny bool
	// keysAreQuiet says that no __hash__ or __eq__ changes anything, and hasKeyMethods that the users have one.
	keysAreQuiet, hasKeyMethods bool
}

const hostedModule = "_hosted"

func (p *Program) findUsage(modules []*ir.Module) {
	p.assigned, p.assignedOnClasses, p.defined = map[string]bool{}, map[string]bool{}, map[string]bool{}
	p.reassigned = map[string]bool{}
	closes := false
	for _, m := range modules {
		p.reassignsAny = p.reassignsAny || !m.Library && slices.ContainsFunc(m.Imports, func(name string) bool {
			top, _, _ := strings.Cut(name, ".")
			return slices.Contains(settersByName, top)
		})
		for _, f := range m.Funcs {
			if !p.open {
				p.noteReassignments(f, m.Library)
			}
		}
		hasFinaliser := slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool { return f.Name == "__del__" })
		if m.Library {
			// Files are behind builtins, which every program has, so "open" stands for them.
			p.seesLifetimes = p.seesLifetimes || !strings.HasPrefix(m.Name, "_builtins") && (hasFinaliser || opensFiles(m))
			p.runsAtRelease = p.runsAtRelease || slices.Contains([]string{"threading", "signal", "weakref", ir.BridgeModule}, m.Name)
			p.assignsByName = p.assignsByName || m.Name == "unittest.mock" || m.Name == ir.ExtensionModule
			if m.Name == "unittest.mock" {
				p.defined["__class__"] = true // a mock poses as its spec
			}
			continue
		}
		p.assignsByName = p.assignsByName || slices.ContainsFunc(m.Hosted, func(need ir.Need) bool { return need.What == "exec" })
		findClosureCalls(m)
		p.readsByName = p.readsByName || p.modules[hostedModule] != nil
		p.runsAtRelease = p.runsAtRelease || hasFinaliser
		p.seesLifetimes = p.seesLifetimes || opensFiles(m)
		for _, c := range m.Classes {
			for _, member := range c.Members {
				p.defined[member.Name] = true
			}
		}
		for _, f := range m.Funcs {
			p.defined[f.Name] = true
			closes = closes || f.Closes
			p.noteAssignments(f)
		}
	}
	p.runsAtRelease = p.runsAtRelease || p.defined["__del__"] || closes && p.defined["close"]
	p.seesLifetimes = p.seesLifetimes || p.runsAtRelease || closes
}

// findCleanups notes the generators that run code when they are dropped. It needs the globals.
func (p *Program) findCleanups(modules []*ir.Module) {
	for _, m := range modules {
		if !m.Library && slices.ContainsFunc(m.Funcs, p.cleansUp) {
			p.runsAtRelease, p.seesLifetimes = true, true
		}
	}
}

// cleansUp reports whether a generator does more with a GeneratorExit than find that no clause catches it.
func (p *Program) cleansUp(f *ir.Func) bool {
	if !f.Handles {
		return false
	}
	var pending []*ir.Block
	for _, b := range f.Blocks {
		if b.Kind == ir.Check && b.Control.Op == ir.Yield {
			pending = append(pending, b.Succs[1])
		}
	}
	for seen := map[*ir.Block]bool{}; len(pending) > 0; pending = pending[1:] {
		b := pending[0]
		if seen[b] {
			continue
		}
		seen[b] = true
		if b.Kind == ir.Return || slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return !slices.Contains(matchingOps, v.Op) }) {
			return true
		}
		if b.Kind == ir.If && b.Control.Op == ir.ExceptionMatches && p.missesGeneratorExit(b.Control.Args[1]) {
			pending = append(pending, b.Succs[1])
		} else {
			pending = append(pending, b.Succs...)
		}
	}
	return false
}

var matchingOps = []*ir.Op{
	ir.Phi, ir.Trace, ir.KeepAlive, ir.Catch, ir.BeginHandling, ir.EndHandling, ir.Rethrow, ir.ChainPending,
	ir.GetGlobal, ir.GetBuiltin, ir.MakeTuple, ir.ExceptionMatches, ir.GeneratorFailed,
}

func (p *Program) missesGeneratorExit(classes *ir.Value) bool {
	if classes.Op == ir.MakeTuple {
		return !slices.ContainsFunc(classes.Args[1:], func(each *ir.Value) bool { return !p.missesGeneratorExit(each) })
	}
	c := p.Evaluate(classes)
	return c != nil && c.Kind == ir.ClassConst && c.Text != ir.NativeSymbol("BaseException") && c.Text != ir.NativeSymbol("GeneratorExit")
}

func opensFiles(m *ir.Module) bool {
	if slices.Contains(m.Imports, "io") {
		return true
	}
	for _, f := range m.Funcs {
		for v := range f.Values {
			if v.Op == ir.GetBuiltin && v.Args[0].Const.Text == "open" {
				return true
			}
		}
	}
	return false
}

func (p *Program) noteAssignments(f *ir.Func) {
	for v := range f.Values {
		switch v.Op {
		case ir.SetAttribute, ir.DeleteAttribute:
			name := v.Args[1].Const.Text
			p.assigned[name], p.assignedOnClasses[name] = true, p.assignedOnClasses[name] || v.ArgHint(0) == nil
		case ir.Call, ir.CallMethod:
			if !slices.ContainsFunc(v.Args[1:], func(arg *ir.Value) bool { return arg.Is(ir.MissingConst) }) {
				v.Int = fromUser
			}
		case ir.GetBuiltin:
			p.readsByName = p.readsByName || slices.Contains([]string{"getattr", "globals", "vars"}, v.Args[0].Const.Text)
			// An object that dies early leaves its id to another.
			p.seesLifetimes = p.seesLifetimes || v.Args[0].Const.Text == "id"
			p.assignsByName = p.assignsByName || slices.Contains([]string{"setattr", "delattr", "vars"}, v.Args[0].Const.Text)
		case ir.GetAttribute:
			p.assignsByName = p.assignsByName || v.Args[1].Const.Text == "__dict__"
		}
	}
}

// mayBorrow reports whether no release in a function can run code that overwrites what it has
// loaded. The library cannot know that, except of the built-in iterators, which release only positions.
func (p *Program) mayBorrow(fn *function) bool {
	if p.open {
		return strings.HasSuffix(fn.source.QualifiedName, "_iterator.__step__") && strings.HasPrefix(fn.module.Name, "_builtins.")
	}
	return !p.runsAtRelease
}
