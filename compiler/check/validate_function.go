package check

import (
	"slices"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// checkFunction reports on a def statement. Its body is checked later, in a frame of its own.
func (c *Checker) checkFunction(fn *function) {
	c.checkDefaults(fn)
	c.checkTypeParameters(fn.def, fn.def.TypeParams)
	s := c.signatureOf(fn)
	if s.returns != nil && c.module.Scopes.ScopeOf(fn.def).Yields {
		made := c.abc("Generator", types.Any, types.Any, types.Any)
		if fn.def.Async {
			made = c.abc("AsyncGenerator", types.Any, types.Any)
		}
		if !c.wouldFit(made, s.returns) {
			c.errorf(fn.def.Returns, diag.BadReturn, "the function yields, so it returns a generator, and is declared to return %s", s.returns)
		}
	}
	if !c.config.TypesOnly {
		return
	}
	if guard, ok := s.returns.(*types.Guard); ok {
		c.checkGuard(fn, guard)
	}
	if fn.owner == nil && fn.info.Has(types.FinalMethod) {
		c.badDeclaration(fn.def.Name, "only a method or a class can be final")
	}
	if marker := c.findDecorator(fn.def.Decorators, "typing.disjoint_base"); marker != nil {
		c.badDeclaration(marker, "only a class can be a disjoint base")
	}
	for i, param := range fn.def.Params {
		if param.Kind == syntax.VarKeyword {
			c.checkUnpackedKeywords(fn, param, s.inside[i])
		}
		variable, ok := s.inside[i].(*types.TypeVar)
		if ok && variable.Variance == types.Covariant && fn.owner != nil && i > 0 && !isConstructor(fn.def.Name.Text) &&
			slices.Contains(fn.owner.Params(), variable) && !fn.owner.Is(types.Protocol) {
			c.badDeclaration(param, "a covariant type variable cannot be the type of a parameter")
		}
	}
	if fn.owner != nil {
		c.checkReceiver(fn)
		c.checkListVariance(fn)
	}
}

func (c *Checker) findDecorator(decorators []syntax.Expr, known string) syntax.Expr {
	if at := slices.IndexFunc(decorators, func(e syntax.Expr) bool { return c.decoratorName(e) == known }); at >= 0 {
		return decorators[at]
	}
	return nil
}

// checkListVariance reports a method that uses a TypeVarTuple or a ParamSpec against its variance.
func (c *Checker) checkListVariance(fn *function) {
	for _, param := range fn.owner.Params() {
		if param.Kind != types.PlainVar && param.Variance != types.InferVariance && !isConstructor(fn.def.Name.Text) &&
			c.usesOf(param, withoutReceiver(c.plainType(fn)), produced)&^produced.under(param.Variance) != 0 {
			c.badDeclaration(fn.def.Name, "this method does not suit the variance of `%s`", param.Name)
		}
	}
}

func (c *Checker) checkUnpackedKeywords(fn *function, param *syntax.Param, t types.Type) {
	if record := c.typedDictOf(t); record != nil {
		for _, other := range fn.def.Params {
			if other != param && other.Kind != syntax.PositionalOnly && record.Field(other.Name.Text) != nil {
				c.badDeclaration(param, "`%s` is both a parameter and a key of the unpacked TypedDict", other.Name.Text)
			}
		}
	}
}

func (c *Checker) checkGuard(fn *function, guard *types.Guard) {
	params := c.signatureOf(fn).Params
	if fn.owner != nil && !fn.info.Has(types.StaticMethod) && len(params) > 0 {
		params = params[1:]
	}
	if len(params) == 0 {
		c.badDeclaration(fn.def.Name, "a function that narrows needs a parameter to narrow")
	} else if guard.BothWays && !c.wouldFit(guard.Of, params[0].Type) {
		c.badDeclaration(fn.def.Returns, "%s is not a part of the parameter's type %s", guard.Of, params[0].Type)
	}
}

// checkReceiver reports on a method's use of Self and on the annotation of its first parameter.
func (c *Checker) checkReceiver(fn *function) {
	s := c.signatureOf(fn)
	isSelf := func(leaf types.Type) bool { return leaf == types.Type(fn.owner.Self()) }
	annotated := len(fn.def.Params) > 0 && fn.def.Params[0].Annotation != nil && len(s.Params) > 0
	static := fn.info.Has(types.StaticMethod) && fn.def.Name.Text != "__new__"
	if types.Contains(&s.Callable, isSelf) && (static || annotated && !types.Contains(s.Params[0].Type, isSelf)) {
		c.badDeclaration(fn.def.Name, "`Self` has no meaning in a method whose first parameter is not of that type")
	}
	if !annotated || fn.def.Name.Text != "__init__" || types.Equal(s.Params[0].Type, fn.owner.Generic()) {
		return
	}
	if slices.ContainsFunc(types.AppendFreeVars(nil, s.Params[0].Type), func(v *types.TypeVar) bool { return slices.Contains(fn.owner.Params(), v) }) {
		c.badDeclaration(fn.def.Params[0], "the annotation of `self` in `__init__` cannot use the class's type parameters")
	}
}

// checkOverloads reports on a group of overloads. Last is the implementation, of type t, or else
// the last of them.
func (c *Checker) checkOverloads(last *function, t types.Type, overloads []*function, items []*types.Callable) {
	if c.module.Library {
		return
	}
	first, implemented := overloads[0], !last.info.Has(types.Overload)
	if len(overloads) == 1 {
		c.specErrorf(first.def.Name, diag.InvalidDeclaration, "there must be two overloads or more")
	}
	if !implemented && !c.module.IsStub && (last.owner == nil || !last.owner.Is(types.Protocol) && !last.info.Has(types.AbstractMethod)) {
		c.specErrorf(first.def.Name, diag.InvalidDeclaration, "the overloads of `%s` have no implementation", first.def.Name.Text)
	}
	if !c.config.TypesOnly {
		return
	}
	const kind = types.StaticMethod | types.ClassMethod
	if slices.ContainsFunc(overloads, func(fn *function) bool { return fn.info.Flags&kind != last.info.Flags&kind }) {
		c.badDeclaration(first.def.Name, "all overloads and their implementation must be the same kind of method")
		return
	}
	for i, overload := range overloads {
		misplaced := slices.ContainsFunc(overload.def.Decorators, func(e syntax.Expr) bool {
			return decoratorFlags[c.decoratorName(e)]&(types.FinalMethod|types.Override) != 0
		})
		if misplaced && (implemented || i > 0) {
			c.badDeclaration(overload.def.Name, "`@final` and `@override` belong on the implementation, or without one on the first overload")
			return
		}
	}
	if implementation, ok := t.(*types.Callable); ok && implemented && len(items) == len(overloads) {
		c.checkImplementation(implementation, overloads, items)
	}
}

func (c *Checker) checkImplementation(implementation *types.Callable, overloads []*function, items []*types.Callable) {
	erase := func(s *types.Callable) *types.Callable {
		erased := *types.Substitute(s, s.TypeParams, nil).(*types.Callable)
		if erased.TypeParams = nil; overloads[0].owner != nil {
			return withoutReceiver(&erased).(*types.Callable)
		}
		return &erased
	}
	have := erase(implementation)
	for i, item := range items {
		want := erase(item)
		if _, isGuard := want.Result.(*types.Guard); !c.wouldFit(have.WithResult(nil), want.WithResult(nil)) {
			c.badDeclaration(overloads[i].def.Name, "the implementation does not take all the calls that this overload does")
		} else if !c.wouldFit(want.Result, have.Result) && !isGuard {
			c.badDeclaration(overloads[i].def.Name, "this overload returns %s, and the implementation %s", want.Result, have.Result)
		}
	}
}

// declarationStep reports on an annotated assignment, apart from its value.
func (c *Checker) declarationStep(key binding.Key, s *syntax.AnnAssign) {
	declared := c.variableAnnotation(c.frame, c.scope, s)
	if !c.config.TypesOnly || !c.reporting {
		return
	}
	if declared.is(finalQualifier) && s.Value == nil && (c.scope.Kind != scope.Class && !c.module.IsStub || declared.Type == nil) {
		c.badDeclaration(s, "what is final needs a value")
	}
	switch target := s.Target.(type) {
	case *syntax.Name:
		if symbol := c.symbolOf(target); symbol != nil && declared.is(finalQualifier) && c.variableOf(c.frame, symbol).declaration != key {
			c.errorf(s, diag.ReadOnly, "`%s` is already declared", target.Text)
		}
	case *syntax.Attribute:
		fn := c.frame.function
		if declared.is(finalQualifier) && (fn == nil || fn.def.Name.Text != "__init__") {
			c.badDeclaration(s, "a final attribute is declared in the class body or in `__init__`")
		}
	}
}
