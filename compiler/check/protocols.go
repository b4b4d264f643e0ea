package check

import (
	"slices"
	"strings"

	"rules_ppy/compiler/types"
)

var notProtocolMembers = setOf(`__init__ __new__ __slots__ __class_getitem__ __init_subclass__ __subclasshook__ __doc__
	__module__ __qualname__ __annotations__ __abstractmethods__ __dict__ __weakref__ __match_args__`)

// protocolMembers returns the names that a value needs in order to match a protocol.
func (c *Checker) protocolMembers(class *types.Class) []string {
	names, known := c.protocols[class]
	if known {
		return names
	}
	for _, ancestor := range append([]*types.Instance{class.Of()}, class.Header().MRO...) {
		declared := ancestor.Class.Is(types.Protocol)
		if !declared && !c.isStructural(ancestor.Class) {
			continue
		}
		for _, name := range ancestor.Class.Source.Names() {
			member := ancestor.Class.Own(name)
			if member != nil && !notProtocolMembers[name] && !member.Is(types.InstanceOnly) && !slices.Contains(names, name) &&
				(declared || isDunder(name)) {
				names = append(names, name)
			}
		}
	}
	c.protocols[class] = names
	return names
}

func isDunder(name string) bool {
	return len(name) > 4 && strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}

// conforms reports whether a value has all that a protocol asks for.
func (c *Checker) conforms(got types.Type, want *types.Instance) bool {
	if literal, ok := got.(*types.Literal); ok {
		got = literal.Class.Of()
	}
	instance, ok := got.(*types.Instance)
	lasting := ok && len(instance.Args) == 0 && instance.Class.Known != "" && !slices.ContainsFunc(want.Args, func(t types.Type) bool { return !types.IsGradual(t) })
	key := [2]types.Type{got, want.Class.Of()}
	if lasting {
		if verdict, known := c.conforming[key]; known {
			return verdict
		}
	}
	verdict := c.assuming(got, want, func() bool { return c.firstMisfit(got, want) == "" })
	if lasting && len(c.assumed) == 0 {
		if c.conforming == nil {
			c.conforming = map[[2]types.Type]bool{}
		}
		c.conforming[key] = verdict
	}
	return verdict
}

// firstMisfit returns the first member of a protocol that a value lacks or has wrongly, or "".
func (c *Checker) firstMisfit(got types.Type, want *types.Instance) string {
	defer func(before bool) { c.ignoreNames = before }(c.ignoreNames)
	for _, name := range c.protocolMembers(want.Class) {
		c.ignoreNames = name != "__call__" && (isDunder(name) || !c.config.TypesOnly || want.Class.Known != "")
		if !c.memberConforms(got, want, name) {
			return name
		}
	}
	return ""
}

func (c *Checker) memberConforms(got types.Type, want *types.Instance, name string) bool {
	wanted := want.Class.Lookup(name)
	object, isClass := got.(*types.ClassObject)
	var have types.Type
	switch {
	case name == "__class__" && c.nominal(got) != nil: // with a setter, it asks for one class exactly
		have = types.ClassObjectOf(c.nominal(got))
		stored := c.writableType(wanted, want, got)
		return c.assignable(have, c.readMember(wanted, want, got)) && (stored == nil || c.assignable(stored, have))
	case name == "__call__" && !isInstance(got):
		have = got
	case isClass && isDunder(name) && wanted.Is(types.Method):
		have = c.instanceMember(c.nominal(object), got, name)
	case isDunder(name):
		have = c.special(got, name)
		if have == nil && !wanted.Is(types.Method) {
			have = c.member(got, name)
		}
	default:
		have = c.member(got, name)
	}
	if have == nil && (want.Class.Foreign && c.hasInCPython(got, name) || c.hasByPlugin(got, name)) {
		return true
	}
	if have == nil || !c.assignable(have, c.readMember(wanted, want, got)) {
		return false
	}
	var own *types.Member
	if instance := c.nominal(got); isClass {
		if class := types.ClassOf(object); class != nil {
			own = class.Lookup(name)
		}
		if wanted.Is(types.Annotated) && (wanted.Is(types.ClassVar) || own != nil && own.Is(types.Annotated) && !own.Is(types.ClassVar)) {
			return false
		}
	} else if instance != nil {
		own = instance.Class.Lookup(name)
		if own != nil && wanted.Is(types.Annotated) && !own.Is(types.Method) && wanted.Is(types.ClassVar) != own.Is(types.ClassVar) &&
			(own.Is(types.Annotated) || own.Is(types.InstanceOnly)) && !own.Is(types.Synthesized) && !wanted.Is(types.Final) {
			return false
		}
	}
	stored := c.writableType(wanted, want, got)
	if stored == nil || own == nil || isClass || own.Is(types.Synthesized) {
		return true
	}
	accepted := c.writableType(own, c.nominal(got), got)
	return accepted != nil && c.assignable(stored, accepted)
}

func isInstance(t types.Type) bool { _, ok := t.(*types.Instance); return ok }

// writableType returns what may be assigned to a member through an instance, or nil if nothing may.
func (c *Checker) writableType(member *types.Member, instance *types.Instance, self types.Type) types.Type {
	t := c.specialize(member, instance, self)
	if property, ok := t.(*types.Property); ok {
		if setter, ok := property.Set.(*types.Callable); ok && len(setter.Params) == 2 {
			return setter.Params[1].Type
		}
		return nil
	}
	if member.Is(types.Method|types.Final|types.ReadOnly|types.ClassVar) || c.isFrozenField(member) {
		return nil
	}
	return t
}

// whyNot explains, where that helps, why a type does not fit.
func (c *Checker) whyNot(got, want types.Type) string {
	target, ok := want.(*types.Instance)
	if !ok || len(types.Members(got)) != 1 {
		return ""
	}
	defer c.undo(c.mark())
	if instance := c.nominal(got); instance != nil && instance.Class == target.Class {
		for i := range min(len(instance.Args), len(target.Args)) {
			if c.varianceOf(target.Class, i) == types.Invariant && c.wouldFit(instance.Args[i], target.Args[i]) && !c.wouldFit(target.Args[i], instance.Args[i]) {
				return describe("`%s` can be written to, so its type arguments must be the same", target.Class.Name)
			}
		}
		return ""
	}
	if !target.Class.Is(types.Protocol) && !c.isStructural(target.Class) {
		return ""
	}
	name := c.firstMisfit(got, target)
	if name == "" {
		return ""
	}
	if have := c.member(got, name); have != nil {
		return describe("its `%s` is %s, and the protocol needs %s", name, have, c.readMember(target.Class.Lookup(name), target, got))
	}
	return describe("it has no `%s`", name)
}
