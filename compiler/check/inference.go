package check

import (
	"fmt"
	"slices"
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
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
}

// callSite is a call that made a function be checked for its argument types.
type callSite struct {
	module *Module
	node   syntax.Node
	callee string
}

type cellKey struct {
	owner any // a node or a symbol
	index int
}

const (
	maxCellGrowth = 24 // after which a cell is given up
	// largeTarget is the number of expressions from which a target gets less effort.
	largeTarget = 100_000
)

// effort bounds the inference of a target. Past it, types stay less precise.
type effort struct {
	rounds          int
	specialisations int // of one function in one round
}

var fullEffort, reducedEffort = effort{12, 24}, effort{4, 4}

func effortFor(modules []*Module) effort {
	size := 0
	for _, m := range modules {
		size += m.Tree.IDCount
	}
	if size >= largeTarget {
		return reducedEffort
	}
	return fullEffort
}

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
	c.stale, c.visited = false, nil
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

func (c *Checker) finishInference() {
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
		cell = &types.Cell{Name: name, Frozen: !f.module.inTarget && f.args == nil}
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
	if cell.Content == types.None {
		return types.Loosen(types.Join(types.None, types.Pending))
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
	value = types.Filter(types.Widen(c.surface(c.resolveKnown(value))), func(member types.Type) bool {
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

// sourceOf returns the def behind a signature, if the checker has its body.
func sourceOf(signature *types.Callable) *function {
	if signature.Def == nil {
		return nil
	}
	fn, _ := signature.Def.Origin.(*function)
	return fn
}

// specialise returns a function's frame for the types of its parameters without annotations.
func (c *Checker) specialise(fn *function, args []types.Type) *frame {
	if !slices.ContainsFunc(args, func(t types.Type) bool { return t != nil && t != types.Pending }) || slices.ContainsFunc(args, isTooDeep) {
		return fn.main
	}
	if slices.ContainsFunc(args, func(t types.Type) bool { return types.Contains(t, isSymbolic) && sizeOf(t, 2) > maxOperationSize/2 }) {
		return fn.main
	}
	live := 0
	for _, f := range fn.specialised {
		if types.EqualAll(f.args, args) {
			f.used = c.round
			return f
		}
		if f.used == c.round {
			live++
		}
	}
	if live >= c.effort.specialisations || len(fn.specialised) >= 4*c.effort.specialisations {
		return fn.main
	}
	f := &frame{module: fn.main.module, function: fn, args: args, used: c.round}
	fn.specialised = append(fn.specialised, f)
	return f
}

// inferCall checks a function's body for the argument types of a call, and returns its result.
func (c *Checker) inferCall(at syntax.Node, fn *function, args []types.Type) types.Type {
	for active := c.frame; c.symbolic && active != nil; active = active.calledFrom {
		if active.function == fn && fn.def.Returns == nil {
			return types.Pending // a recursion adds no constraints
		} else if active.function == fn {
			return nil
		}
	}
	f := c.specialise(fn, args)
	fn.called = true
	if c.symbolic && f != fn.main && f.calledFrom == nil {
		f.calledFrom = c.frame
	}
	if f != fn.main {
		if c.symbolic && c.reporting && slices.ContainsFunc(args, func(t types.Type) bool { return types.Contains(t, isSymbolic) }) {
			c.frame.callees = append(c.frame.callees, f)
		}
		if !f.open && !f.module.inTarget {
			c.frames = append(c.frames, f)
		}
		if (c.reporting || c.tentative) && !c.declaring && f.checked != c.round && !f.queued {
			f.caller = c.frame.caller
			if f.caller == nil {
				f.caller = &callSite{c.module, at, fn.def.Name.Text}
			}
			c.queue, f.queued = append(c.queue, f), true
		}
	}
	if fn.def.Returns != nil {
		return nil
	}
	return c.resultOf(f)
}

func (c *Checker) drainQueue() {
	for len(c.queue) > 0 {
		f := c.queue[len(c.queue)-1]
		c.queue, f.queued = c.queue[:len(c.queue)-1], false
		c.checkFrame(f)
	}
}

// blameCaller turns a mistake in a specialised body into one of the call that led there.
func (c *Checker) blameCaller(found mistake) *mistake {
	site := c.frame.caller
	if site.node == nil || found.fallback == diag.PossibleNone || found.Code != diag.BadOperands && found.Code != diag.UnknownAttribute ||
		slices.ContainsFunc(c.module.mistakes, func(m mistake) bool { return m.Span == found.Span }) {
		return nil
	}
	f := c.frame
	for f.args == nil && f.function.outer.function != nil {
		f = f.function.outer
	}
	line, column := found.File.Position(found.Span.Start)
	blamed := mistake{diag.New(site.module.File, site.node.Range(), diag.TypeMismatch,
		"the body of `%s` does not accept these arguments", site.callee), diag.LeftToRunTime}
	blamed.Notes = []string{fmt.Sprintf("%s:%d:%d: %s", found.File.Path, line, column, found.Message), "in " + f.describe()}
	if !slices.ContainsFunc(site.module.mistakes, func(m mistake) bool { return m.Span == blamed.Span }) {
		site.module.mistakes = append(site.module.mistakes, blamed)
	}
	return nil
}

// describe writes a function's name with the argument types that the frame is for.
func (f *frame) describe() string {
	var parts []string
	for i, param := range f.function.def.Params {
		if f.args != nil && f.args[i] != nil {
			parts = append(parts, param.Name.Text+": "+types.Format(f.args[i]))
		} else {
			parts = append(parts, param.Name.Text)
		}
	}
	return "`" + f.function.def.Name.Text + "(" + strings.Join(parts, ", ") + ")`"
}

// resultOf infers what a call of a frame's function gives.
func (c *Checker) resultOf(f *frame) types.Type {
	c.prepare(f)
	if t := c.known(&f.result); t != nil {
		if f.result.state == active && c.isTraced(f) && !types.Equal(f.traced, t) {
			if f.traced = t; t == types.Never {
				c.trace("  %s: deferred, since its result depends on itself", f.describe())
			} else {
				c.trace("  %s: tried again with %s, which the other paths return", f.describe(), t)
			}
		}
		return t
	}
	defer c.leave(c.enter(f, f.graph.Scope))
	t := c.solve(&f.result, func() types.Type {
		if f.function.info.Has(types.TrivialBody) && f.function.owner != nil {
			return c.wrapResult(f.function.def, types.Pending)
		}
		return c.wrapResult(f.function.def, c.returnedType())
	})
	if c.isTraced(f) && f.result.state == final {
		c.trace("  %s: resolved to %s", f.describe(), t)
	}
	return t
}

// isTraced leaves out the frames that stand for no call.
func (c *Checker) isTraced(f *frame) bool {
	return c.config.Trace != nil && f.module.inTarget && (f.args != nil || !slices.Contains(c.signatureOf(f.function).inside, nil))
}

// returnedType joins what the current frame returns, and makes a generator of it if it yields.
func (c *Checker) returnedType() types.Type {
	graph := c.frame.graph
	returned := types.Joiner{Loose: true}
	for _, key := range graph.Results {
		if c.reach(graph.Bindings[key].Gate, 0) == reachable {
			if t := c.from(key); !isKnown(t, "types.NotImplementedType") {
				returned.Add(types.Widen(t))
			}
		}
	}
	result := c.simplify(returned.Type())
	if result == types.Never && !c.isGuessing() && !c.alwaysRaises(c.frame.function) {
		result = types.Pending
	}
	if !graph.Scope.Yields {
		return result
	}
	yielded := types.Joiner{Loose: true}
	for _, key := range graph.Yields {
		yielded.Add(types.Widen(c.from(key)))
	}
	if c.frame.function.def.Async {
		return c.abc("AsyncGenerator", yielded.Type(), types.Any)
	}
	return c.abc("Generator", yielded.Type(), types.Any, result)
}

// alwaysRaises reports whether a plain function without a return annotation has no way to return.
func (c *Checker) alwaysRaises(fn *function) bool {
	if fn.def.Returns != nil || fn.owner != nil || fn.def.Async || !c.infers() {
		return false
	}
	c.prepare(fn.main)
	return len(fn.main.graph.Results) == 0 && !fn.main.graph.Scope.Yields
}

// parameterStep returns the type of a parameter inside its function.
func (c *Checker) parameterStep(b *binding.Binding) types.Type {
	param, fn := b.Node.(*syntax.Param), c.frame.function
	t := c.signatureOf(fn).inside[b.Index]
	if t == nil {
		t = types.Unknown
		if c.infers() {
			t = types.Pending
		}
		if c.frame.args != nil && c.frame.args[b.Index] != nil {
			t = c.frame.args[b.Index]
		}
		switch param.Kind {
		case syntax.VarPositional:
			t = types.TupleOf(t)
		case syntax.VarKeyword:
			t = c.builtin(dictClass, c.builtin(strClass), t)
		}
	}
	c.record(param.Name, t)
	return t
}

// checkEvidence reports the parameters of which nothing tells the type.
func (c *Checker) checkEvidence(fn *function) {
	m, name := fn.main.module, fn.def.Name.Text
	isDunder := strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
	isPublic := !m.IsMain && fn.outer.function == nil && !strings.HasPrefix(name, "_")
	if fn.called || isPublic || m.Library || len(fn.def.Decorators) > 0 || fn.owner != nil && (isDunder || fn.info.Has(types.TrivialBody)) ||
		fn.owner == nil && isMentioned(m, fn.def.Name) || fn.owner != nil && c.inheritedMember(fn.owner.Class, name) != nil {
		return
	}
	defer c.leave(c.enter(fn.main, fn.scope))
	c.reporting = true
	for i, param := range fn.def.Params {
		if c.signatureOf(fn).inside[i] == nil && param.Default == nil && !isMentioned(m, param.Name) &&
			param.Kind != syntax.VarPositional && param.Kind != syntax.VarKeyword {
			c.errorf(param, diag.ImplicitAny, "nothing tells the type of `%s`: no call passes it, and the body does not use it", param.Name.Text).
				help("annotate it, as in `%s: object`", param.Name.Text)
		}
	}
}

func isMentioned(m *Module, name *syntax.Name) bool {
	symbol := m.Scopes.SymbolOf(name)
	return symbol == nil || symbol.Evaluated
}
