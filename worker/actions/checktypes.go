package actions

import (
	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
)

// checkTypes is the PpyCheck of a Python target, which gets an interface and no code. Python has
// no private names, so the interface holds them all.
func checkTypes(a *action) func() error {
	options := frontend.Options{TypesOnly: true, DiagnosticsOnly: true}
	a.flags.StringVar(&options.Platform, "platform", "", "")
	a.flags.BoolVar(&options.IgnoreMistakes, "ignore-mistakes", false, "")
	label := a.flags.String("label", "", "")
	modules, files := a.flags.StringArray("module", nil, ""), a.flags.StringArray("source", nil, "")
	depFiles, typeshed, output := a.paths("dep"), a.path("typeshed"), a.path("interface")

	return func() error {
		sources, diagnostics, err := a.readSources(*modules, *files)
		if err == nil && !options.IgnoreMistakes {
			err = driver.Report(a.output, diagnostics)
		}
		if err != nil {
			return err
		}
		deps, err := readInterfaces(*depFiles)
		if err != nil {
			return err
		}
		options.Typeshed = *typeshed
		options.MissingModuleHelp = func(module string) string { return missingDependency(*label, module) }
		result, err := frontend.CheckTarget(sources, deps, options)
		if err != nil {
			return err
		}
		if err := driver.Report(a.output, result.Diagnostics); err != nil {
			return err
		}
		return write(*output, result.Private)
	}
}
