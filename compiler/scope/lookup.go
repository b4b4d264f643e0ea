package scope

import (
	"strings"

	"rules_ppy/compiler/syntax"
)

// searchedSymbols is how many symbols a scope may have before a map is faster than a search.
const searchedSymbols = 12

const classCellName = "__class__"

// declaration is a name in a "global" or "nonlocal" statement.
type declaration struct {
	syntax.Ident
	nonlocal bool
	reported bool
}

// Mangle returns what a name written inside the class called private stands for: "__x" in
// class C is "_C__x". Outside any class, private is empty.
func Mangle(private, name string) string {
	if private == "" || !strings.HasPrefix(name, "__") || strings.HasSuffix(name, "__") || strings.Contains(name, ".") {
		return name
	}
	if private = strings.TrimLeft(private, "_"); private == "" {
		return name
	}
	return "_" + private + name
}

// mangle is Mangle for a variable. In the header of a generic class only the type parameters
// are mangled, and by that class's name.
func (s *Scope) mangle(name string) string {
	if name == "" || name[0] != '_' {
		return name
	}
	if mangled, ok := s.mangled[name]; ok {
		return mangled
	}
	return Mangle(s.Private, name)
}

// Lookup returns the scope's own symbol of a name that is already mangled, or nil.
func (s *Scope) Lookup(name string) *Symbol {
	if s.byName != nil {
		return s.byName[name]
	}
	for _, symbol := range s.Symbols {
		if symbol.Name == name {
			return symbol
		}
	}
	return nil
}

// Resolve returns the variable that name would mean if it were written in the scope, or nil if
// the module has none.
func (s *Scope) Resolve(name string) *Symbol {
	symbol, _ := s.resolve(s.mangle(name))
	return symbol
}

// resolve finds a mangled name. If that is the "__class__" of a class, it returns the class too.
func (s *Scope) resolve(name string) (symbol *Symbol, cellOwner *Scope) {
	seesClass, inFunction := true, false
	for ; s.Kind != Module; s = s.Parent {
		if s.Kind == Class && !seesClass {
			if name == classCellName && inFunction {
				return s.ClassCell, s
			}
			continue
		}
		if declared := s.declared[name]; declared == nil {
			if symbol := s.Lookup(name); symbol != nil {
				return symbol, nil
			}
		} else if !declared.nonlocal {
			return s.module().Lookup(name), nil
		}
		seesClass = seesClass && s.Kind == TypeParams
		inFunction = inFunction || s.Kind != Comprehension
	}
	return s.Lookup(name), nil
}

func (s *Scope) module() *Scope {
	for s.Parent != nil {
		s = s.Parent
	}
	return s
}

// captures reports whether the scope has a frame of its own.
func (s *Scope) captures() bool { return s.Kind == Function || s.Kind == Generator }

func (s *Scope) isComprehension() bool { return s.Kind == Comprehension || s.Kind == Generator }
