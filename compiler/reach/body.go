package reach

import (
	"slices"

	"rules_ppy/compiler/ir"
)

// body is a copy of a library module's body, of which only what is needed will stay.
type body struct {
	*scanner
	module *ir.Module
	// fills holds the operations that complete a value, such as the items of a dict display.
	fills map[*ir.Value][]*ir.Value
	kept  map[member]bool
}

// member is an argument of a Namespace.
type member struct {
	namespace *ir.Value
	index     int
}

func (a *analysis) newBody(m *ir.Module) *body {
	b := &body{scanner: a.newScanner(m.Funcs[0].Clone()), module: m, fills: map[*ir.Value][]*ir.Value{}, kept: map[member]bool{}}
	b.body = b
	for _, class := range m.Classes {
		if class.Native != "" {
			a.startNative(class)
		}
	}
	for _, global := range m.Globals {
		symbol := ir.Qualify(m.Name, global.Name)
		if global.Name == "__name__" || global.Name == "__getattr__" {
			a.leakGlobal(symbol)
		}
		a.when(leaked, m.Name, func() { a.whenNamed(global.Name, func() { a.leakGlobal(symbol) }) })
	}
	var roots []*ir.Value
	// What is made anyway is also stored, or it would die early.
	isMade := make([]bool, b.f.ValueCount())
	for v := range b.f.Values {
		usesMade := slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Op != ir.Const && isMade[arg.ID] })
		if !b.postpone(v) || usesMade && v.Op == ir.StoreGlobal {
			roots, isMade[v.ID] = append(roots, v), true
		}
		isMade[v.ID] = isMade[v.ID] || usesMade && v.Op != ir.Namespace || v.Op == ir.Phi
	}
	b.needAll(roots)
	b.scanControls()
	return b
}

// postpone reports whether an operation can wait for something to need it, and arranges for that.
func (b *body) postpone(v *ir.Value) bool {
	run := func() { b.need(v) }
	switch v.Op {
	case ir.StoreGlobal:
		b.when(bound, v.Name, run)
		b.when(leaked, v.Name, func() { b.escape(v.Args[0]) })
	case ir.SetDefaults:
		if !v.Args[0].Is(ir.FunctionConst) {
			return false
		}
		b.when(entered, v.Args[0].Const.Text, run)
	case ir.PrepareClass:
		if v.Name == "" {
			return false
		}
		b.when(defined, v.Name, run)
	case ir.BuildClass:
		if staticClass(v.Args[2]) == "" {
			return false
		}
		b.when(defined, staticClass(v.Args[2]), run)
	case ir.DictSet, ir.ListAppend, ir.ExpectSame:
		if made := v.Args[0].Op; made != ir.MakeDict && made != ir.MakeList && made != ir.BuildClass {
			return false
		}
		b.fills[v.Args[0]] = append(b.fills[v.Args[0]], v)
	case ir.GetGlobal, ir.GetBuiltin, ir.ImportName, ir.GetAttribute, ir.LoadMethod, ir.Namespace,
		ir.MakeList, ir.MakeLongTuple, ir.ZipDict, ir.BuildString, ir.Negate:
	default:
		return v.Op.Effect <= ir.Allocates || v.Op.Method != "" && !v.Op.InPlace || b.wrapsMethod(v)
	}
	return true
}

// staticClass returns the symbol of the class that a namespace is for, or "".
func staticClass(namespace *ir.Value) string {
	if namespace.Op != ir.Namespace || len(namespace.Args) < 2 || !namespace.Args[1].Is(ir.ClassConst) {
		return ""
	}
	return namespace.Args[1].Const.Text
}

// wrapsMethod reports whether an operation only makes a property, a static method or a class method.
func (b *body) wrapsMethod(v *ir.Value) bool {
	if v.Op != ir.Call {
		return false
	}
	if callee := v.Args[0]; callee.Op == ir.GetAttribute {
		return b.wrapsMethod(callee.Args[0]) // as "@name.setter" does
	}
	c := b.constant(v.Args[0])
	return c != nil && slices.Contains([]string{"builtins:property", "builtins:staticmethod", "builtins:classmethod"}, c.Text)
}

// needSpecially follows an operation that needs less of its arguments than it would in a function.
func (b *body) needSpecially(v *ir.Value) bool {
	b.needAll(b.fills[v])
	switch {
	case v.Op == ir.StoreGlobal || v.Op == ir.ExpectSame:
		b.needAll(v.Args)
	case v.Op == ir.SetDefaults:
		b.need(v.Args[0])
		b.escape(v.Args[1])
	case v.Op == ir.BuildClass && staticClass(v.Args[2]) != "":
		class := staticClass(v.Args[2])
		b.needAll(v.Args[:3])
		b.escape(v.Args[3])
		b.when(inhabited, class, func() { b.escape(v.Args[1]) })
		if b.hasMetaclass(class) { // which may look at every member
			b.construct(class)
			b.escapeAll(v.Args[2].Args)
			for i := range v.Args[2].Args {
				b.kept[member{v.Args[2], i}] = true
			}
		}
	case staticClass(v) != "":
		b.noteMatchArguments(v)
		for i := 1; i < len(v.Args); i++ {
			b.offer(member{v, i})
		}
	default:
		return false
	}
	return true
}

// hasMetaclass reports whether a class may have another metaclass than type.
func (a *analysis) hasMetaclass(symbol string) bool {
	if isBuiltin(symbol) {
		return false
	}
	module, _ := ir.Split(symbol)
	classes := a.modules[module].Classes
	class := classes[slices.IndexFunc(classes, func(c *ir.Class) bool { return c.Symbol == symbol })]
	return class.Metaclass != "" || slices.ContainsFunc(class.Bases, func(path string) bool {
		base := a.ResolvePath(path)
		return base == nil || base.Kind != ir.ClassConst || a.hasMetaclass(base.Text)
	})
}

// offer keeps a method once it can be found, and any other member at once.
func (b *body) offer(m member) {
	class, value := staticClass(m.namespace), m.namespace.Args[m.index]
	name := m.namespace.Args[0].Const.Items[m.index-1].Text
	keep := func() {
		b.kept[m] = true
		b.escape(value)
	}
	switch {
	case name == "__classcell__":
		b.kept[m] = true
	case !value.Is(ir.FunctionConst) && value.Op != ir.MakeFunction && !b.wrapsMethod(value):
		keep()
	case name == "__new__" || name == "__init__":
		b.when(constructed, class, keep)
		b.when(anyConstructor, "", func() { b.when(inhabited, class, keep) })
	default:
		b.when(inhabited, class, func() { b.whenNamed(name, keep) })
	}
}

// trimmed drops from the body all that was not needed.
func (b *body) trimmed() *ir.Module {
	for _, block := range b.f.Blocks {
		if block.Kind == ir.Check && !b.needed[block.Control.ID] {
			block.KeepSucc(0)
		}
	}
	for _, block := range b.f.Blocks {
		block.Values = slices.DeleteFunc(block.Values, func(v *ir.Value) bool { return !b.needed[v.ID] })
		for _, v := range block.Values {
			if staticClass(v) != "" {
				b.dropMembers(v)
			}
		}
	}
	b.f.Clean()
	m := &ir.Module{Name: b.module.Name, Library: true, Funcs: []*ir.Func{b.f}, Globals: slices.Clone(b.module.Globals)}
	for i, global := range m.Globals {
		if !b.holds(bound, ir.Qualify(m.Name, global.Name)) {
			m.Globals[i].Name = ""
		}
	}
	return m
}

func (b *body) dropMembers(namespace *ir.Value) {
	var names []*ir.Constant
	var values []*ir.Value
	for i, name := range namespace.Args[0].Const.Items {
		if b.kept[member{namespace, i + 1}] {
			names, values = append(names, name), append(values, namespace.Args[i+1])
		}
	}
	namespace.Args = append([]*ir.Value{b.f.Constant(ir.Tuple(names...))}, values...)
}
