package query

import (
	"fmt"
	"os"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/migrate"
	"rules_ppy/compiler/source"
	"rules_ppy/editor/workspace"
	"rules_ppy/project"
)

// maxImportFixes is how many imports are offered for one unknown name.
const maxImportFixes = 5

// Edit replaces some text.
type Edit struct {
	Span source.Span
	Text string
}

// Fix is a change to one file.
type Fix struct {
	Title   string
	Problem *diag.Diagnostic // what it fixes, or nil
	File    *source.File
	Edits   []Edit
}

// EditsOf turns insertions into edits.
func EditsOf(insertions ...migrate.Insertion) (edits []Edit) {
	for _, one := range insertions {
		edits = append(edits, Edit{source.Span{Start: one.At, End: one.At}, one.Text})
	}
	return edits
}

// Hints returns the annotations that a file lacks.
func Hints(a *workspace.Analysis) []migrate.Hint {
	a.Lock()
	defer a.Unlock()
	return migrate.Hints(a.Module)
}

// Fixes returns the changes on offer for the lines of a span.
func Fixes(a *workspace.Analysis, span source.Span) (fixes []Fix) {
	a.Lock()
	defer a.Unlock()
	line := a.File.Line
	touches := func(other source.Span) bool {
		return line(other.Start) <= line(span.End) && line(span.Start) <= line(other.End)
	}
	for _, problem := range a.Diagnostics {
		if touches(problem.Span) {
			for _, fix := range (file{a}).fixesFor(problem) {
				fix.Problem = &problem
				fixes = append(fixes, fix)
			}
		}
	}
	for _, function := range a.Inferred {
		if touches(function.Def.Name.Span) && !a.Tree.Broken {
			if edits := migrate.FunctionEdits(a.Module, function); edits != nil {
				fixes = append(fixes, Fix{Title: fmt.Sprintf("Annotate `%s` with its inferred types", function.Name), File: a.File, Edits: EditsOf(edits...)})
			}
		}
	}
	return fixes
}

var suggestion = lazyPattern("^did you mean [`']([\\pL\\pN_]+)[`']\\?$")

func (f file) fixesFor(problem diag.Diagnostic) (fixes []Fix) {
	text := f.File.Text[problem.Span.Start:problem.Span.End]
	for _, missing := range f.MissingDeps {
		if missing.Span == problem.Span {
			fixes = append(fixes, addDependency(missing)...)
		}
	}
	if strings.HasPrefix(problem.Message, "`"+text+"` is not defined") {
		found := f.importable(func(name string) bool { return name == text })
		for _, one := range found[:min(len(found), maxImportFixes)] {
			fixes = append(fixes, Fix{Title: "Add `" + one.statement + "`", File: f.File, Edits: EditsOf(migrate.ImportEdit(f.Module, one.statement))})
		}
	}
	if match := suggestion().FindStringSubmatch(problem.Help); match != nil {
		if span, ok := misspelling(text, match[1]); ok {
			span.Start, span.End = span.Start+problem.Span.Start, span.End+problem.Span.Start
			fixes = append(fixes, Fix{Title: "Change to `" + match[1] + "`", File: f.File, Edits: []Edit{{span, match[1]}}})
		}
	}
	return fixes
}

// misspelling finds the last word of a text that a suggestion is near to.
func misspelling(text, suggested string) (span source.Span, ok bool) {
	at := 0
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isWordRune(r) }) {
		at += strings.Index(text[at:], word)
		if diag.Suggest(word, []string{suggested}) != "" && (!ok || !strings.Contains(text[span.End:at], "=")) {
			span, ok = source.Span{Start: int32(at), End: int32(at + len(word))}, true
		}
		at += len(word)
	}
	return span, ok
}

// addDependency returns no fix where the BUILD file cannot be edited. The diagnostic still names the label.
func addDependency(missing workspace.MissingDep) []Fix {
	content, err := os.ReadFile(missing.BuildFile)
	if err != nil {
		return nil
	}
	before := strings.ReplaceAll(string(content), "\r\n", "\n")
	after, _, err := project.DepsChange{Add: []string{missing.Dep}}.Apply(missing.Target, missing.BuildFile, []byte(before))
	if err != nil {
		return nil
	}
	fix := Fix{Title: fmt.Sprintf("Add %s to the deps of %s", missing.Dep, missing.Target), File: &source.File{Path: missing.BuildFile, Text: before}}
	for _, edit := range udiff.Lines(before, string(after)) {
		fix.Edits = append(fix.Edits, Edit{source.Span{Start: int32(edit.Start), End: int32(edit.End)}, edit.New})
	}
	return []Fix{fix}
}
