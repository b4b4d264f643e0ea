package opt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rules_ppy/compiler/ir"
)

// Remark is work that the optimiser could not remove from a line that may run often.
type Remark struct {
	Path string
	Line int
	Kind string // "dynamic", "allocated" or "boxed"
	Text string
}

func (r Remark) String() string { return fmt.Sprintf("%s:%d: %s: %s", r.Path, r.Line, r.Kind, r.Text) }

// Remarks returns what stays slow in the functions that have been optimised since Explaining was set.
func (p *Program) Remarks() []Remark {
	slices.SortFunc(p.remarks, func(a, b Remark) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Text, b.Text))
	})
	return slices.Compact(p.remarks)
}

func (p *Program) remarkOn(f *ir.Func, fn *function) {
	a := p.analyse(f)
	a.guess()
	uses, inLoop := usesOf(f), loopBlocks(f)
	for v := range f.Values {
		if v.Site == nil || v.Plain || !a.hot[v.Block.ID] || !a.reached[v.Block.ID] || fn.runsOnce && !inLoop[v.Block.ID] {
			continue
		}
		note := func(kind, text string) { p.remarks = append(p.remarks, Remark{v.Site.Path, v.Site.Line, kind, text}) }
		if action := actionOf(v); action != "" {
			note("dynamic", action+", because "+a.whyDynamic(v))
		} else if object := a.objectMade(v); object != "" {
			note("allocated", object+", because "+a.whyKept(uses[v.ID]))
		} else if v.Op == ir.BoxWord || isExactOperation(v) {
			note("boxed", "an int that can exceed 63 bits, because "+a.whyKept(uses[v.ID]))
		} else if v.Op == ir.BoxFloat && slices.ContainsFunc(uses[v.ID], a.isHotMerge) {
			note("boxed", "a float, because its variable may also hold something else")
		}
	}
}

var actions = map[*ir.Op]string{
	ir.Call: "a call", ir.Apply: "a call with * or **", ir.Compare: "a comparison", ir.CompareTruth: "a comparison",
	ir.Same: "a comparison", ir.Truth: "a test of truth", ir.Len: "len", ir.GetItem: "a subscript", ir.SetItem: "a store by subscript",
	ir.DeleteItem: "del by subscript", ir.Contains: "in", ir.Iter: "starting an iteration", ir.Step: "each step of an iteration",
	ir.Unpack: "unpacking", ir.IsInstance: "isinstance", ir.Negate: "__neg__", ir.Invert: "__invert__", ir.Format: "formatting",
}

func actionOf(v *ir.Value) string {
	switch v.Op {
	case ir.GetAttribute, ir.SetAttribute, ir.CallMethod:
		if v.Args[1].Is(ir.StrConst) {
			return "the look-up of ." + v.Args[1].Const.Text
		}
	}
	if v.Op.Method != "" && v.Op.Fails {
		return "__" + v.Op.Method + "__"
	}
	return actions[v.Op]
}

func (a *analysis) whyDynamic(v *ir.Value) string {
	operand := 0
	switch {
	case v.Op == ir.CallMethod:
		operand = 3
	case v.Op == ir.Apply:
		return "the arguments are not known"
	case v.Op == ir.Call && v.Args[0].Is(ir.ClassConst):
		return "the runtime constructs " + shortName(v.Args[0].Const.Text)
	case v.Op == ir.Call:
		return "the callee is a value that can vary"
	case v.Op == ir.IsInstance:
		return "the class is not known, or has a say in the answer"
	}
	likely := a.likelyArg(v, operand, v.Block)
	if !likely.isPrecise() {
		if hint := argHint(v, operand); hint != nil && hint.Class != "" && hint.Class != ir.IteratorHint {
			return "many classes can be a " + shortName(hint.Class)
		}
		return "the operand's class is not known"
	}
	var names []string
	for _, c := range a.classesOf(likely) {
		names = append(names, shortName(c.Symbol))
	}
	if len(names) > maxForms {
		return fmt.Sprintf("the operand can be of %d classes", len(names))
	}
	return "it has no fast form for " + strings.Join(names, " or ")
}

func shortName(symbol string) string {
	_, name := ir.Split(symbol)
	name, _, _ = strings.Cut(name, "#")
	return name
}

func (a *analysis) objectMade(v *ir.Value) string {
	switch v.Op {
	case ir.NewObject, ir.MakeTuple:
		if v.Args[0].Is(ir.ClassConst) {
			return "an instance of " + shortName(v.Args[0].Const.Text)
		}
		return "an instance"
	case ir.MakeFunction:
		return "a closure"
	case ir.MakeGenerator:
		return "a generator"
	case ir.MakeList, ir.MakeDict:
		return "an instance of " + v.Op.Class
	}
	return ""
}

func (a *analysis) isHotMerge(u use) bool { return isPhiUse(u) && a.hot[u.user.Block.ID] }

func (a *analysis) whyKept(uses []use) string {
	for _, u := range uses {
		switch user := u.user; {
		case !a.hot[u.block.ID] || keepsVirtual(u):
		case user == nil:
			return "it is returned"
		case user.Op == ir.Yield:
			return "it is yielded"
		case user.Op == ir.CallDirect:
			return "it is passed to " + shortName(user.Name) + ", which is not inlined"
		case a.isHotMerge(u):
			return "its variable can also hold another"
		case user.Op == ir.GeneratorStep:
			return "it is too long to fuse, or is stepped at several places"
		case user.Op.TakesArg(u.index) || insertsKey(user):
			return "it is stored"
		case user.Op.Effect == ir.Calls:
			return "it is passed to code that is not known"
		}
	}
	return "the runtime works on it"
}
