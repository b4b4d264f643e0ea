package check

import (
	"slices"

	"rules_ppy/compiler/types"
)

// varianceOf returns the variance of a class's parameter, inferring it if it is not declared.
func (c *Checker) varianceOf(class *types.Class, index int) types.Variance {
	header := class.Header()
	if declared := header.Params[index].Variance; declared != types.InferVariance {
		return declared
	}
	if header.Variances == nil {
		if fixed := c.libraryVariances(class); len(fixed) == len(header.Params) {
			header.Variances = fixed
		} else {
			header.Variances = slices.Repeat([]types.Variance{types.InferVariance}, len(header.Params))
			for i, param := range header.Params {
				header.Variances[i] = c.inferVariance(class, param)
			}
		}
	}
	return header.Variances[index]
}

var (
	covariantClasses = setOf(`tuple frozenset Iterable Iterator Reversible Container Collection Sequence Set KeysView
		ValuesView ItemsView Awaitable AsyncIterable AsyncIterator Stepper dict_keys dict_values dict_items`)
	invariantClasses = setOf(`list set dict deque defaultdict OrderedDict Counter MutableSequence MutableSet MutableMapping`)
)

// libraryVariances gives the variances that Python programs expect of the library's containers,
// whatever their implementations would imply.
func (c *Checker) libraryVariances(class *types.Class) []types.Variance {
	count := len(class.Params())
	switch {
	case class.Known == "":
		return nil
	case invariantClasses[class.Name]:
		return slices.Repeat([]types.Variance{types.Invariant}, count)
	case class.Name == "Mapping":
		return []types.Variance{types.Invariant, types.Covariant}
	case class.Name == "Generator" || class.Name == "Coroutine" || class.Name == "AsyncGenerator":
		return []types.Variance{types.Covariant, types.Contravariant, types.Covariant}[:min(count, 3)]
	case covariantClasses[class.Name] || class.Lookup("__next__") != nil:
		return slices.Repeat([]types.Variance{types.Covariant}, count)
	}
	return nil
}

// polarity is the set of ways in which a type variable is used: produced, consumed, or both.
type polarity uint8

const (
	produced polarity = 1 << iota
	consumed
)

func (p polarity) under(variance types.Variance) polarity {
	switch variance {
	case types.Covariant:
		return p
	case types.Contravariant:
		return p&produced<<1 | p&consumed>>1
	case types.Invariant:
		if p != 0 {
			return produced | consumed
		}
	}
	return 0 // its class is still being inferred
}

func (c *Checker) inferVariance(class *types.Class, param *types.TypeVar) types.Variance {
	var uses polarity
	for _, base := range class.Header().Bases {
		uses |= c.usesOf(param, base, produced)
	}
	record := class.Record()
	frozen := record != nil && (record.Has(types.Frozen) || class.Is(types.NamedTuple))
	for _, name := range class.Source.Names() {
		member := class.Own(name)
		if member == nil || name == "__init__" || name == "__new__" || member.Is(types.Synthesized) {
			continue
		}
		how := produced
		if member.Is(types.Annotated|types.Undeclared) && !member.Is(types.Final|types.ReadOnly) && !frozen && name[0] != '_' {
			how |= consumed
		}
		t := member.Type()
		if member.Is(types.Method) {
			t = withoutReceiver(t)
		}
		uses |= c.usesOf(param, t, how)
	}
	switch uses {
	case produced | consumed:
		return types.Invariant
	case consumed:
		return types.Contravariant
	}
	return types.Covariant
}

// withoutReceiver drops the first parameter of a method, whatever its annotation.
func withoutReceiver(t types.Type) types.Type {
	if property, ok := t.(*types.Property); ok {
		return &types.Property{Get: withoutReceiver(property.Get), Set: withoutReceiver(property.Set)}
	}
	return mapSignatures(t, func(signature *types.Callable) *types.Callable {
		if len(signature.Params) == 0 || !signature.Params[0].IsPositional() || signature.Def.Has(types.StaticMethod) {
			return signature
		}
		bound := *signature
		bound.Params = bound.Params[1:]
		return &bound
	})
}

// mapSignatures changes each signature of a function, and drops those for which change gives
// nil. It returns other types as they are, and nil if no signature is left.
func mapSignatures(t types.Type, change func(*types.Callable) *types.Callable) types.Type {
	switch t := t.(type) {
	case *types.Callable:
		if changed := change(t); changed != nil {
			return changed
		}
		return nil
	case *types.Overloaded:
		items := make([]*types.Callable, 0, len(t.Items))
		for _, item := range t.Items {
			if changed := change(item); changed != nil {
				items = append(items, changed)
			}
		}
		if len(items) == 0 {
			return nil
		}
		return types.Overloads(items)
	case *types.Union:
		return types.MapMembers(t, func(one types.Type) types.Type { return orUnknown(mapSignatures(one, change)) })
	}
	return t
}

// usesOf returns how a type that is itself used as how uses param.
func (c *Checker) usesOf(param *types.TypeVar, t types.Type, how polarity) (uses polarity) {
	each := func(parts ...types.Type) {
		for _, part := range parts {
			uses |= c.usesOf(param, part, how)
		}
	}
	switch t := t.(type) {
	case *types.TypeVar:
		if t == param {
			return how
		}
	case *types.Instance:
		for i, arg := range t.Args[:min(len(t.Args), len(t.Class.Params()))] {
			if inner := c.usesOf(param, arg, how); inner != 0 {
				if t.Class.Params()[i].Kind == types.ParamSpecVar {
					inner = inner.under(types.Contravariant)
				}
				uses |= inner.under(c.varianceOf(t.Class, i))
			}
		}
	case *types.Callable:
		each(t.Result)
		how = how.under(types.Contravariant)
		each(t.Rest)
		for _, parameter := range t.Params {
			each(parameter.Type)
		}
	case *types.Overloaded:
		for _, item := range t.Items {
			each(item)
		}
	case *types.Union:
		each(t.Members...)
	case *types.Tuple:
		each(t.Elems...)
	case *types.Repeat:
		each(t.Elem)
	case *types.ClassObject:
		each(t.Of)
	case *types.Guard:
		each(t.Of)
	case *types.Property:
		each(t.Get, t.Set)
	case *types.AliasRef:
		each(t.Args...)
	}
	return uses
}
