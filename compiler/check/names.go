package check

import (
	"maps"
	"slices"
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// variable is what is known of a symbol apart from flow.
type variable struct {
	declaration binding.Key // the Declare or Param that annotates it, or 0
	overall     slot
}

func (c *Checker) variableOf(f *frame, symbol *scope.Symbol) *variable {
	c.prepare(f)
	own := symbol.Scope == f.graph.Scope && symbol.Index >= 0
	var v *variable
	if own {
		v = f.variables[symbol.Index]
	} else {
		v = f.foreign[symbol]
	}
	if v != nil {
		return v
	}
	v = &variable{}
	for _, key := range f.graph.Definitions(symbol) {
		b := &f.graph.Bindings[key]
		if param, ok := b.Node.(*syntax.Param); b.Kind == binding.Declare || ok && param.Annotation != nil {
			v.declaration = key
			break
		}
	}
	switch {
	case own:
		f.variables[symbol.Index] = v
	case f.foreign == nil:
		f.foreign = map[*scope.Symbol]*variable{symbol: v}
	default:
		f.foreign[symbol] = v
	}
	return v
}

// declarationOf returns a variable's annotation. Its type is nil if it has none, or a bare Final.
func (c *Checker) declarationOf(f *frame, symbol *scope.Symbol) annotation {
	key := c.variableOf(f, symbol).declaration
	if key == 0 {
		return annotation{}
	}
	b := &f.graph.Bindings[key]
	if b.Kind == binding.Param {
		return annotation{Type: c.answer(f, key)}
	}
	return c.variableAnnotation(f, b.Scope, b.Node.(*syntax.AnnAssign))
}

// variableType returns the type of a variable wherever flow does not narrow it.
func (c *Checker) variableType(f *frame, symbol *scope.Symbol) types.Type {
	at := &c.variableOf(f, symbol).overall
	t := c.known(at)
	if t == nil {
		outer := c.enter(f, symbol.Scope)
		t = c.solve(at, func() types.Type { return c.overallType(f, symbol) })
		c.leave(outer)
	}
	if symbol.BoundRemotely {
		return c.withRemoteValues(f, symbol, t)
	}
	return t
}

func (c *Checker) overallType(f *frame, symbol *scope.Symbol) types.Type {
	declared := c.declarationOf(f, symbol)
	if declared.Type != nil {
		return declared.Type
	}
	keys := f.graph.Definitions(symbol)
	var all types.Joiner
	for i, key := range keys {
		b := &f.graph.Bindings[key]
		if b.Kind == binding.Declare || b.Kind == binding.Function && i+1 < len(keys) && c.supersedes(f, keys[i+1], key) {
			continue
		}
		t := c.answer(f, key)
		if b.Kind != binding.Assign && b.Kind != binding.Param && symbol.Scope.Kind == scope.Module && isTypeDefinition(t) {
			return t // the rest are stand-ins for older or missing modules
		}
		if !declared.is(finalQualifier) && !isConstantName(symbol, keys) {
			t = types.Widen(t)
		}
		all.Add(t)
	}
	if len(keys) == 0 && !symbol.BoundRemotely || len(keys) == 1 && f.graph.Bindings[keys[0]].Kind == binding.Declare {
		return types.Unknown
	}
	if len(keys) > 1 {
		return types.Loosen(c.simplify(all.Type()))
	}
	return all.Type()
}

// isConstantName reports whether a module's variable is bound once, so its literal value holds.
func isConstantName(symbol *scope.Symbol, keys []binding.Key) bool {
	return len(keys) == 1 && !symbol.BoundRemotely && symbol.Scope.Kind != scope.Class
}

func isTypeDefinition(t types.Type) bool {
	switch t.(type) {
	case *types.ClassObject, *types.Form:
		return true
	}
	return false
}

// supersedes reports whether the def at key later directly follows the one at earlier, as an
// overload or a property's setter does.
func (c *Checker) supersedes(f *frame, later, earlier binding.Key) bool {
	b := &f.graph.Bindings[later]
	return b.Kind == binding.Function && b.From == earlier
}

func (c *Checker) symbolOf(name *syntax.Name) *scope.Symbol {
	if c.quoted {
		return c.scope.Resolve(name.Text)
	}
	return c.module.Scopes.SymbolOf(name)
}

// name returns the type of a variable that is read.
func (c *Checker) name(name *syntax.Name) types.Type {
	symbol := c.symbolOf(name)
	if symbol == nil {
		return c.outerName(name, nil)
	}
	key := binding.Declared
	if !c.quoted {
		key = c.module.KeyOf(name)
	}
	if key == binding.Declared {
		return c.unnarrowedName(name, symbol)
	}
	if key == binding.Unbound || c.frame.graph.Bindings[key].Is(binding.MayBeUnbound) {
		if t := c.possiblyUnbound(name, symbol, key); t != nil {
			return t
		}
	}
	t := c.from(key)
	if c.reporting && c.frame.answers[key].endless && c.infers() {
		c.frame.answers[key].endless = false
		c.errorf(name, diag.UnstableType, "the type of `%s` nests deeper with each turn of the loop", name.Text).
			help("annotate it, with a recursive alias or as in `%s: object`", name.Text)
	}
	switch {
	case t == unnarrowed:
		return c.unnarrowedName(name, symbol)
	case symbol.BoundRemotely && c.frame.graph.Bindings[key].Kind != binding.Narrow:
		if c.infers() && c.module.IsFollowed(symbol) {
			return c.followed(symbol, t, false)
		}
		return c.afterCalls(symbol, t)
	case (c.module.Library || c.module.Foreign) && symbol.Scope.Kind == scope.Module:
		if special := c.specialValue(c.module, symbol.Name); special != nil {
			return special
		}
	}
	return t
}

// possiblyUnbound reports a variable that may have no value. It returns the type to go on with,
// or nil if that is the one that flow gives.
func (c *Checker) possiblyUnbound(name *syntax.Name, symbol *scope.Symbol, key binding.Key) types.Type {
	if symbol.BoundRemotely || c.module.IsStub {
		return c.symbolType(symbol)
	}
	if kind := symbol.Scope.Kind; kind == scope.Class || kind == scope.Module {
		if outer := c.lookupOutside(name.Text, symbol); outer != nil {
			return types.Loosen(types.Join(c.from(key), outer))
		}
	}
	certain := key == binding.Unbound
	if c.reporting && !c.inLambda && !c.declaring && (certain || !c.config.TypesOnly) && c.isUnbound(key, map[binding.Key]bool{}) {
		if certain {
			c.errorf(name, diag.UnboundName, "`%s` is read before it is assigned", name.Text)
		} else {
			c.errorf(name, diag.UnboundName, "`%s` is not assigned on every path that leads here", name.Text).
				help("give it a value before the branches, or in each of them")
		}
	}
	if certain {
		return types.Unknown
	}
	return nil
}

// unnarrowedName returns the type of a variable of which the current graph's flow says nothing.
func (c *Checker) unnarrowedName(name *syntax.Name, symbol *scope.Symbol) types.Type {
	switch symbol.Scope.Kind {
	case scope.Module:
		if c.module.Symbols[symbol.Name] == nil {
			return c.outerName(name, symbol)
		}
	case scope.Function:
		for f := c.frame; f.function != nil; f = f.function.outer {
			if outer := f.function.outer; outer.function != nil && symbol.Scope.Node == syntax.Node(outer.function.def) {
				c.prepare(outer)
				if t := c.answer(outer, outer.graph.Captured(f.function.def, symbol)); t != unnarrowed && t != types.Never {
					return t
				}
			}
		}
	}
	return c.symbolType(symbol)
}

// symbolType returns the type of a variable, in whichever frame has it, apart from flow.
func (c *Checker) symbolType(symbol *scope.Symbol) types.Type {
	switch {
	case symbol.Scope.Kind == scope.TypeParams:
		return c.typeParameter(symbol.Bindings[0].(*syntax.TypeParam), symbol.Scope)
	case symbol.Index < 0:
		return c.classObject(c.classAt(symbol.Scope).Class)
	case symbol.Scope.Kind == scope.Module:
		if special := c.specialValue(c.module, symbol.Name); special != nil {
			return special
		}
	}
	return c.variableType(c.frameOf(symbol.Scope), symbol)
}

// outerName returns the type of a name that the module does not bind where it is read.
func (c *Checker) outerName(name *syntax.Name, skipped *scope.Symbol) types.Type {
	if t := c.lookupOutside(name.Text, skipped); t != nil {
		return t
	}
	isException := strings.HasSuffix(name.Text, "Warning") || strings.HasSuffix(name.Text, "ExceptionGroup")
	switch {
	case name.Text == "":
	case dynamicFunctions["builtins."+name.Text]:
		return &types.Callable{Rest: types.Any, Result: types.Unknown, Def: &types.Function{Name: name.Text, Known: "builtins." + name.Text}}
	case standardBuiltins[name.Text] || isException:
		c.errorf(name, diag.Unsupported, "the builtin `%s` is not modelled yet", name.Text)
	case c.module.hasOpenStar():
	default:
		found := c.errorf(name, diag.UnboundName, "`%s` is not defined", name.Text).suggest(name.Text, c.visibleNames)
		if strings.HasSuffix(name.Text, "Error") {
			found.fallsBackTo("") // it may be one of Python's that the library lacks
		}
	}
	return types.Unknown
}

// lookupOutside looks for a name among the globals, unless skipped is one, and the builtins.
func (c *Checker) lookupOutside(name string, skipped *scope.Symbol) types.Type {
	m := c.module
	if global := m.Symbols[name]; global != nil && global != skipped {
		return c.symbolType(global)
	}
	if member := m.starred(name); member != nil {
		return member.Type()
	}
	if builtins := c.config.Import("builtins"); builtins != nil && builtins != m.Type && !strings.HasPrefix(name, "__") || name == "__import__" {
		if member := builtins.Source.Member(name); member != nil && !member.Is(types.Hidden) && (name[0] != '_' || name == "__import__") {
			return member.Type()
		}
	}
	switch name {
	case "__qualname__", "__module__":
		if c.scope.Kind == scope.Class {
			return c.builtin(strClass)
		}
	case "__debug__":
		return c.builtin(boolClass)
	case "reveal_type":
		return &types.Form{Special: "typing.reveal_type"}
	}
	return c.moduleAttribute(name)
}

// moduleAttribute returns the type of an attribute that every module has, or nil.
func (c *Checker) moduleAttribute(name string) types.Type {
	switch name {
	case "__name__", "__file__":
		return c.builtin(strClass)
	case "__doc__", "__package__":
		return types.Loosen(types.Join(c.builtin(strClass), types.None))
	case "__path__", "__spec__", "__loader__", "__builtins__", "__dict__", "__annotations__":
		if c.config.TypesOnly {
			return types.Any
		}
	}
	return nil
}

func (c *Checker) visibleNames() []string {
	names := slices.Collect(maps.Keys(standardBuiltins))
	for s := c.scope; s != nil; s = s.Parent {
		for _, symbol := range s.Symbols {
			names = append(names, symbol.Name)
		}
	}
	return names
}

// mangled returns the name under which an attribute written in the current scope is stored.
func (c *Checker) mangled(name string) string { return scope.Mangle(c.scope.Private, name) }
