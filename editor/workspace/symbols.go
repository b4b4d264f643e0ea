package workspace

import (
	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
)

// Kind says what a name stands for.
type Kind uint8

// The kinds of name.
const (
	Variable Kind = iota
	Field
	Function
	Method
	Class
	Module
	Keyword
)

// Symbol is something that a file defines.
type Symbol struct {
	Name        string
	Kind        Kind
	Span, Whole source.Span // of its name, and of its statement
	Children    []Symbol
}

func symbolsOfFile(file *source.File) []Symbol {
	tree, _ := syntax.Parse(file)
	return SymbolsOf(tree)
}

// SymbolsOf returns the functions and classes of a module, and the variables outside its functions.
func SymbolsOf(tree *syntax.Module) []Symbol { return symbolsIn(tree.Body, Module) }

func symbolsIn(body []syntax.Stmt, owner Kind) (symbols []Symbol) {
	function, variable := Function, Variable
	if owner == Class {
		function, variable = Method, Field
	}
	seen := map[string]bool{}
	var add func(statement syntax.Stmt, target syntax.Expr, kind Kind, children []Symbol)
	add = func(statement syntax.Stmt, target syntax.Expr, kind Kind, children []Symbol) {
		elements, _ := binding.Elements(target)
		for _, element := range elements {
			add(statement, element, kind, nil)
		}
		if name, ok := target.(*syntax.Name); ok && name.Text != "" && (kind != variable || owner != Function && !seen[name.Text]) {
			seen[name.Text] = true
			symbols = append(symbols, Symbol{name.Text, kind, name.Span, statement.Range(), children})
		}
	}
	binding.WalkStatements(body, func(statement syntax.Stmt) bool {
		switch s := statement.(type) {
		case *syntax.FunctionDef:
			add(s, s.Name, function, symbolsIn(s.Body, Function))
			return false
		case *syntax.ClassDef:
			add(s, s.Name, Class, symbolsIn(s.Body, Class))
			return false
		case *syntax.TypeAlias:
			add(s, s.Name, Class, nil)
		case *syntax.AnnAssign:
			add(s, s.Target, variable, nil)
		case *syntax.Assign:
			for _, target := range s.Targets {
				add(s, target, variable, nil)
			}
		}
		return true
	})
	return symbols
}
