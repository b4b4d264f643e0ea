package opt

import (
	"fmt"
	"os"

	"rules_ppy/compiler/ir"
)

// verifying checks the IR after every pass, as tests do.
var verifying = os.Getenv("PPY_VERIFY") != ""

type pipeline struct {
	*Program
	f *ir.Func
}

// pass runs one pass, and names it and the function if it fails.
func (run pipeline) pass(name string, apply func(*ir.Func)) {
	defer func() {
		if fault := recover(); fault != nil {
			panic(fmt.Sprintf("%s, in %s: %v", name, run.f.Symbol, fault))
		}
	}()
	if apply(run.f); verifying {
		if err := run.f.Verify(); err != nil {
			panic(fmt.Sprintf("%v\n%s", err, run.f))
		}
	}
}

// Optimised returns the final form of a function.
func (p *Program) Optimised(source *ir.Func) *ir.Func {
	run := pipeline{p, source.Clone()}
	run.pass("count references", func(f *ir.Func) { p.countReferences(f, false) })
	return run.f
}
