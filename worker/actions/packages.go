package actions

import (
	"fmt"
	"os"
	"strings"

	"rules_ppy/compiler/frontend"
	"rules_ppy/worker"
)

var packageInterfaces = worker.NewCache(16<<20, frontend.DecodePackage)

// packageTypes is PpyPackageTypes: it turns the files of a Python package into an interface.
func packageTypes(a *action) func() error {
	roots := a.flags.StringArray("root", nil, "a folder that modules are imported from, ending in a slash")
	allTyped := a.flags.Bool("all-typed", false, "")
	output := a.path("output")
	return func() error {
		files := map[string]string{}
		for _, file := range a.flags.Args() {
			name := outputRoot.ReplaceAllString(file, "")
			below := name
			for _, root := range *roots {
				if rest, found := strings.CutPrefix(name, root); found && len(rest) < len(below) {
					below = rest
				}
			}
			files[below] = a.resolve(file)
		}
		content, err := frontend.EncodePackage(files, *allTyped)
		if err != nil {
			return err
		}
		return write(*output, content)
	}
}

// withPackages declares the flags that say what an interpreter provides, and returns their reader.
func (a *action) withPackages() func() (frontend.Packages, error) {
	direct, indirect, typeshed := a.paths("package"), a.paths("indirect-package"), a.paths("typeshed-package")
	hosted := a.flags.Bool("hosted", false, "")
	return func() (_ frontend.Packages, err error) {
		read := func(files []string) (packages []*frontend.Package) {
			for _, file := range files {
				content, failure := os.ReadFile(file)
				var decoded *frontend.Package
				if failure == nil {
					decoded, failure = packageInterfaces.Get(content)
				}
				if packages = append(packages, decoded); failure != nil {
					err = fmt.Errorf("%s: %w", file, failure)
				}
			}
			return packages
		}
		packages := frontend.Packages{Direct: read(*direct), Indirect: read(*indirect), Hosted: *hosted}
		for _, stubs := range read(*typeshed) {
			packages.Typeshed = stubs
		}
		return packages, err
	}
}

// StandardModulesLabel is the dependency that gives a target the modules of an embedded CPython.
const StandardModulesLabel = "@rules_ppy//rules:python_stdlib"

// needsInterpreter says how a target gets an interpreter.
func needsInterpreter(target string) string {
	return fmt.Sprintf("an embedded CPython provides it, if you run buildozer 'add deps %s' %s", StandardModulesLabel, shellWord(target))
}
