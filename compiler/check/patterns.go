package check

import (
	"slices"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// narrowByPattern returns the part of a type that matches a pattern, or the part that may not.
func (c *Checker) narrowByPattern(t types.Type, pattern syntax.Pattern, matched bool) types.Type {
	if isSymbolic(t) {
		t = types.Pending
	}
	switch p := pattern.(type) {
	case *syntax.MatchValue:
		return c.narrowToValue(t, c.expr(p.Value, nil), matched, false)
	case *syntax.MatchSingleton:
		return c.narrowToValue(t, c.constant(p.Value), matched, true)
	case *syntax.MatchOr:
		var kept types.Joiner
		for _, alternative := range p.Patterns {
			kept.Add(c.narrowByPattern(t, alternative, true))
			t = c.narrowByPattern(t, alternative, false)
		}
		if matched {
			return kept.Type()
		}
		return t
	case *syntax.MatchAs:
		if p.Pattern != nil {
			return c.narrowByPattern(t, p.Pattern, matched)
		}
	case *syntax.MatchClass:
		return c.narrowByClassPattern(t, p, matched)
	case *syntax.MatchSequence:
		narrowed := types.MapMembers(t, func(one types.Type) types.Type { return c.narrowBySequence(one, p, matched) })
		if len(types.Members(narrowed)) > max(maxTupleCases, len(types.Members(t))) {
			return t
		}
		return narrowed
	case *syntax.MatchMapping:
		return types.MapMembers(t, func(one types.Type) types.Type { return c.narrowByMapping(one, p, matched) })
	}
	if matched {
		return t
	}
	return types.Never
}

// partsAllow reports whether all parts of a value can match their patterns; or, if certainly is
// set, whether they all must.
func (c *Checker) partsAllow(t types.Type, pattern syntax.Pattern, certainly bool) bool {
	for i, inner := range binding.SubPatterns(pattern) {
		if !binding.IsIrrefutable(inner) && (c.narrowByPattern(c.surface(c.patternPart(t, pattern, i)), inner, !certainly) == types.Never) != certainly {
			return false
		}
	}
	return true
}

func (c *Checker) narrowByClassPattern(t types.Type, p *syntax.MatchClass, matched bool) types.Type {
	classes := c.testedClasses(c.expr(p.Class, nil))
	switch {
	case classes == nil && matched:
		return types.Unknown
	case classes == nil:
		return t
	case matched:
		return types.Filter(c.narrowToClasses(t, classes, true), func(one types.Type) bool { return c.partsAllow(one, p, false) })
	}
	rest := types.Filter(t, func(one types.Type) bool { return !c.isCertainly(one, classes[0]) || !c.partsAllow(one, p, true) })
	return rest
}

func starIndex(p *syntax.MatchSequence) int {
	return slices.IndexFunc(p.Patterns, func(inner syntax.Pattern) bool { _, ok := inner.(*syntax.MatchStar); return ok })
}

func (c *Checker) narrowBySequence(t types.Type, p *syntax.MatchSequence, matched bool) types.Type {
	star, tuple := starIndex(p), c.asTuple(t)
	var possible, certain bool
	switch {
	case tuple != nil:
		possible = c.splitTuple(tuple, len(p.Patterns), star) != nil && c.partsAllow(t, p, false)
		certain = possible && (tuple.Variadic() < 0 || star >= 0 && len(p.Patterns) <= len(tuple.Elems)) && c.partsAllow(t, p, true)
		if possible && matched && star < 0 && t == types.Type(tuple) {
			elems := c.resized(tuple, len(p.Patterns))
			for i, inner := range p.Patterns {
				elems[i] = c.narrowByPattern(c.surface(elems[i]), inner, true)
			}
			return &types.Tuple{Elems: elems}
		}
		if possible && !matched && !certain && star < 0 && t == types.Type(tuple) && tuple.Variadic() < 0 {
			return c.withoutMatch(tuple, p)
		}
	case types.IsGradual(t):
		possible = true
	case c.isText(t) || isKnown(t, "builtins.bytes") || isKnown(t, "builtins.bytearray"):
	case c.argumentsOf(t, c.abc("Sequence").Class) != nil:
		possible, certain = c.partsAllow(t, p, false), star == 0 && len(p.Patterns) == 1
	case matched && c.wouldFit(c.abc("Sequence", types.Unknown), c.bounded(t)):
		return c.meet(c.bounded(t), c.abc("Sequence", types.Unknown), false)
	}
	if matched && possible || !matched && !certain {
		return t
	}
	return types.Never
}

// maxTupleCases bounds the tuples that are told apart as the cases of a match rule them out.
const maxTupleCases = 64

// withoutMatch returns a tuple for each element that can be the first to fail its pattern.
func (c *Checker) withoutMatch(tuple *types.Tuple, p *syntax.MatchSequence) types.Type {
	var left types.Joiner
	elems := slices.Clone(tuple.Elems)
	for i, inner := range p.Patterns {
		elem := c.surface(elems[i])
		if elems[i] = c.narrowByPattern(elem, inner, false); types.Equal(elems[i], elem) {
			return tuple
		} else if elems[i] != types.Never {
			left.Add(&types.Tuple{Elems: slices.Clone(elems)})
		}
		elems[i] = explicit(c.narrowByPattern(elem, inner, true))
	}
	return left.Type()
}

func (c *Checker) narrowByMapping(t types.Type, p *syntax.MatchMapping, matched bool) types.Type {
	record := c.typedDictOf(t)
	isMapping := record != nil || c.argumentsOf(t, c.abc("Mapping").Class) != nil
	switch {
	case matched && (isMapping && c.partsAllow(t, p, false) || types.IsGradual(t)):
		return t
	case matched && isObject(t):
		return c.abc("Mapping", types.Unknown, types.Unknown)
	case matched:
		return types.Never
	}
	lacksKey := slices.ContainsFunc(p.Keys, func(key syntax.Expr) bool {
		text, ok := key.(*syntax.StrLit)
		return !ok || record == nil || c.itemFor(record, text.Value).Is(types.NotRequired)
	})
	if isMapping && !lacksKey && c.partsAllow(t, p, true) {
		return types.Never
	}
	return t
}

// patternPart returns the type that one of a pattern's sub-patterns is matched against.
func (c *Checker) patternPart(t types.Type, pattern syntax.Pattern, index int) types.Type {
	return types.MapMembers(t, func(one types.Type) types.Type {
		switch p := pattern.(type) {
		case *syntax.MatchSequence:
			return c.sequencePart(one, p, index)
		case *syntax.MatchMapping:
			key, value := c.mappingItems(p, one)
			if record := c.typedDictOf(one); record != nil && index < len(p.Keys) {
				if text, ok := p.Keys[index].(*syntax.StrLit); ok {
					return c.itemFor(record, text.Value).Type
				}
			}
			if index == len(p.Keys) {
				return c.builtin(dictClass, key, value)
			}
			return value
		case *syntax.MatchClass:
			return orUnknown(c.classPart(one, p, index))
		}
		return types.Unknown
	})
}

func (c *Checker) sequencePart(t types.Type, p *syntax.MatchSequence, index int) types.Type {
	star := starIndex(p)
	var part types.Type
	if tuple := c.asTuple(t); tuple == nil {
		part = c.iterate(p, t, false)
	} else if parts := c.splitTuple(tuple, len(p.Patterns), star); parts != nil {
		part = parts[index]
	} else {
		return types.Never
	}
	if index == star {
		return c.builtin(listClass, types.Widen(part))
	}
	return part
}

// selfMatching holds the classes whose one positional pattern matches the whole value.
var selfMatching = setOf("bool bytearray bytes dict float frozenset int list set str tuple")

func (c *Checker) classPart(t types.Type, p *syntax.MatchClass, index int) types.Type {
	if index >= len(p.Patterns) {
		return c.member(t, p.KeywordNames[index-len(p.Patterns)].Text)
	}
	object := c.asValue(c.expr(p.Class, nil))
	if class := types.ClassOf(object); class != nil && class.Known != "" && selfMatching[class.Name] {
		return t
	}
	if names, ok := c.member(object, "__match_args__").(*types.Tuple); ok && index < len(names.Elems) {
		if name, ok := names.Elems[index].(*types.Literal); ok {
			return c.member(t, name.Text)
		}
	}
	return nil
}

// checkPattern reports on the expressions in a pattern, without its sub-patterns.
func (c *Checker) checkPattern(pattern syntax.Pattern) {
	switch p := pattern.(type) {
	case *syntax.MatchValue:
		c.expr(p.Value, nil)
	case *syntax.MatchMapping:
		for _, key := range p.Keys {
			c.expr(key, nil)
		}
	case *syntax.MatchClass:
		object := c.asValue(c.expr(p.Class, nil))
		class := types.ClassOf(object)
		if class == nil || class.Record() == nil || len(p.Patterns) == 0 {
			return
		}
		if names, ok := c.member(object, "__match_args__").(*types.Tuple); !ok || names.Variadic() < 0 && len(p.Patterns) > len(names.Elems) {
			c.errorf(p, diag.BadArguments, "`%s` does not take %d positional patterns", class.Name, len(p.Patterns))
		}
	}
}
