package diag

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// record is a diagnostic as programs read it. Lines and columns count from 1, columns count
// code points, and the end is exclusive.
type record struct {
	Path      string   `json:"path"`
	Line      int      `json:"line"`
	Column    int      `json:"column"`
	EndLine   int      `json:"end_line"`
	EndColumn int      `json:"end_column"`
	Severity  string   `json:"severity"`
	Code      Code     `json:"code"`
	Message   string   `json:"message"`
	Notes     []string `json:"notes,omitempty"`
	Help      string   `json:"help,omitempty"`
}

func (d Diagnostic) record() record {
	r := record{Path: d.File.Path, Severity: d.Code.Severity(), Code: d.Code, Message: d.Message, Notes: d.Notes, Help: d.Help}
	r.Line, r.Column = d.File.Position(d.Span.Start)
	r.EndLine, r.EndColumn = d.File.Position(max(d.Span.Start, d.Span.End))
	return r
}

// FullMessage returns the message, with its notes and its help on further lines.
func (d Diagnostic) FullMessage() string {
	return strings.Join(append([]string{d.Message}, d.remarks()...), "\n")
}

// RenderJSON writes diagnostics as one JSON array.
func RenderJSON(w io.Writer, diags []Diagnostic) error {
	records := make([]record, len(diags))
	for i, d := range diags {
		records[i] = d.record()
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(records)
}

// RenderGitHub writes diagnostics as the commands that make GitHub Actions annotate a change.
func RenderGitHub(w io.Writer, diags []Diagnostic) error {
	message := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	for _, d := range diags {
		r := d.record()
		place := fmt.Sprintf("line=%d,endLine=%d", r.Line, r.EndLine)
		if r.Line == r.EndLine { // GitHub takes columns only within one line.
			place += fmt.Sprintf(",col=%d,endColumn=%d", r.Column, r.EndColumn)
		}
		_, err := fmt.Fprintf(w, "::%s file=%s,%s,title=%s::%s\n", r.Severity, property.Replace(r.Path), place, r.Code, message.Replace(d.FullMessage()))
		if err != nil {
			return err
		}
	}
	return nil
}
