package frontend

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// environment is what CheckProgram finds outside the user's folders.
type environment struct {
	library    *folder
	installed  []*folder
	extensions []string
	platform   string // see binding.Bind
}

func newEnvironment(options Options) (*environment, error) {
	env := &environment{library: embedded, extensions: programExtensions}
	if options.TypesOnly {
		env.extensions, env.platform = typedExtensions, hostPlatform()
	}
	if options.Typeshed != "" {
		env.library = diskFolder(filepath.Join(options.Typeshed, "stdlib"), []string{".pyi"}, hostPlatform())
		env.library.library = true
		if !env.library.hasFile("builtins.pyi") {
			return nil, fmt.Errorf("%s is not a typeshed: it has no stdlib/builtins.pyi", options.Typeshed)
		}
	}
	if options.Python != "" {
		roots, err := searchPath(options.Python)
		if err != nil {
			return nil, fmt.Errorf("asking %s for its packages: %w", options.Python, err)
		}
		for _, root := range roots {
			env.installed = append(env.installed, diskFolder(root, typedExtensions, hostPlatform()))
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

// listPackageFolders prints the entries of sys.path from the first folder of installed packages on.
const listPackageFolders = `import sys
first = min((i for i, p in enumerate(sys.path) if p.endswith("-packages")), default=len(sys.path))
print(*sys.path[first:], sep="\0", end="")`

func searchPath(python string) ([]string, error) {
	output, err := exec.Command(python, "-X", "utf8", "-c", listPackageFolders).Output()
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == 0 }), err
}

// findInstalled finds a module in a package of stubs, or else in the package itself.
func findInstalled(folders []*folder, name string) (location, bool) {
	top, _, _ := strings.Cut(name, ".")
	if at, _ := findIn(folders, top+"-stubs"+name[len(top):]); at.path != "" {
		return at, true
	}
	return findIn(folders, name)
}
