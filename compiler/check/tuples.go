package check

import (
	"slices"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// asTuple returns the tuple that a type is or derives from, or nil.
func (c *Checker) asTuple(t types.Type) *types.Tuple {
	switch t := c.bounded(t).(type) {
	case *types.Tuple:
		return t
	case *types.SpecPart:
		if !t.Keywords {
			return types.TupleOf(c.builtin(objectClass))
		}
	case *types.Instance:
		if t.Class.Is(types.NamedTuple) {
			if record := c.recordOf(t); record != nil {
				elems := make([]types.Type, len(record.Fields))
				for i, field := range record.Fields {
					elems[i] = field.Type
				}
				return &types.Tuple{Elems: elems}
			}
		}
		if tuple := t.Class.Header().Tuple; tuple != nil {
			return types.Substitute(tuple, t.Class.Params(), t.Args).(*types.Tuple)
		}
		if base := c.upcast(t, c.class(tupleClass)); base != nil && len(base.Args) == 1 {
			return types.TupleOf(base.Args[0])
		}
	}
	return nil
}

// itemOf returns the type of one of the items that a tuple's element stands for.
func (c *Checker) itemOf(elem types.Type) types.Type {
	if repeat, ok := elem.(*types.Repeat); ok {
		return repeat.Elem
	}
	if types.IsVariadic(elem) {
		return c.builtin(objectClass)
	}
	return elem
}

// elementOf returns the type of any item of a tuple.
func (c *Checker) elementOf(tuple *types.Tuple) types.Type {
	var all types.Joiner
	for _, elem := range tuple.Elems {
		all.Add(c.itemOf(elem))
	}
	return all.Type()
}

// resized returns the elements of a tuple, given that it has count of them; or nil if it cannot.
func (c *Checker) resized(tuple *types.Tuple, count int) []types.Type {
	i := tuple.Variadic()
	switch {
	case i < 0 && len(tuple.Elems) == count:
		return append([]types.Type{}, tuple.Elems...)
	case i < 0 || count < len(tuple.Elems)-1:
		return nil
	}
	middle := slices.Repeat([]types.Type{c.itemOf(tuple.Elems[i])}, count-len(tuple.Elems)+1)
	return append(append(append([]types.Type{}, tuple.Elems[:i]...), middle...), tuple.Elems[i+1:]...)
}

func (c *Checker) tupleFits(got, want *types.Tuple) bool {
	have, needed := got.Elems, want.Elems
	gotAt, wantAt := got.Variadic(), want.Variadic()
	if gotAt >= 0 {
		if variable, ok := have[gotAt].(*types.Var); ok && (wantAt < 0 || !isVar(needed[wantAt])) {
			return c.tupleVarFits(got, variable, want)
		}
		// tuple[Any, ...] takes whatever shape is asked of it.
		if repeat, ok := have[gotAt].(*types.Repeat); ok && (types.IsGradual(repeat.Elem) || isCell(repeat.Elem)) {
			if wantAt < 0 {
				have, gotAt = c.resized(got, len(needed)), -1
			} else {
				before := slices.Repeat([]types.Type{repeat.Elem}, max(0, wantAt-gotAt))
				after := slices.Repeat([]types.Type{repeat.Elem}, max(0, len(needed)-wantAt-len(have)+gotAt))
				have, gotAt = slices.Concat(have[:gotAt], before, have[gotAt:gotAt+1], after, have[gotAt+1:]), gotAt+len(before)
			}
		}
	}
	if wantAt < 0 {
		return gotAt < 0 && len(have) == len(needed) && c.allFit(have, needed)
	}
	suffix := len(needed) - wantAt - 1
	end := len(have) - suffix
	if end < wantAt || gotAt >= 0 && (gotAt < wantAt || gotAt >= end) {
		return false
	}
	if !c.allFit(have[:wantAt], needed[:wantAt]) || !c.allFit(have[end:], needed[wantAt+1:]) {
		return false
	}
	middle := have[wantAt:end]
	switch rest := needed[wantAt].(type) {
	case *types.Repeat:
		return !slices.ContainsFunc(middle, func(elem types.Type) bool { return !c.assignable(c.itemOf(elem), rest.Elem) })
	case *types.Var:
		return len(middle) == 1 && middle[0] == types.Type(rest) || c.raiseLower(rest, &types.Tuple{Elems: middle})
	}
	return len(middle) == 1 && (middle[0] == needed[wantAt] || types.IsVariadic(middle[0]) && types.IsGradual(c.itemOf(middle[0])))
}

func isVar(t types.Type) bool  { _, ok := t.(*types.Var); return ok }
func isCell(t types.Type) bool { _, ok := t.(*types.Cell); return ok }

// tupleVarFits compares a tuple that holds an unsolved TypeVarTuple, as a callback's parameters do.
func (c *Checker) tupleVarFits(got *types.Tuple, variable *types.Var, want *types.Tuple) bool {
	if variable.Lower != nil {
		solved := types.Rewrite(got, func(leaf types.Type) types.Type {
			if leaf == types.Type(variable) {
				return variable.Lower
			}
			return leaf
		})
		return c.tupleFits(solved.(*types.Tuple), want)
	}
	at := got.Variadic()
	end := len(want.Elems) - (len(got.Elems) - at - 1)
	if end < at || !c.allFit(got.Elems[:at], want.Elems[:at]) || !c.allFit(got.Elems[at+1:], want.Elems[end:]) {
		return false
	}
	return c.dropUpper(variable, &types.Tuple{Elems: want.Elems[at:end]})
}

func (c *Checker) allFit(got, want []types.Type) bool {
	for i := range got {
		if !c.assignable(got[i], want[i]) {
			return false
		}
	}
	return true
}

// tupleFrom makes a tuple of elements of which several may be variadic.
func (c *Checker) tupleFrom(elems []types.Type) *types.Tuple {
	first := slices.IndexFunc(elems, types.IsVariadic)
	last := first
	for i := first + 1; first >= 0 && i < len(elems); i++ {
		if types.IsVariadic(elems[i]) {
			last = i
		}
	}
	if last > first {
		merged := &types.Repeat{Elem: c.elementOf(&types.Tuple{Elems: elems[first : last+1]})}
		elems = slices.Concat(elems[:first], []types.Type{merged}, elems[last+1:])
	}
	return &types.Tuple{Elems: elems}
}

// indexTuple returns the item of a tuple at a constant position.
func (c *Checker) indexTuple(at syntax.Node, tuple *types.Tuple, position int) types.Type {
	variadic, count := tuple.Variadic(), len(tuple.Elems)
	switch {
	case position >= 0 && position < count && (variadic < 0 || position < variadic):
		return tuple.Elems[position]
	case position < 0 && -position <= count && count+position > variadic:
		return tuple.Elems[count+position]
	case variadic < 0:
		c.errorf(at, diag.BadOperands, "index %d is out of range for %s", position, tuple).fallsBackTo(diag.LeftToRunTime)
		return types.Unknown
	case position >= 0:
		return c.elementOf(&types.Tuple{Elems: tuple.Elems[variadic:]})
	}
	return c.elementOf(&types.Tuple{Elems: tuple.Elems[:variadic+1]})
}

// sliceTuple returns a slice of a tuple whose limits are constants, or nil.
func (c *Checker) sliceTuple(tuple *types.Tuple, slice *syntax.Slice) types.Type {
	count, variadic := len(tuple.Elems), tuple.Variadic()
	limit := func(e syntax.Expr, missing int) (int, bool) {
		if e == nil {
			return missing, true
		}
		value, ok := constantInt(e)
		if value < 0 {
			return max(count+value, 0), ok && (variadic < 0 || count+value > variadic)
		}
		return min(value, count), ok && (variadic < 0 || value <= variadic)
	}
	if step, ok := constantInt(slice.Step); ok && step == -1 && slice.Lower == nil && slice.Upper == nil && variadic < 0 {
		reversed := slices.Clone(tuple.Elems)
		slices.Reverse(reversed)
		return &types.Tuple{Elems: reversed}
	}
	lower, hasLower := limit(slice.Lower, 0)
	upper, hasUpper := limit(slice.Upper, count)
	step, hasStep := constantInt(slice.Step)
	if slice.Step == nil {
		step = 1
	} else if !hasStep || step < 1 || variadic >= 0 {
		return nil
	}
	if !hasLower || !hasUpper {
		return nil
	}
	part := &types.Tuple{}
	for run := range slices.Chunk(tuple.Elems[lower:max(lower, upper)], step) {
		part.Elems = append(part.Elems, run[0])
	}
	return part
}

func constantInt(e syntax.Expr) (int, bool) {
	switch e := e.(type) {
	case *syntax.IntLit:
		return int(e.Value), e.Big == nil
	case *syntax.UnaryOp:
		value, ok := constantInt(e.Operand)
		return -value, ok && e.Op == syntax.USub
	}
	return 0, false
}

// unpack returns a tuple with the type of each part of a target.
func (c *Checker) unpack(target syntax.Expr, value types.Type) types.Type {
	targets, _ := binding.Elements(target)
	if value == types.Never {
		return value
	}
	star := slices.IndexFunc(targets, func(e syntax.Expr) bool { _, ok := e.(*syntax.Starred); return ok })
	parts := make([]types.Joiner, len(targets))
	c.eachMember(value, func(member types.Type) types.Type {
		for i, part := range c.split(target, member, len(targets), star) {
			parts[i].Loose = types.IsLoose(value)
			parts[i].Add(part)
		}
		return member
	})
	elems := make([]types.Type, len(targets))
	for i := range parts {
		if elems[i] = parts[i].Type(); elems[i] == types.Never && !c.isGuessing() {
			elems[i] = types.Unknown
		}
	}
	if star >= 0 {
		elems[star] = c.builtin(listClass, types.Widen(elems[star]))
	}
	c.record(target, value)
	return &types.Tuple{Elems: elems}
}

// split returns the types of count targets, or nil if there cannot be that many. For the one at
// index star it is the type of each item that it gets.
func (c *Checker) split(at syntax.Node, value types.Type, count, star int) []types.Type {
	tuple := c.asTuple(value)
	if tuple == nil {
		failures := c.failures
		if item := c.iterate(at, value, false); c.failures == failures {
			return slices.Repeat([]types.Type{item}, count)
		}
		return nil
	}
	parts := c.splitTuple(tuple, count, star)
	if parts == nil {
		c.mismatchf(true, at, diag.TypeMismatch, "%s cannot be unpacked into %d targets", value, count)
	}
	return parts
}

func (c *Checker) splitTuple(tuple *types.Tuple, count, star int) []types.Type {
	if star < 0 {
		return c.resized(tuple, count)
	}
	elems := tuple.Elems
	if tuple.Variadic() >= 0 {
		elems = c.resized(tuple, count+len(elems))
	}
	if len(elems) < count-1 {
		return nil
	}
	end := len(elems) - (count - star - 1)
	return slices.Concat(elems[:star], []types.Type{types.Join(elems[star:end]...)}, elems[end:])
}
