package diag

import (
	"errors"

	"rules_ppy/compiler/source"
)

// FromReadError describes why the file at path could not be read or decoded.
func FromReadError(path string, err error) Diagnostic {
	if bad, ok := errors.AsType[*source.DecodeError](err); ok {
		return Diagnostic{File: bad.File, Span: bad.Span, Code: Unreadable, Message: bad.Message, Help: bad.Help}
	}
	return Diagnostic{File: &source.File{Path: path}, Code: Unreadable, Message: err.Error()}
}
