package opt

import (
	"slices"

	"rules_ppy/compiler/ir"
)

// An object is virtual from where it is made until it first escapes: its fields are variables.
// It is really made just before that, or on an edge into a block that another path has made it for.

// virtual is the plan for one object.
type virtual struct {
	object *ir.Value
	uses   []use
	// made holds the blocks at whose start it exists, and escapes those in which it comes to.
	made, escapes map[*ir.Block]bool
	live          []*ir.Block
	self          ir.Slot
	fields        []ir.Slot
}

func isSinkable(v *ir.Value) bool {
	return isFresh(v) && v.Op != ir.MakeGenerator || v.Op == ir.MakeSuper
}

// keepsVirtual reports whether a use can do without the object.
func keepsVirtual(u use) bool {
	if u.user == nil || u.index != 0 {
		return false
	}
	op := u.user.Op
	return op == ir.LoadField || op == ir.StoreField || op == ir.KeepAlive
}

func (p *Program) sinkAllocations(f *ir.Func) bool {
	var uses [][]use
	var hot []bool
	var ranges *liveRanges
	var plans []*virtual
	for v := range f.Values {
		if !isSinkable(v) {
			continue
		}
		if uses == nil {
			uses, hot, ranges = usesOf(f), hotBlocks(f), newLiveRanges(f)
		}
		if plan := planVirtual(v, uses[v.ID], ranges); hot[v.Block.ID] && plan.pays(hot) {
			plans = append(plans, plan)
		}
	}
	// An object inside another waits until that one is settled.
	planned := map[*ir.Value]bool{}
	for _, plan := range plans {
		planned[plan.object] = true
	}
	plans = slices.DeleteFunc(plans, func(plan *virtual) bool {
		return slices.ContainsFunc(plan.uses, func(u use) bool {
			return u.user != nil && (planned[u.user] || u.user.Op == ir.StoreField && u.index == 1 && planned[u.user.Args[0]])
		})
	})
	if len(plans) == 0 {
		return false
	}
	// Applying a plan splits edges, which the other plans know as they were.
	edges := make([][][2]*ir.Block, len(plans))
	for i, plan := range plans {
		edges[i] = plan.edges()
	}
	for i, plan := range plans {
		plan.apply(f, edges[i])
	}
	f.PromoteSlots()
	return true
}

func planVirtual(object *ir.Value, uses []use, ranges *liveRanges) *virtual {
	plan := &virtual{object: object, uses: uses, made: map[*ir.Block]bool{}, escapes: map[*ir.Block]bool{}}
	plan.live = slices.Clone(ranges.of(object, uses))
	var pending []*ir.Block
	for _, u := range uses {
		if !keepsVirtual(u) && !isPhiUse(u) && !plan.escapes[u.block] {
			plan.escapes[u.block], pending = true, append(pending, u.block)
		}
	}
	isLive := func(b *ir.Block) bool { return ranges.stamps[b.ID] == ranges.stamp }
	note := func(b *ir.Block) {
		if isLive(b) && !plan.made[b] {
			plan.made[b], pending = true, append(pending, b)
		}
	}
	for _, u := range uses {
		if isPhiUse(u) {
			note(u.user.Block)
		}
	}
	for len(pending) > 0 {
		b := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for _, succ := range b.Succs {
			note(succ)
		}
	}
	return plan
}

func isPhiUse(u use) bool { return u.user != nil && u.user.Op == ir.Phi }

func (plan *virtual) existsAfter(b *ir.Block) bool { return plan.made[b] || plan.escapes[b] }

// edges returns those on which the object must be made.
func (plan *virtual) edges() (found [][2]*ir.Block) {
	add := func(from, to *ir.Block) {
		if edge := [2]*ir.Block{from, to}; !plan.existsAfter(from) && !slices.Contains(found, edge) {
			found = append(found, edge)
		}
	}
	for _, b := range plan.live {
		if plan.made[b] {
			for _, pred := range b.Preds {
				add(pred, b)
			}
		}
	}
	for _, u := range plan.uses {
		if isPhiUse(u) {
			add(u.block, u.user.Block)
		}
	}
	return found
}

// pays reports whether the plan removes a field's load or store, or every hot allocation.
func (plan *virtual) pays(hot []bool) bool {
	for _, u := range plan.uses {
		if keepsVirtual(u) && u.user.Op != ir.KeepAlive && !plan.made[u.block] && hot[u.block.ID] && !plan.escapesBefore(u.user) {
			return true
		}
	}
	// A tuple that only one branch keeps, as a new key, is made there.
	isMoved := plan.object.Op == ir.MakeTuple && !plan.escapes[plan.object.Block]
	for b := range plan.escapes {
		if hot[b.ID] && !plan.made[b] && (!isMoved || !slices.ContainsFunc(b.Values, insertsKey)) {
			return false
		}
	}
	return !slices.ContainsFunc(plan.edges(), func(edge [2]*ir.Block) bool {
		return hot[edge[0].ID] && !isColdEdge(edge[0], slices.Index(edge[0].Succs, edge[1]))
	})
}

func insertsKey(v *ir.Value) bool { return v.Op == ir.DictAppend || v.Op.Name == "ppy_set_add" }

func (plan *virtual) escapesAt(v *ir.Value) bool {
	for i, arg := range v.Args {
		if arg == plan.object && v.Op != ir.Phi && !keepsVirtual(use{user: v, index: i}) {
			return true
		}
	}
	return false
}

func (plan *virtual) escapesBefore(user *ir.Value) bool {
	values := user.Block.Values
	return plan.escapes[user.Block] && slices.ContainsFunc(values[:slices.Index(values, user)+1], plan.escapesAt)
}

func (plan *virtual) materialise(b *ir.Builder) {
	made := b.Func.Duplicate(plan.object)
	for i, slot := range plan.fields {
		made.Args[i] = b.Load(slot)
	}
	b.Store(plan.self, b.Place(made))
}

func (plan *virtual) apply(f *ir.Func, edges [][2]*ir.Block) {
	plan.self = f.NewSlot()
	for range plan.object.Args {
		plan.fields = append(plan.fields, f.NewSlot())
	}
	blocks := []*ir.Block{plan.object.Block}
	for _, u := range plan.uses {
		if !slices.Contains(blocks, u.block) {
			blocks = append(blocks, u.block)
		}
	}
	for _, b := range blocks {
		plan.rewriteBlock(f, b)
	}
	for _, edge := range edges {
		b := &ir.Builder{Func: f, Block: edgeBlock(f, edge[0], edge[1])}
		plan.materialise(b)
	}
	for _, u := range plan.uses {
		if isPhiUse(u) {
			b := &ir.Builder{Func: f, Block: u.user.Block.Preds[u.index]}
			u.user.Args[u.index] = b.Load(plan.self)
		}
	}
}

// edgeBlock returns a block that runs on an edge alone, which an earlier plan may have made.
func edgeBlock(f *ir.Func, from, to *ir.Block) *ir.Block {
	if index := slices.Index(from.Succs, to); index >= 0 {
		return f.SplitEdge(from, index)
	}
	return slices.MaxFunc(slices.DeleteFunc(slices.Clone(from.Succs), func(middle *ir.Block) bool {
		return middle.Kind != ir.Jump || middle.Succs[0] != to
	}), func(a, b *ir.Block) int { return int(a.ID - b.ID) })
}

func (plan *virtual) rewriteBlock(f *ir.Func, block *ir.Block) {
	object, values, exists := plan.object, block.Values, plan.made[block]
	block.Values = nil
	b := &ir.Builder{Func: f, Block: block}
	real := func() *ir.Value {
		if !exists {
			plan.materialise(b)
			exists = true
		}
		return b.Load(plan.self)
	}
	for _, v := range values {
		switch {
		case v == object:
			for i, arg := range v.Args {
				b.Store(plan.fields[i], arg)
			}
			continue
		case v.Op == ir.Phi || !slices.Contains(v.Args, object):
		case exists || plan.escapesAt(v):
			for i, arg := range v.Args {
				if arg == object {
					v.Args[i] = real()
				}
			}
		case v.Op == ir.LoadField:
			v.Become(b.Load(plan.fields[1+v.Int]))
		case v.Op == ir.StoreField:
			b.Store(plan.fields[1+v.Int], v.Args[1])
			continue
		default:
			for _, slot := range plan.fields {
				b.Emit(ir.KeepAlive, b.Load(slot)).Int = v.Int
			}
			continue
		}
		block.Append(v)
	}
	if block.Control == object {
		block.Control = real()
	}
}
