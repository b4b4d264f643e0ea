package syntax_test

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strings"

	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
)

// dumper writes a tree in the shape that testdata/tree_oracle.py gives to CPython's.
type dumper struct {
	strings.Builder
	file *source.File
}

func dump(file *source.File, tree *syntax.Module) string {
	d := dumper{file: file}
	d.value(reflect.ValueOf(tree.Body))
	return d.String()
}

func (d *dumper) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		if v.IsNil() {
			d.text("")
		} else if v.Type() == reflect.TypeFor[*syntax.Name]() { // CPython keeps only the text of these.
			d.text(v.Interface().(*syntax.Name).Text)
		} else {
			d.node(v.Interface())
		}
	case reflect.Slice:
		d.WriteByte('[')
		for i := range v.Len() {
			if i > 0 {
				d.WriteByte(' ')
			}
			d.value(v.Index(i))
		}
		d.WriteByte(']')
	case reflect.Struct:
		d.text(v.Interface().(syntax.Ident).Text)
	case reflect.String:
		d.text(v.String())
	case reflect.Bool:
		d.text(map[bool]string{false: "0", true: "1"}[v.Bool()])
	case reflect.Float64:
		d.text(fmt.Sprintf("%016x", math.Float64bits(v.Float())))
	case reflect.Uint8:
		d.text(fmt.Sprint(v.Uint()))
	default:
		d.text(fmt.Sprint(v.Int()))
	}
}

func (d *dumper) node(node any) {
	v := reflect.ValueOf(node).Elem()
	d.WriteString("(" + v.Type().Name())
	if n, ok := node.(syntax.Node); ok {
		d.WriteString("@" + d.position(n.Range().Start) + "-" + d.position(n.Range().End))
	}
	switch n := node.(type) {
	case *syntax.IntLit:
		value := n.Big
		if value == nil {
			value = big.NewInt(n.Value)
		}
		d.WriteString(" 0x" + value.Text(16))
	case *syntax.MatchSingleton:
		d.WriteString(" " + d.file.Text[n.Value.Range().Start:n.Value.Range().End])
	default:
		for i := range v.NumField() {
			if field := v.Type().Field(i); !field.Anonymous && field.Name != "Parenthesized" {
				d.WriteByte(' ')
				d.value(v.Field(i))
			}
		}
	}
	d.WriteByte(')')
}

func (d *dumper) position(offset int32) string {
	line := d.file.Line(offset)
	return fmt.Sprintf("%d:%d", line, offset-d.file.LineStart(line))
}

func (d *dumper) text(text string) {
	if text == "" {
		d.WriteByte('-')
	}
	for _, c := range []byte(text) {
		if ' ' <= c && c <= '~' {
			d.WriteByte(c)
		} else {
			d.WriteString("%" + hex.EncodeToString([]byte{c}))
		}
	}
}
