package check

import (
	"slices"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// specialCall returns the result of a call that no signature can describe, and nil for the rest.
func (c *Checker) specialCall(known string, e *syntax.Call) types.Type {
	plain := len(e.Keywords) == 0 && !slices.ContainsFunc(e.Args, func(arg syntax.Expr) bool { _, ok := arg.(*syntax.Starred); return ok })
	takes := func(count int) bool {
		if !plain || len(e.Args) != count {
			c.errorf(e, diag.BadArguments, "`%s` takes %d positional arguments", shortName(known), count)
		}
		return plain && len(e.Args) == count
	}
	switch known {
	case "typing.cast":
		if !takes(2) {
			return types.Unknown
		}
		c.expr(e.Args[1], nil)
		return c.typeExpr(e.Args[0])
	case "typing.reveal_type":
		if !takes(1) {
			return types.Unknown
		}
		t := c.expr(e.Args[0], nil)
		c.errorf(e.Args[0], diag.RevealedType, "the type is `%s`", types.Format(t))
		c.failures--
		return t
	case "typing.assert_type":
		if !takes(2) {
			return types.Unknown
		}
		return c.assertType(e)
	case "typing.TypeForm":
		if !takes(1) {
			return types.Unknown
		}
		return &types.TypeForm{Of: c.typeExpr(e.Args[0])}
	case "ppy.dynamic":
		if len(e.Args) == 0 {
			return &types.Form{Special: known}
		}
	case "builtins.super":
		return c.super(e)
	case "builtins.type":
		if plain && len(e.Args) == 1 {
			return c.typeOfValue(c.expr(e.Args[0], nil))
		}
	case "builtins.isinstance", "builtins.issubclass":
		if plain && len(e.Args) == 2 {
			c.checkClassTest(e, c.expr(e.Args[0], nil), c.expr(e.Args[1], nil), known == "builtins.issubclass")
			return c.builtin(boolClass)
		}
	case "builtins.getattr", "builtins.eval", "builtins.globals", "builtins.locals", "builtins.vars", "builtins.__import__", "importlib.import_module":
		return c.dynamicCall(known, e)
	}
	if definingCalls[known] && known[0] != 'e' {
		return types.Unknown // it declares nothing unless it is assigned to a name
	}
	return nil
}

func (c *Checker) assertType(e *syntax.Call) types.Type {
	t, want := c.expr(e.Args[0], nil), c.typeExpr(e.Args[1])
	settled := c.settle(t)
	if !c.isSame(settled, want) && !c.isSame(types.Widen(settled), want) {
		c.errorf(e, diag.WrongAssertedType, "the type is `%s`, not `%s`", types.Format(t), types.Format(want))
	}
	return t
}

// isSame reports whether two types are equivalent, and gradual in the same places.
func (c *Checker) isSame(a, b types.Type) bool {
	normal := func(t types.Type) types.Type {
		if isKnown(t, "builtins.type") {
			t = &types.ClassObject{Of: types.Any}
		} else if object, ok := t.(*types.ClassObject); ok {
			t = &types.ClassObject{Of: c.instanceOf(object)}
		} else if _, isGuard := t.(*types.Guard); isGuard {
			t = c.builtin(boolClass)
		} else if form, ok := t.(*types.Form); ok {
			if variable, ok := form.Denotes.(*types.TypeVar); ok {
				t = c.bareSpecial(nil, [...]string{"typing.TypeVar", "typing.TypeVarTuple", "typing.ParamSpec"}[variable.Kind])
			}
		}
		return types.Rewrite(c.surface(t), func(leaf types.Type) types.Type {
			if variable, ok := leaf.(*types.TypeVar); ok && variable.Narrows != nil {
				return variable.Limits().Bound
			} else if types.IsGradual(leaf) {
				return types.Any
			}
			return leaf
		})
	}
	if a, b = normal(a), normal(b); types.Equal(a, b) {
		return true
	}
	defer c.undo(c.mark())
	a, b = explicit(a), explicit(b)
	rank := func(t types.Type) int { rank, _ := c.numberRank(t); return rank }
	return !types.Contains(a, types.IsGradual) && !types.Contains(b, types.IsGradual) && c.equivalent(a, b) && (rank(a) == rank(b) || rank(a) == 0 || rank(b) == 0)
}

func (c *Checker) typeOfValue(t types.Type) types.Type {
	return types.MapMembers(t, func(one types.Type) types.Type {
		switch one.(type) {
		case *types.ClassObject:
			return &types.ClassObject{Of: c.nominal(one)}
		case *types.Callable, *types.Overloaded, *types.Module, *types.Form, *types.Argument, *types.Operation:
			return &types.ClassObject{Of: types.Unknown}
		}
		return types.ClassObjectOf(types.Widen(one))
	})
}

func (c *Checker) super(e *syntax.Call) types.Type {
	if len(e.Args) == 2 {
		class, self := types.ClassOf(c.expr(e.Args[0], nil)), c.expr(e.Args[1], nil)
		if class == nil || types.IsGradual(self) {
			return types.Unknown
		}
		return &types.Super{After: class, Self: self}
	}
	for f := c.frame; f.function != nil && c.scope.Kind != scope.Class; f = f.function.outer {
		if fn := f.function; fn.owner != nil {
			self := types.Type(fn.owner.Self())
			if fn.info.Has(types.ClassMethod | types.StaticMethod) {
				self = &types.ClassObject{Of: self}
			}
			return &types.Super{After: fn.owner.Class, Self: self}
		}
	}
	return types.Unknown
}

// dynamicCall returns the result of a function that looks at the program while it runs.
func (c *Checker) dynamicCall(known string, e *syntax.Call) types.Type {
	if c.config.TypesOnly {
		return nil
	}
	k := &call{node: e, args: c.argumentsOfCall(e)}
	c.evaluateArguments(k)
	defer c.finishArguments(k)
	if known == "builtins.getattr" && len(k.args) >= 2 {
		if name, ok := e.Args[min(1, len(e.Args)-1)].(*syntax.StrLit); ok {
			if t := c.member(k.args[0].typ, name.Value); t != nil && len(k.args) == 2 {
				return t
			}
			return types.Any
		}
	}
	if c.inBoundary(e) {
		return types.Dynamic
	}
	return types.Unknown
}

var conversions = setOf("ppy.check ppy.assume ppy.input ppy.scan ppy.buffer")

// conversion returns the function that ppy.check[T], or another of the conversions, is.
func (c *Checker) conversion(e *syntax.Subscript, special string) types.Type {
	t := c.typeExpr(e.Index)
	count := types.Param{Name: "count", Type: c.builtin(intClass), HasDefault: special == "ppy.scan"}
	switch special {
	case "ppy.input":
		return &types.Callable{Result: t}
	case "ppy.scan":
		return &types.Callable{Params: []types.Param{count}, Result: t}
	case "ppy.buffer":
		result := types.Unknown
		if buffer, ok := c.libraryValue("ppy", "Buffer").(*types.Form); ok && buffer.Alias != nil {
			result = c.aliasType(buffer.Alias, []types.Type{t})
		}
		return &types.Callable{Params: []types.Param{count}, Result: result}
	}
	if part := c.untestablePart(t, 0); part != nil && special == "ppy.check" {
		c.errorf(e.Index, diag.InvalidType, "`ppy.check` cannot test that a value is %s", part).help("use `ppy.assume` to take it on trust").fallsBackTo("")
	}
	return &types.Callable{Params: []types.Param{{Name: "value", Type: types.Any}}, Result: t}
}

// untestablePart returns a part of a type that no test of a value can establish, or nil.
func (c *Checker) untestablePart(t types.Type, depth int) types.Type {
	var parts []types.Type
	switch t := t.(type) {
	case *types.Callable, *types.TypeVar:
		return t
	case *types.Union:
		parts = t.Members
	case *types.Tuple:
		parts = t.Elems
	case *types.Repeat:
		parts = []types.Type{t.Elem}
	case *types.Instance:
		if t.Class.Is(types.Protocol) || c.isStructural(t.Class) || t.Class.Known != "" && t.Class.Lookup("__next__") != nil {
			return t
		}
		parts = slices.Clone(t.Args)
		if record := c.recordOf(t); record != nil && depth < 4 {
			for _, field := range record.Fields {
				parts = append(parts, field.Type)
			}
		}
	}
	for _, part := range parts {
		if found := c.untestablePart(part, depth+1); found != nil {
			return found
		}
	}
	return nil
}
