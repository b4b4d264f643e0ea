package ir

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	"rules_ppy/compiler/facts"
)

// An IR file is this protobuf message:
//
//	message File { uint32 version = 1; repeated bytes strings = 2; repeated sint64 words = 3; }
//
// The words are the modules' fields in the order in which the methods of codec visit them, so one
// description serves both directions.
const version = 2

// Marshal returns the bytes of an IR file.
func Marshal(modules []*Module) []byte {
	c := &codec{writing: true, stringIndex: map[string]int{}, hintIndex: map[*facts.Hint]int{}}
	pointers(c, &modules, c.module)
	data := protowire.AppendVarint(protowire.AppendTag(nil, 1, protowire.VarintType), version)
	for _, text := range c.strings {
		data = protowire.AppendString(protowire.AppendTag(data, 2, protowire.BytesType), text)
	}
	return protowire.AppendBytes(protowire.AppendTag(data, 3, protowire.BytesType), c.words)
}

// Unmarshal reads an IR file.
func Unmarshal(data []byte) (modules []*Module, err error) {
	c := &codec{}
	if len(data) < 2 || data[0] != 1<<3 || data[1] != version {
		return nil, fmt.Errorf("not an IR file of version %d: rebuild it", version)
	}
	for data = data[2:]; len(data) > 0; {
		field, size := protowire.ConsumeBytes(data[1:])
		if size < 0 {
			return nil, errDamaged
		}
		if data[0]>>3 == 2 {
			c.strings = append(c.strings, string(field))
		} else {
			c.words = field
		}
		data = data[1+size:]
	}
	defer func() {
		if recover() != nil { // an index that is out of range
			modules, err = nil, errDamaged
		}
	}()
	pointers(c, &modules, c.module)
	return modules, nil
}

var errDamaged = errors.New("the IR file is damaged")

type codec struct {
	writing     bool
	words       []byte
	strings     []string
	stringIndex map[string]int
	hints       []*facts.Hint
	hintIndex   map[*facts.Hint]int
}

func number[T ~int | ~int8 | ~uint8 | ~int32 | ~int64 | ~uint64](c *codec, n *T) {
	if c.writing {
		c.words = protowire.AppendVarint(c.words, protowire.EncodeZigZag(int64(*n)))
		return
	}
	word, size := protowire.ConsumeVarint(c.words)
	*n, c.words = T(protowire.DecodeZigZag(word)), c.words[size:]
}

func list[T any](c *codec, items *[]T, visit func(*T)) {
	count := len(*items)
	number(c, &count)
	if !c.writing && count > 0 {
		*items = make([]T, min(count, len(c.words)))
	}
	for i := range count {
		visit(&(*items)[i])
	}
}

func pointers[T any](c *codec, items *[]*T, visit func(*T)) {
	list(c, items, func(item **T) {
		if !c.writing {
			*item = new(T)
		}
		visit(*item)
	})
}

func optional[T any](c *codec, item **T, visit func(*T)) {
	present := *item != nil
	if c.flags(&present); present {
		if !c.writing {
			*item = new(T)
		}
		visit(*item)
	}
}

func (c *codec) flags(flags ...*bool) {
	bits := 0
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	if number(c, &bits); !c.writing {
		for i, flag := range flags {
			*flag = bits>>i&1 != 0
		}
	}
}

func (c *codec) text(text *string) {
	index, known := c.stringIndex[*text]
	if c.writing && !known {
		index = len(c.strings)
		c.stringIndex[*text], c.strings = index, append(c.strings, *text)
	}
	if number(c, &index); !c.writing {
		*text = c.strings[index]
	}
}

func (c *codec) texts(texts ...*string) {
	for _, text := range texts {
		c.text(text)
	}
}

func (c *codec) module(m *Module) {
	c.texts(&m.Name, &m.Path)
	c.flags(&m.IsPackage, &m.Library)
	list(c, &m.Imports, c.text)
	list(c, &m.Hosted, func(need *Need) {
		c.text(&need.What)
		number(c, &need.Start)
		number(c, &need.End)
	})
	list(c, &m.Globals, func(global *Global) {
		c.text(&global.Name)
		c.flags(&global.Fixed)
	})
	pointers(c, &m.Classes, c.class)
	pointers(c, &m.Funcs, c.function)
}

func (c *codec) class(class *Class) {
	c.texts(&class.Symbol, &class.Native, &class.Metaclass)
	list(c, &class.Bases, c.text)
	list(c, &class.Fields, c.text)
	list(c, &class.Members, func(member *Member) {
		c.texts(&member.Name, &member.Func, &member.Setter)
		number(c, &member.Kind)
		optional(c, &member.Value, c.constant)
	})
}

func (c *codec) constant(constant *Constant) {
	number(c, &constant.Kind)
	number(c, &constant.Int)
	c.text(&constant.Text)
	pointers(c, &constant.Items, c.constant)
}

// hint writes each hint once, and then its number.
func (c *codec) hint(hint **facts.Hint) {
	index, known := c.hintIndex[*hint]
	if *hint != nil && !known {
		index = len(c.hints) + 1
		c.hintIndex[*hint] = index
	}
	number(c, &index)
	switch {
	case index > len(c.hints):
		if !c.writing {
			*hint = new(facts.Hint)
		}
		c.hints = append(c.hints, *hint)
		c.text(&(*hint).Class)
		c.flags(&(*hint).Variadic)
		list(c, &(*hint).Args, c.hint)
	case index > 0 && !c.writing:
		*hint = c.hints[index-1]
	}
}

func (c *codec) function(f *Func) {
	c.texts(&f.Symbol, &f.Name, &f.QualifiedName)
	optional(c, &f.Doc, c.constant)
	number(c, &f.Kind)
	number(c, &f.Inlining)
	c.flags(&f.Static, &f.Builtin, &f.Async, &f.FastMath, &f.Handles, &f.Closes, &f.VarPositional, &f.VarKeyword, &f.Yields, &f.YieldsAsync)
	for _, count := range []*int{&f.PositionalOnly, &f.Positional, &f.KeywordOnly} {
		number(c, count)
	}
	list(c, &f.Params, func(param *Parameter) {
		c.text(&param.Name)
		c.flags(&param.HasDefault)
		optional(c, &param.Default, c.constant)
	})
	number(c, &f.blockCount)
	number(c, &f.valueCount)
	body := bodyCodec{codec: c}
	if !c.writing {
		body.blocks = make([]Block, min(int(f.blockCount), len(c.words)))
		body.values = make([]Value, min(int(f.valueCount), len(c.words)))
	}
	list(c, &f.Blocks, body.block)
}

type bodyCodec struct {
	site *Site // of the value before
	*codec
	blocks []Block
	values []Value
}

func (c *bodyCodec) blockRef(b **Block) {
	if c.writing {
		number(c.codec, &(*b).ID)
		return
	}
	var id int32
	number(c.codec, &id)
	*b = &c.blocks[id]
	(*b).ID = id
}

// valueRef writes a constant in place, under the complement of its ID.
func (c *bodyCodec) valueRef(v **Value) {
	var id int32
	if c.writing {
		if id = (*v).ID; (*v).Op == Const {
			id = ^id
		}
	}
	number(c.codec, &id)
	if !c.writing {
		*v = &c.values[max(id, ^id)]
		(*v).ID = max(id, ^id)
	}
	if id < 0 {
		if optional(c.codec, &(*v).Const, c.constant); !c.writing {
			(*v).Op, (*v).Rep = Const, (*v).Const.Rep()
		}
	}
}

func (c *bodyCodec) block(ref **Block) {
	c.blockRef(ref)
	b := *ref
	number(c.codec, &b.Kind)
	number(c.codec, &b.Expect)
	list(c.codec, &b.Succs, c.blockRef)
	list(c.codec, &b.Preds, c.blockRef)
	if b.Kind == If || b.Kind == Check || b.Kind == Return {
		c.valueRef(&b.Control)
	}
	list(c.codec, &b.Values, func(v **Value) {
		if c.valueRef(v); !c.writing {
			(*v).Block = b
		}
		c.value(*v)
	})
}

func (c *bodyCodec) value(v *Value) {
	c.op(&v.Op)
	number(c.codec, &v.Rep)
	number(c.codec, &v.Int)
	c.text(&v.Name)
	list(c.codec, &v.Names, c.text)
	list(c.codec, &v.Args, c.valueRef)
	c.hint(&v.Hint)
	list(c.codec, &v.ArgHints, c.hint)
	isNewSite := v.Site != c.site
	if c.flags(&isNewSite); isNewSite {
		optional(c.codec, &v.Site, func(site *Site) {
			c.texts(&site.Path, &site.Function)
			number(c.codec, &site.Line)
		})
		c.site = v.Site
	} else if !c.writing {
		v.Site = c.site
	}
}

func (c *codec) op(ref **Op) {
	var name string
	var native bool
	if c.writing {
		name, native = (*ref).Name, (*ref).Native
	}
	c.text(&name)
	c.flags(&native)
	if !c.writing {
		if *ref = OpNamed(name); native {
			*ref = &Op{Name: name, Native: true}
		}
	}
	if op := *ref; op.Native {
		number(c, &op.Result)
		number(c, &op.Effect)
		number(c, &op.Ownership)
		number(c, &op.Takes)
		c.flags(&op.Fails)
		c.text(&op.Class)
		list(c, &op.Params, func(rep *Rep) { number(c, rep) })
	}
}
