package opt

import (
	"strings"

	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/ir"
)

// guess finds the likely types. It starts from the entry and follows only the edges that they allow.
func (a *analysis) guess() {
	f := a.f
	a.likely, a.reached = make([]valueType, f.ValueCount()), make([]bool, f.BlockCount())
	a.expanded = map[*ir.Value]valueType{}
	for v := range f.Values {
		inferHint(v)
	}
	a.reached[f.Blocks[0].ID] = true
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks {
			if !a.reached[b.ID] {
				continue
			}
			for _, v := range b.Values {
				if v.Rep != ir.Word {
					continue
				}
				if t := a.join(a.likely[v.ID], a.likelyResult(v)); t != a.likely[v.ID] {
					a.likely[v.ID], changed = t, true
				}
			}
			for i, succ := range b.Succs {
				if !a.reached[succ.ID] && a.isLikelyEdge(b, i) {
					a.reached[succ.ID], changed = true, true
				}
			}
		}
	}
}

// likelyOutcome returns the result of the class test that ends a block, if likely types settle it.
func (a *analysis) likelyOutcome(b *ir.Block) (holds, known bool) {
	if test := b.Control; b.Kind == ir.If && (test.Op == ir.IsSmall || test.Op == ir.IsClass) {
		if t := a.likelyAt(test.Args[0], b).without(kDone); t.isPrecise() {
			return a.decide(test, t)
		}
	}
	return false, false
}

func (a *analysis) isLikelyEdge(b *ir.Block, i int) bool {
	if holds, known := a.likelyOutcome(b); known {
		return holds == (i == 0)
	}
	return !isColdEdge(b, i)
}

func (a *analysis) likelyResult(v *ir.Value) valueType {
	proven := a.typeAt(v, v.Block)
	switch {
	case v.Op == ir.Phi && a.isOld(v):
		var t valueType
		for i, pred := range v.Block.Preds {
			if index := len(pred.Succs) - 1; a.reached[pred.ID] {
				if pred.Succs[0] == v.Block {
					index = 0
				}
				if a.isLikelyEdge(pred, index) {
					t = a.join(t, a.onEdge(a.likelyAt(v.Args[i], pred), v.Args[i], pred, v.Block))
				}
			}
		}
		return t
	case v.Op == ir.CallDirect && a.functions[v.Name].likelyResult.isPrecise():
		return a.functions[v.Name].likelyResult
	case proven.only(kInt) && proven.kinds&kSmall != 0 && v.Op != ir.BoxWord:
		return valueType{kinds: kSmall}
	case v.Op.Method != "" && v.Op.Fails && v.Fallbacks == 0 && a.isOld(v):
		left, right := a.likelyArg(v, 0, v.Block), a.likelyArg(v, 1, v.Block)
		if mayBeCount(v, numericOf(left), numericOf(right)) {
			return valueType{kinds: kSmall | kFloat}
		}
		if result := numericResult(v.Op.Method, left, right); result != 0 {
			return valueType{kinds: result}
		}
	}
	return proven
}

// orHint falls back on a static type where nothing better is known.
func (a *analysis) orHint(t valueType, hint *facts.Hint) valueType {
	if hinted := a.hintType(hint); !t.isPrecise() && hinted.isPrecise() {
		hinted.kinds |= kDone
		if both := a.meet(t, hinted); both.without(kDone).isPrecise() {
			return both
		}
	}
	return t
}

// likelyAt returns what v probably is in a block.
func (a *analysis) likelyAt(v *ir.Value, b *ir.Block) valueType {
	if v = v.Source(); !a.isOld(v) {
		if t, known := a.expanded[v]; known {
			return a.orHint(t, v.Hint)
		}
		if v.Op == ir.Const {
			return a.resultType(v)
		}
		return a.orHint(a.likelyResult(v), v.Hint)
	}
	if t := a.refined(a.orHint(a.likely[v.ID], v.Hint), v, b); t.kinds != 0 || !a.reached[v.Block.ID] {
		return t
	}
	return a.refined(a.proven[v.ID], v, b)
}

// likelyArg returns what an operation's argument probably is in a block.
func (a *analysis) likelyArg(v *ir.Value, i int, b *ir.Block) valueType {
	t := a.likelyAt(v.Args[i], b)
	if t.kinds == 0 {
		t = a.typeAt(v.Args[i], b)
	}
	t = a.orHint(t, v.ArgHint(i)).without(kDone | kNull)
	// The checker may have narrowed further than the tests that are visible here.
	if narrowed := a.meet(t, a.hintType(v.ArgHint(i))); t.classes != nil && narrowed.isPrecise() {
		return narrowed
	}
	return t
}

func argHint(v *ir.Value, i int) *facts.Hint {
	if hint := v.ArgHint(i); hint != nil {
		return hint
	}
	return v.Args[i].Hint
}

// inferHint gives an item that the library's generic code reads the type that its container has.
func inferHint(v *ir.Value) {
	switch {
	case v.Hint != nil:
	case v.Op == ir.Step && v.Args[0].Op == ir.Iter:
		v.Hint = itemHint(argHint(v.Args[0], 0))
	case v.Op == ir.ListItem:
		v.Hint = itemHint(v.Args[0].Hint)
	case v.Op == ir.TupleItem && v.Args[0].Hint != nil && v.Args[0].Hint.Class == "builtins:tuple":
		tuple, index := v.Args[0].Hint, v.Args[1]
		if v.Hint = itemHint(tuple); !tuple.Variadic && index.Op == ir.Const && int(index.Const.Int) < len(tuple.Args) {
			v.Hint = tuple.Args[index.Const.Int]
		}
	}
}

// itemHint returns the type of what iterating over a container of the library gives.
func itemHint(container *facts.Hint) *facts.Hint {
	if container == nil || len(container.Args) == 0 {
		return nil
	}
	module, name := ir.Split(container.Class)
	switch {
	case !strings.Contains(module, "builtins") && !strings.Contains(module, "collections"):
		return nil
	case name == "tuple" && !container.Variadic:
		return nil
	case strings.HasSuffix(name, "values"):
		return container.Args[len(container.Args)-1]
	case strings.HasSuffix(name, "items"):
		return &facts.Hint{Class: "builtins:tuple", Args: container.Args}
	}
	return container.Args[0]
}
