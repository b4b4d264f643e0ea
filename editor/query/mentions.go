// Package query answers an editor's questions about a place in a checked file.
//
// An interface has no positions, so a definition elsewhere is found by name: a type says which
// module and class hold a member, and that module's tree says where. Offsets are those of the
// analysis that is asked, which each exported function locks.
package query

import (
	"slices"
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/check"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
	"rules_ppy/editor/workspace"
)

// file is an analysis that is locked.
type file struct{ *workspace.Analysis }

// mention is an identifier in the text, with the way to find what it means.
type mention struct {
	syntax.Ident
	scope *scope.Scope
	expr  syntax.Expr // the name or attribute that it ends, or nil
	// quoted says that expr comes from a string, so that the checker has no record of it.
	quoted bool
	// definitions follows an import that renames only if it is told to.
	definitions func(pastRenames bool) []Definition
}

// walker visits the identifiers of a module that some test accepts.
type walker struct {
	file
	accepts func(syntax.Ident) bool
	visit   func(mention)

	scope        *scope.Scope
	inAnnotation bool
	quoted       bool
}

func (f file) eachMention(accepts func(syntax.Ident) bool, visit func(mention)) {
	walker{file: f, accepts: accepts, visit: visit, scope: f.Scopes.Module}.walk(f.Tree)
}

// mentionAt returns the identifier that holds or ends at an offset.
func (f file) mentionAt(offset int32) (found mention, ok bool) {
	f.eachMention(func(id syntax.Ident) bool { return id.Start <= offset && offset <= id.End }, func(m mention) {
		if !ok || m.Start == found.Start {
			found, ok = m, true
		}
	})
	return found, ok
}

func (w walker) offer(id syntax.Ident, expr syntax.Expr, definitions func(bool) []Definition) {
	if id.Text != "" && w.accepts(id) {
		w.visit(mention{id, w.scope, expr, w.quoted, definitions})
	}
}

func (w walker) walk(root syntax.Node) { syntax.Inspect(root, w.node) }

func walkAll[N syntax.Node](w walker, nodes []N) {
	for _, node := range nodes {
		w.walk(node)
	}
}

func (w walker) in(inner *scope.Scope) walker {
	if inner != nil {
		w.scope = inner
	}
	return w
}

func (w walker) annotation(e syntax.Expr) {
	w.inAnnotation = true
	w.walk(e)
}

func (w walker) node(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.Name:
		w.offer(syntax.Ident{Span: n.Span, Text: n.Text}, n, func(pastRenames bool) []Definition {
			return w.nameDefinitions(w.symbolOf(n), n.Text, pastRenames)
		})
	case *syntax.Attribute:
		w.offer(n.Attr, n, func(pastRenames bool) []Definition {
			return w.attributeDefinitions(w.typeOf(n.Value), scope.Mangle(w.scope.Private, n.Attr.Text), pastRenames)
		})
	case *syntax.Call:
		for _, keyword := range n.Keywords {
			w.offer(keyword.Name, nil, func(bool) []Definition { return w.keywordDefinitions(n.Func, keyword.Name.Text) })
		}
	case *syntax.MatchClass:
		for _, name := range n.KeywordNames {
			w.offer(name, nil, func(bool) []Definition { return w.attributeDefinitions(w.typeOf(n.Class), name.Text, false) })
		}
	case *syntax.Global:
		for _, name := range n.Names {
			w.variable(name)
		}
	case *syntax.Import:
		for _, alias := range n.Names {
			w.modulePath(alias.Name, alias.Name.Text)
		}
	case *syntax.ImportFrom:
		origin := w.Origin(n)
		w.modulePath(n.Module, origin)
		for _, alias := range n.Names {
			if alias.Renamed {
				w.offer(alias.Name, nil, func(pastRenames bool) []Definition {
					return w.moduleMember(w.Unit, origin, alias.Name.Text, pastRenames, 0)
				})
			}
		}
	case *syntax.StrLit:
		if span, plain := w.contentOf(n); plain && w.inAnnotation && !w.quoted {
			inner, _, _ := syntax.ParseExpr(w.File, span, 0)
			w.quoted = true
			w.walk(inner)
		}
	case *syntax.Subscript:
		if text := w.File.Text[n.Value.Range().Start:n.Value.Range().End]; w.inAnnotation && strings.HasSuffix(text, "Literal") {
			w.inAnnotation = false
			walkAll(w, []syntax.Expr{n.Value, n.Index})
			return false
		}
	case *syntax.Assign:
		w.listedNames(n.Targets[0], n.Value)
	case *syntax.AugAssign:
		w.listedNames(n.Target, n.Value)
	default:
		return w.declaration(node)
	}
	return true
}

// declaration walks the nodes that have a scope or an annotation, and reports whether a node is none of them.
func (w walker) declaration(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.AnnAssign:
		w.listedNames(n.Target, n.Value)
		w.walk(n.Target)
		w.annotation(n.Annotation)
		w.walk(n.Value)
	case *syntax.TypeAlias:
		w.walk(n.Name)
		walkAll(w, n.TypeParams)
		w.in(w.Scopes.TypeScopeOf(n)).annotation(n.Value)
	case *syntax.FunctionDef:
		walkAll(w, n.Decorators)
		w.walk(n.Name)
		header, body := w.in(w.Scopes.TypeScopeOf(n)), w.in(w.Scopes.ScopeOf(n))
		walkAll(header, n.TypeParams)
		for _, param := range n.Params {
			body.walk(param.Name)
			header.annotation(param.Annotation)
			w.walk(param.Default)
		}
		header.annotation(n.Returns)
		walkAll(body, n.Body)
	case *syntax.ClassDef:
		walkAll(w, n.Decorators)
		w.walk(n.Name)
		walkAll(w, n.TypeParams)
		for _, base := range n.Bases {
			w.in(w.Scopes.TypeScopeOf(n)).annotation(base)
		}
		walkAll(w, n.Keywords)
		walkAll(w.in(w.Scopes.ScopeOf(n)), n.Body)
	default:
		return true
	}
	return false
}

func (w walker) variable(id syntax.Ident) {
	w.offer(id, nil, func(pastRenames bool) []Definition {
		return w.nameDefinitions(w.scope.Resolve(id.Text), id.Text, pastRenames)
	})
}

// modulePath offers each part of a dotted name, which is the end of a module's absolute name.
func (w walker) modulePath(written syntax.Ident, absolute string) {
	if int(written.End-written.Start) != len(written.Text) || !strings.HasSuffix(absolute, written.Text) {
		return
	}
	start := written.Start
	for part := range strings.SplitSeq(written.Text, ".") {
		end := start + int32(len(part))
		w.offer(syntax.Ident{Span: source.Span{Start: start, End: end}, Text: part}, nil, func(bool) []Definition {
			return w.moduleDefinition(w.Unit, absolute[:len(absolute)-int(written.End-end)])
		})
		start = end + 1
	}
}

// listedNames offers the strings of __all__ and __slots__.
func (w walker) listedNames(target, value syntax.Expr) {
	list, ok := target.(*syntax.Name)
	if !ok || list.Text != "__all__" && list.Text != "__slots__" && list.Text != "__match_args__" {
		return
	}
	elements, _ := binding.Elements(value)
	for _, element := range elements {
		if text, ok := element.(*syntax.StrLit); ok {
			span, plain := w.contentOf(text)
			if class, inClass := w.scope.Node.(*syntax.ClassDef); plain && inClass {
				w.offer(syntax.Ident{Span: span, Text: text.Value}, nil, func(bool) []Definition {
					return w.memberDefinitions(w.ClassOf(class), scope.Mangle(w.scope.Private, text.Value))
				})
			} else if plain {
				w.variable(syntax.Ident{Span: span, Text: text.Value})
			}
		}
	}
}

// contentOf returns what lies between a string's quotes, if that is its value.
func (f file) contentOf(text *syntax.StrLit) (source.Span, bool) {
	span := source.Span{Start: text.Start + 1, End: text.End - 1}
	return span, span.Start < span.End && f.File.Text[span.Start:span.End] == text.Value
}

func (w walker) symbolOf(name *syntax.Name) *scope.Symbol {
	if w.quoted {
		return w.scope.Resolve(name.Text)
	}
	return w.Scopes.SymbolOf(name)
}

// typeOf returns the type of an expression. Where the check has left none, as in an annotation or
// in code that never runs, it follows names and attributes. It may return nil.
func (w walker) typeOf(e syntax.Expr) types.Type {
	if !w.quoted {
		if t := w.TypeOf(e); t != nil {
			return t
		}
	}
	switch e := e.(type) {
	case *syntax.Name:
		return w.typeOfVariable(w.symbolOf(e), e.Text)
	case *syntax.Attribute:
		if owner := w.typeOf(e.Value); owner != nil {
			return w.AttributeOf(owner, scope.Mangle(w.scope.Private, e.Attr.Text))
		}
	}
	return nil
}

func (f file) typeOfVariable(symbol *scope.Symbol, name string) types.Type {
	switch {
	case symbol == nil:
		if t := f.AttributeOf(f.Type, name); t != nil {
			return t
		}
		return f.AttributeOf(f.Import("builtins"), name)
	case symbol.Scope.Kind == scope.Module:
		return f.AttributeOf(f.Type, symbol.Name)
	case symbol.Scope.Kind == scope.Class:
		if class := f.ClassOf(symbol.Scope.Node.(*syntax.ClassDef)); class != nil && class.Own(symbol.Name) != nil {
			return types.Settle(class.Own(symbol.Name).Type())
		}
	default:
		if first := firstBinding(f.Unit, symbol); first != nil {
			return f.TypeOf(first)
		}
	}
	return nil
}

// firstBinding returns the name by which a variable is first bound, or nil.
func firstBinding(unit *check.Unit, symbol *scope.Symbol) (found *syntax.Name) {
	at := slices.IndexFunc(symbol.Bindings, func(node syntax.Node) bool { _, deletes := node.(*syntax.Delete); return !deletes })
	if at < 0 {
		return nil
	}
	syntax.Inspect(symbol.Bindings[at], func(node syntax.Node) bool {
		if name, ok := node.(*syntax.Name); ok && found == nil && name.Ctx == syntax.Store && unit.Scopes.SymbolOf(name) == symbol {
			found = name
		}
		return found == nil
	})
	return found
}

// at returns a walker that only resolves, in a mention's place.
func (f file) at(m mention) walker { return walker{file: f, scope: m.scope, quoted: m.quoted} }
