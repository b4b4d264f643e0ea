package binding

import (
	"slices"

	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

// refID numbers what flow is tracked for: a variable, or an attribute or item of another ref.
type refID int32

const noRef refID = 0

type ref struct {
	definitions []Key
	parts       []refID // the refs that mean something else once this one is assigned
}

// part names an attribute, or an item at a constant or at a variable.
type part struct {
	whole, variable refID
	text            string
	number          int64
	kind            byte
}

const chunkSize = 16

type chunk [chunkSize]Key

// flow is the key of each ref at one place. It is a value: copies share chunks, and a write
// copies what it touches unless the binder knows that nothing else has seen it.
type flow struct {
	chunks []*chunk
	gate   Gate
	live   bool
}

func (f flow) get(id refID) Key {
	if i := int(id) / chunkSize; i < len(f.chunks) && f.chunks[i] != nil {
		return f.chunks[i][id%chunkSize]
	}
	return Declared
}

func (f flow) chunk(i int) *chunk {
	if i < len(f.chunks) {
		return f.chunks[i]
	}
	return nil
}

// binder builds one Graph.
type binder struct {
	*Graph
	module  *Module
	scope   *scope.Scope
	flow    flow
	owned   *chunk // a chunk that only flow holds, if flow.chunks is unshared too
	shared  bool   // a copy of flow holds flow.chunks
	parts   map[part]refID
	loops   []*loop
	tries   []*protection
	lambdas []*syntax.Lambda
	sites   []bindingSite
	effects *Effects // of the def that is being bound, or nil
}

func newBinder(m *Module, own *scope.Scope) *binder {
	b := &binder{module: m, scope: own, flow: flow{live: true}}
	b.Graph = &Graph{Scope: own, refs: make([]ref, len(own.Symbols)+1, len(own.Symbols)+8)}
	b.Bindings = make([]Binding, Unbound+1, 4+2*len(own.Symbols))
	b.Conditions = make([]Condition, 1, 4)
	b.enterScope(own)
	return b
}

// enterScope makes inner the current scope, with all its variables unbound.
func (b *binder) enterScope(inner *scope.Scope) {
	b.scope = inner
	for _, symbol := range inner.Symbols {
		b.set(b.variable(symbol), Unbound)
	}
}

// save returns the current flow, for a later restore or merge.
func (b *binder) save() flow {
	b.shared = true
	return b.flow
}

func (b *binder) restore(f flow) { b.flow, b.shared = f, true }

func (b *binder) set(id refID, key Key) {
	if b.flow.get(id) == key {
		return
	}
	if b.shared {
		b.flow.chunks, b.owned, b.shared = slices.Clone(b.flow.chunks), nil, false
	}
	i := int(id) / chunkSize
	for len(b.flow.chunks) <= i {
		b.flow.chunks = append(b.flow.chunks, nil)
	}
	if old := b.flow.chunks[i]; old == nil || old != b.owned {
		b.owned = new(chunk)
		if old != nil {
			*b.owned = *old
		}
		b.flow.chunks[i] = b.owned
	}
	b.owned[id%chunkSize] = key
}

// rebind gives a ref a new value, and forgets what was known of its parts.
func (b *binder) rebind(id refID, key Key) {
	if b.flow.get(id) != key {
		for _, try := range b.tries {
			try.changes = append(try.changes, change{id, key})
		}
	}
	b.set(id, key)
	for _, inner := range b.refs[id].parts {
		b.rebind(inner, Declared)
	}
}

func (b *binder) newRef() refID {
	b.refs = append(b.refs, ref{})
	return refID(len(b.refs) - 1)
}

func (b *binder) variable(symbol *scope.Symbol) refID {
	id := b.refOf(symbol)
	if id == noRef {
		if b.foreign == nil {
			b.foreign = map[*scope.Symbol]refID{}
		}
		id = b.newRef()
		b.foreign[symbol] = id
	}
	return id
}

// track returns the ref that e names, making one if need be, or noRef if e names none.
func (b *binder) track(e syntax.Expr) refID {
	switch e := e.(type) {
	case *syntax.Name:
		if symbol := b.module.Scopes.SymbolOf(e); symbol != nil {
			return b.variable(symbol)
		}
	case *syntax.NamedExpr:
		return b.track(e.Target)
	case *syntax.Attribute:
		return b.trackPart(b.track(e.Value), e)
	case *syntax.Subscript:
		return b.trackPart(b.track(e.Value), e)
	}
	return noRef
}

func (b *binder) trackPart(whole refID, e syntax.Expr) refID {
	name, ok := b.partOf(whole, e)
	if !ok {
		return noRef
	}
	id := b.parts[name]
	if id == noRef {
		if b.parts == nil {
			b.parts = map[part]refID{}
		}
		id = b.newRef()
		b.parts[name] = id
		b.refs[whole].parts = append(b.refs[whole].parts, id)
		if name.variable != noRef {
			b.refs[name.variable].parts = append(b.refs[name.variable].parts, id)
		}
	}
	return id
}

func (b *binder) partOf(whole refID, e syntax.Expr) (name part, ok bool) {
	if whole == noRef {
		return name, false
	}
	name.whole = whole
	if attribute, ok := e.(*syntax.Attribute); ok {
		name.text = attribute.Attr.Text
		return name, true
	}
	switch index := e.(*syntax.Subscript).Index.(type) {
	case *syntax.StrLit:
		name.kind, name.text = 's', index.Value
	case *syntax.IntLit:
		name.kind, name.number = 'i', index.Value
	case *syntax.UnaryOp:
		number, ok := index.Operand.(*syntax.IntLit)
		if !ok || index.Op != syntax.USub {
			return name, false
		}
		name.kind, name.number = 'i', -number.Value
	case *syntax.Name, *syntax.Attribute:
		name.kind, name.variable = 'v', b.track(index)
		return name, name.variable != noRef
	default:
		return name, false
	}
	return name, true
}

func (b *binder) add(binding Binding) Key {
	binding.Scope, binding.Gate = b.scope, b.flow.gate
	b.Bindings = append(b.Bindings, binding)
	return Key(len(b.Bindings) - 1)
}

// require makes what follows depend on a condition.
func (b *binder) require(kind ConditionKind, key Key) {
	b.Conditions = append(b.Conditions, Condition{Kind: kind, Key: key, Previous: b.flow.gate})
	b.flow.gate = Gate(len(b.Conditions) - 1)
}

func (b *binder) mayBeUnbound(key Key) bool {
	return key == Unbound || b.Bindings[key].Is(MayBeUnbound)
}

func (b *binder) join(fork Gate, flags Flags, inputs []Input) Key {
	for _, input := range inputs {
		if b.mayBeUnbound(input.Key) {
			flags |= MayBeUnbound
		}
	}
	key := b.add(Binding{Kind: Join, Flags: flags, From: Key(len(b.inputs)), Index: int32(len(inputs))})
	b.Bindings[key].Gate = fork
	b.inputs = append(b.inputs, inputs...)
	return key
}

// merge continues from wherever any of the branches ends. They parted at the gate fork.
func (b *binder) merge(fork Gate, flags Flags, all ...flow) {
	branches := make([]flow, 0, 4)
	width := 0
	for _, branch := range all {
		if branch.live {
			branches = append(branches, branch)
			width = max(width, len(branch.chunks))
		}
	}
	if len(branches) == 0 {
		b.flow.live = false
		return
	}
	b.restore(branches[0])
	if len(branches) == 1 {
		return
	}
	for i := range width {
		if slices.ContainsFunc(branches[1:], func(f flow) bool { return f.chunk(i) != branches[0].chunk(i) }) {
			b.mergeChunk(i, fork, flags, branches)
		}
	}
	for _, branch := range branches[1:] {
		if b.flow.gate <= fork || branch.gate <= fork {
			b.flow.gate = fork
			break
		}
		b.Conditions = append(b.Conditions, Condition{Kind: Either, Previous: fork, Left: b.flow.gate, Right: branch.gate})
		b.flow.gate = Gate(len(b.Conditions) - 1)
	}
}

func (b *binder) mergeChunk(i int, fork Gate, flags Flags, branches []flow) {
	inputs := make([]Input, 0, 4)
	for id := refID(i * chunkSize); id < refID(min((i+1)*chunkSize, len(b.refs))); id++ {
		first := branches[0].get(id)
		if !slices.ContainsFunc(branches[1:], func(f flow) bool { return f.get(id) != first }) {
			continue
		}
		inputs = inputs[:0]
		for _, branch := range branches {
			inputs = append(inputs, Input{branch.get(id), branch.gate})
		}
		if slices.ContainsFunc(inputs, func(in Input) bool { return in.Key == Declared && in.Gate <= fork }) {
			b.set(id, Declared)
		} else {
			b.set(id, b.join(fork, flags, inputs))
		}
	}
}
