package binding

import (
	"slices"

	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

// A global without an annotation that functions assign is followed through calls, if every place
// where it can change is in plain sight: those functions, and their callers in turn, stand at the
// top level and are only ever called by name.

// maxFollowed is how many globals of a module are followed.
const maxFollowed = 16

// Effects is what a def of the top level does with the followed globals, its callees included.
type Effects struct {
	Uses    []*scope.Symbol // read or assigned
	assigns []*scope.Symbol
}

// globalUse is what one def, or the rest of the module, does with one global.
type globalUse struct {
	by      *syntax.FunctionDef // nil at the top level
	assigns bool
	hidden  bool // it is not known when this happens; for a function, that it is called
}

// EffectsOf returns what a def does with the followed globals, or nil for nothing.
func (m *Module) EffectsOf(def *syntax.FunctionDef) *Effects { return m.effects[def] }

// IsFollowed reports whether flow tells the type of a global even though functions assign it.
func (m *Module) IsFollowed(symbol *scope.Symbol) bool { return slices.Contains(m.followed, symbol) }

// GlobalsAt returns the keys of Effects.Uses: the callee's at a call, and the def's own at one of
// its Results.
func (g *Graph) GlobalsAt(node syntax.Node) []Key { return g.globals[node] }

func (m *Module) followGlobals() {
	var uses map[*scope.Symbol][]globalUse
	for _, symbol := range m.Scopes.Module.Symbols {
		if !symbol.BoundRemotely || len(m.followed) == maxFollowed || slices.ContainsFunc(symbol.Bindings, isDeclaration) {
			continue
		}
		if uses == nil {
			uses, m.effects = m.globalUses(), map[*syntax.FunctionDef]*Effects{}
		}
		assigning, inSight := m.callersOf(uses, slices.DeleteFunc(slices.Clone(uses[symbol]), func(use globalUse) bool { return !use.assigns }))
		if !inSight {
			continue
		}
		m.followed = append(m.followed, symbol)
		using, _ := m.callersOf(uses, uses[symbol])
		for def := range using {
			if m.effects[def] == nil {
				m.effects[def] = &Effects{}
			}
			effects := m.effects[def]
			if effects.Uses = append(effects.Uses, symbol); assigning[def] {
				effects.assigns = append(effects.assigns, symbol)
			}
		}
	}
}

func isDeclaration(node syntax.Node) bool {
	switch node.(type) {
	case *syntax.AnnAssign, *syntax.FunctionDef, *syntax.ClassDef, *syntax.Import, *syntax.ImportFrom, *syntax.Delete:
		return true
	}
	return false
}

// callersOf returns the defs that lead to some uses by direct calls, and whether nothing else does.
func (m *Module) callersOf(all map[*scope.Symbol][]globalUse, uses []globalUse) (defs map[*syntax.FunctionDef]bool, inSight bool) {
	defs, inSight = map[*syntax.FunctionDef]bool{}, true
	for waiting := slices.Clone(uses); len(waiting) > 0; waiting = waiting[1:] {
		if use := waiting[0]; use.hidden {
			inSight = false
		} else if use.by != nil && !defs[use.by] {
			defs[use.by], waiting = true, append(waiting, all[m.Scopes.SymbolOf(use.by.Name)]...)
		}
	}
	return defs, inSight
}

// globalUses lists the uses of each global.
func (m *Module) globalUses() map[*scope.Symbol][]globalUse {
	uses := map[*scope.Symbol][]globalUse{}
	var walk func(root syntax.Node, use globalUse)
	walk = func(root syntax.Node, use globalUse) {
		var callee syntax.Expr
		syntax.Inspect(root, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.FunctionDef, *syntax.ClassDef, *syntax.Lambda, *syntax.Comprehension, *syntax.Try:
				// A finally block runs after the return statement that it follows.
				if try, ok := node.(*syntax.Try); !use.hidden && (!ok || len(try.Finally) > 0) {
					walk(node, globalUse{by: use.by, hidden: true})
					return false
				}
			case *syntax.Call:
				callee = node.Func
			case *syntax.Name:
				if symbol := m.Scopes.SymbolOf(node); symbol != nil && symbol.Scope == m.Scopes.Module {
					escapes := m.plainDef(symbol) != nil && callee != syntax.Expr(node)
					uses[symbol] = append(uses[symbol], globalUse{use.by, node.Ctx != syntax.Load, use.hidden || escapes})
				}
			}
			return true
		})
	}
	for _, statement := range m.Tree.Body {
		if def, ok := statement.(*syntax.FunctionDef); ok && m.plainDef(m.Scopes.SymbolOf(def.Name)) == def {
			for _, param := range def.Params {
				walk(param, globalUse{hidden: true})
			}
			for _, inner := range def.Body {
				walk(inner, globalUse{by: def})
			}
		} else {
			walk(statement, globalUse{})
		}
	}
	return uses
}

// plainDef returns the def that a name always means, if a call of it runs its body there and then.
func (m *Module) plainDef(symbol *scope.Symbol) *syntax.FunctionDef {
	if symbol == nil || len(symbol.Bindings) != 1 {
		return nil
	}
	if def, ok := symbol.Bindings[0].(*syntax.FunctionDef); ok && len(def.Decorators) == 0 && !def.Async && !m.Scopes.ScopeOf(def).Yields {
		return def
	}
	return nil
}

// enterGlobals gives the globals that a def uses the values that its caller left.
func (b *binder) enterGlobals(def *syntax.FunctionDef) {
	if b.effects = b.module.effects[def]; b.effects != nil {
		for i, symbol := range b.effects.Uses {
			b.set(b.variable(symbol), b.add(Binding{Kind: Inherit, Index: int32(i)}))
		}
	}
}

// noteGlobals keeps the keys that some globals have at a node.
func (b *binder) noteGlobals(node syntax.Node, effects *Effects) {
	if effects == nil {
		return
	}
	if b.globals == nil {
		b.globals = map[syntax.Node][]Key{}
	}
	for _, symbol := range effects.Uses {
		b.globals[node] = append(b.globals[node], b.flow.get(b.variable(symbol)))
	}
}

// passGlobals hands the followed globals to a callee, and takes back those that it assigns.
func (b *binder) passGlobals(call *syntax.Call) {
	name, ok := call.Func.(*syntax.Name)
	if !ok || len(b.module.effects) == 0 || len(b.lambdas) > 0 {
		return
	}
	effects := b.module.effects[b.module.plainDef(b.module.Scopes.SymbolOf(name))]
	if effects == nil {
		return
	}
	b.noteGlobals(call, effects)
	for i, symbol := range effects.Uses {
		if slices.Contains(effects.assigns, symbol) {
			b.rebind(b.variable(symbol), Declared) // for a handler, since the callee may stop anywhere
			b.rebind(b.variable(symbol), b.add(Binding{Kind: AfterCall, Node: call, Index: int32(i)}))
		}
	}
}
