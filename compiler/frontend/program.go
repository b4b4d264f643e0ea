package frontend

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_ppy/compiler/check"
	"rules_ppy/compiler/source"
)

// entry is a file that the user named, or that is in a folder that they named.
type entry struct {
	path             string
	roots            [2]string // where its imports resolve; its module is named from the first
	isMain, inFolder bool
	edited           *source.File // stands in for what is on disk, if set
}

// CheckProgram checks the files, or all files in the folders, that paths name, and the modules
// that they import. Imports resolve from each file's folder, and a file's module is named after
// it; if that name is no identifier or a standard module's, the module is __main__.
func CheckProgram(paths []string, options Options) (*Result, error) {
	environment, err := newEnvironment(options)
	if err != nil {
		return nil, err
	}
	groups := map[[2]string][]entry{}
	var order [][2]string
	for _, path := range paths {
		entries, err := entriesOf(path, environment.extensions, options.DiagnosticsOnly)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if groups[e.roots] == nil {
				order = append(order, e.roots)
			}
			groups[e.roots] = append(groups[e.roots], e)
		}
	}
	if len(order) > 1 && !options.DiagnosticsOnly {
		return nil, errors.New("the files of one program must be in one folder")
	}

	result := &Result{}
	for _, part := range inParallel(order, func(roots [2]string) *Result {
		s := environment.check(groups[roots], options)
		if options.DiagnosticsOnly {
			return &Result{Diagnostics: s.diagnostics}
		}
		return &Result{Diagnostics: s.diagnostics, Modules: s.checkedModules()}
	}) {
		result.Diagnostics, result.Modules = append(result.Diagnostics, part.Diagnostics...), part.Modules
	}
	if result.Diagnostics = sorted(result.Diagnostics); result.HasErrors() {
		result.Modules = nil
	}
	return result, nil
}

// entriesOf lists what a path names. A lone file counts as part of the package around it if inPackages is set.
func entriesOf(path string, extensions []string, inPackages bool) ([]entry, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		dir := filepath.Dir(path)
		roots := [2]string{dir, dir}
		if inPackages {
			roots[0] = aboveAllPackages(dir, extensions)
		}
		return []entry{{path: path, roots: roots, isMain: roots[0] == dir}}, nil
	}
	var entries []entry
	top := aboveAllPackages(filepath.Clean(path), extensions)
	roots := map[string]string{}
	err := fs.WalkDir(os.DirFS(path), ".", func(inner string, d fs.DirEntry, err error) error {
		name := filepath.Base(inner)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case d.IsDir() && inner != "." && (name[0] == '.' || name == "__pycache__"):
			return fs.SkipDir
		case d.IsDir() || !slices.Contains(extensions, filepath.Ext(name)):
			return nil
		}
		file := filepath.Join(path, filepath.FromSlash(inner))
		dir := filepath.Dir(file)
		if roots[dir] == "" {
			roots[dir] = aboveAllPackages(dir, extensions)
		}
		entries = append(entries, entry{path: file, roots: [2]string{roots[dir], top}, inFolder: true})
		return nil
	})
	if err == nil && len(entries) == 0 {
		err = fmt.Errorf("%s holds no Python files", path)
	}
	return entries, err
}

// aboveAllPackages returns dir, or the nearest folder above it, that has no __init__ file.
func aboveAllPackages(dir string, extensions []string) string {
	for slices.ContainsFunc(extensions, func(extension string) bool {
		_, err := os.Stat(filepath.Join(dir, "__init__"+extension))
		return err == nil
	}) {
		if absolute, err := filepath.Abs(dir); err != nil || filepath.Dir(absolute) == absolute {
			break
		}
		dir = filepath.Join(dir, "..")
	}
	return dir
}

// locate returns where the entry is under root, and the name of its module.
func (e entry) locate(root *folder) (location, string) {
	absoluteRoot, _ := filepath.Abs(root.shownAs) // without a working directory, reading fails later
	absolute, _ := filepath.Abs(e.path)
	relative, _ := filepath.Rel(absoluteRoot, absolute)
	at := location{folder: root, path: filepath.ToSlash(relative)}
	stem := strings.TrimSuffix(at.path, filepath.Ext(at.path))
	stem, at.isPackage = strings.CutSuffix(stem, "/__init__")
	if strings.Contains(stem, ".") {
		return at, "__main__"
	}
	return at, strings.ReplaceAll(stem, "/", ".")
}

// check checks entries that share their roots.
func (env *environment) check(entries []entry, options Options) *session {
	s := newSession(env.library, options)
	s.installed = env.installed
	for _, root := range slices.Compact(slices.Clone(entries[0].roots[:])) {
		s.search = append(s.search, diskFolder(root, env.extensions, env.platform))
	}
	// A stub goes first, and so is what its module's name means.
	slices.SortFunc(entries, func(a, b entry) int { return -strings.Compare(a.path, b.path) })
	entries = slices.CompactFunc(entries, func(a, b entry) bool { return a.path == b.path })
	var unnamed []*check.Module
	for i, module := range inParallel(entries, func(e entry) *parsed {
		at, name := e.locate(s.search[0])
		if s.inLibrary(name) && !strings.Contains(name, ".") && !at.isPackage {
			name = "__main__"
		}
		if e.edited != nil {
			return parse(Source{name, at.isPackage, e.edited}, false, env.platform)
		}
		return at.read(name, e.path)
	}) {
		if s.own[module.unit.Name] == nil {
			s.add(module).IsMain = entries[i].isMain
		} else {
			unnamed = append(unnamed, s.checker.Add(module.unit))
			s.diagnostics = append(s.diagnostics, module.mistakes...)
		}
	}

	var targets [][]*check.Module
	if options.TypesOnly {
		unnamed = append(s.ownModules(), unnamed...)
	} else {
		imports := s.addImported(entries[0].inFolder)
		targets = importCycles(s.ownModules(), imports)
	}
	for _, module := range unnamed {
		targets = append(targets, []*check.Module{module})
	}
	for _, target := range targets {
		s.diagnostics = append(s.diagnostics, s.checker.CheckTarget(target)...)
	}
	return s
}

// addImported adds the user's modules that the session's own import, and returns who imports whom.
// In a folder that is checked as a whole, those under other roots are left to their own sessions.
func (s *session) addImported(inFolder bool) map[*check.Module][]*check.Module {
	imports := map[*check.Module][]string{}
	for wave := s.ownModules(); len(wave) > 0; {
		var names []string
		for _, module := range wave {
			imports[module] = s.importsOf(module.Unit)
			for _, name := range imports[module] {
				at, _ := findIn(s.search, name)
				switch {
				case at.path == "" || s.own[name] != nil || inFolder && at.folder != s.search[0]:
				case !s.inLibrary(name):
					names = append(names, name)
				case at.shown() != filepath.Clean(module.File.Path):
					s.refuseShadowing(&source.File{Path: at.shown()}, name)
				}
			}
		}
		slices.Sort(names)
		wave = nil
		for _, module := range inParallel(slices.Compact(names), func(name string) *parsed {
			at, _ := findIn(s.search, name)
			return at.load(name)
		}) {
			wave = append(wave, s.add(module))
		}
	}
	edges := map[*check.Module][]*check.Module{}
	for module, names := range imports {
		for _, name := range names {
			if imported := s.own[name]; imported != nil {
				edges[module] = append(edges[module], imported)
				imported.IsMain = imported.IsMain && imported == module
			}
		}
	}
	return edges
}

// importCycles returns the strongly connected components that roots reach, dependencies first.
func importCycles(roots []*check.Module, edges map[*check.Module][]*check.Module) [][]*check.Module {
	var cycles [][]*check.Module
	var stack []*check.Module
	lowest := map[*check.Module]int{}
	const finished = 1 << 30
	var visit func(*check.Module) int
	visit = func(module *check.Module) int {
		if low, seen := lowest[module]; seen {
			return low
		}
		position := len(stack)
		stack, lowest[module] = append(stack, module), position
		for _, imported := range edges[module] {
			lowest[module] = min(visit(imported), lowest[module])
		}
		if lowest[module] == position {
			cycle := slices.Clone(stack[position:])
			for _, member := range cycle {
				lowest[member] = finished
			}
			slices.Reverse(cycle)
			cycles, stack = append(cycles, cycle), stack[:position]
		}
		return lowest[module]
	}
	for _, root := range roots {
		visit(root)
	}
	return cycles
}
