// Package subset reports the valid Python that PPy leaves out: code that looks at or changes the
// program while it runs, and decorators and classes whose effect cannot be known beforehand.
//
// It judges by what names refer to, which the checker has worked out, never by their spelling.
package subset

import (
	"slices"
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// Module is a checked module.
type Module struct {
	File   *source.File
	Tree   *syntax.Module
	Scopes *scope.Info
	// TypeOf returns the type of an expression, or nil if it is in code that never runs.
	TypeOf func(syntax.Expr) types.Type
	// DefOf returns the def behind a function, or nil if that is not in this module.
	DefOf          func(*types.Function) *syntax.FunctionDef
	Boundaries     []source.Span // where ppy.dynamic applies
	DenyBoundaries bool
	// IsInterpreted reports whether a value that is no union belongs to an embedded interpreter.
	IsInterpreted func(types.Type) bool
	// Vouches reports whether a plugin accepts a value as a decorator, a base or a metaclass.
	Vouches func(at source.Span, role string, t types.Type) bool
}

type judge struct {
	Module
	found []diag.Diagnostic
}

// Check returns the module's breaches of the subset.
func Check(m Module) []diag.Diagnostic {
	j := &judge{Module: m}
	for _, boundary := range m.Boundaries {
		if m.DenyBoundaries {
			j.report(source.Span{Start: boundary.Start, End: boundary.Start + 1}, diag.BoundaryDenied,
				"remove the boundary, or allow boundaries in the project's settings", "`ppy.dynamic` is used, and the settings deny it")
		}
	}

	var looped syntax.Expr
	syntax.Inspect(m.Tree, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ImportFrom:
			if node.Names[0].Binds == nil && node.Names[0].Name.Text == "*" {
				j.report(node, diag.StarImport, "import the names that are used", "a star import hides which names it binds")
			}
		case *syntax.For:
			if looped = node.Iter; j.isParallelRange(looped) {
				j.parallelLoop(node)
			}
		case *syntax.Call:
			if j.call(node); j.isParallelRange(node) && looped != node {
				j.report(node, diag.ParallelMisuse, "use `range` here", "`parallel.range` is only for a `for` statement to loop over")
			}

		case *syntax.Attribute:
			j.attribute(node)
		case *syntax.FunctionDef:
			j.decorators(node.Decorators)
			j.directives(node)
			j.native(node)
		case *syntax.ClassDef:
			j.decorators(node.Decorators)
			j.class(node)
		}
		return true
	})
	return j.found
}

func (j *judge) report(at syntax.Node, code diag.Code, help, format string, args ...any) {
	found := diag.New(j.File, at.Range(), code, format, args...)
	found.Help = help
	j.found = append(j.found, found)
}

// dynamic reports a feature that only a boundary permits.
func (j *judge) dynamic(at syntax.Node, code diag.Code, help, format string, args ...any) {
	start := at.Range().Start
	if !slices.ContainsFunc(j.Boundaries, func(span source.Span) bool { return span.Start <= start && start < span.End }) {
		j.report(at, code, help+", or put it under `ppy.dynamic`", format, args...)
	}
}

func (j *judge) known(e syntax.Expr) string { return types.KnownName(j.TypeOf(e)) }

func hasConstant(call *syntax.Call, index int) bool {
	if index >= len(call.Args) {
		return false
	}
	_, ok := call.Args[index].(*syntax.StrLit)
	return ok
}

func hasClass(t types.Type, known string) bool {
	instance, ok := types.Widen(t).(*types.Instance)
	return ok && instance.Class.Known == known
}

func (j *judge) passesText(call *syntax.Call) bool {
	isText := func(e syntax.Expr) bool { return hasClass(j.TypeOf(e), "builtins.str") }
	return slices.ContainsFunc(call.Args, isText) || slices.ContainsFunc(call.Keywords, func(k *syntax.Keyword) bool { return isText(k.Value) })
}

func (j *judge) call(call *syntax.Call) {
	for _, arg := range call.Args {
		if name, ok := arg.(*syntax.Name); ok && (j.known(arg) == "builtins.eval" || j.known(arg) == "builtins.exec") {
			j.dynamic(arg, diag.DynamicCode, "write the code out", "`%s` runs code that cannot be checked", name.Text)
		}
	}
	known := j.known(call.Func)
	name := known[strings.LastIndexByte(known, '.')+1:]
	switch known {
	case "builtins.eval", "builtins.exec", "builtins.compile":
		j.dynamic(call, diag.DynamicCode, "write the code out", "`%s` runs code that cannot be checked", name)
	case "timeit.timeit", "timeit.repeat", "timeit.Timer":
		if j.passesText(call) {
			j.dynamic(call, diag.DynamicCode, "pass a function", "`%s` is given code as a string, which cannot be checked", name)
		}
	case "builtins.globals", "builtins.locals", "builtins.vars":
		if len(call.Args) == 1 && hasClass(j.TypeOf(call.Args[0]), "argparse.Namespace") {
			return // its attributes are a dict by design
		}
		j.dynamic(call, diag.DynamicNamespace, "keep the values in a dict", "`%s()` reaches variables by computed names", name)
	case "builtins.__import__", "importlib.import_module":
		if !hasConstant(call, 0) {
			j.dynamic(call, diag.DynamicImport, "import the module by name", "the name of the imported module is computed")
		}
	case "builtins.getattr", "builtins.hasattr":
		if !hasConstant(call, 1) {
			j.dynamic(call, diag.DynamicFeature, "keep the values in a dict", "`%s` is given a computed name", name)
		}
	case "builtins.setattr", "builtins.delattr":
		if !hasConstant(call, 1) {
			j.dynamic(call, diag.MonkeyPatch, "keep the values in a dict", "`%s` is given a computed name", name)
		} else {
			j.patch(call, j.TypeOf(call.Args[0]), call.Args[1].(*syntax.StrLit).Value)
		}
	case "builtins.type":
		if len(call.Args) == 3 {
			j.dynamic(call, diag.DynamicClass, "write a class statement", "this class is built while the program runs")
		}
	}
}

func (j *judge) attribute(e *syntax.Attribute) {
	switch {
	case e.Attr.Text == "f_locals" || e.Attr.Text == "f_globals":
		j.dynamic(e, diag.DynamicNamespace, "pass the values as arguments", "`%s` reaches the variables of a frame", e.Attr.Text)
	case e.Ctx != syntax.Load && e.Attr.Text == "__class__":
		j.dynamic(e, diag.MonkeyPatch, "make a new object", "the class of an object is changed")
	case e.Ctx != syntax.Load:
		j.patch(e, j.TypeOf(e.Value), e.Attr.Text)
	}
}

// settings are the library's variables that Python's manual tells programs to assign.
var settings = []string{
	"logging.lastResort", "logging.raiseExceptions", "sys.argv", "tempfile.tempdir", "warnings.formatwarning", "warnings.showwarning",
}

// patch reports a change to a module or class, other than to a variable that it declares.
func (j *judge) patch(at syntax.Node, owner types.Type, name string) {
	const variable = types.Annotated | types.Undeclared
	if self, ok := owner.(*types.TypeVar); ok && self.IsSelf {
		owner = self.Limits().Bound
	}
	switch owner := owner.(type) {
	case *types.Instance:
		member, hook := owner.Class.Lookup(name), owner.Class.Lookup("__setattr__")
		if member != nil && member.Is(types.Method) && member.Owner.Known == "" && !member.Owner.Foreign && types.Signatures(member.Type()) != nil &&
			(hook == nil || hook.Owner.Known == "builtins.object") {
			j.report(at, diag.MonkeyPatch, "keep the function in a field of another name, or derive a class", "the method `%s` is replaced on an object", name)
		}
	case *types.Module:
		if j.Vouches(at.Range(), "loose", owner) {
			return // such libraries keep their settings in variables
		}
		isStream := owner.Name == "sys" && strings.HasPrefix(name, "std")
		isHook := (owner.Name == "sys" || owner.Name == "threading") && strings.HasSuffix(name, "hook")
		if !isStream && !isHook && !slices.Contains(settings, owner.Name+"."+name) {
			j.dynamic(at, diag.MonkeyPatch, "give the module a function that sets it", "`%s` of the module `%s` is changed from outside", name, owner.Name)
		}
	case *types.ClassObject:
		of := owner.Of
		if self, ok := of.(*types.TypeVar); ok {
			of = self.Limits().Bound
		}
		instance, ok := of.(*types.Instance)
		if !ok {
			return
		}
		member := instance.Class.Lookup(name)
		if member == nil {
			member = instance.Class.Lookup(scope.Mangle(instance.Class.Name, name))
		}
		if member == nil || !member.Is(variable|types.EnumMember) {
			j.dynamic(at, diag.MonkeyPatch, "declare it as a variable in the class body, or derive a class", "`%s` of the class `%s` is changed from outside", name, instance.Class.Name)
		}
	}
}

func (j *judge) decorators(decorators []syntax.Expr) {
	for _, decorator := range decorators {
		if !j.isVouched(decorator) {
			j.dynamic(decorator, diag.UnvouchedDecorator, "mark the decorator's own definition with `@ppy.vouch` if it is fully typed, call it by hand",
				"nothing vouches for what this decorator makes of the definition")
		}
	}
}

func (j *judge) isVouched(decorator syntax.Expr) bool {
	if call, ok := decorator.(*syntax.Call); ok {
		if j.known(call.Func) == "functools.partial" && len(call.Args) > 0 {
			return j.isVouched(call.Args[0])
		}
		decorator = call.Func
	}
	t := j.TypeOf(decorator)
	_, isProperty := t.(*types.Property)
	return t == nil || t == types.Unknown || isProperty || types.KnownName(t) != "" || types.DefOf(t).Has(types.Vouched) ||
		j.Vouches(decorator.Range(), "decorator", t)
}

func (j *judge) class(def *syntax.ClassDef) {
	for _, base := range def.Bases {
		switch base := base.(type) {
		case *syntax.Name, *syntax.Attribute:
			if !isComputedClass(j.TypeOf(base)) {
				continue
			}
		case *syntax.Subscript:
			if name, ok := base.Value.(*syntax.Name); !ok || !j.holdsValues(name) {
				continue
			}
		case *syntax.Call:
			if known := j.known(base.Func); known == "collections.namedtuple" || known == "typing.NamedTuple" ||
				j.Vouches(base.Span, "base", j.TypeOf(base.Func)) {
				continue
			}
		}
		j.dynamic(base, diag.DynamicClass, "name the base class", "this base class is computed")
	}
	for _, keyword := range def.Keywords {
		if t := j.TypeOf(keyword.Value); keyword.Name.Text == "metaclass" && t != nil && t != types.Unknown && types.KnownName(t) == "" &&
			!j.Vouches(keyword.Span, "metaclass", t) {
			j.dynamic(keyword, diag.DynamicClass, "use a base class or a function", "a metaclass can make anything of a class")
		}
	}
	for _, statement := range def.Body {
		if !isDeclaration(statement) {
			j.dynamic(statement, diag.DynamicClass, "move it out of the class", "this statement runs in a class body")
		}
		hook, ok := statement.(*syntax.FunctionDef)
		if ok && (hook.Name.Text == "__init_subclass__" || hook.Name.Text == "__set_name__") && slices.ContainsFunc(hook.Body, doesWork) {
			j.dynamic(hook.Name, diag.DynamicClass, "do the work in a function", "`%s` does work while classes are being made", hook.Name.Text)
		}
	}
}

// isComputedClass reports whether a value is one of several classes, or any subclass of one.
func isComputedClass(t types.Type) bool {
	return slices.ContainsFunc(types.Members(t), func(member types.Type) bool {
		object, ok := member.(*types.ClassObject)
		return ok && (!object.Exact || member != t)
	})
}

// holdsValues reports whether a name is assigned a display, so that its subscript is no generic class.
func (j *judge) holdsValues(name *syntax.Name) bool {
	symbol := j.Scopes.SymbolOf(name)
	return symbol != nil && slices.ContainsFunc(symbol.Bindings, func(node syntax.Node) bool {
		var value syntax.Expr
		switch s := node.(type) {
		case *syntax.Assign:
			value = s.Value
		case *syntax.AnnAssign:
			value = s.Value
		}
		_, isSequence := binding.Elements(value)
		_, isDict := value.(*syntax.Dict)
		return isSequence || isDict
	})
}

func isDeclaration(statement syntax.Stmt) bool {
	switch s := statement.(type) {
	case *syntax.FunctionDef, *syntax.ClassDef, *syntax.Assign, *syntax.AnnAssign, *syntax.TypeAlias, *syntax.Pass, *syntax.Import, *syntax.ImportFrom:
		return true
	case *syntax.ExprStmt:
		_, isText := s.Value.(*syntax.StrLit)
		_, isEllipsis := s.Value.(*syntax.EllipsisLit)
		return isText || isEllipsis
	case *syntax.If:
		_, static := binding.StaticTruth(s.Test, "")
		return static && !slices.ContainsFunc(slices.Concat(s.Body, s.Else), func(inner syntax.Stmt) bool { return !isDeclaration(inner) })
	}
	return false
}

// doesWork reports whether a hook's statement does more than pass the call on to super().
func doesWork(statement syntax.Stmt) bool {
	s, ok := statement.(*syntax.ExprStmt)
	if !ok {
		_, isPass := statement.(*syntax.Pass)
		return !isPass
	}
	call, ok := s.Value.(*syntax.Call)
	if !ok {
		return false
	}
	method, ok := call.Func.(*syntax.Attribute)
	return !ok || method.Attr.Text != "__init_subclass__"
}
