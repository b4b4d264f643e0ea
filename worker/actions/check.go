package actions

import (
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"rules_ppy/compiler/coverage"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/iface"
	"rules_ppy/compiler/plugin"
	"rules_ppy/compiler/source"
	"rules_ppy/worker"
)

var interfaces = worker.NewCache(16<<20, iface.Decode)

// outputRoot is the part of a generated file's path that varies with the configuration.
var outputRoot = regexp.MustCompile(`^bazel-out/[^/]+/[^/]+/`)

// check is PpyCheck: it turns a target's sources into its interface and its IR.
func check(a *action) func() error {
	var options frontend.Options
	a.flags.BoolVar(&options.NoStrict, "no-strict", false, "")
	a.flags.BoolVar(&options.DenyBoundaries, "deny-boundaries", false, "")
	a.flags.StringVar(&options.Main, "main", "", "")
	isTest := a.flags.Bool("test", false, "generate the main module, which runs the tests")
	label := a.flags.String("label", "", "")
	modules := a.flags.StringArray("module", nil, "the module of the source at the same place")
	files := a.flags.StringArray("source", nil, "")
	depFiles := a.paths("dep")
	pluginFiles := a.flags.StringArray("plugin", nil, "")
	public, private, irFile := a.path("interface"), a.path("private-interface"), a.path("ir")
	linesFile := a.path("coverage")
	extension, stubFile := a.flags.String("stub-of", "", "the module that CPython imports"), a.path("stub")
	exposed := a.flags.Bool("exposed", false, "")
	readPackages := a.withPackages()

	return func() error {
		sources, diagnostics, err := a.readSources(*modules, *files)
		if err == nil {
			err = driver.Report(a.output, diagnostics)
		}
		if err != nil {
			return err
		}
		if *isTest {
			main, diagnostics := testMain(options.Main, sources)
			if err := driver.Report(a.output, diagnostics); err != nil {
				return err
			}
			sources = append(sources, main)
		}
		deps, err := readInterfaces(*depFiles)
		if err != nil {
			return err
		}
		if options.Plugins, err = a.loadPlugins(*pluginFiles); err != nil {
			return err
		}
		if options.Packages, err = readPackages(); err != nil {
			return err
		}
		options.MissingModuleHelp = func(module string) string {
			if frontend.IsStandardModule(module) {
				return needsInterpreter(*label)
			}
			return missingDependency(*label, module)
		}
		result, err := frontend.CheckTarget(sources, deps, options)
		if err != nil {
			return err
		}
		lowering := driver.LowerOptions{Test: *isTest, Extension: *extension != "", Exposed: *exposed}
		if *linesFile != "" {
			lowering.Coverage = coverage.Report{}
		}
		code, err := driver.LowerResult(a.output, result, lowering)
		if err == nil && *extension != "" {
			err = writeStub(*stubFile, *extension, result.Modules)
		} else if err == nil && !options.Packages.Hosted {
			err = a.refuseInterpreter(code, *label)
		}
		if err == nil && *linesFile != "" {
			err = write(*linesFile, lowering.Coverage.LCOV())
		}
		if err != nil {
			return err
		}
		return errors.Join(write(*public, result.Interface), write(*private, result.Private), write(*irFile, code))
	}
}

// readSources leaves out the files that are not text, and gives a diagnostic for each.
func (a *action) readSources(modules, files []string) (sources []frontend.Source, diagnostics []diag.Diagnostic, err error) {
	if len(modules) != len(files) {
		return nil, nil, fmt.Errorf("%d modules for %d sources", len(modules), len(files))
	}
	for i, name := range files {
		content, err := os.ReadFile(a.resolve(name))
		if err != nil {
			return nil, nil, err
		}
		name = outputRoot.ReplaceAllString(name, "")
		file, err := source.Decode(name, content)
		if err != nil {
			diagnostics = append(diagnostics, diag.FromReadError(name, err))
			continue
		}
		isPackage := strings.TrimSuffix(path.Base(name), path.Ext(name)) == "__init__"
		sources = append(sources, frontend.Source{Module: modules[i], IsPackage: isPackage, File: file})
	}
	slices.SortStableFunc(sources, func(a, b frontend.Source) int { return strings.Compare(a.Module, b.Module) })
	return sources, diagnostics, nil
}

func (a *action) loadPlugins(files []string) (plugin.Set, error) {
	var plugins plugin.Set
	for _, name := range files {
		content, err := os.ReadFile(a.resolve(name))
		if err != nil {
			return nil, err
		}
		loaded, err := plugin.Load(outputRoot.ReplaceAllString(name, ""), content)
		if err != nil {
			return nil, err
		}
		plugins = append(plugins, loaded)
	}
	return plugins, nil
}

func readInterfaces(files []string) ([]*iface.Interface, error) {
	deps := make([]*iface.Interface, len(files))
	for i, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if deps[i], err = interfaces.Get(content); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return deps, nil
}

// missingDependency guesses that the module a.b.c belongs to //a/b:c, and the module a to //a.
func missingDependency(target, module string) string {
	label := "//" + strings.ReplaceAll(module, ".", "/")
	if last := strings.LastIndexByte(module, '.'); last >= 0 {
		label = "//" + strings.ReplaceAll(module[:last], ".", "/") + ":" + module[last+1:]
	}
	return fmt.Sprintf("an import must come from srcs or a direct dependency: if %s has it, run "+
		"buildozer 'add deps %s' %s, or let `ppy fix-deps` find the target", label, label, shellWord(target))
}

var plainWord = regexp.MustCompile(`^[\w@/:.+-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
