// Package diag describes what is wrong with a program as values, and renders them apart.
package diag

import "rules_ppy/compiler/source"

// Code names a kind of mistake, such as "E1301". Codes that start with W are warnings.
type Code string

// IsError reports whether the code fails a build.
func (c Code) IsError() bool { return c[0] == 'E' }

// Diagnostic is one mistake at one place.
type Diagnostic struct {
	File    *source.File
	Span    source.Span
	Code    Code
	Message string
	Notes   []string // further facts, such as why an overload did not match
	Help    string   // the fix, where there is one
}
