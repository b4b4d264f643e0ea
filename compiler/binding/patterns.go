package binding

import (
	"slices"

	"rules_ppy/compiler/syntax"
)

func (b *binder) match(s *syntax.Match) {
	remaining := b.value(s.Subject, nil)
	fork := b.flow.gate
	var ends []flow
	for _, matchCase := range s.Cases {
		if !b.flow.live {
			break
		}
		start := b.save()
		matched := b.pattern(matchCase.Pattern, remaining)
		b.narrowSubject(s.Subject, matchCase.Pattern, matched, Positive)
		var refused flow
		if matchCase.Guard != nil {
			var yes flow
			yes, refused = b.condition(matchCase.Guard)
			b.restore(yes)
		}
		b.block(matchCase.Body)
		ends = append(ends, b.save())

		b.restore(start)
		if matchCase.Guard == nil || !refused.live {
			remaining = b.add(Binding{Kind: MatchOutcome, Node: matchCase.Pattern, From: remaining})
			b.narrowSubject(s.Subject, matchCase.Pattern, remaining, 0)
			b.flow.live = !IsIrrefutable(matchCase.Pattern)
		}
	}
	b.merge(fork, 0, append(ends, b.save())...)
}

// IsIrrefutable reports whether a pattern matches everything.
func IsIrrefutable(pattern syntax.Pattern) bool {
	switch p := pattern.(type) {
	case *syntax.MatchAs:
		return p.Pattern == nil || IsIrrefutable(p.Pattern)
	case *syntax.MatchStar:
		return true
	case *syntax.MatchOr:
		return slices.ContainsFunc(p.Patterns, IsIrrefutable)
	}
	return false
}

// narrowSubject passes the outcome of a pattern on to the refs in the subject.
func (b *binder) narrowSubject(subject syntax.Expr, pattern syntax.Pattern, outcome Key, flags Flags) {
	b.require(Possible, outcome)
	if id := b.track(subject); id != noRef && (flags == 0 || !b.wasCaptured(id, outcome)) {
		b.set(id, outcome)
	}
	if whole := WholeOf(subject); whole != nil {
		if id := b.track(whole); id != noRef && (flags == 0 || !b.wasCaptured(id, outcome)) {
			b.set(id, b.add(Binding{Kind: Narrow, Node: &TagPattern{pattern, subject}, Subject: whole, From: b.flow.get(id), Flags: flags}))
		}
	}
	tuple, isTuple := subject.(*syntax.Tuple)
	sequence, isSequence := pattern.(*syntax.MatchSequence)
	if !isTuple || !isSequence || flags == 0 || len(tuple.Elts) != len(sequence.Patterns) {
		return
	}
	for i, element := range tuple.Elts {
		if id := b.track(element); id != noRef && !b.wasCaptured(id, outcome) {
			b.set(id, b.add(Binding{Kind: MatchPart, Node: pattern, From: outcome, Index: int32(i)}))
		}
	}
}

// TagPattern is the test of a Narrow whose subject is the whole of a match statement's Tag.
type TagPattern struct {
	syntax.Pattern
	Tag syntax.Expr
}

// wasCaptured reports whether the pattern whose outcome is at that key has rebound a ref.
func (b *binder) wasCaptured(id refID, outcome Key) bool { return b.flow.get(id) > outcome }

// pattern binds the captures of a pattern, and returns the key of the subject once it has matched.
func (b *binder) pattern(pattern syntax.Pattern, subject Key) Key {
	switch p := pattern.(type) {
	case *syntax.MatchValue:
		b.expr(p.Value)
	case *syntax.MatchMapping:
		b.exprs(p.Keys)
	case *syntax.MatchClass:
		b.expr(p.Class)
	}
	b.add(Binding{Kind: Pattern, Node: pattern, From: subject})
	matched := b.add(Binding{Kind: MatchOutcome, Node: pattern, From: subject, Flags: Positive})
	part := func(i int) Key { return b.add(Binding{Kind: MatchPart, Node: pattern, From: matched, Index: int32(i)}) }
	for i, inner := range SubPatterns(pattern) {
		b.pattern(inner, part(i))
	}
	switch p := pattern.(type) {
	case *syntax.MatchAs:
		if p.Pattern != nil {
			b.pattern(p.Pattern, subject)
		}
		b.capture(p.Name, matched)
	case *syntax.MatchStar:
		b.capture(p.Name, subject)
	case *syntax.MatchMapping:
		b.capture(p.Rest, part(len(p.Patterns)))
	case *syntax.MatchOr:
		start := b.save()
		ends := make([]flow, len(p.Patterns))
		for i, alternative := range p.Patterns {
			b.restore(start)
			b.pattern(alternative, subject)
			ends[i] = b.save()
		}
		b.merge(start.gate, 0, ends...)
	}
	return matched
}

func (b *binder) capture(name *syntax.Name, from Key) {
	if name != nil {
		b.assign(name, from)
	}
}

// SubPatterns returns the patterns that match the parts of a sequence, mapping or object.
func SubPatterns(pattern syntax.Pattern) []syntax.Pattern {
	switch p := pattern.(type) {
	case *syntax.MatchSequence:
		return p.Patterns
	case *syntax.MatchMapping:
		return p.Patterns
	case *syntax.MatchClass:
		return slices.Concat(p.Patterns, p.KeywordPatterns)
	}
	return nil
}
