package binding

import (
	"slices"

	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

// Exports is the names that a module offers, as far as they are known without types.
type Exports struct {
	Symbols map[string]*scope.Symbol
	Stars   []*syntax.ImportFrom
	// All is the contents of __all__. OpenAll says that more is added than can be seen here.
	All             []string
	HasAll, OpenAll bool
}

func (m *Module) collectExports() {
	symbols := m.Scopes.Module.Symbols
	m.Symbols = make(map[string]*scope.Symbol, len(symbols))
	for _, symbol := range symbols {
		if symbol.BoundRemotely || len(m.Top.Definitions(symbol)) > 0 {
			m.Symbols[symbol.Name] = symbol
		}
	}
	if m.Symbols["__all__"] != nil && !m.HasAll {
		m.HasAll, m.OpenAll = true, true
	}
}

// noteAll follows a statement of the top level that may set or change __all__.
func (e *Exports) noteAll(statement syntax.Stmt) {
	switch s := statement.(type) {
	case *syntax.Assign:
		if isName(s.Targets[0], "__all__") {
			e.All = nil
			e.extendAll(s.Value)
		}
	case *syntax.AnnAssign:
		if isName(s.Target, "__all__") && s.Value != nil {
			e.extendAll(s.Value)
		}
	case *syntax.AugAssign:
		if isName(s.Target, "__all__") {
			e.extendAll(s.Value)
		}
	case *syntax.ExprStmt:
		call, ok := s.Value.(*syntax.Call)
		if !ok || len(call.Args) != 1 {
			return
		}
		if method, ok := call.Func.(*syntax.Attribute); ok && isName(method.Value, "__all__") {
			if name, ok := call.Args[0].(*syntax.StrLit); ok && method.Attr.Text == "remove" {
				e.All = slices.DeleteFunc(e.All, func(listed string) bool { return listed == name.Value })
			} else {
				e.extendAll(call.Args[0])
			}
		}
	}
}

func (e *Exports) extendAll(value syntax.Expr) {
	e.HasAll = true
	if name, ok := value.(*syntax.StrLit); ok {
		e.All = append(e.All, name.Value)
		return
	}
	elements, ok := Elements(value)
	e.OpenAll = e.OpenAll || !ok
	for _, element := range elements {
		e.extendAll(element)
	}
}

func isName(e syntax.Expr, text string) bool {
	name, ok := e.(*syntax.Name)
	return ok && name.Text == text
}

// Elements returns the elements of a tuple or list display.
func Elements(e syntax.Expr) (elements []syntax.Expr, ok bool) {
	switch e := e.(type) {
	case *syntax.Tuple:
		return e.Elts, true
	case *syntax.List:
		return e.Elts, true
	}
	return nil, false
}

// WalkStatements calls visit for each statement in body and in the blocks inside it, but skips
// the blocks of a statement for which visit returns false.
func WalkStatements(body []syntax.Stmt, visit func(syntax.Stmt) bool) {
	for _, statement := range body {
		if !visit(statement) {
			continue
		}
		switch s := statement.(type) {
		case *syntax.FunctionDef:
			WalkStatements(s.Body, visit)
		case *syntax.ClassDef:
			WalkStatements(s.Body, visit)
		case *syntax.With:
			WalkStatements(s.Body, visit)
		case *syntax.For:
			WalkStatements(s.Body, visit)
			WalkStatements(s.Else, visit)
		case *syntax.While:
			WalkStatements(s.Body, visit)
			WalkStatements(s.Else, visit)
		case *syntax.If:
			WalkStatements(s.Body, visit)
			WalkStatements(s.Else, visit)
		case *syntax.Match:
			for _, matchCase := range s.Cases {
				WalkStatements(matchCase.Body, visit)
			}
		case *syntax.Try:
			WalkStatements(s.Body, visit)
			for _, handler := range s.Handlers {
				WalkStatements(handler.Body, visit)
			}
			WalkStatements(s.Else, visit)
			WalkStatements(s.Finally, visit)
		}
	}
}
