package check

import (
	"slices"
	"strings"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

type starKind uint8

const (
	noStar starKind = iota
	oneStar
	twoStars
)

// argument is one argument of a call. A starred one has the type of each item that it gives.
type argument struct {
	node     syntax.Node
	expr     syntax.Expr // nil if it cannot be evaluated again
	typ      types.Type  // nil until it has been evaluated
	name     string
	star     starKind
	optional bool       // a key that an unpacked TypedDict may lack
	want     types.Type // for a lambda: what the chosen signature expects
}

// call is a call whose callee is being tried.
type call struct {
	node     syntax.Node
	args     []argument
	expected types.Type
	builds   bool // it constructs an object, so what it leaves unsolved becomes a cell
}

// passedArgument is an argument with the parameter that takes it.
type passedArgument struct {
	arg   *argument
	param *types.Param
	typ   types.Type
}

// fault is why a call does not suit a signature.
type fault struct {
	at        syntax.Node
	message   string // for arguments that do not bind
	name      string // the keyword that is unknown, or the parameter that refuses a value
	got, want types.Type
}

// argumentsOfCall evaluates the starred arguments, and spreads those whose parts are known.
func (c *Checker) argumentsOfCall(e *syntax.Call) []argument {
	args := make([]argument, 0, len(e.Args)+len(e.Keywords))
	for _, arg := range e.Args {
		starred, ok := arg.(*syntax.Starred)
		if !ok {
			args = append(args, argument{node: arg, expr: arg})
			continue
		}
		t := c.expr(starred.Value, nil)
		if part, ok := t.(*types.SpecPart); ok {
			args = append(args, argument{node: arg, typ: part, star: oneStar})
			continue
		}
		for _, elem := range c.spread(starred, t) {
			if types.IsVariadic(elem) {
				args = append(args, argument{node: arg, typ: elem, star: oneStar})
			} else {
				args = append(args, argument{node: arg, typ: elem})
			}
		}
	}
	for _, keyword := range e.Keywords {
		if keyword.Name.Text != "" {
			args = append(args, argument{node: keyword, expr: keyword.Value, name: keyword.Name.Text})
		} else {
			args = c.appendMapping(args, keyword, c.expr(keyword.Value, nil))
		}
	}
	return args
}

// spread returns the elements that "*value" puts into a tuple.
func (c *Checker) spread(at syntax.Node, value types.Type) []types.Type {
	if tuple := c.asTuple(value); tuple != nil {
		return tuple.Elems
	}
	if union, ok := value.(*types.Union); ok && !slices.ContainsFunc(union.Members, func(member types.Type) bool {
		tuple := c.asTuple(member)
		return tuple == nil || tuple.Variadic() >= 0 || len(tuple.Elems) != len(c.asTuple(union.Members[0]).Elems)
	}) {
		elems := make([]types.Type, len(c.asTuple(union.Members[0]).Elems))
		for i := range elems {
			elems[i] = types.Loosen(types.MapMembers(union, func(member types.Type) types.Type { return c.asTuple(member).Elems[i] }))
		}
		return elems
	}
	return []types.Type{&types.Repeat{Elem: c.iterate(at, value, false)}}
}

func (c *Checker) appendMapping(args []argument, at syntax.Node, mapping types.Type) []argument {
	if _, ok := mapping.(*types.SpecPart); ok {
		return append(args, argument{node: at, typ: mapping, star: twoStars})
	}
	if record := c.typedDictOf(mapping); record != nil {
		for _, field := range record.Fields {
			args = append(args, argument{node: at, typ: field.Type, name: field.Name, optional: field.Is(types.NotRequired)})
		}
		if record.Extra != nil {
			args = append(args, argument{node: at, typ: record.Extra, star: twoStars})
		}
		return args
	}
	key, value := c.mappingItems(at, mapping)
	c.expect(at, key, c.builtin(strClass), diag.TypeMismatch, "the keys after `**` are %s, and must be %s")
	return append(args, argument{node: at, typ: value, star: twoStars})
}

// mappingItems returns the types of the keys and values that "**mapping" gives.
func (c *Checker) mappingItems(at syntax.Node, mapping types.Type) (key, value types.Type) {
	var keys types.Joiner
	value = c.eachMember(mapping, func(one types.Type) types.Type {
		if args := c.argumentsOf(one, c.abc("Mapping").Class); len(args) == 2 {
			keys.Add(args[0])
			return args[1]
		}
		if c.member(one, "keys") == nil {
			c.errorf(at, diag.BadOperands, "%s is no mapping, so `**` cannot unpack it", one)
		}
		if keys.Add(types.Unknown); types.IsGradual(one) {
			return one
		}
		return types.Unknown
	})
	return c.surface(keys.Type()), c.surface(value)
}

// binder gives each argument of a call to a parameter.
type binder struct {
	c        *Checker
	call     *call
	shape    shape
	filled   []bool // by index in shape.positional, and then in shape.keywords
	passed   []passedArgument
	packed   []*argument // for *args of a tuple type
	leftover []argument  // for the signature's Rest
	fault    *fault
}

func (c *Checker) bindArguments(k *call, signature *types.Callable) binder {
	b := binder{c: c, call: k, shape: c.shapeOf(signature), passed: make([]passedArgument, 0, len(k.args))}
	var storage [16]bool
	if count := len(b.shape.positional) + len(b.shape.keywords); count <= len(storage) {
		b.filled = storage[:count]
	} else {
		b.filled = make([]bool, count)
	}
	b.positional()
	b.keywords()
	b.missing()
	b.filled = nil
	return b
}

func (b *binder) fail(at syntax.Node, name, format string, args ...any) {
	if b.fault == nil {
		b.fault = &fault{at: at, name: name, message: "the arguments do not bind"}
		if b.c.reporting {
			b.fault.message = describe(format, args...)
		}
	}
}

func (b *binder) param(i int) *types.Param {
	if i < len(b.shape.positional) {
		return &b.shape.positional[i]
	}
	return &b.shape.keywords[i-len(b.shape.positional)]
}

func (b *binder) pass(arg *argument, param *types.Param) {
	b.passed = append(b.passed, passedArgument{arg: arg, param: param})
}

func (b *binder) isNamedInCall(param *types.Param) bool {
	return param.IsNamed() && slices.ContainsFunc(b.call.args, func(arg argument) bool { return arg.name == param.Name })
}

func (b *binder) positional() {
	next, vague := 0, false // after a starred argument, positions are not known
	params := b.shape.positional
	for i := range b.call.args {
		arg := &b.call.args[i]
		if arg.name != "" || arg.star == twoStars {
			continue
		}
		if _, isSpec := arg.typ.(*types.SpecPart); arg.star == oneStar && (!isSpec || b.shape.rest == nil) {
			later := 0
			for _, other := range b.call.args[i+1:] {
				if other.name == "" && other.star == noStar && b.shape.args == nil {
					later++
				}
			}
			for ; next < len(params)-later && !b.isNamedInCall(&params[next]); next++ {
				b.filled[next] = true
				if !params[next].HasDefault || b.c.config.TypesOnly && next == 0 {
					b.pass(arg, &params[next])
				}
			}
			vague = true
		}
		if _, rigid := b.shape.rest.(*types.TypeVar); rigid && arg.star == oneStar && next < len(params) {
			b.fail(arg.node, "", "the arguments before a ParamSpec's must be given first, by position")
		}
		switch {
		case arg.star == noStar && next < len(params):
			b.pass(arg, &params[next])
			b.filled[next] = true
			next++
		case b.shape.args != nil && b.shape.args.Unpacked:
			b.packed = append(b.packed, arg)
		case b.shape.args != nil:
			b.pass(arg, b.shape.args)
		case b.shape.rest != nil:
			b.leftover = append(b.leftover, *arg)
		case !vague:
			b.fail(arg.node, "", "too many positional arguments: at most %d can be given", len(params))
		}
	}
}

func (b *binder) keywords() {
	for i := range b.call.args {
		arg := &b.call.args[i]
		if arg.name == "" {
			continue
		}
		at := 0
		for at < len(b.filled) && (!b.param(at).IsNamed() || b.param(at).Name != arg.name) {
			at++
		}
		switch {
		case at < len(b.filled) && b.filled[at]:
			b.fail(arg.node, "", "`%s` is given twice", arg.name)
		case at < len(b.filled):
			b.filled[at] = true
			b.pass(arg, b.param(at))
		case b.shape.kwargs != nil:
			b.pass(arg, b.shape.kwargs)
		case b.shape.rest != nil:
			b.leftover = append(b.leftover, *arg)
		case !arg.optional:
			b.fail(arg.node, arg.name, "there is no parameter named `%s`", arg.name)
		}
	}
	for i := range b.call.args {
		arg := &b.call.args[i]
		if arg.star != twoStars {
			continue
		}
		if _, isSpec := arg.typ.(*types.SpecPart); !isSpec || b.shape.rest == nil {
			for at, filled := range b.filled {
				if param := b.param(at); !filled && param.IsNamed() {
					if b.filled[at] = true; !param.HasDefault {
						b.pass(arg, param)
					}
				}
			}
		}
		if b.shape.kwargs != nil {
			b.pass(arg, b.shape.kwargs)
		} else if b.shape.rest != nil {
			b.leftover = append(b.leftover, *arg)
		}
	}
}

func (b *binder) missing() {
	if b.fault != nil {
		return
	}
	var names []string
	for at, filled := range b.filled {
		if param := b.param(at); !filled && !param.HasDefault {
			if !b.c.reporting {
				b.fail(b.call.node, "", "")
				return
			}
			names = append(names, describeParam(param))
		}
	}
	if names != nil {
		b.fail(b.call.node, "", "no argument is given for %s", strings.Join(names, ", "))
	}
}

func describeParam(param *types.Param) string {
	if param.Name == "" {
		return describe("a parameter of type %s", param.Type)
	}
	return "`" + param.Name + "`"
}

func isLambda(e syntax.Expr) bool { _, ok := e.(*syntax.Lambda); return ok }

// evaluateArguments evaluates, without an expected type, all but the lambdas.
func (c *Checker) evaluateArguments(k *call) {
	for i := range k.args {
		if arg := &k.args[i]; arg.typ == nil && !isLambda(arg.expr) {
			arg.typ = c.evaluateOnce(arg.expr, nil)
		}
	}
}

// trial is the type of an argument under one expectation.
type trial struct {
	expected, typ types.Type
	failures      int
}

// evaluateOnce is expr, but remembers its results while arguments are tried again. Nested calls
// would otherwise multiply their overloads.
func (c *Checker) evaluateOnce(e syntax.Expr, expected types.Type) types.Type {
	if c.retries == 0 || c.inLambda || isLambda(e) {
		return c.expr(e, expected)
	}
	for _, earlier := range c.retried[e] {
		if types.Equal(earlier.expected, expected) {
			c.failures += earlier.failures
			return earlier.typ
		}
	}
	failures, writes := c.failures, len(c.writes)
	t := c.expr(e, expected)
	if len(c.writes) == writes && c.retried != nil {
		c.retried[e] = append(c.retried[e], trial{expected, t, c.failures - failures})
	}
	return t
}

// mayFitInContext reports whether an expected type could turn a value into one that fits.
func (c *Checker) mayFitInContext(got, want types.Type) bool {
	instance, ok := got.(*types.Instance)
	return !ok || slices.ContainsFunc(types.Members(c.surface(want)), func(member types.Type) bool {
		wanted, ok := member.(*types.Instance)
		return !ok || wanted.Class.Is(types.TypedDict) || c.wouldFit(instance.Class.Erased(types.Any), wanted)
	})
}

// finishArguments evaluates what is left, so that every expression is reported on once.
func (c *Checker) finishArguments(k *call) {
	for i := range k.args {
		if arg := &k.args[i]; arg.typ == nil && c.reporting {
			arg.typ = c.expr(arg.expr, arg.want)
		}
	}
}

// maxRetries bounds the nesting of arguments that are evaluated a second time.
const maxRetries = 6

// dependsOnContext reports whether an expression's type may follow the one that is expected of it.
func dependsOnContext(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.List, *syntax.Set, *syntax.Dict, *syntax.Comprehension, *syntax.Call, *syntax.Lambda, *syntax.IfExp,
		*syntax.BoolOp, *syntax.BinOp, *syntax.Await, *syntax.FString:
		return true
	case *syntax.Tuple:
		return slices.ContainsFunc(e.Elts, dependsOnContext)
	}
	return false
}

// passes reports whether an argument fits a parameter's type, and returns the type that it then has.
func (c *Checker) passes(arg *argument, want types.Type) (types.Type, bool) {
	got := arg.typ
	if got != nil {
		if arg.star != noStar {
			got = c.starredItem(got)
		}
		if c.fits(got, want) {
			return got, true
		}
		if _, isForm := want.(*types.TypeForm); arg.expr == nil || !dependsOnContext(arg.expr) && !isForm || !c.mayFitInContext(got, want) {
			return got, false
		}
	}
	if c.retries >= maxRetries {
		return types.Unknown, true
	}
	if c.retried == nil && got != nil {
		c.retried = map[syntax.Expr][]trial{}
	}
	outer, failures := c.silence(), c.failures
	c.retries++
	again := c.evaluateOnce(arg.expr, c.resolveKnown(want))
	clean := c.failures == failures || got == nil
	c.failures = failures
	c.leave(outer)
	if clean && c.fits(again, want) {
		return again, true
	}
	if got == nil {
		got = again
	}
	return got, false
}

func (c *Checker) starredItem(t types.Type) types.Type {
	if _, ok := t.(*types.SpecPart); ok {
		return types.Any
	}
	return c.itemOf(t)
}

// comesLate reports whether an argument is a callback, which is best matched once the other
// arguments have solved what it will be called with.
func comesLate(passed passedArgument) bool {
	if passed.arg.typ == nil {
		return true
	}
	if !slices.ContainsFunc(types.Members(passed.param.Type), func(t types.Type) bool { _, ok := t.(*types.Callable); return ok }) {
		return false
	}
	signature, plain := passed.arg.typ.(*types.Callable)
	return !plain || len(signature.TypeParams) > 0 || signature.Def.Has(types.InferredResult)
}
