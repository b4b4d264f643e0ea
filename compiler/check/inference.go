package check

import (
	"fmt"
	"slices"

	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// inference is the state of the fixed point over one target.
type inference struct {
	effort  effort
	round   int  // counts on through all targets
	stale   bool // a cell has grown after it was read
	cells   []*types.Cell
	frames  []*frame    // those with answers that the next round must forget
	queue   []*frame    // specialised frames that wait to be checked
	defined []*function // functions whose def has run, and that wait to be checked
	visited []*function // those checked in this round

	faults   []bodyFault   // of this round
	partial  []*types.Cell // of local containers that this round gave values of unknown type
	hopeless bool          // see mismatchf

	closureDepth  int
	callsFollowed int // into their functions, in all rounds
}

type cellKey struct {
	owner any // a node or a symbol
	index int
}

const (
	maxCellGrowth = 24 // after which a cell is given up
	// largeTarget is the number of expressions from which a target gets less effort.
	largeTarget = 100_000
	// spareCalls is how many more calls are followed than a target has expressions.
	spareCalls = 250_000
)

// effort bounds the inference of a target. Past it, types stay less precise.
type effort struct {
	rounds          int
	specialisations int // of one function in one round
	expressions     int
}

func effortFor(modules []*Module) effort {
	size := 0
	for _, m := range modules {
		size += m.Tree.IDCount
	}
	if size >= largeTarget {
		return effort{rounds: 4, specialisations: 4, expressions: size}
	}
	return effort{rounds: 12, specialisations: 24, expressions: size}
}

func (i *inference) isOutOfCalls() bool { return i.callsFollowed > i.effort.expressions+spareCalls }

// open is the expected type of a value whose containers may later be given other elements.
var open types.Type = &types.Cell{}

func (c *Checker) trace(format string, args ...any) {
	if c.config.Trace != nil {
		c.config.Trace(describe(format, args...))
	}
}

func (c *Checker) startRound(number int, modules []*Module) {
	if number > 0 {
		c.trace("round %d", number)
	}
	c.round++
	c.stale, c.visited, c.faults, c.partial = false, nil, nil, nil
	for _, cell := range c.cells {
		cell.Read = false
	}
	for _, f := range c.frames {
		f.forget()
	}
	c.frames = nil
	for _, m := range modules {
		m.mistakes = nil
		if c.infers() {
			m.top.forget()
			m.recorded = make([]types.Type, m.Tree.IDCount)
			for _, class := range m.classes {
				class.forget()
			}
		}
	}
}

// doubtPartialCells calls for another round if mistakes may come of containers whose contents are
// known only in part. It is asked once nothing more will be learned of them.
func (c *Checker) doubtPartialCells(modules []*Module) bool {
	if len(c.faults) == 0 && !slices.ContainsFunc(modules, func(m *Module) bool { return len(m.mistakes) > 0 }) {
		return false
	}
	again := false
	for _, cell := range c.partial {
		cell.Vague, again = true, again || cell.Read && cell.Content != nil
	}
	return again
}

func (c *Checker) finishInference() {
	c.blameCallers()
	for _, cell := range c.cells {
		cell.Frozen = c.infers()
	}
	for _, fn := range c.visited {
		c.checkEvidence(fn)
	}
	c.cells, c.frames, c.visited = nil, nil, nil
}

// cellOf returns a frame's cell for some node or symbol.
func (c *Checker) cellOf(f *frame, owner any, index int, name string) *types.Cell {
	key := cellKey{owner, index}
	cell := f.cells[key]
	if cell == nil {
		if f.cells == nil {
			f.cells = map[cellKey]*types.Cell{}
		}
		cell = &types.Cell{Name: name, Owner: f, Frozen: !f.module.inTarget && f.args == nil}
		f.cells[key] = cell
		c.cells = append(c.cells, cell)
	}
	return cell
}

// elementCell returns the cell for a type argument of the container that a node makes.
func (c *Checker) elementCell(node syntax.Node, index int, seed types.Type) types.Type {
	name := ""
	if c.config.Trace != nil {
		name = fmt.Sprintf("type argument %d of the container on line %d", index+1, c.module.File.Line(node.Range().Start))
	}
	cell := c.cellOf(c.frame, node, index, name)
	if seed == nil {
		return cell
	}
	if cell.Frozen || isUnsettled(seed) {
		return seed
	}
	cell.Seeded = true
	c.grow(cell, seed)
	return cell
}

func isUnsettled(t types.Type) bool {
	return t == types.Never || types.Contains(t, func(leaf types.Type) bool {
		_, isVar := leaf.(*types.Var)
		return isVar || leaf == types.Pending
	})
}

// content returns what has been stored in a cell so far.
func (c *Checker) content(cell *types.Cell) types.Type {
	cell.Read = true
	if cell.Content == nil {
		return types.Pending
	}
	if cell.Content == types.None || cell.Vague {
		return types.Loosen(types.Join(cell.Content, types.Pending))
	}
	return cell.Content
}

// settle replaces all the cells in a type by what they hold so far.
func (c *Checker) settle(t types.Type) types.Type {
	var seen []*types.Cell
	var read func(leaf types.Type) bool
	read = func(leaf types.Type) bool {
		if cell, ok := leaf.(*types.Cell); ok && !slices.Contains(seen, cell) {
			seen = append(seen, cell)
			types.Contains(c.content(cell), read)
		}
		return false
	}
	types.Contains(t, read)
	return types.Settle(t)
}

// surface replaces the cells and alias references at the top of a type by what they stand for.
func (c *Checker) surface(t types.Type) types.Type {
	switch t := t.(type) {
	case *types.Cell:
		return c.content(t)
	case *types.AliasRef:
		return types.MapMembers(types.Expand(t), c.surfaceOnce)
	case *types.Union:
		return types.MapMembers(t, c.surfaceOnce)
	}
	return t
}

func (c *Checker) surfaceOnce(t types.Type) types.Type {
	if cell, ok := t.(*types.Cell); ok {
		return c.content(cell)
	}
	return types.Expand(t)
}

// commitWrites adds to each cell what the last step stored in it.
func (c *Checker) commitWrites() {
	writes := slices.Clone(c.writes)
	for _, write := range writes {
		c.grow(write.cell, write.value)
	}
	c.writes, c.changes = c.writes[:0], c.changes[:0]
}

func (c *Checker) grow(cell *types.Cell, value types.Type) {
	if cell.Frozen || cell.Growth > maxCellGrowth {
		return
	}
	value = types.Widen(c.surface(c.resolveKnown(value)))
	if f := c.frame; !cell.Vague && cell.Owner == any(f) && f.function != nil && value != types.Never && isUnsettled(value) && f.function.def.Name.Text != "__init__" {
		c.partial = append(c.partial, cell)
	}
	value = types.Filter(value, func(member types.Type) bool {
		return !isUnsettled(member) && (cell.Content == nil || !c.covers(cell.Content, member))
	})
	if value == types.Never {
		return
	}
	cell.Growth++
	if cell.Content = types.Loosen(types.Join(cell.Content, value)); cell.Growth > maxCellGrowth || isTooDeep(value) {
		cell.Content, cell.Growth = types.Unknown, maxCellGrowth+1
	}
	c.stale = c.stale || cell.Read
	if cell.Name != "" && (!cell.Seeded || cell.Growth > 1) {
		c.trace("  %s: resolved to %s", cell.Name, cell.Content)
	}
}

// covers reports whether an inferred type need not grow to hold a value. Numbers stay apart, so
// that hints tell an int from a float.
func (c *Checker) covers(inferred, value types.Type) bool {
	if _, scalar := c.numberRank(value); scalar || types.IsGradual(value) {
		return slices.ContainsFunc(types.Members(inferred), func(member types.Type) bool { return types.Equal(member, value) })
	}
	return slices.ContainsFunc(types.Members(inferred), func(member types.Type) bool {
		return types.Equal(member, value) || !types.IsGradual(member) && !hasCell(value) && !hasCell(member) &&
			!isUnsettled(member) && c.wouldFit(value, member)
	})
}

func hasCell(t types.Type) bool {
	return types.Contains(t, func(leaf types.Type) bool { _, ok := leaf.(*types.Cell); return ok })
}

// withRemoteValues adds what other functions assign to a global or nonlocal without annotation.
func (c *Checker) withRemoteValues(f *frame, symbol *scope.Symbol, t types.Type) types.Type {
	if c.declarationOf(f, symbol).Type != nil {
		return t
	}
	if !c.infers() {
		return types.Loosen(types.Join(t, types.Unknown))
	}
	cell := c.cellOf(f, symbol, 0, "`"+symbol.Name+"`")
	if cell.Read = true; cell.Content == nil && t != types.None && t != types.Never {
		return t
	}
	return types.Loosen(types.Join(t, c.content(cell)))
}

// afterCalls returns the type of a variable that other functions assign, where flow gives it t.
func (c *Checker) afterCalls(symbol *scope.Symbol, t types.Type) types.Type {
	f := c.frameOf(symbol.Scope)
	if declared := c.declarationOf(f, symbol).Type; declared != nil {
		if t == types.None {
			return declared
		}
		return t
	}
	return c.withRemoteValues(f, symbol, types.Widen(t))
}
