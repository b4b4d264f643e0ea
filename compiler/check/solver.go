package check

import (
	"math"

	"rules_ppy/compiler/types"
)

// slot holds one answer that is worked out on demand, and that may depend on itself.
type slot struct {
	answer  types.Type // while it is not final, the guess to go on with
	index   int32      // its place in the order of visits
	state   slotState
	givenUp bool // its type grew too large
	endless bool // and did so by nesting
	hit     bool // its guess was used
}

type slotState uint8

const (
	unsolved slotState = iota
	active
	provisional // solved from the guess of a slot that is still active
	final
)

// solver finds the cycles among slots by Tarjan's method, and iterates each as a whole from its
// first slot, so nested loops cost no more than one.
type solver struct {
	visits  int32
	lowest  int32 // the least index of an unfinished slot that the current computation has used
	trail   []*slot
	changed bool // a guess of the current cycle has turned out wrong
	patient int  // how often the current cycle has been iterated
	depth   int  // how many slots are active
}

const (
	// From this iteration on, guesses only grow, so that they cannot swing.
	growOnlyFrom = 4
	// From this one on, a guess that still changes is given up.
	giveUpFrom = 10
	// A cycle ends here at the latest.
	maxIterations = 16
	// A chain of answers that wait for each other is cut here, well before the stack's end.
	maxDepth    = 100_000
	independent = math.MaxInt32
)

// known returns a slot's answer or guess, or nil if it has to be computed.
func (s *solver) known(at *slot) types.Type {
	switch at.state {
	case unsolved:
		return nil
	case final:
		return at.answer
	case active:
		at.hit = true
	}
	s.lowest = min(s.lowest, at.index)
	if at.answer == nil {
		return types.Never
	}
	return at.answer
}

// isGuessing reports whether the current computation rests on a guess.
func (s *solver) isGuessing() bool { return s.lowest != independent }

// solve returns a slot's answer. A computation that needs its own answer first gets Never.
func (c *Checker) solve(at *slot, compute func() types.Type) types.Type {
	if answer := c.known(at); answer != nil {
		return answer
	}
	if c.depth == maxDepth {
		return types.Pending
	}
	c.depth++
	outerLowest, outerChanged, outerPatient := c.lowest, c.changed, c.patient
	mark, failures, undo := len(c.trail), c.failures, c.mark()
	c.visits++
	at.index, at.state = c.visits, active
	for iteration := 1; ; iteration++ {
		c.lowest, c.changed, at.hit, c.retried = independent, false, false, nil
		c.update(at, compute())
		if c.lowest < at.index {
			at.state, c.trail = provisional, append(c.trail, at)
			c.lowest, c.changed = min(c.lowest, outerLowest), c.changed || outerChanged
			break
		}
		next := unsolved
		if !c.changed || iteration == maxIterations {
			next = final
		}
		for _, member := range c.trail[mark:] {
			if member.state == provisional {
				member.state = next
			}
		}
		if c.trail = c.trail[:mark]; next == final {
			at.state, c.lowest, c.changed = final, outerLowest, outerChanged
			break
		}
		c.patient = iteration
	}
	c.depth--
	c.failures, c.patient = failures, outerPatient
	c.writes = c.writes[:undo.writes]
	return at.answer
}

// update stores a new answer, and notes whether the guess that others used was wrong.
func (s *solver) update(at *slot, answer types.Type) {
	guess := at.answer
	if guess == nil {
		guess = types.Never
	}
	if at.givenUp {
		answer = types.Pending
	} else if at.hit && !types.Equal(answer, guess) {
		switch {
		case s.patient >= giveUpFrom:
			answer = types.Pending
		case s.patient >= growOnlyFrom:
			answer = types.Join(guess, types.Widen(answer))
		}
		if isTooDeep(answer) {
			answer, at.givenUp, at.endless = types.Pending, true, depthOf(answer) >= maxTypeDepth
		}
		s.changed = s.changed || !types.Equal(answer, guess)
	}
	at.answer = answer
}

// maxTypeSize is how many leaves an inferred type may have before it counts as growing for ever.
const maxTypeSize = 64

// maxTypeDepth is how deeply an inferred type may nest.
const maxTypeDepth = 5

func depthOf(t types.Type) (depth int) {
	for _, member := range types.Members(t) {
		var parts []types.Type
		switch member := member.(type) {
		case *types.Instance:
			parts = member.Args
		case *types.Tuple:
			parts = member.Elems
		case *types.Repeat:
			depth = max(depth, depthOf(member.Elem))
		}
		for _, part := range parts {
			depth = max(depth, 1+depthOf(part))
		}
	}
	return depth
}

func isTooDeep(t types.Type) bool { return sizeOf(t, 0) > maxTypeSize }

func sizeOf(t types.Type, depth int) int {
	var parts []types.Type
	switch t := t.(type) {
	case *types.Instance:
		parts = t.Args
	case *types.Tuple:
		parts = t.Elems
	case *types.Operation:
		parts = t.Operands
	case *types.Callable:
		return max(1, sizeOf(t.Result, depth+1))
	case *types.Repeat:
		return sizeOf(t.Elem, depth)
	case *types.Union:
		parts, depth = t.Members, depth-1
	}
	if len(parts) == 0 {
		return min(max(depth, 0), 1)
	}
	if depth >= maxTypeDepth {
		return maxTypeSize + 1
	}
	size := 0
	for _, part := range parts {
		if size += sizeOf(part, depth+1); size > maxTypeSize {
			break
		}
	}
	return size
}
