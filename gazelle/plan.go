package gazelle

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazel-contrib/bazel-gazelle/v2/rule"
	"github.com/bazelbuild/buildtools/build"
	"github.com/bazelbuild/buildtools/labels"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/graph"
	"rules_ppy/compiler/source"
	"rules_ppy/project"
)

// plan is the rules that a repository should have.
type plan struct {
	repository *project.Repository
	entries    map[string]bool   // files and folders
	generated  map[string]bool   // the outputs of rules
	enclosing  map[string]string // the package of each folder that must not become one

	modules  []*module
	byPath   map[string]*module
	byName   map[string][]*module
	packages map[string]bool // every name with a module below it

	python map[string]labels.Label // what provides each module that runs on an interpreter

	byPackage map[string][]*target
	byLabel   map[labels.Label]*target
	problems  map[string][]diag.Diagnostic // by package
}

// target is a rule to write, to update or to delete.
type target struct {
	kind     string
	label    labels.Label
	existing *project.Target // nil for a new one
	modules  []*module
	srcs     []labels.Label

	obsolete   bool
	unreadSrcs bool
}

// isComputed reports whether an attribute exists, and is more than a list of strings.
func (t *target) isComputed(attribute string) bool {
	return t.existing != nil && t.existing.Rule.Attr(attribute) != nil && build.Strings(t.existing.Rule.Attr(attribute)) == nil
}

// fixedSrcs reports whether the rule's srcs are not ours to change.
func (t *target) fixedSrcs() bool {
	if t.existing == nil {
		return false
	}
	srcs := t.existing.Rule.AttrDefn("srcs")
	return srcs != nil && (t.unreadSrcs || t.isComputed("srcs") || rule.ShouldKeep(srcs) || rule.ShouldKeep(t.existing.Rule.Call))
}

// whyLasting says what would be lost if the rule went into another, or returns "".
func (t *target) whyLasting() string {
	if t.fixedSrcs() {
		return "its srcs are computed or marked `# keep`"
	}
	for _, attribute := range t.existing.Rule.AttrKeys() {
		if !slices.Contains([]string{"name", "srcs", "deps", "imports", "visibility", "strict", "dynamic_boundaries"}, attribute) {
			return "it sets `" + attribute + "`"
		}
	}
	reason := ""
	build.Walk(t.existing.Rule.Call, func(expr build.Expr, _ []build.Expr) {
		if rule.ShouldKeep(expr) {
			reason = "it has a `# keep`"
		}
	})
	return reason
}

func newPlan(root string) *plan {
	p := &plan{
		repository: project.NewRepository(root), entries: map[string]bool{}, generated: map[string]bool{}, enclosing: map[string]string{},
		byPath: map[string]*module{}, byName: map[string][]*module{}, packages: map[string]bool{},
		python: map[string]labels.Label{}, byPackage: map[string][]*target{}, byLabel: map[labels.Label]*target{}, problems: map[string][]diag.Diagnostic{},
	}
	p.scan("", "")
	p.adoptRules()
	p.readInstalledPackages()
	p.placeModules()
	for _, m := range p.modules {
		if problems := m.read(root); !p.generated[m.path] {
			p.problems[m.pkg] = append(p.problems[m.pkg], problems...)
		}
		p.byName[m.name] = append(p.byName[m.name], m)
		for name := range project.Packages(m.name) {
			p.packages[name] = true
		}
	}
	libraries, imported := p.libraryModules()
	for _, group := range graph.Components(libraries, p.tiesAmong(libraries)) {
		slices.SortFunc(group, byDepth)
		p.addLibrary(group, imported)
	}
	for _, m := range p.modules {
		p.addExecutable(m, imported[m])
	}
	p.listSources()
	return p
}

func (p *plan) exists(file string) bool {
	_, err := os.Stat(filepath.Join(p.repository.Root, file))
	return err == nil
}

func (p *plan) add(t *target) *target {
	p.byPackage[t.label.Package], p.byLabel[t.label] = append(p.byPackage[t.label.Package], t), t
	return t
}

// byDepth puts first the module that a group is named after: the highest, and a public one if possible.
func byDepth(a, b *module) int {
	rank := func(m *module) int { return 2*strings.Count(m.name, ".") + min(1, strings.Count("."+m.name, "._")) }
	return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a.path, b.path))
}

// libraryModules returns the modules that need a library, and those that another imports.
func (p *plan) libraryModules() (libraries []*module, imported map[*module]bool) {
	imported = map[*module]bool{}
	for _, m := range p.modules {
		for _, need := range p.needsOf(m, true) {
			sharesRules := m.library == nil && m.users != nil && !slices.ContainsFunc(m.users, func(t *target) bool { return !slices.Contains(t.modules, need.module) })
			imported[need.module] = imported[need.module] || !sharesRules
		}
	}
	for _, m := range p.modules {
		if m.library != nil || imported[m] || m.users == nil && m.executableKind(false) == "" {
			libraries = append(libraries, m)
		}
	}
	return libraries, imported
}

// tiesAmong returns the edges between modules. Those that must share a target lead to each other:
// the sources of an existing rule, and a module and the user of its underscore names.
func (p *plan) tiesAmong(libraries []*module) func(*module) []*module {
	edges := map[*module][]*module{}
	for _, m := range libraries {
		for _, need := range p.needsOf(m, false) {
			edges[m] = append(edges[m], need.module)
			if need.private {
				edges[need.module] = append(edges[need.module], m)
			}
		}
		if m.library != nil {
			first := m.library.modules[0]
			edges[m], edges[first] = append(edges[m], first), append(edges[first], m)
		}
	}
	return func(m *module) []*module { return edges[m] }
}

// addLibrary puts a group of modules in one library, which takes the place of those that they had.
func (p *plan) addLibrary(group []*module, imported map[*module]bool) {
	var owners, lasting []*target
	for _, m := range group {
		if m.library != nil && !slices.Contains(owners, m.library) {
			if owners = append(owners, m.library); m.library.whyLasting() != "" {
				lasting = append(lasting, m.library)
			}
		}
	}
	var t *target
	if candidates := slices.Concat(lasting, owners); len(candidates) > 0 {
		t = candidates[0]
	} else {
		t = p.newLibrary(group[0], imported)
	}
	if len(lasting) > 1 || t.fixedSrcs() && slices.ContainsFunc(group, func(m *module) bool { return !slices.Contains(t.modules, m) }) {
		p.explainCycle(group, lasting)
		for _, m := range group {
			if m.library == nil {
				p.addLibrary([]*module{m}, imported)
			}
		}
		return
	}
	for _, owner := range owners {
		owner.obsolete = owner != t
	}
	for _, m := range group {
		if m.library = t; !slices.Contains(t.modules, m) {
			t.modules = append(t.modules, m)
		}
	}
}

func (p *plan) newLibrary(first *module, imported map[*module]bool) *target {
	name := p.baseName(first)
	names := []string{name, name + "_lib"}
	if first.executableKind(imported[first]) == project.Test {
		names = names[1:]
	} else if project.IsPackage(first.path) {
		names = []string{name + "_init"}
		if folder := path.Dir(first.path); !p.entries[path.Join(folder, name+".py")] && !p.entries[path.Join(folder, name+".ppy")] {
			names = append([]string{name}, names...)
		}
	}
	return p.add(&target{kind: project.Library, label: p.freeLabel(first.pkg, false, names...)})
}

func (p *plan) explainCycle(group []*module, lasting []*target) {
	at, span := group[0], source.Span{}
	for _, m := range group {
		for _, need := range p.needsOf(m, false) {
			if m.library == lasting[0] && need.module.library != m.library && slices.Contains(group, need.module) {
				at, span = m, need.span
			}
		}
	}
	var names []string
	for _, m := range group {
		names = append(names, m.name)
	}
	problem := diag.New(at.file, span, diag.UnknownModule,
		"%s must be in one target, as they import each other or each other's underscore names", strings.Join(names, ", "))
	for _, t := range lasting {
		problem.Notes = append(problem.Notes, fmt.Sprintf("%s cannot be merged: %s", t.label.Format(), t.whyLasting()))
	}
	problem.Help = "merge the rules yourself, or break the cycle"
	p.problems[at.pkg] = append(p.problems[at.pkg], problem)
}

func (p *plan) addExecutable(m *module, imported bool) {
	kind := m.executableKind(imported)
	if kind == "" && m.users == nil {
		return
	}
	if m.library != nil && p.reachesOwnLibrary(m) {
		// A main guard in such a module is most often a demonstration, and gets no binary.
		if kind == project.Test || m.users != nil {
			problem := diag.New(m.file, source.Span{}, diag.DuplicateModule, "this file cannot run as a binary or test, as something that it imports also imports it")
			problem.Help = "move what they share to a module of its own"
			p.problems[m.pkg] = append(p.problems[m.pkg], problem)
		}
		return
	}
	if m.users != nil || m.library != nil && m.library.existing != nil && kind == project.Binary {
		return // so a binary that the user has deleted from beside its library stays away
	}
	name := p.baseName(m)
	names := []string{name, name + "_bin"}
	if kind == project.Test {
		names[1] = name + "_test"
	}
	p.add(&target{kind: kind, label: p.freeLabel(m.pkg, true, names...), modules: []*module{m}})
}

// reachesOwnLibrary reports whether an executable made of a module would get that module twice.
func (p *plan) reachesOwnLibrary(main *module) bool {
	seen := map[*target]bool{}
	var visit func(m *module, isMain bool)
	visit = func(m *module, isMain bool) {
		for _, need := range p.needsOf(m, isMain) {
			if library := need.module.library; library != nil && !seen[library] {
				seen[library] = true
				for _, inner := range library.modules {
					visit(inner, false)
				}
			}
		}
	}
	visit(main, true)
	return seen[main.library]
}

// baseName returns the name of a module's file, or that of its folder for __init__ and __main__.
func (p *plan) baseName(m *module) string {
	if stem := project.Stem(m.path); stem != "__init__" && stem != "__main__" {
		return stem
	}
	return filepath.Base(filepath.Join(p.repository.Root, path.Dir(m.path)))
}

// freeLabel returns the first name that a package lacks, or else the last with a number. The file
// of an executable has its name, so that must not be a folder's.
func (p *plan) freeLabel(pkg string, executable bool, names ...string) labels.Label {
	for i := 0; ; i++ {
		label := labels.Label{Package: pkg, Target: names[min(i, len(names)-1)]}
		if i >= len(names) {
			label.Target += fmt.Sprint(i - len(names) + 2)
		}
		if p.byLabel[label] == nil && p.repository.Target(label) == nil && (!executable || !p.entries[path.Join(pkg, label.Target)]) {
			return label
		}
	}
}

// cycleGroup ends the name of a filegroup that lends its sources to a library of another package.
const cycleGroup = "_cycle_srcs"

// listSources fills in the srcs of every rule, and adds the filegroups that they need.
func (p *plan) listSources() {
	for _, m := range p.modules {
		file := labels.Label{Package: m.pkg, Target: strings.TrimPrefix(m.path, m.pkg+"/")}
		for _, t := range p.targetsOf(m) {
			if t.label.Package == m.pkg || t.existing != nil && slices.Contains(t.existing.Srcs, file) {
				t.srcs = append(t.srcs, file)
			} else if !t.fixedSrcs() {
				p.lend(file, t)
			}
		}
	}
	for _, existing := range p.repository.Targets {
		if existing.Kind == project.Filegroup && strings.HasSuffix(existing.Label.Target, cycleGroup) && p.byLabel[existing.Label] == nil {
			p.add(&target{kind: project.Filegroup, label: existing.Label, obsolete: true})
		}
	}
	for _, targets := range p.byPackage {
		slices.SortStableFunc(targets, func(a, b *target) int { return strings.Compare(a.label.Target, b.label.Target) })
	}
}

func (p *plan) targetsOf(m *module) (all []*target) {
	for _, t := range slices.Concat(p.byPackage[m.pkg], m.users, []*target{m.library}) {
		if t != nil && !t.obsolete && !slices.Contains(all, t) && slices.Contains(t.modules, m) {
			all = append(all, t)
		}
	}
	return all
}

// lend lets a rule have a source of another package.
func (p *plan) lend(file labels.Label, to *target) {
	label := labels.Label{Package: file.Package, Target: to.label.Target + cycleGroup}
	for p.byLabel[label] != nil && !slices.Contains(to.srcs, label) {
		label.Target = "other_" + label.Target // libraries of one name, in different packages
	}
	group := p.byLabel[label]
	if group == nil {
		group = p.add(&target{kind: project.Filegroup, label: label, existing: p.repository.Target(label)})
		to.srcs = append(to.srcs, label)
	}
	group.srcs = append(group.srcs, file)
}
