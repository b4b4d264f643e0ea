package check

import (
	"slices"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// frame holds the answers for one graph: a module's top level, a function, or a function as it
// is for one list of argument types.
type frame struct {
	module   *Module
	function *function // nil at the top level
	graph    *binding.Graph

	args []types.Type // for the parameters without annotations; nil in a function's main frame
	// forCalls says that its mistakes are those of its callers, which round called has noted.
	forCalls bool
	callers  []callSite
	called   int

	functions map[*syntax.FunctionDef]*function
	cells     map[cellKey]*types.Cell
	closures  map[*syntax.Lambda]*types.Function
	used      int // the last round that called it
	queued    bool
	checked   int // the last round that ran its steps

	// The rest is forgotten between rounds.
	open      bool
	answers   []slot
	gates     []gateAnswer
	variables []*variable // of the graph's own scope
	foreign   map[*scope.Symbol]*variable
	result    slot
	entered   map[*syntax.Call]*frame // see noteEntered
	traced    types.Type              // the last guess of result that a trace has shown

	// With symbolic arguments: what its body needs of them, and the frames that it passes them to.
	constraints []*types.Operation
	callees     []*frame
	calledFrom  *frame
	recursion   types.Type // see settleRecursion
}

// prepare makes the frame ready for answers.
func (c *Checker) prepare(f *frame) {
	if f.open {
		return
	}
	if f.graph == nil {
		f.graph = f.module.Graph(f.function.def)
	}
	f.open, f.answers = true, make([]slot, len(f.graph.Bindings))
	f.gates, f.variables = make([]gateAnswer, len(f.graph.Conditions)), make([]*variable, len(f.graph.Scope.Symbols))
	if f.module.inTarget && c.infers() {
		c.frames = append(c.frames, f)
	}
}

func (f *frame) forget() {
	f.open, f.answers, f.gates, f.variables, f.foreign, f.result, f.traced = false, nil, nil, nil, nil, slot{}, nil
}

// frameOf returns the frame, around the current one, whose graph has a scope.
func (c *Checker) frameOf(inner *scope.Scope) *frame {
	for inner.Kind != scope.Module {
		if _, isDef := inner.Node.(*syntax.FunctionDef); isDef && inner.Kind == scope.Function {
			break
		}
		inner = inner.Parent
	}
	f := c.frame
	for f.function != nil && inner.Node != syntax.Node(f.function.def) {
		f = f.function.outer
	}
	c.prepare(f)
	return f
}

// mainFrame returns the frame for the same graph that no call has specialised.
func (c *Checker) mainFrame(f *frame) *frame {
	if f.function == nil {
		return f
	}
	return c.functionOf(c.mainFrame(f.function.outer), f.function.def, f.function.scope).main
}

// unnarrowed answers a key at which flow says nothing, and unbound one that has no value.
var (
	unnarrowed types.Type = &types.Cell{}
	unbound               = types.Never
)

// answer returns the type at a key of a frame.
func (c *Checker) answer(f *frame, key binding.Key) types.Type {
	switch key {
	case binding.Declared:
		return unnarrowed
	case binding.Unbound:
		return unbound
	}
	c.prepare(f)
	at := &f.answers[key]
	if answer := c.known(at); answer != nil {
		return answer
	}
	b := &f.graph.Bindings[key]
	outer := c.enter(f, b.Scope)
	answer := c.solve(at, func() types.Type { return c.compute(key, b) })
	c.leave(outer)
	return answer
}

// from returns the type at a key of the current frame.
func (c *Checker) from(key binding.Key) types.Type { return c.answer(c.frame, key) }

// run computes a step of the current frame, even if it has an answer, so as to report on it.
func (c *Checker) run(key binding.Key) types.Type {
	if !c.reporting || c.declaring {
		return c.from(key)
	}
	b := &c.frame.graph.Bindings[key]
	outerScope, outerGate := c.scope, c.gate
	c.scope, c.gate = b.Scope, b.Gate
	answer := c.compute(key, b)
	c.scope, c.gate = outerScope, outerGate
	c.frame.answers[key] = slot{answer: answer, state: final}
	return answer
}

// runSteps runs the steps among the keys from first up to end.
func (c *Checker) runSteps(first, end binding.Key, each func()) {
	bindings := c.frame.graph.Bindings
	for key := first; key < end; key++ {
		b := &bindings[key]
		switch {
		case b.Kind == binding.Region:
			key = binding.Key(b.Index) - 1
		case b.Kind >= binding.Value && !b.Is(binding.Inner) && c.canRun(b.Gate):
			c.run(key)
			if each != nil {
				each()
			}
		}
	}
}

// checkFrame reports on every step of a frame, and then on the functions that it defines.
func (c *Checker) checkFrame(f *frame) {
	if f.checked == c.round || c.isInterrupted() {
		return
	}
	f.checked, f.constraints, f.callees = c.round, nil, nil
	c.prepare(f)
	outer := c.enter(f, f.graph.Scope)
	c.reporting = true
	firstInner := len(c.defined)
	c.runSteps(binding.Unbound+1, binding.Key(len(f.graph.Bindings)), c.commitWrites)
	c.leave(outer)
	if f.function == nil {
		c.drainQueue()
	}
	for _, inner := range slices.Clone(c.defined[firstInner:]) {
		// A function under no_type_check is run only for its facts, and has nobody to blame.
		if inner.main.forCalls = f.forCalls || inner.unchecked; f.forCalls && !inner.unchecked {
			c.noteCaller(inner.main, callSite{f, inner.def})
		}
		c.checkFrame(inner.main)
	}
	c.defined = c.defined[:firstInner]
	// No later step is likely to ask for the answers of a function whose result is declared.
	if f.function != nil && (!c.infers() || f.function.def.Returns != nil && f.function.owner == nil && f.functions == nil && c.effectsOf(f.function) == nil && !c.symbolic) {
		f.forget()
		f.graph = nil
		f.module.Release(f.function.def)
	}
}

// compute works out the type at a key of the current frame.
func (c *Checker) compute(key binding.Key, b *binding.Binding) types.Type {
	switch b.Kind {
	case binding.Join, binding.Loop:
		return c.join(key, b)
	case binding.Narrow:
		return c.narrowKey(b)
	case binding.MatchOutcome:
		return c.narrowByPattern(c.from(b.From), b.Node.(syntax.Pattern), b.Is(binding.Positive))
	case binding.MatchPart:
		return c.surface(c.patternPart(c.from(b.From), b.Node.(syntax.Pattern), int(b.Index)))
	case binding.Inherit:
		return c.inheritedGlobal(b)
	case binding.AfterCall:
		return c.globalAfterCall(b)
	case binding.Exhausted:
		return c.from(c.frame.graph.Inputs(b)[0].Key)
	case binding.Value:
		return c.valueStep(b)
	case binding.Iterate:
		return c.iterate(b.Node, c.from(b.From), b.Is(binding.Async))
	case binding.Enter:
		return c.enterContext(b)
	case binding.Unpack:
		return c.unpack(b.Node.(syntax.Expr), c.from(b.From))
	case binding.Element:
		if parts, ok := c.from(b.From).(*types.Tuple); ok {
			return c.surface(parts.Elems[b.Index])
		}
		return c.from(b.From)
	case binding.Augment:
		return c.augment(b.Node.(*syntax.AugAssign))
	case binding.Assign:
		return c.assignStep(key, b)
	case binding.Param:
		return c.parameterStep(b)
	case binding.Function:
		return c.functionStep(key, b)
	case binding.Class:
		return c.classStep(b.Node.(*syntax.ClassDef))
	case binding.TypeAlias:
		return c.aliasStep(b.Node.(*syntax.TypeAlias))
	case binding.Import:
		return c.importStep(b)
	case binding.Catch:
		return c.caught(b.Node.(*syntax.ExceptHandler), b.Is(binding.Async))
	case binding.Declare:
		c.declarationStep(key, b.Node.(*syntax.AnnAssign))
	case binding.Pattern:
		c.checkPattern(b.Node.(syntax.Pattern))
	case binding.Statement:
		return c.statementStep(b.Node)
	case binding.End:
		c.endStep(b)
		return types.None
	}
	return types.Unknown
}

// join returns the union of the inputs that can be reached.
func (c *Checker) join(key binding.Key, b *binding.Binding) types.Type {
	inputs := c.frame.graph.Inputs(b)
	if at := &c.frame.answers[key]; b.Kind == binding.Loop && len(inputs) > 1 {
		// Starting from what enters the loop settles most loops at the first attempt.
		if entry := c.from(inputs[0].Key); at.answer == nil && entry != unnarrowed {
			at.answer = types.Widen(entry)
		}
	}
	var likely, unlikely types.Joiner
	anyLikely := false
	for _, input := range inputs {
		reach := c.reach(input.Gate, b.Gate)
		if reach == unreachable {
			continue
		}
		t := c.from(input.Key)
		if b.Kind == binding.Loop && len(inputs) > 1 {
			t = types.Widen(t)
		}
		switch {
		case t == unnarrowed && reach == reachable:
			return t
		case t == unnarrowed:
		case reach == reachable:
			anyLikely = anyLikely || t != types.Never
			likely.Add(t)
			likely.Loose = likely.Loose || types.IsGradual(t) // the rest may be mere narrowings of it
		default:
			unlikely.Add(t)
		}
	}
	if anyLikely {
		// Without annotations, a variable that starts as None is taken to be set by the time it is used.
		if fn := c.frame.function; b.Kind == binding.Loop && fn != nil && fn.info.Has(types.InferredResult) && c.from(inputs[0].Key) == types.None {
			likely.Loose = true
		}
		return c.simplify(likely.Type())
	}
	return unlikely.Type()
}
