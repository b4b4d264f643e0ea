package check

import (
	"slices"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// attributeStore is an assignment to an attribute.
type attributeStore struct {
	target *syntax.Attribute
	at     syntax.Node // the value
	name   string
	value  types.Type
}

// assignAttribute checks a store, and returns what is then known of the attribute.
func (c *Checker) assignAttribute(target *syntax.Attribute, at syntax.Node, value types.Type) types.Type {
	receiver := c.expr(target.Value, nil)
	store := attributeStore{target, at, c.mangled(target.Attr.Text), value}
	if c.reporting {
		c.eachMember(receiver, func(one types.Type) types.Type {
			c.storeAttribute(one, one, store)
			return one
		})
	}
	declared := c.attributeTarget(receiver, store.name)
	if instance, ok := declared.(*types.Instance); ok && instance.Class.Lookup("__set__") != nil || types.IsGradual(receiver) {
		return unnarrowed
	}
	if declared == nil {
		if types.IsGradual(value) || value == types.None && c.infers() {
			return unnarrowed
		}
		return value
	}
	if instance := c.nominal(c.bounded(receiver)); instance != nil {
		if member := instance.Class.Lookup(store.name); member != nil && (member.Is(types.Method) || c.converterOf(member) != nil) {
			return unnarrowed
		}
	}
	if _, isUnion := c.surface(declared).(*types.Union); !isUnion {
		return unnarrowed
	}
	return c.narrowOnAssignment(declared, value, false)
}

func (c *Checker) storeAttribute(receiver, self types.Type, store attributeStore) {
	switch receiver := receiver.(type) {
	case *types.Gradual, *types.Argument, *types.Operation:
	case *types.TypeVar:
		c.eachMember(c.upperBound(receiver), func(bound types.Type) types.Type {
			c.storeAttribute(bound, self, store)
			return bound
		})
	case *types.Module:
		if declared := c.moduleMember(receiver, store.name); declared == nil {
			c.specErrorf(store.target.Attr, diag.UnknownAttribute, "module `%s` has no attribute `%s`", receiver.Name, store.name)
		} else if member := ownOf(receiver, store.name); member != nil && member.Is(types.Annotated) {
			c.expectStored(store, declared)
		}
	case *types.ClassObject:
		c.storeOnClass(receiver, store)
	case *types.Callable, *types.Overloaded, *types.Form:
		if c.member(receiver, store.name) == nil && c.askPlugins(store.target, receiver, store.name, nil) == nil {
			c.missingAttribute(store.target.Attr, receiver, store.name)
		}
	default:
		if instance := c.nominal(receiver); instance != nil {
			c.storeOnInstance(instance, self, store)
		} else {
			c.missingAttribute(store.target.Attr, receiver, store.name)
		}
	}
}

func ownOf(module *types.Module, name string) *types.Member {
	if module.Source == nil {
		return nil
	}
	return module.Source.Member(name)
}

func (c *Checker) expectStored(store attributeStore, declared types.Type) {
	c.expect(store.at, store.value, declared, diag.TypeMismatch, "%s is assigned to `"+store.target.Attr.Text+"`, which is declared as %s")
}

func (c *Checker) storeOnClass(object *types.ClassObject, store attributeStore) {
	self := c.instanceOf(object)
	instance := c.nominal(c.bounded(self))
	if instance == nil {
		return
	}
	member := instance.Class.Lookup(store.name)
	switch {
	case member == nil:
		if c.config.TypesOnly && c.member(object, store.name) == nil {
			c.missingAttribute(store.target.Attr, object, store.name)
		}
	case member.Is(types.Final | types.EnumMember):
		c.errorf(store.target, diag.ReadOnly, "`%s` is final, and cannot be assigned", member.Name)
	case member.Is(types.Undeclared):
		c.storeInferred(member, instance, self, store)
	case member.Is(types.Annotated):
		c.checkGenericAttribute(store.target, member)
		c.expectStored(store, c.specialize(member, instance, self))
	}
}

func (c *Checker) storeOnInstance(instance *types.Instance, self types.Type, store attributeStore) {
	class := instance.Class
	member := class.Lookup(store.name)
	if member == nil {
		member = c.outsideField(class, store.name)
	}
	if member == nil || class.Is(types.TypedDict) {
		hook := class.Lookup("__setattr__")
		if !class.Is(types.UnknownBase) && (hook == nil || hook.Owner.Known == "builtins.object") && c.member(instance, store.name) == nil {
			c.missingAttribute(store.target.Attr, instance, store.name)
		}
		return
	}
	if c.modelRecord(instance) != nil && c.expectsRefusal(store.target) || c.isLooseClass(member.Owner) {
		return
	}
	if reason := c.whyReadOnly(member, class); reason != "" {
		c.errorf(store.target, diag.ReadOnly, "`%s` cannot be assigned: %s", member.Name, reason)
		return
	}
	declared := c.specialize(member, instance, self)
	if property, ok := declared.(*types.Property); ok {
		if hook := class.Lookup("__setattr__"); property.Set == nil && hook != nil && hook.Owner.Known != "builtins.object" && c.infers() {
			return // the hook may take it
		} else if property.Set == nil {
			c.errorf(store.target, diag.ReadOnly, "`%s` cannot be assigned: the property has no setter", member.Name)
			return
		}
		c.checkDeprecated(store.target, property.Set)
		c.callSetter(c.bind(property.Set, self), store)
		return
	}
	if descriptor, ok := declared.(*types.Instance); ok && !member.Is(types.InstanceOnly) {
		if setter := descriptor.Class.Lookup("__set__"); setter != nil {
			c.callSetter(c.readMember(setter, descriptor, descriptor), store, argument{node: store.target, typ: self})
			return
		}
		if descriptor.Class.Lookup("__get__") != nil {
			declared = types.Join(declared, c.readMember(member, instance, self))
		}
	}
	switch {
	case member.Is(types.Undeclared):
		c.checkSlot(class, store)
		c.storeInferred(member, instance, self, store)
	case member.Is(types.Method):
	case c.converterOf(member) != nil:
		c.expectStored(store, c.converterOf(member))
	default:
		c.expectStored(store, declared)
	}
}

func (c *Checker) callSetter(setter types.Type, store attributeStore, first ...argument) {
	c.callEach(setter, &call{node: store.target, args: append(first, argument{node: store.at, typ: store.value})})
}

func (c *Checker) whyReadOnly(member *types.Member, class *types.Class) string {
	fn := c.frame.function
	initializing := fn != nil && fn.owner != nil && fn.owner.Class == member.Owner && (fn.def.Name.Text == "__init__" || fn.def.Name.Text == "__post_init__")
	switch {
	case member.Is(types.Final) && (!initializing || member.Is(types.HasValue)):
		return "it is final"
	case member.Is(types.ClassVar):
		return "it is a class variable, so assign it on the class"
	case c.isFrozenField(member):
		return "`" + member.Owner.Name + "` is frozen"
	case class.Record() != nil && class.Record().Has(types.Frozen) && !member.Is(types.Method):
		return "`" + class.Name + "` is frozen"
	}
	return ""
}

func (c *Checker) isFrozenField(member *types.Member) bool {
	record := member.Owner.Record()
	return record != nil && (record.Has(types.Frozen) || member.Owner.Is(types.NamedTuple)) && record.Field(member.Name) != nil
}

// storeInferred adds a value to the type of a field that has no annotation. Outside the field's
// target, the value must fit what was inferred there.
func (c *Checker) storeInferred(member *types.Member, instance *types.Instance, self types.Type, store attributeStore) {
	current := c.specialize(member, instance, self)
	if member.Cell != nil && !member.Cell.Frozen && c.infers() {
		if slices.ContainsFunc(types.Members(types.Widen(store.value)), func(one types.Type) bool { return !c.covers(current, one) }) {
			c.store(member.Cell, store.value)
		}
		if hasCell(store.value) || hasCell(current) {
			c.fits(store.value, current)
		}
		return
	}
	if variable, ok := self.(*types.TypeVar); ok && variable.IsSelf || current == types.None {
		return
	}
	c.expect(store.at, store.value, current, diag.TypeMismatch, "%s is assigned to `"+member.Name+"`, which holds %s")
}

// checkSlot reports a field that no __slots__ of a class or its ancestors has room for.
func (c *Checker) checkSlot(class *types.Class, store attributeStore) {
	if !c.config.TypesOnly || class.Is(types.UnknownBase) {
		return
	}
	for _, ancestor := range append([]*types.Instance{class.Of()}, class.Header().MRO...) {
		if ancestor.Class.Known == "builtins.object" {
			continue
		}
		names, limited := slotsOf(ancestor.Class)
		if !limited || slices.Contains(names, store.target.Attr.Text) || slices.Contains(names, "__dict__") {
			return
		}
	}
	c.errorf(store.target, diag.UnknownAttribute, "`%s` is not among the `__slots__` of `%s`", store.name, class.Name)
}
