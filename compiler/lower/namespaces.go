package lower

import (
	"slices"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

// reflection is what a module does, anywhere in it, to look at its own names and annotations.
type reflection struct {
	// opensGlobals says that a star import or globals() can bind any global.
	opensGlobals bool
	// readsAddresses says that id() can show when any object dies.
	readsAddresses    bool
	readsAnnotations  bool
	quotesAnnotations bool
	// callsDataclass says that dataclass is called on a class, which may be any of the module's.
	callsDataclass bool
}

var annotationReaders = []string{"__annotations__", "__annotate__", "__type_params__", "get_type_hints", "get_annotations"}

func (l *lowerer) findReflection() {
	if l.Library {
		return
	}
	visit := func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ImportFrom:
			for _, alias := range node.Names {
				l.opensGlobals = l.opensGlobals || alias.Binds == nil
				l.readsAnnotations = l.readsAnnotations || slices.Contains(annotationReaders, alias.Name.Text)
				l.quotesAnnotations = l.quotesAnnotations || node.Module.Text == "__future__" && alias.Name.Text == "annotations"
			}
		case *syntax.Attribute:
			l.readsAnnotations = l.readsAnnotations || slices.Contains(annotationReaders, node.Attr.Text)
		case *syntax.Call:
			l.callsDataclass = l.callsDataclass || len(node.Args) > 0 && l.decoratorName(node.Func) == "dataclasses.dataclass"
		case *syntax.StrLit:
			l.readsAnnotations = l.readsAnnotations || node.Value == "__annotations__"
		case *syntax.Name:
			l.readsAddresses = l.readsAddresses || node.Text == "id" && l.symbolOf(node) == nil
			l.opensGlobals = l.opensGlobals || node.Text == "globals" && l.symbolOf(node) == nil
		}
		return true
	}
	for _, statement := range l.Tree.Body {
		syntax.Inspect(statement, visit)
	}
}

func (b *builder) globals() *ir.Value { return b.attribute(b.moduleValue(b.Name), "__dict__") }

// namespaceCall lowers a call of a builtin that looks at its caller's variables, or returns nil.
func (b *builder) namespaceCall(name string, e *syntax.Call) *ir.Value {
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
	"eval", "exec", "compile", "globals", "locals", "__import__", "__build_class__", "breakpoint", "help", "copyright", "credits",
	"license", "__spec__", "__loader__", "__builtins__", "__annotate__", "__cached__",
}

// loadUnbound reads a name that the module binds nowhere.
func (b *builder) loadUnbound(name *syntax.Name) *ir.Value {
	switch {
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
