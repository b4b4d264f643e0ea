package check

import (
	"slices"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

func (c *Checker) callExpr(e *syntax.Call, expected types.Type) types.Type {
	var callee types.Type
	if method, ok := e.Func.(*syntax.Attribute); ok && c.hasPlugins() {
		callee = c.pluginMethod(e, method)
	} else {
		callee = c.expr(e.Func, nil)
	}
	if known := types.KnownName(callee); known != "" {
		if t := c.specialCall(known, e); t != nil {
			return t
		}
	}
	if object, ok := callee.(*types.ClassObject); ok && object.Exact && !object.Bare && c.reporting {
		c.checkVariablesBound(e.Func, object.Of)
	}
	c.calls++
	k := &call{node: e, args: c.argumentsOfCall(e), expected: expected}
	result := c.callEach(callee, k)
	c.finishArguments(k)
	if c.calls--; c.calls == 0 {
		c.retried = nil
	}
	if zipped, ok := result.(*types.Instance); ok && zipped.Class.Known == "builtins.zip" && len(zipped.Args) == 1 && len(k.args) == 1 && k.args[0].star == oneStar {
		// Each column of zip(*rows) has one of the types in a row.
		if column := c.asTuple(zipped.Args[0]); column != nil {
			result = zipped.Class.Of(types.TupleOf(types.Loosen(c.elementOf(column))))
		}
	}
	if isKnown(result, "builtins.str") && c.keepsLiteral(e, k) {
		return types.LiteralString
	}
	if c.hasPlugins() {
		return c.refined(callee, k, result)
	}
	return result
}

// keepsLiteral reports whether a method of a string literal is given only literal strings.
func (c *Checker) keepsLiteral(e *syntax.Call, k *call) bool {
	method, ok := e.Func.(*syntax.Attribute)
	isLiteralString := func(leaf types.Type) bool { return leaf == types.LiteralString }
	return ok && isString(method.Value) && len(k.args) > 0 && !slices.ContainsFunc(k.args, func(arg argument) bool {
		return !types.Contains(arg.typ, isLiteralString) || !c.wouldFit(arg.typ, c.abc("Iterable", types.LiteralString))
	})
}

// tryCall returns the result of a call with arguments of some types, or nil if it does not fit.
// Its mistakes are not reported, but the body of an inferred function is checked if at is set.
func (c *Checker) tryCall(at syntax.Node, callee types.Type, args ...types.Type) types.Type {
	k := &call{node: at, args: make([]argument, len(args))}
	for i, arg := range args {
		k.args[i] = argument{node: at, typ: arg}
	}
	return c.attempt(callee, k)
}

// attempt is tryCall for any call.
func (c *Checker) attempt(callee types.Type, k *call) types.Type {
	failures, mark := c.failures, c.mark()
	outer := c.silence()
	c.tentative = outer.reporting || outer.tentative
	result := c.callEach(callee, k)
	c.leave(outer)
	if c.failures > failures {
		c.failures = failures
		c.undo(mark)
		return nil
	}
	return c.surface(result)
}

// callEach calls each member of a type.
func (c *Checker) callEach(callee types.Type, k *call) types.Type {
	if _, isUnion := callee.(*types.Union); isUnion {
		c.evaluateArguments(k)
	}
	return c.eachMember(callee, func(one types.Type) types.Type { return c.callSingle(one, k) })
}

// callSingle calls a value that is no union.
func (c *Checker) callSingle(callee types.Type, k *call) types.Type {
	switch callee := callee.(type) {
	case *types.Callable:
		return c.callSignature(callee, k)
	case *types.Overloaded:
		return c.callOverloads(callee, k)
	case *types.ClassObject:
		return c.indirectly(func() types.Type { return c.construct(callee, k) })
	case *types.Gradual:
		return callee
	case *types.Argument, *types.Operation:
		return c.symbolicCall(callee, k)
	case *types.TypeVar:
		return c.callEach(c.upperBound(callee), k)
	case *types.Instance:
		if function := cachedFunction(callee); function != nil {
			return c.callSingle(function, k)
		}
		if method := c.instanceMember(callee, callee, "__call__"); method != nil {
			return c.indirectly(func() types.Type { return c.callEach(method, k) })
		}
		if callee.Class.Known == "builtins.type" {
			return types.Any
		}
	case *types.Form:
		if value := c.asValue(callee); value != types.Type(callee) && !uncallableForms[callee.Special] {
			return c.callSingle(value, k)
		}
	}
	if callee == types.None {
		c.errorf(k.node, diag.OptionalAccess, "a value that may be None is called").help("test for None first")
	} else {
		c.errorf(k.node, diag.UnknownSignature, "%s cannot be called", callee)
	}
	return types.Unknown
}

// maxIndirections ends a chain of __call__, __get__ or __new__ attributes that leads back to its start.
const maxIndirections = 64

func (c *Checker) indirectly(follow func() types.Type) types.Type {
	if c.indirections >= maxIndirections {
		return types.Unknown
	}
	c.indirections++
	t := follow()
	c.indirections--
	return t
}

var uncallableForms = setOf(`typing.Any typing.Annotated typing.Union typing.Optional typing.Literal typing.Callable
	typing.Generic typing.Protocol typing.Final typing.ClassVar`)

// match is the outcome of trying one signature.
type match struct {
	binder
	signature *types.Callable // with Vars for its type parameters
	variables []types.Type
	faults    []fault
}

func (m *match) succeeded() bool { return m.fault == nil && len(m.faults) == 0 }

// matchSignature binds and checks the arguments. If seed is not nil, the result must fit it.
func (c *Checker) matchSignature(signature *types.Callable, k *call, seed types.Type) match {
	fresh, variables := instantiate(signature)
	m := match{binder: c.bindArguments(k, fresh), signature: fresh, variables: variables}
	if m.fault != nil {
		return m
	}
	if seed != nil && !c.seedResult(fresh.Result, seed) {
		m.fault = &fault{at: k.node}
		return m
	}
	for _, late := range [...]bool{false, true} {
		for i := range m.passed {
			if passed := &m.passed[i]; comesLate(*passed) == late {
				var ok bool
				if passed.typ, ok = c.passes(passed.arg, passed.param.Type); !ok {
					m.faults = append(m.faults, fault{at: passed.arg.node, name: passed.param.Name, got: passed.typ, want: passed.param.Type})
				}
			}
		}
		if !late {
			c.matchPacked(&m)
		}
	}
	c.matchRest(&m)
	return m
}

// seedResult solves a call's variables from the type that is expected of it.
func (c *Checker) seedResult(result, expected types.Type) bool {
	if instance, ok := result.(*types.Instance); ok {
		// Of a union, only what the result's class can be is a guide.
		expected = types.Filter(expected, func(member types.Type) bool { return c.wouldFit(instance.Class.Erased(types.Any), member) })
	}
	return expected != types.Never && c.fits(result, expected)
}

// matchPacked checks the arguments of *args whose type is a tuple.
func (c *Checker) matchPacked(m *match) {
	param := m.shape.args
	if param == nil || !param.Unpacked {
		return
	}
	elems := make([]types.Type, len(m.packed))
	for i, arg := range m.packed {
		if elems[i] = arg.typ; arg.typ == nil {
			elems[i] = types.Unknown
		}
	}
	if got := c.tupleFrom(elems); !c.fits(got, param.Type) {
		m.faults = append(m.faults, fault{at: m.call.node, name: "*" + param.Name, got: got, want: param.Type})
	}
}

// matchRest checks the arguments that a ParamSpec stands for.
func (c *Checker) matchRest(m *match) {
	switch rest := m.shape.rest.(type) {
	case *types.Var:
		if tail, ok := c.solution(rest).(*types.Callable); ok && m.succeeded() {
			inner := c.matchSignature(tail, &call{node: m.call.node, args: m.leftover}, nil)
			m.fault, m.faults = inner.fault, inner.faults
		}
	case *types.TypeVar:
		isPart := func(arg argument, keywords bool) bool {
			part, ok := arg.typ.(*types.SpecPart)
			return ok && part.Spec == rest && part.Keywords == keywords && (arg.star == twoStars) == keywords ||
				arg.star != noStar && types.IsGradual(c.itemOf(arg.typ))
		}
		if len(m.leftover) != 2 || !isPart(m.leftover[0], false) || !isPart(m.leftover[1], true) {
			m.fault = &fault{at: m.call.node, message: describe("the call must end with `*args` and `**kwargs` of %s", rest)}
		}
	}
}

// guides reports whether an expected type says anything.
func guides(expected types.Type) bool {
	return expected != nil && !types.IsGradual(expected) && !isCell(expected) && !isObject(expected)
}

// bestMatch is matchSignature, with a second try that starts from the expected type if the first
// gives something else.
func (c *Checker) bestMatch(signature *types.Callable, k *call) match {
	mark := c.mark()
	m := c.matchSignature(signature, k, nil)
	if len(m.variables) == 0 || m.fault != nil || !guides(k.expected) {
		return m
	}
	solved := !slices.ContainsFunc(m.variables, func(t types.Type) bool {
		solution := c.solution(t.(*types.Var))
		return solution == nil || k.builds && hasCell(solution)
	})
	if m.succeeded() && solved && c.wouldFit(c.resolveKnown(m.signature.Result), k.expected) {
		return m
	}
	c.undo(mark)
	if seeded := c.matchSignature(signature, k, k.expected); seeded.succeeded() {
		return seeded
	}
	c.undo(mark)
	return c.matchSignature(signature, k, nil)
}

func (c *Checker) callSignature(signature *types.Callable, k *call) types.Type {
	if len(signature.TypeParams) == 0 && !isVar(signature.Rest) && (signature.Rest == nil || types.IsGradual(signature.Rest)) {
		var m match
		if c.matchPlain(&m, signature, k) {
			return c.conclude(&m)
		}
	}
	return c.callGeneric(signature, k)
}

func (c *Checker) callGeneric(signature *types.Callable, k *call) types.Type {
	c.evaluateArguments(k)
	if c.awaitsGuess(k) {
		return types.Never
	}
	if result := c.wrapOverloads(signature, k); result != nil {
		return result
	}
	mark := c.mark()
	m := c.bestMatch(signature, k)
	if m.fault == nil && len(m.faults) > 0 && c.infers() && signature.Def != nil && signature.Def.Known != "" &&
		slices.ContainsFunc(signature.TypeParams, func(v *types.TypeVar) bool { return v.Limits().Constraints != nil }) {
		// The library's constraints stand for overloads, which would take a union case by case.
		c.undo(mark)
		budget := maxExpansions
		if result := c.expandedOverloads([]*types.Callable{signature}, k, 0, &budget); result != nil {
			return result
		}
		m = c.bestMatch(signature, k)
	}
	c.reportFaults(signature, &m)
	return c.conclude(&m)
}

// matchPlain matches a signature that has nothing to solve, evaluating each argument once with its
// parameter's type in view. It returns false if the signature is not so plain after all.
func (c *Checker) matchPlain(m *match, signature *types.Callable, k *call) bool {
	m.binder, m.signature = c.bindArguments(k, signature), signature
	if m.shape.args != nil && m.shape.args.Unpacked {
		return false
	}
	for i := range m.passed {
		passed := &m.passed[i]
		arg, want, ok := passed.arg, passed.param.Type, false
		if arg.typ == nil {
			arg.typ = c.expr(arg.expr, want)
			passed.typ, ok = arg.typ, c.fits(arg.typ, want)
		} else {
			passed.typ, ok = c.passes(arg, want)
		}
		if !ok && m.fault == nil {
			m.faults = append(m.faults, fault{at: arg.node, name: passed.param.Name, got: passed.typ, want: want})
		}
	}
	c.reportFaults(signature, m)
	return true
}

// awaitsGuess reports whether an argument has no type yet, because it depends on this very call.
func (c *Checker) awaitsGuess(k *call) bool {
	return c.isGuessing() && slices.ContainsFunc(k.args, func(arg argument) bool { return arg.typ == types.Never })
}

func calleeName(signature *types.Callable) string {
	if signature.Def == nil || signature.Def.Name == "" {
		return "the callee"
	}
	if instance, ok := signature.Result.(*types.Instance); ok && (signature.Def.Name == "__init__" || signature.Def.Name == "__new__") {
		return "`" + instance.Class.Name + "`"
	}
	return "`" + signature.Def.Name + "`"
}

func (c *Checker) reportFaults(signature *types.Callable, m *match) {
	if !m.succeeded() {
		c.convertsArguments(signature, m)
	}
	if m.succeeded() || m.fault == nil && c.forgives(signature, m) || m.fault != nil && c.implementationTakes(signature, m.call) {
		return
	}
	if !c.reporting {
		c.failures++
		return
	}
	if m.fault != nil {
		found := c.errorf(m.fault.at, diag.BadArguments, "in this call of %s, %s", calleeName(signature), m.fault.message)
		found.note("its signature is `" + types.FormatSignature(signature) + "`")
		if m.fault.name != "" {
			found.suggest(m.fault.name, func() (names []string) {
				for _, param := range signature.Params {
					names = append(names, param.Name)
				}
				return names
			})
		}
		return
	}
	for _, fault := range m.faults {
		place := calleeName(signature)
		if fault.name != "" {
			place = "`" + fault.name + "` of " + place
		}
		want := c.resolve(fault.want, func(variable *types.Var) types.Type {
			if bound := variable.Of.Limits().Bound; bound != nil {
				return bound
			}
			return variable.Of
		})
		if c.frame.forCalls && !c.declaring && hasTypeArguments(signature.Receiver) {
			c.failures++ // the container may have no annotation, and so take in more
			continue
		}
		found := c.mismatch(fault.at, fault.got, want, diag.TypeMismatch, "%s is passed, but "+place+" takes %s")
		if found != nil && found.fallback == "" && isContainer(signature.Receiver) {
			found.fallsBackTo(diag.LeftToRunTime)
		}
	}
}

func hasTypeArguments(t types.Type) bool {
	instance, ok := t.(*types.Instance)
	return ok && len(instance.Args) > 0
}

var storingMethods = setOf("append insert setdefault")

func isContainer(t types.Type) bool {
	return isKnown(t, "builtins.list") || isKnown(t, "builtins.dict")
}

// conclude returns the result of the signature that a call has settled on.
func (c *Checker) conclude(m *match) types.Type {
	signature, k := m.signature, m.call
	// The library tests what it is given, except that a container keeps it.
	ownCode := signature.Def == nil || signature.Def.Known == "" || isContainer(signature.Receiver) && storingMethods[signature.Def.Name]
	for _, passed := range m.passed {
		if passed.arg.typ == nil {
			if passed.arg.want = c.resolveKnown(passed.param.Type); signature.Def != nil && c.isLoose(signature.Def.Module) {
				passed.arg.want = looseCallback(passed.arg.want)
			}
		} else if passed.typ != nil && ownCode && c.reporting {
			c.checkConversion(passed.arg.node, passed.typ, passed.param.Type)
		}
	}
	if c.symbolic {
		c.constrainArguments(m)
	}
	if isDeprecated(signature) && (signature.Def.Has(types.Overload) || signature.Def.Name == "__call__") {
		c.specErrorf(k.node, diag.DeprecatedUse, "%s is deprecated", calleeName(signature))
	}
	result := signature.Result
	if m.fault == nil && signature.Def != nil && c.infers() {
		if inferred := c.inferredResult(k.node, signature, m.passed); inferred != nil && (!k.builds || signature.Def.Name != "__init__") {
			result = inferred
		}
	} else if types.Contains(result, isSymbolic) {
		result = types.Unknown
	}
	if len(m.variables) > 0 || hasVar(result) {
		result = c.resolveResult(result, m)
	}
	if ownCode && signature.Def != nil {
		return c.fromModule(signature.Def.Module, result)
	}
	return result
}

// resolveResult fills in the solved variables. One that only a returned callable mentions stays
// a type parameter of that callable.
func (c *Checker) resolveResult(result types.Type, m *match) types.Type {
	k := m.call
	partial := c.resolve(result, func(variable *types.Var) types.Type { return variable })
	if !hasVar(partial) {
		return partial
	}
	if signature, ok := partial.(*types.Callable); ok {
		params := slices.Clone(signature.TypeParams)
		generic := *c.resolve(signature, func(variable *types.Var) types.Type {
			if !slices.Contains(params, variable.Of) {
				params = append(params, variable.Of)
			}
			return variable.Of
		}).(*types.Callable)
		generic.TypeParams = params
		return &generic
	}
	var seen []*types.Var
	var fill func(variable *types.Var) types.Type
	fill = func(variable *types.Var) types.Type {
		if fallback := variable.Of.Limits().Default; fallback != nil && !slices.Contains(seen, variable) {
			seen = append(seen, variable)
			var params []*types.TypeVar
			for _, other := range m.variables {
				params = append(params, other.(*types.Var).Of)
			}
			defer func() { seen = seen[:len(seen)-1] }()
			return c.resolve(types.Substitute(fallback, params, m.variables), fill)
		}
		if !k.builds || k.node == nil || variable.Of.Kind != types.PlainVar || !c.infers() && k.expected != open {
			return types.GradualFor(variable.Of, types.Unknown)
		}
		index := slices.Index(m.variables, types.Type(variable))
		if index < 0 {
			index = len(m.variables) + len(variable.Of.Name) + int(variable.Of.Name[len(variable.Of.Name)-1])
		}
		return c.elementCell(k.node, index, nil)
	}
	return c.resolve(partial, fill)
}
