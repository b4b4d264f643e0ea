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

// maxImportChain ends the search through imports that lead to each other.
const maxImportChain = 16

// Definition is the place where something is first bound.
type Definition struct {
	Unit *check.Unit
	Span source.Span
	node syntax.Node   // the statement or parameter, or the tree of a module
	all  []syntax.Node // each statement that binds it, as overloads do

	// overridden marks the member of a base class that the one which is meant takes the place of.
	overridden bool
}

// Definitions returns where the identifier at an offset is defined: once, or for each class of a union.
func Definitions(a *workspace.Analysis, offset int32) []Definition {
	a.Lock()
	defer a.Unlock()
	if m, ok := (file{a}).mentionAt(offset); ok {
		return m.meant()
	}
	return nil
}

func (m mention) meant() []Definition {
	return slices.DeleteFunc(m.definitions(true), func(d Definition) bool { return d.overridden })
}

// nameDefinitions finds a variable of the file, or else a name that it takes from elsewhere.
func (f file) nameDefinitions(symbol *scope.Symbol, name string, pastRenames bool) []Definition {
	if symbol == nil {
		if found := f.globalOf(f.Unit, name, pastRenames, 0); found != nil {
			return found
		}
		return f.moduleMember(f.Unit, "builtins", name, pastRenames, 0)
	}
	if def, ok := symbol.Scope.Node.(*syntax.ClassDef); ok && symbol.Scope.Kind == scope.Class {
		if found := f.memberDefinitions(f.ClassOf(def), symbol.Name); found != nil && found[0].Unit == f.Unit {
			return found
		}
	}
	return f.symbolDefinitions(f.Unit, symbol, pastRenames, 0)
}

func (f file) symbolDefinitions(unit *check.Unit, symbol *scope.Symbol, pastRenames bool, depth int) []Definition {
	name := firstBinding(unit, symbol)
	if name == nil {
		return nil
	}
	var found []Definition
	follows := func(alias *syntax.Alias) bool {
		return alias.Binds == name && (pastRenames || !alias.Renamed || alias.Name.Text == name.Text)
	}
	switch statement := symbol.Bindings[0].(type) {
	case *syntax.Import:
		if at := slices.IndexFunc(statement.Names, follows); at >= 0 && statement.Names[at].Renamed {
			found = f.moduleDefinition(unit, statement.Names[at].Name.Text)
		} else if at >= 0 {
			return f.moduleDefinition(unit, name.Text)
		}
	case *syntax.ImportFrom:
		if at := slices.IndexFunc(statement.Names, follows); at >= 0 {
			origin, wanted := unit.Origin(statement), statement.Names[at].Name.Text
			if origin == unit.Name {
				found = f.moduleDefinition(unit, origin+"."+wanted)
			} else {
				found = f.moduleMember(unit, origin, wanted, pastRenames, depth+1)
			}
		}
	}
	if found != nil {
		return found
	}
	return []Definition{{Unit: unit, Span: name.Span, node: symbol.Bindings[0], all: symbol.Bindings}}
}

func (f file) moduleDefinition(importer *check.Unit, name string) []Definition {
	if unit := f.SourceOf(importer, name); unit != nil {
		return []Definition{{Unit: unit, node: unit.Tree}}
	}
	return nil
}

func (f file) moduleMember(importer *check.Unit, module, name string, pastRenames bool, depth int) []Definition {
	if unit := f.SourceOf(importer, module); unit != nil && depth < maxImportChain {
		if found := f.globalOf(unit, name, pastRenames, depth); found != nil {
			return found
		}
	}
	return f.moduleDefinition(importer, module+"."+name)
}

func (f file) globalOf(unit *check.Unit, name string, pastRenames bool, depth int) []Definition {
	if symbol := unit.Symbols[name]; symbol != nil {
		return f.symbolDefinitions(unit, symbol, pastRenames, depth)
	}
	for _, star := range slices.Backward(unit.Stars) {
		// Stars branch, so they use up the chain sooner.
		if found := f.moduleMember(unit, unit.Origin(star), name, pastRenames, depth+maxImportChain/4); found != nil {
			return found
		}
	}
	return nil
}

func (f file) attributeDefinitions(receiver types.Type, name string, pastRenames bool) (found []Definition) {
	if receiver == nil {
		return nil
	}
	if module, ok := receiver.(*types.Module); ok {
		return f.moduleMember(f.Unit, module.Name, name, pastRenames, 0)
	}
	for _, class := range f.ClassesOf(receiver) {
		found = append(found, f.memberDefinitions(class, name)...)
	}
	return found
}

func withAncestors(class *types.Class) []*types.Class {
	all := []*types.Class{class}
	for _, ancestor := range class.Header().MRO {
		all = append(all, ancestor.Class)
	}
	return all
}

// memberDefinitions returns the member of a class, which may be nil, and then those that it overrides.
func (f file) memberDefinitions(class *types.Class, name string) (found []Definition) {
	if class == nil {
		return nil
	}
	for _, owner := range withAncestors(class) {
		if member := owner.Own(name); member == nil && (owner.Record() == nil || owner.Record().Field(name) == nil) {
			continue
		}
		if unit, def := f.classStatement(owner); def != nil {
			for _, one := range f.memberIn(unit, def, name) {
				one.overridden = found != nil
				found = append(found, one)
			}
		}
	}
	return found
}

// classStatement finds a class in the source of its module.
func (f file) classStatement(class *types.Class) (unit *check.Unit, def *syntax.ClassDef) {
	if unit = f.Unit; class.Module != f.Name {
		if unit = f.SourceOf(f.Unit, class.Module); unit == nil {
			return nil, nil
		}
	}
	body := unit.Tree.Body
	for part := range strings.SplitSeq(strings.ReplaceAll(class.QualName, ".<locals>", ""), ".") {
		outer := body
		body, def = nil, nil
		binding.WalkStatements(outer, func(statement syntax.Stmt) bool {
			switch s := statement.(type) {
			case *syntax.ClassDef:
				if s.Name.Text == part && body == nil {
					body, def = s.Body, s
				}
			case *syntax.FunctionDef:
				if s.Name.Text == part && body == nil {
					body = s.Body
				}
			default:
				return true
			}
			return false
		})
	}
	return unit, def
}

// memberIn finds a name that a class body binds, or else the first place where a method assigns it on self.
func (f file) memberIn(unit *check.Unit, class *syntax.ClassDef, name string) (found []Definition) {
	body := unit.Scopes.ScopeOf(class)
	if symbol := body.Lookup(name); symbol != nil {
		return f.symbolDefinitions(unit, symbol, true, 0)
	}
	syntax.Inspect(class, func(node syntax.Node) bool {
		if attribute, ok := node.(*syntax.Attribute); ok && found == nil && attribute.Ctx == syntax.Store && scope.Mangle(body.Private, attribute.Attr.Text) == name {
			if receiver, ok := attribute.Value.(*syntax.Name); ok && isFirstParameter(unit.Scopes.SymbolOf(receiver)) {
				found = []Definition{{Unit: unit, Span: attribute.Attr.Span, node: attribute}}
			}
		}
		return found == nil
	})
	return found
}

func isFirstParameter(symbol *scope.Symbol) bool {
	if symbol == nil || symbol.Index != 0 || len(symbol.Bindings) == 0 {
		return false
	}
	_, ok := symbol.Bindings[0].(*syntax.Param)
	return ok
}

// calleeDefinitions finds what a call runs: a function and those that it overrides, or a class's constructor.
func (w walker) calleeDefinitions(callee syntax.Expr) []Definition {
	if class := types.ClassOf(w.typeOf(callee)); class != nil {
		return slices.DeleteFunc(slices.Concat(w.memberDefinitions(class, "__init__"), w.memberDefinitions(class, "__new__")), func(d Definition) bool { return d.overridden })
	}
	switch callee := callee.(type) {
	case *syntax.Name:
		return w.nameDefinitions(w.symbolOf(callee), callee.Text, true)
	case *syntax.Attribute:
		return w.attributeDefinitions(w.typeOf(callee.Value), scope.Mangle(w.scope.Private, callee.Attr.Text), true)
	}
	return nil
}

// keywordDefinitions finds the parameter, or the field of a record, that a keyword argument names.
func (w walker) keywordDefinitions(callee syntax.Expr, name string) (found []Definition) {
	for _, function := range w.calleeDefinitions(callee) {
		for _, statement := range function.all {
			if def, ok := statement.(*syntax.FunctionDef); ok {
				if at := slices.IndexFunc(def.Params, func(p *syntax.Param) bool { return p.Name.Text == name }); at >= 0 {
					param := def.Params[at]
					found = append(found, Definition{Unit: function.Unit, Span: param.Name.Span, node: param, overridden: function.overridden})
				}
			}
		}
	}
	if class := types.ClassOf(w.typeOf(callee)); found == nil && class != nil && class.Record() != nil {
		return w.memberDefinitions(class, name)
	}
	return found
}

// docstring returns the text that opens a function, class or module, without its indentation.
func (d Definition) docstring() string {
	var body []syntax.Stmt
	switch node := d.node.(type) {
	case *syntax.FunctionDef:
		body = node.Body
	case *syntax.ClassDef:
		body = node.Body
	case *syntax.Module:
		body = node.Body
	}
	if len(body) == 0 {
		return ""
	}
	statement, _ := body[0].(*syntax.ExprStmt)
	if statement == nil {
		return ""
	}
	text, _ := statement.Value.(*syntax.StrLit)
	if text == nil {
		return ""
	}
	indentation := d.Unit.File.Text[d.Unit.File.LineStart(d.Unit.File.Line(text.Start)):text.Start]
	return strings.ToValidUTF8(strings.TrimSpace(strings.ReplaceAll(text.Value, "\n"+indentation, "\n")), "\uFFFD")
}

func docstringOf(definitions []Definition) string {
	for _, d := range definitions {
		if text := d.docstring(); text != "" && (!d.overridden || !d.Unit.Library) {
			return text
		}
	}
	return ""
}
