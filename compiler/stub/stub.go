// Package stub writes the .pyi of a checked module: its declarations without their code.
//
// Annotations are copied as they are written. A variable without one gets the type that was
// inferred, as far as the module can name that.
package stub

import (
	"fmt"
	"slices"
	"strings"

	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/frontend"
	"rules_ppy/compiler/syntax"
)

const unknown = "_typing.Any"

type writer struct {
	*frontend.Module
	out    strings.Builder
	indent string
}

// Text returns the stub of a module.
func Text(module *frontend.Module) []byte {
	w := &writer{Module: module}
	w.statements(module.Tree.Body, map[string]bool{})
	text := w.out.String()
	if strings.Contains(text, unknown) {
		text = "import typing as _typing\n" + text
	}
	return []byte(text)
}

func (w *writer) line(format string, args ...any) {
	w.out.WriteString(w.indent + fmt.Sprintf(format, args...) + "\n")
}

func (w *writer) source(node syntax.Node) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(w.File.Text[node.Range().Start:node.Range().End])
}

func (w *writer) expr(e syntax.Expr) string {
	text := w.source(e)
	if strings.Contains(text, "\n") {
		return "(" + text + ")"
	}
	return text
}

// statements declares what a module or class binds. Of a variable, the first assignment counts.
func (w *writer) statements(body []syntax.Stmt, declared map[string]bool) {
	for _, statement := range body {
		switch s := statement.(type) {
		case *syntax.Import, *syntax.TypeAlias:
			w.line("%s", w.source(s))
		case *syntax.ImportFrom:
			if s.Module.Text != "__future__" {
				w.line("%s", w.source(s))
			}
		case *syntax.If:
			if strings.HasSuffix(w.source(s.Test), "TYPE_CHECKING") {
				w.statements(s.Body, declared)
			}
		case *syntax.FunctionDef:
			declared[s.Name.Text] = true
			w.function(s)
		case *syntax.ClassDef:
			w.class(s)
		case *syntax.AnnAssign:
			if name, ok := s.Target.(*syntax.Name); ok {
				w.annotated(name.Text, s, declared)
			}
		case *syntax.Assign:
			w.assignment(s, declared)
		}
	}
}

func (w *writer) annotated(name string, s *syntax.AnnAssign, declared map[string]bool) {
	if declared[name] {
		return
	}
	declared[name] = true
	kind, value := w.expr(s.Annotation), ""
	// A field's value tells of its default, and some annotations say nothing without theirs.
	if _, isName := s.Target.(*syntax.Name); isName && s.Value != nil && (w.indent != "" || strings.HasSuffix(kind, "Final") || strings.HasSuffix(kind, "TypeAlias")) {
		value = " = " + w.expr(s.Value)
	}
	w.line("%s: %s%s", name, kind, value)
}

func (w *writer) assignment(s *syntax.Assign, declared map[string]bool) {
	for _, target := range s.Targets {
		switch target := target.(type) {
		case *syntax.Tuple:
			w.assignment(&syntax.Assign{Targets: target.Elts}, declared)
		case *syntax.Name:
			kind := w.inferred(target)
			switch {
			case declared[target.Text]:
			case s.Value != nil && (w.indent != "" || target.Text == "__all__" || w.declaresType(s.Value, kind)):
				w.line("%s = %s", target.Text, w.expr(s.Value))
			default:
				w.line("%s: %s", target.Text, kind)
			}
			declared[target.Text] = true
		}
	}
}

// declaresType reports whether a value may be an alias or a type variable.
func (w *writer) declaresType(value syntax.Expr, inferred string) bool {
	switch value := value.(type) {
	case *syntax.Name, *syntax.Attribute, *syntax.Subscript, *syntax.BinOp:
		return inferred == unknown
	case *syntax.Call:
		makers := []string{"TypeVar", "ParamSpec", "TypeVarTuple", "NewType", "TypedDict", "NamedTuple", "namedtuple"}
		return slices.Contains(makers, strings.TrimPrefix(w.source(value.Func), "typing."))
	}
	return false
}

func (w *writer) inferred(e syntax.Expr) string {
	if id := int(e.NodeID()); id < len(w.Facts.Hints) {
		return w.hint(w.Facts.Hints[id])
	}
	return unknown
}

func (w *writer) hint(hint *facts.Hint) string {
	if hint == nil {
		return unknown
	}
	var args []string
	for _, arg := range hint.Args {
		args = append(args, w.hint(arg))
	}
	if hint.Variadic {
		args = append(args, "...")
	}
	switch module, name, _ := strings.Cut(hint.Class, ":"); {
	case hint.Class == "":
		return strings.Join(args, " | ")
	case name == "NoneType":
		return "None"
	case module != "builtins" && module != w.Name || strings.Contains(name, "<"):
		return unknown
	case len(args) > 0:
		return name + "[" + strings.Join(args, ", ") + "]"
	default:
		return name
	}
}

func (w *writer) header(decorators []syntax.Expr, typeParams []*syntax.TypeParam) (brackets string) {
	for _, decorator := range decorators {
		if !strings.HasPrefix(w.source(decorator), "ppy.") {
			w.line("@%s", w.source(decorator))
		}
	}
	if len(typeParams) == 0 {
		return ""
	}
	return "[" + w.File.Text[typeParams[0].Range().Start:typeParams[len(typeParams)-1].Range().End] + "]"
}

func (w *writer) function(s *syntax.FunctionDef) {
	brackets, keyword, returns := w.header(s.Decorators, s.TypeParams), "def", ""
	if s.Async && !w.Scopes.ScopeOf(s).Yields {
		keyword = "async def"
	}
	if s.Returns != nil {
		returns = " -> " + w.expr(s.Returns)
	}
	w.line("%s %s%s(%s)%s: ...", keyword, s.Name.Text, brackets, strings.Join(w.parameters(s.Params), ", "), returns)
}

func (w *writer) parameters(params []*syntax.Param) (texts []string) {
	for i, param := range params {
		if param.Kind == syntax.KeywordOnly && (i == 0 || params[i-1].Kind <= syntax.PositionalOrKeyword) {
			texts = append(texts, "*")
		}
		text := map[syntax.ParamKind]string{syntax.VarPositional: "*", syntax.VarKeyword: "**"}[param.Kind] + param.Name.Text
		if param.Annotation != nil {
			text += ": " + w.source(param.Annotation)
		}
		if param.Default != nil {
			text += " = ..."
		}
		texts = append(texts, text)
		if param.Kind == syntax.PositionalOnly && (i+1 == len(params) || params[i+1].Kind != syntax.PositionalOnly) {
			texts = append(texts, "/")
		}
	}
	return texts
}

func (w *writer) class(s *syntax.ClassDef) {
	var bases []string
	for _, base := range s.Bases {
		bases = append(bases, w.source(base))
	}
	for _, keyword := range s.Keywords {
		bases = append(bases, keyword.Name.Text+"="+w.source(keyword.Value))
	}
	brackets := w.header(s.Decorators, s.TypeParams)
	w.line("class %s%s%s:", s.Name.Text, brackets, strings.TrimSuffix("("+strings.Join(bases, ", ")+")", "()"))
	outer, start, declared := w.indent, w.out.Len(), map[string]bool{}
	w.indent += "    "
	w.statements(s.Body, declared)
	for _, statement := range s.Body {
		if method, ok := statement.(*syntax.FunctionDef); ok && len(method.Params) > 0 && w.Facts.Records[s] == nil {
			w.attributes(method, declared)
		}
	}
	if w.out.Len() == start {
		w.line("...")
	}
	w.indent = outer
}

// attributes declares what a method assigns on self.
func (w *writer) attributes(method *syntax.FunctionDef, declared map[string]bool) {
	ownName := func(e syntax.Node) string {
		attribute, ok := e.(*syntax.Attribute)
		if !ok || attribute.Ctx != syntax.Store || w.source(attribute.Value) != method.Params[0].Name.Text || attribute.Attr.Text[0] == '_' {
			return ""
		}
		return attribute.Attr.Text
	}
	syntax.Inspect(method, func(node syntax.Node) bool {
		if s, ok := node.(*syntax.AnnAssign); ok && ownName(s.Target) != "" {
			w.annotated(ownName(s.Target), s, declared)
		} else if name := ownName(node); name != "" && !declared[name] {
			declared[name] = true
			w.line("%s: %s", name, w.inferred(node.(syntax.Expr)))
		}
		return true
	})
}
