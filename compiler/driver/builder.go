package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"rules_ppy/compiler/buildcache"
	"rules_ppy/compiler/cc"
	"rules_ppy/compiler/frontend"
)

const cacheLimit = 1 << 30

// BuildOptions says how a program is built.
type BuildOptions struct {
	Platform  string
	Optimise  bool
	Checked   bool   // for tests: with leak and use-after-free checks, and C that compiles quickly
	Sanitised bool   // for tests: emitted C traps undefined behaviour
	EmitC     string // a folder that gets a copy of the emitted C
}

// Builder turns programs into executables, through a cache.
//
// IR and C are cached by the hash of this executable. Objects are cached by the hash of their C,
// so a new compiler or library recompiles only what really changed.
type Builder struct {
	options BuildOptions
	cache   *buildcache.Cache
	tools   cc.Toolchain
	slots   chan struct{} // one for each running C compiler

	toolsKey, selfKey buildcache.Key

	started, finished atomic.Int32 // jobs
}

// Progress says how far a build has come. It may be called while one runs.
func (b *Builder) Progress() string {
	if finished, started := b.finished.Load(), b.started.Load(); finished < started {
		return fmt.Sprintf("compiling: %d of %d steps done", finished, started)
	}
	return "linking"
}

// NewBuilder finds the C compiler and opens the cache.
func NewBuilder(ctx context.Context, options BuildOptions) (*Builder, error) {
	b := &Builder{options: options, slots: make(chan struct{}, runtime.GOMAXPROCS(0))}
	platform, err := cc.LookupPlatform(options.Platform)
	if err != nil {
		return nil, err
	}
	if b.cache, err = buildcache.OpenDefault(); err != nil {
		return nil, err
	}
	if b.tools, b.toolsKey, err = findTools(ctx, b.cache, platform); err != nil {
		return nil, err
	}
	if b.selfKey, err = selfKey(); err != nil {
		return nil, err
	}
	if options.EmitC != "" {
		err = os.MkdirAll(options.EmitC, 0o755)
	}
	return b, errors.Join(err, b.cache.Trim(cacheLimit))
}

// Build writes the executable of a program.
func (b *Builder) Build(ctx context.Context, program *Program, output string) error {
	inputs, err := b.compileAll(ctx, program)
	if err != nil {
		return err
	}
	inputs.Rename, inputs.Shared = SourceName, program.IsExtension()
	return b.tools.Link(ctx, inputs, output)
}

// Executable returns the path of a program's executable in the cache.
func (b *Builder) Executable(ctx context.Context, program *Program) (string, error) {
	key := buildcache.NewKey(b.selfKey, b.toolsKey, buildcache.NewKey(program.IR),
		buildcache.NewKey(fmt.Sprint(program.Main, program.embedded(), b.options)))
	return b.cache.Path(key, "program", func(path string) error { return b.Build(ctx, program, path) })
}

// compileAll compiles a program, the library modules that it needs and the runtime, all at once.
func (b *Builder) compileAll(ctx context.Context, program *Program) (inputs cc.LinkInputs, err error) {
	runtimeFiles, err := RuntimeFiles()
	if err != nil {
		return inputs, err
	}
	// A failure lets the other jobs finish, as their results serve the next build.
	var jobs errgroup.Group
	start := func(job func() error) {
		b.started.Add(1)
		jobs.Go(func() error { defer b.finished.Add(1); return Guard(job) })
	}
	var mutex sync.Mutex
	objects := map[string]string{} // by their place in the link, where the program comes first
	compile := func(place string, unit cc.Unit) error {
		object, err := b.object(ctx, unit)
		mutex.Lock()
		defer mutex.Unlock()
		objects[place+unit.Name] = object
		return err
	}

	start(func() error {
		units, err := b.programUnits(program)
		if embedded := program.embedded(); embedded != nil {
			units = append(units, embedded.Unit())
		}
		for _, unit := range units {
			start(func() error { return compile("1", unit) })
		}
		return err
	})
	start(func() error {
		return b.eachLibraryModule(program, func(module string) {
			start(func() error {
				unit, err := b.libraryUnit(module)
				if err != nil {
					return err
				}
				return compile("2", unit)
			})
		})
	})
	for _, file := range runtimeFiles {
		start(func() error {
			unit, err := RuntimeUnit(file.Name)
			if err != nil {
				return err
			}
			return compile("3", unit)
		})
	}
	start(func() (err error) {
		inputs.Libc, err = b.cache.Path(b.toolsKey, "libc", func(folder string) error {
			if err := os.Mkdir(folder, 0o755); err != nil {
				return err
			}
			return b.tools.BuildLibc(ctx, folder)
		})
		return err
	})
	err = jobs.Wait()
	for _, place := range slices.Sorted(maps.Keys(objects)) {
		inputs.Objects = append(inputs.Objects, objects[place])
	}
	return inputs, err
}

func (b *Builder) programUnits(program *Program) ([]cc.Unit, error) {
	if !b.options.Optimise {
		text, err := UnoptimisedC(program.IR, program.Main)
		if err != nil {
			return nil, err
		}
		return []cc.Unit{EmittedUnit("program", text, false)}, nil
	}
	const irPerShard, mostShards = 256 << 10, 32
	texts, err := OptimisedC([]IR{program.IR}, program.Main, b.libraryIR, min(3+len(program.IR)/irPerShard, mostShards))
	var units []cc.Unit
	for i, text := range texts {
		units = append(units, EmittedUnit(fmt.Sprint("program-", i), text, !b.options.Checked))
	}
	return units, err
}

// eachLibraryModule visits the library modules that a program imports, directly or not.
func (b *Builder) eachLibraryModule(program *Program, visit func(module string)) error {
	own, err := program.IR.Imports()
	if err != nil {
		return err
	}
	wanted := append(slices.Concat(slices.Collect(maps.Values(own))...), "builtins")
	seen := map[string]bool{}
	for ; len(wanted) > 0; wanted = wanted[1:] {
		module := wanted[0]
		if _, isOwn := own[module]; isOwn || seen[module] || !frontend.IsLibraryModule(module) {
			continue
		}
		seen[module] = true
		visit(module)
		imports, err := b.cache.Bytes(b.selfKey, module+".imports", func() ([]byte, error) {
			code, err := b.libraryIR(module)
			if err != nil {
				return nil, err
			}
			imports, err := code.Imports()
			return []byte(strings.Join(imports[module], "\n")), err
		})
		if err != nil {
			return err
		}
		wanted = append(wanted, strings.Fields(string(imports))...)
	}
	return nil
}

func (b *Builder) libraryIR(module string) (IR, error) {
	return b.cache.Bytes(b.selfKey, module+".ppyir", func() ([]byte, error) { return LowerLibraryModule(module) })
}

func (b *Builder) libraryUnit(module string) (cc.Unit, error) {
	text, err := b.cache.Bytes(b.selfKey, module+".c", func() ([]byte, error) { return LibraryC(module, b.libraryIR) })
	return EmittedUnit(module, text, !b.options.Checked), err
}

func (b *Builder) object(ctx context.Context, unit cc.Unit) (string, error) {
	unit.Checked, unit.Sanitised = b.options.Checked, b.options.Sanitised
	if b.options.EmitC != "" && !unit.UsesLibc {
		if err := os.WriteFile(filepath.Join(b.options.EmitC, unit.Name), unit.Text, 0o644); err != nil {
			return "", err
		}
	}
	key := buildcache.NewKey(b.toolsKey, headersKey(unit.Text), buildcache.NewKey(unit.Flags()...), buildcache.NewKey(unit.Text))
	return b.cache.Path(key, unit.Name+".o", func(path string) error {
		b.slots <- struct{}{}
		defer func() { <-b.slots }()
		return b.tools.Compile(ctx, unit, path)
	})
}
