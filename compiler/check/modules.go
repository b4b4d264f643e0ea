package check

import (
	"maps"
	"slices"
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// moduleNames is the namespace of a module that has source.
type moduleNames struct{ *Module }

func (m moduleNames) Names() []string {
	names := slices.Collect(maps.Keys(m.Symbols))
	if !m.starring {
		m.starring = true
		for _, star := range m.Stars {
			if origin := m.checker.config.Import(m.Origin(star)); origin != nil && origin.Source != nil {
				names = append(names, slices.DeleteFunc(origin.Source.Names(), func(name string) bool { return !isStarred(origin, name) })...)
			}
		}
		m.starring = false
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (m moduleNames) Member(name string) *types.Member {
	if member, known := m.members[name]; known {
		return member
	}
	symbol := m.Symbols[name]
	if symbol == nil {
		return m.starred(name)
	}
	c := m.checker
	member := &types.Member{Name: name, Fixed: c.specialValue(m.Module, name)}
	if form, ok := member.Fixed.(*types.Form); ok {
		form.Definition = func() types.Type { return c.variableType(m.top, symbol) }
	}
	if member.Fixed == nil {
		member.Infer = func() types.Type { return c.variableType(m.top, symbol) }
		member.Flags = m.flagsOf(symbol)
	}
	m.members[name] = member
	return member
}

func (m *Module) flagsOf(symbol *scope.Symbol) types.MemberFlags {
	keys := m.Top.Definitions(symbol)
	if len(keys) == 0 {
		return types.Undeclared
	}
	b := &m.Top.Bindings[keys[0]]
	switch b.Kind {
	case binding.Import:
		alias := importedNames(b.Node)[b.Index]
		isForItself := (m.IsStub || m.Library) && !alias.Renamed || m.IsStub && alias.Binds.Text != alias.Name.Text
		if isForItself && !slices.Contains(m.All, symbol.Name) {
			return types.Imported | types.Hidden
		}
		return types.Imported
	case binding.Declare:
		if mentionsFinal(b.Node.(*syntax.AnnAssign).Annotation) {
			return types.Annotated | types.Final
		}
		return types.Annotated
	case binding.Assign:
		return types.Undeclared
	}
	return 0
}

// mentionsFinal tells a Final annotation by its spelling, which needs no other name to be known.
func mentionsFinal(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Subscript:
		return mentionsFinal(e.Value)
	case *syntax.Attribute:
		return e.Attr.Text == "Final"
	case *syntax.Name:
		return e.Text == "Final"
	}
	return false
}

// starred returns what a star import of the module binds to a name, or nil.
func (m *Module) starred(name string) *types.Member {
	if len(m.Stars) == 0 || m.starring {
		return nil
	}
	m.starring = true
	defer func() { m.starring = false }()
	for _, star := range slices.Backward(m.Stars) {
		if origin := m.checker.config.Import(m.Origin(star)); origin != nil && origin.Source != nil && isStarred(origin, name) {
			if member := origin.Source.Member(name); member != nil && !member.Is(types.Hidden) {
				return member
			}
		}
	}
	return nil
}

// starredNames returns the names that each star import binds, where the module's source tells.
func (m *Module) starredNames() (stars []facts.Star) {
	for _, star := range m.Stars {
		if origin := m.checker.config.Import(m.Origin(star)); origin != nil && origin.Source != nil {
			names := slices.DeleteFunc(origin.Source.Names(), func(name string) bool {
				member := origin.Source.Member(name)
				return !isStarred(origin, name) || member == nil || member.Is(types.Hidden)
			})
			stars = append(stars, facts.Star{Statement: star, Names: names, Library: origin.Library})
		}
	}
	return stars
}

// isStarred reports whether a star import of a module would take a name that it has.
func isStarred(origin *types.Module, name string) bool {
	if names, ok := origin.Source.(moduleNames); ok && names.HasAll && !names.OpenAll {
		return slices.Contains(names.All, name)
	}
	return !strings.HasPrefix(name, "_")
}

// hasOpenStar reports whether a star import of a missing module may have bound any name.
func (m *Module) hasOpenStar() bool {
	return slices.ContainsFunc(m.Stars, func(star *syntax.ImportFrom) bool { return m.checker.config.Import(m.Origin(star)) == nil })
}

func importedNames(statement syntax.Node) []*syntax.Alias {
	if from, ok := statement.(*syntax.ImportFrom); ok {
		return from.Names
	}
	return statement.(*syntax.Import).Names
}

// moduleMember returns the type of an attribute of a module, or nil.
func (c *Checker) moduleMember(module *types.Module, name string) types.Type {
	var member *types.Member
	if module.Source != nil {
		member = module.Source.Member(name)
	}
	if member != nil && !member.Is(types.Hidden) {
		// "from . import x" in a package asks the package for the x that it is defining.
		if t := member.Type(); t != types.Never || !member.Is(types.Imported) {
			if t == types.Dynamic && c.inForeignModule() {
				return types.Unknown
			}
			return t
		}
	}
	if t := c.unmodelledValue(module, name); t != nil {
		return t
	}
	if inner := c.config.Import(module.Name + "." + name); inner != nil {
		return inner
	}
	if c.isLoose(module.Name) && !c.inForeignModule() && c.twinValue(module.Name, name) != nil {
		return types.Unknown
	}
	if t := c.moduleAttribute(name); t != nil || module.Source == nil {
		return t
	}
	if fallback := module.Source.Member("__getattr__"); fallback != nil {
		if signature, ok := fallback.Type().(*types.Callable); ok {
			return signature.Result
		}
	}
	if names, ok := module.Source.(moduleNames); ok && names.hasOpenStar() {
		return types.Unknown
	}
	return nil
}

func (c *Checker) importStep(b *binding.Binding) types.Type {
	alias := importedNames(b.Node)[b.Index]
	var t types.Type
	if from, ok := b.Node.(*syntax.ImportFrom); ok {
		t = c.importFrom(from, alias, b.Index == 0)
	} else if module := c.config.Import(alias.Name.Text); module == nil {
		t = c.missingModule(alias.Name, alias.Name.Text, alias.Name.Text)
	} else if top, _, _ := strings.Cut(alias.Name.Text, "."); alias.Renamed {
		t = module
	} else {
		t = c.config.Import(top)
	}
	if alias.Binds != nil {
		c.record(alias.Binds, t)
	}
	return t
}

func (c *Checker) importFrom(from *syntax.ImportFrom, alias *syntax.Alias, first bool) types.Type {
	name, origin := alias.Name.Text, c.module.Origin(from)
	if origin == "__future__" {
		return types.Unknown
	}
	module := c.config.Import(origin)
	switch {
	case module == nil && first && origin == "":
		c.errorf(from, diag.UnknownModule, "this relative import leads out of the top package")
		return types.Unknown
	case module == nil && first:
		return c.missingModule(from, origin, strings.TrimSuffix(origin+"."+name, ".*"))
	case module == nil || alias.Binds == nil:
		return types.Unknown
	}
	if module == c.module.Type {
		if inner := c.config.Import(origin + "." + name); inner != nil {
			return inner
		}
	}
	t := c.moduleMember(module, name)
	switch {
	case t == nil && module.Source == nil:
		return c.missingModule(alias.Name, origin+"."+name, origin+"."+name)
	case t == nil:
		if t = c.askPlugins(alias.Name, module, name, nil); t != nil {
			return t
		}
		c.missingModuleMember(alias.Name, module, name)
		return types.Unknown
	}
	c.checkDeprecated(alias, t)
	return t
}

func (c *Checker) missingModule(at syntax.Node, name, wanted string) types.Type {
	code, format := diag.UnknownModule, "no module named `%s`"
	if standardModules[topPackage(name)] && !c.config.TypesOnly {
		code, format = diag.Unsupported, "the standard module `%s` is not modelled"
	}
	found := c.errorf(at, code, format, name)
	if found != nil && !c.module.Foreign && c.config.MissingModuleHelp != nil {
		found.Help = c.config.MissingModuleHelp(wanted)
	}
	if found != nil && code == diag.UnknownModule && c.isOptionalImport(at) {
		found.fallsBackTo(diag.LeftToRunTime)
		c.module.noteAbsent(name)
	}
	return types.Unknown
}

func (c *Checker) isOptionalImport(at syntax.Node) bool {
	if c.module.optionalImports == nil {
		c.module.optionalImports = append(binding.OptionalImports{}, binding.FindOptionalImports(c.module.Tree)...)
	}
	return c.module.optionalImports.Has(at.Range())
}

// noteAbsent records which part of a missing module's name is the first that an import cannot find.
func (m *Module) noteAbsent(name string) {
	first := name
	for end := strings.LastIndexByte(first, '.'); end > 0 && m.checker.config.Import(first[:end]) == nil; end = strings.LastIndexByte(first, '.') {
		first = first[:end]
	}
	if m.absent == nil {
		m.absent = map[string]string{}
	}
	m.absent[name] = first
}

func (c *Checker) missingModuleMember(at syntax.Node, module *types.Module, name string) {
	found := c.errorf(at, diag.UnknownAttribute, "module `%s` has no attribute `%s`", module.Name, name)
	if found != nil && !c.isOptionalImport(at) {
		found.fallsBackTo("")
	}
	if module.Source != nil {
		found.suggest(name, module.Source.Names)
	}
	_, hasSource := module.Source.(moduleNames)
	switch {
	case module.Library && !c.config.TypesOnly:
		found.note("if Python has it, it is not modelled yet")
	case !hasSource && strings.HasPrefix(name, "_"):
		found.note("a name that starts with an underscore is private to its target, unless a test embeds it")
	}
}
