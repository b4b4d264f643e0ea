package lower

import (
	"slices"
	"strconv"
	"strings"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/syntax"
)

// reportingCalls names what, in logging and warnings, tells where it was called from.
var reportingCalls = []string{"critical", "debug", "error", "exception", "fatal", "info", "log", "utcfromtimestamp", "utcnow", "warn", "warning"}

// typeMakers names the functions whose result belongs to the module that calls them.
var typeMakers = []string{
	"collections.namedtuple", "dataclasses.make_dataclass", "typing.NamedTuple", "typing.NewType", "typing.TypedDict",
	"enum.Enum", "enum.Flag", "enum.IntEnum", "enum.IntFlag", "enum.StrEnum",
}

// noteCallSite tells the library where the call about to be made stands, if that may be reported.
// Compiled code has no frames to look at, and a logger can be of any static type.
func (b *builder) noteCallSite(e *syntax.Call) {
	if b.Library || !b.mayReportItsSite(e) {
		return
	}
	line := strconv.Itoa(b.File.Line(e.Range().Start))
	if attribute, ok := e.Func.(*syntax.Attribute); ok {
		line = strconv.Itoa(b.File.Line(attribute.Attr.Start))
	}
	b.support("note_call_site", b.Const(ir.StrTuple([]string{b.File.Path, line, b.Func.Name})), b.attribute(b.moduleValue(b.Name), "__name__"))
}

func (b *builder) mayReportItsSite(e *syntax.Call) bool {
	if slices.Contains(typeMakers, b.qualifiedName(e.Func)) {
		return true
	}
	module, name, _ := strings.Cut(b.qualifiedName(e.Func), ".")
	if attribute, ok := e.Func.(*syntax.Attribute); ok && module != "math" && module != "cmath" {
		return slices.Contains(reportingCalls, attribute.Attr.Text)
	}
	return (module == "logging" || module == "warnings") && slices.Contains(reportingCalls, name)
}
