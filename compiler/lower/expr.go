package lower

import (
	"fmt"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

var operatorMethods = [...]string{
	syntax.Add: "add", syntax.Sub: "sub", syntax.Mult: "mul", syntax.MatMult: "matmul", syntax.Div: "truediv",
	syntax.FloorDiv: "floordiv", syntax.Mod: "mod", syntax.Pow: "pow", syntax.LShift: "lshift",
	syntax.RShift: "rshift", syntax.BitAnd: "and", syntax.BitOr: "or", syntax.BitXor: "xor",
}

var unaryOperators = map[syntax.Operator]*ir.Op{syntax.Invert: ir.Invert, syntax.UAdd: ir.Positive, syntax.USub: ir.Negate}

func (b *builder) expr(e syntax.Expr) *ir.Value {
	line := b.line
	b.at(e)
	v := b.evaluate(e)
	if hint := b.hint(e); hint != nil && v.Op != ir.Const {
		v.Hint = hint
	}
	if _, isName := e.(*syntax.Name); isName && v.Op == ir.SlotLoad {
		b.reads = append(b.reads, v)
	}
	b.line = line
	return v
}

func (b *builder) exprs(list []syntax.Expr) []*ir.Value {
	values := make([]*ir.Value, len(list))
	for i, e := range list {
		values[i] = b.expr(e)
	}
	return values
}

func (b *builder) exprOrNone(e syntax.Expr) *ir.Value {
	if e == nil {
		return b.none()
	}
	return b.expr(e)
}

func (b *builder) evaluate(e syntax.Expr) *ir.Value {
	if constant := literal(e); constant != nil {
		return b.Const(constant)
	}
	if v := b.scalarExpression(e); v != nil {
		return v
	}
	if table := b.table(e); table != nil {
		return table
	}
	switch e := e.(type) {
	case *syntax.Name:
		return b.loadName(e)
	case *syntax.FloatLit:
		return b.callWith(b.builtin("complex"), b.Const(ir.Float(0)), b.Const(ir.Float(e.Value)))
	case *syntax.FString:
		return b.formattedString(e)
	case *syntax.BoolOp:
		return b.shortCircuit(e)
	case *syntax.NamedExpr:
		v := b.expr(e.Value)
		b.storeName(e.Target, v)
		return v
	case *syntax.BinOp:
		return b.binary(ir.Binary(operatorMethods[e.Op], false), b.expr(e.Left), b.expr(e.Right))
	case *syntax.UnaryOp:
		return b.unary(e)
	case *syntax.Compare:
		return b.comparison(e)
	case *syntax.Lambda:
		return b.lambda(e)
	case *syntax.IfExp:
		return b.choose(func(yes, no *ir.Block) { b.branch(e.Test, yes, no) },
			func() *ir.Value { return b.expr(e.Body) }, func() *ir.Value { return b.expr(e.Else) })
	case *syntax.Dict:
		return b.dictDisplay(e)
	case *syntax.Set:
		return b.setDisplay(e)
	case *syntax.List:
		return b.listDisplay(e.Elts)
	case *syntax.Tuple:
		return b.tupleDisplay(e.Elts)
	case *syntax.Comprehension:
		return b.comprehension(e)
	case *syntax.Await:
		return b.await(b.expr(e.Value))
	case *syntax.Yield:
		return b.yieldExpr(e)
	case *syntax.Call:
		return b.call(e)
	case *syntax.Attribute:
		if constant := b.namedConstant(e); constant != nil {
			return b.Const(constant)
		}
		return b.attribute(b.expr(e.Value), b.mangled(e.Attr.Text))
	case *syntax.Subscript:
		return b.op(ir.GetItem, b.expr(e.Value), b.expr(e.Index))
	case *syntax.Slice:
		lower, upper, step := b.exprOrNone(e.Lower), b.exprOrNone(e.Upper), b.exprOrNone(e.Step)
		return b.callWith(b.builtin("slice"), lower, upper, step)
	case *syntax.Starred: // a base or index such as *Ts
		return b.tupleDisplay([]syntax.Expr{e})
	}
	panic(fmt.Sprintf("lower: no rule for %T", e))
}

func literal(e syntax.Expr) *ir.Constant {
	switch e := e.(type) {
	case *syntax.NoneLit:
		return ir.None
	case *syntax.EllipsisLit:
		return ir.Ellipsis
	case *syntax.BoolLit:
		return ir.Bool(e.Value)
	case *syntax.IntLit:
		if e.Big != nil {
			return ir.BigInt(e.Big)
		}
		return ir.Int(e.Value)
	case *syntax.FloatLit:
		if !e.Imaginary {
			return ir.Float(e.Value)
		}
	case *syntax.StrLit:
		return ir.Str(e.Value)
	case *syntax.BytesLit:
		return &ir.Constant{Kind: ir.BytesConst, Text: e.Value}
	}
	return nil
}

func (b *builder) mangled(name string) string { return scope.Mangle(b.scope.Private, name) }

func (b *builder) binary(op *ir.Op, left, right *ir.Value) *ir.Value {
	if left.Op == ir.Const && right.Op == ir.Const {
		if folded := ir.FoldBinary(op.Method, left.Const, right.Const); folded != nil {
			return b.Const(folded)
		}
	}
	return b.op(op, left, right)
}

func (b *builder) unary(e *syntax.UnaryOp) *ir.Value {
	if e.Op == syntax.Not {
		return b.choose(func(yes, no *ir.Block) { b.branch(e, yes, no) },
			func() *ir.Value { return b.Const(ir.True) }, func() *ir.Value { return b.Const(ir.False) })
	}
	op, operand := unaryOperators[e.Op], b.expr(e.Operand)
	if operand.Op == ir.Const {
		if folded := ir.FoldUnary(op, operand.Const); folded != nil {
			return b.Const(folded)
		}
	}
	return b.op(op, operand)
}

func (b *builder) formattedString(e *syntax.FString) *ir.Value {
	if e.Template {
		return b.template(e)
	}
	var parts []*ir.Value
	for _, part := range e.Parts {
		if field, ok := part.(*syntax.Interpolation); ok {
			parts = append(parts, b.formatted(field))
		} else {
			parts = append(parts, b.expr(part))
		}
	}
	switch {
	case len(parts) == 0:
		return b.Str("")
	case len(parts) == 1 && parts[0].Op == ir.Const:
		return parts[0]
	}
	return b.op(ir.BuildString, parts...)
}

func (b *builder) formatted(field *syntax.Interpolation) *ir.Value {
	v, spec := b.expr(field.Value), b.Str("")
	switch field.Conversion {
	case 's':
		v = b.op(ir.ToStr, v)
	case 'r':
		v = b.op(ir.Repr, v)
	case 'a':
		v = b.callWith(b.builtin("ascii"), v)
	}
	if field.Spec != nil {
		spec = b.formattedString(field.Spec)
	}
	part := b.op(ir.Format, v, spec)
	part.Int = 1
	return part
}

func (b *builder) template(e *syntax.FString) *ir.Value {
	module := b.importModule(templateModule)
	parts := make([]*ir.Value, len(e.Parts))
	for i, part := range e.Parts {
		field, ok := part.(*syntax.Interpolation)
		if !ok {
			parts[i] = b.expr(part)
			continue
		}
		v, conversion, spec := b.expr(field.Value), b.none(), b.Str("")
		if field.Conversion != 0 {
			conversion = b.Str(string(field.Conversion))
		}
		if field.Spec != nil {
			spec = b.formattedString(field.Spec)
		}
		parts[i] = b.callMethod(module, "Interpolation", v, b.Str(field.Text), conversion, spec)
	}
	return b.callMethod(module, "Template", parts...)
}

const templateModule = "_templates"
