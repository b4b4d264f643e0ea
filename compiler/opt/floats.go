package opt

import (
	"slices"

	"rules_ppy/compiler/ir"
)

// unboxFloatPhis keeps floats raw where paths meet.
func (p *Program) unboxFloatPhis(f *ir.Func) bool {
	a := p.analyse(f)
	chosen := make([]bool, f.ValueCount())
	var phis []*ir.Value
	for found := true; found; {
		found = false
		for _, b := range f.Blocks {
			for _, phi := range b.Phis() {
				if !chosen[phi.ID] && phi.Rep == ir.Word && a.proven[phi.ID].kinds == kFloat &&
					slices.ContainsFunc(phi.Args, func(arg *ir.Value) bool { return arg.Op == ir.BoxFloat || chosen[arg.ID] }) {
					chosen[phi.ID], phis, found = true, append(phis, phi), true
				}
			}
		}
	}
	for _, phi := range phis {
		b := phi.Block
		raw := f.AddPhi(b, ir.RawFloat)
		for i, arg := range phi.Args {
			raw.Args = append(raw.Args, f.Add(endOfEdge(f, b, i), ir.UnboxFloat, arg))
		}
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return v == phi })
		phi.Op, phi.Args = ir.BoxFloat, []*ir.Value{raw}
		b.Values = slices.Insert(b.Values, len(b.Phis()), phi)
	}
	for v := range f.Values {
		if v.Op == ir.UnboxFloat && v.Args[0].Op == ir.BoxFloat {
			v.Become(v.Args[0].Args[0])
		}
	}
	f.Clean()
	return len(phis) > 0
}

// endOfEdge returns a block that runs just before b, when that is entered from its ith predecessor.
func endOfEdge(f *ir.Func, b *ir.Block, i int) *ir.Block {
	if pred := b.Preds[i]; pred.Kind != ir.Jump {
		f.SplitEdge(pred, slices.Index(pred.Succs, b))
	}
	return b.Preds[i]
}

// boxAtUses boxes each float only where a word is needed, which is often a cold path.
func boxAtUses(f *ir.Func) {
	for _, b := range f.Blocks {
		values := b.Values
		b.Values = nil
		for _, v := range values {
			for i, arg := range v.Args {
				if arg.Op == ir.BoxFloat && arg.Block != b && v.Op != ir.Phi {
					v.Args[i] = b.Append(f.Duplicate(arg))
				}
			}
			b.Append(v)
		}
		if b.Kind == ir.Return && b.Control.Op == ir.BoxFloat && b.Control.Block != b {
			b.Control = b.Append(f.Duplicate(b.Control))
		}
	}
	for _, b := range f.Blocks {
		for _, phi := range b.Phis() {
			for i, arg := range phi.Args {
				if arg.Op == ir.BoxFloat {
					phi.Args[i] = endOfEdge(f, b, i).Append(f.Duplicate(arg))
				}
			}
		}
	}
	f.Clean()
}
