package query

import (
	"slices"
	"strings"

	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
	"rules_ppy/editor/workspace"
)

// Signature is one way to make the call that is being written.
type Signature struct {
	Label  string
	Params [][2]int // where each parameter is in Label
	Active int      // the parameter that takes the argument at hand, or -1
}

// CallHelp is the signatures of a callee.
type CallHelp struct {
	Signatures []Signature
	Docstring  string
}

// HelpWithCall describes the call in whose parentheses an offset lies.
func HelpWithCall(a *workspace.Analysis, offset int32) (help CallHelp) {
	a.Lock()
	defer a.Unlock()
	w := walker{file: file{a}, scope: file{a}.scopeAt(offset)}
	call := w.callAround(offset)
	if call == nil || w.typeOf(call.Func) == nil {
		return help
	}
	name := a.File.Text[call.Func.Range().Start:call.Func.Range().End]
	switch callee := call.Func.(type) {
	case *syntax.Name:
		help.Docstring = docstringOf(w.nameDefinitions(w.symbolOf(callee), callee.Text, true))
	case *syntax.Attribute:
		name, help.Docstring = callee.Attr.Text, docstringOf(w.calleeDefinitions(callee))
	default:
		name = ""
	}
	for _, signature := range a.SignaturesOf(w.typeOf(call.Func)) {
		described := label(name, types.Settle(signature).(*types.Callable))
		described.Active = w.activeParameter(call, signature, offset)
		help.Signatures = append(help.Signatures, described)
	}
	return help
}

// callAround returns the innermost call in whose parentheses an offset lies, or nil.
func (f file) callAround(offset int32) (found *syntax.Call) {
	text := f.File.Text
	syntax.Inspect(f.Tree, func(node syntax.Node) bool {
		call, ok := node.(*syntax.Call)
		if !ok || offset <= call.Func.Range().End {
			return true
		}
		closed := text[call.End-1] == ')' && !slices.ContainsFunc(argumentsOf(call), func(arg syntax.Node) bool { return arg.Range().End >= call.End })
		if offset < call.End || !closed && strings.TrimSpace(text[call.End:offset]) == "" {
			found = call
		}
		return true
	})
	return found
}

func argumentsOf(call *syntax.Call) (all []syntax.Node) {
	for _, arg := range call.Args {
		all = append(all, arg)
	}
	for _, keyword := range call.Keywords {
		all = append(all, keyword)
	}
	return all
}

func label(name string, signature *types.Callable) Signature {
	described := Signature{Label: name + types.FormatSignature(signature)}
	end := len(name)
	for _, param := range signature.Params {
		// Alone, a parameter that is positional only or keyword only would bring its marker.
		if param.Kind == syntax.PositionalOnly || param.Kind == syntax.KeywordOnly {
			param.Kind = syntax.PositionalOrKeyword
		}
		text := types.FormatSignature(&types.Callable{Params: []types.Param{param}})
		text = text[1 : len(text)-1]
		start := end + max(0, strings.Index(described.Label[end:], text))
		end = min(start+len(text), len(described.Label))
		described.Params = append(described.Params, [2]int{start, end})
	}
	return described
}

// activeParameter returns the index of the parameter that takes the argument at an offset, or -1.
func (f file) activeParameter(call *syntax.Call, signature *types.Callable, offset int32) int {
	isPast := func(arg syntax.Node) bool {
		return arg.Range().End < offset && strings.Contains(f.File.Text[arg.Range().End:offset], ",")
	}
	position, named := 0, map[string]bool{}
	for _, arg := range call.Args {
		if isPast(arg) {
			position++
		}
	}
	for _, keyword := range call.Keywords {
		if keyword.Start <= offset && !isPast(keyword) {
			return slices.IndexFunc(signature.Params, func(p types.Param) bool {
				return p.IsNamed() && p.Name == keyword.Name.Text || p.Kind == syntax.VarKeyword
			})
		}
		if keyword.Start <= offset {
			named[keyword.Name.Text] = true
		}
	}
	for i, param := range signature.Params {
		if len(named) == 0 && (param.Kind == syntax.VarPositional || i == position && param.IsPositional()) ||
			param.IsNamed() && !named[param.Name] && (i >= position || param.Kind == syntax.KeywordOnly) {
			return i
		}
	}
	return -1
}
