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
	frame *frame
	node  syntax.Node
}

// bodyFault is a mistake in a body that is checked for the argument types of some calls.
type bodyFault struct {
	diag.Diagnostic
	frame *frame
	needs exposure // of each call on the way there
}

// noteCaller keeps a call that leads to a frame in this round.
func (c *Checker) noteCaller(f *frame, site callSite) {
	if f.called != c.round {
		f.called, f.callers = c.round, nil
	}
	if site.node != nil && !c.muted {
		f.callers = append(f.callers, site)
	}
}

// noteFault keeps a mistake in a specialised body, if the calls that lead there are to blame.
func (c *Checker) noteFault(found mistake) {
	// A missing operator or attribute is blamed in a branch too. For the rest, and where a global
	// may be the cause, the call must be sure to get there.
	f, needs := c.frame, unconditional
	switch {
	case found.Code == diag.BadOperands || found.Code == diag.UnknownAttribute:
		if len(f.args) <= len(f.function.def.Params) {
			needs = conditional
		}
	case found.Code != diag.BadArguments && found.Code != diag.UnknownSignature && !c.hopeless:
		return
	}
	if !c.symbolic && !c.dependsOnValue(c.gate) {
		c.faults = append(c.faults, bodyFault{found.Diagnostic, f, needs})
	}
}

// mismatchf is errorf for a value that does not fit. Hopeless says that no duck typing could save it.
func (c *Checker) mismatchf(hopeless bool, at syntax.Node, code diag.Code, format string, args ...any) *mistake {
	c.hopeless = hopeless
	found := c.errorf(at, code, format, args...)
	c.hopeless = false
	return found
}

// isHopeless reports whether a value that does not fit a type has nothing in common with it.
func (c *Checker) isHopeless(got, want types.Type) bool {
	return len(types.Members(got)) == 1 && !slices.ContainsFunc(types.Members(want), func(one types.Type) bool {
		instance, ok := one.(*types.Instance)
		if signature, isCallable := one.(*types.Callable); isCallable {
			return signature.Def != nil || c.asCallee(got) != nil
		}
		lacks := ok && (instance.Class.Is(types.Protocol) || c.isStructural(instance.Class)) &&
			slices.ContainsFunc(c.protocolMembers(instance.Class), func(name string) bool { return c.member(got, name) == nil })
		return one != types.None && !lacks && !c.clashes(got, one)
	})
}

// blameCallers turns the mistakes in specialised bodies into mistakes of the calls that lead there.
func (c *Checker) blameCallers() {
	type place struct {
		file *source.File
		span source.Span
	}
	blamed, listed := map[place]bool{}, map[*Module]bool{}
	isBlamed := func(m *Module, span source.Span) bool {
		if !listed[m] {
			listed[m] = true
			for _, own := range m.mistakes {
				blamed[place{m.File, own.Span}] = true
			}
		}
		return blamed[place{m.File, span}]
	}
	followed, failing := map[*frame]exposure{}, map[source.Span][]*frame{}
	for _, fault := range c.faults {
		failing[fault.Span] = append(failing[fault.Span], fault.frame)
	}
	for _, fault := range c.faults {
		// If other arguments do get past the place, a test may keep these from it.
		if slices.ContainsFunc(fault.frame.function.specialised, func(other *frame) bool {
			return other.checked == c.round && !slices.Contains(failing[fault.Span], other) && !slices.ContainsFunc(other.args, isUnsettled)
		}) {
			fault.needs = unconditional
		}
		for waiting := []callSite{{fault.frame, fault.Span}}; len(waiting) > 0; waiting = waiting[1:] {
			f, at := waiting[0].frame, waiting[0].node.Range()
			if before, seen := followed[f]; seen && before <= fault.needs || isBlamed(f.module, at) || exposureOf(f.function.def, at) < fault.needs {
				continue
			}
			followed[f] = fault.needs
			for _, site := range f.callers {
				if m, span := site.frame.module, site.node.Range(); site.frame.forCalls {
					waiting = append(waiting, site)
				} else if !isBlamed(m, span) {
					blamed[place{m.File, span}] = true
					m.mistakes = append(m.mistakes, fault.blame(site, f.function))
				}
			}
		}
	}
	c.faults = nil
}

func (b *bodyFault) blame(site callSite, callee *function) mistake {
	f := b.frame
	for f.args == nil && f.function.outer.function != nil {
		f = f.function.outer
	}
	line, column := b.File.Position(b.Span.Start)
	blamed := diag.New(site.frame.module.File, site.node.Range(), diag.TypeMismatch, "the body of `%s` does not accept these arguments", callee.def.Name.Text)
	blamed.Notes = []string{fmt.Sprintf("%s:%d:%d: %s", b.File.Path, line, column, b.Message), "in " + f.describe()}
	return mistake{blamed, diag.LeftToRunTime}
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
		case *syntax.FunctionDef:
			skips = n != def && holds(n)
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
		if _, isNumber := c.numberRank(c.from(graph.Conditions[gate].Key)); isParam && (isNumber || c.isText(c.from(graph.Conditions[gate].Key))) && (b.Node == syntax.Node(name) || compares && !isIdentityTest(comparison)) {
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
