package check

import (
	"slices"

	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// closure is a lambda of which no signature was expected. Its body is evaluated again for each call.
type closure struct {
	frame  *frame
	scope  *scope.Scope
	expr   *syntax.Lambda
	active bool
}

// maxClosureDepth bounds the calls of closures inside each other, since each may be one of many.
const maxClosureDepth = 2

// closureDef returns the identity of a lambda in the current frame.
func (c *Checker) closureDef(e *syntax.Lambda) *types.Function {
	f := c.frame
	if f.closures[e] == nil {
		if f.closures == nil {
			f.closures = map[*syntax.Lambda]*types.Function{}
		}
		f.closures[e] = &types.Function{Name: "lambda", Flags: types.InferredResult, Origin: &closure{frame: f, scope: c.scope, expr: e}}
	}
	return f.closures[e]
}

// callClosure returns the result of a lambda for some arguments, or nil. Its mistakes do not
// count, since a table of lambdas does not tell which one a call reaches.
func (c *Checker) callClosure(lambda *closure, passed []passedArgument) types.Type {
	if lambda.active || c.closureDepth >= maxClosureDepth || c.symbolic {
		return nil
	}
	want := &types.Callable{Result: types.Unknown}
	for _, param := range lambda.expr.Params {
		t := types.Pending
		if at := slices.IndexFunc(passed, func(p passedArgument) bool { return p.param.Name == param.Name.Text }); at >= 0 {
			t = types.Widen(orPending(passed[at].typ))
		}
		want.Params = append(want.Params, types.Param{Name: param.Name.Text, Kind: param.Kind, Type: t})
	}
	c.prepare(lambda.frame)
	failures, outer := c.failures, c.enter(lambda.frame, lambda.scope)
	c.reporting, c.muted = outer.reporting && !outer.declaring, true
	lambda.active = true
	c.closureDepth++
	result := c.lambda(lambda.expr, want).(*types.Callable).Result
	c.closureDepth--
	lambda.active, c.failures = false, failures
	c.leave(outer)
	return result
}

// cacheClass is what functools.cache and lru_cache make of a function.
const cacheClass = "functools._lru_cache_wrapper"

// keepCached lets the cache of a function without annotations carry that function, as a type
// argument past those of its class, so that calls still reach its body.
func (c *Checker) keepCached(decorated, function types.Type) types.Type {
	signature, ok := function.(*types.Callable)
	if !ok || !isKnown(decorated, cacheClass) || sourceOf(signature) == nil || sourceOf(signature).owner != nil || !c.infers() {
		return decorated
	}
	if fn := sourceOf(signature); fn.def.Returns != nil && !slices.Contains(c.signatureOf(fn).inside, nil) {
		return decorated
	}
	return decorated.(*types.Instance).Class.Of(types.Pending, signature)
}

// cachedFunction returns the function that keepCached has put into an instance, or nil.
func cachedFunction(instance *types.Instance) types.Type {
	if instance.Class.Known == cacheClass && len(instance.Args) == 2 {
		return instance.Args[1]
	}
	return nil
}
