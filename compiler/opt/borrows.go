package opt

import (
	"hash/fnv"
	"slices"

	"rules_ppy/compiler/ir"
)

// holding says how a function holds a value.
type holding uint8

const (
	// lasting needs no count: it is raw, an immediate, or outlives the activation.
	lasting holding = iota
	// borrowed is kept alive by the place that it was loaded from, which nothing overwrites
	// while it is in use. It is retained on the way into code that never gets hot again.
	borrowed
	owned
)

// places is a set of the kinds of memory that a borrow depends on, or that an operation overwrites.
type places uint64

const (
	containerItems places = 1 << iota
	globalVariables
	constructorStores
	anyCall
	firstField
	everywhere = ^places(0)
)

func fieldPlace(access *ir.Value) places {
	if isFinal(access) {
		return constructorStores
	}
	hash := fnv.New32a()
	hash.Write([]byte(access.Name))
	return firstField << (hash.Sum32() % 60)
}

func overwrites(v *ir.Value) places {
	switch op := v.Op; {
	case op == ir.StoreField:
		return fieldPlace(v)
	case op == ir.StoreGlobal:
		return globalVariables
	case op.Effect == ir.Calls && !setsFinals(v):
		return everywhere &^ constructorStores
	case op.Effect == ir.Calls || op == ir.SetDefaults || op == ir.EndHandling:
		return everywhere
	case op == ir.DictStoreAt || op.Name == ir.DictSet.Name:
		return containerItems
	case op.Native && (op.Effect == ir.Stores || op.Effect == ir.Adds && op.Result == ir.Word && op.Class == ""):
		return containerItems // it may hand over an item
	}
	return 0
}

// borrowing decides how each value is held.
type borrowing struct {
	*analysis
	holdings []holding
	roots    []*ir.Value // the owned value that keeps a borrowed one alive, if any must
	settled  []bool      // the blocks from which no hot one is reached
}

func isLoad(v *ir.Value) bool { return v.Op.Ownership == ir.Held || v.Op.Ownership == ir.HeldFast }

func (a *analysis) decideBorrows(uses [][]use, allowed bool) *borrowing {
	f := a.f
	s := &borrowing{analysis: a, holdings: make([]holding, f.ValueCount()), roots: make([]*ir.Value, f.ValueCount())}
	s.settled = reaching(f, a.hot)
	for i := range s.settled {
		s.settled[i] = !s.settled[i] || !allowed
	}
	overwritten := make([]bool, f.ValueCount())
	if allowed {
		s.findOverwritten(uses, overwritten)
	}
	// Each value starts as lasting, and only ever moves towards owned.
	for changed := true; changed; {
		changed = false
		for v := range f.Values {
			how, root := s.holdingOf(v)
			if how == borrowed && (overwritten[v.ID] || s.settled[v.Block.ID]) {
				how, root = owned, nil
			}
			if how > s.holdings[v.ID] || how == borrowed && s.holdings[v.ID] == borrowed && root != s.roots[v.ID] {
				s.holdings[v.ID], s.roots[v.ID], changed = how, root, true
			}
		}
	}
	return s
}

func (s *borrowing) holdingOf(v *ir.Value) (holding, *ir.Value) {
	switch {
	case v.Rep != ir.Word || s.proven[v.ID].kinds&kCounted == 0:
		return lasting, nil
	case v.Op == ir.Phi:
		how := lasting
		for i, arg := range v.Args {
			if s.typeOnEdge(arg, v.Block.Preds[i], v.Block).kinds&kCounted == 0 {
				continue
			}
			if how = max(how, s.holdings[arg.ID]); s.roots[arg.ID] != nil {
				how = owned
			}
		}
		return how, nil
	case v.Op == ir.Param && s.f.Resumable() || v.Op.Ownership == ir.Owned:
		return owned, nil
	case !isLoad(v):
		return lasting, nil
	case len(v.Args) == 0:
		return borrowed, nil
	}
	switch holder := v.Args[0]; s.holdings[holder.ID] {
	case owned:
		return borrowed, holder
	case borrowed:
		return borrowed, s.roots[holder.ID]
	}
	if v.Op.Ownership == ir.HeldFast {
		return lasting, nil
	}
	return borrowed, nil
}

// dependencies returns, for each load and phi, the places along the chains of loads that give it.
func (s *borrowing) dependencies() []places {
	needs := make([]places, s.f.ValueCount())
	for changed := true; changed; {
		changed = false
		for v := range s.f.Values {
			found := needs[v.ID]
			switch {
			case v.Op == ir.Phi:
				for _, arg := range v.Args {
					found |= needs[arg.ID]
				}
			case !isLoad(v):
			case len(v.Args) == 0:
				found = globalVariables | containerItems | anyCall
			case v.Op == ir.LoadField:
				found = needs[v.Args[0].ID] | fieldPlace(v)
			case v.Op.Ownership == ir.Held:
				found = needs[v.Args[0].ID] | containerItems
			default:
				found = needs[v.Args[0].ID] | constructorStores // which a yield ends too
			}
			// A borrow keeps its holder alive, and a call could tell.
			if isLoad(v) && (s.seesLifetimes || s.open) {
				found |= anyCall
			}
			changed, needs[v.ID] = changed || found != needs[v.ID], found
		}
	}
	return needs
}

func (s *borrowing) findOverwritten(uses [][]use, overwritten []bool) {
	candidates, needs := make([][]use, len(uses)), s.dependencies()
	for v := range s.f.Values {
		if v.Rep == ir.Word && (isLoad(v) || v.Op == ir.Phi) {
			candidates[v.ID] = uses[v.ID]
		}
	}
	atStart, live := liveIn(s.f, candidates), newValueSet(s.f)
	for _, b := range s.f.Blocks {
		if s.settled[b.ID] {
			continue
		}
		if reenters(b) {
			for _, v := range slices.Concat(atStart[b.ID], b.Phis()) {
				overwritten[v.ID] = true
			}
		}
		live.setToLiveOut(b, atStart)
		for i := len(b.Values) - 1; i >= 0 && b.Values[i].Op != ir.Phi; i-- {
			v := b.Values[i]
			live.remove(v)
			live.add(v.Args...)
			if changed := overwrites(v); changed != 0 {
				for _, member := range live.members {
					overwritten[member.ID] = overwritten[member.ID] || needs[member.ID]&changed != 0
				}
			}
		}
	}
}

// owns reports whether the function has a reference to v while it is live in b.
func (s *borrowing) owns(v *ir.Value, b *ir.Block) bool {
	return v.Op != ir.Const && (s.holdings[v.ID] == owned || s.holdings[v.ID] == borrowed && s.settled[b.ID])
}
