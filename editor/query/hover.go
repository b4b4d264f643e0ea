package query

import (
	"strings"

	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
	"rules_ppy/editor/workspace"
)

// Description is what is known of an identifier or an expression.
type Description struct {
	Span        source.Span
	Declaration string // as Python would write it
	Docstring   string
}

// Describe returns the description of the identifier at an offset, or else of the smallest expression around it.
func Describe(a *workspace.Analysis, offset int32) (Description, bool) {
	a.Lock()
	defer a.Unlock()
	f := file{a}
	m, ok := f.mentionAt(offset)
	if !ok {
		return f.describeExpression(offset)
	}
	definitions := m.definitions(true)
	description := Description{Span: m.Span, Docstring: docstringOf(definitions)}
	var t types.Type
	if m.expr != nil {
		t = f.at(m).typeOf(m.expr)
	}
	if t != nil {
		description.Declaration = declare(m.Text, t)
	} else if definitions != nil {
		description.Declaration = definitions[0].asWritten()
	}
	return description, description.Declaration != ""
}

func (f file) describeExpression(offset int32) (found Description, ok bool) {
	syntax.Inspect(f.Tree, func(node syntax.Node) bool {
		if e, isExpr := node.(syntax.Expr); isExpr && holds(e, offset) && f.TypeOf(e) != nil {
			found, ok = Description{Span: e.Range(), Declaration: types.Format(types.Widen(f.TypeOf(e)))}, true
		}
		return true
	})
	return found, ok
}

func holds(node syntax.Node, offset int32) bool {
	return node.Range().Start <= offset && offset < node.Range().End
}

// asWritten returns the first line of a definition.
func (d Definition) asWritten() string {
	if _, isModule := d.node.(*syntax.Module); isModule {
		return "module " + d.Unit.Name
	}
	line, _, _ := strings.Cut(d.Unit.File.Text[d.node.Range().Start:d.node.Range().End], "\n")
	return strings.TrimSuffix(line, ":")
}

// declare writes a name with its type.
func declare(name string, t types.Type) string {
	switch t := t.(type) {
	case *types.Module:
		return "module " + t.Name
	case *types.ClassObject:
		if class := types.ClassOf(t); class != nil && t.Exact && class.Name == name {
			return "class " + types.Format(class.Generic())
		}
	case *types.Property:
		if getters := types.Signatures(t.Get); getters != nil {
			return name + ": " + types.Format(getters[0].Result)
		}
	case *types.Callable, *types.Overloaded:
		if types.DefOf(t) != nil {
			var lines []string
			for _, signature := range types.Signatures(t) {
				lines = append(lines, "def "+name+types.FormatSignature(signature))
			}
			return strings.Join(lines, "\n")
		}
	}
	return name + ": " + types.Format(types.Widen(t))
}

func kindOf(t types.Type, isMember bool) workspace.Kind {
	switch t.(type) {
	case *types.Module:
		return workspace.Module
	case *types.ClassObject, *types.Form:
		return workspace.Class
	case *types.Callable, *types.Overloaded:
		if isMember {
			return workspace.Method
		}
		return workspace.Function
	}
	if isMember {
		return workspace.Field
	}
	return workspace.Variable
}
