package lower

import (
	"slices"
	"strings"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/syntax"
)

const nativeModule = "_native"

var intrinsics = map[string]*ir.Op{
	"_native.is_small": ir.IsSmall, "_native.step": ir.Step, "_native.same": ir.Same,
	"_native.index": ir.Index, "_native.special": ir.FindSpecial,
}

func (b *builder) intrinsic(name string, e *syntax.Call) *ir.Value {
	if name == "_native.likely" {
		return b.expr(e.Args[0])
	}
	if name == "builtins.str" && b.Library && len(e.Args) == 1 && len(e.Keywords) == 0 && !isStarred(e.Args[0]) {
		return b.op(ir.ToStr, b.expr(e.Args[0])) // and no program links the codecs for its sake
	}
	if name == "_native.interpreter_sources" {
		return b.Const(interpreterSources())
	}
	if op := intrinsics[name]; op != nil {
		return b.boxed(b.op(op, b.exprs(e.Args)...))
	}
	return nil
}

func (b *builder) boxed(v *ir.Value) *ir.Value {
	switch v.Rep {
	case ir.Void:
		return b.none()
	case ir.RawInt:
		return b.Emit(ir.BoxInt, v)
	case ir.RawFloat:
		return b.Emit(ir.BoxFloat, v)
	case ir.RawBool:
		return b.Emit(ir.BoxBool, v)
	}
	return v
}

var nativeLayouts = []string{"int", "float", "str", "bytes", "bytearray", "tuple", "list", "dict", "set", "frozenset", "type"}

// nativeType returns how C sees a value of an annotated type, and the native class that it names.
func nativeType(annotation syntax.Expr) (rep ir.Rep, class string) {
	if subscript, ok := annotation.(*syntax.Subscript); ok {
		annotation = subscript.Value
	}
	switch e := annotation.(type) {
	case *syntax.NoneLit:
		return ir.Void, ""
	case *syntax.Name:
		if raw, ok := map[string]ir.Rep{"i64": ir.RawInt, "f64": ir.RawFloat, "bool": ir.RawBool}[e.Text]; ok {
			return raw, ""
		}
		if slices.Contains(nativeLayouts, e.Text) {
			return ir.Word, e.Text
		}
	}
	return ir.Word, ""
}

// nativeBody converts a native's arguments as their annotations say, and calls the C function.
func (b *builder) nativeBody(s *syntax.FunctionDef, directive syntax.Expr, args []*ir.Value) {
	call := directive.(*syntax.Call)
	op := &ir.Op{Name: call.Args[0].(*syntax.StrLit).Value, Native: true, Effect: ir.Calls, Fails: true}
	if op.Result, op.Class = nativeType(s.Returns); op.Class == "type" {
		op.Class = ""
	}
	for _, keyword := range call.Keywords {
		b.nativeOption(op, s, keyword)
	}
	if op.Effect == ir.Reads && op.Result == ir.Word && op.Ownership == ir.Owned {
		op.Effect = ir.Allocates
	}
	for i, param := range s.Params {
		rep, class := nativeType(param.Annotation)
		if i == 0 && param.Annotation == nil && param.Name.Text == "self" {
			class = b.nativeClassAround()
		}
		if convert := map[ir.Rep]*ir.Op{ir.RawInt: ir.ToI64, ir.RawFloat: ir.ToF64, ir.RawBool: ir.Truth}[rep]; convert != nil {
			args[i] = b.op(convert, args[i])
		} else if class != "" && class != "object" {
			b.EmitNamed(ir.ExpectLayout, class, args[i])
		}
		op.Params = append(op.Params, args[i].Rep)
	}
	if name, ok := strings.CutPrefix(op.Name, "ppy_"); ok && ir.OpNamed(name) != nil {
		known := ir.OpNamed(name)
		if known.Result != op.Result {
			b.unsupported(call, "a native whose result differs from that of the operation "+op.Name)
		}
		op = known
	}
	b.returnValue(b.boxed(b.Emit(op, args...)))
}

func (b *builder) nativeOption(op *ir.Op, s *syntax.FunctionDef, keyword *syntax.Keyword) {
	option := keyword.Name.Text + "="
	if value := literal(keyword.Value); value != nil {
		option += value.String()
	}
	taken := slices.IndexFunc(s.Params, func(param *syntax.Param) bool { return option == `takes="`+param.Name.Text+`"` })
	switch {
	case option == `effect="pure"`:
		op.Effect, op.Fails = ir.Reads, false
	case option == `effect="leaf"`:
		op.Effect = ir.Adds
	case option == `effect="store"`:
		op.Effect, op.Fails = ir.Stores, false
	case option == `effect="any"`:
	case option == "borrowed=True":
		op.Ownership = ir.Held
	case taken >= 0:
		op.Takes = 1 << taken
	default:
		b.unsupported(keyword, "this option of a native")
	}
}

func (l *lowerer) nativeClassName(s *syntax.ClassDef) string {
	if directive, ok := l.directive(s.Decorators, "_native.native_class").(*syntax.Call); ok {
		return directive.Args[0].(*syntax.StrLit).Value
	}
	return ""
}

func (b *builder) nativeClassAround() string {
	for s := b.own.Parent; s != nil; s = s.Parent {
		if class, ok := s.Node.(*syntax.ClassDef); ok {
			return b.nativeClassName(class)
		}
	}
	return ""
}
