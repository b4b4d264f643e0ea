package types

import (
	"strconv"
	"strings"

	"rules_ppy/compiler/syntax"
)

// Format writes a type as an annotation would.
func Format(t Type) string { return format(Settle(t)) }

func format(t Type) string {
	switch t := t.(type) {
	case *Gradual:
		return t.name
	case *Atom:
		return t.name
	case *Instance:
		return formatInstance(t)
	case *Literal:
		return "Literal[" + FormatValue(t) + "]"
	case *Tuple:
		if len(t.Elems) == 0 {
			return "tuple[()]"
		}
		if repeat, ok := t.Elems[0].(*Repeat); ok && len(t.Elems) == 1 {
			return "tuple[" + format(repeat.Elem) + ", ...]"
		}
		return "tuple[" + formatAll(t.Elems, ", ") + "]"
	case *Repeat:
		return "*tuple[" + format(t.Elem) + ", ...]"
	case *Union:
		return formatUnion(t)
	case *ClassObject:
		if instance, ok := t.Of.(*Instance); ok && t.Bare {
			return "type[" + instance.Class.Name + "]"
		}
		return "type[" + format(t.Of) + "]"
	case *TypeVar:
		if t.Kind == TupleVar {
			return "*" + t.Name
		}
		return t.Name
	case *Callable:
		return FormatSignature(t)
	case *Overloaded:
		items := make([]string, len(t.Items))
		for i, item := range t.Items {
			items[i] = FormatSignature(item)
		}
		return "Overload[" + strings.Join(items, ", ") + "]"
	}
	return formatRare(t)
}

func formatRare(t Type) string {
	switch t := t.(type) {
	case *SpecPart:
		if t.Keywords {
			return t.Spec.Name + ".kwargs"
		}
		return t.Spec.Name + ".args"
	case *Guard:
		if t.BothWays {
			return "TypeIs[" + format(t.Of) + "]"
		}
		return "TypeGuard[" + format(t.Of) + "]"
	case *AliasRef:
		return t.Alias.Name + formatArgs(t.Args)
	case *TypeForm:
		return "TypeForm[" + format(t.Of) + "]"
	case *Form:
		if t.Alias != nil {
			return "TypeForm[" + t.Alias.Name + "]"
		} else if t.Denotes != nil {
			return "TypeForm[" + format(t.Denotes) + "]"
		}
		return "typing." + t.Special
	case *Property:
		return "property"
	case *Super:
		return "super"
	case *Module:
		return "module " + t.Name
	case *Argument:
		return t.Name
	case *Operation:
		return formatOperation(t)
	}
	return "Unknown"
}

// formatUnion writes the literals of a union together, and None last.
func formatUnion(t *Union) string {
	var parts, values []string
	for _, member := range t.Members {
		switch member := member.(type) {
		case *Literal:
			values = append(values, FormatValue(member))
		case *Callable:
			parts = append(parts, "("+format(member)+")")
		default:
			if member != None && (member != Pending || !HasMember(t, Unknown)) {
				parts = append(parts, format(member))
			}
		}
	}
	if values != nil {
		parts = append(parts, "Literal["+strings.Join(values, ", ")+"]")
	}
	if HasMember(t, None) {
		parts = append(parts, "None")
	}
	return strings.Join(parts, " | ")
}

func formatInstance(t *Instance) string {
	if t.Width != nil {
		return t.Width.String()
	}
	var args []Type
	for i, arg := range t.Args {
		if tuple, ok := arg.(*Tuple); ok && i < len(t.Class.Params()) && t.Class.Params()[i].Kind == TupleVar {
			args = append(args, tuple.Elems...)
		} else {
			args = append(args, arg)
		}
	}
	return t.Class.Name + formatArgs(args)
}

// String returns the name of the marker, such as "u8".
func (w *Width) String() string {
	if w.Signed {
		return "i" + strconv.Itoa(w.Bits)
	}
	return "u" + strconv.Itoa(w.Bits)
}

func formatArgs(args []Type) string {
	if len(args) == 0 {
		return ""
	}
	return "[" + formatAll(args, ", ") + "]"
}

func formatAll(all []Type, separator string) string {
	parts := make([]string, len(all))
	for i, t := range all {
		parts[i] = format(t)
	}
	return strings.Join(parts, separator)
}

// FormatValue writes the value of a literal as source code.
func FormatValue(t *Literal) string {
	switch t.Kind {
	case BoolLiteral:
		return [...]string{"False", "True"}[t.Int]
	case StrLiteral:
		return strconv.Quote(t.Text)
	case BytesLiteral:
		return "b" + strconv.QuoteToASCII(t.Text)
	case EnumLiteral:
		return t.Class.Name + "." + t.Text
	}
	if t.Text != "" {
		return t.Text
	}
	return strconv.FormatInt(t.Int, 10)
}

// FormatSignature writes "(parameters) -> result".
func FormatSignature(t *Callable) string {
	var parts []string
	starred := false
	for i := range t.Params {
		param := &t.Params[i]
		if param.Kind == syntax.KeywordOnly && !starred {
			parts = append(parts, "*")
		}
		starred = param.Kind >= syntax.VarPositional
		parts = append(parts, formatParam(param))
		endsGroup := i+1 == len(t.Params) || t.Params[i+1].Kind != syntax.PositionalOnly
		if param.Kind == syntax.PositionalOnly && param.Name != "" && endsGroup {
			parts = append(parts, "/")
		}
	}
	if IsGradual(t.Rest) {
		parts = append(parts, "...")
	} else if t.Rest != nil {
		parts = append(parts, "**"+Format(t.Rest))
	}
	text := "(" + strings.Join(parts, ", ") + ")"
	if t.Result != nil {
		text += " -> " + Format(t.Result)
	}
	return text
}

func formatParam(param *Param) string {
	text := param.Name
	switch param.Kind {
	case syntax.VarPositional:
		text = "*" + text
	case syntax.VarKeyword:
		text = "**" + text
	}
	switch {
	case param.Name == "":
		text += Format(param.Type)
	case param.Unpacked:
		text += ": Unpack[" + Format(param.Type) + "]"
	case !param.Inferred:
		text += ": " + Format(param.Type)
	}
	if param.HasDefault {
		text += " = ..."
	}
	return text
}

func formatOperation(t *Operation) string {
	first := format(t.Operands[0])
	_, isUnion := t.Operands[0].(*Union)
	if inner, ok := t.Operands[0].(*Operation); isUnion || ok && inner.Kind <= UnaryOperation {
		first = "(" + first + ")"
	}
	switch t.Kind {
	case BinaryOperation:
		return first + " " + t.Operator.String() + " " + format(t.Operands[1])
	case UnaryOperation:
		return t.Operator.String() + first
	case AttributeOperation:
		return first + "." + t.Name
	case CallOperation:
		return first + "(" + formatAll(t.Operands[1:], ", ") + ")"
	case IndexOperation:
		if constant, ok := t.Operands[1].(*Literal); ok {
			return first + "[" + FormatValue(constant) + "]"
		}
		return first + "[" + format(t.Operands[1]) + "]"
	case IterateOperation:
		return "next(iter(" + first + "))"
	}
	return t.Name + "(" + first + ": " + format(t.Operands[1]) + ")"
}
