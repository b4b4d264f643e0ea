package workspace

import (
	"context"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/graph"
	"rules_ppy/compiler/iface"
	"rules_ppy/compiler/source"
	"rules_ppy/project"
)

// module is what is kept of a module between checks. The workspace's checking lock guards it.
type module struct {
	key

	scanned  *source.File // the text that the next three come from
	imports  []imported
	packages []string  // those without an __init__ file that it imports
	edges    []*module // what it imports, and the next source of its target

	checked  *source.File // the text of the last check
	group    []*module    // those that it was last checked with, itself included
	owesAll  bool         // it was checked alone, and its group has yet to follow
	analysis *Analysis    // of the last check, if the file is open

	unexported *Analysis        // a check whose interface nobody has needed yet
	alone      *iface.Interface // from its last check without its group

	// Queries reach these two as well, so the workspace's mutex guards them.
	export *iface.Interface
	reads  map[*module]*iface.Interface
}

// imported is a module that an import statement names. It has no path unless it is the project's.
type imported struct {
	key
	member string
	span   source.Span
}

// Analyze brings a file and all that it imports up to date, and returns its analysis. Each new
// analysis of an open file also goes to report, which may be nil, as soon as it is there.
func (w *Workspace) Analyze(ctx context.Context, path string, report func(*Analysis)) (result *Analysis, err error) {
	w.checking.Lock()
	defer w.checking.Unlock()
	r := &run{layout: w.currentLayout(), ctx: ctx, report: report}
	err = driver.Guard(func() error {
		r.dropClosed()
		r.wanted = r.module(r.keyOf(path))
		for _, group := range graph.Components([]*module{r.wanted}, r.edgesOf) {
			slices.SortFunc(group, func(a, b *module) int { return strings.Compare(a.path+a.name, b.path+b.name) })
			if err := r.refresh(group); err != nil {
				return err
			}
		}
		result = r.wanted.analysis
		if _, open := w.text(path); !open {
			r.exportOf(r.wanted)
			r.wanted.analysis = nil
		}
		return nil
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return result, err
}

// run is one call of Analyze.
type run struct {
	*layout
	ctx    context.Context
	wanted *module
	report func(*Analysis)
}

// dropClosed keeps only the interfaces of the files that have been closed.
func (r *run) dropClosed() {
	r.mutex.Lock()
	closed := r.closed
	r.closed = nil
	r.mutex.Unlock()
	for _, path := range closed {
		if m := r.modules[r.keyOf(path)]; m != nil {
			r.exportOf(m)
			m.analysis = nil
		}
	}
}

func (r *run) module(k key) *module {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.modules[k] == nil {
		r.modules[k] = &module{key: k}
	}
	return r.modules[k]
}

func (r *run) edgesOf(m *module) []*module {
	if t, _ := r.text(m.path); m.scanned != t.file && r.ctx.Err() == nil {
		r.scan(m)
	}
	return m.edges
}

func (r *run) scan(m *module) {
	parsed := r.parse(m.key)
	m.scanned, m.imports, m.packages, m.edges = parsed.File, nil, nil, nil
	need := func(name string) (found key, ok bool) {
		if found, ok = r.find(m.key, name); ok && found.path == "" {
			m.packages = append(m.packages, name)
		} else if ok && found != m.key && !slices.Contains(m.edges, r.module(found)) {
			m.edges = append(m.edges, r.module(found))
		}
		return found, ok
	}
	for _, statement := range project.ImportsOf(m.name, m.path, parsed.Tree) {
		name, member := statement.Module, statement.Member
		if _, isSubmodule := r.find(m.key, name+"."+member); isSubmodule {
			name, member = name+"."+member, ""
		}
		if found, ok := need(name); ok && found.path != "" {
			m.imports = append(m.imports, imported{found, member, statement.Span})
		} else if !ok && !frontend.IsLibraryModule(name) && !frontend.IsLibraryModule(statement.Module) {
			m.imports = append(m.imports, imported{key{name: name}, member, statement.Span})
		}
		// A module does not wait for the packages that it lies in, unless an import binds their name.
		for above := range project.Packages(name) {
			if statement.Member == "" || !strings.HasPrefix(m.name, above+".") {
				need(above)
			}
		}
	}
	if t := r.targets().byPath[m.path]; t != nil {
		if at := slices.Index(t.modules, m.key); at >= 0 && len(t.modules) > 1 {
			m.edges = append(m.edges, r.module(t.modules[(at+1)%len(t.modules)]))
		}
	}
}

// refresh checks as much of a group as has changed. All that it imports is up to date.
func (r *run) refresh(group []*module) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	last := group[0].group
	regrouped := !slices.Equal(last, group) || slices.ContainsFunc(group, func(m *module) bool { return m.group == nil || &m.group[0] != &last[0] })
	var edited []*module
	for _, m := range group {
		if m.checked != m.scanned || m == r.wanted && m.analysis == nil {
			edited = append(edited, m)
		}
	}
	if len(group) > 1 && !regrouped && len(edited) == 1 {
		if err := r.checkAlone(edited[0], r.readsChanged(group)); err != nil {
			return err
		}
		edited = nil
	}
	if !regrouped && edited == nil && !slices.ContainsFunc(group, func(m *module) bool { return m.owesAll }) && !r.readsChanged(group) {
		return nil
	}
	analyses, err := r.check(group)
	if err != nil {
		return err
	}
	for i, m := range group {
		m.group, m.owesAll, m.unexported = group, false, analyses[i]
		r.keep(m, analyses[i])
	}
	for _, m := range group {
		if len(group) > 1 || m.analysis == nil {
			r.exportOf(m)
		}
	}
	return nil
}

// readsChanged reports whether a check of a group read an interface, from outside the group, that has changed.
func (r *run) readsChanged(group []*module) bool {
	for _, m := range group {
		for _, edge := range m.edges {
			r.exportOf(edge)
		}
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, m := range group {
		for other, read := range m.reads {
			if other.export != read && (other.group == nil || other.group[0] != group[0]) {
				return true
			}
		}
	}
	return false
}

// checkAlone checks a module against the interfaces of its group, and notes whether the group must follow.
func (r *run) checkAlone(m *module, groupIsStale bool) error {
	analyses, err := r.check([]*module{m})
	if err != nil {
		return err
	}
	a := analyses[0]
	m.owesAll = m.owesAll || groupIsStale
	// The calls that tell the type of a private function's parameter may be elsewhere in the group.
	if slices.ContainsFunc(a.Diagnostics, func(d diag.Diagnostic) bool { return d.Code == diag.ImplicitAny }) {
		m.owesAll = true
		return nil
	}
	edited := m.checked != m.scanned
	r.keep(m, a)
	if edited && !a.Tree.Broken {
		now := a.export()
		m.owesAll = m.owesAll || !reflect.DeepEqual(now, m.alone) && !reflect.DeepEqual(now, m.export)
		m.alone = now
	}
	return nil
}

func (r *run) keep(m *module, a *Analysis) {
	_, open := r.text(m.path)
	if m.checked, m.analysis = a.File, nil; m == r.wanted || open && m.key == r.keyOf(m.path) {
		m.analysis = a
	}
	if open && m.analysis != nil && r.report != nil {
		r.report(a)
	}
}

// exportOf returns a module's interface, which is the same pointer for as long as it is equal. A
// module keeps its interface while it has syntax errors, which spares its importers their echoes.
func (r *run) exportOf(m *module) *iface.Interface {
	if a := m.unexported; a != nil && (!a.Tree.Broken || m.export == nil) {
		if now := a.export(); !reflect.DeepEqual(now, m.export) {
			r.mutex.Lock()
			m.export, m.alone = now, nil
			r.mutex.Unlock()
		}
	}
	m.unexported = nil
	return m.export
}

// check checks modules as one target.
func (r *run) check(modules []*module) ([]*Analysis, error) {
	reads := map[*module]*iface.Interface{}
	imports := frontend.Imports{Indirect: r.indirectImports(modules[0].key, reads)}
	var trees []*frontend.Parsed
	inside := map[*module]bool{}
	for _, m := range modules {
		trees, inside[m] = append(trees, r.parse(m.key)), true
		if trees[len(trees)-1].File != m.scanned {
			r.scan(m)
		}
	}
	for _, m := range modules {
		imports.Packages = append(imports.Packages, m.packages...)
		for _, edge := range m.edges {
			if _, known := reads[edge]; !known && !inside[edge] {
				if reads[edge] = r.exportOf(edge); reads[edge] != nil {
					imports.Direct = append(imports.Direct, reads[edge])
				}
			}
		}
	}
	options, settingsErr := r.optionsOf(modules[0].key)
	if len(modules) > 1 && r.targets().byPath[modules[0].path] == nil {
		options.Main = ""
	}
	edited, err := r.editing.Check(r.ctx, trees, imports, options)
	if err != nil {
		return nil, err
	}
	analyses := r.newAnalyses(modules, trees, edited)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for i, m := range modules {
		if m.reads = reads; settingsErr != nil {
			analyses[i].Diagnostics = append(analyses[i].Diagnostics, diag.New(trees[i].File, source.Span{}, diag.Unreadable, "%v", settingsErr))
		}
	}
	return analyses, nil
}

// indirectImports returns the function by which a check, and later its queries, reach the modules
// that interfaces name. It adds them to reads.
func (l *layout) indirectImports(from key, reads map[*module]*iface.Interface) func(string) *iface.Interface {
	return func(name string) *iface.Interface {
		found, _ := l.find(from, name)
		l.mutex.Lock()
		defer l.mutex.Unlock()
		m := l.modules[found]
		if m == nil {
			return nil
		}
		reads[m] = m.export
		return m.export
	}
}

// isInstalled reports whether a file is not the user's to change.
func isInstalled(path string) bool {
	return slices.ContainsFunc(strings.Split(path, string(filepath.Separator)), func(folder string) bool {
		return folder == "site-packages" || folder == "ppy-build-cache"
	})
}
