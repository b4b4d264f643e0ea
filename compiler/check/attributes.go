package check

import (
	"slices"
	"strings"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// attribute returns the type of an attribute that is read.
func (c *Checker) attribute(e *syntax.Attribute) types.Type {
	return c.attributeFrom(e, c.expr(e.Value, nil))
}

func (c *Checker) attributeFrom(e *syntax.Attribute, receiver types.Type) types.Type {
	t := c.attributeOf(e.Attr, receiver, c.mangled(e.Attr.Text))
	if c.reporting && c.config.TypesOnly {
		c.checkAttributeUse(e, receiver, t)
	}
	return c.narrowed(e, t)
}

// narrowed returns what flow says of an attribute or item whose declared type is t.
func (c *Checker) narrowed(e syntax.Expr, t types.Type) types.Type {
	if c.quoted {
		return t
	}
	if narrow := c.from(c.module.KeyOf(e)); narrow != unnarrowed {
		return narrow
	}
	return t
}

func (c *Checker) attributeOf(at syntax.Node, receiver types.Type, name string) types.Type {
	if isSymbolic(receiver) {
		return c.constrain(&types.Operation{Kind: types.AttributeOperation, Name: name}, receiver)
	}
	if _, isUnion := receiver.(*types.Union); !isUnion {
		if t := c.member(receiver, name); t != nil {
			return t
		}
	} else if t := c.memberOfAll(receiver, func(one types.Type) types.Type { return c.member(one, name) }); t != nil {
		return t
	}
	if t := c.askPlugins(at, receiver, name, nil); t != nil {
		return t
	}
	if t := c.memberOfSubclasses(receiver, name); t != nil {
		return t
	}
	return c.missingAttribute(at, receiver, name)
}

// memberOfSubclasses returns what the module's subclasses have under a name that a method without
// annotations reads from self, or nil.
func (c *Checker) memberOfSubclasses(receiver types.Type, name string) types.Type {
	self, ok := receiver.(*types.TypeVar)
	if fn := c.frame.function; !ok || !self.IsSelf || fn == nil || fn.owner == nil || !fn.info.Has(types.InferredResult) {
		return nil
	}
	found := types.Joiner{Loose: true}
	outer := c.context
	for _, body := range c.module.Scopes.Module.Children {
		if c.enter(c.module.top, body); body.Kind != scope.Class {
			continue
		}
		if k := c.classAt(body); k.DerivesFrom(outer.frame.function.owner.Class) {
			found.Add(c.member(k.Erased(types.Pending), name))
		}
	}
	if c.leave(outer); found.Type() == types.Never {
		return nil
	}
	return found.Type()
}

// missingAttribute reports an attribute that some member of a type lacks, and returns its type in the rest.
func (c *Checker) missingAttribute(at syntax.Node, receiver types.Type, name string) types.Type {
	var present types.Joiner
	lacking := types.Filter(receiver, func(one types.Type) bool {
		found := c.member(one, name)
		present.Add(found)
		return found == nil
	})
	module, isModule := lacking.(*types.Module)
	switch {
	case name == "":
	case isModule:
		c.missingModuleMember(at, module, name)
	case lacking == types.None:
		c.errorf(at, diag.OptionalAccess, "`%s` is read from a value that may be None", name).help("test for None first")
	default:
		lacking = types.Without(lacking, types.None)
		found := c.errorf(at, diag.UnknownAttribute, "%s has no attribute `%s`", c.describeReceiver(lacking), name)
		found.suggest(name, func() []string { return c.attributeNames(lacking) })
		if present.Type() == types.Never && c.mayBeUnmodelled(lacking, name) {
			found.note("if Python has it, it is not modelled yet").fallsBackTo("")
		}
	}
	if t := present.Type(); t != types.Never {
		return t
	}
	return types.Unknown
}

func (c *Checker) describeReceiver(t types.Type) types.Type {
	if variable, ok := t.(*types.TypeVar); ok && variable.IsSelf {
		return c.upperBound(variable)
	}
	return t
}

// mayBeUnmodelled reports whether an attribute that t lacks may be one that the library has left out.
func (c *Checker) mayBeUnmodelled(t types.Type, name string) bool {
	if c.config.TypesOnly {
		return false
	}
	if object, ok := t.(*types.ClassObject); ok {
		t = object.Of
	}
	instance := c.nominal(c.bounded(t))
	return isDunder(name) || instance != nil && slices.ContainsFunc(append([]*types.Instance{instance}, instance.Class.Header().MRO...), func(a *types.Instance) bool {
		// The built-in classes are complete, so what a subclass lacks is the program's own.
		isComplete := a.Class.Known == "builtins.object" || a.Class.Known == "abc.ABC" || instance.Class.Known == "" && strings.HasPrefix(a.Class.Known, "builtins.")
		return a.Class.Known != "" && !isComplete
	})
}

func (c *Checker) attributeNames(t types.Type) []string {
	if object, ok := t.(*types.ClassObject); ok {
		t = object.Of
	}
	instance := c.nominal(c.bounded(t))
	if instance == nil {
		return nil
	}
	names := instance.Class.Source.Names()
	for _, ancestor := range instance.Class.Header().MRO {
		names = append(names, ancestor.Class.Source.Names()...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "__") })
}
