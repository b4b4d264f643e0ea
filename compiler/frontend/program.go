package frontend

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_ppy/compiler/source"
)

// entry is a file that the user named, or that is in a folder that they named.
type entry struct {
	path             string
	roots            [2]string // where its imports resolve; its module is named from the first
	project          string    // if set, its imports also resolve from this folder and its src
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
	for _, part := range inParallel(order, func(roots [2]string) *Result { return environment.plan(groups[roots], options).run() }) {
		result.Diagnostics, result.Modules = append(result.Diagnostics, part.Diagnostics...), part.Modules
	}
	if result.Diagnostics = sorted(result.Diagnostics); result.HasErrors() {
		result.Modules = nil
	}
	if environment.host != nil {
		result.Interpreter = environment.host.view.interpreter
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
		entries = append(entries, entry{path: file, roots: [2]string{roots[dir], top}, project: top, inFolder: true})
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
