// Package binding removes control flow. It gives each definition, join and narrowing a key whose
// binding says how to compute a type, and tells for each use of a variable which key reaches it.
//
// It knows no types. Where reachability depends on one, as after a call that may never return,
// it leaves a gate for the checker to decide. Class bodies, lambdas and comprehensions belong to
// the graph around them; a def has a graph of its own, made on demand.
package binding

import (
	"sync"

	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

// Key is the index of a Binding in its Graph.
type Key int32

// The keys that every graph has.
const (
	Declared Key = iota // flow says nothing: the variable has its declared or overall type
	Unbound
)

// Kind says how a binding's type is computed. From names the key that it starts from.
type Kind uint8

// The kinds of binding. Those from Value on are steps: they run, in order, and may be mistaken.
const (
	Placeholder  Kind = iota
	Join              // one of Graph.Inputs
	Loop              // a Join whose first input enters the loop
	Exhausted         // the Loop that is its first input, once it has run out; the other inputs end a turn
	Inherit           // global Index of the def's Effects, as its caller left it
	AfterCall         // global Index of the callee's Effects, once the call Node has returned
	Narrow            // Subject, given that the test or pattern Node came out as Positive says
	MatchOutcome      // From, given that the pattern Node matched or not
	MatchPart         // the part of From that sub-pattern Index of Node is matched against
	LambdaParam       // set by whatever evaluates the lambda
	Region            // the keys before Index belong to a lambda or comprehension

	Value     // the expression Node; Subject is the target that it is assigned to, or nil
	Iterate   // an item of From
	Enter     // what a with statement gets from From
	Unpack    // From, as a tuple with an element for each part of the target Node
	Element   // element Index of From
	Augment   // the result of the augmented assignment Node
	Assign    // From, once stored in the target Node
	Declare   // the annotation of the AnnAssign Node
	Param     // parameter Index
	Function  // the def Node; From is what its name meant before
	Class     // the class Node
	TypeAlias // the type statement Node
	Import    // name Index of the import statement Node
	Catch     // the exception of the handler Node
	Pattern   // checks the pattern Node against From
	Statement // a return, raise or del statement
	End       // the function's end is reached
)

// Flags qualifies a binding.
type Flags uint8

// The flags of a binding.
const (
	Positive     Flags = 1 << iota
	Async              // also marks the Catch of an except*
	Inner              // a step that the expression around it runs, or a Narrow by an earlier test
	MayBeUnbound       // a Join that Unbound reaches
	Lenient            // a Join that counts as bound if any input is: loops are taken to run
	Discarded          // a Value that is a statement
	Tested             // a Value that is a condition
)

// Binding says how to compute one type.
type Binding struct {
	Node    syntax.Node
	Subject syntax.Expr
	Scope   *scope.Scope
	From    Key
	Index   int32
	Gate    Gate // what must hold to get here; for a Join, what holds for all inputs
	Kind    Kind
	Flags   Flags
}

// Is reports whether the binding has any of the flags.
func (b *Binding) Is(flags Flags) bool { return b.Flags&flags != 0 }

// Input is one way into a Join.
type Input struct {
	Key  Key
	Gate Gate
}

// Gate is the index of a Condition. A later gate has a higher index, and gate 0 is always open.
type Gate int32

// ConditionKind says what a Condition asks.
type ConditionKind uint8

// The kinds of condition.
const (
	Returns  ConditionKind = iota // the call at Key can return
	Possible                      // the narrowing at Key leaves some type
	Swallows                      // the context manager at Key can swallow an exception
	Either                        // Left or Right is open, as far back as Previous
)

// Condition must hold, with all before it, for a place to be reached.
type Condition struct {
	Kind                  ConditionKind
	Key                   Key
	Previous, Left, Right Gate
}

// Graph is the bindings of a module's top level, or of one def.
type Graph struct {
	Scope      *scope.Scope
	Bindings   []Binding
	Conditions []Condition
	Results    []Key // its return statements and its End
	Yields     []Key // a Value for each yield

	inputs   []Input
	refs     []ref
	foreign  map[*scope.Symbol]refID
	captures map[*syntax.FunctionDef]flow
	globals  map[syntax.Node][]Key
}

// Inputs returns the ways into a Join or a Loop.
func (g *Graph) Inputs(b *Binding) []Input { return g.inputs[b.From : int32(b.From)+b.Index] }

func (g *Graph) refOf(symbol *scope.Symbol) refID {
	if symbol.Scope == g.Scope {
		return refID(symbol.Index) + 1
	}
	return g.foreign[symbol]
}

// Definitions returns the keys of this graph that bind or declare a variable, in order.
func (g *Graph) Definitions(symbol *scope.Symbol) []Key { return g.refs[g.refOf(symbol)].definitions }

// Captured returns the key that a variable is sure to have whenever the nested def runs.
func (g *Graph) Captured(def *syntax.FunctionDef, symbol *scope.Symbol) Key {
	id := g.refOf(symbol)
	if id == noRef || !isSettledAt(symbol, def.Start) {
		return Declared
	}
	if key := g.captures[def].get(id); key != Unbound {
		return key
	}
	return Declared
}

// isSettledAt reports whether nothing after offset binds a variable.
func isSettledAt(symbol *scope.Symbol, offset int32) bool {
	count := len(symbol.Bindings)
	return !symbol.BoundRemotely && count > 0 && symbol.Bindings[count-1].Range().Start < offset
}

// Module is the exports and bindings of a module. Concurrent checks may share it.
type Module struct {
	Tree   *syntax.Module
	Scopes *scope.Info
	Top    *Graph
	Exports
	Platform string // see Bind

	uses   []Key // by syntax.ID
	mutex  sync.Mutex
	graphs map[*syntax.FunctionDef]*Graph

	followed []*scope.Symbol
	effects  map[*syntax.FunctionDef]*Effects
}

// Bind binds a module's top level. If platform is not empty, it is the value of sys.platform and
// the branches for other platforms are left out.
func Bind(tree *syntax.Module, scopes *scope.Info, platform string) *Module {
	m := &Module{Tree: tree, Scopes: scopes, Platform: platform, uses: make([]Key, tree.IDCount)}
	m.graphs = map[*syntax.FunctionDef]*Graph{}
	m.followGlobals()
	b := newBinder(m, scopes.Module)
	b.block(tree.Body)
	m.Top = b.Graph
	m.collectExports()
	return m
}

// Graph returns the bindings of a def's body.
func (m *Module) Graph(def *syntax.FunctionDef) *Graph {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	graph := m.graphs[def]
	if graph == nil {
		b := newBinder(m, m.Scopes.ScopeOf(def))
		b.function(def)
		graph = b.Graph
		m.graphs[def] = graph
	}
	return graph
}

// Release frees a def's graph. Graph would make the same one again.
func (m *Module) Release(def *syntax.FunctionDef) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	delete(m.graphs, def)
}

// KeyOf returns the key that reaches a name, attribute or subscript that is read; the key that
// assigns one that is written; a lambda's or comprehension's Region; or a walrus's Value.
func (m *Module) KeyOf(e syntax.Expr) Key { return m.uses[e.NodeID()] }
