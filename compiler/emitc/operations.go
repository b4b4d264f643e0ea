package emitc

import (
	"fmt"
	"slices"
	"strings"

	"rules_ppy/compiler/ir"
)

func (b *body) statement(v *ir.Value) {
	args := b.operands(v.Args)
	switch v.Op {
	case ir.Yield:
		b.yield(v)
	case ir.NewObject:
		base := baseWords(v.Name)
		b.printf("%s = (ppy_value)ppy_new_traced(%s, 8 * (%s + %d));", v, b.classIDOf(v.Args[0]), base, len(args)-1)
		if base != "1" {
			b.printf(" __builtin_memset((ppy_value *)%s + 1, 0, 8 * (%s - 1));", v, base)
		}
		b.fill(fmt.Sprintf("((ppy_value *)%s + %s)", v, base), args[1:])
	case ir.MakeTuple:
		b.printf("%s = (ppy_value)ppy_tuple_alloc(%s, %d);", v, b.classIDOf(v.Args[0]), len(args)-1)
		b.fill(fmt.Sprintf("PPY_AS(ppy_tuple, %s)->items", v), args[1:])
	case ir.MakeFunction:
		b.printf("%s = (ppy_value)ppy_function_new((void (*)(void))%s, &%s, %d, %d, %s);",
			v, b.entry(v.Name), b.descriptor(v.Name), arity(b.funcs[v.Name]), len(args)-1, args[0])
		b.fill(fmt.Sprintf("PPY_AS(ppy_function, %s)->captures", v), args[1:])
	case ir.MakeGenerator:
		class := b.funcs[v.Name].Kind.Class()
		b.printf("%s = (ppy_value)ppy_generator_new(PPY_CLASS_%s, &%s, %d);", v, class, b.descriptor(v.Name), len(args))
		b.fill(fmt.Sprintf("PPY_AS(ppy_generator, %s)->frame", v), args)
	default:
		if v.Rep != ir.Void {
			b.printf("%s = ", v)
		}
		b.printf("%s;\n", b.expression(v))
	}
}

func (b *body) fill(array string, items []string) {
	for i, item := range items {
		b.printf(" %s[%d] = %s;", array, i, item)
	}
	b.printf("\n")
}

func (b *body) classIDOf(class *ir.Value) string {
	if class.Op == ir.Const {
		return b.classID(class.Const.Text)
	}
	return fmt.Sprintf("PPY_AS(ppy_class, %s)->id", class)
}

// baseWords returns the size of a native class's storage, which fields follow.
func baseWords(layout string) string {
	switch layout {
	case "object", "BaseException":
		return "1"
	case "frozenset":
		layout = "set"
	case "float":
		layout = "float_box"
	}
	return "sizeof(ppy_" + layout + ") / 8"
}

func (b *body) expression(v *ir.Value) string {
	args := b.operands(v.Args)
	switch v.Op {
	case ir.Param:
		switch {
		case b.f.Resumable():
			return fmt.Sprintf("self->frame[%d]", v.Int)
		case len(b.f.Params) > maxDirectParameters:
			return fmt.Sprintf("p[%d]", v.Int)
		}
		return fmt.Sprintf("p%d", v.Int)
	case ir.Self:
		return "self"
	case ir.Retain, ir.Release:
		return b.counting(v) + "(" + args[0] + ")"
	case ir.LoadGlobal, ir.LoadStable:
		return b.global(v.Name)
	case ir.StoreGlobal:
		return b.replace(v, b.global(v.Name), args[0])
	case ir.LoadField:
		return field(v, args[0])
	case ir.StoreField:
		return b.replace(v, field(v, args[0]), args[1])
	case ir.CallDirect:
		if len(args)-1 > maxDirectParameters {
			args = []string{args[0], array(args[1:])}
		}
		return call(b.entry(v.Name), args)
	case ir.RunsCode:
		return fmt.Sprintf("ppy_is_exactly(%s, PPY_CLASS_function) && PPY_AS(ppy_function, %[1]s)->code == &%s", args[0], b.descriptor(v.Name))
	case ir.IsClass:
		return b.classTest(args[0], v.Names)
	case ir.SmallCompare:
		return fmt.Sprintf("(int64_t)%s %s (int64_t)%s", args[0], comparisons[v.Args[2].Const.Int], args[1])
	case ir.RawCompare:
		return fmt.Sprintf("%s %s %s", args[0], comparisons[v.Args[2].Const.Int], args[1])
	case ir.IsDerived:
		if v.Int == 1 {
			return fmt.Sprintf("ppy_class_id(%s) >= %s && %s", args[0], numberedID(len(b.ClassNumbers)), call("ppy_is_derived", args))
		}
	case ir.ListItem:
		if v.Int == 1 {
			return call("ppy_list_item_in_turn", args)
		}
	case ir.Step:
		if v.Block.Warm {
			return call("ppy_step_inline", args)
		}
	case ir.Call:
		if count := len(args) - 2; count <= 3 && v.Args[1].Is(ir.NullConst) {
			name := fmt.Sprintf("ppy_call%d", count)
			if v.Block.Warm && v.Site != nil {
				name += "_inline"
			}
			return call(name, slices.Delete(args, 1, 2))
		}
	}
	return b.runtimeCall(v, args)
}

var comparisons = [...]string{"<", "<=", "==", "!=", ">", ">="}

// runtimeCall writes an operation as the C function of its name.
func (b *body) runtimeCall(v *ir.Value, args []string) string {
	switch v.Op {
	case ir.GetGlobal:
		args = []string{b.global(v.Name), args[0]}
	case ir.ExpectLayout, ir.ExpectSubclass, ir.HasLayout:
		args = append(args, "PPY_CLASS_"+v.Name)
	case ir.ClassConstant:
		args = append(args, fmt.Sprint(v.Int))
	case ir.Declined:
		args = append(args, "PPY_SLOT_"+v.Name, fmt.Sprint(v.Int))
	case ir.Trace:
		args = []string{"&" + b.location(v.Site), fmt.Sprint(v.Site.Line)}
	case ir.Poll:
		return b.poll()
	case ir.PrepareClass:
		storage, id := "0", "0"
		if v.Name != "" {
			storage, id = "&"+b.classStorage(v.Name), b.classID(v.Name)
		}
		args = append([]string{storage, id}, args...)
	}
	if from := v.Op.Spread - 1; from >= 0 {
		args = append(args[:from:from], fmt.Sprint(len(args)-from), array(args[from:]))
	}
	name := "ppy_" + v.Op.Name
	if v.Op.Native {
		if name = v.Op.Name; strings.HasPrefix(name, "ppy_kernel_") {
			b.declare("kernel.h", `#include "@"`)
		} else if strings.HasPrefix(name, "ppy_array_") || strings.HasPrefix(name, "ppy_scalar_") {
			b.declare("hosted_arrays.h", `#include "@"`)
		}
		params := []string{"void"}
		for i, rep := range v.Op.Params {
			params = append(params[:i], cTypes[rep])
		}
		b.declare(name, "%s (@)(%s);", cTypes[v.Op.Result], strings.Join(params, ", "))
	}
	return call(name, args)
}

func call(function string, args []string) string {
	return function + "(" + strings.Join(args, ", ") + ")"
}

func array(items []string) string {
	if len(items) == 0 {
		return "0"
	}
	return "(const ppy_value[]){" + strings.Join(items, ", ") + "}"
}

func field(v *ir.Value, object string) string {
	return fmt.Sprintf("PPY_FIELD(%s, %s + %d)", object, baseWords(v.Names[0]), v.Int)
}

func (b *body) replace(v *ir.Value, slot, owned string) string {
	if v.Block.Warm {
		return fmt.Sprintf("ppy_replace(&%s, %s)", slot, owned)
	}
	return fmt.Sprintf("ppy_replace_slowly(&%s, %s)", slot, owned)
}

func (b *body) counting(v *ir.Value) string {
	name := "ppy_" + v.Op.Name
	switch how := ir.Counting(v.Int); {
	case how == ir.CountUnwinding:
		return name + "_unwinding"
	case !v.Block.Warm:
		return name + "_slowly"
	case how == ir.CountObject:
		return name + "_object"
	case how == ir.CountNullable:
		return name + "_nullable"
	}
	return name
}

func (b *body) location(site *ir.Site) string {
	key := ir.Site{Path: site.Path, Function: site.Function}
	if b.locations[key] == "" {
		symbol := fmt.Sprintf("location%d", len(b.locations))
		b.locations[key] = b.declare(symbol, "static const ppy_location @ = {%s, %s};", quote(site.Path), quote(site.Function))
	}
	return b.locations[key]
}

var immediateTests = map[string]string{
	"builtins:int": "ppy_is_small(@)", "builtins:float": "PPY_LIKELY(ppy_is_inline_float(@))", "builtins:bool": "ppy_is_bool(@)",
	"builtins:NoneType": "@ == PPY_NONE", "builtins:NotImplementedType": "@ == PPY_NOT_IMPLEMENTED",
	"builtins:ellipsis": "@ == PPY_ELLIPSIS",
}

func (b *body) classTest(v string, classes []string) string {
	var tests, ids []string
	var numbers []int
	id := "PPY_HEAD(" + v + ")->class_id"
	for _, class := range classes {
		test, isImmediate := immediateTests[class]
		if isImmediate {
			tests = append(tests, strings.ReplaceAll(test, "@", v))
		}
		if number, isNumbered := b.ClassNumbers[class]; isNumbered {
			numbers = append(numbers, number)
		} else if !isImmediate || class == "builtins:int" || class == "builtins:float" {
			ids = append(ids, id+" == "+b.classID(class))
		}
	}
	slices.Sort(numbers)
	for len(numbers) > 0 {
		run := 1
		for run < len(numbers) && numbers[run] == numbers[0]+run {
			run++
		}
		ids = append(ids, fmt.Sprintf("%s - %s < %du", id, numberedID(numbers[0]), run))
		numbers = numbers[run:]
	}
	if len(ids) > 0 {
		tests = append(tests, fmt.Sprintf("(PPY_LIKELY(ppy_is_pointer(%s)) && (%s))", v, strings.Join(ids, " || ")))
	}
	return strings.Join(tests, " || ")
}
