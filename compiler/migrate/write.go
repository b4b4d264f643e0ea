package migrate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/natefinch/atomic"

	"rules_ppy/compiler/diag"
)

// Options says what to do with annotated files.
type Options struct {
	MustBeStrict bool      // write nothing unless every file then passes strict mode
	Diff         io.Writer // if set, write the changes here, and no file
	RemoveSource bool      // remove NAME.py once NAME.ppy is written
}

// Run annotates a file, or the files in a folder, and returns what still blocks strict mode.
// NAME.py gives NAME.ppy, and a .ppy file is changed where it is.
func Run(path string, options Options) (blockers []diag.Diagnostic, err error) {
	paths, err := sourcesUnder(path)
	if err != nil {
		return nil, err
	}
	results := make([]*Result, len(paths))
	for i, path := range paths {
		if results[i], err = Annotate(path); err != nil {
			return nil, err
		}
		if existing, err := os.ReadFile(targetOf(path)); err == nil && targetOf(path) != path && !bytes.Equal(existing, results[i].After) {
			return nil, fmt.Errorf("%s already exists with other contents; move it away first", targetOf(path))
		}
	}
	blockers = blockersOf(paths, results)
	for i, path := range paths {
		switch {
		case options.Diff != nil:
			_, err = io.WriteString(options.Diff, udiff.Unified(path, targetOf(path), string(results[i].Before), string(results[i].After)))
		case len(blockers) == 0 || !options.MustBeStrict:
			err = write(path, results[i].After, options.RemoveSource)
			for _, blocker := range blockers {
				if blocker.File.Path == path {
					blocker.File.Path = targetOf(path)
				}
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return blockers, nil
}

// blockersOf lists each mistake once, although the check of a file also finds those of its imports.
func blockersOf(paths []string, results []*Result) (blockers []diag.Diagnostic) {
	annotated, listed := map[string]bool{}, map[string]bool{}
	for _, path := range paths {
		annotated[filepath.Clean(path)] = true
	}
	for i, result := range results {
		for _, found := range result.Blockers {
			place := fmt.Sprint(found.File.Path, found.Span, found.Message)
			if (found.File.Path == paths[i] || !annotated[filepath.Clean(found.File.Path)]) && !listed[place] {
				listed[place], blockers = true, append(blockers, found)
			}
		}
	}
	return blockers
}

func targetOf(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) + ".ppy" }

// sourcesUnder lists a file, or the sources in a folder that no other there is converted to.
func sourcesUnder(root string) (paths []string, err error) {
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.IsDir():
		case filepath.Ext(path) == ".py":
			paths = append(paths, path)
		case filepath.Ext(path) == ".ppy":
			if _, err := os.Stat(strings.TrimSuffix(path, ".ppy") + ".py"); err != nil || path == root {
				paths = append(paths, path)
			}
		}
		return nil
	})
	if err == nil && len(paths) == 0 {
		err = errors.New(root + " is no Python file, and holds none")
	}
	return paths, err
}

func write(path string, content []byte, removeSource bool) error {
	target := targetOf(path)
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if existing, err := os.ReadFile(target); err != nil || !bytes.Equal(existing, content) {
		if err := errors.Join(atomic.WriteFile(target, bytes.NewReader(content)), os.Chmod(target, info.Mode())); err != nil {
			return err
		}
	}
	if removeSource && target != path {
		return os.Remove(path)
	}
	return nil
}
