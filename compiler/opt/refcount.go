package opt

import (
	"cmp"
	"slices"

	"rules_ppy/compiler/ir"
)

// counter inserts every Retain and Release of a function. A reference is released right after
// its last use, on the edge if that is where it dies.
type counter struct {
	*borrowing
	atStart [][]*ir.Value
	live    *valueSet
	kept    *valueSet
	named   []bool // the values of named locals
	edges   []edgeCounts
	// cleanups shares the blocks that unwind, since most failing operations release the same values.
	cleanups map[cleanup]*ir.Block
}

type edgeCounts struct {
	from   *ir.Block
	index  int
	counts []*ir.Value
}

type cleanup struct {
	next    *ir.Block
	release *ir.Value
	how     int64
	site    ir.Site
}

func (p *Program) countReferences(f *ir.Func, mayBorrow bool) {
	if f.Resumable() {
		receiveAllParameters(f)
	}
	p.keepForTracebacks(f)
	uses := usesOf(f)
	c := &counter{
		borrowing: p.analyse(f).decideBorrows(uses, mayBorrow), live: newValueSet(f), kept: newValueSet(f),
		named: namedLocals(f), cleanups: map[cleanup]*ir.Block{},
	}
	for v := range f.Values {
		if root := c.roots[v.ID]; root != nil {
			uses[root.ID] = append(uses[root.ID], uses[v.ID]...)
		}
		if c.holdings[v.ID] == lasting && !f.Resumable() {
			uses[v.ID] = nil
		}
	}
	c.atStart = liveIn(f, uses)
	for _, b := range f.Blocks {
		c.block(b)
	}
	for _, b := range f.Blocks {
		if b.Kind == ir.Unreachable { // it only kept locals alive for the exception
			b.Values = nil
		}
	}
	for _, edge := range c.edges {
		c.placeOnEdge(edge)
	}
	f.Clean()
}

// receiveAllParameters gives a generator's unused parameters a value, so that they are released.
func receiveAllParameters(f *ir.Func) {
	received := make([]bool, len(f.Params))
	for v := range f.Values {
		if v.Op == ir.Param {
			received[v.Int] = true
		}
	}
	entry := f.Blocks[0]
	for i := range received {
		if !received[i] {
			param := f.NewValue(ir.Param)
			param.Int, param.Block = int64(i), entry
			entry.Values = slices.Insert(entry.Values, 0, param)
		}
	}
}

// count appends a Retain or Release of a value of some type, if it needs one.
func (c *counter) count(list []*ir.Value, op *ir.Op, v *ir.Value, t valueType) []*ir.Value {
	if t.kinds&kCounted == 0 || v.Op == ir.Const && v.Const.Kind == ir.FloatConst && v.Const.Float() == 0 {
		return list
	}
	counting := c.f.NewValue(op, v)
	switch {
	case t.kinds&kNull != 0:
		counting.Int = int64(ir.CountNullable)
	case t.only(kObject | kBig):
		counting.Int = int64(ir.CountObject)
	}
	return append(list, counting)
}

// needs lists the values that must be alive for a use of these.
func (c *counter) needs(values []*ir.Value) []*ir.Value {
	for _, v := range values {
		if root := c.roots[v.ID]; root != nil {
			values = append(slices.Clip(values), root)
		}
	}
	return values
}

func (c *counter) block(b *ir.Block) {
	c.live.setToLiveOut(b, c.atStart)
	c.live.add(c.needs(c.live.members)...)
	var held []*ir.Value // at the end of the block
	for _, v := range c.live.members {
		if c.owns(v, b) && (b.Kind != ir.Check || v != b.Control) {
			held = append(held, v)
		}
	}
	var reversed []*ir.Value
	if b.Kind == ir.Return && !c.owns(b.Control, b) {
		if root := c.roots[b.Control.ID]; root != nil {
			reversed = c.count(reversed, ir.Release, root, c.typeAt(root, b))
		}
		reversed = c.count(reversed, ir.Retain, b.Control, c.typeAt(b.Control, b))
	}
	phis := b.Phis()
	for _, v := range slices.Backward(b.Values[len(phis):]) {
		isChecked := b.Kind == ir.Check && v == b.Control
		var after []*ir.Value
		switch {
		case isChecked || c.holdings[v.ID] != owned:
		case isLoad(v):
			after = c.count(after, ir.Retain, v, c.proven[v.ID])
		case !c.live.has(v):
			after = c.count(after, ir.Release, v, c.proven[v.ID])
		}
		c.live.remove(v)
		var saved []*ir.Value
		if v.Op == ir.Yield {
			saved = slices.Clone(c.live.members)
		}
		before, dying := c.arguments(v, b)
		if isChecked {
			held = append(held, dying...)
		} else {
			for _, arg := range dying {
				after = c.count(after, ir.Release, arg, c.typeAt(arg, b))
			}
			for _, release := range after {
				if v.Op == ir.KeepAlive && v.Int == ir.LeavingFrame {
					release.Int = int64(ir.CountUnwinding)
				}
			}
		}
		if v.Op == ir.Yield {
			c.saveAcross(v, saved)
		}
		slices.Reverse(after)
		if reversed = append(reversed, after...); v.Op != ir.KeepAlive && v.Op != reenter {
			reversed = append(reversed, v)
		}
		reversed = append(reversed, before...)
	}
	b.Values = phis[:len(phis):len(phis)]
	for _, v := range slices.Backward(reversed) {
		b.Append(v)
	}
	slices.SortFunc(held, func(x, y *ir.Value) int { return cmp.Compare(x.ID, y.ID) })
	for i := range b.Succs {
		if counts := c.edge(b, i, held); len(counts) > 0 {
			c.edges = append(c.edges, edgeCounts{b, i, counts})
		}
	}
}

// arguments returns the retains that an operation needs, and the references that die with it.
func (c *counter) arguments(v *ir.Value, b *ir.Block) (retains, dying []*ir.Value) {
	c.kept.clear()
	for i, arg := range c.needs(v.Args) {
		if i >= len(v.Args) || !v.Op.TakesArg(i) {
			c.kept.add(arg)
		}
	}
	for i, arg := range v.Args {
		if !v.Op.TakesArg(i) || arg.Rep != ir.Word {
			continue
		}
		if c.owns(arg, b) && !c.live.has(arg) && !c.kept.has(arg) {
			c.live.add(arg) // its reference moves
		} else {
			retains = c.count(retains, ir.Retain, arg, c.typeAt(arg, b))
		}
	}
	for _, arg := range c.kept.members {
		if c.owns(arg, b) && !c.live.has(arg) {
			dying = append(dying, arg)
		}
	}
	c.live.add(c.needs(v.Args)...)
	return retains, dying
}

func (c *counter) saveAcross(yield *ir.Value, live []*ir.Value) {
	slices.SortFunc(live, func(x, y *ir.Value) int { return cmp.Compare(x.ID, y.ID) })
	var others []*ir.Value
	for _, v := range live {
		if c.owns(v, yield.Block) {
			yield.Args, yield.Int = append(yield.Args, v), yield.Int+1
		} else {
			others = append(others, v)
		}
	}
	yield.Args = append(yield.Args, others...)
}

// edge returns the counts that turn the references held after a block into those of a successor.
func (c *counter) edge(b *ir.Block, i int, held []*ir.Value) (counts []*ir.Value) {
	succ, control := b.Succs[i], b.Control
	add := func(op *ir.Op, v *ir.Value) { counts = c.count(counts, op, v, c.typeOnEdge(v, b, succ)) }
	if b.Kind == ir.Check && i == 0 {
		if succ.Kind == ir.Unreachable {
			return nil
		}
		if c.holdings[control.ID] == owned {
			if held = append(slices.Clip(held), control); isLoad(control) {
				add(ir.Retain, control)
			}
		}
	}
	c.live.clear()
	c.live.add(c.atStart[succ.ID]...)
	for _, v := range c.live.members {
		if c.owns(v, succ) && !c.owns(v, b) {
			add(ir.Retain, v)
		}
	}
	if phis := succ.Phis(); len(phis) > 0 {
		index := succ.PredIndex(b)
		for _, phi := range phis {
			if arg := phi.Args[index]; c.holdings[phi.ID] != owned {
				continue
			} else if c.owns(arg, b) && !c.live.has(arg) {
				c.live.add(arg) // its reference moves
			} else {
				add(ir.Retain, arg)
			}
		}
	}
	fails := b.Kind == ir.Check && i == 1
	if !fails { // the newest goes first, as from CPython's stack
		held = slices.Clone(held)
		slices.Reverse(held)
	}
	// A traceback holds named locals, and so the arguments of the calls that it shows.
	isTraced := slices.ContainsFunc(succ.Values, func(v *ir.Value) bool { return v.Op == ir.Trace })
	passes := fails && isTraced && (control.Op == ir.Call || control.Op == ir.CallMethod || control.Op == ir.CallDirect)
	for _, v := range held {
		if first := len(counts); !c.live.has(v) {
			if add(ir.Release, v); len(counts) > first && fails && (c.named[v.ID] || passes && slices.Contains(control.Args, v)) {
				counts[first].Int = int64(ir.CountUnwinding)
			}
		}
	}
	return counts
}

func (c *counter) placeOnEdge(edge edgeCounts) {
	from, succ := edge.from, edge.from.Succs[edge.index]
	if from.Kind == ir.Check && edge.index == 1 && edge.counts[0].Op == ir.Release && c.shareCleanup(edge) {
		return
	}
	middle := c.f.SplitEdge(from, edge.index)
	middle.Warm = from.Warm && succ.Warm && !isColdEdge(from, edge.index)
	for _, v := range edge.counts {
		middle.Append(v)
	}
}

// shareCleanup sends a failure through its traceback lines and then a shared chain of releases.
func (c *counter) shareCleanup(edge edgeCounts) bool {
	succ := edge.from.Succs[1]
	var traces []*ir.Value
	target := succ
	for target.Kind == ir.Jump && int(target.ID) < c.blockCount && len(traces) < 64 &&
		!slices.ContainsFunc(target.Values, func(v *ir.Value) bool { return v.Op != ir.Trace }) && len(target.Values) > 0 {
		traces, target = append(traces, target.Values...), target.Succs[0]
	}
	if len(target.Phis()) > 0 {
		return false
	}
	prepend := func(key cleanup, v *ir.Value) {
		if c.cleanups[key] == nil {
			c.cleanups[key] = c.f.NewBlock()
			c.cleanups[key].Append(c.f.Duplicate(v))
			c.cleanups[key].JumpTo(target)
		}
		target = c.cleanups[key]
	}
	for _, release := range edge.counts {
		if release.Int != int64(ir.CountUnwinding) {
			release.Int = int64(ir.CountNullable)
		}
		prepend(cleanup{next: target, release: release.Args[0], how: release.Int}, release)
	}
	for _, trace := range slices.Backward(traces) {
		prepend(cleanup{next: target, site: *trace.Site}, trace)
	}
	succ.RemovePred(edge.from)
	edge.from.Succs[1], target.Preds = target, append(target.Preds, edge.from)
	return true
}
