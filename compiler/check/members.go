package check

import (
	"slices"

	"rules_ppy/compiler/types"
)

// eachMember joins the results of an operation on each member of a union. For a loose union it
// leaves out the members that the operation refuses, unless it refuses all.
func (c *Checker) eachMember(t types.Type, operate func(types.Type) types.Type) types.Type {
	union, ok := t.(*types.Union)
	if !ok {
		if t == types.Never {
			return t
		}
		return operate(t)
	}
	return c.eachOfUnion(union, operate)
}

func (c *Checker) eachOfUnion(union *types.Union, operate func(types.Type) types.Type) types.Type {
	members := union.Members
	if union.Loose {
		outer := c.silence()
		members = slices.DeleteFunc(slices.Clone(members), func(member types.Type) bool {
			failures, mark := c.failures, c.mark()
			operate(member)
			c.undo(mark)
			failed := c.failures > failures
			c.failures = failures
			return failed
		})
		c.leave(outer)
		if len(members) == 0 {
			members = types.Members(types.Without(union, types.None))[:1]
		}
	}
	results := types.Joiner{Loose: union.Loose}
	failures := c.failures
	outer := c.context
	for _, member := range members {
		results.Add(operate(member))
		c.reporting = c.reporting && c.failures == failures // one mistake is enough
	}
	c.leave(outer)
	return results.Type()
}

// asValue returns what a form is at run time, where that is known, and other types as they are.
func (c *Checker) asValue(t types.Type) types.Type {
	form, ok := t.(*types.Form)
	switch {
	case !ok:
		return t
	case form.Special != "":
		return c.definitionOf(form)
	case form.Alias != nil && !form.Alias.Lazy && !form.Alias.Annotated:
		switch target := form.Alias.Target().(type) {
		case *types.Instance:
			if len(form.Alias.Params) > 0 && types.EqualAll(target.Args, types.AsArgs(form.Alias.Params)) {
				return c.classObject(target.Class)
			}
			return &types.ClassObject{Of: c.aliasType(form.Alias, nil), Exact: true}
		case *types.Tuple:
			return &types.ClassObject{Of: c.aliasType(form.Alias, nil), Exact: true}
		case *types.ClassObject:
			return c.classObject(c.class(typeClass))
		case *types.Gradual:
			return target
		}
	}
	return t
}

// classObject returns the type of a class's name.
func (c *Checker) classObject(class *types.Class) *types.ClassObject {
	return &types.ClassObject{Of: class.Of(), Exact: true, Bare: true}
}

// instanceOf returns the type of an instance of a class object.
func (c *Checker) instanceOf(object *types.ClassObject) types.Type {
	if class := types.ClassOf(object); class != nil && object.Bare {
		return c.bareType(class)
	}
	return object.Of
}

// member returns the type of an attribute of a value that is no union, or nil if it has none.
func (c *Checker) member(receiver types.Type, name string) types.Type {
	return c.memberAs(receiver, receiver, name)
}

func (c *Checker) memberAs(t, self types.Type, name string) types.Type {
	switch t := t.(type) {
	case *types.Instance:
		return c.instanceAttribute(t, self, name)
	case *types.Gradual:
		return t
	case *types.Module:
		return c.moduleMember(t, name)
	case *types.ClassObject:
		return c.classMember(t, name)
	case *types.Super:
		return c.superMember(t, name)
	case *types.TypeVar:
		return c.memberOfAll(c.upperBound(t), func(bound types.Type) types.Type {
			if t.Limits().Constraints != nil {
				return c.member(bound, name)
			}
			return c.memberAs(bound, self, name)
		})
	case *types.Union, *types.Cell, *types.AliasRef:
		return c.memberOfAll(c.surface(t), func(member types.Type) types.Type { return c.member(member, name) })
	case *types.Literal:
		if found := c.enumAttribute(t, name); found != nil {
			return found
		}
		if t.Implicit || t.Kind == types.EnumLiteral {
			self = t.Class.Of()
		} else if t.Kind == types.StrLiteral {
			self = types.LiteralString
		}
	case *types.Callable, *types.Overloaded:
		return c.functionMember(t, name)
	case *types.Form:
		return c.formMember(t, name)
	case *types.Var, *types.Argument, *types.Operation:
		return types.Unknown
	}
	if t == types.Never {
		return t
	}
	if instance := c.nominal(t); instance != nil {
		return c.instanceAttribute(instance, self, name)
	}
	if t == types.None && name == "__bool__" {
		return &types.Callable{Result: c.boolLiteral(false)}
	}
	return c.instanceMember(c.builtin(objectClass), self, name)
}

// memberOfAll joins what lookup finds in each member of t, or returns nil if it must fail.
func (c *Checker) memberOfAll(t types.Type, lookup func(types.Type) types.Type) types.Type {
	results := types.Joiner{Loose: types.IsLoose(t)}
	some := t == types.Never
	for _, member := range types.Members(t) {
		found := lookup(member)
		if found == nil && !results.Loose {
			return nil
		}
		some = some || found != nil
		results.Add(found)
	}
	if !some {
		return nil
	}
	return results.Type()
}

func (c *Checker) functionMember(t types.Type, name string) types.Type {
	switch name {
	case "__call__":
		return t
	case "__name__", "__qualname__", "__module__":
		return c.builtin(strClass)
	case "__doc__":
		return c.moduleAttribute(name)
	case "__self__", "__func__", "__wrapped__", "__defaults__", "__kwdefaults__", "__annotations__", "__type_params__":
		return types.Unknown
	}
	if class := c.optionalInstance("FunctionType"); class != nil {
		return c.instanceMember(class, t, name)
	}
	return c.instanceMember(c.builtin(objectClass), t, name)
}

func (c *Checker) formMember(form *types.Form, name string) types.Type {
	if variable, ok := form.Denotes.(*types.TypeVar); ok && variable.Kind == types.ParamSpecVar && (name == "args" || name == "kwargs") {
		return &types.Form{Denotes: &types.SpecPart{Spec: variable, Keywords: name == "kwargs"}}
	}
	if value := c.asValue(form); value != types.Type(form) {
		return c.member(value, name)
	}
	if form.Alias != nil && form.Alias.Lazy && !isDunder(name) {
		return nil
	}
	if form.Alias != nil && form.Alias.Lazy && c.config.TypesOnly {
		return c.instanceMember(c.libraryClass("typing", "TypeAliasType").Of(), form, name)
	}
	return types.Unknown
}

// instanceAttribute is instanceMember, with __getattr__ as the last resort.
func (c *Checker) instanceAttribute(instance *types.Instance, self types.Type, name string) types.Type {
	if name == "__class__" {
		return types.ClassObjectOf(self)
	}
	if name == "__new__" {
		return c.classMember(&types.ClassObject{Of: instance}, name)
	}
	if t := c.instanceMember(instance, self, name); t != nil {
		return t
	}
	if instance.Class.Known == "builtins.type" {
		return types.Any
	}
	if c.isImplemented(instance.Class, name) {
		return types.Unknown
	}
	for _, hook := range [...]string{"__getattr__", "__getattribute__"} {
		if member := instance.Class.Lookup(hook); member != nil && member.Owner.Known != "builtins.object" && member.Owner.Known != "builtins.type" {
			return c.tryCall(nil, c.readMember(member, instance, self), c.strLiteral(name))
		}
	}
	if record := c.modelRecord(instance); record != nil && record.Has(types.AnyAttributes) {
		return types.Unknown
	}
	if member := c.outsideField(instance.Class, name); member != nil {
		return member.Type()
	}
	if name == "__dict__" && !c.config.TypesOnly || name == "__doc__" || name == "__module__" {
		return types.Unknown
	}
	return nil
}

// special returns a method as operators find it: on the class, and never through __getattr__.
func (c *Checker) special(receiver types.Type, name string) types.Type {
	switch t := receiver.(type) {
	case *types.Instance:
		return c.instanceMember(t, t, name)
	case *types.ClassObject:
		if types.IsGradual(t.Of) {
			return t.Of
		}
		return c.instanceMember(c.nominal(t), t, name)
	}
	return c.member(receiver, name)
}

// instanceMember returns the type of a member of a class when it is read through self, or nil.
func (c *Checker) instanceMember(instance *types.Instance, self types.Type, name string) types.Type {
	class := instance.Class
	if class.Is(types.TypedDict) {
		return c.typedDictMember(instance, name)
	}
	member := class.Lookup(name)
	if member == nil || member.Owner.Known == "builtins.object" && class.Is(types.UnknownBase) {
		if class.Is(types.UnknownBase) {
			return types.Unknown
		}
		return nil
	}
	if class.Is(types.Enum) && member.Owner.Known != "" {
		if t := c.enumAttributeOfAny(class, name); t != nil {
			return t
		}
	}
	return c.readMember(member, instance, self)
}

// specialize returns a member's type for one instance, before descriptors and binding apply.
func (c *Checker) specialize(member *types.Member, instance *types.Instance, self types.Type) types.Type {
	t := member.Type()
	if plain, ok := t.(*types.Instance); ok && len(plain.Args) == 0 {
		return t
	}
	params := member.Owner.Params()
	var args []types.Type
	if len(params) > 0 {
		if base := c.upcast(instance, member.Owner); base != nil {
			args = base.Args
		}
	}
	return types.Rewrite(t, func(leaf types.Type) types.Type {
		variable, ok := leaf.(*types.TypeVar)
		if !ok {
			return leaf
		}
		if variable == member.Owner.Self() {
			return self
		}
		if i := slices.Index(params, variable); i >= len(args) {
			return types.GradualFor(variable, types.Unknown)
		} else if i >= 0 {
			return args[i]
		}
		return leaf
	})
}

// boundKey identifies a method of a receiver whose type is always the same value.
type boundKey struct {
	member   *types.Member
	receiver types.Type
}

// readMember returns the type of a member when it is read through self.
func (c *Checker) readMember(member *types.Member, instance *types.Instance, self types.Type) types.Type {
	variable, isVariable := self.(*types.TypeVar)
	lasting := member.Is(types.Method) && (member.Owner.Known != "" || !c.infers()) &&
		(self == types.Type(instance.Class.Of()) || isVariable && variable.IsSelf)
	if lasting {
		if t := c.boundMethods[boundKey{member, self}]; t != nil {
			return t
		}
	}
	t := c.specialize(member, instance, self)
	if !member.Is(types.InstanceOnly) {
		t = c.throughInstance(member, t, self)
	}
	if member.Owner.Foreign {
		t = c.fromModule(member.Owner.Module, t)
	}
	if lasting && !c.isGuessing() && len(c.assumed) == 0 && !types.DefOf(member.Type()).Has(types.InferredResult) {
		c.boundMethods[boundKey{member, self}] = t
	}
	return t
}

// throughInstance applies the descriptor protocol to a value that a class holds.
func (c *Checker) throughInstance(member *types.Member, t, self types.Type) types.Type {
	switch value := t.(type) {
	case *types.Callable, *types.Overloaded:
		def := types.DefOf(t)
		switch {
		case def.Has(types.ClassMethod):
			return c.bind(t, types.ClassObjectOf(self))
		case def.Has(types.StaticMethod), member.Is(types.Annotated) && !member.Is(types.ClassVar), types.Signatures(t)[0].Receiver != nil:
			return t
		case !member.Is(types.Method) && def != nil && def.Known != "" && !member.Is(types.Annotated) && member.Owner.Known == "":
			return t // the library's functions do not bind
		}
		return c.bind(t, self)
	case *types.Property:
		if result := c.tryCall(nil, c.bind(value.Get, self)); result != nil {
			return result
		}
		return types.Unknown
	case *types.Instance:
		if len(value.Args) > 0 || classRank(value.Class) == 0 {
			return c.getDescriptor(value, self, types.ClassObjectOf(self))
		}
	case *types.Union:
		if member.Is(types.Method) {
			return types.MapMembers(t, func(one types.Type) types.Type { return c.throughInstance(member, one, self) })
		}
	}
	return t
}

func (c *Checker) getDescriptor(value *types.Instance, instance, owner types.Type) types.Type {
	getter := value.Class.Lookup("__get__")
	if getter == nil && instance != types.None && value.Class.Lookup("__set__") != nil {
		return types.Unknown // whatever __set__ has left in the instance
	} else if getter == nil {
		return value
	}
	return c.indirectly(func() types.Type {
		return orUnknown(c.tryCall(nil, c.readMember(getter, value, value), instance, owner))
	})
}

// classMember returns the type of an attribute of a class object, or nil.
func (c *Checker) classMember(object *types.ClassObject, name string) types.Type {
	self := c.instanceOf(object)
	bound := c.bounded(self)
	if _, isUnion := bound.(*types.Union); isUnion {
		return c.memberOfAll(bound, func(one types.Type) types.Type { return c.classMember(&types.ClassObject{Of: one}, name) })
	}
	instance := c.nominal(bound)
	if instance == nil {
		if t := c.instanceMember(c.builtin(typeClass), object, name); t != nil || !types.IsGradual(bound) {
			return t
		}
		return bound
	}
	class, metaclass := instance.Class, c.nominal(object)
	member := class.Lookup(name)
	if member == nil || member.Is(types.InstanceOnly) || class.Is(types.TypedDict) || member.Owner.Known != "" && (name == "__class__" || name == "__name__") {
		if t := c.instanceMember(metaclass, object, name); t != nil || class.Is(types.UnknownBase) || member == nil && c.isImplemented(class, name) {
			return orUnknown(t)
		}
		if metaclass.Class.Known != "builtins.type" {
			if t := c.instanceAttribute(metaclass, object, name); t != nil {
				return t
			}
		}
		if class.Is(types.TypedDict) && name == "__total__" {
			return c.builtin(boolClass)
		} else if class.Is(types.TypedDict) && typedDictKeySets[name] {
			return c.libraryClass("builtins", "frozenset").Of(c.builtin(strClass))
		}
		if member == nil || class.Is(types.TypedDict) {
			return c.classAttribute(name)
		}
	}
	var generic []*types.TypeVar
	if object.Bare && member.Is(types.Method) && len(class.Params()) > 0 {
		generic, instance = class.Params(), class.Generic()
		self = instance
	}
	if name == "__new__" || member.Is(types.Method) && object.Exact && !types.DefOf(member.Type()).Has(types.ClassMethod|types.StaticMethod) {
		// The first argument says what Self is.
		own := &types.TypeVar{Name: "Self", Scoped: true, Load: func() types.Limits { return types.Limits{Bound: c.erased(bound)} }}
		if generic == nil || name == "__new__" {
			generic, self = append(slices.Clone(generic), own), own
		}
	}
	t := c.throughClass(member, c.specialize(member, instance, self), self)
	if generic == nil {
		return t
	}
	return mapSignatures(t, func(signature *types.Callable) *types.Callable {
		widened := *signature
		widened.TypeParams = slices.Concat(generic, signature.TypeParams)
		return &widened
	})
}

// erased returns a type with Unknown for its type variables.
func (c *Checker) erased(t types.Type) types.Type {
	return types.Substitute(t, types.AppendFreeVars(nil, t), nil)
}

func orUnknown(t types.Type) types.Type {
	if t == nil {
		return types.Unknown
	}
	return t
}

// classAttribute returns the type of an attribute that every class has, or nil.
func (c *Checker) classAttribute(name string) types.Type {
	switch name {
	case "__name__", "__qualname__", "__module__":
		return c.builtin(strClass)
	case "__doc__":
		return c.moduleAttribute(name)
	}
	return nil
}

func (c *Checker) throughClass(member *types.Member, t, self types.Type) types.Type {
	switch value := t.(type) {
	case *types.Callable, *types.Overloaded:
		if types.DefOf(t).Has(types.ClassMethod) {
			return c.bind(t, types.ClassObjectOf(self))
		}
	case *types.Instance:
		if !member.Is(types.InstanceOnly) {
			return c.getDescriptor(value, types.None, types.ClassObjectOf(self))
		}
	}
	return t
}

// superLookup returns the member that super() finds, and the instance that it is read through.
func (c *Checker) superLookup(super *types.Super, name string) (*types.Member, *types.Instance) {
	self := super.Self
	if object, ok := self.(*types.ClassObject); ok {
		self = object.Of
	}
	instance := c.nominal(c.bounded(self))
	if instance == nil || !instance.Class.DerivesFrom(super.After) {
		instance = super.After.Generic()
	}
	ancestors := instance.Class.Header().MRO
	after := slices.IndexFunc(ancestors, func(a *types.Instance) bool { return a.Class == super.After })
	for _, ancestor := range ancestors[after+1:] {
		if member := ancestor.Class.Own(name); member != nil {
			return member, instance
		}
	}
	return nil, instance
}

func (c *Checker) superMember(super *types.Super, name string) types.Type {
	member, instance := c.superLookup(super, name)
	fromObject := member == nil || member.Owner.Known == "builtins.object"
	// A mixin's super() may lead to any class that is joined with it later.
	isMixin := len(super.After.Header().MRO) <= 1 && !c.config.TypesOnly
	if fromObject && (super.After.Is(types.UnknownBase) || isMixin && name != "__new__") {
		return types.Unknown
	}
	if member == nil {
		return nil
	}
	if object, ok := super.Self.(*types.ClassObject); ok && fromObject && name == "__new__" {
		return c.classMember(&types.ClassObject{Of: c.builtin(objectClass)}, name)
	} else if ok {
		return c.throughClass(member, c.specialize(member, instance, object.Of), object.Of)
	}
	return c.readMember(member, instance, super.Self)
}
