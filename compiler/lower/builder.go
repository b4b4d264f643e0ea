package lower

import (
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

// builder lowers one function. Class bodies and comprehensions run inline in it.
type builder struct {
	*lowerer
	ir.Builder
	own   *scope.Scope // the function's scope
	scope *scope.Scope // the innermost scope
	class *classBody   // if scope is a class's
	// prefix starts the qualified names of what is defined here.
	prefix string
	// once is set while the code being lowered runs at most one time.
	once bool
	line int
	site *ir.Site // the last that where gave
	// caller is the place that this function was called from, if that may be reported.
	caller *ir.Value

	slots     map[*scope.Symbol]ir.Slot
	handler   *landing
	outermost *landing // leaves the function
	regions   []region
	reads     []*ir.Value // of variables
	lifetimes
	scalarVariables map[*scope.Symbol]scalarSlots
	sawParallelLoop bool
}

// landing is where control goes with an exception pending.
type landing struct {
	block  *ir.Block
	traces map[int]*ir.Block // by line
}

func (l *lowerer) newBuilder(f *ir.Func, own *scope.Scope) *builder {
	f.Symbol = l.newSymbol(f.QualifiedName)
	l.module.Funcs = append(l.module.Funcs, f)
	b := &builder{lowerer: l, own: own, scope: own, slots: map[*scope.Symbol]ir.Slot{}}
	b.Builder = ir.Builder{Func: f, Block: f.NewBlock(), OnFail: b.traced, Where: b.where}
	b.handler = b.newLanding()
	b.outermost = b.handler
	if f.Resumable() {
		f.Add(b.handler.block, ir.GeneratorFailed, b.Raw(int64(f.Kind-ir.GeneratorBody)))
	}
	b.handler.block.End(ir.Unwind, nil)
	return b
}

func (b *builder) newLanding() *landing {
	return &landing{block: b.Func.NewBlock(), traces: map[int]*ir.Block{}}
}

// traced returns the way to the handler that adds the current line to the traceback.
func (b *builder) traced() *ir.Block {
	if b.Library {
		return b.handler.block
	}
	block := b.handler.traces[b.line]
	if block == nil {
		block = b.Func.NewBlock()
		b.Func.Add(block, ir.Trace).Site = b.where()
		block.JumpTo(b.handler.block)
		b.handler.traces[b.line] = block
	}
	return block
}

func (b *builder) where() *ir.Site {
	if !b.Library && (b.site == nil || b.site.Line != b.line) {
		b.site = &ir.Site{Path: b.File.Path, Function: b.Func.Name, Line: b.line}
	}
	return b.site
}

func (b *builder) at(node syntax.Node) { b.line = b.File.Line(node.Range().Start) }

// op emits a generic operation, with the static types that its arguments have here.
func (b *builder) op(op *ir.Op, args ...*ir.Value) *ir.Value {
	v := b.Emit(op, args...)
	for i, arg := range args {
		if arg.Hint != nil {
			for len(v.ArgHints) < i {
				v.ArgHints = append(v.ArgHints, nil)
			}
			v.ArgHints = append(v.ArgHints, arg.Hint)
		}
	}
	return v
}

func (b *builder) none() *ir.Value { return b.Const(ir.None) }

func (b *builder) attribute(object *ir.Value, name string) *ir.Value {
	return b.op(ir.GetAttribute, object, b.Str(name))
}

func (b *builder) builtin(name string) *ir.Value { return b.Emit(ir.GetBuiltin, b.Str(name)) }

func (b *builder) callWith(callee *ir.Value, args ...*ir.Value) *ir.Value {
	return b.op(ir.Call, append([]*ir.Value{callee, b.Const(ir.Null)}, args...)...)
}

func (b *builder) callMethod(receiver *ir.Value, name string, args ...*ir.Value) *ir.Value {
	return b.op(ir.CallMethod, append([]*ir.Value{b.Const(ir.Missing), b.Str(name), b.Const(ir.Null), receiver}, args...)...)
}

const supportModule = "_builtins.support"

// support calls a function of the library that stands for a piece of syntax.
func (b *builder) support(name string, args ...*ir.Value) *ir.Value {
	return b.callWith(b.attribute(b.moduleValue(supportModule), name), args...)
}

func (b *builder) moduleValue(name string) *ir.Value {
	return b.Const(&ir.Constant{Kind: ir.ModuleConst, Text: name})
}

// when lowers code that runs if test holds.
func (b *builder) when(test *ir.Value, then func()) {
	after := b.Func.NewBlock()
	b.Require(test, after, ir.Either)
	then()
	b.Enter(after)
}

// choose gives the value of one of two pieces of code.
func (b *builder) choose(branch func(yes, no *ir.Block), then, otherwise func() *ir.Value) *ir.Value {
	yes, no, after, result := b.Func.NewBlock(), b.Func.NewBlock(), b.Func.NewBlock(), b.Func.NewSlot()
	branch(yes, no)
	b.Block = yes
	b.Store(result, then())
	b.Goto(after)
	b.Block = no
	b.Store(result, otherwise())
	b.Enter(after)
	return b.Load(result)
}

// orElse gives v, or a fallback if v is that singleton.
func (b *builder) orElse(v *ir.Value, singleton *ir.Constant, fallback func() *ir.Value) *ir.Value {
	branch := func(yes, no *ir.Block) { b.Finish(ir.If, b.Is(v, singleton), yes, no) }
	return b.choose(branch, fallback, func() *ir.Value { return v })
}

// repeatedly lowers code that may run more than once.
func (b *builder) repeatedly(lower func()) {
	once := b.once
	b.once = false
	lower()
	b.once = once
}

func (b *builder) returnValue(v *ir.Value) {
	b.exits = append(b.exits, b.Block)
	b.Finish(ir.Return, v)
}

func (b *builder) finish() {
	b.returnValue(b.none())
	b.keepLocalsAlive()
	// A variable's type at one use, after narrowing, says little of its value elsewhere.
	for _, read := range b.reads {
		read.Hint = nil
	}
	b.Func.PromoteSlots()
	dropNeedlessChecks(b.Func)
}

// dropNeedlessChecks removes the tests of variables that are bound on every path.
func dropNeedlessChecks(f *ir.Func) {
	nullable := make([]bool, f.ValueCount())
	mayBeNull := func(v *ir.Value) bool { return nullable[v.ID] || v.Is(ir.NullConst) || v.Op.Nullable }
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks {
			for _, phi := range b.Phis() {
				for _, arg := range phi.Args {
					if !nullable[phi.ID] && mayBeNull(arg) {
						nullable[phi.ID], changed = true, true
					}
				}
			}
		}
	}
	for v := range f.Values {
		switch {
		case v.Op == ir.CheckBound && !mayBeNull(v.Args[0]):
			v.Become(f.Constant(ir.None))
		case v.Op == ir.Identical && v.Args[1].Is(ir.NullConst) && (v.Args[0].Is(ir.NullConst) || !mayBeNull(v.Args[0])):
			v.Become(f.Constant(ir.RawTruth(v.Args[0].Is(ir.NullConst))))
		}
	}
	f.Clean()
}
