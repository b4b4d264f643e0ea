package lower

import (
	"slices"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

func (b *builder) globals() *ir.Value { return b.attribute(b.moduleValue(b.Name), "__dict__") }

// namespaceCall lowers a call of a builtin that looks at its caller's variables, or returns nil.
func (b *builder) namespaceCall(name string, e *syntax.Call) *ir.Value {
	if name == "builtins.type" && len(e.Args) == 3 && len(e.Keywords) == 0 && !b.Library && !slices.ContainsFunc(e.Args, isStarred) {
		args := b.exprs(e.Args)
		return b.callWith(b.builtin("type"), args[0], args[1], b.support("in_module", args[2], b.loadGlobal("__name__")))
	}
	if len(e.Args)+len(e.Keywords) > 0 {
		return nil
	}
	switch name {
	case "builtins.globals":
		return b.globals()
	case "builtins.locals", "builtins.vars":
		return b.locals(e)
	case "builtins.dir":
		return b.callWith(b.builtin("sorted"), b.locals(e))
	}
	return nil
}

func (b *builder) locals(e *syntax.Call) *ir.Value {
	if b.scope.Kind != scope.Function {
		b.unsupported(e, "a look at the local variables outside a function's own body")
		return b.none()
	}
	var names []string
	var values []*ir.Value
	for _, symbol := range slices.Concat(b.own.Symbols, b.own.Free) {
		names, values = append(names, symbol.Name), append(values, b.peek(symbol))
	}
	return b.Emit(ir.Namespace, append([]*ir.Value{b.Const(ir.StrTuple(names))}, values...)...)
}

// The names that CPython gives every module, and that compiled code lacks.
var interpreterNames = []string{
	"globals", "locals", "__build_class__", "breakpoint", "help", "copyright", "credits",
	"license", "__spec__", "__loader__", "__builtins__", "__annotate__", "__cached__",
}

// loadUnbound reads a name that the module binds nowhere.
func (b *builder) loadUnbound(name *syntax.Name) *ir.Value {
	switch {
	case slices.Contains(hostedBuiltins, name.Text):
		return b.hostedBuiltin(name)
	case slices.Contains(interpreterNames, name.Text):
		b.unsupported(name, "the interpreter's "+name.Text)
	case b.class != nil && name.Text == "__qualname__":
		return b.Str(b.prefix[:len(b.prefix)-1])
	case b.class != nil && name.Text == "__module__":
		return b.loadGlobal("__name__")
	}
	return b.loadGlobal(b.mangled(name.Text))
}

// refuseRebinding reports an assignment to an attribute that compiled code takes as fixed.
func (b *builder) refuseRebinding(target *syntax.Attribute) {
	if !b.Library && isAttribute(target, "__class__", "__dict__", "__bases__", "__code__", "__defaults__", "__kwdefaults__") {
		b.unsupported(target, "assigning to "+target.Attr.Text)
	}
}
