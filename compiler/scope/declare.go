package scope

import "rules_ppy/compiler/syntax"

func (d *declaration) keyword() string {
	if d.nonlocal {
		return "nonlocal"
	}
	return "global"
}

func (a *analyzer) declare(stmt *syntax.Global) {
	s := a.scope
	if stmt.Nonlocal && s.Kind == Module {
		a.report(stmt, "nonlocal declaration not allowed at module level")
		return
	}
	if s.declared == nil {
		s.declared = map[string]*declaration{}
	}
	for _, ident := range stmt.Names {
		name := s.mangle(ident.Text)
		switch earlier := s.declared[name]; {
		case name == "":
		case earlier == nil:
			s.declared[name] = &declaration{Ident: ident, nonlocal: stmt.Nonlocal}
			a.declarations = append(a.declarations, scopedDeclaration{scopedName{s, name}, s.declared[name]})
		case earlier.nonlocal != stmt.Nonlocal:
			a.report(ident, "name '%s' is nonlocal and global", ident.Text)
		default:
			earlier.Ident = ident // no mention may precede any of them
		}
	}
}

// checkAgainstDeclaration reports a mention that a "global" or "nonlocal" of its scope forbids.
func (a *analyzer) checkAgainstDeclaration(m *mention, name string) {
	s := m.bindingScope()
	d := s.declared[name]
	if d == nil || d.reported {
		return
	}
	precedes, count := m.name.Start < d.Start, len(a.diags)
	switch site := m.site.(type) {
	case *syntax.Import, *syntax.ImportFrom:
	case *syntax.Param:
		a.report(d, "name '%s' is parameter and %s", d.Text, d.keyword())
	case nil:
		if precedes && m.evaluated {
			a.report(d, "name '%s' is used prior to %s declaration", d.Text, d.keyword())
		}
	default:
		if annotated, ok := site.(*syntax.AnnAssign); ok && annotated.Simple && (precedes || s.Kind != Module) {
			a.report(m.name, "annotated name '%s' can't be %s", d.Text, d.keyword())
		} else if precedes && (s == m.scope || s.Kind != Module) {
			a.report(d, "name '%s' is assigned to before %s declaration", d.Text, d.keyword())
		}
	}
	d.reported = len(a.diags) > count
}

func (a *analyzer) checkNonlocal(d scopedDeclaration) {
	switch symbol := a.resolve(d.scope, d.name); {
	case d.reported:
	case symbol == nil || symbol.Scope.Kind == Module:
		a.report(d, "no binding for nonlocal '%s' found", d.Text)
	case symbol.Scope.Kind == TypeParams:
		a.report(d, "nonlocal binding not allowed for type parameter '%s'", d.Text)
	default:
		a.capture(d.scope, symbol)
	}
}

// futureImportsEnd returns where the docstring and the __future__ imports that open a module end.
func futureImportsEnd(tree *syntax.Module) (end int32) {
	for i, stmt := range tree.Body {
		switch s := stmt.(type) {
		case *syntax.ExprStmt:
			if _, isString := s.Value.(*syntax.StrLit); !isString || i > 0 {
				return end
			}
		case *syntax.ImportFrom:
			if !isFutureImport(s) {
				return end
			}
		default:
			return end
		}
		end = stmt.Range().End
	}
	return end
}

func isFutureImport(stmt *syntax.ImportFrom) bool {
	return stmt.Level == 0 && stmt.Module.Text == "__future__"
}

func (a *analyzer) checkFutureImport(stmt *syntax.ImportFrom) {
	if stmt.End > a.futureEnd {
		a.report(stmt, "from __future__ imports must occur at the beginning of the file")
		return
	}
	for _, alias := range stmt.Names {
		switch alias.Name.Text {
		case "annotations", "absolute_import", "division", "generator_stop", "generators",
			"nested_scopes", "print_function", "unicode_literals", "with_statement":
		case "barry_as_FLUFL":
			a.report(alias, "future feature barry_as_FLUFL is not supported")
		default:
			a.report(alias, "future feature %s is not defined", alias.Name.Text)
		}
	}
}

func (a *analyzer) imports(stmt syntax.Stmt, aliases []*syntax.Alias) {
	for _, alias := range aliases {
		a.bind(alias.Binds, stmt)
		if alias.Binds == nil && a.scope.Kind != Module {
			a.report(alias, "import * only allowed at module level")
		}
	}
}
