package actions

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"rules_ppy/compiler/cc"
	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/interpreter"
)

// interpreterObject is PpyInterpreter: it compiles where a program's interpreter is, and prints why there is one.
func interpreterObject(a *action) func() error {
	var embedded driver.Interpreter
	a.flags.StringVar(&embedded.Executable, "executable", "", "")
	a.flags.StringVar(&embedded.Library, "library", "", "")
	a.flags.StringArrayVar(&embedded.Path, "import", nil, "")
	label, irFiles, output := a.flags.String("label", "", ""), a.paths("ir"), a.path("output")
	return a.withTools(func(tools cc.Toolchain) error {
		if err := interpreter.CheckPlatform(a.flags.Lookup("platform").Value.String()); err != nil {
			return err
		}
		var reasons []string
		for _, file := range *irFiles {
			code, err := os.ReadFile(file)
			if err != nil {
				return err
			}
			more, err := reasonsFor(code)
			if reasons = append(reasons, more...); err != nil {
				return err
			}
		}
		if len(reasons) == 0 {
			reasons = []string{"it depends on a Python library, although no import needs one"}
		}
		_, _ = fmt.Fprintf(a.output, "%s needs an interpreter, because\n  %s\n", *label, strings.Join(reasons, "\n  "))
		return tools.Compile(a.ctx, embedded.Unit(), *output)
	})
}

// reasonsFor says what each of some modules needs an interpreter for.
func reasonsFor(code driver.IR) (reasons []string, err error) {
	needs, err := code.Hosted()
	for _, module := range slices.Sorted(maps.Keys(needs)) {
		reasons = append(reasons, module+" uses "+strings.Join(needs[module], ", "))
	}
	return reasons, err
}

// refuseInterpreter reports code that needs an interpreter, in a target that has none.
func (a *action) refuseInterpreter(code driver.IR, label string) error {
	reasons, err := reasonsFor(code)
	if len(reasons) == 0 {
		return err
	}
	_, _ = fmt.Fprintf(a.output, "error[E1104]: %s: %s\n", strings.Join(reasons, "; "), needsInterpreter(label))
	return driver.ErrProgram
}

// mainModule declares the flags that name the module that runs, and returns it as the back end takes it.
func (a *action) mainModule() func() string {
	main, isExtension := a.flags.String("main", "", ""), a.flags.Bool("extension", false, "")
	return func() string {
		if *isExtension {
			return driver.ExtensionMain(*main)
		}
		return *main
	}
}

func writeStub(path, module string, checked []*frontend.Module) error {
	at := slices.IndexFunc(checked, func(m *frontend.Module) bool { return m.Name == module })
	if at < 0 {
		return fmt.Errorf("the extension has no module %s", module)
	}
	return write(path, driver.Stub(checked[at]))
}
