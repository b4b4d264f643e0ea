package workspace

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
	"github.com/bazelbuild/buildtools/labels"

	"rules_ppy/compiler/check"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/plugin"
	"rules_ppy/compiler/source"
	"rules_ppy/project"
)

// target is a PPy rule, of this repository or of one that Bazel has fetched.
type target struct {
	*project.Target
	repository *project.Repository
	label      labels.Label // with its repository
	modules    []key
	// opaque says that it may import more than is known, as a dependency could not be read.
	opaque bool
}

// targets is the module map that the BUILD files give.
type targets struct {
	byPath   map[string]*target // a library, where a file is in several targets
	byLabel  map[labels.Label]*target
	byName   map[string][]key
	packages map[string]bool
}

func (l *layout) readTargets() *targets {
	all := &targets{byPath: map[string]*target{}, byLabel: map[labels.Label]*target{}, byName: map[string][]key{}, packages: map[string]bool{}}
	if !project.IsRoot(l.Root) {
		return all
	}
	main := project.NewRepository(l.Root)
	for _, folder := range l.contents().builds {
		addPackage(main, strings.TrimPrefix(strings.TrimPrefix(folder, l.Root), "/"))
	}
	waiting := all.add("", main)
	fetched := map[labels.Label]bool{}
	for ; len(waiting) > 0; waiting = waiting[1:] {
		t := waiting[0]
		for _, label := range t.dependencies() {
			if pkg := (labels.Label{Repository: label.Repository, Package: label.Package}); label.Repository != "" && !fetched[pkg] {
				fetched[pkg] = true
				waiting = append(waiting, all.add(label.Repository, l.fetchedPackage(label))...)
			}
			t.opaque = t.opaque || all.byLabel[label] == nil || all.byLabel[label].UnreadSrcs
		}
	}
	return all
}

// addPackage reads a BUILD file. One that does not parse has no targets, and Bazel says why.
func addPackage(repository *project.Repository, pkg string) {
	path := project.BuildFile(filepath.Join(repository.Root, pkg))
	if content, err := os.ReadFile(path); err == nil {
		if file, err := build.ParseBuild(path, content); err == nil {
			repository.Add(pkg, file)
		}
	}
}

// fetchedPackage reads the package of a label from where Bazel's last build put its repository.
func (l *layout) fetchedPackage(label labels.Label) *project.Repository {
	outputs, _ := os.Readlink(filepath.Join(l.Root, "bazel-out"))
	for _, name := range []string{label.Repository + "+", label.Repository + "~", label.Repository} {
		if folder, err := filepath.EvalSymlinks(filepath.Join(outputs, "../../../external", name)); err == nil && outputs != "" {
			repository := project.NewRepository(folder)
			addPackage(repository, label.Package)
			return repository
		}
	}
	return project.NewRepository("")
}

func (all *targets) add(name string, repository *project.Repository) (added []*target) {
	for _, rule := range repository.Targets {
		if !rule.IsPpy() {
			continue
		}
		files, complete := repository.Files(rule)
		rule.UnreadSrcs = !complete
		t := &target{Target: rule, repository: repository, label: rule.Label, opaque: rule.UnreadDeps || !complete}
		t.label.Repository = name
		all.byLabel[t.label], added = t, append(added, t)
		for _, file := range files {
			k := key{filepath.Join(repository.Root, file), project.ModuleName(file, rule.Roots...)}
			if k.name == "" || !exists(k.path) {
				t.UnreadSrcs, t.opaque = true, true // generated
				continue
			}
			t.modules, all.byName[k.name] = append(t.modules, k), append(all.byName[k.name], k)
			if first := all.byPath[k.path]; first == nil || first.Kind != project.Library {
				all.byPath[k.path] = t
			}
			for above := range project.Packages(k.name) {
				all.packages[above] = true
			}
		}
	}
	return added
}

func (t *target) inRepository(all []labels.Label) []labels.Label {
	all = slices.Clone(all)
	for i := range all {
		if all[i].Repository == "" {
			all[i].Repository = t.label.Repository
		}
	}
	return all
}

func (t *target) dependencies() []labels.Label { return t.inRepository(slices.Concat(t.Deps, t.Embed)) }

// isAmong reports whether a module belongs to one of some targets.
func (all *targets) isAmong(k key, among []labels.Label) bool {
	return slices.ContainsFunc(among, func(label labels.Label) bool {
		return all.byLabel[label] != nil && slices.Contains(all.byLabel[label].modules, k)
	})
}

// find returns the module of a name, and of several the one that the importer's target can see.
func (all *targets) find(from key, name string) (key, bool) {
	candidates := all.byName[name]
	if t := all.byPath[from.path]; t != nil && len(candidates) > 1 {
		visible := append(t.dependencies(), t.label)
		if at := slices.IndexFunc(candidates, func(k key) bool { return all.isAmong(k, visible) }); at >= 0 {
			return candidates[at], true
		}
	}
	if len(candidates) == 0 {
		return key{}, false
	}
	return candidates[0], true
}

// MissingDep is an import from a library that the importer's target does not depend on.
type MissingDep struct {
	Span                   source.Span
	BuildFile, Target, Dep string
}

// checkImports applies what Bazel would: a target sees its direct dependencies, and the underscore
// names of only those that it embeds.
func (all *targets) checkImports(m *module, checked *check.Module) (found []diag.Diagnostic, missing []MissingDep) {
	t, file := all.byPath[m.path], checked.File
	if t == nil {
		return nil, nil
	}
	lacks := func(imported imported, label labels.Label) {
		dep := MissingDep{imported.span, project.BuildFile(filepath.Join(t.repository.Root, t.label.Package)), t.label.Format(), label.Format()}
		problem := diag.New(file, imported.span, diag.UnknownModule, "`%s` is in %s, which %s does not depend on", imported.name, dep.Dep, dep.Target)
		problem.Help = fmt.Sprintf("add %q to its deps", label.FormatRelative(t.label.Package))
		found, missing = append(found, problem), append(missing, dep)
	}
	for _, imported := range m.imports {
		provider := all.byPath[imported.path]
		switch member := imported.member; {
		case slices.Contains(t.modules, imported.key) || all.isAmong(imported.key, t.inRepository(t.Embed)):
		case all.isAmong(imported.key, t.dependencies()):
			if project.IsPrivate(member) {
				found = append(found, diag.New(file, imported.span, diag.UnknownAttribute, "`%s` is private to %s", member, provider.label.Format()))
			}
		case t.UnreadDeps || t.opaque && provider == nil:
		case imported.path == "" && checked.Import(imported.name) == nil: // the checker has said so
		case imported.path == "" && frontend.IsStandardModule(imported.name):
			lacks(imported, project.PythonStdlib("rules_ppy"))
		case imported.path == "":
			found = append(found, diag.New(file, imported.span, diag.UnknownModule, "`%s` is installed, but %s has no Python package in its deps", imported.name, t.label.Format()))
		case provider == nil || provider.Kind != project.Library:
			problem := diag.New(file, imported.span, diag.UnknownModule, "no ppy_library has `%s`", imported.name)
			problem.Help = "`ppy gazelle` writes one"
			found = append(found, problem)
		default:
			lacks(imported, provider.label)
		}
	}
	return found, missing
}

// optionsOf returns how a module is checked: as its rule says, or else as pyproject.toml does.
func (l *layout) optionsOf(k key) (frontend.Options, error) {
	if known, ok := l.settings.Load(k); ok {
		return known.(frontend.Options), nil
	}
	options, t := l.options, l.targets().byPath[k.path]
	if t == nil {
		l.watch(l.Root)
		settings, err := driver.FindSettings(k.path)
		if err != nil {
			return options, err
		}
		if options = settings.Apply(options); !strings.Contains(k.name, ".") && !project.IsPackage(k.path) {
			options.Main = k.name
		}
	} else if err := l.targets().applyRule(t, &options); err != nil {
		return options, err
	}
	l.settings.Store(k, options)
	return options, nil
}

func (all *targets) applyRule(t *target, options *frontend.Options) error {
	options.NoStrict = options.NoStrict || t.Rule.AttrLiteral("strict") == "False"
	options.DenyBoundaries = t.Rule.AttrString("dynamic_boundaries") == "deny"
	for _, k := range t.modules {
		if t.Kind == project.Binary && (len(t.modules) == 1 || project.Stem(k.path) == project.Stem(cmp.Or(t.Rule.AttrString("main"), t.label.Target))) {
			options.Main = k.name
		}
	}
	paths := t.repository.PluginFiles(t.Rule, "plugins", t.label.Package)
	for _, label := range append(t.dependencies(), t.label) {
		if dep := all.byLabel[label]; dep != nil {
			paths = append(paths, dep.repository.PluginFiles(dep.Rule, "exported_plugins", label.Package)...)
		}
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			continue // generated
		}
		loaded, err := plugin.Load(path, content)
		if err != nil {
			return err
		}
		options.Plugins = append(slices.Clip(options.Plugins), loaded)
	}
	return nil
}
