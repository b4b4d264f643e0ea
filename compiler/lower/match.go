package lower

import (
	"slices"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/syntax"
)

// matcher lowers one case's pattern. Names are bound only once all of it has matched.
type matcher struct {
	*builder
	names    []*syntax.Name
	captures map[string]ir.Slot
}

func (b *builder) match(s *syntax.Match) {
	subject, after := b.expr(s.Subject), b.Func.NewBlock()
	for _, c := range s.Cases {
		next := b.Func.NewBlock()
		m := &matcher{builder: b, captures: map[string]ir.Slot{}}
		m.pattern(c.Pattern, subject, next)
		for _, name := range m.names {
			b.storeName(name, b.Load(m.captures[name.Text]))
		}
		if c.Guard != nil {
			passed := b.Func.NewBlock()
			b.branch(c.Guard, passed, next)
			b.Block = passed
		}
		b.statements(c.Body)
		b.Goto(after)
		b.Block = next
	}
	b.Enter(after)
}

func (m *matcher) capture(name *syntax.Name, v *ir.Value) {
	if name == nil {
		return
	}
	if _, known := m.captures[name.Text]; !known {
		m.captures[name.Text], m.names = m.Func.NewSlot(), append(m.names, name)
	}
	m.Store(m.captures[name.Text], v)
}

func (m *matcher) pattern(pattern syntax.Pattern, subject *ir.Value, fail *ir.Block) {
	m.at(pattern)
	switch p := pattern.(type) {
	case *syntax.MatchValue:
		m.Require(m.compareTruth(syntax.Eq, subject, m.expr(p.Value)), fail, ir.Either)
	case *syntax.MatchSingleton:
		m.Require(m.compareTruth(syntax.Is, subject, m.expr(p.Value)), fail, ir.Either)
	case *syntax.MatchSequence:
		m.sequence(p, subject, fail)
	case *syntax.MatchMapping:
		m.mapping(p, subject, fail)
	case *syntax.MatchClass:
		m.instance(p, subject, fail)
	case *syntax.MatchAs:
		if p.Pattern != nil {
			m.pattern(p.Pattern, subject, fail)
		}
		m.capture(p.Name, subject)
	case *syntax.MatchOr:
		matched := m.Func.NewBlock()
		for _, alternative := range p.Patterns {
			next := m.Func.NewBlock()
			m.pattern(alternative, subject, next)
			m.Goto(matched)
			m.Block = next
		}
		m.Goto(fail)
		m.Block = matched
	}
}

func (m *matcher) sequence(p *syntax.MatchSequence, subject *ir.Value, fail *ir.Block) {
	m.Require(m.truth(m.support("is_sequence", subject)), fail, ir.Either)
	count, enough := int64(len(p.Patterns)), syntax.Eq
	star := slices.IndexFunc(p.Patterns, func(item syntax.Pattern) bool {
		_, isStar := item.(*syntax.MatchStar)
		return isStar
	})
	if star >= 0 {
		count, enough = count-1, syntax.GtE
	}
	length := m.boxed(m.op(ir.Len, subject))
	m.Require(m.compareTruth(enough, length, m.Const(ir.Int(count))), fail, ir.Either)
	fromEnd := func(i int) *ir.Value {
		return m.op(ir.Binary("sub", false), length, m.Const(ir.Int(int64(len(p.Patterns)-i))))
	}
	for i, item := range p.Patterns {
		index := m.Const(ir.Int(int64(i)))
		switch {
		case i == star:
			if name := item.(*syntax.MatchStar).Name; name != nil {
				m.capture(name, m.support("items_between", subject, index, fromEnd(i+1)))
			}
			continue
		case isWildcard(item):
			continue
		case star >= 0 && i > star:
			index = fromEnd(i)
		}
		m.pattern(item, m.op(ir.GetItem, subject, index), fail)
	}
}

func (m *matcher) present(v *ir.Value, fail *ir.Block) *ir.Value {
	m.Require(m.Emit(ir.Not, m.Is(v, ir.Missing)), fail, ir.Either)
	return v
}

func (m *matcher) mapping(p *syntax.MatchMapping, subject *ir.Value, fail *ir.Block) {
	m.Require(m.truth(m.support("is_mapping", subject)), fail, ir.Either)
	if len(p.Keys) > 0 {
		m.Require(m.compareTruth(syntax.GtE, m.boxed(m.op(ir.Len, subject)), m.Const(ir.Int(int64(len(p.Keys))))), fail, ir.Either)
	}
	keys := m.exprs(p.Keys)
	values := make([]*ir.Value, len(keys))
	for i, key := range keys {
		values[i] = m.present(m.support("mapping_value", subject, key), fail)
	}
	for i, v := range values {
		m.pattern(p.Patterns[i], v, fail)
	}
	if p.Rest != nil {
		m.capture(p.Rest, m.support("without_keys", subject, m.tupleOf(keys)))
	}
}

func (m *matcher) instance(p *syntax.MatchClass, subject *ir.Value, fail *ir.Block) {
	class := m.expr(p.Class)
	m.Require(m.op(ir.IsInstance, subject, class), fail, ir.Either)
	var values []*ir.Value
	find := func(name *ir.Value) *ir.Value { return m.present(m.op(ir.FindAttribute, subject, name), fail) }
	for i := range p.Patterns {
		name := m.Emit(ir.MatchName, class, m.Raw(int64(i)), m.Raw(int64(len(p.Patterns))))
		values = append(values, m.choose(func(yes, no *ir.Block) { m.Finish(ir.If, m.Is(name, ir.None), yes, no) },
			func() *ir.Value { return subject }, func() *ir.Value { return find(name) }))
	}
	for _, name := range p.KeywordNames {
		values = append(values, find(m.Str(name.Text)))
	}
	for i, item := range slices.Concat(p.Patterns, p.KeywordPatterns) {
		m.pattern(item, values[i], fail)
	}
}

func isWildcard(pattern syntax.Pattern) bool {
	p, ok := pattern.(*syntax.MatchAs)
	return ok && p.Pattern == nil && p.Name == nil
}
