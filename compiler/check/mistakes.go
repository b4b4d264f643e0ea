package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/subset"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// mistake is a diagnostic, with the warning that it becomes without strict mode, if any.
type mistake struct {
	diag.Diagnostic
	fallback diag.Code
}

// fallbacks holds the codes whose mistakes can, as a rule, be left to run time.
var fallbacks = map[diag.Code]diag.Code{
	diag.UnboundName: diag.LeftToRunTime, diag.StarImport: diag.LeftToRunTime, diag.ImplicitAny: diag.LeftToRunTime,
	diag.UnknownAttribute: diag.LeftToRunTime, diag.BareGeneric: diag.LeftToRunTime,
	diag.UnvouchedDecorator: diag.LeftToRunTime, diag.UnknownSignature: diag.LeftToRunTime,
	diag.DynamicCode: diag.LeftToRunTime, diag.DynamicNamespace: diag.LeftToRunTime,
	diag.DynamicImport: diag.LeftToRunTime, diag.DynamicFeature: diag.LeftToRunTime,
	diag.MonkeyPatch: diag.LeftToRunTime, diag.DynamicClass: diag.LeftToRunTime,
	diag.InvalidType: diag.LeftToRunTime, diag.BadOverride: diag.LeftToRunTime, diag.UnstableType: diag.LeftToRunTime,
	diag.OptionalAccess: diag.PossibleNone,
}

// errorf notes a mistake, and returns it so that the caller can add to it. Types among args are
// written as in an annotation.
func (c *Checker) errorf(at syntax.Node, code diag.Code, format string, args ...any) *mistake {
	c.failures++
	if !c.reporting || c.muted || at == nil {
		return nil
	}
	found := mistake{diag.Diagnostic{File: c.module.File, Span: at.Range(), Code: code, Message: describe(format, args...)}, fallbacks[code]}
	list := &c.module.mistakes
	switch {
	case c.declaring:
		list = &c.module.lasting
	case c.frame.forCalls:
		c.noteFault(found)
		return nil
	}
	*list = append(*list, found)
	return &(*list)[len(*list)-1]
}

// specErrorf is errorf for a rule of the typing specification whose breach cannot fail at run time.
func (c *Checker) specErrorf(at syntax.Node, code diag.Code, format string, args ...any) {
	if c.config.TypesOnly {
		c.errorf(at, code, format, args...)
	}
}

func describe(format string, args ...any) string {
	shown := make([]any, len(args))
	for i, arg := range args {
		if t, ok := arg.(types.Type); ok {
			arg = "`" + abridged(types.Format(types.Widen(t))) + "`"
		}
		shown[i] = arg
	}
	return fmt.Sprintf(format, shown...)
}

// maxShownType is how many characters of a type a message shows.
const maxShownType = 160

func abridged(text string) string {
	if runes := []rune(text); len(runes) > maxShownType {
		return string(runes[:maxShownType]) + "..."
	}
	return text
}

func (m *mistake) help(format string, args ...any) *mistake {
	if m != nil {
		m.Help = describe(format, args...)
	}
	return m
}

func (m *mistake) note(text string) *mistake {
	if m != nil && text != "" {
		m.Notes = append(m.Notes, text)
	}
	return m
}

// fallsBackTo sets the warning that the mistake becomes without strict mode; "" for none.
func (m *mistake) fallsBackTo(code diag.Code) *mistake {
	if m != nil {
		m.fallback = code
	}
	return m
}

func (m *mistake) suggest(name string, candidates func() []string) *mistake {
	if m != nil {
		if near := diag.Suggest(name, candidates()); near != "" {
			m.help("did you mean `%s`?", near)
		}
	}
	return m
}

func (c *Checker) diagnosticsOf(m *Module) []diag.Diagnostic {
	var all []mistake
	if !c.config.TypesOnly && !m.Library {
		for _, found := range subset.Check(subset.Module{
			File: m.File, Tree: m.Tree, Scopes: m.Scopes, TypeOf: m.typeOf, DefOf: m.defOf, Boundaries: m.boundaries,
			DenyBoundaries: c.config.DenyBoundaries, Vouches: c.vouchesIn(m), IsInterpreted: c.isInterpreted,
		}) {
			all = append(all, mistake{found, fallbacks[found.Code]})
		}
	}
	if all = slices.Concat(all, m.lasting, m.mistakes); len(all) == 0 {
		return nil
	}
	ignored, wholeFile := ignoredLines(m)
	var found []diag.Diagnostic
	for _, mistake := range all {
		if c.canIgnore(mistake) && (wholeFile || ignored[m.File.Line(mistake.Span.Start)]) {
			continue
		}
		if c.config.NoStrict && mistake.fallback != "" {
			mistake.Message += fmt.Sprintf(" (%s in strict mode)", mistake.Code)
			mistake.Code = mistake.fallback
		}
		found = append(found, mistake.Diagnostic)
	}
	return found
}

// canIgnore reports whether a comment may silence a mistake. None may hide what cannot be built.
func (c *Checker) canIgnore(m mistake) bool {
	return c.config.TypesOnly || strings.HasPrefix(string(m.Code), "E13") ||
		strings.HasPrefix(string(m.Code), "E12") && m.fallback != ""
}

var ignoreComment = regexp.MustCompile(`#\s*type:\s*ignore\b`)

// ignoredLines returns the lines with "# type: ignore", and whether one stands before all code.
func ignoredLines(m *Module) (lines map[int]bool, wholeFile bool) {
	lines = map[int]bool{}
	for _, comment := range m.Tree.Comments {
		if text := m.File.Text[comment.Start:comment.End]; strings.Contains(text, "ignore") && ignoreComment.MatchString(text) {
			lines[m.File.Line(comment.Start)] = true
			wholeFile = wholeFile || len(m.Tree.Body) > 0 && comment.Start < m.Tree.Body[0].Range().Start
		}
	}
	return lines, wholeFile
}

func contains(outer source.Span, inner syntax.Node) bool {
	return outer.Holds(inner.Range())
}

// inBoundary reports whether ppy.dynamic applies to a node of the current module.
func (c *Checker) inBoundary(node syntax.Node) bool {
	return slices.ContainsFunc(c.module.boundaries, func(span source.Span) bool { return contains(span, node) })
}

// expect reports a value that does not fit where it goes. The format takes the value's type and
// then the wanted one.
func (c *Checker) expect(at syntax.Node, got, want types.Type, code diag.Code, format string) *mistake {
	if c.fits(got, want) {
		c.checkConversion(at, got, want)
		return nil
	}
	return c.mismatch(at, got, want, code, format)
}

// mismatch reports a value that is known not to fit.
func (c *Checker) mismatch(at syntax.Node, got, want types.Type, code diag.Code, format string) *mistake {
	if c.usesPackages && c.holdsLoose(got) && c.fitsRoughly(got, want) {
		return nil
	}
	found := c.mismatchf(c.reporting && c.frame.forCalls && c.isHopeless(got, want), at, code, format, got, want)
	if found == nil {
		return nil
	}
	if rest := types.Without(got, types.None); rest != got && rest != types.Never && c.wouldFit(rest, want) {
		return found.help("test for None first").fallsBackTo(diag.PossibleNone)
	}
	return found.note(c.whyNot(got, want))
}

// checkConversion applies PPy's own rules to a value whose type fits.
func (c *Checker) checkConversion(at syntax.Node, got, want types.Type) {
	if !c.reporting || c.config.TypesOnly {
		return
	}
	if c.letsDynamicIn(got, want) {
		c.errorf(at, diag.DynamicEscape, "a `Dynamic` value is used as %s", want).
			help("convert it with `ppy.check[%s](...)`", types.Format(want))
	}
	c.checkWidth(at, got, want)
}

// letsDynamicIn reports whether a value may be Dynamic, or be a tuple that holds one, where a type is wanted.
func (c *Checker) letsDynamicIn(got, want types.Type) bool {
	tuple, isTuple := got.(*types.Tuple)
	if wanted, ok := want.(*types.Tuple); ok && isTuple && tuple.Variadic() < 0 {
		for i, elem := range c.resized(wanted, len(tuple.Elems)) {
			if c.letsDynamicIn(tuple.Elems[i], elem) {
				return true
			}
		}
	}
	return types.HasMember(got, types.Dynamic) && !c.takesAnything(want)
}

func (c *Checker) takesAnything(t types.Type) bool {
	return slices.ContainsFunc(types.Members(t), func(member types.Type) bool {
		switch member.(type) {
		case *types.Gradual, *types.Cell, *types.Var:
			return true
		}
		return isObject(member)
	})
}
