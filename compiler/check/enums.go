package check

import (
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// valueOf returns the expression that the last of some keys assigns, or nil.
func (k *class) valueOf(keys []binding.Key) syntax.Expr {
	bindings := k.frame.graph.Bindings
	if last := bindings[keys[len(keys)-1]]; last.Kind == binding.Assign && bindings[last.From].Kind == binding.Value {
		return bindings[last.From].Node.(syntax.Expr)
	}
	return nil
}

// isEnumMember reports whether an assignment in the class body makes a member of an enum.
func (k *class) isEnumMember(name string, keys []binding.Key) bool {
	if !k.Is(types.Enum) || strings.HasPrefix(name, "_") && (strings.HasSuffix(name, "_") || strings.HasPrefix(name, "_"+k.Name+"__")) {
		return false
	}
	c := k.checker
	defer c.leave(c.enter(k.frame, k.body))
	switch value := k.valueOf(keys).(type) {
	case *syntax.Lambda:
		return false
	case *syntax.Call:
		switch c.decoratorName(value) {
		case "enum.nonmember", "builtins.staticmethod", "builtins.classmethod", "builtins.property":
			return false
		}
	}
	return true
}

func (k *class) isMarkedAsMember(def *syntax.FunctionDef) bool {
	if len(def.Decorators) == 0 || !k.Is(types.Enum) {
		return false
	}
	defer k.checker.leave(k.checker.enter(k.frame, k.body))
	return k.checker.decoratorName(def.Decorators[0]) == "enum.member"
}

// enumMember returns a member of an enum. One that is assigned another is only its alias.
func (k *class) enumMember(name string, keys []binding.Key) *types.Member {
	if other, ok := k.valueOf(keys).(*syntax.Name); ok && other.Text != name {
		if _, earlier := k.definitions(other.Text); len(earlier) > 0 && earlier[0] < keys[0] && k.Own(other.Text).Is(types.EnumMember) {
			return &types.Member{Name: name, Flags: types.EnumMember | types.HasValue, Fixed: k.Own(other.Text).Fixed}
		}
	}
	return newEnumMember(k.Class, name)
}

func newEnumMember(class *types.Class, name string) *types.Member {
	literal := &types.Literal{Class: class, Kind: types.EnumLiteral, Text: name, Implicit: true}
	return &types.Member{Name: name, Flags: types.EnumMember | types.HasValue, Fixed: literal}
}

// enumMembers returns the members of an enum as literal types, without aliases.
func (c *Checker) enumMembers(class *types.Class) []types.Type {
	if !class.Is(types.Enum) {
		return nil
	}
	members, known := c.enums[class]
	if !known {
		for _, name := range class.Source.Names() {
			if member := class.Own(name); member != nil && member.Is(types.EnumMember) {
				if literal, ok := member.Type().(*types.Literal); ok && literal.Text == name {
					members = append(members, explicit(literal))
				}
			}
		}
		c.enums[class] = members
	}
	return members
}

func (c *Checker) isEnumClass(t types.Type) bool {
	object, ok := t.(*types.ClassObject)
	if !ok {
		return false
	}
	instance := c.nominal(c.bounded(object.Of))
	return instance != nil && instance.Class.Is(types.Enum)
}

// enumAttribute returns the name or the value of a member of an enum, and nil for anything else.
func (c *Checker) enumAttribute(member *types.Literal, name string) types.Type {
	if !member.Class.Is(types.Enum) || !isEnumAttribute(member.Class, name) {
		return nil
	}
	if name == "name" || name == "_name_" {
		return c.strLiteral(member.Text)
	}
	return c.enumValue(member)
}

func isEnumAttribute(class *types.Class, name string) bool {
	if name != "name" && name != "_name_" && name != "value" && name != "_value_" {
		return false
	}
	member := class.Lookup(name)
	return member == nil || member.Owner.Known != "" && !member.Is(types.EnumMember)
}

// enumValue returns the type of a member's value, as far as the source of its class tells.
func (c *Checker) enumValue(member *types.Literal) types.Type {
	if declared := member.Class.Lookup("_value_"); declared != nil && declared.Owner.Known == "" && declared.Is(types.Annotated) {
		return declared.Type()
	}
	k, ok := member.Class.Source.(*class)
	if !ok {
		if stored := member.Class.Own(valuesName); stored != nil {
			return stored.Type()
		}
		return types.Unknown
	}
	if created := k.Lookup("__new__"); created != nil && created.Owner.Known == "" {
		return types.Unknown
	}
	_, keys := k.definitions(member.Text)
	c.prepare(k.frame)
	defer c.leave(c.enter(k.frame, k.body))
	if call, ok := k.valueOf(keys).(*syntax.Call); ok && c.decoratorName(call) == "enum.auto" {
		if generator := k.Lookup("_generate_next_value_"); generator != nil && generator.Owner.Known == "" {
			return types.Unknown
		} else if k.DerivesFrom(c.class(strClass)) {
			return c.builtin(strClass)
		}
		return c.builtin(intClass)
	}
	return c.from(keys[len(keys)-1])
}

// valuesName names the made-up member that carries the type of an enum's values in an interface.
const valuesName = "<values>"

// enumAttributeOfAny is enumAttribute for a member that is not known.
func (c *Checker) enumAttributeOfAny(class *types.Class, name string) types.Type {
	if !isEnumAttribute(class, name) || len(c.enumMembers(class)) == 0 {
		return nil
	}
	if name == "name" || name == "_name_" {
		return c.builtin(strClass)
	}
	var values types.Joiner
	for _, member := range c.enumMembers(class) {
		values.Add(c.enumValue(member.(*types.Literal)))
	}
	return types.Loosen(values.Type())
}

// callEnum looks a member up by its value, or makes an enum from names.
func (c *Checker) callEnum(class *types.Class, k *call) types.Type {
	c.evaluateArguments(k)
	if len(k.args) == 1 || len(c.enumMembers(class)) > 0 {
		return class.Of()
	}
	return types.Unknown
}

func (c *Checker) functionalEnum(name string, base *types.Class, listed syntax.Expr) types.Type {
	names, _, ok := c.listedNames(listed)
	if !ok {
		return types.Unknown
	}
	source := &synthetic{header: types.Header{Bases: []*types.Instance{base.Of()}}}
	class := c.synthesize(name, c.module.Name, source)
	for _, member := range names {
		source.members = append(source.members, newEnumMember(class, member))
	}
	return c.classObject(class)
}
