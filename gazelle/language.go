// Package gazelle is the Gazelle language extension for PPy. It gives each module a library, a
// binary or a test, with the deps that its imports need.
//
// Gazelle visits a folder at a time, but a cycle of imports, which must be one target, may span
// several. So the first visit plans the whole repository, and each visit writes its share.
package gazelle

import (
	"cmp"
	"log"
	"maps"
	"path/filepath"
	"slices"

	"github.com/bazel-contrib/bazel-gazelle/v2/label"
	"github.com/bazel-contrib/bazel-gazelle/v2/rule"
	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/repo"
	"github.com/bazelbuild/bazel-gazelle/resolve"
	"github.com/bazelbuild/buildtools/build"
	"github.com/bazelbuild/buildtools/labels"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/driver"
	"rules_ppy/project"
)

const (
	languageName  = "ppy"
	rootDirective = "ppy_root"
)

// Language is the extension. One serves one run of Gazelle.
type Language struct {
	language.BaseLang
	// Report is given each problem in a folder that is updated.
	Report func(diag.Diagnostic)
	plan   *plan
}

// NewLanguage returns the extension, for gazelle_binary.
func NewLanguage() language.Language {
	return &Language{Report: func(problem diag.Diagnostic) { _ = diag.Render(log.Writer(), []diag.Diagnostic{problem}) }}
}

// Name implements language.Language.
func (*Language) Name() string { return languageName }

// KnownDirectives implements language.Language.
func (*Language) KnownDirectives() []string { return []string{rootDirective} }

// Kinds implements language.Language.
func (*Language) Kinds() map[string]rule.KindInfo {
	sources := map[string]bool{"srcs": true}
	info := rule.KindInfo{NonEmptyAttrs: sources, MergeableAttrs: sources, ResolveAttrs: map[string]bool{"deps": true, "embed": true}}
	return map[string]rule.KindInfo{project.Library: info, project.Binary: info, project.Test: info, project.Extension: info}
}

// Loads implements language.Language.
func (l *Language) Loads() []rule.LoadInfo { return l.ApparentLoads(func(string) string { return "" }) }

// ApparentLoads implements language.ModuleAwareLanguage.
func (*Language) ApparentLoads(apparentName func(module string) string) []rule.LoadInfo {
	return []rule.LoadInfo{{
		Name:    "@" + cmp.Or(apparentName("rules_ppy"), "rules_ppy") + "//rules:defs.bzl",
		Symbols: []string{project.Binary, project.Extension, project.Library, project.Test},
	}}
}

// GenerateRules implements language.Language.
func (l *Language) GenerateRules(args language.GenerateArgs) (result language.GenerateResult) {
	if l.plan == nil {
		l.plan = newPlan(args.Config.RepoRoot)
	}
	for _, problem := range l.plan.problems[args.Rel] {
		l.Report(problem)
	}
	for _, t := range l.plan.byPackage[args.Rel] {
		r := rule.NewRule(t.kind, t.label.Target)
		if t.obsolete {
			result.Empty = append(result.Empty, r)
			continue
		}
		setLabels(r, "srcs", t, t.srcs, t.fixedSrcs())
		if t.existing == nil && (t.kind == project.Library || t.kind == project.Filegroup) && !hasDefaultVisibility(args.File) {
			r.SetAttr("visibility", []string{"//visibility:public"})
		}
		if t.kind != project.Filegroup {
			l.setOptions(r, t, args.Dir)
		}
		result.Gen, result.Imports = append(result.Gen, r), append(result.Imports, t)
	}
	return result
}

func hasDefaultVisibility(file *rule.File) bool { return file != nil && file.HasDefaultVisibility() }

// setOptions sets attributes that Gazelle adds where they are missing, and never changes.
func (l *Language) setOptions(r *rule.Rule, t *target, folder string) {
	var imports []string
	for _, m := range t.modules {
		if relative, _ := filepath.Rel("/"+t.label.Package, "/"+m.root); m.root != "" && !slices.Contains(imports, filepath.ToSlash(relative)) {
			imports = append(imports, filepath.ToSlash(relative))
		}
	}
	if imports != nil {
		r.SetAttr("imports", imports)
	}
	settings, err := driver.FindSettings(folder)
	if err != nil {
		l.Report(diag.FromReadError(folder, err))
	}
	if settings.NoStrict {
		r.SetAttr("strict", false)
	}
	if settings.DenyBoundaries {
		r.SetAttr("dynamic_boundaries", "deny")
	}
}

// Resolve implements language.Language.
func (l *Language) Resolve(c *config.Config, _ *resolve.RuleIndex, _ *repo.RemoteCache, r *rule.Rule, planned any, _ label.Label) {
	t := planned.(*target)
	found := l.plan.resolve(t, cmp.Or(c.ModuleToApparentName("rules_ppy"), "rules_ppy"), func(module string) (labels.Label, bool) {
		named, ok := resolve.FindRuleWithOverride(c, resolve.ImportSpec{Lang: languageName, Imp: module}, languageName)
		return labels.ParseRelative(named.String(), t.label.Package), ok
	})
	for _, problem := range found.problems {
		l.Report(problem)
	}
	setLabels(r, "deps", t, slices.Collect(maps.Keys(found.deps)), t.isComputed("deps"))
	setLabels(r, "embed", t, slices.Collect(maps.Keys(found.embed)), t.isComputed("embed"))
}

func setLabels(r *rule.Rule, attribute string, t *target, all []labels.Label, leave bool) {
	if leave {
		r.SetAttr(attribute, unchanged{})
		return
	}
	written := map[labels.Label]string{} // a label keeps the spelling that it has
	if t.existing != nil {
		for _, text := range t.existing.Rule.AttrStrings(attribute) {
			written[labels.ParseRelative(text, t.label.Package)] = text
		}
	}
	var texts []string
	for _, one := range all {
		text := one.FormatRelative(t.label.Package)
		if text[0] == ':' && project.IsSource(text) {
			text = text[1:]
		}
		texts = append(texts, cmp.Or(written[one], text))
	}
	if slices.Sort(texts); texts != nil {
		r.SetAttr(attribute, texts)
	}
}

// unchanged is the value of an attribute that stays as the user wrote it.
type unchanged struct{}

func (unchanged) BzlExpr() build.Expr                  { return &build.ListExpr{} }
func (unchanged) Merge(existing build.Expr) build.Expr { return existing }
