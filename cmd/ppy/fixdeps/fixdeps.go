// Package fixdeps makes the deps of PPy targets match their imports. It asks Bazel which target
// provides each module, and edits only the rules that change.
package fixdeps

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
	"rules_ppy/project"
	"rules_ppy/worker/actions"
)

// Run fixes the targets that patterns name, in the workspace around the current folder. It lists
// its edits on out, and on errors the imports that it cannot place. With dryRun it writes no file,
// and edits that are due count as errors.
func Run(ctx context.Context, patterns []string, dryRun bool, out, errors io.Writer) error {
	graph, err := loadGraph(ctx, patterns)
	if err != nil {
		return err
	}
	var diagnostics []diag.Diagnostic
	unfinished := false
	for _, t := range graph.selected {
		imports, problems := readImports(t.Sources)
		change, unplaced := graph.plan(t, imports)
		if problems = append(problems, unplaced...); len(problems) > 0 {
			// What seems unused may be what the faulty import is meant to reach.
			change.Remove = nil
		}
		diagnostics = append(diagnostics, problems...)
		before, err := os.ReadFile(t.buildFile)
		if err != nil {
			return err
		}
		after, edits, err := change.Apply(t.Label, t.buildFile, before)
		if err != nil {
			unfinished = true
			_, _ = fmt.Fprintf(errors, "%s: %v\n", t.Label, err)
			continue
		}
		for _, edit := range edits {
			_, _ = fmt.Fprintf(out, "%s: %s\n", t.Label, edit)
		}
		if len(edits) > 0 && dryRun {
			unfinished = true
		} else if len(edits) > 0 {
			if err := os.WriteFile(t.buildFile, after, 0o644); err != nil {
				return err
			}
		}
	}
	if err := driver.Report(errors, diagnostics); err != nil || !unfinished {
		return err
	}
	return driver.ErrProgram
}

func (g *graph) plan(t *target, imports []importedModule) (project.DepsChange, []diag.Diagnostic) {
	reachable := map[string]string{} // the label that gives the target each module
	for _, label := range slices.Concat(t.deps, t.embed, []string{t.Label}) {
		if dep := g.targets[label]; dep != nil {
			for module := range dep.Sources {
				reachable[module] = label
			}
		}
	}
	dependsOnPython := slices.ContainsFunc(t.deps, func(label string) bool { return g.targets[label] == nil })
	used, added := map[string]bool{}, map[string]bool{}
	var diagnostics []diag.Diagnostic
	for _, imported := range imports {
		module := imported.Module
		if submodule := module + "." + imported.Member; reachable[submodule] != "" || g.providers[submodule] != nil {
			module = submodule
		}
		// The packages above a module are worth keeping for their __init__ files. They are not
		// added, since an __init__ often imports the modules below it.
		for name := module; name != ""; name = name[:max(0, strings.LastIndexByte(name, '.'))] {
			used[reachable[name]] = true
		}
		providers := g.providers[module]
		switch {
		case reachable[module] != "" || frontend.IsLibraryModule(module):
		case len(providers) == 1:
			added[providers[0]] = true
		case len(providers) > 1:
			diagnostics = append(diagnostics, diag.New(imported.file, imported.Span, diag.UnknownModule,
				"`%s` is provided by %s: add one to the deps of %s", module, strings.Join(providers, " and "), t.Label))
		case dependsOnPython: // only a check can tell what that provides
		case frontend.IsStandardModule(module):
			added[actions.StandardModulesLabel] = true
		case imported.Member != "" || !g.packages[module]:
			diagnostics = append(diagnostics, diag.New(imported.file, imported.Span, diag.UnknownModule,
				"no ppy_library provides `%s`", module))
		}
	}
	unused := slices.DeleteFunc(slices.Clone(t.deps), func(label string) bool { return used[label] || g.targets[label] == nil })
	return project.DepsChange{Add: slices.Sorted(maps.Keys(added)), Remove: unused}, diagnostics
}
