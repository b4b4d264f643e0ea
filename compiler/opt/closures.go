package opt

import "rules_ppy/compiler/ir"

// Nested functions call each other through what they capture. Such a call gets, as its Name, the
// function that the enclosing code put there.

// findClosureCalls takes a module's functions in the order of their definition, the outer ones first.
func findClosureCalls(m *ir.Module) {
	passed := map[string][]string{} // for each capture of a closure, or parameter of a generator
	for _, f := range m.Funcs {
		held := map[*ir.Value]string{} // the function that a value is, or that its cell holds
		for v := range f.Values {
			switch own := passed[f.Symbol]; {
			case v.Op == ir.MakeFunction:
				held[v] = v.Name
			case v.Op == ir.Capture && own != nil:
				held[v] = own[1+v.Args[1].Const.Int]
			case v.Op == ir.Param && f.Resumable() && own != nil:
				held[v] = own[v.Int]
			case v.Op == ir.StoreField && v.Args[1].Op == ir.MakeFunction:
				held[v.Args[0]] = v.Args[1].Name
			}
		}
		for v := range f.Values {
			switch v.Op {
			case ir.LoadField:
				held[v] = held[v.Args[0]]
			case ir.Call:
				v.Name = held[v.Args[0]]
			case ir.MakeFunction, ir.MakeGenerator:
				passed[v.Name] = make([]string, len(v.Args))
				for i, arg := range v.Args {
					passed[v.Name][i] = held[arg]
				}
			}
		}
	}
}

func (r *rewriter) callClosure(v *ir.Value) bool {
	callee, keywords, args := v.Args[0], v.Args[1].Const.Items, v.Args[2:]
	f := r.functions[v.Name].source
	return v.Fallbacks == 0 && bind(f, len(args), keywords) != nil && r.expand(v, func(x *expansion) {
		x.guard(x.EmitNamed(ir.RunsCode, v.Name, callee))
		x.give(x.enter(f, callee, keywords, args))
	})
}
