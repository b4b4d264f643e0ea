package gazelle

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/labels"

	"rules_ppy/compiler/check"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/source"
	"rules_ppy/project"
)

// need is a module of the repository that another cannot do without.
type need struct {
	module  *module
	span    source.Span
	private bool // one of its underscore names is used
}

// find returns the module that a name means to an importer: the only one, or the one under the same root.
func (p *plan) find(name string, importer *module) *module {
	candidates := p.byName[name]
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(m *module) bool { return m.root != importer.root })
	}
	if len(candidates) != 1 || isStandard(name) {
		return nil
	}
	return candidates[0]
}

func isStandard(module string) bool {
	top, _, _ := strings.Cut(module, ".")
	return check.IsStandardModule(top) || frontend.IsLibraryModule(top)
}

// provider returns the name of the module that a use reaches, and the member that it takes from it.
func (p *plan) provider(u use, importer *module) (module, member string) {
	submodule := u.module + "." + u.member
	if p.byName[submodule] == nil && !p.packages[submodule] {
		return u.module, u.member
	}
	if init := p.find(u.module, importer); init != nil && init != importer && init.defines[u.member] {
		return u.module, u.member
	}
	return submodule, ""
}

// needsOf lists what a module uses, with the packages above each, whose __init__ files an import
// runs. A library leaves out the packages that it lies in: they have run before it, and often import it.
func (p *plan) needsOf(m *module, executable bool) (needs []need) {
	add := func(name string, span source.Span, private bool) {
		if found := p.find(name, m); found != nil && found != m {
			needs = append(needs, need{found, span, private})
		}
	}
	for _, u := range m.uses {
		name, member := p.provider(u, m)
		if u.isAttribute && member == "" {
			continue
		}
		add(name, u.span, project.IsPrivate(member))
		for above := range project.Packages(name) {
			if executable || !strings.HasPrefix(m.name, above+".") {
				add(above, u.span, false)
			}
		}
	}
	return needs
}

// resolution is the deps and embed of a rule.
type resolution struct {
	*plan
	*target
	ruleSet  string                                   // the name of our repository
	override func(module string) (labels.Label, bool) // gives the label that the user has named

	deps, embed map[labels.Label]bool
	problems    []diag.Diagnostic
}

func (p *plan) resolve(t *target, ruleSet string, override func(string) (labels.Label, bool)) *resolution {
	r := &resolution{plan: p, target: t, ruleSet: ruleSet, override: override, deps: map[labels.Label]bool{}, embed: map[labels.Label]bool{}}
	unsure := t.unreadSrcs
	var unplaced []diag.Diagnostic
	for _, m := range t.modules {
		r.addLibraries(m)
		unplaced = append(unplaced, r.addOutsiders(m)...)
		unsure = unsure || m.unread
	}
	// A dependency that is none of our libraries may provide any module.
	if t.existing == nil || !r.keepExisting(unsure || unplaced != nil) {
		r.problems = append(r.problems, unplaced...)
	}
	for label := range r.embed {
		delete(r.deps, label)
	}
	delete(r.deps, t.label)
	return r
}

func (r *resolution) addLibraries(m *module) {
	for _, need := range r.needsOf(m, r.kind != project.Library) {
		if _, named := r.override(need.module.name); named || need.module.library == nil || slices.Contains(r.target.modules, need.module) {
			continue
		}
		label := need.module.library.label
		if !r.deps[label] && r.isComputed("deps") && !r.existing.UnreadDeps && !slices.Contains(slices.Concat(r.existing.Deps, r.existing.Embed), label) {
			problem := diag.New(m.file, need.span, diag.UnknownModule, "%s lacks %s in its deps, which are computed", r.label.Format(), label.Format())
			problem.Help = "add it yourself, or run `ppy fix-deps`"
			r.problems = append(r.problems, problem)
		}
		if r.deps[label] = true; need.private && r.kind == project.Test {
			r.embed[label] = true
		} else if need.private {
			problem := diag.New(m.file, need.span, diag.UnknownAttribute, "%s cannot use the underscore names of %s", r.label.Format(), label.Format())
			problem.Help = "drop the underscore, or move this code into a library"
			r.problems = append(r.problems, problem)
		}
	}
}

// keepExisting keeps the dependencies that are not ours to judge, and reports whether one has
// unknown modules. If unsure it keeps all: one may be meant for an import that could not be followed.
func (r *resolution) keepExisting(unsure bool) (hasUnknown bool) {
	for _, label := range slices.Concat(r.existing.Deps, r.existing.Embed) {
		known := r.byLabel[label]
		isUnknown := known == nil && (label.Repository != "" || r.repository.Target(label) != nil) || known != nil && known.unreadSrcs
		if isUnknown || unsure && (known == nil || !known.obsolete) {
			r.deps[label] = true
		}
		hasUnknown = hasUnknown || isUnknown && label.Repository != r.ruleSet
	}
	for _, label := range r.existing.Embed {
		if r.deps[label] {
			r.embed[label] = true
		}
	}
	return hasUnknown
}

// addOutsiders adds what provides the modules that none of our libraries has, and returns the imports that nothing does.
func (r *resolution) addOutsiders(m *module) (unplaced []diag.Diagnostic) {
	reported := map[string]bool{}
	for _, u := range m.uses {
		if u.isAttribute || frontend.IsLibraryModule(u.module) {
			continue
		}
		name, member := r.provider(u, m)
		isOurs := r.find(name, m) != nil || member == "" && r.packages[name]
		if label, ok := r.outsider(strings.TrimSuffix(u.module+"."+u.member, "."), isOurs); ok {
			r.deps[label] = true
		} else if !isOurs && !reported[name] && !m.optional.Has(u.span) {
			reported[name] = true
			unplaced = append(unplaced, r.unknownModule(m, name, u.span))
		}
	}
	return unplaced
}

// outsider returns the target for a dotted name, or for the nearest package above it that has one.
func (r *resolution) outsider(name string, isOurs bool) (labels.Label, bool) {
	for candidate := range project.Packages(name + ".") {
		if label, ok := r.override(candidate); ok {
			return label, true
		}
		if label, ok := r.python[candidate]; ok && !isOurs {
			return label, true
		}
		if candidate == "runfiles" && !isOurs {
			return labels.Label{Repository: r.ruleSet, Package: "rules/runfiles", Target: "runfiles"}, true
		}
	}
	return project.PythonStdlib(r.ruleSet), isStandard(name)
}

func (p *plan) unknownModule(m *module, name string, span source.Span) diag.Diagnostic {
	problem := diag.New(m.file, span, diag.UnknownModule, "no target provides `%s`", name)
	problem.Help = fmt.Sprintf("name one with `# gazelle:resolve ppy %s LABEL`, or leave this file out with `# gazelle:exclude`", name)
	if len(p.byName[name]) > 1 {
		problem.Message = fmt.Sprintf("`%s` is both %s and %s", name, p.byName[name][0].path, p.byName[name][1].path)
		return problem
	}
	for _, other := range p.modules {
		if above, ok := strings.CutSuffix(other.name, "."+name); ok {
			folder := path.Join(other.root, strings.ReplaceAll(above, ".", "/"))
			problem.Help = fmt.Sprintf("if that is %s, write `# gazelle:%s` in %s/BUILD.bazel", other.path, rootDirective, folder)
		}
	}
	return problem
}
