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

// dependencies returns the deps and embed of a rule. Override gives the label that the user has named for a module.
func (p *plan) dependencies(t *target, override func(module string) (labels.Label, bool)) (deps, embed map[labels.Label]bool, problems []diag.Diagnostic) {
	deps, embed = map[labels.Label]bool{}, map[labels.Label]bool{}
	unsure := t.unreadSrcs
	for _, m := range t.modules {
		unsure = unsure || m.unread
		for _, need := range p.needsOf(m, t.kind != project.Library) {
			if _, named := override(need.module.name); named || need.module.library == nil || slices.Contains(t.modules, need.module) {
				continue
			}
			label := need.module.library.label
			if !deps[label] && t.lacksComputedDep(label) {
				problem := diag.New(m.file, need.span, diag.UnknownModule, "%s lacks %s in its deps, which are computed", t.label.Format(), label.Format())
				problem.Help = "add it yourself, or run `ppy fix-deps`"
				problems = append(problems, problem)
			}
			deps[label] = true
			if need.private && t.kind == project.Test {
				embed[label] = true
			} else if need.private && t.kind == project.Binary {
				problem := diag.New(m.file, need.span, diag.UnknownAttribute, "a binary cannot use the underscore names of %s", label.Format())
				problem.Help = "drop the underscore, or move this code into a module that the binary imports"
				problems = append(problems, problem)
			}
		}
		unplaced := p.placeOutsiders(m, override, deps)
		unsure, problems = unsure || unplaced != nil, append(problems, unplaced...)
	}
	if t.existing != nil {
		// What seems unused may be what an import that could not be followed is meant to reach.
		for _, label := range slices.Concat(t.existing.Deps, t.existing.Embed) {
			known := p.byLabel[label]
			if (unsure || known != nil && known.unreadSrcs) && (known == nil || !known.obsolete) {
				deps[label] = true
			}
		}
		for _, label := range t.existing.Embed {
			if deps[label] {
				embed[label] = true
			}
		}
	}
	for label := range embed {
		delete(deps, label)
	}
	delete(deps, t.label)
	return deps, embed, problems
}

func (t *target) lacksComputedDep(label labels.Label) bool {
	return t.isComputed("deps") && !t.existing.UnreadDeps && !slices.Contains(slices.Concat(t.existing.Deps, t.existing.Embed), label)
}

// placeOutsiders adds the labels that the user has named for a module's imports, and reports the
// imports that nothing provides.
func (p *plan) placeOutsiders(m *module, override func(string) (labels.Label, bool), deps map[labels.Label]bool) (problems []diag.Diagnostic) {
	reported := map[string]bool{}
uses:
	for _, u := range m.uses {
		if u.isAttribute || u.module == "__future__" || isStandard(u.module) {
			continue
		}
		name, member := p.provider(u, m)
		for candidate := range project.Packages(strings.TrimSuffix(u.module+"."+u.member, ".") + ".") {
			if label, named := override(candidate); named {
				deps[label] = true
				continue uses
			}
		}
		if p.find(name, m) == nil && (member != "" || !p.packages[name]) && !reported[name] {
			reported[name] = true
			problems = append(problems, p.unknownModule(m, name, u.span))
		}
	}
	return problems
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
