package check

import (
	"slices"
	"strings"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// A function without annotations is offered to other targets as generic under the constraints of
// its body. They are found by running the body with a symbolic Argument for each such parameter:
// an operation on one is noted, and stands for its own result.

const (
	maxOperationSize = 8
	maxConstraints   = 256
)

func isSymbolic(t types.Type) bool {
	switch t.(type) {
	case *types.Argument, *types.Operation:
		return true
	}
	return false
}

// constrain notes an operation on symbolic operands, and returns what stands for its result.
func (c *Checker) constrain(operation *types.Operation, operands ...types.Type) types.Type {
	for _, operand := range operands {
		if operand == types.Never {
			return operand
		}
		if _, isLiteral := operand.(*types.Literal); !isLiteral || operation.Kind != types.IndexOperation {
			operand = types.Widen(c.settle(operand))
		}
		operation.Operands = append(operation.Operands, operand)
	}
	// In a loop or a recursion the operands would nest for ever.
	if sizeOf(operation, 0) > maxOperationSize || c.isGuessing() && slices.ContainsFunc(operation.Operands, isGrowing) {
		return types.Pending
	}
	if f := c.frame; c.reporting && !slices.ContainsFunc(f.constraints, func(known *types.Operation) bool { return types.Equal(known, operation) }) {
		f.constraints = append(f.constraints, operation)
	}
	return operation
}

func isGrowing(t types.Type) bool {
	_, isUnion := t.(*types.Union)
	return isUnion && types.Contains(t, isSymbolic)
}

func (c *Checker) symbolicCall(callee types.Type, k *call) types.Type {
	c.evaluateArguments(k)
	operands := []types.Type{callee}
	for _, arg := range k.args {
		if arg.name != "" || arg.star != noStar {
			return types.Pending
		}
		operands = append(operands, orPending(arg.typ))
	}
	return c.constrain(&types.Operation{Kind: types.CallOperation}, operands...)
}

// constrainArguments notes that the symbolic arguments of a call must fit their parameters.
func (c *Checker) constrainArguments(m *match) {
	for _, passed := range m.passed {
		if isSymbolic(passed.typ) && !passed.param.Inferred && m.signature.Def != nil && !m.signature.Def.Has(types.Overload) {
			want := c.resolve(passed.param.Type, func(variable *types.Var) types.Type { return types.GradualFor(variable.Of, types.Any) })
			if want = c.erased(want); !c.takesAnything(want) && !types.Contains(want, isSymbolic) {
				c.constrain(&types.Operation{Kind: types.PassOperation, Name: strings.Trim(calleeName(m.signature), "`")}, passed.typ, want)
			}
		}
	}
}

// Generalize runs the function's body on symbolic arguments.
func (fn *function) Generalize() (result types.Type, constraints []*types.Operation) {
	c := fn.main.module.checker
	inside := c.signatureOf(fn).inside
	if !c.infers() || fn.main.module.Library || fn.main.module.Foreign || fn.def.Returns != nil && !slices.Contains(inside, nil) {
		return nil, nil
	}
	args := make([]types.Type, len(inside))
	for i, param := range fn.def.Params {
		if inside[i] == nil {
			if args[i] = types.Type(&types.Argument{Name: param.Name.Text}); param.Kind == syntax.VarPositional || param.Kind == syntax.VarKeyword {
				args[i] = types.Pending
			}
		}
	}
	f := fn.general
	if f == nil {
		f = &frame{module: fn.main.module, function: fn, args: args, forCalls: true}
		fn.general = f
		c.settleSymbolic(f)
		c.settleRecursion(f)
	}
	if fn.info.Has(types.InferredResult) {
		result = types.Settle(c.resultOf(f))
	}
	seen := map[*frame]bool{f: true}
	for waiting := []*frame{f}; len(waiting) > 0 && len(constraints) < maxConstraints; waiting = waiting[1:] {
		constraints = append(constraints, waiting[0].constraints...)
		for _, callee := range waiting[0].callees {
			if !seen[callee] {
				seen[callee], waiting = true, append(waiting, callee)
			}
		}
	}
	return result, constraints
}

// settleSymbolic checks a frame, and those that it calls, until their cells are stable.
func (c *Checker) settleSymbolic(f *frame) {
	c.symbolic = true
	for range c.effort.rounds {
		c.startRound(0, nil)
		f.forget()
		c.checkFrame(f)
		if c.drainQueue(); !c.stale {
			break
		}
	}
	c.symbolic, c.cells, c.frames = false, nil, nil
}

// recursiveResult returns what stands for the result of a call of a symbolic frame's own function.
func recursiveResult(f *frame, args []types.Type) types.Type {
	for i, arg := range args[:min(len(args), len(f.args))] {
		if arg != nil && (!isSymbolic(arg) || !isAlike(arg, f.args[i:i+1])) {
			return types.Pending
		}
	}
	if f.recursion == nil {
		f.recursion = types.Pending
	}
	return f.recursion
}

// isAlike reports whether a type is one of some arguments, or arithmetic on them, or no symbol at all.
func isAlike(t types.Type, args []types.Type) bool {
	if operation, ok := t.(*types.Operation); ok {
		return operation.Kind == types.BinaryOperation && !slices.ContainsFunc(operation.Operands, func(operand types.Type) bool { return !isAlike(operand, args) })
	}
	return !isSymbolic(t) || slices.Contains(args, t)
}

// settleRecursion lets the calls that a function makes of itself give what its other paths return,
// if all it returns is arithmetic. A deeper call would then give no other type.
func (c *Checker) settleRecursion(f *frame) {
	if f.recursion == nil {
		return
	}
	isFlat := func(t types.Type) bool {
		return t != types.Never && !slices.ContainsFunc(types.Members(t), func(one types.Type) bool {
			_, isNumber := c.numberRank(one)
			return !isNumber && !c.isText(one) && (!isSymbolic(one) || !isAlike(one, f.args))
		})
	}
	f.recursion = types.Never
	c.settleSymbolic(f)
	if base := c.resultOf(f); isFlat(base) && !isGrowing(base) {
		f.recursion = base
		if c.settleSymbolic(f); isFlat(c.resultOf(f)) {
			return
		}
	}
	f.recursion = types.Pending
	c.settleSymbolic(f)
}

// applyConstraints checks a call of a function from an interface against what its body needs,
// and returns its result; or nil if that is declared.
func (c *Checker) applyConstraints(at syntax.Node, signature *types.Callable, passed []passedArgument) types.Type {
	if signature.Def == nil || len(signature.Def.Constraints) == 0 && !types.Contains(signature.Result, isSymbolic) {
		return nil
	}
	use := &constraintUse{checker: c, at: at, callee: signature.Def.Name, passed: passed}
	for _, constraint := range signature.Def.Constraints {
		use.evaluate(constraint)
	}
	return use.evaluate(signature.Result)
}

// constraintUse is one call of a function that has constraints.
type constraintUse struct {
	checker *Checker
	at      syntax.Node // nil if nobody is to blame
	callee  string
	passed  []passedArgument
	failed  bool
}

func (u *constraintUse) evaluate(t types.Type) types.Type {
	return types.Rewrite(t, func(leaf types.Type) types.Type {
		switch leaf := leaf.(type) {
		case *types.Argument:
			for _, passed := range u.passed {
				if passed.param.Name == leaf.Name {
					return types.Widen(orPending(passed.typ))
				}
			}
			return types.Pending
		case *types.Operation:
			return u.apply(leaf)
		}
		return leaf
	})
}

func (u *constraintUse) apply(operation *types.Operation) types.Type {
	c := u.checker
	operands := make([]types.Type, len(operation.Operands))
	for i, operand := range operation.Operands {
		operands[i] = c.surface(u.evaluate(operand))
	}
	if rest := types.Without(operands[0], types.None); rest != types.Never {
		operands[0] = rest // the body may have tested for None
	}
	outer, failures := c.context, c.failures
	c.reporting = c.reporting && slices.ContainsFunc(operands, isSymbolic)
	result := c.surface(c.perform(u.at, operation, operands))
	if c.leave(outer); c.failures == failures {
		return result
	}
	if c.failures = failures; !u.failed && u.at != nil && operands[0] != types.None {
		u.failed = true
		c.errorf(u.at, diag.TypeMismatch, "the body of `%s` does not accept these arguments", u.callee).
			note(describe("it needs %s, and here %s is %s", operation, operation.Operands[0], operands[0]) + u.describeSecond(operation, operands)).
			fallsBackTo(diag.LeftToRunTime)
	}
	return types.Unknown
}

func (u *constraintUse) describeSecond(operation *types.Operation, operands []types.Type) string {
	if len(operands) < 2 || !isSymbolic(operation.Operands[1]) {
		return ""
	}
	return describe(" and %s is %s", operation.Operands[1], operands[1])
}

// perform does an operation on operands whose types are known.
func (c *Checker) perform(at syntax.Node, operation *types.Operation, operands []types.Type) types.Type {
	switch operation.Kind {
	case types.BinaryOperation:
		return c.operate(at, operation.Operator, operands[0], &argument{node: at, typ: operands[1]}, true)
	case types.UnaryOperation:
		return c.applyUnary(at, operation.Operator, operands[0])
	case types.AttributeOperation:
		return c.attributeOf(at, operands[0], operation.Name)
	case types.IndexOperation:
		return c.index(at, operands[0], &argument{node: at, typ: operands[1]})
	case types.IterateOperation:
		return c.iterate(at, operands[0], false)
	case types.CallOperation:
		if result := c.tryCall(nil, operands[0], operands[1:]...); result != nil {
			return result
		} else if method, ok := operands[0].(*types.Callable); ok && isContainer(method.Receiver) {
			return types.Unknown // a container without an annotation may take in more
		}
	default:
		if isSymbolic(operands[0]) {
			return c.constrain(&types.Operation{Kind: types.PassOperation, Name: operation.Name}, operands...)
		} else if c.wouldFit(operands[0], operands[1]) {
			return operands[0]
		}
	}
	c.failures++
	return types.Unknown
}
