package driver

import "testing"

// Bazel compiles the whole library, so one module that does not would fail every build.
func TestEveryLibraryModuleCompiles(t *testing.T) {
	modules, err := LibraryModules()
	if err != nil || len(modules) == 0 {
		t.Fatalf("%d modules, %v", len(modules), err)
	}
	library := map[string]IR{}
	for _, module := range modules {
		if library[module.Name], err = LowerLibraryModule(module.Name); err != nil {
			t.Fatal(err)
		}
	}
	for name, code := range library {
		imports, err := code.Imports()
		if err != nil {
			t.Fatal(err)
		}
		for _, imported := range imports[name] {
			if library[imported] == nil {
				t.Errorf("%s imports %s, which the library lacks", name, imported)
			}
		}
	}
}
