package opt

import (
	"slices"

	"rules_ppy/compiler/ir"
)

const maxFusedSize = 300

// fuseGenerator puts the body of a generator at the one place that steps it. Its state becomes a
// variable, which threading then usually removes.
func (p *Program) fuseGenerator(f *ir.Func) bool {
	var uses [][]use
	for generator := range f.Values {
		if generator.Op != ir.MakeGenerator {
			continue
		}
		if uses == nil {
			uses = usesOf(f)
		}
		steps := slices.DeleteFunc(slices.Clone(uses[generator.ID]), func(u use) bool { return u.user != nil && u.user.Op == ir.KeepAlive })
		if len(steps) != 1 || steps[0].user == nil || steps[0].user.Op != ir.GeneratorStep {
			continue
		}
		body := p.functions[generator.Name]
		if body.source.Handles || body.source.Closes || p.runsAtRelease && body.source.Name != "<genexpr>" || p.prepare(body) == nil ||
			body.isRecursive || body.weight > maxFusedSize || weight(f) > maxCallerSize {
			continue
		}
		r := &rewriter{analysis: &analysis{Program: p, f: f}}
		r.fuse(generator, steps[0].user, body.prepared)
		return true
	}
	return false
}

func (r *rewriter) fuse(generator, step *ir.Value, body *ir.Func) {
	f, state := r.f, r.f.NewSlot()
	const unstarted, finished = 0, -1
	var moved [][]*ir.Value
	r.expand(step, func(x *expansion) {
		dispatch, start := x.Block, f.NewBlock()
		var resumptions []*ir.Block
		stop := func(at int64) { x.Store(state, x.Const(ir.Int(at))) }
		x.Block = start
		x.splice(body, nil, slices.Clone(generator.Args), func(b *ir.Block) {
			for _, v := range b.Values {
				if v.Rep != ir.Void && v.Op != ir.Copy && v.Op != ir.Yield {
					moved = append(moved, []*ir.Value{v})
				}
			}
			switch yield := b.Control; {
			case b.Kind == ir.Return:
				x.Block = b
				stop(finished)
				x.give(x.Const(ir.Done))
			case b.Kind == ir.Unwind:
				x.Block = b
				stop(finished)
				x.Goto(x.OnFail())
			case b.Kind == ir.Check && yield.Op == ir.Yield:
				item := yield.Args[0]
				b.KeepSucc(0)
				resumed := f.NewBlock()
				b.MoveEnd(resumed)
				resumptions = append(resumptions, resumed)
				yield.Become(f.Constant(ir.None))
				x.Block = b
				stop(int64(len(resumptions)))
				x.give(item)
			}
		})
		x.Block = dispatch
		current := x.Load(state)
		for at, target := range append([]*ir.Block{unstarted: start}, resumptions...) {
			x.when(x.Is(current, ir.Int(int64(at))), ir.Either, func() { x.Goto(target) })
		}
		x.give(x.Const(ir.Done))
	})
	home := generator.Block
	store := f.NewStore(state, f.Constant(ir.Int(unstarted)))
	store.Block = home
	home.Values = slices.Insert(home.Values, slices.Index(home.Values, generator), store)
	generator.Become(f.Constant(ir.None))
	f.Repair(moved)
}
