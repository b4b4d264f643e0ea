package iface

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rules_ppy/compiler/types"
)

// Stub returns the interface as text for people, in the manner of a .pyi file.
func (i *Interface) Stub() string {
	p := &printer{Loader: NewLoader([]*Interface{i}, func(string) *types.Module { return nil }), printed: map[*types.Class]bool{}}
	for _, name := range i.names {
		p.line("", "# module %s", name)
		for _, member := range i.modules[name].children {
			if value := member.child(0); value.tag == tagLibraryValue {
				p.line("", "%s = %s", member.text, strings.Replace(value.text, ":", ".", 1))
			} else {
				p.member("", name, p.Module(name).Source.Member(member.text))
			}
		}
		p.line("", "")
	}
	for _, key := range slices.Sorted(maps.Keys(i.declarations)) {
		if i.declarations[key].tag == tagClassDecl && !p.printed[p.class(key)] {
			p.line("", "# reached, from module %s", p.class(key).Module)
			p.classDef("", p.class(key))
			p.line("", "")
		}
	}
	return strings.TrimRight(p.text.String(), "\n") + "\n"
}

type printer struct {
	*Loader
	text    strings.Builder
	printed map[*types.Class]bool
}

func (p *printer) line(indent, format string, args ...any) {
	p.text.WriteString(indent + fmt.Sprintf(format, args...) + "\n")
}

func (p *printer) member(indent, module string, member *types.Member) {
	switch t := member.Type().(type) {
	case *types.Callable, *types.Overloaded:
		if !member.Is(types.Annotated) {
			p.function(indent, member.Name, t)
			return
		}
	case *types.Property:
		p.line(indent, "@property")
		if p.function(indent, member.Name, t.Get); t.Set != nil {
			p.line(indent, "@%s.setter", member.Name)
			p.function(indent, member.Name, t.Set)
		}
		return
	case *types.ClassObject:
		if class := types.ClassOf(t); class != nil && t.Bare && class.Module == module && !p.printed[class] {
			p.classDef(indent, class)
			return
		} else if class != nil && t.Bare {
			p.line(indent, "%s = %s.%s", member.Name, class.Module, class.QualName)
			return
		}
	case *types.Module:
		p.line(indent, "import %s as %s", t.Name, member.Name)
		return
	case *types.Form:
		if t.Alias != nil {
			p.line(indent, "type %s%s = %s", member.Name, typeParams(t.Alias.Params), types.Format(t.Alias.Target()))
			return
		}
	}
	annotation := types.Format(member.Type())
	if member.Is(types.ClassVar) {
		annotation = "ClassVar[" + annotation + "]"
	} else if member.Is(types.Final) {
		annotation = "Final[" + annotation + "]"
	}
	p.line(indent, "%s: %s", member.Name, annotation)
}

func typeParams(variables []*types.TypeVar) string {
	var parts []string
	for _, variable := range variables {
		part := types.Format(variable)
		if variable.Kind == types.ParamSpecVar {
			part = "**" + part
		}
		if limits := variable.Limits(); limits.Bound != nil {
			part += ": " + types.Format(limits.Bound)
		} else if limits.Constraints != nil {
			part += ": (" + formatAll(limits.Constraints) + ")"
		}
		parts = append(parts, part)
	}
	if parts == nil {
		return ""
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func formatAll[T types.Type](all []T) string {
	parts := make([]string, len(all))
	for i, t := range all {
		parts[i] = types.Format(t)
	}
	return strings.Join(parts, ", ")
}

var decorators = []struct {
	flag types.FunctionFlags
	name string
}{
	{types.Overload, "overload"}, {types.StaticMethod, "staticmethod"}, {types.ClassMethod, "classmethod"},
	{types.AbstractMethod, "abstractmethod"}, {types.FinalMethod, "final"}, {types.Pure, "ppy.pure"}, {types.Vouched, "ppy.vouch"},
}

func (p *printer) function(indent, name string, t types.Type) {
	for _, signature := range types.Signatures(t) {
		for _, decorator := range decorators {
			if signature.Def.Has(decorator.flag) {
				p.line(indent, "@%s", decorator.name)
			}
		}
		p.line(indent, "def %s%s%s: ...", name, typeParams(signature.TypeParams), types.FormatSignature(signature))
		if signature.Def != nil && len(signature.Def.Constraints) > 0 {
			p.line(indent, "    # needs %s", formatAll(signature.Def.Constraints))
		}
	}
}

func (p *printer) classDef(indent string, class *types.Class) {
	p.printed[class] = true
	header := class.Header()
	bases := formatAll(slices.DeleteFunc(slices.Clone(header.Bases), func(base *types.Instance) bool { return base.Class.Name == "object" }))
	if class.Is(types.Protocol) {
		bases = strings.TrimPrefix(bases+", Protocol", ", ")
	} else if class.Is(types.TypedDict) && bases == "" {
		bases = "TypedDict"
	}
	if bases != "" {
		bases = "(" + bases + ")"
	}
	p.line(indent, "class %s%s%s:", class.Name, typeParams(header.Params), bases)
	before := p.text.Len()
	for _, name := range class.Source.Names() {
		if member := class.Own(name); member != nil && (!member.Is(types.Synthesized) || name == "__init__" || name == "__new__") {
			p.member(indent+"    ", class.Module, member)
		}
	}
	if p.text.Len() == before {
		p.line(indent, "    ...")
	}
}
