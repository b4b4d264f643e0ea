package driver

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"rules_ppy/compiler/cc"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/reach"
	"rules_ppy/toolchain"
)

// Part is a module of the standard library or a file of the runtime.
type Part struct {
	Name string
	Size int64 // of its source, which predicts how long it takes to compile
}

// LibraryModules lists the standard library.
func LibraryModules() ([]Part, error) {
	modules, err := parts(toolchain.Stdlib, ".ppy")
	for i, module := range modules {
		path := strings.TrimSuffix(strings.TrimSuffix(module.Name, ".ppy"), "/__init__")
		modules[i].Name = strings.ReplaceAll(path, "/", ".")
	}
	return modules, err
}

// Closure returns, sorted, the library's modules among the wanted ones and all that those import.
func (library Library) Closure(wanted []string) ([]string, error) {
	found := map[string]bool{}
	for wanted = slices.Clone(wanted); len(wanted) > 0; wanted = wanted[1:] {
		if name := wanted[0]; !found[name] && frontend.IsLibraryModule(name) {
			module, err := library.load(name)
			if err != nil {
				return nil, err
			}
			found[name], wanted = true, append(wanted, module.Imports...)
		}
	}
	return slices.Sorted(maps.Keys(found)), nil
}

// RuntimeFiles lists the runtime's C files.
func RuntimeFiles() ([]Part, error) { return parts(toolchain.Runtime, ".c") }

func parts(folder fs.FS, extension string) (found []Part, err error) {
	err = fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, extension) {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			found = append(found, Part{path, info.Size()})
		}
		return err
	})
	return found, err
}

// LowerLibraryModule checks and lowers a module of the standard library. It is a Library.
func LowerLibraryModule(name string) (IR, error) {
	result, err := frontend.CheckLibraryModule(name)
	if err != nil {
		return nil, asFault(err)
	}
	code, diagnostics := Lower(result.Modules, LowerOptions{Library: true})
	var text strings.Builder
	if Report(&text, append(result.Diagnostics, diagnostics...)) != nil {
		return nil, asFault(fmt.Errorf("the library module %s does not compile:\n%s", name, &text))
	}
	return code, nil
}

// RuntimeUnit returns one of RuntimeFiles, to be compiled.
func RuntimeUnit(name string) (cc.Unit, error) {
	text, err := fs.ReadFile(toolchain.Runtime, name)
	return cc.Unit{Name: name, Text: text, Headers: toolchain.Runtime, Optimise: true, UsesLibc: true}, err
}

var lookedUpByName = regexp.MustCompile(`PPY_(SUPPORT|STR)\("(\w+)"`)

// runtimeNames finds the names that the runtime's C can look up in the library.
var runtimeNames = sync.OnceValues(func() (names reach.Runtime, err error) {
	files, err := parts(toolchain.Runtime, "")
	for _, file := range files {
		text, _ := fs.ReadFile(toolchain.Runtime, file.Name) // only a folder fails
		for _, match := range lookedUpByName.FindAllSubmatch(text, -1) {
			if string(match[1]) == "SUPPORT" {
				names.Support = append(names.Support, string(match[2]))
			} else {
				names.Members = append(names.Members, string(match[2]))
			}
		}
	}
	return names, err
})

// EmittedUnit returns C from the back end, to be compiled.
func EmittedUnit(name string, text []byte, optimise bool) cc.Unit {
	return cc.Unit{Name: name + ".c", Text: text, Headers: toolchain.Runtime, Optimise: optimise, Lines: bytes.Contains(text, []byte("\n#line "))}
}
