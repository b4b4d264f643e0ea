package emitc

import (
	"fmt"
	"strings"

	"rules_ppy/compiler/ir"
)

// maxDirectParameters is PPY_MAX_DIRECT_PARAMETERS.
const maxDirectParameters = 8

func prototype(f *ir.Func) string {
	switch {
	case f.Resumable():
		return "(ppy_generator *self, int32_t state, ppy_value sent)"
	case len(f.Params) > maxDirectParameters:
		return "(ppy_value self, const ppy_value *p)"
	}
	text := "(ppy_value self"
	for i := range f.Params {
		text += fmt.Sprintf(", ppy_value p%d", i)
	}
	return text + ")"
}

func (u *unit) entry(symbol string) string {
	return u.declare(entryPrefix+mangle(symbol), "ppy_value @%s;", prototype(u.funcs[symbol]))
}

func (u *unit) functionObject(symbol string) string {
	return u.declare("ppy_function_"+mangle(symbol), "extern ppy_function @;")
}

func (u *unit) descriptor(symbol string) string {
	kind := "ppy_code"
	if u.funcs[symbol].Resumable() {
		kind = "ppy_generator_code"
	}
	return u.declare("ppy_code_"+mangle(symbol), "extern const %s @;", kind)
}

func arity(f *ir.Func) int {
	if f.Positional == len(f.Params) {
		return f.Positional
	}
	return -1
}

func (u *unit) function(f *ir.Func) {
	body := newBody(u, f)
	body.write()
	name, qualified := ir.Str(f.Name), ir.Str(f.QualifiedName)
	switch {
	case f.Resumable():
		u.printf("const ppy_generator_code %s = {%s, %s, %s, %d, %t};\n", u.descriptor(f.Symbol), u.entry(f.Symbol),
			u.constant(name), u.constant(qualified), body.frameWords, f.Handles || f.Closes)
	case f.CopyOf != "": // it is entered with the original's object
		return
	case f.Kind == ir.PlainFunc:
		names, doc := make([]string, len(f.Params)), ir.None
		for i, param := range f.Params {
			names[i] = param.Name
		}
		if f.Doc != nil {
			doc = f.Doc
		}
		module, _ := ir.Split(f.Symbol)
		u.printf("const ppy_code %s = {%d, %d, %d, %s, %s, %s, %s, %s, %s};\n", u.descriptor(f.Symbol),
			f.PositionalOnly, f.Positional, f.KeywordOnly, codeFlags(f),
			u.constant(ir.StrTuple(names)), u.constant(name), u.constant(qualified), u.constant(doc), u.globalsOf(module))
	}
	if f.Static {
		u.printf("ppy_function %s = {PPY_STATIC_HEAD(PPY_CLASS_function), %d, 0, (void (*)(void))%s, &%s, %s};\n",
			u.functionObject(f.Symbol), arity(f), u.entry(f.Symbol), u.descriptor(f.Symbol), u.constant(constantDefaults(f)))
	}
}

func codeFlags(f *ir.Func) string {
	flags := []string{"0"}
	for i, set := range []bool{f.VarPositional, f.VarKeyword, f.Builtin, f.Async, f.Yields, f.YieldsAsync} {
		if set {
			flags = append(flags, "PPY_CODE_"+[]string{"VAR_POSITIONAL", "VAR_KEYWORD", "BUILTIN", "COROUTINE", "GENERATOR", "ASYNC_GENERATOR"}[i])
		}
	}
	return strings.Join(flags, " | ")
}

// constantDefaults returns the function's tuple of defaults, or null if the def must make it.
func constantDefaults(f *ir.Func) *ir.Constant {
	items, hasDefaults := make([]*ir.Constant, len(f.Params)), false
	for i, param := range f.Params {
		if items[i] = ir.Done; param.HasDefault {
			if items[i], hasDefaults = param.Default, true; param.Default == nil {
				return ir.Null
			}
		}
	}
	if !hasDefaults {
		return ir.Null
	}
	return ir.Tuple(items...)
}
