package frontend

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/source"
	"rules_ppy/toolchain"
)

var (
	programExtensions = []string{".ppy", ".py"}
	typedExtensions   = []string{".pyi", ".ppy", ".py"}
)

// folder finds and parses the modules under one root. It is safe for concurrent use.
type folder struct {
	files      fs.FS
	shownAs    string // what diagnostics put before a path
	extensions []string
	library    bool
	foreign    bool // see check.Unit
	platform   string

	mutex    sync.Mutex
	listings map[string]map[string]bool // whether each entry of a directory is a directory
	modules  map[string]func() *parsed
}

// location is where a module is. A package without an __init__ file has no path.
type location struct {
	folder    *folder
	path      string
	isPackage bool
}

// embedded is our standard library, which every check of this process shares.
var embedded = &folder{files: toolchain.Stdlib, shownAs: "<stdlib>", extensions: []string{".ppy"}, library: true}

func diskFolder(root string, extensions []string, platform string) *folder {
	return &folder{files: os.DirFS(root), shownAs: root, extensions: extensions, platform: platform}
}

// entry reports whether a path exists, and is a directory. Names match by case on every system.
func (f *folder) entry(name string) (isDir, exists bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	dir := path.Dir(name)
	listing, known := f.listings[dir]
	if !known {
		entries, _ := fs.ReadDir(f.files, dir) // what cannot be listed has no modules
		listing = make(map[string]bool, len(entries))
		for _, entry := range entries {
			listing[entry.Name()] = entry.IsDir()
			if entry.Type()&fs.ModeSymlink != 0 {
				info, err := fs.Stat(f.files, path.Join(dir, entry.Name()))
				listing[entry.Name()] = err == nil && info.IsDir()
			}
		}
		if f.listings == nil {
			f.listings = map[string]map[string]bool{}
		}
		f.listings[dir] = listing
	}
	isDir, exists = listing[path.Base(name)]
	return isDir, exists
}

func (f *folder) hasFile(name string) bool {
	isDir, exists := f.entry(name)
	return exists && !isDir
}

func (f *folder) find(module string) (location, bool) {
	stem, isDir := "", true
	for part := range strings.SplitSeq(module, ".") {
		if !isDir || part == "" {
			return location{}, false
		}
		stem = path.Join(stem, part)
		isDir, _ = f.entry(stem)
	}
	for _, extension := range f.extensions {
		if init := stem + "/__init__" + extension; isDir && f.hasFile(init) {
			return location{f, init, true}, true
		}
	}
	for _, extension := range f.extensions {
		if f.hasFile(stem + extension) {
			return location{f, stem + extension, false}, true
		}
	}
	return location{f, "", true}, isDir
}

func (l location) shown() string { return filepath.Join(l.folder.shownAs, filepath.FromSlash(l.path)) }

// load parses the file, once.
func (l location) load(module string) *parsed {
	f := l.folder
	f.mutex.Lock()
	load := f.modules[l.path]
	if load == nil {
		load = sync.OnceValue(func() *parsed {
			file, mistakes := l.decode(module, l.shown())
			result := parse(Source{module, l.isPackage, file}, f.library, f.platform)
			result.mistakes, result.unit.Foreign = append(result.mistakes, mistakes...), f.foreign
			return result
		})
		if f.modules == nil {
			f.modules = map[string]func() *parsed{}
		}
		f.modules[l.path] = load
	}
	f.mutex.Unlock()
	return load()
}

// decode reads the file. One that cannot be read counts as empty, with a mistake.
func (l location) decode(module, shownAs string) (file *source.File, mistakes []diag.Diagnostic) {
	data, err := fs.ReadFile(l.folder.files, l.path)
	if err == nil {
		file, err = source.Decode(shownAs, data)
	}
	if err != nil {
		file, mistakes = &source.File{Path: shownAs}, []diag.Diagnostic{diag.FromReadError(shownAs, err)}
	}
	stem := strings.TrimSuffix(l.path, path.Ext(l.path))
	if path.Ext(l.path) != ".pyi" && l.folder.hasFile(stem+".py") && l.folder.hasFile(stem+".ppy") {
		twice := diag.New(file, source.Span{}, diag.DuplicateModule, "module %q has both a .py and a .ppy file", module)
		twice.Help = "remove or rename one of them"
		mistakes = append(mistakes, twice)
	}
	return file, mistakes
}
