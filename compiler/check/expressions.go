package check

import (
	"slices"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// expr returns the type of an expression. The expected type, which may be nil, guides displays,
// lambdas and generic calls; the caller checks that the result fits it.
func (c *Checker) expr(e syntax.Expr, expected types.Type) types.Type {
	if _, ok := expected.(*types.TypeForm); ok && !c.quoted {
		if t := c.typeFormValue(e); t != nil {
			return t
		}
	}
	t := c.surface(c.evaluate(e, expected))
	if c.usesPackages {
		t = c.accumulated(t)
	}
	c.record(e, t)
	return t
}

func (c *Checker) evaluate(e syntax.Expr, expected types.Type) types.Type {
	switch e := e.(type) {
	case *syntax.Name:
		t := c.name(e)
		if c.config.TypesOnly && c.reporting {
			c.checkDeprecated(e, t)
		}
		return t
	case *syntax.Attribute:
		return c.attribute(e)
	case *syntax.Call:
		return c.callExpr(e, expected)
	case *syntax.Subscript:
		return c.subscript(e)
	case *syntax.BinOp:
		return c.binary(e, expected)
	case *syntax.UnaryOp:
		return c.unary(e)
	case *syntax.Compare:
		return c.compare(e)
	case *syntax.BoolOp:
		return c.boolOp(e, expected)
	case *syntax.IfExp:
		return c.conditional(e, expected)
	case *syntax.Tuple:
		return c.tupleDisplay(e, expected)
	case *syntax.List:
		return c.sequenceDisplay(e, e.Elts, c.class(listClass), expected)
	case *syntax.Set:
		return c.sequenceDisplay(e, e.Elts, c.class(setClass), expected)
	case *syntax.Dict:
		return c.dictDisplay(e, expected)
	case *syntax.FString:
		return c.formatted(e, expected)
	case *syntax.Slice:
		return c.slice(e)
	case *syntax.Await:
		return c.await(e, c.expr(e.Value, c.awaitable(expected)))
	case *syntax.Starred:
		c.expr(e.Value, nil)
		return types.Unknown
	}
	if t := c.constant(e); t != nil || c.quoted || c.declaring {
		return orUnknown(t)
	}
	switch e := e.(type) {
	case *syntax.Comprehension:
		return c.comprehension(e, expected)
	case *syntax.Lambda:
		return c.lambda(e, expected)
	case *syntax.NamedExpr:
		c.run(c.module.KeyOf(e))
		return c.run(c.module.KeyOf(e.Target))
	case *syntax.Yield:
		return c.yield(e)
	}
	return types.Unknown
}

// constant returns the type of a literal, or nil.
func (c *Checker) constant(e syntax.Expr) types.Type {
	switch e := e.(type) {
	case *syntax.NoneLit:
		return types.None
	case *syntax.BoolLit:
		return c.boolLiteral(e.Value)
	case *syntax.StrLit:
		return c.strLiteral(e.Value)
	case *syntax.IntLit:
		if e.Big != nil {
			return &types.Literal{Class: c.class(intClass), Text: e.Big.String(), Implicit: true}
		}
		return c.intLiteral(e.Value)
	case *syntax.FloatLit:
		if e.Imaginary {
			return c.builtin(complexClass)
		}
		return c.builtin(floatClass)
	case *syntax.BytesLit:
		return &types.Literal{Class: c.class(bytesClass), Kind: types.BytesLiteral, Text: e.Value, Implicit: true}
	case *syntax.EllipsisLit:
		if instance := c.optionalInstance("EllipsisType"); instance != nil && !c.module.IsStub {
			return instance
		}
		return types.Unknown
	}
	return nil
}

func (c *Checker) intLiteral(value int64) *types.Literal {
	return &types.Literal{Class: c.class(intClass), Int: value, Implicit: true}
}

func (c *Checker) strLiteral(text string) *types.Literal {
	return &types.Literal{Class: c.class(strClass), Kind: types.StrLiteral, Text: text, Implicit: true}
}

func (c *Checker) boolLiteral(value bool) *types.Literal {
	literal := &types.Literal{Class: c.class(boolClass), Kind: types.BoolLiteral, Implicit: true}
	if value {
		literal.Int = 1
	}
	return literal
}

func (c *Checker) formatted(e *syntax.FString, expected types.Type) types.Type {
	literal, wanted := true, expected == types.LiteralString
	for _, part := range e.Parts {
		if field, ok := part.(*syntax.Interpolation); ok {
			t := c.expr(field.Value, nil)
			literal, wanted = literal && c.isText(t) && !isInstance(t), wanted || t == types.LiteralString
			if field.Spec != nil {
				c.formatted(field.Spec, nil)
			}
		}
	}
	switch {
	case e.Template:
		return c.libraryClass("string.templatelib", "Template").Of()
	case literal && wanted:
		return types.LiteralString
	}
	return c.builtin(strClass)
}

func (c *Checker) slice(e *syntax.Slice) types.Type {
	var args []types.Type
	for _, part := range [...]syntax.Expr{e.Lower, e.Upper, e.Step} {
		t := types.None
		if part != nil {
			t = types.Widen(c.expr(part, nil))
		}
		args = append(args, t)
	}
	if class := c.class(sliceClass); len(class.Params()) != len(args) {
		return class.Erased(types.Any)
	}
	return c.builtin(sliceClass, args...)
}

func (c *Checker) boolOp(e *syntax.BoolOp, expected types.Type) types.Type {
	var results types.Joiner
	outer := c.context
	defer c.leave(outer)
	for i, operand := range e.Values {
		want := expected
		if want == nil && i > 0 && e.Op == syntax.Or && isEmptyDisplay(operand) {
			want = results.Type()
		}
		t := c.expr(operand, want)
		if i == len(e.Values)-1 {
			results.Add(t)
			break
		}
		if inner, ok := operand.(*syntax.BoolOp); ok && inner.Op != e.Op {
			// Of "a and b" only b can be true, and of "a or b" only b false.
			if last := inner.Values[len(inner.Values)-1]; !isBoolOp(last) && len(types.Members(t)) > 1 {
				t = c.quietly(last, want)
			}
		}
		results.Add(c.narrowTruth(t, e.Op == syntax.Or))
		if value, known := c.staticTruth(operand); known && value == (e.Op == syntax.Or) {
			break
		}
	}
	return c.simplify(results.Type())
}

func isBoolOp(e syntax.Expr) bool { _, ok := e.(*syntax.BoolOp); return ok }

// quietly is expr for an expression that has been reported on already.
func (c *Checker) quietly(e syntax.Expr, expected types.Type) types.Type {
	outer, failures := c.silence(), c.failures
	t := c.expr(e, expected)
	c.failures = failures
	c.leave(outer)
	return t
}

func (c *Checker) staticTruth(e syntax.Expr) (value, known bool) {
	if negation, ok := e.(*syntax.UnaryOp); ok && negation.Op == syntax.Not {
		value, known = c.staticTruth(negation.Operand)
		return !value, known
	}
	return binding.StaticTruth(e, c.module.Platform)
}

func (c *Checker) conditional(e *syntax.IfExp, expected types.Type) types.Type {
	c.expr(e.Test, nil)
	if value, known := c.staticTruth(e.Test); known && value {
		return c.expr(e.Body, expected)
	} else if known {
		return c.expr(e.Else, expected)
	}
	first, second := e.Body, e.Else
	if isEmptyDisplay(first) {
		first, second = second, first
	}
	t := c.expr(first, expected)
	if !guides(expected) && isEmptyDisplay(second) {
		expected = t
	}
	return c.simplify(types.Join(t, c.expr(second, expected)))
}

// resetRegion forgets the answers inside a lambda or comprehension, and returns its keys.
func (c *Checker) resetRegion(e syntax.Expr, forget bool) (first, end binding.Key) {
	key := c.module.KeyOf(e)
	first, end = key+1, binding.Key(c.frame.graph.Bindings[key].Index)
	for i := first; i < end && forget; i++ {
		if at := &c.frame.answers[i]; at.state != active {
			*at = slot{}
		}
	}
	return first, end
}

func (c *Checker) lambda(e *syntax.Lambda, expected types.Type) types.Type {
	want := c.expectedSignature(expected, e)
	signature := &types.Callable{Def: &types.Function{Name: "lambda"}, Params: make([]types.Param, len(e.Params))}
	if want.Result == nil && len(e.Params) > 0 && c.infers() && !c.inLambda {
		signature.Def = c.closureDef(e)
	}
	shape := c.shapeOf(want)
	for i, param := range e.Params {
		t := c.lambdaParam(param, i, shape)
		if param.Default != nil {
			if fallback := types.Widen(c.expr(param.Default, nil)); t == types.Pending && fallback != types.None {
				t = types.Loosen(types.Join(t, fallback))
			}
		}
		signature.Params[i] = types.Param{Name: param.Name.Text, Kind: param.Kind, HasDefault: param.Default != nil, Type: t}
	}
	c.resetRegion(e, true)
	for i, param := range e.Params {
		t := signature.Params[i].Type
		switch param.Kind {
		case syntax.VarPositional:
			t = types.TupleOf(t)
		case syntax.VarKeyword:
			t = c.builtin(dictClass, c.builtin(strClass), t)
		}
		c.frame.answers[c.module.KeyOf(param.Name)] = slot{answer: t, state: final}
		c.record(param.Name, t)
	}
	outer := c.context
	c.scope, c.inLambda = c.module.Scopes.ScopeOf(e), true
	signature.Result = c.expr(e.Body, want.Result)
	if c.scope.Yields {
		signature.Result = types.Unknown
	}
	c.leave(outer)
	if want.Result == types.None {
		signature.Result = types.None // a lambda cannot help returning what its body gives
	} else if !guides(want.Result) {
		signature.Result = types.Widen(signature.Result)
	}
	return signature
}

func (c *Checker) lambdaParam(param *syntax.Param, position int, want shape) types.Type {
	var t types.Type
	switch {
	case param.Kind <= syntax.PositionalOrKeyword && position < len(want.positional):
		t = want.positional[position].Type
	case param.Kind <= syntax.VarPositional && want.args != nil && !want.args.Unpacked:
		t = want.args.Type
	case param.Kind == syntax.KeywordOnly:
		if at := slices.IndexFunc(want.keywords, func(p types.Param) bool { return p.Name == param.Name.Text }); at >= 0 {
			t = want.keywords[at].Type
		}
	}
	if t == nil {
		return types.Pending
	}
	return c.surface(t)
}

// expectedSignature returns the signature, within an expected type, that a lambda is meant to have.
func (c *Checker) expectedSignature(expected types.Type, e *syntax.Lambda) *types.Callable {
	best := &types.Callable{}
	if !guides(expected) {
		return best
	}
	for _, member := range types.Members(c.surface(expected)) {
		if signature, ok := c.asCallee(member).(*types.Callable); ok && (best.Result == nil || len(signature.Params) == len(e.Params)) {
			best = signature
		}
	}
	return best
}

// currentFunction returns the function whose body is being evaluated, or nil.
func (c *Checker) currentFunction() *function {
	if c.inLambda || c.scope.Kind == scope.Class {
		return nil
	}
	return c.frame.function
}

// generatorParts returns what a generator with a return annotation yields, is sent and returns.
func (c *Checker) generatorParts(fn *function) (yielded, sent, returned types.Type) {
	declared := c.signatureOf(fn).returns
	if declared == nil {
		return types.Unknown, types.Unknown, types.Unknown
	}
	class := c.abc("Generator").Class
	if fn.def.Async {
		class = c.abc("AsyncGenerator").Class
	}
	parts := []types.Type{types.Unknown, types.Unknown, types.Unknown}
	for _, member := range types.Members(declared) {
		if instance, ok := member.(*types.Instance); ok && instance.Class == class {
			copy(parts, instance.Args)
			break
		} else if args := c.expectedArguments(class, member); len(args) > 0 {
			parts = []types.Type{orUnknown(args[0]), types.None, types.None}
			if !class.DerivesFrom(instance.Class) {
				parts[1], parts[2] = types.Unknown, types.Unknown
			}
		}
	}
	return parts[0], parts[1], parts[2]
}

// yieldedType returns what a yield gives to the generator's consumer.
func (c *Checker) yieldedType(e *syntax.Yield, expected types.Type) types.Type {
	switch {
	case e.Value == nil:
		return types.None
	case e.From:
		return c.iterate(e.Value, c.expr(e.Value, nil), false)
	}
	return c.expr(e.Value, expected)
}

func (c *Checker) yield(e *syntax.Yield) types.Type {
	fn := c.currentFunction()
	if fn == nil {
		c.yieldedType(e, nil)
		return types.Unknown
	}
	yielded, sent, _ := c.generatorParts(fn)
	if !e.From {
		c.expect(e, c.yieldedType(e, yielded), yielded, diag.BadReturn, "%s is yielded, but the function is declared to yield %s")
		return sent
	}
	inner := c.expr(e.Value, c.abc("Iterable", yielded))
	c.expect(e, c.iterate(e.Value, inner, false), yielded, diag.BadReturn, "%s is yielded, but the function is declared to yield %s")
	if args := c.argumentsOf(inner, c.abc("Generator").Class); len(args) == 3 {
		if sent != types.None {
			c.expect(e, sent, args[1], diag.TypeMismatch, "the function is sent %s, but passes that to a generator that takes %s")
		}
		return args[2]
	}
	return types.Unknown
}

func (c *Checker) awaitable(expected types.Type) types.Type {
	if !guides(expected) {
		return nil
	}
	return c.abc("Awaitable", expected)
}

func (c *Checker) await(at syntax.Node, value types.Type) types.Type {
	return c.eachMember(value, func(one types.Type) types.Type {
		if args := c.argumentsOf(one, c.abc("Coroutine").Class); len(args) == 3 {
			return args[2]
		}
		if args := c.argumentsOf(one, c.abc("Awaitable").Class); len(args) == 1 {
			return args[0]
		}
		steps := c.callSpecial(at, one, "__await__")
		if steps == nil {
			c.operandError(at, one, "%s cannot be awaited", one)
		} else if args := c.argumentsOf(steps, c.abc("Generator").Class); len(args) == 3 {
			return args[2]
		} else if types.IsGradual(steps) {
			return steps
		}
		return types.Unknown
	})
}
