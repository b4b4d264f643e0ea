package scope

import "rules_ppy/compiler/syntax"

const symbolsPerChunk = 32

// define returns the scope's symbol of a mangled name, after adding it if it is new.
func (a *analyzer) define(s *Scope, name string) (symbol *Symbol, isNew bool) {
	if symbol := s.Lookup(name); symbol != nil {
		return symbol, false
	}
	if len(a.spareSymbols) == 0 {
		a.spareSymbols, a.spareSites = make([]Symbol, symbolsPerChunk), make([]syntax.Node, symbolsPerChunk)
	}
	symbol = &a.spareSymbols[0]
	*symbol = Symbol{Name: name, Scope: s, Index: int32(len(s.Symbols)), Bindings: a.spareSites[:0:1]}
	a.spareSymbols, a.spareSites = a.spareSymbols[1:], a.spareSites[1:]
	if s.Symbols == nil {
		s.Symbols = make([]*Symbol, 0, 4)
	}
	s.Symbols = append(s.Symbols, symbol)
	switch {
	case s.byName != nil:
		s.byName[name] = symbol
	case len(s.Symbols) > searchedSymbols:
		s.byName = make(map[string]*Symbol, 2*len(s.Symbols))
		for _, known := range s.Symbols {
			s.byName[known.Name] = known
		}
	}
	return symbol, true
}

// bindingScope returns the scope whose rules place what m binds: a walrus skips comprehensions.
func (m *mention) bindingScope() *Scope {
	s := m.scope
	if _, isWalrus := m.site.(*syntax.NamedExpr); isWalrus {
		for s.isComprehension() {
			s = s.Parent
		}
	}
	return s
}

// defineSymbols gives each scope the variables that are bound in it.
func (a *analyzer) defineSymbols() {
	for i := range a.mentions {
		m := &a.mentions[i]
		if m.site == nil {
			continue
		}
		s, name := m.bindingScope(), m.scope.mangle(m.name.Text)
		if declared := s.declared[name]; declared != nil {
			if declared.nonlocal {
				continue
			}
			s = a.info.Module
		}
		symbol, isNew := a.define(s, name)
		a.info.symbols[m.name.ID] = symbol
		if !isNew && s.Kind != Module {
			switch m.site.(type) {
			case *syntax.Param:
				a.report(m.name, "duplicate parameter '%s' in function definition", m.name.Text)
			case *syntax.TypeParam:
				a.report(m.name, "duplicate type parameter '%s'", m.name.Text)
			}
		}
	}
	for _, d := range a.declarations {
		if !d.nonlocal {
			a.define(a.info.Module, d.name)
		}
	}
}

func (a *analyzer) resolveMentions() {
	for i := range a.mentions {
		m := &a.mentions[i]
		name := m.scope.mangle(m.name.Text)
		symbol := a.info.symbols[m.name.ID]
		if symbol == nil {
			symbol = a.resolve(m.scope, name)
			a.info.symbols[m.name.ID] = symbol
		}
		if len(a.declarations) > 0 {
			a.checkAgainstDeclaration(m, name)
		}
		if m.site != nil && symbol != nil {
			a.addBinding(m, symbol)
		} else if m.evaluated {
			a.use(m.scope, symbol)
			if name == "super" && m.scope.Kind != Class {
				a.use(m.scope, a.resolve(m.scope, classCellName))
			}
		}
	}
	for _, d := range a.declarations {
		if d.nonlocal {
			a.checkNonlocal(d)
		}
	}
}

// resolve finds a mangled name, and gives a class its cell when that is first needed.
func (a *analyzer) resolve(s *Scope, name string) *Symbol {
	symbol, class := s.resolve(name)
	if symbol == nil && class != nil {
		symbol = &Symbol{Name: name, Scope: class, Index: -1}
		class.ClassCell = symbol
	}
	return symbol
}

func (a *analyzer) use(from *Scope, symbol *Symbol) {
	if symbol != nil {
		symbol.Evaluated = true
		a.capture(from, symbol)
	}
}

func (a *analyzer) addBinding(m *mention, symbol *Symbol) {
	if count := len(symbol.Bindings); count == 0 || symbol.Bindings[count-1] != m.site {
		symbol.Bindings = append(symbol.Bindings, m.site)
	}
	if _, reads := m.site.(*syntax.AugAssign); reads {
		symbol.Evaluated = true
	}
	for s := m.scope; s != symbol.Scope; s = s.Parent {
		if s.Kind != Comprehension {
			symbol.BoundRemotely = true
			a.capture(m.scope, symbol)
			return
		}
	}
}

// capture makes symbol free in each scope that has a frame, between from and the symbol's own.
func (a *analyzer) capture(from *Scope, symbol *Symbol) {
	if symbol.Scope.Kind == Module {
		return
	}
	for s := from; s != symbol.Scope; s = s.Parent {
		if !s.captures() {
			continue
		}
		if a.captured[capture{s, symbol}] {
			return
		}
		if a.captured == nil {
			a.captured = map[capture]bool{}
		}
		a.captured[capture{s, symbol}] = true
		s.Free = append(s.Free, symbol)
		symbol.Captured = true
	}
}
