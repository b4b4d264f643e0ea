// Package lower turns a checked module into IR.
//
// Lowering is total: every construct becomes generic operations that follow Python's data model,
// and the checker's types ride along as hints. It reads nothing of other modules, so a module's
// IR changes only with its own source and the facts about it.
package lower

import (
	"slices"
	"strconv"
	"strings"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
)

// Source is a module that has passed the checker.
type Source struct {
	Name               string
	IsPackage, Library bool
	File               *source.File
	Tree               *syntax.Module
	Scopes             *scope.Info
	Facts              *facts.Module
	IsModule           func(dotted string) bool
	// IsHosted, if set, tells the modules that an embedded interpreter supplies. NeedsInterpreter says that one is imported.
	IsHosted         func(dotted string) bool
	NeedsInterpreter bool
	// Extension says that CPython will import the module, or one that is lowered with it.
	Extension bool
	// Curiosity is that of the modules that are lowered together.
	Curiosity Curiosity
	// ExplainAsserts makes a failed comparison in an assert show its operands, as tests want.
	ExplainAsserts bool
	// Covered, if set, makes the module count its statements' runs, and is told each line that has a counter.
	Covered func(line int)
}

// lowerer is what the functions of one module share.
type lowerer struct {
	Source
	module      *ir.Module
	diagnostics []diag.Diagnostic
	reflection
	callSites
	lineCounters
	frozenSets []ir.Member // see frozenSet

	symbolUses    map[string]int
	staticClasses map[*scope.Symbol]*ir.Constant // by their __class__
	byValue       map[*scope.Symbol]bool
	imported      map[*scope.Symbol]string
	quotedNames   map[*syntax.Name]*scope.Symbol
	readWhenRun   map[*scope.Symbol]bool
	// bound holds the globals that are certainly set wherever the code being lowered runs.
	bound map[*scope.Symbol]bool
}

// The globals that every module has. The runtime sets the first.
var implicitGlobals = []string{"__name__", "__doc__", "__file__", "__package__"}

// Module lowers a module.
func Module(src Source) (*ir.Module, []diag.Diagnostic) {
	if src.Facts == nil {
		src.Facts = &facts.Module{}
	}
	l := &lowerer{
		Source:        src,
		module:        &ir.Module{Name: src.Name, Path: src.File.Path, IsPackage: src.IsPackage, Library: src.Library},
		symbolUses:    map[string]int{},
		staticClasses: map[*scope.Symbol]*ir.Constant{},
		byValue:       map[*scope.Symbol]bool{},
		imported:      map[*scope.Symbol]string{},
		quotedNames:   map[*syntax.Name]*scope.Symbol{},
		bound:         map[*scope.Symbol]bool{},
	}
	l.findReflection()
	l.findCallSites()
	l.declareGlobals()
	if parent := ir.PackageOf(l.Name); parent != "" && l.Library {
		l.module.Imports = append(l.module.Imports, parent)
	}
	if l.Name == "builtins" && l.Library {
		l.module.Imports = append(l.module.Imports, supportModule)
	}
	if l.Extension {
		l.module.Imports = append(l.module.Imports, ir.ExtensionModule)
	}
	l.body()
	slices.Sort(l.module.Imports)
	l.module.Imports = slices.Compact(l.module.Imports)
	return l.module, l.diagnostics
}

func (l *lowerer) declareGlobals() {
	for _, name := range implicitGlobals {
		l.module.Globals = append(l.module.Globals, ir.Global{Name: name})
	}
	for _, symbol := range l.Scopes.Module.Symbols {
		if !slices.Contains(implicitGlobals, symbol.Name) {
			l.module.Globals = append(l.module.Globals, ir.Global{Name: symbol.Name, Fixed: l.isDefinition(symbol)})
		}
	}
}

// isDefinition reports whether only one def or class statement binds a symbol.
func (l *lowerer) isDefinition(symbol *scope.Symbol) bool {
	count := 0
	for _, binding := range symbol.Bindings {
		switch node := binding.(type) {
		case *syntax.FunctionDef:
			if !l.isOverload(node) {
				count++
			}
		case *syntax.ClassDef:
			count++
		default:
			return false
		}
	}
	return count == 1 && !l.opensGlobals
}

func (l *lowerer) body() {
	b := l.newBuilder(&ir.Func{Name: "<module>", QualifiedName: "<module>", Kind: ir.ModuleBody}, l.Scopes.Module)
	b.once, b.line = true, 1
	entry, rest := b.Block, b.Func.NewBlock()
	b.Block = rest
	b.storeGlobal("__doc__", b.Const(l.docstring(l.Tree.Body)))
	if !l.Library {
		b.storeGlobal("__file__", b.Str(l.File.Path))
		if l.IsPackage {
			b.storeGlobal("__package__", b.Str(l.Name))
		} else {
			b.storeGlobal("__package__", b.support("package_of", b.loadGlobal("__name__")))
		}
	}
	b.loadCharacterNames()
	for _, statement := range l.Tree.Body {
		if l.Name == nativeModule {
			break
		}
		b.statement(statement)
		l.noteBound(statement)
	}
	end := b.Block
	b.Block, b.line = entry, 1
	b.startCounting()
	for _, set := range l.frozenSets {
		b.storeGlobal(set.Name, b.newFrozenSet(set.Value))
	}
	b.Goto(rest)
	b.Block = end
	b.finish()
}

// noteBound records the globals that a statement at the top of the module has set for good.
func (l *lowerer) noteBound(statement syntax.Stmt) {
	syntax.Inspect(statement, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FunctionDef:
			l.noteBoundName(node.Name, !l.isOverload(node))
		case *syntax.ClassDef:
			l.noteBoundName(node.Name, true)
		case *syntax.Name:
			l.noteBoundName(node, node.Ctx == syntax.Store)
		case *syntax.Import, *syntax.ImportFrom, *syntax.Alias, *syntax.Assign, *syntax.Tuple:
			return true
		case *syntax.AnnAssign:
			return node.Value != nil
		}
		return false
	})
}

func (l *lowerer) noteBoundName(name *syntax.Name, binds bool) {
	if symbol := l.symbolOf(name); binds && symbol != nil && (len(symbol.Bindings) == 1 || l.isDefinition(symbol)) {
		l.bound[symbol] = true
	}
}

// docstring returns the text that opens a body, or None. The library's stay out of binaries.
func (l *lowerer) docstring(body []syntax.Stmt) *ir.Constant {
	if len(body) > 0 && !l.Library {
		if statement, ok := body[0].(*syntax.ExprStmt); ok {
			if text, ok := statement.Value.(*syntax.StrLit); ok {
				return ir.Str(dedent(text.Value))
			}
		}
	}
	return ir.None
}

// dedent strips a docstring's margin as Python's compiler does.
func dedent(text string) string {
	lines := strings.Split(text, "\n")
	margin := -1
	for i, line := range lines {
		lines[i] = expandTabs(line)
		if rest := strings.TrimLeft(lines[i], " "); i > 0 && rest != "" && (margin < 0 || len(lines[i])-len(rest) < margin) {
			margin = len(lines[i]) - len(rest)
		}
	}
	lines[0] = strings.TrimLeft(lines[0], " ")
	for i := 1; i < len(lines); i++ {
		lines[i] = lines[i][min(max(margin, 0), len(lines[i])):]
	}
	return strings.Join(lines, "\n")
}

func expandTabs(line string) string {
	for {
		before, after, found := strings.Cut(line, "\t")
		if !found {
			return line
		}
		line = before + strings.Repeat(" ", 8-len([]rune(before))%8) + after
	}
}

// newSymbol returns a symbol for a function or class that no other has.
func (l *lowerer) newSymbol(qualifiedName string) string {
	l.symbolUses[qualifiedName]++
	if uses := l.symbolUses[qualifiedName]; uses > 1 {
		qualifiedName += "#" + strconv.Itoa(uses)
	}
	return ir.Qualify(l.Name, qualifiedName)
}

func (l *lowerer) hint(e syntax.Expr) *facts.Hint {
	if id := int(e.NodeID()); id < len(l.Facts.Hints) {
		return l.Facts.Hints[id]
	}
	return nil
}

func (l *lowerer) unsupported(node syntax.Node, what string) {
	l.diagnostics = append(l.diagnostics, diag.New(l.File, node.Range(), diag.Unsupported, "%s is not supported yet", what))
}

// inBuiltins reports whether the module is one of those behind builtins.
func (l *lowerer) inBuiltins() bool { return l.Library && strings.HasPrefix(l.Name, "_builtins.") }
