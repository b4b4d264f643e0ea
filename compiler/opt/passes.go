package opt

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	"rules_ppy/compiler/ir"
)

// verifying checks the IR after every pass, as tests do.
var verifying = os.Getenv("PPY_VERIFY") != ""

// traced is the symbol of a function to print after every pass.
var traced = os.Getenv("PPY_TRACE")

type pipeline struct {
	*Program
	f *ir.Func
}

// step is a pass that reports whether it changed the function. It leaves the function clean.
type step struct {
	name  string
	apply func(*Program, *ir.Func) bool
}

// pass runs one pass, and names it and the function if it fails.
func (run pipeline) pass(name string, apply func(*ir.Func)) {
	defer func() {
		if fault := recover(); fault != nil {
			panic(fmt.Sprintf("%s, in %s: %v\n%s", name, run.f.Symbol, fault, debug.Stack()))
		}
	}()
	if apply(run.f); verifying {
		verify(run.f)
	}
	if traced != "" && traced == run.f.Symbol {
		fmt.Fprintf(os.Stderr, "after %s:\n%s\n", name, run.f)
	}
}

func verify(f *ir.Func) {
	if err := f.Verify(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, f))
	}
}

func (run pipeline) step(s step) (changed bool) {
	run.pass(s.name, func(f *ir.Func) { changed = s.apply(run.Program, f) })
	return changed
}

const maxRounds = 40

// settle repeats the passes that feed each other. Inlining comes before sinking, so that a
// constructor's stores are seen, and both come before the guesses of the last chance.
func (run pipeline) settle(lastChance bool) {
	steps := []step{
		{"rewrite", func(p *Program, f *ir.Func) bool { return p.rewrite(f, false) }},
		{"thread jumps", (*Program).threadJumps},
		{"inline calls", (*Program).inlineCalls},
	}
	whenQuiet := []step{
		{"sink allocations", (*Program).sinkAllocations},
		{"fuse a generator", (*Program).fuseGenerator},
		{"remove redundancy", (*Program).removeRedundancy},
	}
	if lastChance {
		whenQuiet = append(whenQuiet, step{"rewrite with guesses", func(p *Program, f *ir.Func) bool { return p.rewrite(f, true) }})
	}
	for range maxRounds * (1 + run.f.Size()/100) {
		changed := false
		for _, s := range steps {
			changed = run.step(s) || changed
		}
		if !changed && !slices.ContainsFunc(whenQuiet, run.step) {
			return
		}
	}
}

// prepare returns the form of a function that is inlined, or nil while that is being made.
func (p *Program) prepare(fn *function) *ir.Func {
	if fn.preparing {
		fn.isRecursive = true
	} else if fn.prepared == nil {
		fn.preparing = true
		f := fn.source.Clone()
		if isReflective := f.Name == "__annotate__" || f.Name == "<type>"; isReflective || fn.runsOnce || f.Size() > maxSpecialisedValues {
			markPlain(f, !isReflective)
		}
		p.markModular(f)
		pipeline{p, f}.settle(false)
		fn.preparing, fn.prepared = false, f
		p.summarise(fn)
	}
	return fn.prepared
}

func (p *Program) summarise(fn *function) {
	f := fn.prepared
	fn.weight, fn.hasLoop = weight(f), slices.Contains(loopBlocks(f), true)
	a := p.analyse(f)
	a.guess()
	var result valueType
	for _, b := range f.Blocks {
		if b.Kind == ir.Return {
			if result = p.join(result, a.typeAt(b.Control, b)); a.reached[b.ID] {
				fn.likelyResult = p.join(fn.likelyResult, a.likelyAt(b.Control, b))
			}
		}
	}
	if result = result.without(kNull); result.kinds != 0 {
		fn.result = result
	}
}

// Compact returns the final form of a function that runs once or never. It changes the function.
func (p *Program) Compact(body *ir.Func) *ir.Func {
	run := pipeline{p, body}
	markPlain(body, false)
	run.settle(false)
	run.pass("box at uses", boxAtUses)
	run.pass("count references", func(f *ir.Func) { p.countReferences(f, false) })
	return body
}

// Optimised returns the final form of a function.
func (p *Program) Optimised(source *ir.Func) *ir.Func {
	fn, run := p.functions[source.Symbol], pipeline{Program: p}
	if p.open {
		run.f = p.libraryForm(fn)
	} else {
		run.f = p.prepare(fn).Clone()
	}
	guesses := !p.open || run.f.Size() <= maxEagerLibrarySize/2 || deservesCopyInLibrary(run.f)
	run.settle(guesses)
	run.pass("keep for tracebacks", p.keepForTracebacks) // before two copies of a local share the code that raises
	if run.step(step{"version", (*Program).version}) {
		run.settle(guesses)
	}
	run.step(step{"specialise calls", (*Program).specialiseCalls})
	run.step(step{"unbox phis", (*Program).unboxPhis})
	run.pass("box at uses", boxAtUses)
	run.step(step{"remove redundancy", (*Program).removeRedundancy})
	if markWarm(run.f); p.Explaining {
		p.remarkOn(run.f, fn)
	}
	run.pass("fetch ahead", markItemsInTurn)
	run.pass("verify", verify) // in every build, so that a fault of a pass cannot become wrong code
	run.pass("count references", func(f *ir.Func) { p.countReferences(f, p.mayBorrow(fn)) })
	return run.f
}
