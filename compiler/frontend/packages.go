package frontend

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"rules_ppy/compiler/check"
	"rules_ppy/compiler/interpreter"
)

// typeshedHolder is the installed package whose copy of typeshed serves if the user names none.
const typeshedHolder = "mypy"

// host finds the modules that an interpreter provides. All sessions of a check share it.
type host struct {
	python   string
	typeshed string
	fixed    bool // its view is given, and there is no interpreter to ask

	mutex  sync.Mutex
	wanted map[string]bool // top-level modules
	view   hostView
}

// hostView is what a host knows at one time. The zero value provides nothing.
type hostView struct {
	interpreter *interpreter.Interpreter
	failure     error     // why there is no interpreter
	roots       []*folder // of installed packages
	standard    bool      // the standard modules that the library lacks can be imported
	typeshed    *folder   // their stubs, or nil
}

// hostedModule is a module of the interpreter. It has no path if it has no types.
type hostedModule struct {
	location
	inTypedPackage bool
}

// packageFolders holds, by path, the folders of installed packages that this process has read.
var packageFolders sync.Map

// installedFolder returns a folder of packages. What was parsed there serves until one is installed or removed.
func installedFolder(root string) *folder {
	type key struct {
		root    string
		changed int64
	}
	at := key{root: root}
	if info, err := os.Stat(root); err == nil {
		at.changed = info.ModTime().UnixNano()
	}
	found := foreignFolder(os.DirFS(root), root)
	if strings.HasSuffix(root, "-packages") || filepath.Base(root) == "stdlib" {
		shared, _ := packageFolders.LoadOrStore(at, found)
		return shared.(*folder)
	}
	return found
}

func foreignFolder(files fs.FS, shownAs string) *folder {
	return &folder{files: files, shownAs: shownAs, extensions: []string{".pyi", ".py"}, platform: hostPlatform(), foreign: true}
}

// want asks the interpreter about modules, unless it is known to have them all, and returns the current view.
func (h *host) want(modules []string) hostView {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	isNew := false
	for _, module := range modules {
		top := topOf(module)
		if check.IsStandardModule(top) {
			top = typeshedHolder
		}
		if !h.wanted[top] {
			if h.wanted == nil {
				h.wanted = map[string]bool{}
			}
			_, found := h.view.find(top)
			h.wanted[top], isNew = true, isNew || !found
		}
	}
	if isNew && h.view.failure == nil {
		h.view = h.ask()
	}
	return h.view
}

func (h *host) ask() hostView {
	found, err := interpreter.Ask(h.python, slices.Sorted(maps.Keys(h.wanted))...)
	if err == nil {
		err = found.CheckVersion()
	}
	if err != nil {
		return hostView{failure: err}
	}
	view, typesheds := hostView{interpreter: found, standard: true}, []string{h.typeshed}
	for _, root := range found.Packages {
		view.roots = append(view.roots, installedFolder(root))
		typesheds = append(typesheds, filepath.Join(root, typeshedHolder, "typeshed"))
	}
	if at := slices.IndexFunc(typesheds, isTypeshed); at >= 0 {
		view.typeshed = installedFolder(filepath.Join(typesheds[at], "stdlib"))
	}
	return view
}

func isTypeshed(root string) bool {
	_, err := os.Stat(filepath.Join(root, "stdlib", "builtins.pyi"))
	return root != "" && err == nil
}

// IsStandardModule reports whether a module is part of Python's standard library.
func IsStandardModule(name string) bool { return check.IsStandardModule(topOf(name)) }

func topOf(module string) string {
	top, _, _ := strings.Cut(module, ".")
	return top
}

// find looks for a module as the typing specification says: in typeshed, in a package of stubs,
// and in a package that says that it is typed.
func (v hostView) find(name string) (hostedModule, bool) {
	top := topOf(name)
	if v.typeshed != nil {
		if _, isStandard := v.typeshed.find(top); isStandard {
			at, found := v.typeshed.find(name)
			return hostedModule{at, true}, found && v.standard
		}
	} else if check.IsStandardModule(top) {
		return hostedModule{}, v.standard
	}
	if at, _ := findIn(v.roots, top+"-stubs"+name[len(top):]); at.path != "" {
		return hostedModule{at, true}, true
	}
	for _, root := range v.roots {
		at, found := root.find(name)
		stem := strings.ReplaceAll(name, ".", "/")
		isTyped := root.isTyped(stem) || path.Ext(at.path) == ".pyi"
		switch {
		case at.path != "" && isTyped:
			return hostedModule{at, true}, true
		case at.path != "" || root.hasExtension(stem):
			_, hasStubs := findIn(v.roots, top+"-stubs")
			return hostedModule{inTypedPackage: isTyped || hasStubs}, true
		case !found && name != top && root.hasFile(top+".py"):
			return hostedModule{}, true // a module that makes up submodules, as six does
		}
	}
	at, isNamespace := findIn(v.roots, name)
	return hostedModule{location: at}, isNamespace
}

// findSource finds the source of a module that has a stub.
func (v hostView) findSource(name string) location {
	if stub, _ := v.find(name); path.Ext(stub.path) == ".pyi" {
		stem := strings.ReplaceAll(name, ".", "/")
		for _, root := range v.roots {
			if root.hasFile(stem + "/__init__.py") {
				return location{root, stem + "/__init__.py", true}
			} else if root.hasFile(stem + ".py") {
				return location{root, stem + ".py", false}
			}
		}
	}
	return location{}
}

// isTyped reports whether a py.typed file stands in a directory or above it.
func (f *folder) isTyped(dir string) bool {
	return f.hasFile(path.Join(dir, "py.typed")) || dir != "." && f.isTyped(path.Dir(dir))
}

// hasExtension reports whether a module is a shared library.
func (f *folder) hasExtension(stem string) bool {
	f.entry(stem)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for name := range f.listings[path.Dir(stem)] {
		if strings.HasPrefix(name, path.Base(stem)+".") && isExtensionFile(name) {
			return true
		}
	}
	return false
}

func isExtensionFile(name string) bool { return path.Ext(name) == ".so" || path.Ext(name) == ".pyd" }
