package compare

import (
	"io/fs"

	"rules_ppy/toolchain"
)

// launcher lets imports find .ppy files and the ppy module, then runs the file that its next argument names.
const launcher = `
import runpy, sys
from importlib import machinery as m
loaders = (m.ExtensionFileLoader, m.EXTENSION_SUFFIXES), (m.SourceFileLoader, [".ppy", ".py"])
sys.path_hooks.insert(0, m.FileFinder.path_hook(*loaders))
sys.path_importer_cache.clear()
root, source = sys.argv[1:3]
del sys.argv[:3]
class PpyModule:
    def find_spec(name, path, target=None): return m.ModuleSpec(name, PpyModule) if name == "ppy" else None
    def create_module(spec): return None
    def exec_module(module): exec(source, vars(module))
sys.meta_path.append(PpyModule)
if root:
    sys.path.insert(0, root)
runpy.run_path(sys.argv[0], run_name="__main__")
`

// VersionTest is a statement that fails on any other Python than the one that gives PPy its meaning.
const VersionTest = `import sys; sys.version_info[:2] == (3, 14) or sys.exit("it is not CPython 3.14")`

// PythonArguments returns the arguments with which CPython runs a file, and to which the program's
// own may be appended. Its imports resolve from root, unless that is empty.
func PythonArguments(root, file string) []string {
	source, err := fs.ReadFile(toolchain.Stdlib, "ppy.ppy")
	if err != nil {
		panic(err)
	}
	return []string{"-P", "-B", "-c", VersionTest + launcher, root, string(source), file}
}
