package check

import (
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
)

// Unit is a parsed and bound module. No check changes it, so concurrent ones may share it.
type Unit struct {
	Name      string
	IsPackage bool
	IsStub    bool // a .pyi file
	Library   bool // part of the standard library
	Foreign   bool // an embedded interpreter runs it, so only its annotations count
	File      *source.File
	*binding.Module
}

// Origin returns the absolute name of the module that a from statement imports from, or "" if
// its dots lead out of the top package.
func (u *Unit) Origin(statement *syntax.ImportFrom) string {
	if statement.Level == 0 {
		return statement.Module.Text
	}
	parts := strings.Split(u.Name, ".")
	keep := len(parts) - statement.Level
	if u.IsPackage {
		keep++
	}
	if keep <= 0 {
		return ""
	}
	return strings.TrimSuffix(strings.Join(parts[:keep], ".")+"."+statement.Module.Text, ".")
}
