package binding

import (
	"slices"

	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
)

// OptionalImports holds the places of the imports whose failure a module expects.
type OptionalImports []source.Span

// FindOptionalImports finds those in the body of a try that catches ImportError, and in that handler.
func FindOptionalImports(tree *syntax.Module) (found OptionalImports) {
	note := func(statement syntax.Stmt) bool {
		switch statement.(type) {
		case *syntax.Import, *syntax.ImportFrom:
			found = append(found, statement.Range())
		case *syntax.FunctionDef:
			return false
		}
		return true
	}
	WalkStatements(tree.Body, func(statement syntax.Stmt) bool {
		if try, ok := statement.(*syntax.Try); ok {
			if at := slices.IndexFunc(try.Handlers, catchesImportError); at >= 0 {
				WalkStatements(slices.Concat(try.Body, try.Handlers[at].Body), note)
			}
		}
		return true
	})
	return found
}

// Has reports whether a place lies in one of the imports.
func (o OptionalImports) Has(at source.Span) bool {
	return slices.ContainsFunc(o, func(span source.Span) bool { return span.Holds(at) })
}

func catchesImportError(handler *syntax.ExceptHandler) bool {
	caught, isDisplay := Elements(handler.Type)
	if !isDisplay {
		caught = []syntax.Expr{handler.Type}
	}
	return slices.ContainsFunc(caught, func(e syntax.Expr) bool {
		name, ok := e.(*syntax.Name)
		return ok && (name.Text == "ImportError" || name.Text == "ModuleNotFoundError")
	})
}
