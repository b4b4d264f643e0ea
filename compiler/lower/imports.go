package lower

import (
	"slices"
	"strings"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

func (b *builder) importModule(name string) *ir.Value {
	if missing := b.Facts.Absent[name]; missing != "" {
		if parent := ir.PackageOf(missing); parent != "" && !b.isHosted(parent) {
			b.importModule(parent)
		}
		return b.support("refuse_import", b.Str(missing))
	}
	if name != b.Name {
		b.module.Imports = append(b.module.Imports, name)
	}
	module := b.moduleValue(name)
	b.Emit(ir.Import, module)
	return module
}

// isDropped reports whether the library imports a name only for its annotations.
func (b *builder) isDropped(alias *syntax.Alias) bool {
	isReexport := alias.Renamed && alias.Binds.Text == alias.Name.Text
	if !b.Library || isReexport {
		return false
	}
	name := b.qualifiedName(alias.Binds)
	return !b.symbolOf(alias.Binds).Evaluated || strings.HasPrefix(name, nativeModule+".") || !b.isReadWhenRun(alias.Binds)
}

func (b *builder) importStatement(statement *syntax.Import) {
	for _, alias := range statement.Names {
		if b.isDropped(alias) {
			continue
		}
		if b.isHosted(alias.Name.Text) {
			b.storeName(alias.Binds, b.importHosted(alias.Name.Text, !alias.Renamed, alias))
			continue
		}
		module := b.importModule(alias.Name.Text)
		if !alias.Renamed && b.Facts.Absent[alias.Name.Text] == "" {
			top, _, _ := strings.Cut(alias.Name.Text, ".")
			module = b.moduleValue(top)
		}
		b.storeName(alias.Binds, module)
	}
}

func (b *builder) importFrom(statement *syntax.ImportFrom) {
	name := b.absoluteModule(statement)
	if b.isHosted(name) {
		b.importFromHosted(statement, name)
		return
	}
	var module *ir.Value
	for _, alias := range statement.Names {
		if alias.Binds == nil {
			b.support("import_all", b.globals(), b.importModule(name), b.Const(b.offeredNames(statement)))
			return
		}
		if b.isDropped(alias) {
			continue
		}
		if dotted := name + "." + alias.Name.Text; b.isHosted(dotted) {
			b.storeName(alias.Binds, b.importHosted(dotted, false, alias))
			continue
		}
		if module == nil {
			module = b.importModule(name)
		}
		submodule := b.Const(ir.Null)
		if dotted := name + "." + alias.Name.Text; b.IsModule(dotted) {
			b.module.Imports = append(b.module.Imports, dotted)
			submodule = b.moduleValue(dotted)
		}
		b.storeName(alias.Binds, b.Emit(ir.ImportName, module, b.Str(alias.Name.Text), submodule))
	}
}

// offeredNames returns all that a star import may take from a library module, whose own imports are not for others, or else None.
func (l *lowerer) offeredNames(statement *syntax.ImportFrom) *ir.Constant {
	for _, star := range l.Facts.Stars {
		if star.Statement == statement && star.Library {
			return ir.StrTuple(star.Names)
		}
	}
	return ir.None
}

func (l *lowerer) absoluteModule(statement *syntax.ImportFrom) string {
	if statement.Level == 0 {
		return statement.Module.Text
	}
	base := l.Name
	for level := range statement.Level {
		if level > 0 || !l.IsPackage {
			base = ir.PackageOf(base)
		}
	}
	return strings.Trim(base+"."+statement.Module.Text, ".")
}

// qualifiedName returns what a name or attribute certainly refers to, such as "typing.overload"
// or "builtins.property", or else "".
func (l *lowerer) qualifiedName(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.Name:
		if symbol := l.symbolOf(e); symbol != nil {
			return l.importedAs(symbol)
		}
		for _, star := range slices.Backward(l.Facts.Stars) {
			if slices.Contains(star.Names, e.Text) {
				return l.absoluteModule(star.Statement) + "." + e.Text
			}
		}
		return "builtins." + e.Text
	case *syntax.Attribute:
		if base := l.qualifiedName(e.Value); base != "" {
			return base + "." + e.Attr.Text
		}
	}
	return ""
}

func (l *lowerer) importedAs(symbol *scope.Symbol) string {
	name, known := l.imported[symbol]
	if known || len(symbol.Bindings) != 1 {
		return name
	}
	switch statement := symbol.Bindings[0].(type) {
	case *syntax.Import:
		for _, alias := range statement.Names {
			if l.symbolOf(alias.Binds) == symbol {
				if name = alias.Binds.Text; alias.Renamed {
					name = alias.Name.Text
				}
			}
		}
	case *syntax.ImportFrom:
		for _, alias := range statement.Names {
			if alias.Binds != nil && l.symbolOf(alias.Binds) == symbol {
				name = l.absoluteModule(statement) + "." + alias.Name.Text
			}
		}
	case *syntax.ClassDef, *syntax.FunctionDef:
		if l.inBuiltins() && symbol.Scope.Kind == scope.Module {
			name = "builtins." + symbol.Name
		} else if l.Library && symbol.Scope.Kind == scope.Module {
			name = l.Name + "." + symbol.Name
		}
	}
	l.imported[symbol] = name
	return name
}

// isReadWhenRun reports whether a library module reads a variable in code that the lowering keeps.
func (l *lowerer) isReadWhenRun(name *syntax.Name) bool {
	if l.readWhenRun == nil {
		l.readWhenRun = map[*scope.Symbol]bool{}
		for _, statement := range l.Tree.Body {
			l.noteReads(statement)
		}
	}
	return l.readWhenRun[l.symbolOf(name)]
}

func (l *lowerer) noteReads(root syntax.Node) {
	skipped := map[syntax.Node]bool{}
	syntax.Inspect(root, func(node syntax.Node) bool {
		if skipped[node] {
			return false
		}
		switch node := node.(type) {
		case *syntax.Name:
			if node.Ctx == syntax.Load && l.namedConstant(node) == nil {
				l.readWhenRun[l.symbolOf(node)] = true
			}
		case *syntax.FunctionDef:
			skipped[node.Returns] = true
			for _, decorator := range node.Decorators {
				skipped[decorator] = l.isDirective(decorator)
			}
			return !l.isOverload(node)
		case *syntax.ClassDef:
			for _, decorator := range node.Decorators {
				skipped[decorator] = l.isDirective(decorator)
			}
			for _, base := range node.Bases {
				skipped[base] = l.isCheckerOnlyBase(base)
				if subscript, ok := base.(*syntax.Subscript); ok {
					skipped[subscript.Index] = true
				}
			}
		case *syntax.Call:
			if l.isCast(node) {
				skipped[node.Func], skipped[node.Args[0]] = true, true
			}
		case *syntax.Param:
			skipped[node.Annotation] = true
		case *syntax.AnnAssign:
			skipped[node.Annotation] = true
		case *syntax.TypeAlias, *syntax.TypeParam:
			return false
		}
		return true
	})
}
