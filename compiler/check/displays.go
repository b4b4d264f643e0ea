package check

import (
	"slices"

	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

func isEmptyDisplay(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.List:
		return len(e.Elts) == 0
	case *syntax.Dict:
		return len(e.Keys) == 0
	case *syntax.Call:
		return len(e.Args) == 0 && len(e.Keywords) == 0
	}
	return false
}

// expectedArguments returns the type arguments that an instance of class needs in order to fit
// an expected type that is no union. An entry is nil if any will do. The result is nil if none will.
func (c *Checker) expectedArguments(class *types.Class, expected types.Type) []types.Type {
	want, ok := expected.(*types.Instance)
	if !ok || len(want.Args) == 0 {
		return nil
	}
	if want.Class == class {
		return want.Args
	}
	defer c.undo(c.mark())
	variables := freshen(class.Params())
	if !c.assignable(class.Of(variables...), want) {
		return nil
	}
	for i, variable := range variables {
		if variables[i] = c.solution(variable.(*types.Var)); variables[i] != nil {
			variables[i] = c.resolveKnown(variables[i])
		}
	}
	return variables
}

// display evaluates the parts of a container, given what is expected of each type argument, and
// adds the types that it finds for each.
type display func(expected []types.Type, found []types.Joiner)

// container returns the type of a display or comprehension.
func (c *Checker) container(at syntax.Node, class *types.Class, arity int, expected types.Type, parts display) types.Type {
	var options [][]types.Type
	if guides(expected) {
		for _, member := range types.Members(c.surface(expected)) {
			if args := c.expectedArguments(class, member); len(args) == arity {
				options = append(options, args)
			}
		}
	}
	for len(options) > 1 && !c.suits(options[0], parts) {
		options = options[1:]
	}
	wanted := make([]types.Type, arity)
	isOpen := isCell(expected)
	if len(options) > 0 {
		wanted = options[0]
	} else if isOpen {
		for i := range wanted {
			wanted[i] = open
		}
	}
	found := make([]types.Joiner, arity)
	parts(wanted, found)
	args := make([]types.Type, arity)
	for i := range args {
		args[i] = c.containerArgument(at, i, wanted[i], found[i].Type(), isOpen)
	}
	if slices.Contains(args, nil) {
		return types.Never
	}
	return class.Of(args...)
}

func (c *Checker) suits(wanted []types.Type, parts display) bool {
	outer, failures, mark := c.silence(), c.failures, c.mark()
	found := make([]types.Joiner, len(wanted))
	parts(wanted, found)
	fits := c.failures == failures
	for i, want := range wanted {
		fits = fits && (want == nil || c.assignable(found[i].Type(), want))
	}
	c.failures = failures
	c.undo(mark)
	c.leave(outer)
	return fits
}

// containerArgument returns one type argument of a new container, or nil if that awaits a guess.
func (c *Checker) containerArgument(at syntax.Node, index int, want, found types.Type, isOpen bool) types.Type {
	if want != nil && want != open && want != types.Unknown && (!isUnsettled(want) || found == types.Never && want != types.Pending) && c.fits(found, want) {
		if found != types.Never && want != types.Any && !isCell(want) {
			c.checkConversion(at, found, want)
		}
		return want
	}
	found = c.simplify(types.Widen(found))
	if c.infers() {
		found = types.Loosen(found) // a display of mixed values is used as a record, more often than not
	}
	switch {
	case found == types.Never && !isOpen && !c.infers():
		return types.Unknown
	case found == types.Never:
		return c.elementCell(at, index, nil)
	case isOpen && (c.infers() || len(types.Members(found)) > 1) && !types.IsGradual(found):
		return c.elementCell(at, index, found)
	case found == types.None && !c.infers():
		return types.Join(found, types.Unknown)
	}
	return found
}

// addItem evaluates one element of a display.
func (c *Checker) addItem(found *types.Joiner, e syntax.Expr, want types.Type) {
	var t types.Type
	if starred, ok := e.(*syntax.Starred); ok {
		t = c.iterate(starred, c.expr(starred.Value, nil), false)
	} else {
		t = c.expr(e, want)
	}
	c.checkWidth(e, t, want)
	if !guides(want) {
		t = types.Widen(t)
	} else if literal, ok := t.(*types.Literal); ok && c.wouldFit(t, want) {
		if t = literal.Class.Of(); !c.wouldFit(t, want) {
			t = explicit(literal)
		}
	}
	found.Add(t)
}

// innerExpectation keeps only the first of many sibling containers open, since each would get cells of its own.
func innerExpectation(want types.Type, found *types.Joiner) types.Type {
	if want != open {
		return want
	}
	if first, ok := found.Type().(*types.Instance); ok && len(first.Args) > 0 && isCell(first.Args[len(first.Args)-1]) {
		return first
	}
	if found.Type() != types.Never {
		return nil
	}
	return want
}

func (c *Checker) sequenceDisplay(at syntax.Expr, elements []syntax.Expr, class *types.Class, expected types.Type) types.Type {
	return c.container(at, class, 1, expected, func(wanted []types.Type, found []types.Joiner) {
		for _, element := range elements {
			c.addItem(&found[0], element, innerExpectation(wanted[0], &found[0]))
		}
	})
}

func (c *Checker) dictDisplay(e *syntax.Dict, expected types.Type) types.Type {
	if guides(expected) {
		if t := c.typedDictDisplay(e, c.surface(expected)); t != nil {
			return t
		}
	}
	return c.container(e, c.class(dictClass), 2, expected, func(wanted []types.Type, found []types.Joiner) {
		for i, key := range e.Keys {
			if key != nil {
				c.addItem(&found[0], key, wanted[0])
				c.addItem(&found[1], e.Values[i], innerExpectation(wanted[1], &found[1]))
				continue
			}
			keys, values := c.mappingItems(e.Values[i], c.expr(e.Values[i], nil))
			found[0].Add(keys)
			found[1].Add(values)
		}
	})
}

func (c *Checker) comprehension(e *syntax.Comprehension, expected types.Type) types.Type {
	first, end := c.resetRegion(e, c.inLambda)
	if c.reporting {
		c.runSteps(first, end, nil)
	}
	outerScope := c.scope
	c.scope = c.module.Scopes.ScopeOf(e)
	defer func() { c.scope = outerScope }()
	parts := func(wanted []types.Type, found []types.Joiner) {
		c.addItem(&found[0], e.Elt, wanted[0])
		if e.Value != nil {
			c.addItem(&found[1], e.Value, wanted[1])
		}
	}
	switch e.Kind {
	case syntax.ListComp:
		return c.container(e, c.class(listClass), 1, expected, parts)
	case syntax.SetComp:
		return c.container(e, c.class(setClass), 1, expected, parts)
	case syntax.DictComp:
		return c.container(e, c.class(dictClass), 2, expected, parts)
	}
	class, rest := c.abc("Generator").Class, []types.Type{types.None, types.None}
	if c.scope.Awaits {
		class, rest = c.abc("AsyncGenerator").Class, rest[:1]
	}
	var want types.Type
	if args := c.expectedArguments(class, expected); len(args) > 0 {
		want = args[0]
	}
	return class.Of(append([]types.Type{c.expr(e.Elt, want)}, rest...)...)
}

// maxTupleSize is the length past which a tuple display's elements are not told apart.
const maxTupleSize = 256

func (c *Checker) tupleDisplay(e *syntax.Tuple, expected types.Type) types.Type {
	wanted := c.expectedElements(expected, len(e.Elts))
	elems := make([]types.Type, 0, len(e.Elts))
	for i, element := range e.Elts {
		if starred, ok := element.(*syntax.Starred); ok {
			elems, wanted = append(elems, c.spread(starred, c.expr(starred.Value, nil))...), nil
			continue
		}
		var want types.Type
		if wanted != nil {
			want = wanted[i]
		}
		t := c.expr(element, want)
		if t == types.Never && c.isGuessing() {
			return t
		}
		elems = append(elems, t)
	}
	if len(elems) > maxTupleSize && wanted == nil {
		return types.TupleOf(types.Widen(c.elementOf(&types.Tuple{Elems: elems})))
	}
	return c.tupleFrom(elems)
}

// expectedElements returns what an expected type asks of each element of a tuple, or nil.
func (c *Checker) expectedElements(expected types.Type, count int) []types.Type {
	if !guides(expected) {
		return nil
	}
	var wanted []types.Type
	for _, member := range types.Members(c.surface(expected)) {
		var elems []types.Type
		if tuple, ok := member.(*types.Tuple); ok {
			elems = c.resized(tuple, count)
		} else if args := c.expectedArguments(c.class(tupleClass), member); len(args) == 1 && args[0] != nil {
			elems = slices.Repeat(args, count)
		}
		for i := 0; i < len(elems) && wanted != nil; i++ {
			elems[i] = types.Join(wanted[i], elems[i])
		}
		if elems != nil {
			wanted = elems
		}
	}
	return wanted
}
