package driver

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/interpreter"
)

// Check checks files and folders, each under the settings of its project.
func Check(paths []string, options frontend.Options) ([]diag.Diagnostic, error) {
	options.DiagnosticsOnly = true
	projects := map[Settings][]string{}
	for _, path := range paths {
		settings, err := FindSettings(path)
		if err != nil {
			return nil, err
		}
		projects[settings] = append(projects[settings], path)
	}
	var diagnostics []diag.Diagnostic
	for settings, paths := range projects {
		result, err := frontend.CheckProgram(paths, settings.Apply(options))
		if err != nil {
			return nil, err
		}
		diagnostics = append(diagnostics, result.Diagnostics...)
	}
	return diagnostics, nil
}

// Program is the IR of an entry file and of the modules that it imports, the library's aside.
type Program struct {
	Main string
	IR   IR

	Hosted      []frontend.HostedImport
	Interpreter *interpreter.Interpreter // set if there are any, unless it was not found
	Stub        []byte                   // the .pyi of an extension

	interpreterError error
	importsFrom      string // the folder in which a computed import looks first
}

// LoadProgram checks and lowers the program that starts at a file, and prints the diagnostics to w.
func LoadProgram(w io.Writer, file string, options frontend.Options) (*Program, error) {
	return LoadProgramWith(w, file, options, LowerOptions{})
}

// LoadProgramWith is LoadProgram with options for the lowering.
func LoadProgramWith(w io.Writer, file string, options frontend.Options, lowering LowerOptions) (*Program, error) {
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder: name the file that starts the program", file)
	}
	settings, err := FindSettings(file)
	if err != nil {
		return nil, err
	}
	result, err := frontend.CheckProgram([]string{file}, settings.Apply(options))
	if err != nil {
		return nil, err
	}
	code, err := LowerResult(w, result, lowering)
	if err != nil {
		return nil, err
	}
	main := slices.IndexFunc(result.Modules, func(m *frontend.Module) bool {
		return filepath.Clean(m.File.Path) == filepath.Clean(file)
	})
	if main < 0 {
		return nil, asFault(fmt.Errorf("the check of %s gave no module for it", file))
	}
	program := &Program{Main: result.Modules[main].Name, IR: code, Hosted: hostedImports(result.Modules), Interpreter: result.Interpreter}
	if lowering.Extension {
		program.Main, program.Stub = ExtensionMain(program.Main), Stub(result.Modules[main])
		return program, checkExtensionName(result.Modules[main].Name)
	}
	return program, program.findDynamicCode(result.Modules, file, options.Python)
}

// LowerResult lowers what a check accepted, and prints the diagnostics of both stages to w.
func LowerResult(w io.Writer, result *frontend.Result, options LowerOptions) (IR, error) {
	if result.HasErrors() {
		return nil, Report(w, result.Diagnostics)
	}
	code, diagnostics := Lower(result.Modules, options)
	return code, Report(w, append(diagnostics, result.Diagnostics...))
}
