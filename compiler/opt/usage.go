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
			continue
		}
		p.assignsByName = p.assignsByName || slices.ContainsFunc(m.Hosted, func(need ir.Need) bool { return need.What == "exec" })
		p.runsAtRelease = p.runsAtRelease || hasFinaliser
		p.seesLifetimes = p.seesLifetimes || opensFiles(m)
		for _, c := range m.Classes {
			for _, member := range c.Members {
				p.defined[member.Name] = true
			}
		}
		for _, f := range m.Funcs {
			p.defined[f.Name] = true
			p.runsAtRelease, closes = p.runsAtRelease || f.Handles, closes || f.Closes
			p.noteAssignments(f)
		}
	}
	p.runsAtRelease = p.runsAtRelease || p.defined["__del__"] || closes && p.defined["close"]
	p.seesLifetimes = p.seesLifetimes || p.runsAtRelease || closes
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
