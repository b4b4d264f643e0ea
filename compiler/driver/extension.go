package driver

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"rules_ppy/compiler/emitc"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/interpreter"
	"rules_ppy/compiler/stub"
)

// ExtensionMain returns what, as the main module of UnoptimisedC or OptimisedC, makes CPython's import run a module.
// The module must have been lowered with LowerOptions.Extension.
func ExtensionMain(module string) string { return emitc.ExtensionPrefix + module }

// Stub returns the .pyi of an extension.
func Stub(module *frontend.Module) []byte { return stub.Text(module) }

// IsExtension reports whether the program is a module for CPython to import.
func (p *Program) IsExtension() bool { return strings.HasPrefix(p.Main, emitc.ExtensionPrefix) }

var importableName = regexp.MustCompile(`(?:^|[.:])([A-Za-z_]\w*)$`)

func checkExtensionName(module string) error {
	if !importableName.MatchString(module) {
		return fmt.Errorf("%q cannot be an extension: its name must be an identifier in ASCII", module)
	}
	return nil
}

// WriteStub writes an extension's .pyi beside the file that it is to be built as, unless CPython could not import that.
func (p *Program) WriteStub(output, platform string) error {
	if err := interpreter.CheckPlatform(platform); err != nil {
		return err
	}
	name := importableName.FindStringSubmatch(p.Main)[1]
	if base := filepath.Base(output); !strings.HasPrefix(base, name+".") || filepath.Ext(base) != ".so" {
		return fmt.Errorf("-o %s: CPython finds the module %s only in a file named %[2]s.so", output, name)
	}
	return os.WriteFile(filepath.Join(filepath.Dir(output), name+".pyi"), p.Stub, 0o644)
}
