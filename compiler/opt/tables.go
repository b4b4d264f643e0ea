package opt

import (
	"slices"

	"rules_ppy/compiler/ir"
)

// A look-up in a dict or set can run any code, through __hash__ and __eq__. Where those only read,
// it ends no borrow, two of them can share a position, and a tuple need not be made to be found.

// quietEffects gives the effects that natives have if keys are quiet.
var quietEffects = map[string]ir.Effect{
	"ppy_set_add": ir.Adds, "ppy_set_discard": ir.Stores, "ppy_dict_remove": ir.Stores, "ppy_dict_set_default": ir.Adds,
}

func (r *rewriter) tableAccess(v *ir.Value) bool {
	if !r.keysAreQuiet || v.Op.Effect != ir.Calls {
		return false
	}
	table := v.Args[0]
	position := func(x *expansion) *ir.Value { return x.Emit(ir.DictPosition[0], table, v.Args[1]) }
	switch v.Op.Name {
	case "ppy_dict_find":
		return r.expand(v, func(x *expansion) {
			at := position(x)
			x.when(x.Emit(ir.IsPosition, at), ir.Either, func() {
				value := x.Emit(ir.DictValueAt, table, at)
				value.Hint = v.Hint
				x.give(value)
			})
			x.give(x.Const(ir.Missing))
		})
	case ir.DictSet.Name:
		if table.Op == ir.MakeDict { // a display or comprehension, whose keys are seldom there
			return r.lessenEffect(v, ir.Stores)
		}
		return r.expand(v, func(x *expansion) {
			at := position(x)
			x.when(x.Emit(ir.IsPosition, at), ir.Either, func() { x.give(x.Emit(ir.DictStoreAt, table, at, v.Args[2])) })
			x.give(x.Emit(ir.DictAppend, v.Args...))
		})
	case "ppy_set_contains":
		return r.mutate(v, ir.SetHas[0], v.Args...)
	}
	effect, isKnown := quietEffects[v.Op.Name]
	return isKnown && r.lessenEffect(v, effect)
}

func (r *rewriter) lessenEffect(v *ir.Value, effect ir.Effect) bool {
	quiet := *v.Op
	quiet.Effect = effect
	return r.mutate(v, &quiet, v.Args...)
}

// spreadKey looks a tuple up by its items.
func (r *rewriter) spreadKey(v *ir.Value, forms []*ir.Op) bool {
	key := v.Args[1]
	if key.Op != ir.MakeTuple || len(key.Args) < 3 || len(key.Args) > 4 {
		return false
	}
	c := r.constantClass(key.Args[0])
	isPlain := func(name string) bool {
		_, owner := lookup(c.mro, name)
		return owner.Native == "tuple"
	}
	return c != nil && isPlain("__eq__") && isPlain("__hash__") && r.mutate(v, forms[len(key.Args)-2], append(v.Args[:1:1], key.Args[1:]...)...)
}

var keyMethods = []string{"__eq__", "__hash__"}

// hasQuietKeys reports whether every __eq__ and __hash__ of a module only reads.
func (p *Program) hasQuietKeys(m *ir.Module) bool {
	isKeyMethod := func(c *ir.Constant) bool { return c.Kind == ir.StrConst && slices.Contains(keyMethods, c.Text) }
	for _, f := range m.Funcs {
		for v := range f.Values {
			for _, arg := range v.Args {
				if arg.Op != ir.Const || !isKeyMethod(arg.Const) && !slices.ContainsFunc(arg.Const.Items, isKeyMethod) {
					continue
				}
				if v.Op != ir.Namespace {
					return false
				}
				for i, name := range arg.Const.Items {
					if isKeyMethod(name) && !p.onlyReads(v.Args[1+i]) {
						return false
					}
				}
			}
		}
	}
	return true
}

// onlyReads reports whether a class's member is None, or a function that changes nothing if keys are quiet.
func (p *Program) onlyReads(member *ir.Value) bool {
	if member.Is(ir.NoneConst) || member.Is(ir.NullConst) {
		return true
	}
	if !member.Is(ir.FunctionConst) {
		return false
	}
	p.hasKeyMethods = true
	for v := range p.functions[member.Const.Text].source.Values {
		if !p.isQuiet(v) {
			return false
		}
	}
	return true
}

func (p *Program) isQuiet(v *ir.Value) bool {
	switch v.Op {
	case ir.Trace, ir.KeepAlive, ir.CheckBound, ir.GetGlobal, ir.GetBuiltin:
		return true
	case ir.Compare, ir.CompareTruth:
		return ir.Comparison(v.Args[2].Const.Int) == ir.Equal
	case ir.Truth:
		source := v.Args[0].Op
		return source == ir.Compare || source == ir.Call || source == ir.BoxBool || !p.defined["__bool__"] && !p.defined["__len__"]
	case ir.GetAttribute:
		return !p.defined[v.Args[1].Const.Text] && !p.defined["__getattr__"] && !p.defined["__getattribute__"] && !p.defined["__get__"]
	case ir.Call:
		callee := v.Args[0]
		return callee.Op == ir.GetBuiltin && !p.defined["__instancecheck__"] &&
			slices.Contains([]string{"hash", "isinstance", "type", "id"}, callee.Args[0].Const.Text)
	}
	if method := v.Op.Method; method != "" {
		return !v.Op.InPlace && !p.defined["__"+method+"__"] && !p.defined["__r"+method+"__"]
	}
	return v.Op.Effect <= ir.Allocates
}
