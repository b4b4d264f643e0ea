package opt

import (
	"slices"

	"rules_ppy/compiler/ir"
)

// unboxPhis keeps floats and machine words raw where paths meet.
func (p *Program) unboxPhis(f *ir.Func) bool {
	a := p.analyse(f)
	floats := boxedPhis(f, ir.BoxFloat, func(phi *ir.Value, _ []bool) bool { return a.proven[phi.ID].kinds == kFloat })
	words := boxedPhis(f, ir.BoxWord, func(phi *ir.Value, chosen []bool) bool {
		return !slices.ContainsFunc(phi.Args, func(arg *ir.Value) bool {
			_, isWord := wordOf(arg.Const)
			return !isWord && arg.Op != ir.BoxWord && !chosen[arg.ID]
		})
	})
	unbox(f, floats, ir.BoxFloat, ir.UnboxFloat)
	unbox(f, words, ir.BoxWord, ir.LowBits)
	f.Clean()
	return len(floats)+len(words) > 0
}

// boxedPhis finds the phis that a box reaches, and that can be raw if the other chosen ones are.
func boxedPhis(f *ir.Func, box *ir.Op, canBeRaw func(phi *ir.Value, chosen []bool) bool) (phis []*ir.Value) {
	chosen := make([]bool, f.ValueCount())
	for found := true; found; {
		found = false
		for _, b := range f.Blocks {
			for _, phi := range b.Phis() {
				if !chosen[phi.ID] && slices.ContainsFunc(phi.Args, func(arg *ir.Value) bool { return arg.Op == box || chosen[arg.ID] }) {
					chosen[phi.ID], phis, found = true, append(phis, phi), true
				}
			}
		}
	}
	for count := -1; count != len(phis); {
		count = len(phis)
		phis = slices.DeleteFunc(phis, func(phi *ir.Value) bool {
			chosen[phi.ID] = canBeRaw(phi, chosen)
			return !chosen[phi.ID]
		})
	}
	return phis
}

func unbox(f *ir.Func, phis []*ir.Value, box, open *ir.Op) {
	for _, phi := range phis {
		b := phi.Block
		raw := f.AddPhi(b, open.Result)
		for i, arg := range phi.Args {
			raw.Args = append(raw.Args, f.Add(endOfEdge(f, b, i), open, arg))
		}
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return v == phi })
		phi.Op, phi.Args = box, []*ir.Value{raw}
		b.Values = slices.Insert(b.Values, len(b.Phis()), phi)
	}
	for v := range f.Values {
		switch {
		case v.Op == open && v.Args[0].Op == box:
			v.Become(v.Args[0].Args[0])
		case v.Op == ir.FitsWord && v.Args[0].Op == ir.BoxWord:
			v.Become(f.Constant(ir.RawTruth(true)))
		}
	}
}

// endOfEdge returns a block that runs just before b, when that is entered from its ith predecessor.
func endOfEdge(f *ir.Func, b *ir.Block, i int) *ir.Block {
	if pred := b.Preds[i]; pred.Kind != ir.Jump {
		f.SplitEdge(pred, slices.Index(pred.Succs, b))
	}
	return b.Preds[i]
}

func isBox(v *ir.Value) bool { return v.Op == ir.BoxFloat || v.Op == ir.BoxWord || isExactOperation(v) }

// boxAtUses makes each number that needs memory only where its word is needed, which is often a cold path.
func boxAtUses(f *ir.Func) {
	var at func(b *ir.Block, v *ir.Value) *ir.Value
	at = func(b *ir.Block, v *ir.Value) *ir.Value {
		if !isBox(v) || v.Block == b {
			return v
		}
		twin := f.Duplicate(v)
		for i, arg := range twin.Args {
			twin.Args[i] = at(b, arg)
		}
		return b.Append(twin)
	}
	for _, b := range f.Blocks {
		values := b.Values
		b.Values = nil
		for _, v := range values {
			for i, arg := range v.Args {
				if v.Op != ir.Phi {
					v.Args[i] = at(b, arg)
				}
			}
			b.Append(v)
		}
		if b.Kind == ir.Return {
			b.Control = at(b, b.Control)
		}
	}
	for _, b := range f.Blocks {
		for _, phi := range b.Phis() {
			for i, arg := range phi.Args {
				if isBox(arg) {
					phi.Args[i] = at(endOfEdge(f, b, i), arg)
				}
			}
		}
	}
	f.Clean()
}
