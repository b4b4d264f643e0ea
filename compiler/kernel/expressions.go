package kernel

import (
	"math"
	"slices"
	"strings"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/syntax"
)

func (c *compiler) integer(n int64) value {
	return value{kind: intKind, raw: c.Raw(n), place: constantPlace(n)}
}

func (c *compiler) float(d float64) value {
	return number(floatKind, c.Const(&ir.Constant{Kind: ir.RawFloatConst, Int: ir.Float(d).Int}))
}

func number(of kind, raw *ir.Value) value { return value{kind: of, raw: raw, place: anywhere} }

func (c *compiler) exprs(list []syntax.Expr) []value {
	values := make([]value, len(list))
	for i, e := range list {
		values[i] = c.expr(e)
	}
	return values
}

var constants = map[string]float64{"math.pi": math.Pi, "math.e": math.E, "math.tau": 2 * math.Pi, "math.inf": math.Inf(1)}

func (c *compiler) expr(e syntax.Expr) value {
	if constant, ok := constants[c.QualifiedName(e)]; ok {
		return c.float(constant)
	}
	switch e := e.(type) {
	case *syntax.IntLit:
		if e.Big == nil {
			return c.integer(e.Value)
		}
	case *syntax.FloatLit:
		if !e.Imaginary {
			return c.float(e.Value)
		}
	case *syntax.BoolLit:
		return number(boolKind, c.truth(e.Value))
	case *syntax.Name:
		return c.name(e)
	case *syntax.Attribute:
		if owner, ok := e.Value.(*syntax.Name); ok && c.isOuter(owner) && !strings.HasPrefix(e.Attr.Text, "__") {
			return c.input(e, owner, e.Attr.Text, noneKind)
		}
	case *syntax.Subscript:
		return c.loadItem(c.locate(e, c.expr(e.Value), c.expr(e.Index)))
	case *syntax.BinOp:
		return c.binary(e, e.Op, c.expr(e.Left), c.expr(e.Right))
	case *syntax.UnaryOp:
		return c.unary(e)
	case *syntax.Compare:
		return c.test(e)
	case *syntax.BoolOp:
		return c.shortCircuit(e)
	case *syntax.IfExp:
		return c.choose(e, func(yes, no *ir.Block) { c.branch(e.Test, yes, no) },
			func() value { return c.expr(e.Body) }, func() value { return c.expr(e.Else) })
	case *syntax.Call:
		return c.call(e)
	}
	refuse(e, "this expression needs objects")
	return value{}
}

func (c *compiler) isOuter(name *syntax.Name) bool {
	symbol := c.Scopes.SymbolOf(name)
	return c.variables[symbol] == nil && !c.assigned[symbol]
}

func (c *compiler) name(e *syntax.Name) value {
	if c.isOuter(e) {
		return c.input(e, e, "", noneKind)
	}
	known := c.variables[c.Scopes.SymbolOf(e)]
	if known == nil || known.kind == noneKind {
		refuse(e, "`%s` carries a value from one iteration to the next", e.Text)
	}
	return c.get(known)
}

func (c *compiler) asInt(at syntax.Node, v value) value {
	if v.kind == boolKind {
		return number(intKind, c.native("bool_to_int", ir.RawInt, v.raw))
	}
	if v.kind != intKind {
		refuse(at, "an int is needed here")
	}
	return v
}

func (c *compiler) asFloat(at syntax.Node, v value) value {
	if v.kind == floatKind {
		return v
	}
	return number(floatKind, c.native("int_to_float", ir.RawFloat, c.asInt(at, v).raw))
}

// asExactFloat is asFloat where Python would not round the int.
func (c *compiler) asExactFloat(at syntax.Node, v value) value {
	if v.kind == intKind {
		c.guard("float_holds", v.raw)
	}
	return c.asFloat(at, v)
}

var operatorNames = map[syntax.Operator]string{
	syntax.Add: "add", syntax.Sub: "sub", syntax.Mult: "mul", syntax.Div: "truediv", syntax.FloorDiv: "floordiv", syntax.Mod: "mod",
	syntax.Pow: "pow", syntax.LShift: "lshift", syntax.RShift: "rshift", syntax.BitAnd: "and", syntax.BitOr: "or", syntax.BitXor: "xor",
}

func (c *compiler) binary(at syntax.Node, op syntax.Operator, left, right value) value {
	name, isBitwise := operatorNames[op], op >= syntax.BitAnd
	switch hasFloat := left.kind == floatKind || right.kind == floatKind; {
	case name == "":
		refuse(at, "this operator needs objects")
	case op == syntax.Div && !hasFloat:
		return c.floatBinary(name, c.asExactFloat(at, left), c.asExactFloat(at, right))
	case op == syntax.Pow && hasFloat && right.raw.Is(ir.RawIntConst) && right.raw.Const.Int == 2:
		return c.finite(c.Emit(ir.FloatSquare, left.raw))
	case hasFloat && op <= syntax.Pow:
		return c.floatBinary(name, c.asFloat(at, left), c.asFloat(at, right))
	}
	a, b := c.asInt(at, left), c.asInt(at, right)
	if !isBitwise {
		c.guard(name+"_fits", a.raw, b.raw)
	}
	result := number(intKind, c.native(name, ir.RawInt, a.raw, b.raw))
	switch {
	case op == syntax.Add:
		result.place = a.place.plus(b.place)
	case op == syntax.Sub:
		result.place = a.place.plus(b.place.times(constantPlace(-1)))
	case op == syntax.Mult:
		result.place = a.place.times(b.place)
	case isBitwise && left.kind == boolKind && right.kind == boolKind:
		return number(boolKind, c.isTrue(at, result))
	}
	return result
}

func (c *compiler) floatBinary(name string, a, b value) value {
	switch name {
	case "pow":
		return c.finite(c.cFunction("ppy_float_c_pow", ir.RawFloat, a.raw, b.raw))
	case "truediv", "floordiv", "mod":
		c.expect(c.isTrue(nil, b))
	}
	return number(floatKind, c.Emit(ir.FloatOperator(name), a.raw, b.raw))
}

// finite gives up on a result for which Python may raise.
func (c *compiler) finite(raw *ir.Value) value {
	c.guard("is_finite", raw)
	return number(floatKind, raw)
}

func (c *compiler) negate(at syntax.Node, v value) value {
	if v.kind == floatKind {
		return number(floatKind, c.Emit(ir.FloatNegate, v.raw))
	}
	return c.binary(at, syntax.Sub, c.integer(0), v)
}

func (c *compiler) unary(e *syntax.UnaryOp) value {
	if e.Op == syntax.Not {
		return c.test(e)
	}
	switch v := c.expr(e.Operand); {
	case e.Op == syntax.USub:
		return c.negate(e, v)
	case e.Op == syntax.Invert:
		return c.binary(e, syntax.Sub, c.integer(-1), c.asInt(e, v))
	case v.kind == floatKind:
		return v
	default:
		return c.asInt(e, v)
	}
}

func (c *compiler) isTrue(at syntax.Node, v value) *ir.Value {
	if v.kind == boolKind {
		return v.raw
	}
	return c.compare(at, syntax.NotEq, v, c.integer(0))
}

var comparisons = map[syntax.Operator]ir.Comparison{
	syntax.Lt: ir.Less, syntax.LtE: ir.LessOrEqual, syntax.Eq: ir.Equal, syntax.NotEq: ir.NotEqual, syntax.Gt: ir.Greater, syntax.GtE: ir.GreaterOrEqual,
}

func (c *compiler) compare(at syntax.Node, op syntax.Operator, a, b value) *ir.Value {
	comparison, ok := comparisons[op]
	if !ok {
		refuse(at, "this comparison needs objects")
	}
	if a.kind == floatKind || b.kind == floatKind {
		return c.Emit(ir.RawCompare, c.asExactFloat(at, a).raw, c.asExactFloat(at, b).raw, c.Raw(int64(comparison)))
	}
	return c.native("compare", ir.RawBool, c.asInt(at, a).raw, c.asInt(at, b).raw, c.Raw(int64(comparison)))
}

// require goes on if a condition holds.
func (c *compiler) require(e syntax.Expr, otherwise *ir.Block) {
	holds := c.Func.NewBlock()
	c.branch(e, holds, otherwise)
	c.Block = holds
}

func (c *compiler) branch(e syntax.Expr, yes, no *ir.Block) {
	switch e := e.(type) {
	case *syntax.UnaryOp:
		if e.Op == syntax.Not {
			c.branch(e.Operand, no, yes)
			return
		}
	case *syntax.BoolOp:
		for _, operand := range e.Values[:len(e.Values)-1] {
			next := c.Func.NewBlock()
			if e.Op == syntax.And {
				c.branch(operand, next, no)
			} else {
				c.branch(operand, yes, next)
			}
			c.Block = next
		}
		c.branch(e.Values[len(e.Values)-1], yes, no)
		return
	case *syntax.Compare:
		left := c.expr(e.Left)
		for i, op := range e.Ops {
			right := c.expr(e.Comparators[i])
			c.Require(c.compare(e, op, left, right), no, ir.Either)
			left = right
		}
		c.Goto(yes)
		return
	}
	c.Require(c.isTrue(e, c.expr(e)), no, ir.Either)
	c.Goto(yes)
}

func (c *compiler) choose(at syntax.Node, branch func(yes, no *ir.Block), then, otherwise func() value) value {
	yes, no, after, result := c.Func.NewBlock(), c.Func.NewBlock(), c.Func.NewBlock(), c.newVariable()
	branch(yes, no)
	c.Block = yes
	c.set(at, result, then())
	c.Goto(after)
	c.Block = no
	c.set(at, result, otherwise())
	c.Enter(after)
	if result.kind != rowKind {
		result.place = anywhere
	}
	return c.get(result)
}

func (c *compiler) pick(at syntax.Node, test *ir.Value, then, otherwise func() value) value {
	return c.choose(at, func(yes, no *ir.Block) { c.Finish(ir.If, test, yes, no) }, then, otherwise)
}

func just(v value) func() value { return func() value { return v } }

func (c *compiler) test(e syntax.Expr) value {
	return c.choose(e, func(yes, no *ir.Block) { c.branch(e, yes, no) },
		just(number(boolKind, c.truth(true))), just(number(boolKind, c.truth(false))))
}

func (c *compiler) shortCircuit(e *syntax.BoolOp) value {
	result := c.expr(e.Values[0])
	for _, operand := range e.Values[1:] {
		then, otherwise := just(result), func() value { return c.expr(operand) }
		if e.Op == syntax.And {
			then, otherwise = otherwise, then
		}
		result = c.pick(e, c.isTrue(e, result), then, otherwise)
	}
	return result
}

func (c *compiler) arguments(e *syntax.Call, least, most int) []value {
	if len(e.Keywords) > 0 || len(e.Args) < least || len(e.Args) > most {
		refuse(e, "this call needs plain positional arguments, and all of them")
	}
	return c.exprs(e.Args)
}

// libm holds the functions of math that give what C's of the same name do, as long as that is finite.
var libm = strings.Fields("sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 expm1 log log2 log10 log1p cbrt erf erfc fabs")

func (c *compiler) call(e *syntax.Call) value {
	name := c.QualifiedName(e.Func)
	only := func() value { return c.arguments(e, 1, 1)[0] }
	switch function, isMath := strings.CutPrefix(name, "math."); {
	case isMath && slices.Contains(libm, function):
		return c.finite(c.cFunction(function, ir.RawFloat, c.asExactFloat(e, only()).raw))
	case name == "math.sqrt":
		return c.finite(c.cFunction("ppy_float_sqrt", ir.RawFloat, c.asFloat(e, only()).raw))
	case name == "math.atan2":
		args := c.arguments(e, 2, 2)
		return c.finite(c.cFunction("atan2", ir.RawFloat, c.asFloat(e, args[0]).raw, c.asFloat(e, args[1]).raw))
	case name == "builtins.int" || name == "math.floor" || name == "math.ceil":
		return c.whole(e, name[strings.IndexByte(name, '.')+1:], only())
	case name == "builtins.float":
		return c.asFloat(e, only())
	case name == "builtins.bool":
		return number(boolKind, c.isTrue(e, only()))
	case name == "builtins.len":
		return c.length(e, only())
	case name == "builtins.abs":
		return c.absolute(e, only())
	case name == "builtins.min" || name == "builtins.max":
		args, beats := c.arguments(e, 2, len(e.Args)), map[string]syntax.Operator{"builtins.min": syntax.Lt, "builtins.max": syntax.Gt}[name]
		best := args[0]
		for _, arg := range args[1:] {
			best = c.pick(e, c.compare(e, beats, arg, best), just(arg), just(best))
		}
		return best
	}
	if callee, ok := e.Func.(*syntax.Name); ok && c.Scopes.SymbolOf(callee) != nil {
		if def := c.Helper(c.Scopes.SymbolOf(callee)); def != nil {
			c.input(callee, callee, "", boundKind)
			return c.inline(e, def)
		}
	}
	refuse(e, "only this module's own functions, and those of arithmetic, can be called")
	return value{}
}

func (c *compiler) length(at syntax.Node, of value) value {
	length := number(intKind, c.lengthOf(at, of))
	if of.kind != rowKind {
		length.place = placeOf(length.raw)
	}
	return length
}

func (c *compiler) whole(at syntax.Node, rounding string, v value) value {
	if v.kind != floatKind {
		return c.asInt(at, v)
	}
	c.guard("int_holds", v.raw)
	return number(intKind, c.native("round_"+rounding, ir.RawInt, v.raw))
}

func (c *compiler) absolute(at syntax.Node, v value) value {
	if v.kind == floatKind {
		return number(floatKind, c.native("magnitude", ir.RawFloat, v.raw))
	}
	v = c.asInt(at, v)
	return c.pick(at, c.compare(at, syntax.Lt, v, c.integer(0)), func() value { return c.negate(at, v) }, just(v))
}
