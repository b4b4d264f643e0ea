package check

import (
	"slices"

	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// asCallee returns the signatures by which a value is called, if it has any.
func (c *Checker) asCallee(t types.Type) types.Type {
	for range 4 {
		switch value := c.asValue(c.bounded(t)).(type) {
		case *types.Instance:
			if function := cachedFunction(value); function != nil {
				t = function
			} else if t = c.member(t, "__call__"); t == nil {
				return nil
			}
		case *types.ClassObject, *types.Callable, *types.Overloaded, *types.Gradual:
			return value
		default:
			return nil
		}
	}
	return nil
}

func (c *Checker) fitsCallable(got types.Type, want *types.Callable) bool {
	callee := c.asCallee(got)
	if object, ok := callee.(*types.ClassObject); ok {
		callee = c.constructorAsCallable(object)
	}
	switch callee := callee.(type) {
	case *types.Gradual:
		c.spreadGradual(callee, want)
		return true
	case *types.Callable:
		return c.signatureFits(callee, want)
	case *types.Overloaded:
		return c.overloadsFit(callee, want)
	}
	return false
}

func (c *Checker) overloadsFit(got *types.Overloaded, want *types.Callable) bool {
	if variable, ok := want.Rest.(*types.Var); ok && variable.Lower == nil {
		// No single list of parameters describes all the overloads.
		c.setBounds(variable, types.AnyParams, nil)
		c.spreadGradual(types.Unknown, want)
		return true
	}
	for _, item := range got.Items {
		mark := c.mark()
		if c.signatureFits(item, want) {
			return true
		}
		c.undo(mark)
	}
	// An argument that is a union may need several overloads.
	if want.Rest != nil || want.Result == nil || slices.ContainsFunc(want.Params, func(p types.Param) bool { return !p.IsPositional() }) {
		return false
	}
	args := make([]types.Type, len(want.Params))
	for i, param := range want.Params {
		args[i] = c.resolveKnown(param.Type)
	}
	result := c.tryCall(nil, got, args...)
	return result != nil && c.assignable(result, want.Result)
}

// shape is a signature's parameters by kind.
type shape struct {
	positional, keywords []types.Param
	args, kwargs         *types.Param
	rest                 types.Type
	openKeywords         bool // an unpacked TypedDict may bring keys that it does not list
}

func (c *Checker) shapeOf(signature *types.Callable) shape {
	s := shape{rest: signature.Rest}
	params := signature.Params
	count := 0
	for count < len(params) && params[count].IsPositional() {
		count++
	}
	s.positional = params[:count]
	for i := count; i < len(params); i++ {
		switch param := &params[i]; {
		case param.Kind == syntax.VarPositional:
			s.args = param
		case param.Kind != syntax.VarKeyword:
			s.keywords = append(s.keywords, *param)
		case param.Unpacked:
			keywords, others := c.keywordsOf(param.Type)
			s.keywords, s.kwargs, s.openKeywords = append(s.keywords, keywords...), others, true
		default:
			s.kwargs = param
		}
	}
	return s
}

// signatureFits reports whether a function can take every call that want allows.
func (c *Checker) signatureFits(got, want *types.Callable) bool {
	if got.Def.Has(types.InferredResult) || slices.ContainsFunc(got.Params, func(p types.Param) bool { return p.Inferred }) {
		got = c.inferredFor(got, want)
	}
	got, _ = instantiate(got)
	if variable, ok := got.Rest.(*types.Var); ok && variable.Lower != nil {
		got = c.withSolvedRest(got, variable)
	}
	if !c.parametersFit(got, want) {
		return false
	}
	return got.Result == nil || want.Result == nil || c.assignable(got.Result, want.Result)
}

func (c *Checker) withSolvedRest(signature *types.Callable, variable *types.Var) *types.Callable {
	tail, ok := variable.Lower.(*types.Callable)
	if !ok {
		tail = types.AnyParams
	}
	solved := *signature
	solved.Params, solved.Rest = slices.Concat(signature.Params, tail.Params), tail.Rest
	return &solved
}

// inferredFor returns the signature that a function without annotations has when it is called as want says.
func (c *Checker) inferredFor(got, want *types.Callable) *types.Callable {
	var passed []passedArgument
	for i, param := range got.Params {
		if i < len(want.Params) && param.IsPositional() && want.Params[i].IsPositional() {
			passed = append(passed, passedArgument{param: &got.Params[i], typ: c.resolveKnown(want.Params[i].Type)})
		}
	}
	if result := c.inferredResult(nil, got, passed); result != nil {
		return got.WithResult(result)
	}
	return got
}

func (c *Checker) parametersFit(gotSignature, wantSignature *types.Callable) bool {
	got, want := c.shapeOf(gotSignature), c.shapeOf(wantSignature)
	anyGot, anyWant := types.IsGradual(got.rest), types.IsGradual(want.rest)
	if variable, ok := got.rest.(*types.Var); ok && len(got.positional) <= len(want.positional) && !isVar(want.rest) {
		// A callback's parameters are what is being solved for.
		count := len(got.positional)
		return c.positionalFit(got, want.positional[:count]) &&
			c.raiseLower(variable, &types.Callable{Params: wantSignature.Params[count:], Rest: want.rest})
	}
	if got.args != nil && got.args.Unpacked && len(want.positional) >= len(got.positional) {
		rest := variadicTuple(want.positional[len(got.positional):], want.args)
		if !anyWant && !isVar(want.rest) && !c.assignable(rest, got.args.Type) {
			return false
		}
		if !isVar(want.rest) {
			want.positional, want.args = want.positional[:len(got.positional)], nil
		}
	}
	if !c.positionalFit(got, want.positional) {
		return false
	}
	taken := min(len(want.positional), len(got.positional))
	left := got.positional[taken:]
	if variable, ok := want.rest.(*types.Var); ok {
		return got.rest == want.rest && len(left) == 0 ||
			c.raiseLower(variable, &types.Callable{Params: gotSignature.Params[taken:], Rest: got.rest})
	}
	if want.args != nil {
		if !c.variadicFits(got, left, want.args) {
			return false
		}
		if want.args.Unpacked {
			left = nil
		}
	}
	if !anyGot && !anyWant && got.rest != want.rest && (got.rest != nil || got.args == nil || got.kwargs == nil) {
		return false
	}
	return c.keywordsFit(got, slices.Concat(left, got.keywords), want)
}

func variadicTuple(positional []types.Param, args *types.Param) *types.Tuple {
	var elems []types.Type
	for _, param := range positional {
		elems = append(elems, param.Type)
	}
	if args == nil {
		return &types.Tuple{Elems: elems}
	}
	if tuple, ok := args.Type.(*types.Tuple); ok && args.Unpacked {
		return &types.Tuple{Elems: append(elems, tuple.Elems...)}
	}
	return &types.Tuple{Elems: append(elems, &types.Repeat{Elem: args.Type})}
}

func (c *Checker) positionalFit(got shape, wanted []types.Param) bool {
	for i, want := range wanted {
		named := want.Kind == syntax.PositionalOrKeyword && !c.ignoreNames
		switch {
		case i < len(got.positional):
			have := got.positional[i]
			if named && (have.Name != want.Name || !have.IsNamed()) || want.HasDefault && !have.HasDefault || !c.assignable(want.Type, have.Type) {
				return false
			}
		case types.IsGradual(got.rest):
		case got.args == nil || !got.args.Unpacked && !c.assignable(want.Type, got.args.Type):
			return false
		case named:
			at := slices.IndexFunc(got.keywords, func(p types.Param) bool { return p.Name == want.Name })
			if at < 0 && (got.kwargs == nil || !c.assignable(want.Type, got.kwargs.Type)) {
				return false
			}
		}
	}
	return true
}

// variadicFits reports whether the positional parameters that are left take the wanted *args.
func (c *Checker) variadicFits(got shape, left []types.Param, want *types.Param) bool {
	if types.IsGradual(got.rest) {
		c.spreadGradual(got.rest, want.Type)
		return true
	}
	if !want.Unpacked {
		return got.args != nil && c.assignable(want.Type, got.args.Type) &&
			!slices.ContainsFunc(left, func(p types.Param) bool { return !c.assignable(want.Type, p.Type) })
	}
	for ; !c.fits(want.Type, variadicTuple(left, got.args)); left, got.args = left[:len(left)-1], nil {
		if len(left) == 0 || !left[len(left)-1].HasDefault {
			return false
		}
	}
	return true
}

// keywordsFit compares what is passed by name with the parameters that no position has taken.
func (c *Checker) keywordsFit(got shape, left []types.Param, want shape) bool {
	for _, wanted := range want.keywords {
		at := slices.IndexFunc(left, func(p types.Param) bool { return p.IsNamed() && p.Name == wanted.Name })
		switch {
		case at >= 0:
			if wanted.HasDefault && !left[at].HasDefault || !c.assignable(wanted.Type, left[at].Type) {
				return false
			}
			left = slices.Delete(left, at, at+1)
		case types.IsGradual(got.rest):
		case got.kwargs == nil || !c.assignable(wanted.Type, got.kwargs.Type):
			return false
		}
	}
	if types.IsGradual(want.rest) {
		return true
	}
	if want.openKeywords && !got.openKeywords && got.kwargs == nil && got.rest == nil {
		return false
	}
	if want.kwargs != nil && !types.IsGradual(got.rest) && (got.kwargs == nil || !c.assignable(want.kwargs.Type, got.kwargs.Type)) {
		return false
	}
	return !slices.ContainsFunc(left, func(p types.Param) bool {
		return !p.HasDefault || want.kwargs != nil && p.IsNamed() && !c.assignable(want.kwargs.Type, p.Type)
	})
}

// bind gives a function its first argument, and drops the overloads that do not take it. If none
// does, all are kept.
func (c *Checker) bind(t, receiver types.Type) types.Type {
	if bound := mapSignatures(t, func(s *types.Callable) *types.Callable { return c.bindSignature(s, receiver) }); bound != nil {
		return bound
	}
	if !c.config.TypesOnly {
		return withoutReceiver(t)
	}
	return mapSignatures(t, func(s *types.Callable) *types.Callable {
		return &types.Callable{Params: []types.Param{{Name: s.Params[0].Name, Type: types.Never}}, Result: s.Result, Def: s.Def}
	})
}

func (c *Checker) bindSignature(signature *types.Callable, receiver types.Type) *types.Callable {
	bound := *signature
	bound.Receiver = receiver
	if len(signature.Params) == 0 && signature.Rest == nil && sourceOf(signature) != nil {
		bound.Params = []types.Param{{Name: "self", Type: types.Never}} // the def has left it out, so no call can work
		return &bound
	}
	if len(signature.Params) == 0 || !signature.Params[0].IsPositional() {
		return &bound
	}
	first := signature.Params[0]
	bound.Params = bound.Params[1:]
	if first.Inferred || first.Type == receiver {
		return &bound
	}
	var solved []*types.TypeVar
	if len(signature.TypeParams) > 0 {
		solved = slices.DeleteFunc(types.AppendFreeVars(nil, first.Type), func(v *types.TypeVar) bool { return !slices.Contains(signature.TypeParams, v) })
	}
	variables := freshen(solved)
	defer c.undo(c.mark())
	if !c.assuming(receiver, first.Type, func() bool { return c.assignable(receiver, types.Substitute(first.Type, solved, variables)) }) {
		return nil
	}
	if len(solved) == 0 {
		return &bound
	}
	bound.TypeParams = slices.DeleteFunc(slices.Clone(bound.TypeParams), func(v *types.TypeVar) bool {
		at := slices.Index(solved, v)
		return at >= 0 && c.solution(variables[at].(*types.Var)) != nil
	})
	fresh := types.Substitute(&bound, solved, variables)
	return c.resolve(fresh, func(variable *types.Var) types.Type { return variable.Of }).(*types.Callable)
}
