package opt_test

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/opt"
)

// load lowers a program, and the modules of the library that it needs.
func load(t testing.TB, path string) []*ir.Module {
	t.Helper()
	checked, err := frontend.CheckProgram([]string{path}, frontend.Options{})
	if err != nil || checked.HasErrors() {
		t.Fatal(err, checked.Diagnostics)
	}
	code, _ := driver.Lower(checked.Modules, driver.LowerOptions{})
	modules, err := ir.Unmarshal(code)
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for i := 0; i < len(modules); i++ {
		for _, name := range append([]string{"builtins"}, modules[i].Imports...) {
			if seen[name] {
				continue
			}
			code, err := driver.LowerLibraryModule(name)
			if err != nil {
				t.Fatal(err)
			}
			library, err := ir.Unmarshal(code)
			if err != nil {
				t.Fatal(err)
			}
			modules, seen[name] = append(modules, library...), true
		}
	}
	return modules
}

func TestTypedLoopsAreNeitherGenericNorAllocating(t *testing.T) {
	const path = "testdata/typed_loops.ppy"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	modules := load(t, path)
	program := opt.NewProgram(modules)
	for _, match := range regexp.MustCompile(`(?m)^def (\w+)\(.*?(?:  # (.*))?$`).FindAllStringSubmatch(string(text), -1) {
		t.Run(match[1], func(t *testing.T) {
			// A generator's body comes after the function that starts it.
			var source *ir.Func
			for _, f := range modules[0].Funcs {
				if f.QualifiedName == match[1] {
					source = f
				}
			}
			optimised := program.Optimised(source)
			values, found := opt.HotLoopValues(optimised), map[string]bool{}
			for _, v := range values {
				isGeneric := v.Op.Effect == ir.Calls && v.Op != ir.Yield && !v.Op.Native
				if isGeneric || v.Op.Effect == ir.Allocates && !v.Op.Native {
					found[v.Op.Name] = true
				}
			}
			if got := strings.Join(slices.Sorted(maps.Keys(found)), " "); got != match[2] || len(values) == 0 {
				t.Errorf("its loops have %q among %d operations, want %q\n%s", got, len(values), match[2], optimised)
			}
		})
	}
}

func TestRecursionIsNotUnfolded(t *testing.T) {
	modules := load(t, "testdata/recursion.ppy")
	program := opt.NewProgram(modules)
	for _, f := range modules[0].Funcs {
		if size := program.Optimised(f).Size(); size > 20*f.Size() {
			t.Errorf("%s grew from %d values to %d", f.Symbol, f.Size(), size)
		}
	}
}

func TestOnlyLoopsThroughObjectsFetchAhead(t *testing.T) {
	modules := load(t, "testdata/items_in_turn.ppy")
	program := opt.NewProgram(modules)
	want := map[string]bool{"ahead_by_iterating": true, "ahead_by_index": true, "over_numbers": false, "in_strides": false}
	got := map[string]bool{}
	for _, f := range modules[0].Funcs {
		if _, isTested := want[f.QualifiedName]; isTested {
			got[f.QualifiedName] = slices.ContainsFunc(opt.HotLoopValues(program.Optimised(f)), func(v *ir.Value) bool {
				return v.Op == ir.ListItem && v.Int == 1
			})
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
