// Package cpython runs PPy programs on the python3 on PATH, whose behaviour is their meaning.
package cpython

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"slices"

	"rules_ppy/toolchain"
)

// launcher lets imports find .ppy files and the ppy module, then runs the file that its last argument names.
const launcher = `
import runpy, sys
from importlib import machinery as m
assert sys.version_info[:2] == (3, 14), "the tests need CPython 3.14: run them through ./dev test"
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

// Command runs a file. Its imports resolve from root, unless that is empty.
func Command(ctx context.Context, root, file string) *exec.Cmd {
	return CommandOn(ctx, []string{"python3"}, root, file)
}

// CommandOn is Command with the words that start another interpreter.
func CommandOn(ctx context.Context, python []string, root, file string) *exec.Cmd {
	source, err := fs.ReadFile(toolchain.Stdlib, "ppy.ppy")
	if err != nil {
		panic(err)
	}
	command := exec.CommandContext(ctx, python[0], slices.Concat(python[1:], []string{"-I", "-B", "-c", launcher, root, string(source), file})...)
	command.Env = append(os.Environ(), "LC_ALL=C.UTF-8")
	return command
}
