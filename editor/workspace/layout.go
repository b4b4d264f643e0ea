package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"rules_ppy/compiler/frontend"
	"rules_ppy/project"
)

var extensions = []string{".ppy", ".py"}

// key names a module. Outside Bazel, one file can be imported by several names.
type key struct{ path, name string }

// root returns the folder that the module's name starts from.
func (k key) root() string {
	folder := filepath.Dir(k.path)
	for range strings.Count(k.name, ".") {
		folder = filepath.Dir(folder)
	}
	if project.IsPackage(k.path) {
		folder = filepath.Dir(folder)
	}
	return folder
}

// layout is which files and targets there are, and the checks that rest on that. When a file comes
// or goes, or a BUILD file or setting changes, a new layout takes its place.
type layout struct {
	*Workspace
	contents func() *contents
	targets  func() *targets
	listed   atomic.Bool // contents has been called
	asked    sync.Map    // whether each path that was looked for exists
	settings sync.Map    // by folder

	modules map[key]*module // changed only under both of the workspace's locks
}

// contents is what a walk from the root finds.
type contents struct {
	folders map[string]bool
	sources []string // sorted
	builds  []string // the folders with a BUILD file, each after those above it
}

func newLayout(w *Workspace) *layout {
	l := &layout{Workspace: w, modules: map[key]*module{}}
	l.contents, l.targets = sync.OnceValue(l.list), sync.OnceValue(l.readTargets)
	return l
}

func (l *layout) list() *contents {
	l.listed.Store(true)
	c := &contents{folders: map[string]bool{}}
	project.Walk(l.Root, func(path string, isFolder bool) {
		if isFolder {
			l.watch(path)
			if c.folders[path] = true; project.BuildFile(path) != "" {
				c.builds = append(c.builds, path)
			}
		} else if project.IsSource(path) {
			c.sources = append(c.sources, path)
		}
	})
	slices.Sort(c.sources)
	return c
}

func (l *layout) exists(path string) bool {
	known, ok := l.asked.Load(path)
	if !ok {
		l.watch(filepath.Dir(path))
		known, _ = l.asked.LoadOrStore(path, exists(path))
	}
	return known.(bool)
}

// isOutdatedBy reports whether a change to a path calls for a new layout.
func (l *layout) isOutdatedBy(path string) bool {
	if project.IsBuildFile(path) || filepath.Base(path) == "pyproject.toml" || filepath.Ext(path) == ".star" {
		return true
	}
	info, err := os.Lstat(path)
	if known, ok := l.asked.Load(path); ok && known.(bool) != (err == nil) {
		return true
	}
	if !l.listed.Load() || !l.contents().folders[filepath.Dir(path)] {
		return false
	}
	_, wasSource := slices.BinarySearch(l.contents().sources, path)
	return wasSource != (err == nil && project.IsSource(path)) ||
		l.contents().folders[path] != (err == nil && info.IsDir() && !project.IsForeign(path))
}

func aboveAllPackages(folder string, exists func(string) bool) string {
	for folder != filepath.Dir(folder) && slices.ContainsFunc(extensions, func(extension string) bool {
		return exists(filepath.Join(folder, "__init__"+extension))
	}) {
		folder = filepath.Dir(folder)
	}
	return folder
}

// keyOf names the module of a file: as its target does, or else as the command line does.
func (l *layout) keyOf(path string) key {
	if t := l.targets().byPath[path]; t != nil {
		return t.modules[slices.IndexFunc(t.modules, func(k key) bool { return k.path == path })]
	}
	relative, _ := filepath.Rel(aboveAllPackages(filepath.Dir(path), l.exists), path)
	name := project.ModuleName(filepath.ToSlash(relative))
	if name == "" || !strings.Contains(name, ".") && !project.IsPackage(path) && frontend.IsLibraryModule(name) {
		name = "__main__"
	}
	return key{path, name}
}

// searchPath returns the folders in which a module's imports are looked for, after the targets.
func (l *layout) searchPath(from key) []string {
	return slices.Compact([]string{from.root(), l.Root, filepath.Join(l.Root, "src")})
}

// find returns the project's module that a name means to an importer. A package without an
// __init__ file has no path.
func (l *layout) find(from key, name string) (found key, ok bool) {
	parts := strings.Split(name, ".")
	if slices.Contains(parts, "") || frontend.IsLibraryModule(parts[0]) {
		return key{}, false
	}
	if found, ok := l.targets().find(from, name); ok {
		return found, true
	}
	ok = l.targets().packages[name]
search:
	for _, stem := range l.searchPath(from) {
		for _, part := range parts {
			if !l.exists(stem) {
				continue search
			}
			stem = filepath.Join(stem, part)
		}
		stems := []string{stem}
		if l.exists(stem) {
			info, err := os.Stat(stem)
			ok, stems = ok || err == nil && info.IsDir(), []string{filepath.Join(stem, "__init__"), stem}
		}
		for _, stem := range stems {
			for _, extension := range extensions {
				if l.exists(stem + extension) {
					return key{stem + extension, name}, true
				}
			}
		}
	}
	return key{name: name}, ok
}

// nameOf returns the name by which an importer reaches a file, or "".
func (l *layout) nameOf(from key, path string) string {
	names := []string{l.keyOf(path).name}
	for _, root := range l.searchPath(from) {
		if relative, ok := strings.CutPrefix(path, root+string(filepath.Separator)); ok {
			names = append(names, project.ModuleName(filepath.ToSlash(relative)))
		}
	}
	for _, name := range names {
		if found, _ := l.find(from, name); found.path == path && !slices.ContainsFunc(strings.Split(name, "."), func(part string) bool { return !project.IsIdentifier(part) }) {
			return name
		}
	}
	return ""
}
