package actions

import (
	"archive/zip"
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_ppy/compiler/cc"
	"rules_ppy/compiler/driver"
)

// libc is PpyLibc: it fills a folder with what a link needs of the C library.
func libc(a *action) func() error {
	output := a.path("output")
	return a.withTools(func(tools cc.Toolchain) error {
		if err := os.MkdirAll(*output, 0o755); err != nil {
			return err
		}
		return tools.BuildLibc(a.ctx, *output)
	})
}

// runtime is PpyRuntime: it compiles a shard of the runtime into an archive.
func runtime(a *action) func() error {
	return a.archiveShard(driver.RuntimeFiles, driver.RuntimeUnit)
}

// libraryIR is PpyLibraryIr: it bundles the IR of the standard library as a zip file.
func libraryIR(a *action) func() error {
	output := a.path("output")
	return func() error {
		modules, err := driver.LibraryModules()
		if err != nil {
			return err
		}
		var content bytes.Buffer
		bundle := zip.NewWriter(&content)
		for _, module := range modules {
			code, err := driver.LowerLibraryModule(module.Name)
			if err != nil {
				return err
			}
			member, err := bundle.CreateHeader(&zip.FileHeader{Name: module.Name, Method: zip.Store})
			if err != nil {
				return err
			}
			if _, err := member.Write(code); err != nil {
				return err
			}
		}
		if err := bundle.Close(); err != nil {
			return err
		}
		return write(*output, content.Bytes())
	}
}

func openBundle(path string) (driver.Library, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	bundle, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	return func(module string) (driver.IR, error) { return fs.ReadFile(bundle, module) }, err
}

// imports is PpyImports: it lists the library modules that a program needs, one a line.
func imports(a *action) func() error {
	irFiles, bundle, output := a.paths("ir"), a.path("library-ir"), a.path("output")
	return func() error {
		var wanted []string
		for _, file := range *irFiles {
			code, err := os.ReadFile(file)
			if err != nil {
				return err
			}
			imports, err := driver.IR(code).Imports()
			if err != nil {
				return err
			}
			wanted = append(wanted, slices.Concat(slices.Collect(maps.Values(imports))...)...)
		}
		modules, err := neededModules(*bundle, wanted...)
		if err != nil {
			return err
		}
		return write(*output, []byte(strings.Join(modules, "\n")))
	}
}

func neededModules(bundle string, wanted ...string) ([]string, error) {
	library, err := openBundle(bundle)
	if err != nil {
		return nil, err
	}
	return library.Closure(wanted)
}

// library is PpyLibrary: it compiles a shard of the standard library into an archive.
func library(a *action) func() error {
	bundle, only := a.path("library-ir"), a.path("only")
	builtins := a.flags.Bool("builtins", false, "compile the modules that every program needs, and not the others")
	list := func() ([]driver.Part, error) {
		parts, err := driver.LibraryModules()
		if err != nil {
			return nil, err
		}
		core, err := neededModules(*bundle, "builtins")
		var selected []byte
		if err == nil && *only != "" {
			selected, err = os.ReadFile(*only)
		}
		return slices.DeleteFunc(parts, func(part driver.Part) bool {
			return slices.Contains(core, part.Name) != *builtins || *only != "" && !slices.Contains(strings.Fields(string(selected)), part.Name)
		}), err
	}
	return a.archiveShard(list, func(module string) (cc.Unit, error) {
		library, err := openBundle(*bundle)
		if err != nil {
			return cc.Unit{}, err
		}
		text, err := driver.LibraryC(module, library)
		return driver.EmittedUnit(module, text, true), err
	})
}

// archiveShard compiles one shard of some parts into an archive, an object for each part.
func (a *action) archiveShard(list func() ([]driver.Part, error), unitOf func(name string) (cc.Unit, error)) func() error {
	index, count, output := a.flags.Int("shard", 0, ""), a.flags.Int("shards", 1, ""), a.path("output")
	return a.withTools(func(tools cc.Toolchain) error {
		parts, err := list()
		if err != nil {
			return err
		}
		scratch, err := os.MkdirTemp("", "ppy-")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(scratch) }()
		var objects []string
		for _, name := range balance(parts, *count)[*index] {
			unit, err := unitOf(name)
			if err != nil {
				return err
			}
			object := filepath.Join(scratch, name+".o")
			if err := tools.Compile(a.ctx, unit, object); err != nil {
				return err
			}
			objects = append(objects, object)
		}
		return tools.Archive(a.ctx, objects, *output)
	})
}

// balance splits parts into shards of about one size: each, largest first, joins the lightest.
func balance(parts []driver.Part, count int) [][]string {
	slices.SortStableFunc(parts, func(a, b driver.Part) int { return cmp.Compare(b.Size, a.Size) })
	shards, sizes := make([][]string, count), make([]int64, count)
	for _, part := range parts {
		lightest := slices.Index(sizes, slices.Min(sizes))
		shards[lightest] = append(shards[lightest], part.Name)
		sizes[lightest] += part.Size
	}
	return shards
}
