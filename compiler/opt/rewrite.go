package opt

import (
	"slices"

	"rules_ppy/compiler/ir"
)

// rewriter runs one round of rules over a function.
type rewriter struct {
	*analysis
	// lastChance is set once no caller can add to what is known.
	lastChance bool
	changed    bool
}

// maxFallbacks stops a fallback that proves hot from being expanded again and again.
const maxFallbacks = 2

func (r *rewriter) isWorthwhile(v *ir.Value) bool { return r.hot[v.Block.ID] && !v.Plain }

func (p *Program) rewrite(f *ir.Func, lastChance bool) bool {
	r := &rewriter{analysis: p.analyse(f), lastChance: lastChance}
	r.guess()
	for _, b := range f.Blocks {
		if holds, known := r.likelyOutcome(b); known && r.reached[b.ID] {
			if b.Expect = ir.ExpectFalse; holds {
				b.Expect = ir.ExpectTrue
			}
		}
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values[len(b.Phis()):] {
			for i, arg := range v.Args {
				v.Args[i] = arg.Source()
			}
			if !r.simplify(v) && v.Op.Fails {
				r.specialise(v)
				break
			}
		}
		if b.Kind == ir.If && r.isOld(b.Control) {
			if holds, known := r.knownOutcome(b.Control, b); known {
				b.Control, r.changed = f.Constant(ir.RawTruth(holds)), true
			}
		}
	}
	f.Clean()
	return r.changed
}

func (r *rewriter) knownOutcome(test *ir.Value, b *ir.Block) (holds, known bool) {
	for _, o := range r.outcomes[test.ID] {
		if o.test == test && r.applies(o, b) {
			return o.holds, true
		}
	}
	return false, false
}

func (r *rewriter) replace(v, by *ir.Value) bool {
	if by.Hint == nil && by.Op != ir.Const {
		by.Hint = v.Hint
	}
	v.Become(by)
	r.changed = true
	return true
}

func (r *rewriter) fold(v *ir.Value, c *ir.Constant) bool {
	return c != nil && r.replace(v, r.f.Constant(c))
}

func (r *rewriter) drop(v *ir.Value) bool { return r.fold(v, ir.None) }

// mutate makes v another operation that cannot fail, or one that fails if v could.
func (r *rewriter) mutate(v *ir.Value, op *ir.Op, args ...*ir.Value) bool {
	v.Op, v.Args, v.ArgHints, r.changed = op, slices.Clone(args), nil, true
	return true
}

func (r *rewriter) provenArg(v *ir.Value, i int) valueType { return r.typeAt(v.Args[i], v.Block) }

func (r *rewriter) guessArg(v *ir.Value, i int) valueType { return r.likelyArg(v, i, v.Block) }

// specialise gives a generic operation its fast forms.
func (r *rewriter) specialise(v *ir.Value) bool {
	if v.Fallbacks == 0 && (r.resolveGlobal(v) || r.callKnownFunction(v)) {
		return true
	}
	if !r.isWorthwhile(v) || !r.reached[v.Block.ID] || v.Fallbacks >= maxFallbacks {
		return false
	}
	if v.Op.Method != "" {
		return r.modular(v) || r.arithmetic(v) || r.binaryMethod(v)
	}
	if rule := rules[v.Op]; rule != nil {
		return rule(r, v)
	}
	return r.tableAccess(v)
}

var rules map[*ir.Op]func(*rewriter, *ir.Value) bool

func init() {
	rules = map[*ir.Op]func(*rewriter, *ir.Value) bool{
		ir.Compare: (*rewriter).comparison, ir.CompareTruth: (*rewriter).comparison, ir.Same: (*rewriter).same,
		ir.Negate: (*rewriter).unary, ir.Invert: (*rewriter).unary, ir.Truth: (*rewriter).truth,
		ir.Index: (*rewriter).toNumber, ir.ToI64: (*rewriter).toNumber, ir.ToF64: (*rewriter).toNumber,
		ir.LenResult: (*rewriter).lenResult, ir.ExpectLayout: (*rewriter).expectLayout, ir.CheckBound: (*rewriter).checkBound,
		ir.GetAttribute: (*rewriter).getAttribute, ir.FindAttribute: (*rewriter).getAttribute,
		ir.SetAttribute: (*rewriter).setAttribute, ir.InitAttribute: (*rewriter).setAttribute,
		ir.LoadMethod: (*rewriter).loadMethod, ir.CallMethod: (*rewriter).callMethod,
		ir.Call: (*rewriter).construct, ir.InstanceNew: (*rewriter).instanceNew, ir.Apply: (*rewriter).apply,
		ir.Len: (*rewriter).protocol, ir.GetItem: (*rewriter).protocol, ir.SetItem: (*rewriter).protocol,
		ir.DeleteItem: (*rewriter).protocol, ir.Iter: (*rewriter).protocol, ir.Contains: (*rewriter).contains,
		ir.Step: (*rewriter).step, ir.Unpack: (*rewriter).unpack, ir.Format: (*rewriter).format, ir.ToStr: (*rewriter).format,
		ir.IsInstance: (*rewriter).isInstance,
	}
}
