package check

import (
	"slices"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// appliedType returns the type that a name with arguments spells.
func (c *Checker) appliedType(e *syntax.Subscript, value types.Type) types.Type {
	args := indexes(e)
	switch value := value.(type) {
	case *types.ClassObject:
		class := types.ClassOf(value)
		switch {
		case class == nil || !value.Bare:
		case class.Known == "builtins.tuple":
			return c.tupleType(args)
		case class.Known == "builtins.type" && len(args) == 1:
			return types.ClassObjectOf(c.typeExpr(args[0]))
		case len(class.Params()) == 0 && class.IsLoading():
			return class.Of(c.typeList(args)...)
		case len(class.Params()) == 0 && (class.Is(types.UnknownBase) || class.Known != "" && !c.config.TypesOnly):
			return class.Of()
		default:
			return class.Of(c.typeArguments(e, class.Name, class.Params(), args)...)
		}
	case *types.Form:
		if alias := value.Alias; alias != nil {
			if target := alias.Target(); target == nil && alias.Lazy {
				return &types.AliasRef{Alias: alias, Args: c.typeArguments(e, alias.Name, alias.Params, args)}
			} else if target == nil {
				return &types.AliasRef{Alias: alias, Args: c.typeList(args)}
			} else if target == types.Unknown {
				return target
			}
			return c.aliasType(alias, c.typeArguments(e, alias.Name, alias.Params, args))
		}
		if value.Special != "" {
			return c.appliedSpecial(e, value.Special, args)
		}
	case *types.Gradual:
		return types.Unknown
	}
	if value == types.Never || types.IsLoose(value) {
		return types.Unknown
	}
	return c.invalidType(e, "this takes no type arguments")
}

func (c *Checker) appliedSpecial(e *syntax.Subscript, special string, args []syntax.Expr) types.Type {
	switch special {
	case "typing.Union":
		var all types.Joiner
		for _, arg := range args {
			all.Add(c.typeExpr(arg))
		}
		return all.Type()
	case "typing.Literal":
		var all types.Joiner
		if tuple, ok := e.Index.(*syntax.Tuple); ok && tuple.Parenthesized {
			return c.invalidType(e.Index, "a tuple cannot be a literal type")
		}
		for _, arg := range args {
			all.Add(c.literalType(arg))
		}
		return all.Type()
	case "typing.Annotated":
		if len(args) < 2 {
			return c.invalidType(e, "`Annotated` takes a type and at least one value")
		}
		return c.typeExpr(args[0])
	case "typing.Callable":
		if len(args) != 2 {
			return c.invalidType(e, "`Callable` takes a list of parameters and a result")
		}
		return c.parameterList(args[0]).WithResult(c.typeExpr(args[1]))
	case "ppy.Array":
		return types.TupleOf(c.typeExpr(args[0]))
	}
	if len(args) != 1 {
		return c.invalidType(e, "`%s` does not take these arguments", shortName(special))
	}
	switch special {
	case "typing.Optional":
		return types.Join(c.typeExpr(args[0]), types.None)
	case "typing.TypeGuard", "typing.TypeIs":
		return &types.Guard{Of: c.typeExpr(args[0]), BothWays: special == "typing.TypeIs"}
	case "typing.TypeForm":
		return &types.TypeForm{Of: c.typeExpr(args[0])}
	case "ppy.Vector":
		return c.builtin(listClass, c.typeExpr(args[0]))
	case "_native.Virtual", "ppy.Owned", "ppy.Borrowed", "ppy.Mut":
		return c.typeExpr(args[0])
	}
	return c.invalidType(e, "`%s[...]` cannot stand here", shortName(special))
}

func (c *Checker) literalType(e syntax.Expr) types.Type {
	var t types.Type
	switch e := e.(type) {
	case *syntax.UnaryOp:
		if literal, ok := c.constant(e.Operand).(*types.Literal); ok && literal.Kind == types.IntLiteral && (e.Op == syntax.USub || e.Op == syntax.UAdd) {
			t = signed(literal, e.Op)
		}
	case *syntax.Subscript:
		t = c.typeExpr(e)
	case *syntax.Name, *syntax.Attribute:
		t = c.reference(e)
		if form, ok := t.(*types.Form); ok && form.Alias != nil {
			t = c.aliasType(form.Alias, nil)
		} else if literal, ok := t.(*types.Literal); ok && literal.Kind != types.EnumLiteral {
			t = nil
		}
	case *syntax.EllipsisLit:
	default:
		t = c.constant(e)
	}
	if t == nil || slices.ContainsFunc(types.Members(t), func(one types.Type) bool {
		_, isLiteral := one.(*types.Literal)
		return !isLiteral && one != types.None && one != types.Unknown
	}) {
		return c.invalidType(e, "a literal type is an integer, a string, bytes, a bool, None or a member of an enum")
	}
	return explicit(t)
}

func isEllipsis(e syntax.Expr) bool { _, ok := e.(*syntax.EllipsisLit); return ok }

func isEmptyTuple(args []syntax.Expr) bool {
	tuple, ok := args[0].(*syntax.Tuple)
	return ok && len(args) == 1 && len(tuple.Elts) == 0
}

func (c *Checker) tupleType(args []syntax.Expr) types.Type {
	if len(args) == 2 && isEllipsis(args[1]) {
		return types.TupleOf(c.typeExpr(args[0]))
	}
	if isEmptyTuple(args) {
		return &types.Tuple{}
	}
	failures := c.failures
	if tuple := c.checkedTuple(args[0], c.typeList(args)); c.failures == failures {
		return tuple
	}
	return types.TupleOf(types.Unknown)
}

func (c *Checker) checkedTuple(at syntax.Node, elems []types.Type) *types.Tuple {
	tuple := c.tupleFrom(elems)
	if len(tuple.Elems) != len(elems) {
		c.invalidType(at, "at most one part of a tuple can have any length")
	}
	return tuple
}

// typeList evaluates types of which some may be unpacked.
func (c *Checker) typeList(args []syntax.Expr) []types.Type {
	elems := make([]types.Type, 0, len(args))
	for _, arg := range args {
		if !c.isUnpacked(arg) {
			elems = append(elems, c.typeExpr(arg))
		} else if tuple, ok := c.annotation(arg, unpackQualifier).Type.(*types.Tuple); ok {
			elems = append(elems, tuple.Elems...)
		} else {
			elems = append(elems, &types.Repeat{Elem: types.Unknown})
		}
	}
	return elems
}

func (c *Checker) isUnpacked(e syntax.Expr) bool {
	subscript, ok := e.(*syntax.Subscript)
	_, starred := e.(*syntax.Starred)
	return starred || ok && c.specialName(subscript.Value) == "typing.Unpack"
}

// unpackedType returns the tuple or TypedDict that follows "*" or Unpack.
func (c *Checker) unpackedType(e syntax.Expr) types.Type {
	t := c.anyTypeExpr(e)
	if variable, ok := t.(*types.TypeVar); ok && variable.Kind == types.TupleVar {
		return types.AsArg(types.TupleVar, variable)
	}
	if _, isTuple := t.(*types.Tuple); isTuple || t == types.Unknown || isInstance(t) && c.nominal(t).Class.Is(types.TypedDict) {
		return t
	}
	return c.invalidType(e, "only a tuple, a TypeVarTuple or a TypedDict can be unpacked")
}

// parameterList evaluates what stands for a callable's parameters or a ParamSpec's value.
func (c *Checker) parameterList(e syntax.Expr) *types.Callable {
	switch e := e.(type) {
	case *syntax.EllipsisLit:
		return types.AnyParams
	case *syntax.List:
		return c.positionalList(e, e.Elts)
	case *syntax.Subscript:
		if args := indexes(e); c.specialName(e.Value) == "typing.Concatenate" {
			last := args[len(args)-1]
			if _, isList := last.(*syntax.List); !isList {
				prefix, tail := c.positionalList(e, args[:len(args)-1]), c.parameterList(last)
				return &types.Callable{Params: append(prefix.Params, tail.Params...), Rest: tail.Rest}
			}
		}
	case *syntax.Name, *syntax.Attribute, *syntax.StrLit:
		t := c.anyTypeExpr(e)
		if variable, ok := t.(*types.TypeVar); ok && variable.Kind == types.ParamSpecVar || t == types.Unknown {
			return &types.Callable{Rest: t}
		}
	}
	c.invalidType(e, "parameters are written as a list, `...`, a ParamSpec or `Concatenate[...]`")
	return types.AnyParams
}

func (c *Checker) positionalList(at syntax.Node, args []syntax.Expr) *types.Callable {
	return &types.Callable{Params: types.AppendTupleParams(nil, "args", c.checkedTuple(at, c.typeList(args)))}
}

func (c *Checker) isParameterList(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.EllipsisLit, *syntax.List:
		return true
	case *syntax.Subscript:
		return c.specialName(e.Value) == "typing.Concatenate"
	case *syntax.Name, *syntax.Attribute:
		form, _ := c.reference(e).(*types.Form)
		variable, ok := c.denotedBy(orUnknownForm(form)).(*types.TypeVar)
		return ok && variable.Kind == types.ParamSpecVar
	}
	return false
}

func orUnknownForm(form *types.Form) types.Type {
	if form == nil || form.Alias != nil {
		return types.Unknown
	}
	return form
}

// typeArguments evaluates the arguments of a generic class or alias, one for each of its parameters.
func (c *Checker) typeArguments(at syntax.Node, name string, params []*types.TypeVar, written []syntax.Expr) []types.Type {
	if len(params) == 1 && params[0].Kind == types.ParamSpecVar && (len(written) > 1 || !c.isParameterList(written[0])) {
		return []types.Type{c.positionalList(at, written)}
	}
	variadic := slices.IndexFunc(params, func(p *types.TypeVar) bool { return p.Kind == types.TupleVar })
	if spec := slices.IndexFunc(params, func(p *types.TypeVar) bool { return p.Kind == types.ParamSpecVar }); spec >= 0 && spec < variadic && spec < len(written) {
		return slices.Concat(c.typeArguments(at, name, params[:spec+1], written[:spec+1]), c.typeArguments(at, name, params[spec+1:], written[spec+1:]))
	}
	if variadic >= 0 {
		return c.variadicArguments(at, name, params, variadic, written)
	}
	if len(written) > len(params) {
		c.invalidType(at, "`%s` takes %d type arguments, not %d", name, len(params), len(written))
		written = written[:len(params)]
	}
	args := make([]types.Type, len(written), len(params))
	for i, arg := range written {
		if params[i].Kind == types.ParamSpecVar && c.specialName(arg) == "typing.Any" {
			args[i] = types.AnyParams
		} else if params[i].Kind == types.ParamSpecVar {
			args[i] = c.parameterList(arg)
		} else {
			args[i] = c.typeExpr(arg)
			c.checkLimits(arg, params[i], args[i])
		}
	}
	if len(args) < len(params) && params[len(args)].Limits().Default == nil && (c.config.TypesOnly || !lenientArity[name]) {
		c.invalidType(at, "`%s` takes %d type arguments, not %d", name, len(params), len(written))
	}
	return withDefaults(params, args)
}

// lenientArity holds the classes whose later type arguments may be left out.
var lenientArity = setOf("Generator AsyncGenerator AbstractContextManager AbstractAsyncContextManager slice")

func (c *Checker) variadicArguments(at syntax.Node, name string, params []*types.TypeVar, variadic int, written []syntax.Expr) []types.Type {
	var specs []types.Type
	end := len(params)
	for ; params[end-1].Kind == types.ParamSpecVar && end > variadic; end-- {
		if len(written) > 0 && c.isParameterList(written[len(written)-1]) {
			specs, written = append([]types.Type{c.parameterList(written[len(written)-1])}, specs...), written[:len(written)-1]
		}
	}
	var elems []types.Type
	if len(written) > 0 && !isEmptyTuple(written) {
		elems = c.checkedTuple(at, c.typeList(written)).Elems
	}
	after := end - variadic - 1
	// An unbounded tuple also fills the single parameters around the variadic one.
	if i := slices.IndexFunc(elems, types.IsVariadic); i >= 0 {
		if repeat, ok := elems[i].(*types.Repeat); ok {
			item := []types.Type{repeat.Elem}
			elems = slices.Concat(elems[:i], slices.Repeat(item, max(0, variadic-i)), elems[i:i+1], slices.Repeat(item, max(0, after-(len(elems)-i-1))), elems[i+1:])
		}
	}
	if len(elems) <= variadic && after == 0 && params[min(len(elems), variadic)].Limits().Default != nil {
		return withDefaults(params, elems)
	}
	if len(elems) < variadic+after || slices.ContainsFunc(slices.Concat(elems[:variadic], elems[len(elems)-after:]), types.IsVariadic) {
		c.invalidType(at, "`%s` needs %d single type arguments", name, variadic+after)
		return withDefaults(params, nil)
	}
	middle := &types.Tuple{Elems: elems[variadic : len(elems)-after]}
	return withDefaults(params, slices.Concat(elems[:variadic], []types.Type{middle}, elems[len(elems)-after:], specs))
}

// checkLimits notes that a type argument must respect its parameter's bound or constraints. That
// is tested last, since the classes concerned may not be complete yet.
func (c *Checker) checkLimits(at syntax.Node, param *types.TypeVar, arg types.Type) {
	if c.reporting && c.config.TypesOnly && !c.module.Library {
		c.module.limited = append(c.module.limited, limitedArgument{at, param, arg})
	}
}

type limitedArgument struct {
	at    syntax.Node
	param *types.TypeVar
	arg   types.Type
}

func (c *Checker) checkLimitedArguments(m *Module) {
	defer c.leave(c.enter(m.top, m.Scopes.Module))
	c.reporting = true
	for _, use := range m.limited {
		if variable, ok := use.arg.(*types.TypeVar); ok && variable.Limits().Bound == nil && variable.Limits().Constraints == nil {
			continue
		}
		if limit := c.upperBound(use.param); !c.wouldFit(use.arg, limit) {
			c.errorf(use.at, diag.InvalidType, "%s is outside the limit %s of `%s`", use.arg, limit, use.param.Name)
		}
	}
	m.limited = nil
}
