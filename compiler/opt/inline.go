package opt

import (
	"cmp"
	"slices"

	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/ir"
)

// Sizes are in operations that make code. Cold ones count for less, but take as long to compile.
const (
	tinySize      = 12
	loopSize      = 70  // for a call in a loop, or in a function that loops may call
	exposingSize  = 260 // for a call that is given an object, closure or generator made here
	maxCallerSize = 2500
	// maxInlinedCalls ends the unfolding of a function that is passed to itself.
	maxInlinedCalls = 600
)

func weight(f *ir.Func) int {
	hot, total := hotBlocks(f), 0
	for v := range f.Values {
		switch {
		case v.Op == ir.Param || v.Op == ir.Phi || v.Op == ir.Trace:
		case hot[v.Block.ID]:
			total += 3
		default:
			total++
		}
	}
	return total / 3
}

func (p *Program) shouldInline(call *ir.Value, inLoop bool, callerSize int) bool {
	callee := p.functions[call.Name]
	if callee.source.Inlining == ir.InlineNever || callee.source.Size() > 2*exposingSize || p.prepare(callee) == nil {
		return false
	}
	exposes := slices.ContainsFunc(call.Args[1:], func(arg *ir.Value) bool { return isFresh(arg) || arg.Is(ir.FunctionConst) })
	switch {
	case callee.isRecursive || callee.source.FastMath && callee.hasLoop:
		return false
	case callee.weight <= tinySize:
		return callerSize <= 2*maxCallerSize
	case callerSize > maxCallerSize:
		return false
	case callee.source.Inlining == ir.InlineAlways:
		return true
	case callee.runsOnce && !exposes:
		return false
	case exposes || call.Args[0].Op == ir.MakeFunction:
		return callee.weight <= exposingSize && (!p.open || callee.weight <= loopSize)
	}
	return inLoop && !p.open && callee.weight <= loopSize && (!callee.hasLoop || callee.weight <= loopSize/2)
}

func (p *Program) inlineCalls(f *ir.Func) bool {
	if !slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return b.Kind == ir.Check && b.Control.Op == ir.CallDirect }) {
		return false
	}
	r := &rewriter{analysis: &analysis{Program: p, f: f}}
	hot, inLoop, size := hotBlocks(f), loopBlocks(f), weight(f)
	// What leads up to a loop runs once, but what has no loop may itself be called from one.
	hasLoop := slices.Contains(inLoop, true)
	for _, b := range f.Blocks {
		if call := b.Control; b.Kind == ir.Check && call.Op == ir.CallDirect && hot[b.ID] && !call.Plain {
			for i, arg := range call.Args {
				call.Args[i] = arg.Source()
			}
			if p.noteRecursion(f, call); p.inlined[f] < maxInlinedCalls && p.shouldInline(call, inLoop[b.ID] || !hasLoop, size) {
				size += p.functions[call.Name].weight
				p.inlined[f]++
				r.expand(call, func(x *expansion) { x.inline(p.functions[call.Name]) })
			}
		}
	}
	if r.changed {
		f.Clean()
	}
	return r.changed
}

// noteRecursion finds the cycles that show only once a call on them has been inlined.
func (p *Program) noteRecursion(f *ir.Func, call *ir.Value) {
	if p.functions[call.Name].module.Library {
		return
	}
	cycle := []string{call.Name}
	site := call.Site
	for ; site != nil && site.Caller != nil && site.Callee != call.Name; site = site.Caller {
		cycle = append(cycle, site.Callee)
	}
	if site != nil && site.Callee == call.Name || cmp.Or(f.CopyOf, f.Symbol) == call.Name {
		for _, symbol := range cycle {
			p.functions[symbol].isRecursive = true
		}
	}
}

func (x *expansion) inline(callee *function) {
	call := x.v
	x.splice(callee.prepared, call.Args[0], call.Args[1:], func(b *ir.Block) {
		switch result := b.Control; b.Kind {
		case ir.Return:
			x.Block = b
			for _, arg := range call.Args[1:] {
				if x.seesLifetimes && !callee.module.Library {
					x.Emit(ir.KeepAlive, arg)
				}
			}
			x.give(result)
		case ir.Unwind:
			b.JumpTo(x.OnFail())
		}
	})
}

// splice goes on in a copy of a function's body, and lets the caller connect each copied block.
func (x *expansion) splice(body *ir.Func, self *ir.Value, args []*ir.Value, connect func(*ir.Block)) {
	cloner := ir.NewCloner(body, x.f)
	cloner.Clone(body.Blocks)
	x.Block.JumpTo(cloner.Block(body.Blocks[0]))
	for _, original := range body.Blocks {
		b := cloner.Block(original)
		for i, v := range b.Values {
			switch {
			case v.Site == nil:
				v.Site = x.v.Site
			case v.Op.Effect == ir.Calls && x.v.Op == ir.CallDirect && x.v.Site != nil:
				v.Site = &ir.Site{Path: v.Site.Path, Function: v.Site.Function, Line: v.Site.Line, Caller: x.v.Site, Callee: x.v.Name}
			}
			if x.v.Op == ir.CallDirect {
				x.passOnKnowledge(v, original.Values[i])
			}
			switch v.Op {
			case ir.Param:
				v.Hint = nil // it may hold only here
				v.Become(args[v.Int])
			case ir.Self:
				v.Become(self)
			}
		}
		connect(b)
	}
}

// passOnKnowledge tells an inlined operation what the call knows of the parameters that it uses.
func (x *expansion) passOnKnowledge(v, original *ir.Value) {
	for i, arg := range original.Args {
		switch {
		case arg.Op != ir.Param:
		case v.Op == ir.Identical && original.Args[1].Is(ir.MissingConst) && x.v.Int>>arg.Int&1 != 0:
			v.Become(x.Const(ir.RawTruth(false)))
			return
		case v.Op.Effect == ir.Calls:
			hint := x.v.ArgHint(1 + int(arg.Int))
			if hint == nil || x.hintType(v.ArgHint(i)).isPrecise() && !x.hintType(hint).isPrecise() {
				hint = cmp.Or(v.ArgHint(i), arg.Hint)
			}
			hints := make([]*facts.Hint, len(v.Args))
			copy(hints, v.ArgHints)
			if !x.hintType(hints[i]).isPrecise() || hint != nil && hint.Class == hints[i].Class {
				hints[i] = hint
			}
			v.ArgHints = hints
		}
	}
}
