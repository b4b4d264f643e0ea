package opt

import (
	"cmp"
	"slices"
	"strings"

	"rules_ppy/compiler/ir"
)

// kinds is a set of the ways in which a word can be stored.
type kinds uint16

// The first eight are in the order of the singleton constants.
const (
	kNull kinds = 1 << iota
	kNone
	kFalse
	kTrue
	kEllipsis
	kNotImplemented
	kDone
	kMissing
	kSmall
	kBig
	kFloat
	kObject // any other pointer

	kBool    = kFalse | kTrue
	kInt     = kSmall | kBig
	kCounted = kBig | kFloat | kObject
	kAny     = kObject<<1 - 1 - kNull
)

// valueType is a set of words.
type valueType struct {
	kinds   kinds
	classes *classSet // the exact classes of its kObject part, or nil for any
}

var anyType = valueType{kinds: kAny}

// classSet is interned, so equal sets are one pointer.
type classSet struct{ list []*class }

const maxClassSet = 64

func (p *Program) setOf(list []*class) *classSet {
	slices.SortFunc(list, func(a, b *class) int { return cmp.Compare(a.order, b.order) })
	list = slices.Compact(list)
	if len(list) > maxClassSet {
		return nil
	}
	var key strings.Builder
	for _, c := range list {
		key.WriteRune(rune(c.order) + 0x10000)
	}
	set := p.sets[key.String()]
	if set == nil {
		set = &classSet{list}
		p.sets[key.String()] = set
	}
	return set
}

var immediateKinds = map[string]kinds{
	"int": kInt, "float": kFloat, "bool": kBool, "NoneType": kNone, "NotImplementedType": kNotImplemented, "ellipsis": kEllipsis,
}

// typeOf returns the type of the instances of exactly these classes.
func (p *Program) typeOf(classes ...*class) valueType {
	var t valueType
	var objects []*class
	for _, c := range classes {
		if immediate := immediateKinds[c.Native]; immediate != 0 {
			t.kinds |= immediate
		} else {
			objects = append(objects, c)
		}
	}
	if len(objects) > 0 {
		t.kinds, t.classes = t.kinds|kObject, p.setOf(objects)
	}
	return t
}

// typeNamed returns the type of the instances of the class with a symbol.
func (p *Program) typeNamed(symbol string) valueType {
	t, known := p.namedTypes[symbol]
	if !known {
		module, name := ir.Split(symbol)
		switch c := p.classes[symbol]; {
		case module == "builtins" && name == "small":
			t.kinds = kSmall
		case module == "builtins" && immediateKinds[name] != 0:
			t.kinds = immediateKinds[name]
		case c != nil:
			t = p.typeOf(c)
		default:
			t.kinds = kObject
		}
		p.namedTypes[symbol] = t
	}
	return t
}

func (p *Program) nativeType(name string) valueType {
	t, known := p.namedTypes[name]
	if !known {
		t = p.typeNamed(ir.NativeSymbol(name))
		p.namedTypes[name] = t
	}
	return t
}

func (p *Program) join(a, b valueType) valueType {
	t := valueType{kinds: a.kinds | b.kinds, classes: a.classes}
	switch {
	case a.kinds&kObject == 0:
		t.classes = b.classes
	case b.kinds&kObject == 0 || a.classes == b.classes:
	case a.classes == nil || b.classes == nil:
		t.classes = nil
	default:
		t.classes = p.setOf(slices.Concat(a.classes.list, b.classes.list))
	}
	return t
}

// filter keeps the classes of t that are, or are not, in a set.
func (p *Program) filter(t valueType, set *classSet, inside bool) valueType {
	kept := slices.DeleteFunc(slices.Clone(t.classes.list), func(c *class) bool { return slices.Contains(set.list, c) != inside })
	if len(kept) == 0 {
		return t.without(kObject)
	}
	return valueType{t.kinds, p.setOf(kept)}
}

func (p *Program) meet(a, b valueType) valueType {
	t := valueType{kinds: a.kinds & b.kinds}
	switch {
	case t.kinds&kObject == 0:
	case a.classes == nil:
		t.classes = b.classes
	case b.classes == nil || a.classes == b.classes:
		t.classes = a.classes
	default:
		return p.filter(valueType{t.kinds, a.classes}, b.classes, true)
	}
	return t
}

// subtract removes from a what b, which lists its classes, holds.
func (p *Program) subtract(a, b valueType) valueType {
	a = a.without(b.kinds &^ kObject)
	if a.classes == nil || b.classes == nil {
		return a
	}
	return p.filter(a, b.classes, false)
}

func (t valueType) without(removed kinds) valueType {
	if t.kinds &^= removed; t.kinds&kObject == 0 {
		t.classes = nil
	}
	return t
}

// isPrecise reports whether t says which classes a value can have.
func (t valueType) isPrecise() bool {
	return t.kinds&^kNull != 0 && (t.kinds&kObject == 0 || t.classes != nil)
}

// only reports whether a value that is set has one of these kinds.
func (t valueType) only(allowed kinds) bool {
	return t.kinds&allowed != 0 && t.kinds&^(allowed|kNull) == 0
}

// classesOf lists the classes of a precise type.
func (p *Program) classesOf(t valueType) []*class {
	var list []*class
	for _, name := range [...]string{"NoneType", "int", "float", "bool"} {
		if t.kinds&immediateKinds[name] != 0 {
			list = append(list, p.classes[ir.NativeSymbol(name)])
		}
	}
	if t.classes != nil {
		list = append(list, t.classes.list...)
	}
	return list
}

// soleClass returns the one class that a value of the type has, or nil.
func (p *Program) soleClass(t valueType) *class {
	if t.isPrecise() && t.kinds&(kEllipsis|kNotImplemented|kDone|kMissing) == 0 {
		if list := p.classesOf(t); len(list) == 1 {
			return list[0]
		}
	}
	return nil
}

func (p *Program) constantType(c *ir.Constant) valueType {
	switch c.Kind {
	case ir.SmallConst:
		return valueType{kinds: kSmall}
	case ir.BigConst:
		return valueType{kinds: kBig}
	case ir.FloatConst:
		return valueType{kinds: kFloat}
	case ir.StrConst:
		return p.nativeType("str")
	case ir.BytesConst:
		return p.nativeType("bytes")
	case ir.TupleConst:
		return p.nativeType("tuple")
	case ir.FunctionConst:
		return p.nativeType("function")
	case ir.ModuleConst:
		return p.nativeType("module")
	}
	if c.Kind <= ir.MissingConst {
		return valueType{kinds: 1 << c.Kind}
	}
	return valueType{kinds: kObject}
}
