package binding

import (
	"slices"
	"strings"

	"rules_ppy/compiler/syntax"
)

// condition binds the test of a statement or clause, and returns the flows of its two outcomes.
func (b *binder) condition(e syntax.Expr) (yes, no flow) {
	gate := b.flow.gate
	yes, no = b.test(e)
	key := b.add(Binding{Kind: Value, Node: e, Flags: Tested})
	b.Bindings[key].Gate = gate
	return yes, no
}

func (b *binder) test(e syntax.Expr) (yes, no flow) {
	switch e := e.(type) {
	case *syntax.UnaryOp:
		if e.Op == syntax.Not {
			no, yes = b.test(e.Operand)
			return yes, no
		}
	case *syntax.BoolOp:
		return b.chain(e)
	case *syntax.Call:
		if b.isLikely(e) {
			b.expr(e.Func)
			return b.test(e.Args[0])
		}
	}
	b.expr(e)
	start := b.save()
	if value, known := StaticTruth(e, b.module.Platform); known {
		yes, no = start, start
		yes.live, no.live = start.live && value, start.live && !value
		return yes, no
	}
	subjects := appendSubjects(make([]syntax.Expr, 0, 4), e)
	kept, keptSubjects := b.keptTest(e)
	b.narrow(e, subjects, Positive)
	b.narrow(kept, keptSubjects, Positive|Inner)
	yes = b.save()
	b.restore(start)
	b.narrow(e, subjects, 0)
	b.narrow(kept, keptSubjects, Inner)
	return yes, b.save()
}

// isLikely reports whether a call is the library's hint to the optimiser, which returns its argument.
func (b *binder) isLikely(call *syntax.Call) bool {
	if !isName(call.Func, "likely") || len(call.Args) != 1 {
		return false
	}
	symbol := b.module.Scopes.SymbolOf(call.Func.(*syntax.Name))
	if symbol == nil || len(symbol.Bindings) != 1 {
		return false
	}
	from, ok := symbol.Bindings[0].(*syntax.ImportFrom)
	return ok && from.Module.Text == "_native"
}

// chain binds "a and b and c", or the same with "or".
func (b *binder) chain(e *syntax.BoolOp) (yes, no flow) {
	fork := b.flow.gate
	exits := make([]flow, 0, 4)
	for _, operand := range e.Values {
		onward, exit := b.test(operand)
		if e.Op == syntax.Or {
			onward, exit = exit, onward
		}
		exits = append(exits, exit)
		b.restore(onward)
	}
	through := b.save()
	b.merge(fork, 0, exits...)
	if e.Op == syntax.Or {
		return b.save(), through
	}
	return through, b.save()
}

// narrow gives each subject that is a ref the type that it has after one outcome of test.
func (b *binder) narrow(test syntax.Node, subjects []syntax.Expr, outcome Flags) {
	for _, subject := range subjects {
		if id := b.track(subject); id != noRef {
			from := b.flow.get(id)
			key := b.add(Binding{Kind: Narrow, Node: test, Subject: subject, From: from, Flags: outcome})
			b.set(id, key)
			b.require(Possible, key)
		}
	}
}

// appendSubjects appends the expressions whose types a test may tell something about.
func appendSubjects(subjects []syntax.Expr, test syntax.Expr) []syntax.Expr {
	switch test := test.(type) {
	case *syntax.NamedExpr:
		return appendSubjects(append(subjects, test), test.Value)
	case *syntax.Call:
		if len(test.Args) > 0 {
			return append(subjects, test.Args[0])
		}
	case *syntax.Compare:
		if len(test.Ops) == 1 {
			return appendCompared(subjects, test.Left, test.Ops[0], test.Comparators[0])
		}
	default:
		return append(subjects, test)
	}
	return subjects
}

func appendCompared(subjects []syntax.Expr, left syntax.Expr, op syntax.Operator, right syntax.Expr) []syntax.Expr {
	if whole := ClassTested(left); whole != nil {
		if other := ClassTested(right); other != nil {
			subjects = append(subjects, other)
		}
		return append(subjects, whole)
	}
	if call, ok := left.(*syntax.Call); ok {
		if len(call.Args) == 1 && isName(call.Func, "len") {
			return append(subjects, call.Args[0])
		}
		return subjects
	}
	switch op {
	case syntax.Lt, syntax.LtE, syntax.Gt, syntax.GtE:
		return subjects
	}
	switch left.(type) {
	case *syntax.NoneLit, *syntax.StrLit, *syntax.IntLit:
		return append(subjects, right)
	}
	if whole := WholeOf(left); whole != nil {
		subjects = append(subjects, whole)
	}
	return append(subjects, left)
}

// ClassTested returns x for "type(x)" and for "x.__class__", and otherwise nil.
func ClassTested(e syntax.Expr) syntax.Expr {
	if call, ok := e.(*syntax.Call); ok && len(call.Args) == 1 && isName(call.Func, "type") {
		return call.Args[0]
	} else if attribute, ok := e.(*syntax.Attribute); ok && attribute.Attr.Text == "__class__" {
		return attribute.Value
	}
	return nil
}

// keptTest returns the test whose outcome a local variable holds, and those of its subjects that
// have not been assigned since; or nil.
func (b *binder) keptTest(e syntax.Expr) (test syntax.Expr, subjects []syntax.Expr) {
	name, ok := e.(*syntax.Name)
	if !ok || len(b.lambdas) > 0 {
		return nil, nil
	}
	symbol := b.module.Scopes.SymbolOf(name)
	if symbol == nil || symbol.Scope != b.Scope || len(symbol.Bindings) != 1 || symbol.BoundRemotely {
		return nil, nil
	}
	assignment, ok := symbol.Bindings[0].(*syntax.Assign)
	if !ok || !isName(assignment.Targets[0], name.Text) || b.Bindings[b.flow.get(b.refOf(symbol))].Is(MayBeUnbound) || assignment.End > name.Start {
		return nil, nil
	}
	switch assignment.Value.(type) {
	case *syntax.Call, *syntax.Compare:
		return assignment.Value, slices.DeleteFunc(appendSubjects(nil, assignment.Value), func(subject syntax.Expr) bool {
			tested, ok := subject.(*syntax.Name)
			return !ok || b.module.Scopes.SymbolOf(tested) == nil || !isSettledAt(b.module.Scopes.SymbolOf(tested), assignment.Start)
		})
	}
	return nil, nil
}

// WholeOf returns x for "x.name" and for "x[constant]", which may be the tag of a union.
func WholeOf(e syntax.Expr) syntax.Expr {
	switch e := e.(type) {
	case *syntax.Attribute:
		return e.Value
	case *syntax.Subscript:
		switch e.Index.(type) {
		case *syntax.StrLit, *syntax.IntLit:
			return e.Value
		}
	}
	return nil
}

// pythonVersion is sys.version_info.
var pythonVersion = []int64{3, 14, 0}

// StaticTruth evaluates a test of a constant, TYPE_CHECKING or sys.version_info, and of
// sys.platform or os.name if platform is not empty.
func StaticTruth(e syntax.Expr, platform string) (value, known bool) {
	switch e := e.(type) {
	case *syntax.BoolLit:
		return e.Value, true
	case *syntax.IntLit:
		return e.Value != 0 || e.Big != nil, true
	case *syntax.Name:
		return true, e.Text == "TYPE_CHECKING"
	case *syntax.Attribute:
		return true, e.Attr.Text == "TYPE_CHECKING"
	case *syntax.Call:
		method, ok := e.Func.(*syntax.Attribute)
		if ok && platform != "" && method.Attr.Text == "startswith" && isDotted(method.Value, "sys", "platform") && len(e.Args) == 1 {
			if prefix, ok := e.Args[0].(*syntax.StrLit); ok {
				return strings.HasPrefix(platform, prefix.Value), true
			}
		}
	case *syntax.Compare:
		if len(e.Ops) == 1 {
			if order, ok := staticOrder(e.Left, e.Comparators[0], platform); ok {
				return Holds(e.Ops[0], order)
			}
		}
	}
	return false, false
}

// Holds reports whether a comparison is true of operands whose order is negative, zero or positive.
func Holds(op syntax.Operator, order int) (value, known bool) {
	switch op {
	case syntax.Lt:
		return order < 0, true
	case syntax.LtE:
		return order <= 0, true
	case syntax.Gt:
		return order > 0, true
	case syntax.GtE:
		return order >= 0, true
	case syntax.Eq:
		return order == 0, true
	case syntax.NotEq:
		return order != 0, true
	}
	return false, false
}

func staticOrder(left, right syntax.Expr, platform string) (order int, ok bool) {
	if text, ok := right.(*syntax.StrLit); ok && platform != "" {
		if isDotted(left, "os", "name") {
			return strings.Compare("posix", text.Value), platform != "win32"
		}
		return strings.Compare(platform, text.Value), isDotted(left, "sys", "platform")
	}
	version := pythonVersion
	if part, ok := left.(*syntax.Subscript); ok && isDotted(part.Value, "sys", "version_info") {
		switch index := part.Index.(type) {
		case *syntax.IntLit:
			if index.Value > 1 {
				return 0, false
			}
			version, right = version[index.Value:index.Value+1], &syntax.Tuple{Elts: []syntax.Expr{right}}
		case *syntax.Slice:
			upper, ok := index.Upper.(*syntax.IntLit)
			if !ok || index.Lower != nil || upper.Value > 2 {
				return 0, false
			}
			version = version[:upper.Value]
		default:
			return 0, false
		}
	} else if !isDotted(left, "sys", "version_info") {
		return 0, false
	}
	tuple, ok := right.(*syntax.Tuple)
	if !ok {
		return 0, false
	}
	var wanted []int64
	for _, element := range tuple.Elts {
		number, ok := element.(*syntax.IntLit)
		if !ok {
			return 0, false
		}
		wanted = append(wanted, number.Value)
	}
	return slices.Compare(version, wanted), true
}

func isDotted(e syntax.Expr, module, name string) bool {
	attribute, ok := e.(*syntax.Attribute)
	return ok && attribute.Attr.Text == name && isName(attribute.Value, module)
}
