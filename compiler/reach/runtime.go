package reach

import (
	"slices"
	"strings"

	"rules_ppy/compiler/ir"
)

// protocols are the special methods that any C function may call.
const protocols = "lt le eq ne gt ge bool len hash index float getitem contains iter next step call new init del " +
	"repr str format getattribute getattr setattr delattr get set delete instancecheck subclasscheck add radd"

// methodOf gives the special method that only one operation calls.
var methodOf = map[*ir.Op]string{
	ir.Negate: "__neg__", ir.Positive: "__pos__", ir.Invert: "__invert__", ir.SetItem: "__setitem__", ir.DeleteItem: "__delitem__",
}

// supportOf gives the support functions that C calls only for some operations. The rest are always kept.
var supportOf = map[*ir.Op][]string{
	ir.Unpack: {"unpack"}, ir.MatchName: {"match_name"}, ir.Awaitable: {"awaitable"},
	ir.Send: {"send"}, ir.Forward: {"forward"}, ir.MakeGenerator: {"close_dropped", "refuse_stop"},
}

// foreignSupportOf is supportOf for cases that never arise in the modules behind builtins: they subscript
// no class, test against no union, and have neither metaclasses nor hooks.
var foreignSupportOf = map[*ir.Op][]string{
	ir.GetItem: {"subscript_class"}, ir.ImportName: {"import_name"}, ir.IsInstance: {"test_classes"},
	ir.BuildClass: {"build_class", "run_class_hooks", "refuse_bases", "refuse_abstract"},
}

// foreignSupportOfBuiltin is foreignSupportOf for builtins that stand for those operations.
var foreignSupportOfBuiltin = map[string]*ir.Op{"isinstance": ir.IsInstance, "issubclass": ir.IsInstance, "type": ir.BuildClass}

// optionalNatives have instances only where the IR shows it. C makes those of any other native class.
var optionalNatives = []string{"set", "frozenset", "bytearray", "generator", "coroutine", "async_generator"}

// literalNatives are made by C and by displays without their constructors.
var literalNatives = []string{"bool", "int", "float", "str", "bytes", "tuple", "list", "dict"}

func (a *analysis) startRuntime(runtime Runtime) {
	a.load("builtins")
	a.load(supportModule)
	for method := range strings.FieldsSeq(protocols) {
		a.establish(named, "__"+method+"__")
	}
	for _, name := range runtime.Members {
		if name != "__dict__" { // C only looks for it in __slots__
			a.establish(named, name)
		}
	}
	var conditional []string
	for _, table := range []map[*ir.Op][]string{supportOf, foreignSupportOf} {
		for _, names := range table {
			conditional = append(conditional, names...)
		}
	}
	a.when(anyName, "", func() {
		a.support(conditional...)
		a.establish(anyConstructor, "")
	})
	for _, name := range runtime.Support {
		if !slices.Contains(conditional, name) {
			a.support(name)
		}
	}
}

func (a *analysis) support(names ...string) {
	for _, name := range names {
		a.leakGlobal(ir.Qualify(supportModule, name))
	}
}

// startNative notes what C does with a class that it knows.
func (a *analysis) startNative(class *ir.Class) {
	a.establish(defined, class.Symbol)
	switch {
	case slices.Contains(literalNatives, class.Native):
		a.establish(inhabited, class.Symbol)
	case !slices.Contains(optionalNatives, class.Native):
		a.construct(class.Symbol)
	}
}

// noteRuntime notes what the C behind an operation looks up or makes.
func (s *scanner) noteRuntime(v *ir.Value) {
	op := v.Op
	if s.support(supportOf[op]...); s.isForeign {
		s.support(foreignSupportOf[op]...)
	}
	if method := methodOf[op]; method != "" {
		s.establish(named, method)
	}
	if op.Method != "" {
		s.establish(named, "__"+op.Method+"__")
		if s.establish(named, "__r"+op.Method+"__"); op.InPlace {
			s.establish(named, "__i"+op.Method+"__")
		}
	}
	if op.Class != "" {
		s.establish(inhabited, ir.NativeSymbol(op.Class))
	}
	if op == ir.MakeGenerator {
		s.establish(inhabited, ir.NativeSymbol(s.funcs[v.Name].Kind.Class()))
	}
}
