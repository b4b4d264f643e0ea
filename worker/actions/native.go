package actions

import (
	"os"
	"path/filepath"
	"strings"

	"rules_ppy/compiler/cc"
	"rules_ppy/compiler/driver"
)

// withTools declares the flags that describe a C toolchain, and returns work bound to it.
func (a *action) withTools(work func(tools cc.Toolchain) error) func() error {
	options := cc.Options{Dir: a.dir}
	a.flags.StringArrayVar(&options.CompileFlags, "copt", nil, "")
	a.flags.StringArrayVar(&options.LinkFlags, "linkopt", nil, "")
	platform := a.flags.String("platform", "", "")
	zig, zigLib := a.path("zig"), a.path("zig-lib")
	compiler, archiver := a.flags.String("cc", "", ""), a.flags.String("ar", "", "")
	return func() (err error) {
		if options.Platform, err = cc.LookupPlatform(*platform); err != nil {
			return err
		}
		if *zig != "" {
			return work(&cc.Zig{Options: options, Path: *zig, LibDir: *zigLib})
		}
		return work(&cc.System{Options: options, Compiler: a.program(*compiler), Archiver: a.program(*archiver)})
	}
}

// program resolves a path, and leaves a bare name to be looked up on PATH.
func (a *action) program(name string) string {
	if strings.Contains(name, "/") {
		return a.resolve(name)
	}
	return name
}

// compile is PpyCompile without optimisation: it turns one target's IR into an object.
func compile(a *action) func() error {
	irFile, output := a.path("ir"), a.path("output")
	main := a.mainModule()
	return a.withTools(func(tools cc.Toolchain) error {
		code, err := os.ReadFile(*irFile)
		if err != nil {
			return err
		}
		text, err := driver.UnoptimisedC(code, main())
		if err != nil {
			return err
		}
		return tools.Compile(a.ctx, driver.EmittedUnit(stem(*output), text, false), *output)
	})
}

// optimize is PpyOptimize: it turns all the IR of a binary into C, a shard for each output.
func optimize(a *action) func() error {
	irFiles, bundle, outputs := a.paths("ir"), a.path("library-ir"), a.paths("output")
	main := a.mainModule()
	return func() (err error) {
		targets := make([]driver.IR, len(*irFiles))
		for i, file := range *irFiles {
			if targets[i], err = os.ReadFile(file); err != nil {
				return err
			}
		}
		library, err := openBundle(*bundle)
		if err != nil {
			return err
		}
		shards, err := driver.OptimisedC(targets, main(), library, len(*outputs))
		if err != nil {
			return err
		}
		for i, output := range *outputs {
			if err := write(output, shards[i]); err != nil {
				return err
			}
		}
		return nil
	}
}

// compileC is PpyCompile for a shard of an optimised program.
func compileC(a *action) func() error {
	shard, output := a.path("source"), a.path("output")
	return a.withTools(func(tools cc.Toolchain) error {
		text, err := os.ReadFile(*shard)
		if err != nil {
			return err
		}
		return tools.Compile(a.ctx, driver.EmittedUnit(stem(*output), text, true), *output)
	})
}

// link is PpyLink.
func link(a *action) func() error {
	objects, archives, libc, output := a.paths("object"), a.paths("archive"), a.path("libc"), a.path("output")
	shared := a.flags.Bool("shared", false, "")
	return a.withTools(func(tools cc.Toolchain) error {
		return tools.Link(a.ctx, cc.LinkInputs{Objects: *objects, Archives: *archives, Libc: *libc, Shared: *shared, Rename: driver.SourceName}, *output)
	})
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
