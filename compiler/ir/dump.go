package ir

import (
	"fmt"
	"io"
	"strings"

	"rules_ppy/compiler/facts"
)

// Dump writes a module as text.
func Dump(w io.Writer, m *Module) error {
	var text strings.Builder
	fmt.Fprintf(&text, "module %s imports %v\n", m.Name, m.Imports)
	for _, class := range m.Classes {
		fmt.Fprintf(&text, "\nclass %s%v fields %v\n", class.Symbol, class.Bases, class.Fields)
	}
	for _, f := range m.Funcs {
		text.WriteString("\n" + f.String())
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (f *Func) String() string {
	var text strings.Builder
	names := make([]string, len(f.Params))
	for i, param := range f.Params {
		names[i] = param.Name
	}
	fmt.Fprintf(&text, "func %s(%s)\n", f.Symbol, strings.Join(names, ", "))
	for _, b := range f.Blocks {
		fmt.Fprintf(&text, "%s:", b)
		if len(b.Phis()) > 0 {
			fmt.Fprintf(&text, " from %v", b.Preds)
		}
		text.WriteByte('\n')
		for _, v := range b.Values {
			text.WriteString("  " + v.LongString() + "\n")
		}
		text.WriteString("  " + [...]string{"unreachable", "jump", "if", "check", "return", "unwind"}[b.Kind])
		if b.Kind == If || b.Kind == Return {
			text.WriteString(" " + b.Control.String())
		}
		for _, succ := range b.Succs {
			text.WriteString(" " + succ.String())
		}
		text.WriteString([...]string{"", " (likely)", " (unlikely)"}[b.Expect] + "\n")
	}
	return text.String()
}

func (b *Block) String() string { return fmt.Sprintf("b%d", b.ID) }

func (v *Value) String() string {
	if v.Op == Const {
		return v.Const.String()
	}
	return fmt.Sprintf("v%d", v.ID)
}

// LongString returns the value's definition.
func (v *Value) LongString() string {
	var text strings.Builder
	if v.Rep != Void {
		text.WriteString(v.String() + " = ")
	}
	text.WriteString(v.Op.Name)
	if v.Name != "" {
		text.WriteString(" " + v.Name)
	}
	if v.Names != nil {
		fmt.Fprintf(&text, " %v", v.Names)
	}
	if v.Int != 0 || v.Op == Param {
		fmt.Fprintf(&text, " [%d]", v.Int)
	}
	if v.Op == Trace {
		fmt.Fprintf(&text, " %s:%d", v.Site.Function, v.Site.Line)
	}
	for _, arg := range v.Args {
		text.WriteString(" " + arg.String())
	}
	if v.Hint != nil {
		text.WriteString(" : " + hintString(v.Hint))
	}
	return text.String()
}

func hintString(hint *facts.Hint) string {
	if hint == nil {
		return "?"
	}
	args := make([]string, len(hint.Args))
	for i, arg := range hint.Args {
		args[i] = hintString(arg)
	}
	if hint.Class == "" {
		return strings.Join(args, " | ")
	}
	_, name := Split(hint.Class)
	if len(args) == 0 {
		return name
	}
	return name + "[" + strings.Join(args, ", ") + "]"
}
