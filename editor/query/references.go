package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/editor/workspace"
	"rules_ppy/project"
)

// Reference is one mention of something.
type Reference struct {
	File         *source.File
	Span         source.Span
	IsDefinition bool
}

// place identifies a definition.
type place struct {
	path  string
	start int32
}

// candidate is a mention with the right spelling.
type candidate struct {
	Reference
	means   []place
	foreign bool // it overrides, or is, something that the project does not own
	clashes bool // the new name already means something there
}

// search finds the mentions of one thing.
type search struct {
	name, newName string
	wanted        map[place]bool
	isLocal       bool
	isModule      bool
	candidates    []candidate
}

func startSearch(a *workspace.Analysis, offset int32, newName string) *search {
	a.Lock()
	defer a.Unlock()
	m, ok := file{a}.mentionAt(offset)
	if !ok {
		return nil
	}
	s := &search{name: m.Text, newName: newName, wanted: map[place]bool{}}
	for _, at := range s.consider(file{a}, m).means {
		s.wanted[at] = true
	}
	for _, d := range m.definitions(false) {
		_, s.isModule = d.node.(*syntax.Module)
	}
	if name, ok := m.expr.(*syntax.Name); ok && !m.quoted {
		if symbol := a.Scopes.SymbolOf(name); symbol != nil && symbol.Scope.Kind > scope.Class && len(symbol.Bindings) > 0 {
			switch symbol.Bindings[0].(type) {
			case *syntax.Param, *syntax.Import, *syntax.ImportFrom:
			default:
				s.isLocal = true
			}
		}
	}
	return s
}

func (s *search) consider(f file, m mention) candidate {
	c := candidate{Reference: Reference{File: f.File, Span: m.Span}}
	for _, d := range m.definitions(false) {
		editable := f.IsEditable(d.Unit)
		// Two methods are not the same because both override one of the library's.
		if c.foreign = c.foreign || !editable; editable || !d.overridden {
			c.means = append(c.means, place{d.Unit.File.Path, d.Span.Start})
		}
		c.IsDefinition = c.IsDefinition || d.Unit.File.Path == f.File.Path && d.Span == m.Span
	}
	if s.newName != "" {
		c.clashes = f.clashes(m, s.newName)
	}
	return c
}

// clashes reports whether a name already means something where a mention stands.
func (f file) clashes(m mention, name string) bool {
	switch e := m.expr.(type) {
	case *syntax.Attribute:
		return f.attributeDefinitions(f.at(m).typeOf(e.Value), name, false) != nil
	case *syntax.Name:
		if class, ok := m.scope.Node.(*syntax.ClassDef); ok && e.Ctx == syntax.Store && m.scope.Kind == scope.Class {
			return f.memberDefinitions(f.ClassOf(class), name) != nil
		}
		inner := m.scope
		if !m.quoted {
			inner = f.scopeAt(m.End)
		}
		if symbol := inner.Resolve(name); symbol != nil {
			return true
		}
		usesBuiltin := false
		f.eachMention(func(id syntax.Ident) bool { return id.Text == name }, func(other mention) {
			variable, ok := other.expr.(*syntax.Name)
			usesBuiltin = usesBuiltin || ok && f.at(other).symbolOf(variable) == nil
		})
		return usesBuiltin
	}
	return false
}

func (s *search) scan(a *workspace.Analysis) {
	a.Lock()
	defer a.Unlock()
	seen := map[source.Span]bool{}
	file{a}.eachMention(func(id syntax.Ident) bool { return id.Text == s.name }, func(m mention) {
		if !seen[m.Span] {
			seen[m.Span], s.candidates = true, append(s.candidates, s.consider(file{a}, m))
		}
	})
}

// matches returns the candidates that mean what is wanted. A member is one with those that it
// overrides, and with the members of its name in a union, so the wanted set grows as it is used.
func (s *search) matches() (found []candidate) {
	isWanted := func(at place) bool { return s.wanted[at] }
	for size := -1; size != len(s.wanted); {
		size, found = len(s.wanted), nil
		for _, c := range s.candidates {
			if slices.ContainsFunc(c.means, isWanted) {
				found = append(found, c)
				for _, at := range c.means {
					s.wanted[at] = true
				}
			}
		}
	}
	return found
}

func (s *search) run(ctx context.Context, a *workspace.Analysis) ([]candidate, error) {
	s.scan(a)
	if s.isLocal {
		return s.matches(), nil
	}
	for _, other := range a.Workspace().Files() {
		if other.Path != a.File.Path && strings.Contains(other.Text, s.name) {
			analysis, err := a.Workspace().Analyze(ctx, other.Path, nil)
			if err != nil {
				return nil, err
			}
			s.scan(analysis)
		}
	}
	return s.matches(), nil
}

func referencesOf(found []candidate) (all []Reference) {
	for _, c := range found {
		all = append(all, c.Reference)
	}
	return all
}

// References returns the project's mentions of what is named at an offset of a current analysis.
func References(ctx context.Context, a *workspace.Analysis, offset int32) ([]Reference, error) {
	s := startSearch(a, offset, "")
	if s == nil {
		return nil, nil
	}
	found, err := s.run(ctx, a)
	return referencesOf(found), err
}

// Highlights is References within one file.
func Highlights(a *workspace.Analysis, offset int32) []Reference {
	s := startSearch(a, offset, "")
	if s == nil {
		return nil
	}
	s.scan(a)
	return referencesOf(s.matches())
}

// Rename returns the places that must get a new name, or says why the name cannot change.
func Rename(ctx context.Context, a *workspace.Analysis, offset int32, newName string) ([]Reference, error) {
	s := startSearch(a, offset, newName)
	switch {
	case !project.IsIdentifier(newName):
		return nil, fmt.Errorf("%q is no identifier", newName)
	case s == nil || len(s.wanted) == 0:
		return nil, errors.New("nothing here has a known definition")
	case s.isModule:
		return nil, errors.New("a module is renamed by renaming its file")
	case s.name == newName:
		return nil, nil
	}
	found, err := s.run(ctx, a)
	for _, c := range found {
		if c.foreign {
			return nil, fmt.Errorf("`%s` is defined outside the project, or overrides something that is", s.name)
		}
		if c.clashes {
			return nil, fmt.Errorf("`%s` already means something at %s:%d", newName, c.File.Path, c.File.Line(c.Span.Start))
		}
	}
	return referencesOf(found), err
}
