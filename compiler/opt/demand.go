package opt

import (
	"rules_ppy/compiler/ir"
)

// All returns the final forms of the modules' functions, and of the copies that those call. A function
// that no code enters any more, since it was inlined everywhere or never called, gets no fast forms.
func (p *Program) All(modules []*ir.Module) []*ir.Func {
	var funcs, waiting []*ir.Func
	wanted, byName := map[string]bool{}, map[string][]string{}
	want := func(symbol string) {
		if fn := p.functions[symbol]; !wanted[symbol] && (fn.original != nil || !p.open && !fn.module.Library) {
			wanted[symbol], waiting = true, append(waiting, fn.source)
		}
	}
	for _, m := range modules {
		for _, f := range m.Funcs {
			if p.open || !p.isOnlyNamed(f) {
				wanted[f.Symbol], waiting = true, append(waiting, f)
			} else if p.globals[f.Symbol] != nil {
				byName[f.Name] = append(byName[f.Name], f.Symbol)
			}
		}
	}
	for ; len(waiting) > 0; waiting = waiting[1:] {
		f := p.Optimised(waiting[0])
		funcs = append(funcs, f)
		p.visitReferences(f, byName, want)
	}
	for _, m := range modules {
		for _, f := range m.Funcs {
			if !wanted[f.Symbol] {
				funcs = append(funcs, p.Compact(f.Clone()))
			}
		}
	}
	return funcs
}

// isOnlyNamed reports whether code must name a function to enter it. A method can be found on its class.
func (p *Program) isOnlyNamed(f *ir.Func) bool {
	if f.Kind == ir.ModuleBody || f.Name == "<parallel>" {
		return false
	}
	if !f.Static || f.Name == "__annotate__" || f.Name == "<lambda>" {
		return true
	}
	constant := p.constantOf(p.globals[f.Symbol])
	return constant != nil && constant.Text == f.Symbol && !p.readsByName
}

func (p *Program) visitReferences(f *ir.Func, byName map[string][]string, visit func(symbol string)) {
	var visitConstant func(c *ir.Constant)
	visitConstant = func(c *ir.Constant) {
		if c != nil && c.Kind == ir.FunctionConst {
			visit(c.Text)
		} else if c != nil {
			for _, item := range c.Items {
				visitConstant(item)
			}
		}
	}
	for _, b := range f.Blocks {
		if b.Kind == ir.Return {
			visitConstant(b.Control.Const)
		}
	}
	for v := range f.Values {
		args := v.Args
		switch v.Op {
		case ir.CallDirect:
			args = args[1:]
			fallthrough
		case ir.MakeFunction, ir.MakeGenerator:
			visit(v.Name)
		case ir.GetGlobal:
			if v.Fallbacks == 0 {
				visitConstant(p.constantOf(p.globals[v.Name]))
			}
		case ir.GetAttribute, ir.LoadMethod, ir.CallMethod:
			if args[1].Is(ir.StrConst) { // of a module, perhaps
				for _, symbol := range byName[args[1].Const.Text] {
					visit(symbol)
				}
			}
		case ir.StoreGlobal:
			if p.constantOf(p.globals[v.Name]) != nil {
				continue
			}
		case ir.Retain, ir.Release, ir.SetDefaults:
			continue
		}
		for _, arg := range args {
			visitConstant(arg.Const)
		}
	}
}
