package check

import (
	"slices"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// checkTypeVariable reports a default that is outside a type variable's limits.
func (c *Checker) checkTypeVariable(at syntax.Node, variable *types.TypeVar) {
	limits := variable.Limits()
	if limits.Default == nil || variable.Kind != types.PlainVar || !c.config.TypesOnly {
		return
	}
	fits := c.wouldFit(limits.Default, c.upperBound(variable))
	if limits.Constraints != nil {
		options := []types.Type{limits.Default}
		if other, ok := limits.Default.(*types.TypeVar); ok {
			options, fits = other.Limits().Constraints, other.Limits().Constraints != nil
		}
		for _, option := range options {
			fits = fits && (types.IsGradual(option) || slices.ContainsFunc(limits.Constraints, func(t types.Type) bool { return types.Equal(t, option) }))
		}
	}
	if !fits {
		c.badDeclaration(at, "the default %s is outside the limits of `%s`", limits.Default, variable.Name)
	}
}

func (c *Checker) checkTypeParameters(owner syntax.Node, params []*syntax.TypeParam) {
	variables := c.typeParameters(owner, params)
	for i, variable := range variables {
		c.checkTypeVariable(params[i], variable)
		for outer := c.scope; outer != nil; outer = outer.Parent {
			if outer.Kind == scope.TypeParams && outer.Lookup(variable.Name) != nil {
				c.specErrorf(params[i], diag.InvalidDeclaration, "`%s` is already a type parameter of the scope around this one", variable.Name)
			}
		}
	}
	if len(params) > 0 {
		c.checkDefaultOrder(params[0], variables)
	}
}

// checkDefaultOrder reports on a list of type parameters as a whole.
func (c *Checker) checkDefaultOrder(at syntax.Node, params []*types.TypeVar) {
	if !c.config.TypesOnly {
		return
	}
	defaulted, variadic := false, false
	for i, param := range params {
		fallback := param.Limits().Default
		switch {
		case variadic && param.Kind == types.TupleVar:
			c.badDeclaration(at, "there can be only one TypeVarTuple among type parameters")
		case fallback == nil && defaulted && param.Kind != types.TupleVar:
			c.badDeclaration(at, "`%s` has no default, and follows a type parameter that has", param.Name)
		case fallback != nil && variadic && param.Kind == types.PlainVar:
			c.badDeclaration(at, "`%s` follows a TypeVarTuple, and so cannot have a default", param.Name)
		}
		for _, used := range types.AppendFreeVars(nil, fallback) {
			if !slices.Contains(params[:i], used) {
				c.badDeclaration(at, "the default of `%s` uses `%s`, which does not come before it", param.Name, used.Name)
			}
		}
		defaulted, variadic = defaulted || fallback != nil, variadic || param.Kind == types.TupleVar
	}
}

func (c *Checker) checkGenericClass(k *class) {
	header := k.Header()
	if len(k.def.TypeParams) == 0 {
		c.checkDefaultOrder(k.def.Name, header.Params)
	}
	for outer := k.outer; outer != nil && len(header.Params) > 0; outer = outer.Parent {
		bound := c.boundVariables(outer)
		if at := slices.IndexFunc(header.Params, func(v *types.TypeVar) bool { return slices.Contains(bound, v) }); at >= 0 {
			c.badDeclaration(k.def.Name, "`%s` already belongs to the scope around this class", header.Params[at].Name)
			break
		}
	}
	for i, param := range header.Params {
		if param.Variance == types.InferVariance {
			continue
		}
		var uses polarity
		for _, base := range header.Bases {
			uses |= c.usesOf(param, base, produced)
		}
		if uses&^produced.under(param.Variance) != 0 {
			c.badDeclaration(k.def.Name, "the variance of `%s` does not suit its use in a base class", param.Name)
		} else if k.Is(types.Protocol) && param.Kind == types.PlainVar && c.protocolVariance(k, i) != param.Variance {
			c.badDeclaration(k.def.Name, "the variance of `%s` is not the one that the protocol's members imply", param.Name)
		}
	}
	for i, base := range header.Bases {
		for _, other := range header.Bases[:i] {
			c.checkSharedAncestors(k, base, other)
		}
	}
}

// protocolVariance infers the variance of a parameter without regard to what is declared of it.
func (c *Checker) protocolVariance(k *class, index int) types.Variance {
	header := k.Header()
	param := header.Params[index]
	declared, inferred := param.Variance, header.Variances
	param.Variance, header.Variances = types.InferVariance, slices.Repeat([]types.Variance{types.InferVariance}, len(header.Params))
	defer func() { param.Variance, header.Variances = declared, inferred }()
	return c.inferVariance(k.Class, param)
}

func (c *Checker) checkSharedAncestors(k *class, a, b *types.Instance) {
	for _, ancestor := range append([]*types.Instance{a}, a.Class.Header().MRO...) {
		if x, y := c.upcast(a, ancestor.Class), c.upcast(b, ancestor.Class); y != nil && !c.wouldFit(x, y) && !c.wouldFit(y, x) {
			c.badDeclaration(k.def.Name, "the bases disagree: one is %s, and another %s", x, y)
			return
		}
	}
}

// checkGenericAttribute reports a use, through the class, of an instance variable whose type
// depends on the instance's type arguments.
func (c *Checker) checkGenericAttribute(e *syntax.Attribute, member *types.Member) {
	if member.Is(types.Annotated) && !member.Is(types.ClassVar) && len(types.AppendFreeVars(nil, member.Type())) > 0 && !isDescriptor(member.Type()) {
		c.specErrorf(e, diag.InvalidType, "`%s` is generic, so it can be used only through an instance", member.Name)
	}
}

func isDescriptor(t types.Type) bool {
	instance, ok := t.(*types.Instance)
	return ok && instance.Class.Lookup("__get__") != nil
}

// checkAttributeUse applies the specification's rules on reading an attribute of type t.
func (c *Checker) checkAttributeUse(e *syntax.Attribute, receiver, t types.Type) {
	c.checkDeprecated(e.Attr, t)
	var member *types.Member
	switch receiver := receiver.(type) {
	case *types.ClassObject:
		if class := types.ClassOf(receiver); class != nil && receiver.Exact && class.Lookup(e.Attr.Text) != nil {
			c.checkGenericAttribute(e, class.Lookup(e.Attr.Text))
		}
	case *types.Instance:
		member = receiver.Class.Lookup(e.Attr.Text)
	case *types.Super:
		found, _ := c.superLookup(receiver, e.Attr.Text)
		if def := types.DefOf(t); found != nil && def.Has(types.TrivialBody) && !found.Owner.Is(types.StubClass) && !def.Has(types.Overload) &&
			(def.Has(types.AbstractMethod) || found.Owner.Is(types.Protocol)) && !receiver.After.Is(types.Protocol) {
			c.errorf(e, diag.AbstractUse, "`%s` has no implementation in `%s`", e.Attr.Text, found.Owner.Name)
		}
	}
	if member != nil && member.Is(types.Method) && e.Ctx == syntax.Load {
		if property, ok := member.Type().(*types.Property); ok {
			c.checkDeprecated(e.Attr, property.Get)
		}
	}
}

// checkDeprecated reports a use of a function or class that is marked as deprecated. An overload
// is reported where a call chooses it.
func (c *Checker) checkDeprecated(at syntax.Node, t types.Type) {
	if fn := c.frame.function; !c.config.TypesOnly || fn != nil && (fn.info.Has(types.Deprecated) || fn.owner != nil && fn.owner.Is(types.DeprecatedClass)) {
		return
	}
	signatures := types.Signatures(t)
	if class := types.ClassOf(t); class != nil && class.Known == "" && class.Is(types.DeprecatedClass) {
		c.errorf(at, diag.DeprecatedUse, "`%s` is deprecated", class.Name)
	} else if len(signatures) == 1 && isDeprecated(signatures[0]) {
		c.errorf(at, diag.DeprecatedUse, "`%s` is deprecated", signatures[0].Def.Name)
	}
}

// isDeprecated leaves the standard library out: code that supports older versions must use those parts.
func isDeprecated(signature *types.Callable) bool {
	return signature.Def.Has(types.Deprecated) && signature.Def.Known == ""
}

// checkClassTest reports a second argument of isinstance or issubclass that cannot be tested for.
func (c *Checker) checkClassTest(e *syntax.Call, value, tested types.Type, ofClass bool) {
	if !c.reporting {
		return
	}
	parts := []types.Type{tested}
	if tuple, ok := tested.(*types.Tuple); ok {
		parts = tuple.Elems
	}
	for _, part := range parts {
		if form, ok := part.(*types.Form); ok && form.Alias != nil && form.Alias.Lazy {
			c.errorf(e.Args[1], diag.TypeMismatch, "an alias made by a type statement is no class")
		} else if object, ok := c.asValue(part).(*types.ClassObject); ok && object.Exact && !object.Bare && len(c.nominal(object.Of).Args) > 0 && !isForm(part) {
			c.errorf(e.Args[1], diag.TypeMismatch, "a class with type arguments cannot be tested for")
		} else if _, isLiteral := part.(*types.Literal); isLiteral || isKnown(part, "builtins.list") {
			c.errorf(e.Args[1], diag.TypeMismatch, "%s is no class", part)
		} else if class := types.ClassOf(c.asValue(part)); class != nil && c.asValue(part).(*types.ClassObject).Exact {
			if reason := c.whyUntestable(class, value, ofClass); reason != "" {
				c.errorf(e.Args[1], diag.TypeMismatch, "`%s` cannot be tested for: %s", class.Name, reason)
			}
		}
	}
}

func (c *Checker) whyUntestable(class *types.Class, value types.Type, ofClass bool) string {
	switch {
	case class.Is(types.TypedDict | types.NewType):
		return "it is no class of its own at run time"
	case !class.Is(types.Protocol) || class.Known != "" && !c.config.TypesOnly:
		return ""
	case !class.Is(types.RuntimeCheckable):
		return "the protocol is not marked `@runtime_checkable`"
	}
	names := c.protocolMembers(class)
	if ofClass && slices.ContainsFunc(names, func(name string) bool { return !class.Lookup(name).Is(types.Method) }) {
		return "the protocol has members that are not methods"
	}
	if object, ok := value.(*types.ClassObject); ok && ofClass {
		value = c.instanceOf(object)
	}
	if c.config.TypesOnly && isInstance(value) && !c.hasUnknownBase(value) && !c.wouldFit(value, class.Erased(types.Any)) &&
		!slices.ContainsFunc(names, func(name string) bool { have := c.member(value, name); return have == nil || have == types.None }) {
		return "the value has the protocol's members, with other types"
	}
	return ""
}
