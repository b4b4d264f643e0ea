package diag

import (
	"cmp"
	"fmt"
	"slices"

	"rules_ppy/compiler/source"
)

// New returns a diagnostic whose message is formatted as by fmt.Sprintf.
func New(file *source.File, span source.Span, code Code, format string, args ...any) Diagnostic {
	return Diagnostic{File: file, Span: span, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Sort orders diagnostics by file, position, code and message.
func Sort(diags []Diagnostic) {
	slices.SortStableFunc(diags, func(a, b Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.File.Path, b.File.Path),
			cmp.Compare(a.Span.Start, b.Span.Start),
			cmp.Compare(a.Code, b.Code),
			cmp.Compare(a.Message, b.Message),
		)
	})
}

// HasErrors reports whether any diagnostic fails a build.
func HasErrors(diags []Diagnostic) bool {
	return slices.ContainsFunc(diags, func(d Diagnostic) bool { return d.Code.IsError() })
}

// Severity returns "error" or "warning".
func (c Code) Severity() string {
	if c.IsError() {
		return "error"
	}
	return "warning"
}
