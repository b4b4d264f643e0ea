package check

import (
	"cmp"
	"slices"

	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// Inferred is what has been worked out for a function that lacks some annotation.
type Inferred struct {
	Def  *syntax.FunctionDef
	Name string // with its class
	// General is its signature for any arguments that meet Constraints.
	General     *types.Callable
	Constraints []*types.Operation
	// Uses has a signature for each list of argument types that its target calls it with, and
	// Alternatives some more that would do.
	Uses, Alternatives []*types.Callable
}

// maxAlternatives is how many other signatures are offered for a function.
const maxAlternatives = 12

// inferredIn describes the functions of a module, as the last round left them.
func (c *Checker) inferredIn(m *Module, visited []*function, round int) (all []*Inferred) {
	for _, fn := range visited {
		inside := c.signatureOf(fn).inside
		if fn.main.module != m || fn.def.Returns != nil && !slices.Contains(inside, nil) {
			continue
		}
		inferred := &Inferred{Def: fn.def, Name: fn.def.Name.Text}
		if fn.owner != nil {
			inferred.Name = fn.owner.QualName + "." + inferred.Name
		}
		for _, f := range append([]*frame{fn.main}, c.framesOf(fn)...) {
			if f.args == nil && !slices.Contains(inside, nil) || f.args != nil && f.checked == round {
				inferred.addUse(c.signatureFor(f))
			}
		}
		all = append(all, inferred)
	}
	slices.SortFunc(all, func(a, b *Inferred) int { return cmp.Compare(a.Def.Start, b.Def.Start) })
	return all
}

// framesOf returns the specialised frames of a def, in every frame of the function around it.
func (c *Checker) framesOf(fn *function) []*frame {
	frames := slices.Clone(fn.specialised)
	if outer := fn.outer.function; outer != nil {
		for _, around := range c.framesOf(outer) {
			if twin := around.functions[fn.def]; twin != nil {
				frames = append(frames, twin.specialised...)
			}
		}
	}
	return frames
}

// addUse keeps a signature, unless its arguments were never fully known.
func (i *Inferred) addUse(use *types.Callable) {
	isPending := func(leaf types.Type) bool { return leaf == types.Pending }
	if !slices.ContainsFunc(use.Params, func(p types.Param) bool { return p.Type == types.Pending }) &&
		!slices.ContainsFunc(i.Uses, func(known *types.Callable) bool { return types.Equal(known, use) }) {
		i.Uses = append(i.Uses, use)
	}
	if complete := slices.DeleteFunc(slices.Clone(i.Uses), func(s *types.Callable) bool { return types.Contains(s, isPending) }); len(complete) > 0 {
		i.Uses = complete
	}
}

// signatureFor returns the signature that a frame's function has for the frame's arguments.
func (c *Checker) signatureFor(f *frame) *types.Callable {
	fn := f.function
	signature := &types.Callable{Result: c.signatureOf(fn).Result}
	if fn.info.Has(types.InferredResult) {
		signature.Result = c.resultOf(f)
	}
	for i, written := range fn.def.Params {
		param := types.Param{Name: written.Name.Text, Kind: written.Kind, HasDefault: written.Default != nil, Type: c.signatureOf(fn).inside[i]}
		if param.Type == nil {
			param.Type = orPending(f.args[i])
		} else if written.Annotation == nil {
			param.Inferred = true // self
		} else if at := slices.IndexFunc(c.signatureOf(fn).Params, func(p types.Param) bool { return p.Name == param.Name }); at >= 0 {
			param.Type = c.signatureOf(fn).Params[at].Type
		}
		signature.Params = append(signature.Params, param)
	}
	return types.Settle(signature).(*types.Callable)
}

// generalize adds to each description what holds for other callers than those at hand.
func (c *Checker) generalize(all []*Inferred, visited []*function) {
	defer func(trace func(string)) { c.config.Trace = trace }(c.config.Trace)
	c.config.Trace = nil
	for _, inferred := range all {
		fn := visited[slices.IndexFunc(visited, func(fn *function) bool { return fn.def == inferred.Def })]
		result, constraints := fn.Generalize()
		inferred.General = c.plainType(fn).WithResult(cmp.Or(result, c.plainType(fn).Result))
		inferred.General.Def = &types.Function{Name: inferred.Name, Constraints: constraints}
		inferred.Constraints = constraints
		if len(constraints) > 0 {
			outer := c.enter(fn.main.module.top, fn.main.module.Scopes.Module)
			c.findAlternatives(inferred)
			c.leave(outer)
		}
	}
}

// findAlternatives tries everyday types against a function's constraints.
func (c *Checker) findAlternatives(inferred *Inferred) {
	integer, number, text := c.builtin(intClass), c.builtin(floatClass), c.builtin(strClass)
	item := c.builtin(listClass, &types.TypeVar{Name: "T"})
	palette := []types.Type{
		integer, number, text, c.builtin(listClass, integer), c.builtin(listClass, text), item,
		c.builtin(dictClass, integer, item), c.builtin(dictClass, text, integer),
	}
	var free []int
	for i, param := range inferred.General.Params {
		if param.Inferred && param.Type == types.Unknown {
			free = append(free, i)
		}
	}
	const maxTrials = 4096
	trials := 1
	for range free {
		trials = min(trials*len(palette), maxTrials)
	}
	for trial := 0; trial < trials && len(inferred.Alternatives) < maxAlternatives; trial++ {
		candidate := &types.Callable{Params: slices.Clone(inferred.General.Params)}
		var passed []passedArgument
		for digits, at := trial, len(free)-1; at >= 0; digits, at = digits/len(palette), at-1 {
			param := &candidate.Params[free[at]]
			param.Type, param.Inferred = palette[digits%len(palette)], false
			passed = append(passed, passedArgument{param: param, typ: param.Type})
		}
		failures, mark := c.failures, c.mark()
		candidate.Result = c.applyConstraints(inferred.Def, inferred.General, passed)
		if c.undo(mark); c.failures == failures && !slices.ContainsFunc(inferred.Uses, func(use *types.Callable) bool { return types.Equal(use.WithResult(nil), candidate.WithResult(nil)) }) {
			inferred.Alternatives = append(inferred.Alternatives, candidate)
		}
	}
}
