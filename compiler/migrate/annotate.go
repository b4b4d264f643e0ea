// Package migrate writes inferred annotations into existing Python.
//
// It only inserts text, so comments, layout, encoding and line ends stay as they are. An
// annotation is kept only if the module gets no new error from it.
package migrate

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"rules_ppy/compiler/check"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// Result is a file with annotations added.
type Result struct {
	Before, After []byte
	Blockers      []diag.Diagnostic // what still keeps After from strict mode
}

// insertion is text to put at an offset of the decoded source.
type insertion struct {
	at   int32
	text string
}

// proposal is the annotations for one function.
type proposal struct {
	def        *syntax.FunctionDef
	insertions []insertion
	imports    map[string]string // the module of each name that they need
}

// Annotate returns a file with the annotations that inference supports.
func Annotate(path string) (*Result, error) {
	before, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	original, err := frontend.Infer(path, frontend.Options{})
	if err != nil {
		return nil, err
	}
	var proposals []*proposal
	for _, function := range original.Inferred {
		if p := propose(original.Module, function); len(p.insertions) > 0 {
			proposals = append(proposals, p)
		}
	}
	verifier := &verifier{path, original, map[string][]diag.Diagnostic{original.File.Text: original.Diagnostics}}
	accepted, err := verifier.largestSound(nil, proposals)
	if err != nil {
		return nil, err
	}
	edits := insertionsOf(original.Module, accepted)
	blockers, err := verifier.errorsWith(edits)
	if err != nil {
		return nil, err
	}
	after, err := insertIntoBytes(original.File, before, edits)
	return &Result{before, after, blockers}, err
}

func propose(m *check.Module, function *check.Inferred) *proposal {
	p := &proposal{def: function.Def, imports: map[string]string{}}
	if len(function.Uses) == 0 {
		return p
	}
	spell := func(part func(*types.Callable) types.Type) (string, bool) {
		var all types.Joiner
		for _, use := range function.Uses {
			all.Add(part(use))
		}
		s := &speller{module: m, imports: maps.Clone(p.imports), sound: true}
		text := s.spell(all.Type())
		if s.sound {
			p.imports = s.imports
		}
		return text, s.sound
	}
	for i, param := range function.Def.Params {
		if param.Annotation != nil || function.Uses[0].Params[i].Inferred {
			continue
		}
		if text, ok := spell(func(use *types.Callable) types.Type { return use.Params[i].Type }); ok {
			p.insertions = append(p.insertions, insertion{param.Name.End, ": " + text})
			if param.Default != nil && m.File.Text[param.Name.End:param.Default.Range().Start] == "=" {
				p.insertions = append(p.insertions, insertion{param.Name.End, " "}, insertion{param.Name.End + 1, " "})
			}
		}
	}
	if function.Def.Returns == nil {
		if text, ok := spell(func(use *types.Callable) types.Type { return writtenResult(function.Def, use.Result) }); ok {
			p.insertions = append(p.insertions, insertion{endOfParameters(m.File, function.Def), " -> " + text})
		}
	}
	return p
}

// writtenResult returns what a def's annotation says, given what a call of it gives.
func writtenResult(def *syntax.FunctionDef, result types.Type) types.Type {
	if coroutine, ok := result.(*types.Instance); ok && def.Async && len(coroutine.Args) == 3 {
		return coroutine.Args[2]
	}
	return result
}

// endOfParameters returns the offset after the parenthesis that closes a def's parameters.
func endOfParameters(file *source.File, def *syntax.FunctionDef) int32 {
	at := def.Name.End
	for _, param := range def.TypeParams {
		at = param.End
	}
	for _, param := range def.Params {
		at = param.End
	}
	end := at
	for ; int(at) < len(file.Text) && file.Text[at] != ':'; at++ {
		switch file.Text[at] {
		case '#':
			at += int32(max(0, strings.IndexByte(file.Text[at:], '\n')))
		case ')':
			end = at + 1
		}
	}
	return end
}

// insertionsOf returns, in order, the annotations of some proposals and the imports that they need.
func insertionsOf(m *check.Module, proposals []*proposal) (all []insertion) {
	needed := map[string][]string{}
	for _, p := range proposals {
		all = append(all, p.insertions...)
		for name, module := range p.imports {
			needed[module] = append(needed[module], name)
		}
	}
	for _, module := range slices.Sorted(maps.Keys(needed)) {
		names := slices.Compact(slices.Sorted(slices.Values(needed[module])))
		all = append(all, insertion{placeForImports(m), "from " + module + " import " + strings.Join(names, ", ") + "\n"})
	}
	slices.SortStableFunc(all, func(a, b insertion) int { return cmp.Compare(a.at, b.at) })
	return all
}

// placeForImports returns the start of the line after the docstring and the leading imports.
func placeForImports(m *check.Module) int32 {
	line, last := 0, m.File.Line(int32(len(m.File.Text)))
	for _, statement := range m.Tree.Body {
		if !isPreamble(statement) {
			break
		}
		line = m.File.Line(statement.Range().End) + 1
	}
	for first := 1; line == 0; first++ {
		if first == last || !strings.HasPrefix(m.File.LineText(first), "#") {
			line = first
		}
	}
	return m.File.LineStart(min(line, last))
}

func isPreamble(statement syntax.Stmt) bool {
	switch s := statement.(type) {
	case *syntax.Import, *syntax.ImportFrom:
		return true
	case *syntax.ExprStmt:
		_, isText := s.Value.(*syntax.StrLit)
		return isText
	}
	return false
}

func insertIntoText(text string, edits []insertion) string {
	var result strings.Builder
	done := int32(0)
	for _, edit := range edits {
		result.WriteString(text[done:edit.at] + edit.text)
		done = edit.at
	}
	return result.String() + text[done:]
}

// insertIntoBytes makes the edits in a file's own encoding, and with its own line ends.
func insertIntoBytes(file *source.File, raw []byte, edits []insertion) ([]byte, error) {
	lineEnd := "\n"
	if bytes.Contains(raw, []byte("\r\n")) {
		lineEnd = "\r\n"
	}
	const byteOrderMark = "\uFEFF"
	position := len(raw) - len(bytes.TrimPrefix(raw, []byte(byteOrderMark)))
	result, offset := slices.Clone(raw[:position]), int32(0)
	for _, edit := range edits {
		start := position
		for ; offset < edit.at && position < len(raw); position++ {
			character, size := utf8.DecodeRuneInString(file.Text[offset:])
			if bytes.HasPrefix(raw[position:], []byte("\r\n")) {
				position++
			} else if bytes.HasPrefix(raw[position:], []byte(string(character))) {
				position += size - 1
			}
			offset += int32(size)
		}
		result = append(append(result, raw[start:position]...), strings.ReplaceAll(edit.text, "\n", lineEnd)...)
	}
	result = append(result, raw[position:]...)
	if decoded, err := source.Decode(file.Path, result); len(edits) > 0 && (err != nil || decoded.Text != insertIntoText(file.Text, edits)) {
		return nil, errors.New(file.Path + ": annotations cannot be written in this file's encoding; save it as UTF-8")
	}
	return result, nil
}

// verifier checks a file as it would be with some edits.
type verifier struct {
	path     string
	original *frontend.Inference
	checked  map[string][]diag.Diagnostic // by text, as each check takes in all that the file imports
}

func (v *verifier) errorsWith(edits []insertion) ([]diag.Diagnostic, error) {
	edited := &source.File{Path: v.path, Text: insertIntoText(v.original.File.Text, edits)}
	found, known := v.checked[edited.Text]
	var err error
	if !known {
		found, err = frontend.CheckEdited(edited)
		v.checked[edited.Text] = found
	}
	// The file that is written stands beside its source for a while.
	return slices.DeleteFunc(slices.Clone(found), func(d diag.Diagnostic) bool { return !d.Code.IsError() || d.Code == diag.DuplicateModule }), err
}

// largestSound adds to accepted as many candidates as it can without adding an error, by halving.
func (v *verifier) largestSound(accepted, candidates []*proposal) ([]*proposal, error) {
	if len(candidates) == 0 {
		return accepted, nil
	}
	together := slices.Concat(accepted, candidates)
	before, err := v.errorsWith(insertionsOf(v.original.Module, accepted))
	if err != nil {
		return nil, err
	}
	after, err := v.errorsWith(insertionsOf(v.original.Module, together))
	switch {
	case err != nil || len(after) <= len(before):
		return together, err
	case len(candidates) == 1:
		return accepted, nil
	}
	if accepted, err = v.largestSound(accepted, candidates[:len(candidates)/2]); err != nil {
		return nil, err
	}
	return v.largestSound(accepted, candidates[len(candidates)/2:])
}
