package lower

import (
	"slices"
	"strconv"
	"strings"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/syntax"
)

// Compiled code has no frames to look at. So a call notes its place just before it is made, if that
// may be reported, and a function whose caller may be reported takes that note as it starts. Callees
// are known by name within the module; the library shows the place of any other call as unknown.

var (
	// reportingCalls names what, in logging and warnings, tells where it was called from.
	reportingCalls = []string{"_log", "critical", "debug", "error", "exception", "fatal", "findCaller", "info", "log", "utcfromtimestamp", "utcnow", "warn", "warning"}
	// stackCalls names what, in traceback, tells of every caller.
	stackCalls = []string{"extract_stack", "format_stack", "print_stack", "walk_stack"}
	// typeMakers names the functions whose result belongs to the module that calls them.
	typeMakers = []string{
		"collections.namedtuple", "dataclasses.make_dataclass", "typing.NamedTuple", "typing.NewType", "typing.TypedDict",
		"enum.Enum", "enum.Flag", "enum.IntEnum", "enum.IntFlag", "enum.StrEnum",
	}
)

const wholeStack = 32

// callSites says how many places a call can report: one is its own, two its caller's too.
type callSites struct {
	placesByName map[string]int
	calledAs     map[*syntax.FunctionDef]string
}

func (l *lowerer) findCallSites() {
	l.callSites = callSites{map[string]int{}, map[*syntax.FunctionDef]string{}}
	if l.Library {
		return
	}
	calls := map[string][]*syntax.Call{}
	var visit func(owner string) func(syntax.Node) bool
	visit = func(owner string) func(syntax.Node) bool {
		return func(node syntax.Node) bool {
			switch n := node.(type) {
			case *syntax.ClassDef:
				l.noteClassName(n)
			case *syntax.FunctionDef:
				if l.calledAs[n] == "" {
					l.calledAs[n] = n.Name.Text
				}
				l.noteDeprecated(l.calledAs[n], n.Decorators)
				for _, statement := range n.Body {
					syntax.Inspect(statement, visit(l.calledAs[n]))
				}
				return false
			case *syntax.Assign:
				if slices.Contains(reportingCalls, calleeName(n.Value)) && !l.isMath(n.Value) {
					l.placesByName[calleeName(n.Targets[0])] = 1
				}
			case *syntax.Call:
				calls[owner] = append(calls[owner], n)
			}
			return true
		}
	}
	syntax.Inspect(l.Tree, visit(""))
	delete(calls, "")
	delete(l.placesByName, "")
	for changed := true; changed; {
		changed = false
		for name, made := range calls {
			for _, call := range made {
				if places := l.placesReported(call) - 1; places > l.placesByName[name] {
					l.placesByName[name], changed = places, true
				}
			}
		}
	}
}

func (l *lowerer) noteClassName(class *syntax.ClassDef) {
	l.noteDeprecated(class.Name.Text, class.Decorators)
	for _, statement := range class.Body {
		if method, ok := statement.(*syntax.FunctionDef); ok && method.Name.Text == "__init__" {
			l.calledAs[method] = class.Name.Text
		}
	}
}

func (l *lowerer) noteDeprecated(name string, decorators []syntax.Expr) {
	for _, decorator := range decorators {
		if call, ok := decorator.(*syntax.Call); ok && l.qualifiedName(call.Func) == "warnings.deprecated" {
			l.placesByName[name] = 1
		}
	}
}

func calleeName(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.Name:
		return e.Text
	case *syntax.Attribute:
		return e.Attr.Text
	}
	return ""
}

func (l *lowerer) isMath(e syntax.Expr) bool {
	module, _, _ := strings.Cut(l.qualifiedName(e), ".")
	return module == "math" || module == "cmath"
}

func (l *lowerer) placesReported(e *syntax.Call) int {
	if slices.Contains(typeMakers, l.qualifiedName(e.Func)) {
		return 1
	}
	known := l.placesByName[calleeName(e.Func)]
	module, name, _ := strings.Cut(l.qualifiedName(e.Func), ".")
	if module == "traceback" && slices.Contains(stackCalls, name) {
		return wholeStack
	}
	if attribute, ok := e.Func.(*syntax.Attribute); ok && !l.isMath(attribute) {
		name = attribute.Attr.Text // a logger can be of any static type
	} else if module != "logging" && module != "warnings" {
		name = ""
	}
	inner, isComputed := e.Func.(*syntax.Call)
	if slices.Contains(reportingCalls, name) || isComputed && l.qualifiedName(inner.Func) == "builtins.getattr" {
		known = max(known, 1)
	}
	if module == "warnings" && len(e.Args) > 2 {
		known = max(known, level(e.Args[2]))
	}
	for _, keyword := range e.Keywords {
		switch keyword.Name.Text {
		case "stacklevel":
			known = max(known, level(keyword.Value))
		case "stack_info":
			known = wholeStack
		}
	}
	return known
}

func level(e syntax.Expr) int {
	if literal, ok := e.(*syntax.IntLit); ok && literal.Big == nil {
		return int(min(literal.Value, wholeStack))
	}
	return wholeStack
}

// takeCaller starts a function.
func (b *builder) takeCaller(s *syntax.FunctionDef) {
	if name := b.calledAs[s]; b.placesByName[name] > 0 {
		b.caller = b.support("take_caller", b.Str(name))
	}
}

func (b *builder) noteCallSite(e *syntax.Call) {
	if b.Library || b.placesReported(e) == 0 {
		return
	}
	line := b.File.Line(e.Range().Start)
	if attribute, ok := e.Func.(*syntax.Attribute); ok {
		line = b.File.Line(attribute.Attr.Start)
	}
	caller := b.caller
	if caller == nil {
		caller = b.none()
	}
	site := ir.StrTuple([]string{b.File.Path, strconv.Itoa(line), b.Func.Name, calleeName(e.Func)})
	b.support("note_call_site", b.Const(site), b.attribute(b.moduleValue(b.Name), "__name__"), caller)
}
