package ir

import (
	"slices"
	"strings"

	"rules_ppy/compiler/facts"
)

// ImportsModule reports whether any code of m runs an import of the named module.
func (m *Module) ImportsModule(name string) bool {
	isIt := func(arg *Value) bool { return arg.Is(ModuleConst) && arg.Const.Text == name }
	for _, f := range m.Funcs {
		for v := range f.Values {
			if (v.Op == Import || v.Op == ImportName) && slices.ContainsFunc(v.Args, isIt) {
				return true
			}
		}
	}
	return false
}

// Renamed returns a copy of m with globals, functions and classes of its own. Its imports stay as they are.
func (m *Module) Renamed(name string) (*Module, error) {
	copies, err := Unmarshal(Marshal([]*Module{m}))
	if err != nil {
		return nil, err
	}
	twin, r := copies[0], renaming{m.Name, name}
	twin.Name = name
	for _, class := range twin.Classes {
		r.symbols(&class.Symbol, &class.Metaclass)
		r.list(class.Bases)
		for i := range class.Members {
			member := &class.Members[i]
			r.symbols(&member.Func, &member.Setter)
			r.constant(member.Value)
		}
	}
	for _, f := range twin.Funcs {
		r.function(f)
	}
	return twin, nil
}

// renaming moves symbols from one module to another, in place.
type renaming struct{ from, to string }

func (r renaming) symbols(symbols ...*string) {
	for _, symbol := range symbols {
		if name, ok := strings.CutPrefix(*symbol, Qualify(r.from, "")); ok {
			*symbol = Qualify(r.to, name)
		}
	}
}

func (r renaming) list(symbols []string) {
	for i := range symbols {
		r.symbols(&symbols[i])
	}
}

func (r renaming) constant(c *Constant) {
	if c == nil {
		return
	}
	if c.Kind == FunctionConst || c.Kind == ClassConst {
		r.symbols(&c.Text)
	}
	for _, item := range c.Items {
		r.constant(item)
	}
}

func (r renaming) hints(hints ...*facts.Hint) {
	for _, hint := range hints {
		if hint != nil {
			r.symbols(&hint.Class)
			r.hints(hint.Args...)
		}
	}
}

func (r renaming) function(f *Func) {
	r.symbols(&f.Symbol)
	for _, param := range f.Params {
		r.constant(param.Default)
	}
	for v := range f.Values {
		r.symbols(&v.Name)
		r.list(v.Names)
		r.hints(v.Hint)
		r.hints(v.ArgHints...)
		for _, arg := range v.Args {
			r.constant(arg.Const)
		}
		// These two are how code reaches its own globals by name.
		looksUp := v.Op == FindAttribute || v.Op == GetAttribute && v.Args[1].Const.Text == "__dict__"
		if looksUp && v.Args[0].Is(ModuleConst) && v.Args[0].Const.Text == r.from {
			v.Args[0] = f.Constant(&Constant{Kind: ModuleConst, Text: r.to})
		}
	}
	for _, b := range f.Blocks {
		if b.Control != nil {
			r.constant(b.Control.Const)
		}
	}
}
