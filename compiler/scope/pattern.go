package scope

import (
	"maps"
	"math/big"

	"rules_ppy/compiler/syntax"
)

func (a *analyzer) match(s *syntax.Match) {
	a.expr(s.Subject)
	for i, clause := range s.Cases {
		a.pattern(clause.Pattern, captures{}, clause.Guard != nil || i == len(s.Cases)-1)
		a.expr(clause.Guard)
		a.statements(clause.Body)
	}
}

// captures holds the names that a pattern binds.
type captures map[string]*syntax.Name

// pattern visits a pattern and adds its names to bound. It may match everything only if
// nothing is tried after it.
func (a *analyzer) pattern(pattern syntax.Pattern, bound captures, mayBeIrrefutable bool) {
	switch p := pattern.(type) {
	case *syntax.MatchValue:
		a.patternValue(p.Value)
	case *syntax.MatchSequence:
		a.checkStars(p)
		a.subpatterns(p.Patterns, bound)
	case *syntax.MatchMapping:
		a.mappingKeys(p.Keys)
		a.subpatterns(p.Patterns, bound)
		a.bindCapture(p.Rest, p, bound)
	case *syntax.MatchClass:
		a.expr(p.Class)
		seen := map[string]bool{}
		for _, name := range p.KeywordNames {
			a.checkAssignable(name.Text, name, syntax.Store)
			if seen[name.Text] {
				a.report(name, "attribute name repeated in class pattern: %s", name.Text)
			}
			seen[name.Text] = true
		}
		a.subpatterns(p.Patterns, bound)
		a.subpatterns(p.KeywordPatterns, bound)
	case *syntax.MatchStar:
		a.bindCapture(p.Name, p, bound)
	case *syntax.MatchAs:
		switch {
		case p.Pattern != nil:
			a.pattern(p.Pattern, bound, mayBeIrrefutable)
		case mayBeIrrefutable:
		case p.Name == nil:
			a.report(p, "wildcard makes remaining patterns unreachable")
		default:
			a.report(p, "name capture '%s' makes remaining patterns unreachable", p.Name.Text)
		}
		a.bindCapture(p.Name, p, bound)
	case *syntax.MatchOr:
		a.alternatives(p, bound, mayBeIrrefutable)
	}
}

func (a *analyzer) subpatterns(patterns []syntax.Pattern, bound captures) {
	for _, pattern := range patterns {
		a.pattern(pattern, bound, true)
	}
}

func (a *analyzer) alternatives(p *syntax.MatchOr, bound captures, mayBeIrrefutable bool) {
	var first captures
	for i, alternative := range p.Patterns {
		names, count := captures{}, len(a.diags)
		a.pattern(alternative, names, mayBeIrrefutable && i == len(p.Patterns)-1)
		if len(a.diags) > count {
			continue
		}
		if first == nil {
			first = names
		} else if !maps.EqualFunc(first, names, func(_, _ *syntax.Name) bool { return true }) {
			a.report(alternative, "alternative patterns bind different names")
		}
	}
	for _, name := range first {
		a.addCapture(name, bound)
	}
}

func (a *analyzer) bindCapture(name *syntax.Name, site syntax.Pattern, bound captures) {
	if name != nil {
		a.bind(name, site)
		a.addCapture(name, bound)
	}
}

func (a *analyzer) addCapture(name *syntax.Name, bound captures) {
	if bound[name.Text] != nil {
		a.report(name, "multiple assignments to name '%s' in pattern", name.Text)
	}
	bound[name.Text] = name
}

func (a *analyzer) checkStars(p *syntax.MatchSequence) {
	hasStar := false
	for i, element := range p.Patterns {
		if star, ok := element.(*syntax.MatchStar); ok {
			if hasStar {
				a.report(star, "multiple starred names in sequence pattern")
			} else if i > maxBeforeStar && star.Name != nil {
				a.report(star, "too many expressions in star-unpacking sequence pattern")
			}
			hasStar = true
		}
	}
}

func (a *analyzer) patternValue(value syntax.Expr) {
	if _, formatted := value.(*syntax.FString); formatted {
		a.report(value, "patterns may only match literals and attribute lookups")
	}
	a.expr(value)
}

func (a *analyzer) mappingKeys(keys []syntax.Expr) {
	seen := map[string]bool{}
	for _, key := range keys {
		a.patternValue(key)
		if value := constantKey(key); value != "" {
			if span := key.Range(); seen[value] {
				a.report(key, "mapping pattern checks duplicate key (%s)", a.file.Text[span.Start:span.End])
			}
			seen[value] = true
		}
	}
}

// constantKey returns a text that is the same for literals that are equal, and "" for a dotted name.
func constantKey(key syntax.Expr) string {
	switch k := key.(type) {
	case *syntax.NoneLit:
		return "None"
	case *syntax.StrLit:
		return "str " + k.Value
	case *syntax.BytesLit:
		return "bytes " + k.Value
	case *syntax.BoolLit, *syntax.IntLit, *syntax.FloatLit, *syntax.UnaryOp, *syntax.BinOp:
		re, im := numberParts(key)
		return exactText(re) + " " + exactText(im)
	}
	return ""
}

// numberParts returns the real and imaginary parts of a number in a pattern.
func numberParts(number syntax.Expr) (re, im *big.Float) {
	re, im = new(big.Float), new(big.Float)
	switch n := number.(type) {
	case *syntax.BoolLit:
		if n.Value {
			re.SetInt64(1)
		}
	case *syntax.IntLit:
		if n.Big != nil {
			return re.SetInt(n.Big), im
		}
		re.SetInt64(n.Value)
	case *syntax.FloatLit:
		if n.Imaginary {
			return re, im.SetFloat64(n.Value)
		}
		re.SetFloat64(n.Value)
	case *syntax.UnaryOp:
		re, im = numberParts(n.Operand)
		return re.Neg(re), im.Neg(im)
	case *syntax.BinOp:
		re, _ = numberParts(n.Left)
		_, im = numberParts(n.Right)
		if n.Op == syntax.Sub {
			im.Neg(im)
		}
	}
	return re, im
}

func exactText(number *big.Float) string {
	if number.Sign() == 0 {
		return "0"
	}
	return number.Text('p', 0)
}
