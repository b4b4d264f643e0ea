// Package emitc writes IR, with its references counted, as C.
//
// The C includes only the runtime's header. Users' names and text reach it only as escaped
// literals and mangled symbols. Modules refer to each other by symbol, so any split of a program
// into units links.
package emitc

import (
	"bytes"
	"fmt"
	"strings"

	"rules_ppy/compiler/ir"
)

// Program is what the units of one build share.
type Program struct {
	Optimised bool
	// ClassNumbers counts from zero the classes whose ids are constants.
	ClassNumbers map[string]int

	globals   map[string]int
	funcs     map[string]*ir.Func
	inLibrary map[string]bool
}

// NewProgram indexes the modules whose globals and functions emitted code may name.
func NewProgram(modules []*ir.Module) *Program {
	p := &Program{globals: map[string]int{}, funcs: map[string]*ir.Func{}, inLibrary: map[string]bool{}}
	for _, m := range modules {
		p.inLibrary[m.Name] = m.Library
		for i, global := range m.Globals {
			p.globals[ir.Qualify(m.Name, global.Name)] = i
		}
		p.Add(m.Funcs...)
	}
	return p
}

// Add lets emitted code name more functions.
func (p *Program) Add(funcs ...*ir.Func) {
	for _, f := range funcs {
		p.funcs[f.Symbol] = f
	}
}

// unit is one C file being written.
type unit struct {
	*Program
	declarations, code bytes.Buffer
	declared           map[string]bool
	constants          map[*ir.Constant]string
	locations          map[ir.Site]string
}

// Unit returns a C file that defines the data of some modules and the code of some functions.
func (p *Program) Unit(modules []*ir.Module, funcs []*ir.Func) []byte {
	u := p.newUnit()
	for _, m := range modules {
		u.module(m)
	}
	for _, m := range modules {
		u.namespacePackages(m)
	}
	for _, f := range funcs {
		u.function(f)
	}
	return append(u.declarations.Bytes(), u.code.Bytes()...)
}

// Trimmed returns a C file whose modules take the place of the library's. Each has a body and no other function.
func (p *Program) Trimmed(modules []*ir.Module) []byte {
	u := p.newUnit()
	for _, m := range modules {
		body := m.Funcs[0]
		body.Symbol += "#trimmed"
		p.Add(body)
		u.moduleObject(m, "")
		u.function(body)
	}
	return append(u.declarations.Bytes(), u.code.Bytes()...)
}

func (p *Program) newUnit() *unit {
	u := &unit{Program: p, declared: map[string]bool{}, constants: map[*ir.Constant]string{}, locations: map[ir.Site]string{}}
	u.declarations.WriteString("#include \"ppy.h\"\n")
	return u
}

// Entry returns the C function main, which runs a module. It may follow a unit or stand alone.
func Entry(module string, numberedClasses int) []byte {
	if name, ok := strings.CutPrefix(module, ExtensionPrefix); ok {
		return extensionEntry(name, numberedClasses)
	}
	return fmt.Appendf(nil, `#include "ppy.h"
extern ppy_module ppy_module_%[1]s;
int main(int argc, char **argv) { return ppy_main(argc, argv, &ppy_module_%[1]s, %d); }
`, mangle(module), numberedClasses)
}

// declare writes a declaration of a symbol the first time that it is used.
func (u *unit) declare(symbol, format string, args ...any) string {
	if !u.declared[symbol] {
		u.declared[symbol] = true
		fmt.Fprintf(&u.declarations, strings.ReplaceAll(format, "@", symbol)+"\n", args...)
	}
	return symbol
}

func (u *unit) printf(format string, args ...any) { fmt.Fprintf(&u.code, format, args...) }

// quote returns a C string literal of the bytes.
func quote(text string) string {
	var literal strings.Builder
	literal.WriteByte('"')
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?' {
			fmt.Fprintf(&literal, "\\%03o", c)
		} else {
			literal.WriteByte(c)
		}
	}
	literal.WriteByte('"')
	return literal.String()
}
