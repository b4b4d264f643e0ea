package check

import (
	"cmp"
	"slices"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// narrowKey returns the type of a subject after one outcome of a test.
func (c *Checker) narrowKey(b *binding.Binding) types.Type {
	var t types.Type
	if walrus, ok := b.Subject.(*syntax.NamedExpr); ok {
		t = c.from(c.module.KeyOf(walrus.Target))
	} else {
		t = c.expr(b.Subject, nil)
	}
	if b.Is(binding.Inner) && c.from(b.From) != unnarrowed {
		t = c.from(b.From) // the test is an earlier one, whose outcome was kept in a variable
	}
	if t == types.Never {
		return t
	}
	positive := b.Is(binding.Positive)
	if tag, ok := b.Node.(*binding.TagPattern); ok {
		return c.narrowByTag(t, tag.Tag, func(part types.Type) types.Type { return c.narrowByPattern(part, tag.Pattern, positive) })
	}
	test := b.Node.(syntax.Expr)
	for walrus, ok := test.(*syntax.NamedExpr); ok && test != b.Subject; walrus, ok = test.(*syntax.NamedExpr) {
		test = walrus.Value
	}
	narrowed := c.narrow(t, b.Subject, test, positive)
	if _, isCall := test.(*syntax.Call); isSymbolic(narrowed) && (isCall || isIdentityTest(test)) && c.tellsTypes(test) {
		return types.Pending // what follows is not asked of every argument
	}
	return narrowed
}

func isIdentityTest(test syntax.Expr) bool {
	comparison, ok := test.(*syntax.Compare)
	return ok && (comparison.Ops[0] == syntax.Is || comparison.Ops[0] == syntax.IsNot)
}

func (c *Checker) tellsTypes(test syntax.Expr) bool {
	call, ok := test.(*syntax.Call)
	return !ok || types.KnownName(c.expr(call.Func, nil)) != "builtins.len"
}

func (c *Checker) narrow(t types.Type, subject, test syntax.Expr, positive bool) types.Type {
	if test == subject {
		return c.narrowTruth(t, positive)
	}
	switch test := test.(type) {
	case *syntax.Call:
		return c.narrowByCall(t, test, positive)
	case *syntax.Compare:
		left, op, right := test.Left, test.Ops[0], test.Comparators[0]
		call, isCall := left.(*syntax.Call)
		switch {
		case subject == binding.ClassTested(left):
			return c.narrowByClassOf(t, op, right, positive)
		case subject == binding.ClassTested(right):
			return c.narrowByClassOf(t, op, left, positive)
		case subject == left:
			return c.narrowByComparison(t, op, right, positive)
		case subject == right && (op == syntax.In || op == syntax.NotIn):
			return c.narrowByKey(t, left, positive == (op == syntax.In))
		case subject == right:
			return c.narrowByComparison(t, op, left, positive)
		case !isCall:
			return c.narrowByTag(t, left, func(part types.Type) types.Type { return c.narrowByComparison(part, op, right, positive) })
		case call.Func.(*syntax.Name).Text == "len":
			return c.narrowByLength(t, op, c.expr(right, nil), positive)
		}
	}
	return t
}

// narrowByClassOf narrows a value whose class is compared with another.
func (c *Checker) narrowByClassOf(t types.Type, op syntax.Operator, other syntax.Expr, positive bool) types.Type {
	classes := c.testedClasses(c.expr(other, nil))
	switch {
	case len(classes) != 1 || op != syntax.Is && op != syntax.Eq && op != syntax.IsNot && op != syntax.NotEq:
	case binding.ClassTested(other) != nil && (isObject(classes[0]) || types.IsGradual(classes[0]) || positive != (op == syntax.Is || op == syntax.Eq)):
	case positive == (op == syntax.Is || op == syntax.Eq):
		return c.narrowToClasses(t, classes, true)
	case c.infers() || c.nominal(classes[0]) != nil && c.nominal(classes[0]).Class.Is(types.FinalClass):
		if rest := c.narrowToClasses(t, classes, false); rest != types.Never {
			return rest
		}
	}
	return t
}

// narrowTruth keeps what can be true, or what can be false.
func (c *Checker) narrowTruth(t types.Type, truth bool) types.Type {
	return types.MapMembers(t, func(one types.Type) types.Type {
		can := true
		switch one := one.(type) {
		case *types.Literal:
			can = one.Kind == types.EnumLiteral || (one.Int != 0 || one.Text != "") == truth
			if !can && one.Implicit && types.Type(one) == t {
				return one.Class.Of()
			}
		case *types.Tuple:
			can = truth && len(one.Elems) > 0 || !truth && (len(one.Elems) == 0 || len(one.Elems) == 1 && one.Variadic() == 0)
		case *types.Instance:
			if one.Class.Known == "builtins.bool" && types.Type(one) == t {
				return c.boolLiteral(truth)
			} else if one.Class.Known == "builtins.bool" {
				return explicit(c.boolLiteral(truth)) // a union would widen it again
			}
			if method := one.Class.Lookup("__bool__"); method != nil && classRank(one.Class) == 0 {
				if signature, ok := method.Type().(*types.Callable); ok {
					literal, ok := signature.Result.(*types.Literal)
					can = !ok || (literal.Int == 1) == truth
				}
			} else if _, isUnion := t.(*types.Union); isUnion && !truth && method == nil {
				can = one.Class.Lookup("__len__") != nil || isObject(one) || one.Class.Is(types.Protocol|types.UnknownBase|types.TypedDict) || c.isStructural(one.Class)
			}
		case *types.Callable, *types.Overloaded, *types.ClassObject, *types.Module:
			can = truth || len(types.Members(t)) == 1
		default:
			can = one != types.None || !truth
		}
		if !can {
			return types.Never
		}
		return one
	})
}

func (c *Checker) narrowByComparison(t types.Type, op syntax.Operator, other syntax.Expr, positive bool) types.Type {
	value := c.expr(other, nil)
	switch op {
	case syntax.Is, syntax.IsNot:
		return c.narrowToValue(t, value, positive == (op == syntax.Is), true)
	case syntax.Eq, syntax.NotEq:
		return c.narrowToValue(t, value, positive == (op == syntax.Eq), false)
	case syntax.In, syntax.NotIn:
		return c.narrowByMembership(t, other, value, positive == (op == syntax.In))
	}
	return t
}

// narrowToValue narrows by "is" or "==".
func (c *Checker) narrowToValue(t, value types.Type, equal, identity bool) types.Type {
	if instance, ok := value.(*types.Instance); ok && len(c.enumMembers(instance.Class)) == 1 && !instance.Class.Is(types.FlagEnum) {
		value = c.enumMembers(instance.Class)[0]
	}
	literal, isLiteral := value.(*types.Literal)
	if !isLiteral && value != types.None {
		if object, ok := value.(*types.ClassObject); ok && identity && equal {
			return c.narrowToClasses(t, []types.Type{&types.ClassObject{Of: c.instanceOf(object)}}, true)
		}
		if equal && types.HasMember(t, types.None) && t != types.None && !c.wouldFit(types.None, value) {
			return types.Without(t, types.None)
		}
		return t
	}
	singleton := !isLiteral || literal.Kind == types.EnumLiteral || literal.Kind == types.BoolLiteral
	return types.MapMembers(t, func(one types.Type) types.Type {
		switch other := one.(type) {
		case *types.Literal:
			if other.Implicit && !singleton && one == t {
				return other.Class.Of()
			}
			if same := types.Equal(one, value); same == equal || !same && !identity && isLiteral && other.Class != literal.Class && other.Kind != literal.Kind {
				return one
			} else if other.Implicit && one == t && isLiteral {
				return c.narrowToValue(other.Class.Of(), value, equal, identity)
			}
			return types.Never
		case *types.Instance:
			if equal && isLiteral && literal.Kind == types.StrLiteral && literal.Implicit && other.Class == literal.Class {
				return value
			}
			if isLiteral && singleton && other.Class == literal.Class && !other.Class.Is(types.FlagEnum) {
				if equal {
					return value
				}
				return types.Join(slices.DeleteFunc(slices.Clone(c.expandCases(one)), func(member types.Type) bool { return types.Equal(member, value) })...)
			}
		case *types.TypeVar:
			if bound := c.upperBound(other); isLiteral && literal.Kind == types.EnumLiteral && !equal && other.Limits().Constraints == nil {
				if rest := c.narrowToValue(bound, value, false, identity); rest == types.Never {
					return rest
				} else if !types.Equal(rest, bound) {
					return narrowedVariable(cmp.Or(other.Narrows, other), rest)
				}
			}
		case *types.Gradual:
			if equal && identity && one != types.Dynamic && c.config.TypesOnly {
				return value
			}
			return one
		}
		switch {
		case one == types.None:
			if (value == types.None) != equal {
				return types.Never
			}
		case !equal || !singleton || !identity && isLiteral || isSymbolic(one):
		case c.wouldFit(value, c.bounded(one)):
			if _, generic := one.(*types.TypeVar); !generic {
				return value
			}
		default:
			return types.Never
		}
		return one
	})
}

func (c *Checker) narrowByMembership(t types.Type, container syntax.Expr, value types.Type, inside bool) types.Type {
	var listed []types.Type
	elements, isDisplay := binding.Elements(container)
	if set, ok := container.(*syntax.Set); ok {
		elements, isDisplay = set.Elts, true
	}
	if tuple, ok := value.(*types.Tuple); ok && tuple.Variadic() < 0 {
		listed = tuple.Elems
	} else if isDisplay {
		for _, element := range elements {
			listed = append(listed, c.expr(element, nil))
		}
	}
	if listed != nil {
		var kept types.Joiner
		for _, one := range listed {
			if inside {
				kept.Add(c.narrowToValue(t, one, true, false))
			} else {
				t = c.narrowToValue(t, one, false, false)
			}
		}
		if inside {
			return kept.Type()
		}
		return t
	}
	if inside && types.HasMember(t, types.None) && t != types.None && !c.wouldFit(types.None, c.iterate(container, value, false)) {
		return types.Without(t, types.None)
	}
	return t
}

// narrowByKey keeps the TypedDicts that may have a key, or may lack it.
func (c *Checker) narrowByKey(t types.Type, key syntax.Expr, present bool) types.Type {
	text, ok := key.(*syntax.StrLit)
	if _, isUnion := t.(*types.Union); !ok || !isUnion {
		return t
	}
	return types.Filter(t, func(one types.Type) bool {
		record := c.typedDictOf(one)
		if record == nil {
			return true
		}
		field := record.Field(text.Value)
		return present && (field != nil || record.Extra != nil) || !present && (field == nil || field.Is(types.NotRequired))
	})
}

// narrowByTag keeps the members of a union whose attribute or item survives a narrowing.
func (c *Checker) narrowByTag(t types.Type, tag syntax.Expr, narrow func(types.Type) types.Type) types.Type {
	_, isUnion := t.(*types.Union)
	return types.Filter(t, func(one types.Type) bool {
		var part types.Type
		if attribute, ok := tag.(*syntax.Attribute); ok {
			part = c.member(one, attribute.Attr.Text)
		} else if index := tag.(*syntax.Subscript).Index; c.asTuple(one) != nil || c.typedDictOf(one) != nil {
			part = c.builtinIndex(tag, one, &argument{node: index, expr: index, typ: c.constant(index)})
		}
		if _, isLiteral := part.(*types.Literal); part == nil || !isUnion && !isLiteral {
			return true
		}
		return narrow(c.surface(part)) != types.Never
	})
}

// maxNarrowedLength is the greatest length to which a test of len fixes a tuple.
const maxNarrowedLength = 32

func (c *Checker) narrowByLength(t types.Type, op syntax.Operator, length types.Type, positive bool) types.Type {
	literal, ok := length.(*types.Literal)
	if _, known := binding.Holds(op, 0); !ok || !known || literal.Int > maxNarrowedLength || literal.Int < 0 {
		return t
	}
	wanted := int(literal.Int)
	return types.MapMembers(t, func(one types.Type) types.Type {
		tuple := c.asTuple(one)
		switch {
		case tuple == nil:
		case tuple.Variadic() < 0:
			if holds, _ := binding.Holds(op, cmp.Compare(len(tuple.Elems), wanted)); holds != positive {
				return types.Never
			}
		case one == types.Type(tuple) && (op == syntax.Eq && positive || op == syntax.NotEq && !positive):
			if elems := c.resized(tuple, wanted); elems != nil {
				return &types.Tuple{Elems: elems}
			}
			return types.Never
		}
		return one
	})
}

func (c *Checker) narrowByCall(t types.Type, test *syntax.Call, positive bool) types.Type {
	callee := c.expr(test.Func, nil)
	switch known := types.KnownName(callee); {
	case (known == "builtins.isinstance" || known == "builtins.issubclass") && len(test.Args) == 2:
		classes := c.testedClasses(c.expr(test.Args[1], nil))
		if classes == nil && positive {
			return types.Unknown
		}
		for i := range classes {
			if known == "builtins.issubclass" {
				classes[i] = &types.ClassObject{Of: classes[i]}
			}
		}
		return c.narrowToClasses(t, classes, positive)
	case known == "builtins.callable":
		return types.MapMembers(t, func(one types.Type) types.Type {
			isCallable := c.asCallee(one) != nil
			if positive && !isCallable && len(types.Members(t)) == 1 {
				return &types.Callable{Rest: types.Unknown, Result: types.Unknown}
			} else if isCallable != positive && !types.IsGradual(one) {
				return types.Never
			}
			return one
		})
	case known == "builtins.hasattr" && len(test.Args) == 2:
		return c.narrowByAttribute(t, test.Args[1], positive)
	case known == "_native.is_small" && positive:
		return c.builtin(intClass)
	case known == "builtins.bool":
		return c.narrowTruth(t, positive)
	}
	if !slices.ContainsFunc(types.Signatures(c.asCallee(callee)), func(s *types.Callable) bool { _, ok := s.Result.(*types.Guard); return ok }) {
		return t
	}
	guard, ok := c.expr(test, nil).(*types.Guard)
	switch {
	case ok && guard.BothWays:
		return c.narrowToClasses(t, types.Members(guard.Of), positive)
	case ok && positive:
		return guard.Of
	}
	return t
}

func (c *Checker) narrowByAttribute(t types.Type, attribute syntax.Expr, positive bool) types.Type {
	name, ok := attribute.(*syntax.StrLit)
	if !ok {
		return t
	}
	kept := types.Filter(t, func(one types.Type) bool {
		if positive {
			return c.member(one, name.Value) != nil
		}
		return !c.hasMethod(one, name.Value) // a field may be unset
	})
	switch {
	case kept != types.Never:
		return kept
	case positive:
		return types.Unknown
	}
	return t
}

func (c *Checker) hasMethod(t types.Type, name string) bool {
	instance, ok := t.(*types.Instance)
	return ok && instance.Class.Lookup(name) != nil && instance.Class.Lookup(name).Is(types.Method)
}
