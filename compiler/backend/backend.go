// Package backend takes IR to C, by way of the optimiser or not.
//
// The library is always optimised, a module at a time, with no knowledge of its users. Users'
// code is either compiled a target at a time as it stands, or optimised as a whole with the
// library in view. Both link against the same objects of the library.
package backend

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"slices"

	"rules_ppy/compiler/emitc"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/opt"
	"rules_ppy/compiler/reach"
)

// Loader gives the IR of a module of the library.
type Loader func(module string) (*ir.Module, error)

// Unoptimised returns the C of one target's modules. It changes them.
func Unoptimised(modules []*ir.Module) (text []byte, err error) {
	defer catch(&err)
	var funcs []*ir.Func
	for _, m := range modules {
		for _, f := range m.Funcs {
			funcs = append(funcs, opt.Unoptimised(f))
		}
	}
	return emitc.NewProgram(modules).Unit(modules, funcs), nil
}

// SeparateMain adds a copy of the main module to run as the program, if the module is also imported.
// An import then runs it a second time, with other globals, as on CPython.
func SeparateMain(modules []*ir.Module, mainModule string) ([]*ir.Module, string, error) {
	const copyName = "<main>"
	main := slices.IndexFunc(modules, func(m *ir.Module) bool { return m.Name == mainModule })
	if main < 0 || mainModule == "__main__" || !slices.ContainsFunc(modules, func(m *ir.Module) bool { return m.ImportsModule(mainModule) }) {
		return modules, mainModule, nil
	}
	twin, err := modules[main].Renamed(copyName)
	return append(slices.Clip(modules), twin), copyName, err
}

// Entry returns the C that starts an unoptimised program.
func Entry(mainModule string) []byte { return emitc.Entry(mainModule, 0) }

// Library returns the C of one module of the library.
func Library(module string, load Loader) (text []byte, err error) {
	defer catch(&err)
	m, err := load(module)
	if err != nil {
		return nil, err
	}
	own := []*ir.Module{m}
	o, err := optimise(own, load, false)
	if err != nil {
		return nil, err
	}
	return o.emitter.Unit(own, o.funcs), nil
}

// Program returns the C of a binary, in that many files, at least two. The last holds the library's
// modules, trimmed to what the users' modules reach.
func Program(modules []*ir.Module, mainModule string, load Loader, runtime reach.Runtime, shards int) (texts [][]byte, err error) {
	defer catch(&err)
	if modules, mainModule, err = SeparateMain(modules, mainModule); err != nil {
		return nil, err
	}
	modules = slices.SortedFunc(slices.Values(modules), byName)
	o, err := optimise(modules, load, false)
	if err != nil {
		return nil, err
	}
	for i, share := range distribute(o.funcs, shards-1) {
		if i == 0 {
			texts = append(texts, append(o.emitter.Unit(modules, share), emitc.Entry(mainModule, len(o.emitter.ClassNumbers))...))
		} else {
			texts = append(texts, o.emitter.Unit(nil, share))
		}
	}
	library := reach.Trim(o.all, o.optimiser, runtime)
	for _, m := range library {
		o.optimiser.Compact(m.Funcs[0])
	}
	return append(texts, o.emitter.Trimmed(library)), nil
}

// Explain returns what stays slow in the users' modules, a line each.
func Explain(modules []*ir.Module, load Loader) (lines []string, err error) {
	defer catch(&err)
	o, err := optimise(slices.SortedFunc(slices.Values(modules), byName), load, true)
	if err != nil {
		return nil, err
	}
	for _, remark := range o.optimiser.Remarks() {
		lines = append(lines, remark.String())
	}
	return lines, nil
}

func byName(a, b *ir.Module) int { return cmp.Compare(a.Name, b.Name) }

// optimised is the functions of some modules in their final form.
type optimised struct {
	funcs     []*ir.Func
	all       []*ir.Module // with the library modules that they need
	optimiser *opt.Program
	emitter   *emitc.Program
}

func optimise(modules []*ir.Module, load Loader, explaining bool) (*optimised, error) {
	all, err := withImports(modules, load)
	if err != nil {
		return nil, err
	}
	o := &optimised{all: all, optimiser: opt.NewProgram(all), emitter: emitc.NewProgram(all)}
	o.optimiser.Explaining = explaining
	o.funcs = o.optimiser.All(modules)
	o.emitter.Add(o.funcs...)
	o.emitter.Optimised, o.emitter.ClassNumbers = true, o.optimiser.ClassNumbers
	return o, nil
}

// withImports adds the modules of the library that some modules need.
func withImports(modules []*ir.Module, load Loader) ([]*ir.Module, error) {
	all, seen := slices.Clone(modules), map[string]bool{}
	for _, m := range modules {
		seen[m.Name] = true
		for i, c := range m.Name { // a user's package may have no module
			if c == '.' && !m.Library {
				seen[m.Name[:i]] = true
			}
		}
	}
	for i := 0; i < len(all); i++ {
		for _, name := range append([]string{"builtins"}, all[i].Imports...) {
			if seen[name] {
				continue
			}
			m, err := load(name)
			if err != nil {
				return nil, fmt.Errorf("%s imports %s: %w", all[i].Name, name, err)
			}
			all, seen[name] = append(all, m), true
		}
	}
	return slices.SortedFunc(slices.Values(all), byName), nil
}

// distribute splits functions into shares that take the C compiler about equally long.
func distribute(funcs []*ir.Func, count int) [][]*ir.Func {
	sizes := map[*ir.Func]int{}
	for _, f := range funcs {
		sizes[f] = f.Size()
	}
	slices.SortStableFunc(funcs, func(a, b *ir.Func) int { return sizes[b] - sizes[a] })
	shares, loads := make([][]*ir.Func, count), make([]int, count)
	for _, f := range funcs {
		lightest := slices.Index(loads, slices.Min(loads))
		shares[lightest], loads[lightest] = append(shares[lightest], f), loads[lightest]+sizes[f]
	}
	return shares
}

func catch(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("%v\n%s", fault, debug.Stack())
	}
}
