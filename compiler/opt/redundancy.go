package opt

import (
	"strings"

	"rules_ppy/compiler/ir"
)

type operandKey struct {
	value *ir.Value
	kind  ir.ConstKind
	n     int64
	text  string
}

type valueKey struct {
	op, name string
	n        int64
	state    int32
	args     [4]operandKey
}

func keyOf(op *ir.Op, v *ir.Value, args []*ir.Value, state int32) valueKey {
	key := valueKey{op: op.Name, name: v.Name, n: v.Int, state: state}
	if op == ir.IsClass {
		key.name, key.n = strings.Join(v.Names, " "), 0
	}
	for i, arg := range args {
		if arg = arg.Source(); arg.Op == ir.Const && arg.Const.Kind != ir.TupleConst {
			key.args[i] = operandKey{kind: arg.Const.Kind, n: arg.Const.Int, text: arg.Const.Text}
		} else {
			key.args[i].value = arg
		}
	}
	return key
}

// removeRedundancy reuses the results of equal operations, and forwards stores to loads.
func (p *Program) removeRedundancy(f *ir.Func) (changed bool) {
	type result struct {
		block *ir.Block
		value *ir.Value
	}
	const remembered = 4
	dominators, starts, known := ir.NewDominators(f), p.memoryAtStarts(f), map[valueKey][]result{}
	remember := func(key valueKey, b *ir.Block, v *ir.Value) {
		earlier := known[key]
		known[key] = append(earlier[max(len(earlier)-remembered, 0):], result{b, v})
	}
	for _, b := range f.Blocks {
		state := starts[b.ID]
		for _, v := range b.Values[len(b.Phis()):] {
			var key valueKey
			switch state = p.memoryAfter(state, v); {
			case len(v.Args) > len(key.args) || v.Op == ir.UnboxInt:
				continue
			case v.Op.Effect == ir.Computes || v.Op == ir.BoxFloat || v.Op == ir.BoxWord || v.Op == ir.LoadStable && v.Int == 1:
				key = keyOf(v.Op, v, v.Args, 0)
			case p.runsAtRelease || p.open && v.Rep == ir.Word:
				continue
			case v.Op == ir.StoreField:
				remember(keyOf(ir.LoadField, v, v.Args[:1], state[regionRead(v)]), b, v.Args[1])
				continue
			case v.Op.Effect == ir.Reads:
				key = keyOf(v.Op, v, v.Args, state[regionRead(v)])
			default:
				continue
			}
			for _, earlier := range known[key] {
				if v.Op == ir.Copy || !dominators.Dominates(earlier.block, b) {
					continue
				}
				// A test is cheap, and tells the analysis more where it stands.
				if v.Rep != ir.RawBool || v.Op.Fails {
					v.Become(earlier.value)
				} else if holds, known := branchTaken(dominators, earlier.value, b); known {
					v.Become(f.Constant(ir.RawTruth(holds)))
				}
				changed = changed || v.Op == ir.Copy
			}
			switch {
			case v.Op == ir.Copy:
			case !v.Op.Fails:
				remember(key, b, v)
			case len(b.Succs[0].Preds) == 1:
				remember(key, b.Succs[0], v)
			}
		}
	}
	if changed {
		f.Clean()
	}
	return changed
}

// branchTaken returns the result that a test had if control is in a block.
func branchTaken(dominators *ir.Dominators, test *ir.Value, b *ir.Block) (holds, known bool) {
	if branch := test.Block; branch.Kind == ir.If && branch.Control == test {
		for i, succ := range branch.Succs {
			if len(succ.Preds) == 1 && dominators.Dominates(succ, b) {
				return i == 0, true
			}
		}
	}
	return false, false
}
