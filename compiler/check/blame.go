package check

import (
	"fmt"
	"slices"
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// callSite is a call that made a function be checked for its argument types.
type callSite struct {
	module *Module
	node   syntax.Node
	callee string
	inside *syntax.FunctionDef // the def around it, if that too is checked for a call
	outer  *callSite           // and that call
}

// blameCaller turns a mistake in a specialised body into one of the first call that led there.
func (c *Checker) blameCaller(found mistake) *mistake {
	f := c.frame
	for f.args == nil && f.function.outer.function != nil {
		f = f.function.outer
	}
	if found.fallback == diag.PossibleNone || c.module.isBlamed(found.Span) {
		return nil
	}
	// A missing operator or attribute is blamed in a branch too. For the rest, and where a global
	// may be the cause, the call must be sure to get there.
	needed := unconditional
	switch found.Code {
	case diag.BadOperands, diag.UnknownAttribute:
		if len(f.args) <= len(f.function.def.Params) {
			needed = conditional
		}
	case diag.TypeMismatch, diag.BadArguments, diag.BadReturn, diag.UnknownSignature:
	default:
		return nil
	}
	site := c.frame.caller
	for def, at := c.frame.function.def, found.Span; ; def, at, site = site.inside, site.node.Range(), site.outer {
		if site.node == nil && site.outer == nil || exposureOf(def, at) < needed {
			return nil
		}
		if site.outer == nil {
			break
		}
	}
	if c.dependsOnValue(c.gate) || site.module.isBlamed(site.node.Range()) {
		return nil
	}
	line, column := found.File.Position(found.Span.Start)
	blamed := mistake{diag.New(site.module.File, site.node.Range(), diag.TypeMismatch,
		"the body of `%s` does not accept these arguments", site.callee), diag.LeftToRunTime}
	blamed.Notes = []string{fmt.Sprintf("%s:%d:%d: %s", found.File.Path, line, column, found.Message), "in " + f.describe()}
	site.module.mistakes = append(site.module.mistakes, blamed)
	return nil
}

func (m *Module) isBlamed(span source.Span) bool {
	return slices.ContainsFunc(m.mistakes, func(other mistake) bool { return other.Span == span })
}

// exposure says how sure a call is to fail if one place in its body does.
type exposure uint8

const (
	handled       exposure = iota // a try statement may expect it to
	conditional                   // a test decides whether it runs
	unconditional                 // only an empty loop could skip it
)

func exposureOf(def *syntax.FunctionDef, at source.Span) exposure {
	result := unconditional
	holds := func(node syntax.Node) bool { return contains(node.Range(), at) }
	syntax.Inspect(def, func(node syntax.Node) bool {
		skips := false
		switch n := node.(type) {
		case *syntax.Try:
			if len(n.Handlers) > 0 && slices.ContainsFunc(n.Body, func(s syntax.Stmt) bool { return holds(s) }) {
				result = handled
			}
		case *syntax.If:
			skips = holds(n) && !holds(n.Test)
		case *syntax.While:
			skips = holds(n) && !holds(n.Test)
		case *syntax.IfExp:
			skips = holds(n) && !holds(n.Test)
		case *syntax.BoolOp:
			skips = holds(n) && !holds(n.Values[0])
		case *syntax.Comprehension:
			skips = holds(n) && slices.ContainsFunc(n.Clauses, func(clause *syntax.ForClause) bool { return len(clause.Ifs) > 0 })
		case *syntax.Match, *syntax.ExceptHandler, *syntax.Lambda:
			skips = holds(n)
		case *syntax.Return, *syntax.Raise, *syntax.Break, *syntax.Continue:
			skips = n.Range().End <= at.Start
		}
		if skips {
			result = min(result, conditional)
		}
		return node.Range().Start <= at.Start
	})
	return result
}

// dependsOnValue reports whether a test of a parameter's value, which its type cannot decide,
// stands before a gate. The call at hand may never get there.
func (c *Checker) dependsOnValue(gate binding.Gate) bool {
	graph := c.frame.graph
	for ; gate > 0; gate = graph.Conditions[gate].Previous {
		b := &graph.Bindings[graph.Conditions[gate].Key]
		if b.Kind == binding.MatchOutcome {
			if _, ofValue := b.Node.(*syntax.MatchValue); ofValue {
				return true
			}
		}
		name, ok := b.Subject.(*syntax.Name)
		if b.Kind != binding.Narrow || !ok || len(c.symbolOf(name).Bindings) == 0 {
			continue
		}
		_, isParam := c.symbolOf(name).Bindings[0].(*syntax.Param)
		comparison, compares := b.Node.(*syntax.Compare)
		if _, isNumber := c.numberRank(c.from(graph.Conditions[gate].Key)); isParam && isNumber && (b.Node == syntax.Node(name) || compares && !isIdentityTest(comparison)) {
			return true
		}
	}
	return false
}

// describe writes a function's name with the argument types that the frame is for.
func (f *frame) describe() string {
	var parts []string
	for i, param := range f.function.def.Params {
		if f.args != nil && f.args[i] != nil {
			parts = append(parts, param.Name.Text+": "+types.Format(f.args[i]))
		} else {
			parts = append(parts, param.Name.Text)
		}
	}
	text := "`" + f.function.def.Name.Text + "(" + strings.Join(parts, ", ") + ")`"
	for i, t := range f.args[min(len(parts), len(f.args)):] {
		if t != nil {
			text += describe(", where `%s` is %s", f.module.EffectsOf(f.function.def).Uses[i].Name, t)
		}
	}
	return text
}
