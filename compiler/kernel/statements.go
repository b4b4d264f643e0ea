package kernel

import (
	"slices"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

// loop is where continue and break go. The outermost has no break.
type loop struct{ next, after *ir.Block }

// call is a helper whose body is being inlined.
type call struct {
	def    *syntax.FunctionDef
	result *variable
	after  *ir.Block
}

// reduction is a variable that the loop only adds to, or only multiplies.
type reduction struct {
	number     int
	multiplies bool
	code       byte
	partial    *variable // nil where each term is handed over, so that the order stays
}

// findAssigned returns a name for each variable that a loop assigns, and finds the reductions among them.
func (c *compiler) findAssigned(s *syntax.For) (names []*syntax.Name) {
	c.assigned, c.reductions = map[*scope.Symbol]bool{}, map[*scope.Symbol]*reduction{}
	updates, otherUse := map[*syntax.Name]bool{}, map[*scope.Symbol]bool{}
	multiplies := map[*scope.Symbol][]bool{}
	visit := func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.AugAssign:
			if name, ok := node.Target.(*syntax.Name); ok && node.Op <= syntax.Mult {
				symbol := c.Scopes.SymbolOf(name)
				updates[name], multiplies[symbol] = true, append(multiplies[symbol], node.Op == syntax.Mult)
			}
		case *syntax.Name:
			symbol := c.Scopes.SymbolOf(node)
			otherUse[symbol] = otherUse[symbol] || !updates[node]
			if (node.Ctx != syntax.Load || updates[node]) && !c.assigned[symbol] {
				c.assigned[symbol], names = true, append(names, node)
			}
		}
		return true
	}
	syntax.Inspect(s.Target, visit)
	for _, statement := range s.Body {
		syntax.Inspect(statement, visit)
	}
	for i, name := range names {
		symbol := c.Scopes.SymbolOf(name)
		if how := slices.Compact(multiplies[symbol]); !otherUse[symbol] && len(how) == 1 {
			c.reductions[symbol] = &reduction{number: i, multiplies: how[0]}
		}
	}
	return names
}

func (c *compiler) outerLoop(s *syntax.For) {
	part := func(name string) *ir.Value { return c.native("chunk_"+name, ir.RawInt, c.chunk) }
	first, step := part("first"), part("step")
	c.index = first
	c.count(first, step, part("count"), nil, func(i *ir.Value) {
		c.assign(s.Target, value{kind: intKind, raw: i, place: placeOf(c.index)})
		c.statements(s.Body)
	})
}

// count lowers a loop over an arithmetic sequence.
func (c *compiler) count(first, step, count *ir.Value, after *ir.Block, body func(*ir.Value)) {
	done, exhausted := c.Func.NewSlot(), c.Func.NewBlock()
	c.Store(done, c.Raw(0))
	c.repeat(after, func() {
		round := c.load(done, ir.RawInt)
		c.Require(c.native("less", ir.RawBool, round, count), exhausted, ir.Either)
		c.Store(done, c.native("add", ir.RawInt, round, c.Raw(1)))
		body(c.native("add", ir.RawInt, first, c.native("mul", ir.RawInt, round, step)))
	})
	c.Block = exhausted
}

func (c *compiler) repeat(after *ir.Block, body func()) {
	head, next := c.Func.NewBlock(), c.Func.NewBlock()
	c.Enter(head)
	c.isNested = c.isNested || after != nil
	c.loops = append(c.loops, loop{next, after})
	body()
	c.loops = c.loops[:len(c.loops)-1]
	c.Enter(next)
	c.guard("goes_on", c.chunk)
	c.Goto(head)
}

func (c *compiler) statements(list []syntax.Stmt) {
	for _, s := range list {
		if c.statement(s); c.Func.ValueCount() > maxValues {
			refuse(s, "the loop is too large")
		}
	}
}

func (c *compiler) statement(s syntax.Stmt) {
	switch s := s.(type) {
	case *syntax.Assign:
		c.assignment(s)
	case *syntax.AnnAssign:
		if s.Value != nil {
			c.assign(s.Target, c.expr(s.Value))
		}
	case *syntax.AugAssign:
		c.update(s)
	case *syntax.If:
		yes, no, after := c.Func.NewBlock(), c.Func.NewBlock(), c.Func.NewBlock()
		c.branch(s.Test, yes, no)
		c.Block = yes
		c.statements(s.Body)
		c.Goto(after)
		c.Block = no
		c.statements(s.Else)
		c.Enter(after)
	case *syntax.While:
		exhausted, after := c.Func.NewBlock(), c.Func.NewBlock()
		c.repeat(after, func() {
			c.require(s.Test, exhausted)
			c.statements(s.Body)
		})
		c.Block = exhausted
		c.statements(s.Else)
		c.Enter(after)
	case *syntax.For:
		c.forStatement(s)
	case *syntax.Assert:
		c.require(s.Test, c.fails)
	case *syntax.Raise: // the ordinary loop will
		c.Goto(c.fails)
	case *syntax.ExprStmt:
		if _, isDocstring := s.Value.(*syntax.StrLit); !isDocstring {
			c.expr(s.Value)
		}
	case *syntax.Continue:
		c.Goto(c.loops[len(c.loops)-1].next)
	case *syntax.Break:
		if len(c.loops) == 1 {
			refuse(s, "`break` ends the other iterations")
		}
		c.Goto(c.loops[len(c.loops)-1].after)
	case *syntax.Return:
		c.returnStatement(s)
	case *syntax.Pass:
	default:
		refuse(s, "this statement needs objects")
	}
}

func (c *compiler) forStatement(s *syntax.For) {
	after := c.Func.NewBlock()
	if call, ok := s.Iter.(*syntax.Call); ok && IsRange(c.QualifiedName(call.Func)) {
		bounds := c.arguments(call, 1, 3)
		start, stop, step := c.integer(0), c.asInt(call, bounds[min(1, len(bounds)-1)]), c.integer(1)
		if len(bounds) > 1 {
			start = c.asInt(call, bounds[0])
		}
		if len(bounds) > 2 {
			step = c.asInt(call, bounds[2])
		}
		c.guard("range_fits", start.raw, stop.raw, step.raw)
		c.count(start.raw, step.raw, c.native("range_count", ir.RawInt, start.raw, stop.raw, step.raw), after, func(i *ir.Value) {
			c.assign(s.Target, value{kind: intKind, raw: i, place: start.place.plus(anywhere)})
			c.statements(s.Body)
		})
	} else {
		items := c.expr(s.Iter)
		c.count(c.Raw(0), c.Raw(1), c.lengthOf(s.Iter, items), after, func(i *ir.Value) {
			c.assign(s.Target, c.loadItem(c.locate(s.Iter, items, value{kind: intKind, raw: i, place: anywhere})))
			c.statements(s.Body)
		})
	}
	c.statements(s.Else)
	c.Enter(after)
}

// IsRange reports whether a qualified name is one of the ways to write range.
func IsRange(name string) bool { return name == "builtins.range" || name == "ppy.parallel.range" }

func (c *compiler) assignment(s *syntax.Assign) {
	targets, unpacks := s.Targets[0].(*syntax.Tuple)
	sources, isDisplay := s.Value.(*syntax.Tuple)
	if unpacks && isDisplay && len(s.Targets) == 1 && len(targets.Elts) == len(sources.Elts) {
		for i, v := range c.exprs(sources.Elts) {
			c.assign(targets.Elts[i], v)
		}
		return
	}
	v := c.expr(s.Value)
	for _, target := range s.Targets {
		c.assign(target, v)
	}
}

func (c *compiler) assign(target syntax.Expr, v value) {
	switch target := target.(type) {
	case *syntax.Name:
		symbol := c.Scopes.SymbolOf(target)
		if c.variables[symbol] == nil {
			c.variables[symbol] = c.newVariable()
		}
		c.set(target, c.variables[symbol], v)
	case *syntax.Subscript:
		c.storeItem(c.locate(target, c.expr(target.Value), c.expr(target.Index)), v)
	default:
		refuse(target, "only variables and items can be assigned")
	}
}

func (c *compiler) newVariable() *variable {
	return &variable{slot: c.Func.NewSlot(), dataSlot: c.Func.NewSlot(), lengthSlot: c.Func.NewSlot(), flag: c.Func.NewSlot()}
}

func (c *compiler) set(at syntax.Node, to *variable, v value) {
	if v.kind == noneKind {
		refuse(at, "this has no value")
	}
	if to.kind != noneKind && (to.kind != v.kind || to.buffer != v.buffer) {
		refuse(at, "this has values of two types, or from two buffers")
	}
	if to.value = v; v.raw != nil {
		c.Store(to.slot, v.raw)
	}
	if v.kind == rowKind {
		c.Store(to.dataSlot, v.data)
		c.Store(to.lengthSlot, v.length)
	}
	c.Store(to.flag, c.truth(true))
}

// get gives up if the value is one that another chunk assigned, or none.
func (c *compiler) get(from *variable) value {
	c.expect(c.load(from.flag, ir.RawBool))
	v := from.value
	if v.raw != nil {
		v.raw = c.load(from.slot, v.kind.rep())
	}
	if v.kind == rowKind {
		v.data, v.length = c.load(from.dataSlot, ir.RawInt), c.load(from.lengthSlot, ir.RawInt)
	}
	return v
}

func (c *compiler) update(s *syntax.AugAssign) {
	switch target := s.Target.(type) {
	case *syntax.Subscript:
		it := c.locate(target, c.expr(target.Value), c.expr(target.Index))
		old := c.loadItem(it)
		c.storeItem(it, c.binary(s, s.Op, old, c.expr(s.Value)))
	case *syntax.Name:
		if r := c.reductions[c.Scopes.SymbolOf(target)]; r != nil {
			c.reduce(s, r, c.expr(s.Value))
			return
		}
		old := c.name(target)
		c.assign(target, c.binary(s, s.Op, old, c.expr(s.Value)))
	default:
		c.assign(target, value{})
	}
}

func (c *compiler) reduce(s *syntax.AugAssign, r *reduction, term value) {
	if term.kind != floatKind {
		term = c.asInt(s.Value, term)
	}
	// The runtime's letters, for a sum and for a product.
	codes, operator, neutral := "+*", syntax.Add, c.integer(0)
	if term.kind == floatKind {
		codes, neutral = "sm", c.asFloat(s, neutral)
	}
	code := codes[0]
	if r.multiplies {
		code, operator, neutral = codes[1], syntax.Mult, c.integer(1)
	}
	if r.code != 0 && r.code != code {
		refuse(s, "both ints and floats go into this variable")
	}
	if r.code = code; s.Op == syntax.Sub {
		term = c.negate(s, term)
	}
	if term.kind == floatKind && (r.multiplies || !c.Reorders) {
		c.guard("add_term", c.chunk, c.Raw(int64(r.number)), term.raw)
		return
	}
	if r.partial == nil {
		r.partial = c.newVariable()
		if term.kind == intKind {
			c.entry.Append(c.Func.NewStore(r.partial.slot, neutral.raw))
		}
	}
	sum := value{kind: term.kind, raw: c.load(r.partial.slot, term.kind.rep())}
	c.set(s, r.partial, c.binary(s, operator, sum, term))
}

// inline lowers a call of one of the module's own functions.
func (c *compiler) inline(e *syntax.Call, def *syntax.FunctionDef) value {
	own := c.Scopes.ScopeOf(def)
	isPlain := !slices.ContainsFunc(def.Params, func(param *syntax.Param) bool { return param.Kind > syntax.PositionalOrKeyword })
	if !isPlain || def.Async || own.Yields || slices.ContainsFunc(c.calls, func(open *call) bool { return open.def == def }) {
		refuse(e, "`%s` is recursive, or is no plain function", def.Name.Text)
	}
	args := c.arguments(e, len(def.Params), len(def.Params))
	for _, symbol := range own.Symbols {
		c.variables[symbol] = c.newVariable()
		c.Store(c.variables[symbol].flag, c.truth(false))
	}
	for i, param := range def.Params {
		c.assign(param.Name, args[i])
	}
	open := &call{def, c.newVariable(), c.Func.NewBlock()}
	c.Store(open.result.flag, c.truth(false))
	c.calls = append(c.calls, open)
	c.statements(def.Body)
	c.calls = c.calls[:len(c.calls)-1]
	if c.Enter(open.after); open.result.kind == noneKind {
		return value{}
	}
	return c.get(open.result)
}

func (c *compiler) returnStatement(s *syntax.Return) {
	if len(c.calls) == 0 {
		refuse(s, "`return` ends the other iterations")
	}
	open := c.calls[len(c.calls)-1]
	if s.Value != nil {
		c.set(s.Value, open.result, c.expr(s.Value))
	}
	c.Goto(open.after)
}
