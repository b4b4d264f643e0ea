package binding

import (
	"slices"
	"strconv"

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

// part names an attribute, or an item at an index that is made of constants and other refs.
type part struct {
	whole refID
	text  string
	item  bool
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
	name, uses, ok := b.partOf(whole, e)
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
		for _, used := range uses {
			b.refs[used].parts = append(b.refs[used].parts, id)
		}
	}
	return id
}

// partOf names an attribute or item, and returns the refs that its index uses.
func (b *binder) partOf(whole refID, e syntax.Expr) (name part, uses []refID, ok bool) {
	if whole == noRef {
		return name, nil, false
	}
	if attribute, ok := e.(*syntax.Attribute); ok {
		return part{whole: whole, text: attribute.Attr.Text}, nil, true
	}
	text, uses := b.spellIndex(make([]byte, 0, 32), nil, e.(*syntax.Subscript).Index)
	return part{whole, string(text), true}, uses, text != nil
}

// spellIndex appends a text that only equal indexes share, or returns nil if it cannot.
func (b *binder) spellIndex(text []byte, uses []refID, index syntax.Expr) ([]byte, []refID) {
	switch e := index.(type) {
	case *syntax.StrLit:
		return strconv.AppendQuote(text, e.Value), uses
	case *syntax.IntLit:
		return strconv.AppendInt(append(text, '#'), e.Value, 10), uses
	case *syntax.Name, *syntax.Attribute:
		if id := b.track(e); id != noRef {
			return strconv.AppendInt(append(text, '$'), int64(id), 10), append(uses, id)
		}
		return nil, nil
	case *syntax.UnaryOp:
		text = append(text, e.Op.String()...)
	case *syntax.BinOp:
		text = append(text, e.Op.String()...)
	case *syntax.Tuple:
	default:
		return nil, nil
	}
	text = append(text, '(')
	syntax.EachOperand(index, func(operand syntax.Expr) {
		if text != nil {
			text, uses = b.spellIndex(text, uses, operand)
		}
	})
	if text == nil {
		return nil, nil
	}
	return append(text, ')'), uses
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
