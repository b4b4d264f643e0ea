package opt

import (
	"slices"

	"rules_ppy/compiler/ir"
)

// Fast forms cost C, and C costs build time and bytes. An operation that is marked Plain stays generic.

// maxSpecialisedValues bounds the work for a function that is mostly data.
const maxSpecialisedValues = 4000

// markPlain marks every operation of a function, or all but those that its loops run or iterate over.
func markPlain(f *ir.Func, sparingLoops bool) {
	inLoop := loopBlocks(f)
	for v := range f.Values {
		v.Plain = !sparingLoops || !inLoop[v.Block.ID]
	}
	var spare func(v *ir.Value, depth int)
	spare = func(v *ir.Value, depth int) {
		if v.Plain = false; depth > 0 && (v.Op == ir.Iter || v.Op == ir.Call || v.Op == ir.CallMethod || v.Op == ir.MakeGenerator) {
			for _, arg := range v.Args {
				spare(arg, depth-1)
			}
		}
	}
	for v := range f.Values {
		takesGenerator := slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Op == ir.MakeGenerator })
		if sparingLoops && (v.Op == ir.Iter || takesGenerator) {
			spare(v, 4)
		}
	}
}

// findOnceFunctions finds the users' functions that only straight-line code calls, and that from
// few places.
func (p *Program) findOnceFunctions(modules []*ir.Module) {
	const fewCalls = 4
	callers := map[*function][]*function{}
	repeated := map[*function]bool{}
	for _, m := range modules {
		p.functions[m.Funcs[0].Symbol].runsOnce = true
		for _, f := range m.Funcs {
			if !m.Library {
				p.noteCallers(f, callers, repeated)
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for callee, from := range callers {
			if !callee.runsOnce && !repeated[callee] && len(from) <= fewCalls && !callee.module.Library &&
				!slices.ContainsFunc(from, func(caller *function) bool { return !caller.runsOnce }) {
				callee.runsOnce, changed = true, true
			}
		}
	}
}

func (p *Program) noteCallers(f *ir.Func, callers map[*function][]*function, repeated map[*function]bool) {
	inLoop := loopBlocks(f)
	for v := range f.Values {
		for i, arg := range v.Args {
			var named *ir.Constant
			switch {
			case arg.Op == ir.GetGlobal || arg.Op == ir.GetAttribute:
				named = p.Evaluate(arg)
			case v.Op == ir.CallMethod && i == 3:
				named = p.ModuleAttribute(p.Evaluate(arg), v.Args[1].Const.Text)
			}
			if v.Op == ir.CallMethod && i == 3 && named != nil && named.Kind == ir.ModuleConst {
				named = p.ModuleAttribute(named, v.Args[1].Const.Text)
			}
			if named == nil || named.Kind != ir.FunctionConst {
				continue
			}
			callee := p.functions[named.Text]
			callers[callee] = append(callers[callee], p.functions[f.Symbol])
			if inLoop[v.Block.ID] || (v.Op != ir.Call || i != 0) && (v.Op != ir.CallMethod || i != 3) {
				repeated[callee] = true
			}
		}
	}
}

// Library functions are compiled for callers that are not known, and most are seldom called.
// These sizes, of the optimised function, choose how much of it gets fast forms.
const (
	maxEagerLibrarySize   = 120
	maxLoopingLibrarySize = 400
)

func deservesCopyInLibrary(f *ir.Func) bool {
	return f.Inlining == ir.InlineIfSmallButHot || f.Size() <= maxLoopingLibrarySize/2 && slices.Contains(loopBlocks(f), true)
}

// libraryForm returns a function of the library, optimised as far as its size allows.
func (p *Program) libraryForm(fn *function) *ir.Func {
	if fn.source.Inlining == ir.InlineIfSmallButHot {
		return p.prepare(fn).Clone()
	}
	if fn.source.Size() <= maxEagerLibrarySize && !fn.runsOnce {
		if f := p.prepare(fn).Clone(); f.Size() <= maxEagerLibrarySize || fn.source.Inlining == ir.InlineAlways && f.Size() <= maxLoopingLibrarySize {
			return f
		}
	}
	settled := func(sparingLoops bool) *ir.Func {
		f := fn.source.Clone()
		markPlain(f, sparingLoops)
		pipeline{p, f}.settle(false)
		return f
	}
	if fn.source.Size() <= maxLoopingLibrarySize && !fn.runsOnce {
		if f := settled(true); f.Size() <= maxLoopingLibrarySize {
			return f
		}
	}
	return settled(false)
}

// markWarm marks the blocks in which counting is inline.
func markWarm(f *ir.Func) {
	hot, inLoop, hasPlain := hotBlocks(f), loopBlocks(f), false
	for v := range f.Values {
		hasPlain = hasPlain || v.Plain
	}
	for _, b := range f.Blocks {
		b.Warm = hot[b.ID] && (inLoop[b.ID] || !hasPlain) || b.Warm && inLoop[b.ID]
	}
}
