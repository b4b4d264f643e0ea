package lower

import (
	"io/fs"
	"slices"
	"strings"

	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/toolchain"
)

// hostedBuiltins are those that only an interpreter can run.
var hostedBuiltins = []string{"eval", "exec", "compile", "__import__"}

// RunsText reports whether a module calls eval or its like, and so needs an interpreter.
func RunsText(tree *syntax.Module, scopes *scope.Info) (runs bool) {
	inspectAll(tree, func(node syntax.Node) {
		call, isCall := node.(*syntax.Call)
		if !isCall {
			return
		}
		name, isName := call.Func.(*syntax.Name)
		runs = runs || isName && slices.Contains(hostedBuiltins, name.Text) && scopes.SymbolOf(name) == nil
	})
	return runs
}

// bridge gives the module through which code reaches the interpreter, and records why it does.
func (b *builder) bridge(reason string, at syntax.Node) *ir.Value {
	b.module.Hosted = append(b.module.Hosted, ir.Need{What: reason, Start: int(at.Range().Start), End: int(at.Range().End)})
	return b.importModule(ir.BridgeModule)
}

func (l *lowerer) isHosted(module string) bool { return l.IsHosted != nil && l.IsHosted(module) }

// importHosted gives a module of the interpreter, or the package at the top of its name.
func (b *builder) importHosted(name string, givesTop bool, at syntax.Node) *ir.Value {
	if !b.NeedsInterpreter { // the import is under TYPE_CHECKING
		return b.none()
	}
	return b.callMethod(b.bridge(name, at), "import_module", b.Str(name), b.Const(ir.Bool(givesTop)))
}

func (b *builder) importFromHosted(statement *syntax.ImportFrom, name string) {
	module := b.importHosted(name, false, statement)
	for _, alias := range statement.Names {
		switch {
		case alias.Binds == nil:
			b.support("import_all", b.globals(), module)
		case b.NeedsInterpreter:
			b.storeName(alias.Binds, b.callMethod(b.moduleValue(ir.BridgeModule), "import_name", b.Str(name), b.Str(alias.Name.Text)))
		}
	}
}

// hostedBuiltin gives one of hostedBuiltins, which sees the variables around the place where it is named.
func (b *builder) hostedBuiltin(name *syntax.Name) *ir.Value {
	return b.callMethod(b.bridge(name.Text, name), "interpreter_builtin", b.Str(name.Text), b.loadGlobal("__name__"), b.visibleLocals())
}

// mayBeProxy reports whether a call's one argument may be a list or dict that stays in the interpreter.
func (b *builder) mayBeProxy(e *syntax.Call) bool {
	if !b.Curiosity.interpreter || len(e.Args) != 1 || !hasPlainArguments(e) {
		return false
	}
	return b.hint(e.Args[0]) == nil || b.hasClass(e.Args[0], "", "builtins:object", "builtins:list", "builtins:dict")
}

// readsCallersVariables reports whether a call may be one of pandas's query and eval, whose text names variables.
func (b *builder) readsCallersVariables(e *syntax.Call) bool {
	if !b.NeedsInterpreter || !isAttribute(e.Func, "query", "eval") || len(e.Args) == 0 || isStarred(e.Args[0]) {
		return false
	}
	hint := b.hint(e.Args[0])
	return hint == nil || hint.Class == "builtins:str"
}

func (b *builder) callSeeingVariables(e *syntax.Call) *ir.Value {
	callee := b.callMethod(b.importModule(ir.BridgeModule), "seeing_variables", b.expr(e.Func), b.loadGlobal("__name__"), b.visibleLocals())
	positional, keywords := b.spreadArguments(callee, e)
	return b.op(ir.Apply, callee, positional, keywords)
}

// visibleLocals gives a dict of the variables in reach that are no globals, or None at the top of a module.
func (b *builder) visibleLocals() *ir.Value {
	if b.scope.Kind == scope.Module {
		return b.none()
	}
	var names []string
	var values []*ir.Value
	symbols := slices.Clone(b.own.Free)
	for s := b.scope; s != nil && s.Kind != scope.Module && s != b.own.Parent; s = s.Parent {
		symbols = append(slices.Clone(s.Symbols), symbols...)
	}
	for _, symbol := range symbols {
		if !slices.Contains(names, symbol.Name) {
			names, values = append(names, symbol.Name), append(values, b.peek(symbol))
		}
	}
	return b.Emit(ir.Namespace, append([]*ir.Value{b.Const(ir.StrTuple(names))}, values...)...)
}

// importModuleCall lowers importlib.import_module of a constant name. For any other it gives nil,
// having brought in the interpreter, on which the library's function then falls back.
func (b *builder) importModuleCall(e *syntax.Call) *ir.Value {
	if len(e.Args) == 0 || b.Library {
		return nil
	}
	name, isConstant := e.Args[0].(*syntax.StrLit)
	switch {
	case isConstant && len(e.Args)+len(e.Keywords) == 1 && b.IsModule(name.Value):
		return b.importModule(name.Value)
	case !isConstant || !strings.HasPrefix(name.Value, ".") && !b.IsModule(name.Value):
		b.bridge(ir.ComputedImport, e)
	}
	return nil
}

// hasHostedDecorator reports whether a class goes to a decorator that may add to it what compiled classes cannot gain.
func (l *lowerer) hasHostedDecorator(s *syntax.ClassDef, record *facts.Record) bool {
	if len(s.Bases)+len(s.Keywords) > 0 || record != nil && record.Kind != facts.Dataclass {
		return false
	}
	return slices.ContainsFunc(s.Decorators, func(decorator syntax.Expr) bool {
		top, _, _ := strings.Cut(l.decoratorName(decorator), ".")
		return l.NeedsInterpreter && top != "" && top != "typing_extensions" && l.isHosted(top)
	})
}

// interpreterSources returns the name and text of each file of the bridge that runs on the interpreter.
func interpreterSources() *ir.Constant {
	all := &ir.Constant{Kind: ir.TupleConst}
	files, _ := fs.Glob(toolchain.Interpreter, "*.py")
	for _, file := range files {
		text, err := fs.ReadFile(toolchain.Interpreter, file)
		if err != nil {
			panic(err)
		}
		all.Items = append(all.Items, ir.StrTuple([]string{strings.TrimSuffix(file, ".py"), string(text)}))
	}
	return all
}
