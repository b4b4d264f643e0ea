package check

import (
	"slices"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// operatorMethods holds the method of each operator, its reflection, and its form in place.
var operatorMethods = func() (methods [syntax.USub + 1][3]string) {
	for op, stem := range [...]string{
		syntax.Add: "add", syntax.Sub: "sub", syntax.Mult: "mul", syntax.MatMult: "matmul", syntax.Div: "truediv",
		syntax.FloorDiv: "floordiv", syntax.Mod: "mod", syntax.Pow: "pow", syntax.LShift: "lshift", syntax.RShift: "rshift",
		syntax.BitAnd: "and", syntax.BitOr: "or", syntax.BitXor: "xor",
	} {
		methods[op] = [3]string{"__" + stem + "__", "__r" + stem + "__", "__i" + stem + "__"}
	}
	methods[syntax.Lt], methods[syntax.Gt] = [3]string{"__lt__", "__gt__"}, [3]string{"__gt__", "__lt__"}
	methods[syntax.LtE], methods[syntax.GtE] = [3]string{"__le__", "__ge__"}, [3]string{"__ge__", "__le__"}
	methods[syntax.Invert], methods[syntax.UAdd], methods[syntax.USub] = [3]string{"__invert__"}, [3]string{"__pos__"}, [3]string{"__neg__"}
	return methods
}()

// callSpecial calls a special method of a value that is no union, and returns nil if that fails.
func (c *Checker) callSpecial(at syntax.Node, receiver types.Type, name string, args ...types.Type) types.Type {
	method := c.special(receiver, name)
	if method == nil {
		return nil
	}
	if at != nil && c.reporting && types.DefOf(method).Has(types.Deprecated) {
		c.checkDeprecated(at, method)
	}
	return c.tryCall(at, method, args...)
}

// operandError reports an operation that an operand does not support.
func (c *Checker) operandError(at syntax.Node, culprit types.Type, format string, args ...any) *mistake {
	found := c.errorf(at, diag.BadOperands, format, args...)
	if culprit == types.None {
		return found.help("test for None first").fallsBackTo(diag.PossibleNone)
	}
	return found
}

func (c *Checker) binary(e *syntax.BinOp, expected types.Type) types.Type {
	var want types.Type
	if e.Op == syntax.Add || e.Op == syntax.Mult || e.Op == syntax.BitOr {
		want = expected
	}
	left := c.expr(e.Left, contextFor(e.Left, want))
	if e.Op == syntax.BitOr && isTypeDefinition(left) || left == types.None && e.Op == syntax.BitOr {
		if union := c.unionValue(e); union != nil {
			return union
		}
	}
	if e.Op != syntax.Mult && !guides(want) {
		want = nil
	}
	right := c.expr(e.Right, contextFor(e.Right, want))
	if expected == types.LiteralString && e.Op == syntax.Add && c.wouldFit(left, expected) && c.wouldFit(right, expected) {
		return expected
	}
	result := c.operate(e, e.Op, left, &argument{node: e.Right, expr: e.Right, typ: right}, false)
	if built, ok := result.(*types.Instance); ok && built.Class.Known == "builtins.list" && guides(expected) && !c.wouldFit(result, expected) {
		// The list is new, so it may be given a wider element type.
		for _, member := range types.Members(expected) {
			if args := c.expectedArguments(built.Class, member); len(args) == 1 && args[0] != nil && c.fits(built.Args[0], args[0]) {
				return built.Class.Of(args...)
			}
		}
	}
	return result
}

// contextFor passes an expected type on to an operand that is a display.
func contextFor(operand syntax.Expr, expected types.Type) types.Type {
	switch operand.(type) {
	case *syntax.List, *syntax.Dict, *syntax.Set, *syntax.Comprehension, *syntax.BinOp:
		return expected
	}
	return nil
}

// unionValue returns the value of "A | B" between types, or nil if it is no type expression.
func (c *Checker) unionValue(e *syntax.BinOp) types.Type {
	t := c.tryTypeExpr(e)
	if t == nil {
		return nil
	}
	c.expr(e.Right, nil)
	return &types.Form{Denotes: t}
}

// operate applies a binary operator or an ordering, in place if asked, and reports if it cannot.
func (c *Checker) operate(at syntax.Node, op syntax.Operator, left types.Type, right *argument, inPlace bool) types.Type {
	if result := c.arithmetic(op, left, right.typ); result != nil {
		return result
	}
	if left == types.Never || right.typ == types.Never {
		return types.Never
	}
	if isSymbolic(left) || isSymbolic(right.typ) {
		return c.constrain(&types.Operation{Kind: types.BinaryOperation, Operator: op}, left, right.typ)
	}
	// What a test tells of one value of a constrained variable holds for the other too.
	if variable, ok := left.(*types.TypeVar); ok && variable.Narrows != nil && right.typ == types.Type(variable.Narrows) && variable.Narrows.Limits().Constraints != nil {
		right = &argument{node: right.node, typ: left}
	} else if variable, ok := right.typ.(*types.TypeVar); ok && variable.Narrows != nil && left == types.Type(variable.Narrows) && variable.Narrows.Limits().Constraints != nil {
		left = variable
	}
	if variable, ok := left.(*types.TypeVar); ok && variable.Limits().Constraints != nil {
		return c.operateOnConstraints(at, op, variable, right)
	}
	fail := func(a, b types.Type) types.Type {
		if t := c.askPlugins(at, a, operatorMethods[op][0], []types.Type{b}); t != nil {
			return t
		}
		culprit := a
		if b == types.None {
			culprit = b
		}
		found := c.operandError(at, culprit, "`%s` is not supported between %s and %s", op.String(), a, b)
		if a == types.None && left == types.None || b == types.None && right.typ == types.None {
			found.help("").fallsBackTo("")
		}
		if c.infers() {
			return types.Pending // as Unknown it would spread to a field, and hide the mistake in the next round
		}
		return types.Unknown
	}
	return c.eachMember(left, func(a types.Type) types.Type {
		return c.eachMember(right.typ, func(b types.Type) types.Type {
			operand := *right
			if operand.typ = b; b != right.typ {
				operand.expr = nil
			}
			if result := c.operateOnce(at, op, a, operand, inPlace); result != nil {
				return result
			}
			return fail(a, b)
		})
	})
}

// operateOnConstraints applies an operator for each constraint of a type variable in turn.
func (c *Checker) operateOnConstraints(at syntax.Node, op syntax.Operator, variable *types.TypeVar, right *argument) types.Type {
	var results types.Joiner
	closed := true
	for _, constraint := range variable.Limits().Constraints {
		operand := argument{node: right.node, typ: types.Substitute(right.typ, []*types.TypeVar{variable}, []types.Type{constraint})}
		result := c.operate(at, op, constraint, &operand, false)
		closed = closed && types.Equal(result, constraint)
		results.Add(result)
	}
	if closed {
		return variable
	}
	return results.Type()
}

// arithmetic returns the result of an operator on builtin numbers or strings, or nil for the rest.
func (c *Checker) arithmetic(op syntax.Operator, left, right types.Type) types.Type {
	a, isNumber := c.numberRank(left)
	b, alsoNumber := c.numberRank(right)
	ordering := op >= syntax.Lt
	if !isNumber || !alsoNumber || a == complexRank || b == complexRank {
		switch {
		case !c.isText(left) || !c.isText(right):
		case ordering:
			return c.builtin(boolClass)
		case op == syntax.Add && (left == types.LiteralString || right == types.LiteralString) && !isInstance(left) && !isInstance(right):
			return types.LiteralString
		case op == syntax.Add:
			return c.builtin(strClass)
		}
		return nil
	}
	rank := max(a, b)
	switch op {
	case syntax.Add, syntax.Sub, syntax.Mult, syntax.FloorDiv, syntax.Mod:
	case syntax.Div:
		rank = floatRank
	case syntax.Pow:
		if exponent, ok := right.(*types.Literal); ok && exponent.Int < 0 {
			rank = floatRank
		}
	case syntax.LShift, syntax.RShift, syntax.BitAnd, syntax.BitOr, syntax.BitXor:
		if rank == floatRank {
			return nil
		}
		if rank == boolRank && op >= syntax.BitAnd {
			return c.builtin(boolClass)
		}
	case syntax.MatMult:
		return nil
	default:
		return c.builtin(boolClass)
	}
	if rank == floatRank {
		return c.builtin(floatClass)
	}
	return c.builtin(intClass)
}

// operateOnce applies an operator to two types that are no unions, and returns nil if it cannot.
func (c *Checker) operateOnce(at syntax.Node, op syntax.Operator, left types.Type, right argument, inPlace bool) types.Type {
	if result := c.arithmetic(op, left, right.typ); result != nil {
		return result
	}
	if types.IsGradual(left) {
		return left
	}
	if _, isNumber := c.numberRank(left); isNumber && types.IsGradual(right.typ) || right.typ == types.Dynamic && op != syntax.Mod {
		if op >= syntax.Lt && right.typ != types.Dynamic && !c.usesPackages {
			return c.builtin(boolClass)
		}
		return right.typ
	}
	if a, ok := left.(*types.Tuple); ok && op == syntax.Add {
		if b := c.asTuple(right.typ); b != nil {
			return c.joinTuples(a, b)
		}
	}
	methods := operatorMethods[op]
	forward := func(name string) types.Type {
		method := c.special(left, name)
		if method == nil {
			return nil
		}
		if c.reporting {
			c.checkDeprecated(at, method)
		}
		return c.attempt(method, &call{node: at, args: []argument{right}})
	}
	if !inPlace && c.usesPackages && c.takesOver(left, right.typ) {
		if result := c.callSpecial(at, right.typ, methods[1], left); result != nil {
			return result
		}
	}
	if inPlace && op < syntax.Lt {
		if result := forward(methods[2]); result != nil {
			return result
		}
	}
	if result := forward(methods[0]); result != nil {
		return result
	}
	if types.IsGradual(right.typ) {
		return right.typ
	}
	if variable, ok := right.typ.(*types.TypeVar); ok && variable.Limits().Constraints != nil {
		return c.memberOfAll(c.upperBound(variable), func(one types.Type) types.Type {
			return c.operateOnce(at, op, left, argument{node: right.node, typ: one}, false)
		})
	}
	if result := c.callSpecial(at, right.typ, methods[1], left); result != nil {
		return result
	}
	if op >= syntax.Lt && c.infers() && c.areOrderedAlike(left, right.typ) {
		return c.builtin(boolClass)
	}
	return nil
}

// areOrderedAlike accepts an ordering of two lists or two tuples, whose items decide at run time.
func (c *Checker) areOrderedAlike(a, b types.Type) bool {
	return c.asTuple(a) != nil && c.asTuple(b) != nil || isKnown(a, "builtins.list") && isKnown(b, "builtins.list")
}

// joinTuples returns the type of a + b. Inside a loop, where it would grow for ever, it has no fixed length.
func (c *Checker) joinTuples(a, b *types.Tuple) types.Type {
	joined := c.tupleFrom(slices.Concat(a.Elems, b.Elems))
	if c.isGuessing() || joined.Variadic() >= 0 && !slices.ContainsFunc(joined.Elems, func(t types.Type) bool { _, ok := t.(*types.TypeVar); return ok }) {
		return types.TupleOf(types.Widen(c.elementOf(joined)))
	}
	return joined
}

func (c *Checker) unary(e *syntax.UnaryOp) types.Type {
	operand := c.expr(e.Operand, nil)
	if e.Op == syntax.Not {
		return c.builtin(boolClass)
	}
	return c.applyUnary(e, e.Op, operand)
}

func (c *Checker) applyUnary(at syntax.Node, op syntax.Operator, operand types.Type) types.Type {
	if isSymbolic(operand) {
		return c.constrain(&types.Operation{Kind: types.UnaryOperation, Operator: op}, operand)
	}
	return c.eachMember(operand, func(one types.Type) types.Type {
		if literal, ok := one.(*types.Literal); ok && literal.Kind == types.IntLiteral && op != syntax.Invert {
			return signed(literal, op)
		}
		switch rank, _ := c.numberRank(one); {
		case rank == intRank || rank == boolRank:
			return c.builtin(intClass)
		case rank == floatRank && op != syntax.Invert:
			return c.builtin(floatClass)
		}
		if result := c.callSpecial(at, one, operatorMethods[op][0]); result != nil {
			return result
		}
		c.operandError(at, one, "unary `%s` is not supported by %s", op.String(), one)
		return types.Unknown
	})
}

func signed(literal *types.Literal, op syntax.Operator) *types.Literal {
	result := *literal
	switch {
	case op == syntax.UAdd:
	case literal.Text == "":
		result.Int = -literal.Int
	case literal.Text[0] == '-':
		result.Text = literal.Text[1:]
	default:
		result.Text = "-" + literal.Text
	}
	return &result
}

func (c *Checker) compare(e *syntax.Compare) types.Type {
	var result types.Type = c.builtin(boolClass)
	left := c.expr(e.Left, nil)
	for i, op := range e.Ops {
		right := c.expr(e.Comparators[i], nil)
		switch op {
		case syntax.Lt, syntax.LtE, syntax.Gt, syntax.GtE:
			ordered := c.operate(e, op, left, &argument{node: e.Comparators[i], expr: e.Comparators[i], typ: right}, false)
			if len(e.Ops) == 1 && ordered != types.Pending && ordered != types.Never && !isSymbolic(ordered) {
				result = ordered
			} else if len(e.Ops) == 1 && c.usesPackages && ordered != types.Never {
				result = types.Unknown // the operands may turn out to be arrays
			}
		case syntax.In, syntax.NotIn:
			c.checkContains(e.Comparators[i], right, left)
		case syntax.Eq, syntax.NotEq:
			if c.noteEquality(e, left, right); c.usesPackages && len(e.Ops) == 1 {
				result = c.equality(e, op, left, right)
			}
		}
		left = right
	}
	return result
}

// noteEquality lets an __eq__ without annotations learn what it is called with.
func (c *Checker) noteEquality(at syntax.Node, left, right types.Type) {
	if instance, ok := left.(*types.Instance); ok && c.reporting && c.infers() && instance.Class.Known == "" {
		c.callSpecial(at, left, "__eq__", right)
	}
}

func (c *Checker) checkContains(at syntax.Node, container, item types.Type) {
	if !c.reporting {
		return
	}
	c.eachMember(container, func(one types.Type) types.Type {
		if _, isNumber := c.numberRank(item); isNumber && c.isText(one) {
			c.operandError(at, one, "only a string can be `in` a string, and this is %s", item)
		}
		if instance := c.nominal(one); instance != nil && instance.Class.Lookup("__contains__") != nil {
			if instance.Class.Known == "" && c.infers() {
				c.callSpecial(at, one, "__contains__", item) // it may lack annotations
			}
			return one
		}
		if c.special(one, "__contains__") == nil && c.special(one, "__iter__") == nil && c.special(one, "__getitem__") == nil && !c.isEnumClass(one) {
			c.operandError(at, one, "`in` is not supported by %s", one)
		}
		return one
	})
}
