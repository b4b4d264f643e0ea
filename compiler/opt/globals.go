package opt

import (
	"slices"
	"strings"

	"rules_ppy/compiler/ir"
)

// global is a module's variable.
type global struct {
	module *ir.Module
	name   string
	fixed  bool
	stores int
	// value is what the module's body assigns, if that runs at most once.
	value     *ir.Value
	constant  *ir.Constant
	evaluated bool
}

func (p *Program) findGlobals(m *ir.Module) {
	for _, declared := range m.Globals {
		p.globals[ir.Qualify(m.Name, declared.Name)] = &global{module: m, name: declared.Name, fixed: declared.Fixed}
	}
	inLoop := loopBlocks(m.Funcs[0])
	for i, f := range m.Funcs {
		for v := range f.Values {
			if v.Op == ir.StoreGlobal {
				g := p.globals[v.Name]
				if g.stores++; i == 0 && !inLoop[v.Block.ID] {
					g.value = v.Args[0]
				}
			}
		}
	}
}

// isShared reports whether the bridge to an interpreter rebinds a module's names: see its SHARED_MODULES.
func isShared(module string) bool {
	return slices.Contains([]string{"asyncio", "contextvars", "logging", "logging.handlers", "signal", "warnings"}, module)
}

// isStable reports whether a global is assigned once, and by nothing outside its module.
func (p *Program) isStable(g *global) bool {
	switch {
	case g.stores != 1 || g.value == nil || g.name == "__name__":
		return false
	case g.name[0] != '_' && g.module.Library && isShared(g.module.Name) && (p.open || p.modules[ir.BridgeModule] != nil):
		return false
	case g.fixed:
		return true
	case p.modules[g.module.Name+"."+g.name] != nil: // importing that submodule sets it
		return false
	case g.module.Library: // its public variables are for programs to set, as sys.stdout is
		isVariable := g.value.Op != ir.ImportName && g.value.Op != ir.Const && g.name != strings.ToUpper(g.name)
		return g.name[0] == '_' || g.module.Name != "sys" && !isVariable || g.module.Name == "builtins"
	}
	return !p.assigned[g.name] && !p.assignsByName
}

// constantOf returns the value that a global has once it is set, or nil.
func (p *Program) constantOf(g *global) *ir.Constant {
	if g != nil && !g.evaluated {
		if g.evaluated = true; p.isStable(g) {
			g.constant = p.Evaluate(g.value)
		}
	}
	if g == nil {
		return nil
	}
	return g.constant
}

// Evaluate returns the result of an operation of a module's body, if it is a constant whenever
// the operation succeeds.
func (p *Program) Evaluate(v *ir.Value) *ir.Constant {
	switch op := v.Op; {
	case op == ir.Const:
		return v.Const
	case op == ir.GetGlobal:
		if v.Int == 0 && p.builtin(v.Args[0].Const.Text) != nil {
			return nil
		}
		return p.constantOf(p.globals[v.Name])
	case op == ir.GetBuiltin:
		return p.constantOf(p.builtin(v.Args[0].Const.Text))
	case op == ir.GetAttribute || op == ir.ImportName:
		return p.ModuleAttribute(p.Evaluate(v.Args[0]), v.Args[1].Const.Text)
	case op == ir.BuildClass:
		return p.builtClass(v)
	case op == ir.Negate || op == ir.Invert:
		if operand := p.Evaluate(v.Args[0]); operand != nil {
			return ir.FoldUnary(op, operand)
		}
	case op.Method != "":
		if left, right := p.Evaluate(v.Args[0]), p.Evaluate(v.Args[1]); left != nil && right != nil {
			return ir.FoldBinary(op.Method, left, right)
		}
	}
	return nil
}

// builtClass returns the class that a statement with a metaclass makes, if the metaclass is the
// library's, and so is known to return the class that it was given.
func (p *Program) builtClass(build *ir.Value) *ir.Constant {
	prepared := build.Args[2].Args[1]
	if !prepared.Is(ir.ClassConst) {
		return nil
	}
	module, _ := ir.Split(prepared.Const.Text)
	for _, c := range p.modules[module].Classes {
		if c.Symbol == prepared.Const.Text {
			if metaclass := p.ResolvePath(c.Metaclass); metaclass != nil && p.isLibrarySymbol(metaclass.Text) {
				return prepared.Const
			}
		}
	}
	return nil
}

func (p *Program) isLibrarySymbol(symbol string) bool {
	module, _ := ir.Split(symbol)
	return p.modules[module] != nil && p.modules[module].Library
}

func (p *Program) builtin(name string) *global { return p.globals[ir.Qualify("builtins", name)] }

// ModuleAttribute returns the constant that a module has under a name, or nil.
func (p *Program) ModuleAttribute(module *ir.Constant, name string) *ir.Constant {
	if module == nil || module.Kind != ir.ModuleConst {
		return nil
	}
	if g := p.globals[ir.Qualify(module.Text, name)]; g != nil {
		return p.constantOf(g)
	}
	if dotted := module.Text + "." + name; p.modules[dotted] != nil {
		return &ir.Constant{Kind: ir.ModuleConst, Text: dotted}
	}
	return nil
}

// ResolvePath evaluates a dotted path of an ir.Class.
func (p *Program) ResolvePath(path string) *ir.Constant {
	module, dotted := ir.Split(path)
	value := &ir.Constant{Kind: ir.ModuleConst, Text: module}
	for name := range strings.SplitSeq(dotted, ".") {
		value = p.ModuleAttribute(value, name)
	}
	return value
}
