package opt

import "rules_ppy/compiler/ir"

// analysis is what is known of the values of a function that has been cleaned. It stays true of
// those values while passes add blocks and values, of which it knows little.
type analysis struct {
	*Program
	f          *ir.Func
	dominators *ir.Dominators
	blockCount int
	// proven holds what each value certainly is, and likely what it is if no cold edge is taken.
	proven, likely []valueType
	// outcomes lists, for each value, the tests of it that have a known result somewhere.
	outcomes [][]outcome
	hot      []bool
	// reached holds the blocks that likely types lead to.
	reached []bool
	// expanded holds the likely types of the results of this round's expansions.
	expanded map[*ir.Value]valueType
}

// outcome says that a test has a result in all that a block dominates.
type outcome struct {
	block *ir.Block
	test  *ir.Value
	holds bool
}

// maxOutcomes bounds the work for one value in a very long function.
const maxOutcomes = 48

func (p *Program) analyse(f *ir.Func) *analysis {
	a := &analysis{
		Program: p, f: f, dominators: ir.NewDominators(f), blockCount: f.BlockCount(), hot: hotBlocks(f),
		proven: make([]valueType, f.ValueCount()), outcomes: make([][]outcome, f.ValueCount()),
	}
	// A value keeps only so many outcomes, and those in hot code matter most.
	for _, hot := range []bool{true, false} {
		for _, b := range f.Blocks {
			for i, succ := range b.Succs {
				isTest := b.Kind == ir.If || b.Kind == ir.Check && i == 0 && b.Control.Op == ir.CheckBound
				if isTest && len(succ.Preds) == 1 && a.hot[succ.ID] == hot {
					a.noteOutcome(outcome{succ, b.Control, i == 0})
				}
			}
		}
	}
	a.solve()
	return a
}

func (a *analysis) noteOutcome(o outcome) {
	note := func(v *ir.Value) {
		if v.Op != ir.Const && len(a.outcomes[v.ID]) < maxOutcomes {
			a.outcomes[v.ID] = append(a.outcomes[v.ID], o)
		}
	}
	note(o.test)
	switch o.test.Op {
	case ir.Identical, ir.IsSmall, ir.IsClass, ir.CheckBound:
		note(o.test.Args[0])
	case ir.SmallCompare:
		note(o.test.Args[0])
		note(o.test.Args[1])
	}
}

// solve finds the least types that the phis allow.
func (a *analysis) solve() {
	var phis []*ir.Value
	for v := range a.f.Values {
		if v.Rep == ir.Word && v.Op == ir.Phi {
			phis = append(phis, v)
		} else if v.Rep == ir.Word {
			a.proven[v.ID] = a.resultType(v)
		}
	}
	for changed := true; changed; {
		changed = false
		for _, phi := range phis {
			t := a.proven[phi.ID]
			for i, arg := range phi.Args {
				t = a.join(t, a.typeOnEdge(arg, phi.Block.Preds[i], phi.Block))
			}
			if t != a.proven[phi.ID] {
				a.proven[phi.ID], changed = t, true
			}
		}
	}
}

// resultType returns what an operation's result is, whatever its arguments are.
func (p *Program) resultType(v *ir.Value) valueType {
	t := anyType
	switch op := v.Op; {
	case op == ir.Const:
		return p.constantType(v.Const)
	case op.Class != "":
		t = p.nativeType(op.Class)
	case (op == ir.NewObject || op == ir.MakeTuple || op == ir.EnumMember) && v.Args[0].Op == ir.Const:
		t = p.typeNamed(v.Args[0].Const.Text)
	case op == ir.MakeGenerator && p.functions[v.Name] != nil:
		t = p.nativeType(p.functions[v.Name].source.Kind.Class())
	case op == ir.MakeTuple || op == ir.MakeGenerator || op == ir.TypeOf || op == ir.Catch:
		t = valueType{kinds: kObject}
	case op == ir.ListItem:
		t = t.without(kDone)
	case op == ir.DictValueAt:
		t = t.without(kDone | kMissing)
	case op == ir.CallDirect:
		t = p.functions[v.Name].result
	case op == ir.Phi:
		t.kinds |= kNull
	}
	if v.Op.Nullable && (v.Op != ir.LoadStable || v.Int == 0) {
		t.kinds |= kNull
	}
	return t
}

func (a *analysis) isOld(v *ir.Value) bool { return v.Op != ir.Const && int(v.ID) < len(a.proven) }

// typeAt returns what v certainly is in a block.
func (a *analysis) typeAt(v *ir.Value, b *ir.Block) valueType {
	if v = v.Source(); !a.isOld(v) {
		return a.resultType(v)
	}
	return a.refined(a.proven[v.ID], v, b)
}

func (a *analysis) applies(o outcome, b *ir.Block) bool {
	return int(b.ID) < a.blockCount && a.dominators.Dominates(o.block, b)
}

func (a *analysis) refined(t valueType, v *ir.Value, b *ir.Block) valueType {
	for _, o := range a.outcomes[v.ID] {
		if o.test != v && o.test.Args[0].Source() == v && a.applies(o, b) {
			t = a.narrow(t, o.test, o.holds)
		}
	}
	return t
}

func (a *analysis) onEdge(t valueType, v *ir.Value, from, to *ir.Block) valueType {
	if test := from.Control; from.Kind == ir.If && len(test.Args) > 0 && test.Args[0] == v {
		return a.narrow(t, test, from.Succs[0] == to)
	}
	return t
}

func (a *analysis) typeOnEdge(v *ir.Value, from, to *ir.Block) valueType {
	return a.onEdge(a.typeAt(v, from), v, from, to)
}

// passing returns the words of which a test of its first argument holds, if it is of that kind.
func (p *Program) passing(test *ir.Value) (t valueType, isTypeTest bool) {
	switch test.Op {
	case ir.IsSmall:
		return valueType{kinds: kSmall}, true
	case ir.IsClass:
		for _, symbol := range test.Names {
			t = p.join(t, p.typeNamed(symbol))
		}
		return t, t.isPrecise()
	case ir.Identical:
		if other := test.Args[1].Source(); other.Op == ir.Const && other.Const.Kind <= ir.MissingConst {
			return p.constantType(other.Const), true
		}
	}
	return t, false
}

func (a *analysis) narrow(t valueType, test *ir.Value, holds bool) valueType {
	if test.Op == ir.CheckBound {
		return t.without(kNull)
	}
	passing, isTypeTest := a.passing(test)
	switch {
	case !isTypeTest:
		return t
	case holds:
		return a.meet(t, passing)
	}
	return a.subtract(t, passing)
}

// decide returns the result of a test of a value of some type, if that settles it.
func (p *Program) decide(test *ir.Value, t valueType) (holds, known bool) {
	passing, isTypeTest := p.passing(test)
	if !isTypeTest || t.kinds == 0 {
		return false, false
	}
	if test.Op != ir.Identical {
		t = t.without(kNull)
	}
	if p.meet(t, passing).kinds == 0 {
		return false, true
	}
	return true, p.subtract(t, passing).kinds == 0
}
