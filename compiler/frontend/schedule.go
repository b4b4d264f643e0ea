package frontend

import (
	"cmp"
	"slices"
	"strings"

	"rules_ppy/compiler/graph"
	"rules_ppy/compiler/iface"
	"rules_ppy/compiler/types"
)

// batchBytes is how much source makes a session worth its start, in which it works out the library anew.
const batchBytes = 256 << 10

// batch is modules that one session checks. Later batches know them by their interface alone.
type batch struct {
	index    int
	modules  []*planned
	size     int
	imported bool
	done     chan struct{}
	exported *iface.Interface // set, if it is imported, before done is closed
}

// run checks the plan's batches in parallel. Which they are, and what each sees of the others,
// follows from the sources alone.
func (p *plan) run() *Result {
	batches := p.batches()
	batchOf := map[*planned]*batch{}
	for _, b := range batches {
		for _, module := range b.modules {
			batchOf[module] = b
		}
	}
	for _, module := range p.modules {
		for _, needed := range module.needs {
			batchOf[needed].imported = batchOf[needed].imported || batchOf[needed] != batchOf[module]
		}
	}
	result := &Result{Diagnostics: p.scout.diagnostics}
	// Batches start in order and wait only for earlier ones, so they cannot block each other.
	for _, part := range inParallel(batches, func(b *batch) *Result { return p.runBatch(b, batchOf) }) {
		result.Diagnostics, result.Modules = append(result.Diagnostics, part.Diagnostics...), append(result.Modules, part.Modules...)
	}
	slices.SortFunc(result.Modules, func(a, b *Module) int { return strings.Compare(a.Name, b.Name) })
	return result
}

func (p *plan) runBatch(b *batch, batchOf map[*planned]*batch) *Result {
	defer close(b.done)
	s := p.newSession()
	s.loader = iface.NewLoader(nil, s.resolve)
	s.earlier = func(name string) *iface.Interface {
		other := batchOf[p.named[name]]
		if other == nil || other.index >= b.index || !other.imported {
			return nil
		}
		<-other.done
		return other.exported
	}
	p.check(s, b.modules)
	if b.imported {
		var own []*types.Module
		for _, module := range s.ownModules() {
			own = append(own, module.Type)
		}
		b.exported = s.loader.Export(own)
	}
	if p.options.DiagnosticsOnly {
		return &Result{Diagnostics: s.diagnostics}
	}
	return &Result{Diagnostics: s.diagnostics, Modules: s.checkedModules()}
}

// batches divides the modules, dependencies first, so that neighbours seldom wait for each other.
func (p *plan) batches() (all []*batch) {
	groups := p.inseparable()
	depth := map[*planned]int{}
	for _, group := range groups {
		deepest := 0
		for _, module := range group {
			for _, needed := range module.needs {
				deepest = max(deepest, depth[needed])
			}
		}
		for _, module := range group {
			depth[module] = deepest + 1
		}
	}
	slices.SortStableFunc(groups, func(a, b []*planned) int { return depth[a[0]] - depth[b[0]] })
	for _, group := range groups {
		if len(all) == 0 || all[len(all)-1].size >= cmp.Or(p.options.batchBytes, batchBytes) && p.options.Trace == nil {
			all = append(all, &batch{index: len(all), done: make(chan struct{})})
		}
		last := all[len(all)-1]
		last.modules = append(last.modules, group...)
		for _, module := range group {
			last.size += len(module.File.Text)
		}
	}
	for _, b := range all {
		slices.SortStableFunc(b.modules, func(x, y *planned) int { return strings.Compare(x.Module, y.Module) })
	}
	return all
}

// inseparable returns the groups of modules that need each other's source, dependencies first:
// an import cycle; a module with the importers that call its functions without annotations, since
// a body tells more than its constraints; and a module with those that take all its names.
func (p *plan) inseparable() [][]*planned {
	readers := map[*planned][]*planned{}
	for _, module := range p.modules {
		for _, needed := range module.needs {
			if needed.lacksTypes && !p.options.TypesOnly || slices.Contains(module.starred, needed.Module) {
				readers[needed] = append(readers[needed], module)
			}
		}
	}
	return graph.Components(p.modules, func(module *planned) []*planned { return slices.Concat(module.needs, readers[module]) })
}
