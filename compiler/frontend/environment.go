package frontend

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"rules_ppy/compiler/interpreter"
)

// environment is what CheckProgram finds outside the user's folders.
type environment struct {
	library    *folder
	installed  []*folder // with TypesOnly, and otherwise
	host       *host
	extensions []string
	platform   string // see binding.Bind
}

func newEnvironment(options Options) (*environment, error) {
	env := &environment{library: embedded, extensions: programExtensions}
	if options.Typeshed != "" && !isTypeshed(options.Typeshed) {
		return nil, fmt.Errorf("%s is not a typeshed: it has no stdlib/builtins.pyi", options.Typeshed)
	}
	if !options.TypesOnly {
		env.host = &host{python: options.Python, typeshed: options.Typeshed}
		return env, nil
	}
	env.extensions, env.platform = typedExtensions, cmp.Or(options.Platform, hostPlatform())
	if options.Typeshed != "" {
		env.library = diskFolder(filepath.Join(options.Typeshed, "stdlib"), []string{".pyi"}, env.platform)
		env.library.library = true
	}
	if options.Python != "" {
		python, err := interpreter.Ask(options.Python)
		if err != nil {
			return nil, fmt.Errorf("asking %s for its packages: %w", options.Python, err)
		}
		for _, root := range python.Packages {
			env.installed = append(env.installed, diskFolder(root, typedExtensions, env.platform))
		}
	}
	return env, nil
}

// hostPlatform returns sys.platform for this machine.
func hostPlatform() string {
	if runtime.GOOS == "windows" {
		return "win32"
	}
	return runtime.GOOS
}

// findInstalled finds a module in a package of stubs, or else in the package itself.
func findInstalled(folders []*folder, name string) (location, bool) {
	top, _, _ := strings.Cut(name, ".")
	if at, _ := findIn(folders, top+"-stubs"+name[len(top):]); at.path != "" {
		return at, true
	}
	return findIn(folders, name)
}
