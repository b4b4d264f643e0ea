package frontend

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/check"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

// parsed is a module that is ready to be checked. It never changes.
type parsed struct {
	unit     *check.Unit
	mistakes []diag.Diagnostic
}

// parse runs the stages that need no other module. See binding.Bind for platform.
func parse(src Source, library bool, platform string) *parsed {
	tree, mistakes := syntax.Parse(src.File)
	analyze := scope.Analyze
	if library {
		analyze = scope.AnalyzeLibrary
	}
	scopes, more := analyze(src.File, tree)
	unit := &check.Unit{
		Name: src.Module, IsPackage: src.IsPackage, IsStub: strings.HasSuffix(src.File.Path, ".pyi"),
		Library: library, File: src.File, Module: binding.Bind(tree, scopes, platform),
	}
	return &parsed{unit, append(mistakes, more...)}
}

// inParallel returns the results of work for each input, in order. A panic in work is raised
// again in the caller, which can recover from it.
func inParallel[In, Out any](inputs []In, work func(In) Out) []Out {
	results := make([]Out, len(inputs))
	var next atomic.Int64
	var failure atomic.Pointer[string]
	var group sync.WaitGroup
	for range min(len(inputs), runtime.GOMAXPROCS(0)) {
		group.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					report := fmt.Sprintf("%v\n\n%s", cause, debug.Stack())
					failure.Store(&report)
				}
			}()
			for i := int(next.Add(1)) - 1; i < len(inputs); i = int(next.Add(1)) - 1 {
				results[i] = work(inputs[i])
			}
		})
	}
	group.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
	return results
}
