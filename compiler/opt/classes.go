package opt

import (
	"slices"
	"strings"

	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/mro"
)

// class is a class with a static object.
type class struct {
	*ir.Class
	module  *ir.Module
	order   int
	studied bool
	// mro is nil if a base or the metaclass is unknown. Nothing is then assumed of the class.
	mro           []*class
	metaclass     *class // nil for type
	mayBeAbstract bool
	isProtocol    bool
	layout        string   // the native class whose storage it has
	fields        []string // in storage order
	family        []*class // itself, and the subclasses that a hint of it stands for
}

func (p *Program) findClasses(modules []*ir.Module) {
	var all []*class
	for _, m := range modules {
		for _, described := range m.Classes {
			c := &class{Class: described, module: m, order: len(all)}
			p.classes[c.Symbol], p.hintNames[c.Symbol], all = c, c, append(all, c)
			if _, name := ir.Split(c.Symbol); m.Library && strings.HasPrefix(m.Name, "_builtins.") {
				p.hintNames[ir.NativeSymbol(name)] = c
			}
		}
	}
	for _, c := range all {
		p.study(c)
		for _, base := range c.mro {
			if base == c || base.Native == "" && (!base.module.Library || base.module == c.module) {
				base.family = append(base.family, c)
			}
		}
	}
	for _, c := range all {
		if p.number(c); !c.module.Library && c.mro != nil && !c.isProtocol {
			p.usersClasses = append(p.usersClasses, c)
		}
	}
}

// number gives a class and its subclasses a run of ids, so that one comparison tests for them.
func (p *Program) number(c *class) {
	if _, done := p.ClassNumbers[c.Symbol]; done || c.module.Library || c.mro == nil {
		return
	}
	p.ClassNumbers[c.Symbol] = len(p.ClassNumbers)
	for _, subclass := range c.family {
		if len(subclass.mro) > 1 && subclass.mro[1] == c {
			p.number(subclass)
		}
	}
}

func (p *Program) classAt(path string) *class {
	if value := p.ResolvePath(path); value != nil && value.Kind == ir.ClassConst {
		return p.study(p.classes[value.Text])
	}
	return nil
}

// typingForm returns "Generic" or "Protocol" for those bases, which give a class no member or field.
func (p *Program) typingForm(path string) string {
	if c := p.classAt(path); c != nil {
		path = c.Symbol
	} else if g := p.globals[path]; g != nil && p.isStable(g) && g.value.Op == ir.ImportName {
		path = ir.Qualify(g.value.Args[0].Const.Text, g.value.Args[1].Const.Text)
	}
	if !slices.Contains([]string{"typing:Generic", "typing:Protocol", "_builtins.generic:Generic"}, path) {
		return ""
	}
	_, name := ir.Split(path)
	return name
}

func (p *Program) study(c *class) *class {
	if c.studied {
		return c
	}
	c.studied = true
	if c.Metaclass != "" {
		if c.metaclass = p.classAt(c.Metaclass); c.metaclass == nil || !c.metaclass.module.Library {
			return c
		}
	}
	var bases []*class
	for _, path := range c.Bases {
		if form := p.typingForm(path); form != "" {
			c.mayBeAbstract, c.isProtocol = true, c.isProtocol || form == "Protocol"
			continue
		}
		base := p.classAt(path)
		if base == nil || base.mro == nil || !base.module.Library && base.own("__class_getitem__") != nil {
			return c
		}
		if c.metaclass == nil || base.metaclass != nil && base.metaclass.derivesFrom(c.metaclass) {
			c.metaclass = base.metaclass
		}
		bases, c.mayBeAbstract = append(bases, base), c.mayBeAbstract || base.mayBeAbstract
	}
	if len(bases) == 0 && c.Native != "object" {
		bases = []*class{p.study(p.classes[ir.NativeSymbol("object")])}
	}
	c.mayBeAbstract = c.mayBeAbstract || c.metaclass != nil
	c.mro, _ = mro.Linearise(c, bases, func(base *class) []*class { return base.mro })
	c.placeFields()
	return c
}

var (
	fixedLayouts    = []string{"BaseException", "float", "bytearray", "list", "dict", "set", "frozenset"}
	plainNatives    = []string{"object", "cell", "property", "staticmethod", "classmethod", "super", "traceback"}
	zeroedLayouts   = []string{"object", "BaseException", "list", "dict", "set", "frozenset"}
	maxInlineFields = 48
)

// placeFields lays out an instance as the runtime's place_fields does.
func (c *class) placeFields() {
	c.layout = "object"
	declarers := slices.Clone(c.mro)
	for _, base := range c.mro {
		if base.Native != "" && !slices.Contains(plainNatives, base.Native) {
			c.layout, declarers = base.Native, append(declarers[:len(c.mro)], base)
		}
	}
	if c.layout != "object" && !slices.Contains(fixedLayouts, c.layout) {
		return
	}
	for _, base := range slices.Backward(declarers) {
		for _, name := range base.Fields {
			if !slices.Contains(c.fields, name) {
				c.fields = append(c.fields, name)
			}
		}
	}
}

func (c *class) derivesFrom(base *class) bool { return slices.Contains(c.mro, base) }

func (c *class) own(name string) *ir.Member {
	for i := range c.Members {
		if c.Members[i].Name == name {
			return &c.Members[i]
		}
	}
	return nil
}

// lookup returns the first member of a name among some classes, and its class.
func lookup(classes []*class, name string) (*ir.Member, *class) {
	for _, c := range classes {
		if member := c.own(name); member != nil {
			return member, c
		}
	}
	return nil, nil
}

// overrides reports whether the class has a member of a name that is not object's.
func (c *class) overrides(name string) bool {
	_, owner := lookup(c.mro, name)
	return owner != nil && owner.Native != "object"
}

// method returns the plain method that a name means on the class, or nil.
func (p *Program) method(c *class, name string) *function {
	if member, _ := lookup(c.mro, name); member != nil && member.Kind == ir.MethodMember {
		return p.functions[member.Func]
	}
	return nil
}

// hintType returns what a value with a static type is likely to be, or no type.
func (p *Program) hintType(hint *facts.Hint) valueType {
	t, known := p.hintTypes[hint]
	if known || hint == nil {
		return t
	}
	switch c := p.hintNames[hint.Class]; {
	case hint.Class == "":
		for _, member := range hint.Args {
			if t = p.join(t, p.hintType(member)); !p.hintType(member).isPrecise() {
				t = anyType
			}
		}
	case hint.Class == ir.IteratorHint:
		t = p.iteratorType(p.hintType(hint.Args[0]))
	case hint.Class == "builtins:int":
		t.kinds = kSmall
	case c != nil && c.mro != nil && c.Native != "object" && c.Native != "type" && (!c.module.Library || !c.mayBeAbstract):
		t = p.typeOf(c.family...)
	}
	p.hintTypes[hint] = t
	return t
}

// iteratorType returns what iter() is likely to give for a value of one of the library's classes.
func (p *Program) iteratorType(iterable valueType) valueType {
	c := p.soleClass(iterable.without(kNone))
	switch {
	case c == nil || p.method(c, "__iter__") == nil || !p.method(c, "__iter__").module.Library:
		return valueType{}
	case c.overrides("__next__"):
		return p.typeOf(c)
	}
	p.prepare(p.method(c, "__iter__"))
	return p.method(c, "__iter__").likelyResult.without(kDone)
}
