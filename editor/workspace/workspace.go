// Package workspace keeps the checks of a project's files current while they are edited.
//
// Of a module that is not open it keeps only the interface, and the interfaces that its check read.
// A module is checked again when its text or one of those has changed, so an edit goes beyond its
// file only if the file's interface changed. Modules that are inferred together, as a target or an
// import cycle, are checked together; after an edit, one of them is first checked alone, against the
// interfaces of the rest.
package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/source"
	"rules_ppy/project"
)

// keptTrees is how many parsed modules are kept for the next check or query.
const keptTrees = 12

// Workspace is the files below one root. It is safe for concurrent use. All paths are absolute.
type Workspace struct {
	Root    string
	options frontend.Options
	editing *frontend.Editing
	watch   func(folder string)
	trees   *lru.Cache[key, *frontend.Parsed]

	checking sync.Mutex // held for a whole Analyze

	mutex  sync.Mutex
	texts  map[string]*text
	layout *layout
	closed []string // files whose analyses have yet to be dropped
}

// text is one version of a file.
type text struct {
	file     *source.File
	mistakes []diag.Diagnostic // of reading it
	symbols  func() []Symbol
	open     bool // guarded by the workspace's mutex
}

func newText(file *source.File, mistakes ...diag.Diagnostic) *text {
	return &text{file: file, mistakes: mistakes, symbols: sync.OnceValue(func() []Symbol { return symbolsOfFile(file) })}
}

// New returns the workspace at a root. Before it looks into a folder it calls watch, and the
// caller then passes that folder's changes to DiskChanged.
func New(root string, options frontend.Options, watch func(folder string)) (*Workspace, error) {
	editing, err := frontend.NewEditing(options)
	w := &Workspace{Root: root, options: options, editing: editing, watch: watch, texts: map[string]*text{}}
	w.trees, _ = lru.New[key, *frontend.Parsed](keptTrees) // it refuses only a size below 1
	w.layout = newLayout(w)
	return w, err
}

// RootOf returns the root for a file: its Bazel repository, or else the first of some folders that
// holds it, or else the folder above its packages.
func RootOf(path string, folders []string) string {
	if root := project.FindRoot(filepath.Dir(path)); root != "" {
		return root
	}
	top := AboveAllPackages(filepath.Dir(path))
	for _, folder := range folders {
		if strings.HasPrefix(top, folder+string(filepath.Separator)) {
			return folder
		}
	}
	return top
}

// AboveAllPackages returns a folder, or the nearest above it, that has no __init__ file.
func AboveAllPackages(folder string) string { return aboveAllPackages(folder, exists) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Edit makes a file open, with some text in place of what is on disk, and returns that text as the
// checks will see it.
func (w *Workspace) Edit(path, content string) *source.File {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if old := w.texts[path]; old == nil || old.file.Text != content || old.mistakes != nil {
		w.texts[path] = newText(&source.File{Path: path, Text: content})
	}
	w.texts[path].open = true
	return w.texts[path].file
}

// Close makes a file what is on disk again.
func (w *Workspace) Close(path string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if old := w.texts[path]; old != nil {
		old.open = false
		w.reread(path)
		w.closed = append(w.closed, path)
	}
}

// DiskChanged takes note of paths that were written, made or removed; nil stands for any path. It
// reports whether a check could tell.
func (w *Workspace) DiskChanged(paths []string) (matters bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	moved := paths == nil || slices.ContainsFunc(paths, w.layout.isOutdatedBy)
	if moved {
		w.layout, paths = newLayout(w), nil
		for path := range w.texts {
			paths = append(paths, path)
		}
	}
	for _, path := range paths {
		matters = w.reread(path) || matters
	}
	return matters || moved
}

// reread replaces the text of a closed file that has been read before, if it has changed.
func (w *Workspace) reread(path string) (changed bool) {
	old := w.texts[path]
	if old == nil || old.open {
		return false
	}
	now := read(path)
	if changed = now.file.Text != old.file.Text || len(now.mistakes)+len(old.mistakes) > 0; changed {
		w.texts[path] = now
	}
	return changed
}

// read returns a file on disk. One that cannot be read counts as empty, with a mistake.
func read(path string) *text {
	content, err := os.ReadFile(path)
	var file *source.File
	if err == nil {
		file, err = source.Decode(path, content)
	}
	if err != nil {
		return newText(&source.File{Path: path}, diag.FromReadError(path, err))
	}
	return newText(file)
}

func (w *Workspace) text(path string) (t *text, open bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.texts[path] == nil {
		w.watch(filepath.Dir(path))
		w.texts[path] = read(path)
	}
	return w.texts[path], w.texts[path].open
}

func (w *Workspace) currentLayout() *layout {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.layout
}

// parse returns the tree of a module's current text.
func (w *Workspace) parse(k key) *frontend.Parsed {
	t, _ := w.text(k.path)
	parsed, ok := w.trees.Get(k)
	if !ok || parsed.File != t.file {
		parsed = frontend.Parse(frontend.Source{Module: k.name, IsPackage: project.IsPackage(k.path), File: t.file})
		parsed.Mistakes = append(parsed.Mistakes, t.mistakes...)
		w.trees.Add(k, parsed)
	}
	return parsed
}

// Files returns the current text of each source below the root, and of each open file.
func (w *Workspace) Files() (files []*source.File) {
	paths := slices.Clone(w.currentLayout().contents().sources)
	w.mutex.Lock()
	for path, t := range w.texts {
		if t.open {
			paths = append(paths, path)
		}
	}
	w.mutex.Unlock()
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		t, _ := w.text(path)
		files = append(files, t.file)
	}
	return files
}

// Symbols returns what the current text of a file defines.
func (w *Workspace) Symbols(path string) (*source.File, []Symbol) {
	t, _ := w.text(path)
	return t.file, t.symbols()
}
