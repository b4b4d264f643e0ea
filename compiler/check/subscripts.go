package check

import (
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// iterate returns the type of the items of a value.
func (c *Checker) iterate(at syntax.Node, value types.Type, async bool) types.Type {
	if isSymbolic(value) {
		return c.constrain(&types.Operation{Kind: types.IterateOperation}, value)
	}
	return c.surface(c.eachMember(value, func(one types.Type) types.Type {
		item := c.itemType(at, one, async)
		if item == nil {
			found := c.operandError(at, one, "%s cannot be iterated over", one)
			if one != types.None {
				found.fallsBackTo(diag.LeftToRunTime)
			}
		}
		return orUnknown(item)
	}))
}

func (c *Checker) itemType(at syntax.Node, value types.Type, async bool) types.Type {
	if async {
		if iterator := c.callSpecial(at, value, "__aiter__"); iterator != nil {
			if step := c.callSpecial(at, iterator, "__anext__"); step != nil {
				return c.await(at, step)
			}
		}
		return nil
	}
	switch value := value.(type) {
	case *types.Gradual:
		return value
	case *types.Tuple:
		if item := c.elementOf(value); item != types.Never && value.Variadic() < 0 && c.infers() && !types.HasMember(item, types.None) {
			return types.Loosen(item)
		} else if item != types.Never {
			return item
		}
		return types.Unknown
	case *types.Instance:
		switch value.Class.Known {
		case "builtins.list", "builtins.set", "builtins.dict", "builtins.frozenset":
			if len(value.Args) > 0 {
				return value.Args[0]
			}
		case "builtins.range":
			return c.builtin(intClass)
		case "builtins.str":
			return value
		}
	case *types.ClassObject:
		if c.isEnumClass(value) {
			return c.instanceOf(value)
		}
	}
	if iterator := c.callSpecial(at, value, "__iter__"); iterator != nil {
		return c.memberOfAll(iterator, func(one types.Type) types.Type { return c.callSpecial(at, one, "__next__") })
	}
	return c.callSpecial(at, value, "__getitem__", c.builtin(intClass))
}

func (c *Checker) subscript(e *syntax.Subscript) types.Type {
	value := c.expr(e.Value, nil)
	if t := c.subscriptOfType(e, value); t != nil {
		return t
	}
	index := &argument{node: e.Index, expr: e.Index, typ: c.expr(e.Index, nil)}
	return c.narrowed(e, c.index(e, value, index))
}

// subscriptOfType returns the value of a subscript that spells a type, as list[int] does, or nil.
func (c *Checker) subscriptOfType(e *syntax.Subscript, value types.Type) types.Type {
	switch value := value.(type) {
	case *types.ClassObject:
		class := types.ClassOf(value)
		if class == nil || class.Is(types.Enum) || len(class.Params()) == 0 && class.Known != "builtins.type" {
			return nil
		}
	case *types.Form:
		if conversions[value.Special] {
			return c.conversion(e, value.Special)
		}
		if value.Special == "typing.Generic" || value.Special == "typing.Protocol" || value.Special == "_native.Virtual" {
			return types.Unknown
		}
	default:
		return nil
	}
	if !c.config.TypesOnly && c.tryTypeExpr(e) == nil {
		c.expr(e.Index, nil)
		return types.Unknown // a type that is put together at run time
	}
	t := c.typeExpr(e)
	if _, isClass := c.asValue(value).(*types.ClassObject); isClass && (isInstance(t) || c.asTuple(t) != nil) {
		return &types.ClassObject{Of: t, Exact: true}
	}
	return &types.Form{Denotes: t}
}

// index returns the type of value[index].
func (c *Checker) index(at syntax.Node, value types.Type, index *argument) types.Type {
	if isSymbolic(value) {
		return c.constrain(&types.Operation{Kind: types.IndexOperation}, value, index.typ)
	}
	if index.typ == types.Never {
		return types.Never
	}
	return c.eachMember(value, func(one types.Type) types.Type {
		if t := c.builtinIndex(at, one, index); t != nil {
			return t
		}
		method := c.special(one, "__getitem__")
		if _, isClass := one.(*types.ClassObject); isClass && method == nil {
			method = c.member(one, "__class_getitem__")
		}
		if method == nil {
			c.operandError(at, one, "%s cannot be indexed", one)
			return types.Unknown
		}
		if result := c.attempt(method, &call{node: at, args: []argument{*index}}); result != nil {
			return result
		}
		c.badIndex(index.node, method, one, index.typ)
		return types.Unknown
	})
}

func (c *Checker) badIndex(at syntax.Node, method, value, index types.Type, more ...types.Type) {
	found := c.errorf(at, diag.TypeMismatch, "%s cannot be indexed by %s", value, index)
	if rest := types.Without(index, types.None); found != nil && rest != index && rest != types.Never &&
		c.tryCall(nil, method, append([]types.Type{rest}, more...)...) != nil {
		found.help("test for None first").fallsBackTo(diag.PossibleNone)
	}
}

// builtinIndex returns value[index] where that needs no method, or more than a method can say; else nil.
func (c *Checker) builtinIndex(at syntax.Node, value types.Type, index *argument) types.Type {
	rank, _ := c.numberRank(index.typ)
	slice, isSlice := index.expr.(*syntax.Slice)
	isPosition := rank == intRank || rank == boolRank || !isSlice && index.typ == types.Pending
	if instance, ok := value.(*types.Instance); ok {
		switch {
		case instance.Class.Known == "builtins.list" && isPosition && len(instance.Args) == 1:
			return instance.Args[0]
		case instance.Class.Known == "builtins.str" && isPosition:
			return instance
		case instance.Class.Known == "builtins.dict" && len(instance.Args) == 2 && c.fits(index.typ, instance.Args[0]):
			return instance.Args[1]
		case instance.Class.Is(types.TypedDict):
			return c.typedDictItem(index.node, instance, index.typ)
		case instance.Class.Header().Tuple == nil && !instance.Class.Is(types.NamedTuple):
			return nil
		}
	} else if c.isEnumClass(value) {
		return c.instanceOf(value.(*types.ClassObject))
	} else if record := c.typedDictOf(value); record != nil {
		return c.typedDictItem(index.node, c.bounded(value).(*types.Instance), index.typ)
	}
	tuple := c.asTuple(value)
	switch {
	case tuple == nil:
	case isSlice:
		return c.sliceTuple(tuple, slice)
	case isPosition:
		if literal, ok := index.typ.(*types.Literal); ok && literal.Text == "" && (!literal.Implicit || isConstantIndex(index.expr) || tuple.Variadic() < 0 && int(max(literal.Int, -literal.Int-1)) < len(tuple.Elems)) {
			return c.indexTuple(at, tuple, int(literal.Int))
		}
		if item := c.elementOf(tuple); item != types.Never && c.infers() {
			return types.Loosen(item)
		}
	}
	return nil
}

func isConstantIndex(e syntax.Expr) bool { _, ok := constantInt(e); return ok }
