package emitc

import (
	"fmt"
	"strings"

	"rules_ppy/compiler/ir"
)

func (u *unit) moduleSymbol(name string) string {
	return u.declare("ppy_module_"+mangle(name), "extern ppy_module @;")
}

func (u *unit) globalsOf(module string) string {
	return u.declare("ppy_globals_"+mangle(module), "extern ppy_value @[];")
}

func (u *unit) global(symbol string) string {
	module, _ := ir.Split(symbol)
	index, ok := u.globals[symbol]
	if !ok {
		panic("emitc: no global " + symbol)
	}
	return fmt.Sprintf("%s[%d]", u.globalsOf(module), index)
}

// moduleHead returns the first members of a ppy_module.
func (u *unit) moduleHead(name string) string {
	parent := "0"
	if ir.PackageOf(name) != "" {
		parent = "&" + u.moduleSymbol(ir.PackageOf(name))
	}
	return fmt.Sprintf("PPY_STATIC_HEAD(PPY_CLASS_module), %s, %s", u.constant(ir.Str(name)), parent)
}

// moduleObject defines a module. That of the library is weak, so that a program can bring a trimmed one.
func (u *unit) moduleObject(m *ir.Module, linkage string) {
	names, fixed := make([]string, len(m.Globals)), make([]byte, len(m.Globals))
	for i, global := range m.Globals {
		if names[i], fixed[i] = global.Name, '0'; global.Fixed {
			fixed[i] = '1'
		}
	}
	u.printf("%sppy_module %s = {%s, %s, %s, \"%s\", %s};\n", linkage, u.moduleSymbol(m.Name), u.moduleHead(m.Name),
		u.entry(m.Funcs[0].Symbol), u.constant(ir.StrTuple(names)), fixed, u.globalsOf(m.Name))
}

func (u *unit) module(m *ir.Module) {
	u.printf("ppy_value %s[%d];\n", u.globalsOf(m.Name), len(m.Globals))
	if m.Library {
		u.moduleObject(m, "PPY_SHARED ")
	} else {
		u.moduleObject(m, "")
	}
	u.declared["defined "+m.Name] = true
	for _, class := range m.Classes {
		if class.Native == "" {
			u.printf("ppy_class %s;\n", u.classStorage(class.Symbol))
		}
	}
}

// namespacePackages defines a module's parents weakly, for the case that they have no __init__.
func (u *unit) namespacePackages(m *ir.Module) {
	for name := ir.PackageOf(m.Name); name != "" && !m.Library && !u.declared["defined "+name]; name = ir.PackageOf(name) {
		u.declared["defined "+name] = true
		u.printf("PPY_SHARED ppy_module %s = {%s};\n", u.moduleSymbol(name), u.moduleHead(name))
	}
}

func nativeName(symbol string) (string, bool) { return strings.CutPrefix(symbol, "builtins:") }

func (u *unit) classStorage(symbol string) string {
	if name, isNative := nativeName(symbol); isNative {
		return "ppy_native_classes[PPY_CLASS_" + name + "]"
	}
	return u.declare("ppy_class_"+mangle(symbol), "extern ppy_class @;")
}

func (u *unit) classID(symbol string) string {
	if name, isNative := nativeName(symbol); isNative {
		return "PPY_CLASS_" + name
	}
	if number, ok := u.ClassNumbers[symbol]; ok {
		return numberedID(number)
	}
	return u.classStorage(symbol) + ".id"
}

func numberedID(number int) string { return fmt.Sprintf("(PPY_FIRST_PROGRAM_CLASS + %d)", number) }
