// Package kernel turns a loop over a range into a function that several threads can run at once.
//
// The function touches only machine numbers and the items of lists and arrays, so it needs neither
// the lock nor a reference count. Types are hints here too: whatever it cannot do exactly as Python
// would, such as an overflow or an item of another class, makes it give up. The runtime then undoes
// its stores, and the ordinary loop goes on from there. So no result ever changes.
//
// Iterations are kept apart by windows. From the indexes of the stores we guess which stretch of
// each buffer an iteration owns, and every access to that buffer tests that it stays inside.
package kernel

import (
	"fmt"

	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

// Source is what a kernel needs to know of the module around it.
type Source struct {
	Scopes *scope.Info
	Hint   func(syntax.Expr) *facts.Hint
	// QualifiedName names what an expression certainly refers to, such as "math.sqrt", or gives "".
	QualifiedName func(syntax.Expr) string
	// Helper returns the def that a variable stands for, if nothing can rebind or wrap it.
	Helper func(*scope.Symbol) *syntax.FunctionDef
	// Reorders lets a sum of floats be split.
	Reorders bool
}

// Kernel is a loop's body as a function of one chunk of the range. See toolchain/runtime/kernel.h.
type Kernel struct {
	Func    *ir.Func
	Inputs  []Input
	Outputs []*syntax.Name // the variables that the loop assigns
	// InputCodes and OutputCodes tell the runtime what each is, with a letter.
	InputCodes, OutputCodes string
}

// Input is a variable from outside the loop, or a field of one.
type Input struct {
	Name  *syntax.Name
	Field string
}

// Refusal says why a loop cannot be split.
type Refusal struct {
	At     syntax.Node
	Reason string
}

// kind is what a value is. Each is also the letter by which the runtime knows it.
type kind byte

const (
	intKind   kind = 'i'
	floatKind kind = 'f'
	boolKind  kind = 'b'
	rowKind   kind = 'l' // a list inside a grid
	flatKind  kind = 'r' // a list, tuple, array or bytes of numbers
	gridKind  kind = 'R' // a list of lists of numbers
	boundKind kind = 'p' // only has to exist
	noneKind  kind = 0
)

func (k kind) rep() ir.Rep {
	switch k {
	case floatKind:
		return ir.RawFloat
	case boolKind:
		return ir.RawBool
	}
	return ir.RawInt
}

func (k kind) String() string {
	return map[kind]string{intKind: "int", floatKind: "float", boolKind: "bool", rowKind: "row"}[k]
}

func (k kind) isNumber() bool { return k == intKind || k == floatKind || k == boolKind }

// value is the result of an expression.
type value struct {
	kind   kind
	raw    *ir.Value // nil for a whole buffer
	buffer *buffer   // that it is, or is a row of
	// A row carries these, which the C compiler would reload after every store.
	data, length *ir.Value
	place        place // of an int as an index, or of a row in its grid
}

// variable is assigned inside the loop, or inside a helper.
type variable struct {
	value                            // the last that the text assigns
	slot, dataSlot, lengthSlot, flag ir.Slot
}

type inputKey struct {
	symbol *scope.Symbol
	field  string
}

type compiler struct {
	Source
	ir.Builder
	kernel       *Kernel
	entry, fails *ir.Block
	chunk        *ir.Value
	index        *ir.Value // stands for the loop's variable in a place

	inputs     map[inputKey]value
	inputCodes []byte
	buffers    []*buffer
	variables  map[*scope.Symbol]*variable
	assigned   map[*scope.Symbol]bool // by the loop's own text
	reductions map[*scope.Symbol]*reduction
	loops      []loop
	calls      []*call
	isNested   bool
}

// maxValues bounds what inlining helpers can make of a loop.
const maxValues = 20000

// Compile returns the kernel of a loop over a range, for the caller to name, or why there is none.
// A kernel without inner loops is worth splitting only over a long range.
func Compile(src Source, s *syntax.For) (k *Kernel, isNested bool, refusal *Refusal) {
	defer func() {
		if fault := recover(); fault != nil {
			var isRefusal bool
			if refusal, isRefusal = fault.(*Refusal); !isRefusal {
				panic(fault)
			}
		}
	}()
	f := &ir.Func{Static: true, Inlining: ir.InlineNever}
	f.Signature = ir.Signature{Params: []ir.Parameter{{Name: "chunk"}}, Positional: 1}
	c := &compiler{
		Source: src, Builder: ir.Builder{Func: f, Block: f.NewBlock()}, kernel: &Kernel{Func: f},
		inputs: map[inputKey]value{}, variables: map[*scope.Symbol]*variable{},
	}
	c.entry, c.fails, c.chunk = c.Block, f.NewBlock(), c.Emit(ir.Param)
	c.fails.End(ir.Return, c.Const(ir.False))
	start := f.NewBlock()
	c.Block = start

	names := c.findAssigned(s)
	c.outerLoop(s)
	for _, name := range names {
		c.output(name)
	}
	c.Finish(ir.Return, c.Const(ir.True))
	c.Block = c.entry
	for _, b := range c.buffers {
		c.describeWindow(b)
	}
	c.Goto(start)
	f.PromoteSlots()
	c.kernel.InputCodes = string(c.inputCodes)
	return c.kernel, c.isNested, nil
}

func refuse(at syntax.Node, format string, args ...any) {
	panic(&Refusal{at, fmt.Sprintf(format, args...)})
}

// native calls ppy_kernel_NAME. Most are valid only after a test, so the optimiser may move none.
func (c *compiler) native(name string, result ir.Rep, args ...*ir.Value) *ir.Value {
	return c.cFunction("ppy_kernel_"+name, result, args...)
}

func (c *compiler) cFunction(name string, result ir.Rep, args ...*ir.Value) *ir.Value {
	op := &ir.Op{Name: name, Native: true, Effect: ir.Adds, Result: result}
	for _, arg := range args {
		op.Params = append(op.Params, arg.Rep)
	}
	return c.Emit(op, args...)
}

func (c *compiler) expect(test *ir.Value) { c.Require(test, c.fails, ir.ExpectTrue) }

// guard gives up unless a native test holds.
func (c *compiler) guard(name string, args ...*ir.Value) {
	c.expect(c.native(name, ir.RawBool, args...))
}

func (c *compiler) load(slot ir.Slot, rep ir.Rep) *ir.Value {
	return c.Block.Append(c.Func.NewLoad(slot, rep))
}

func (c *compiler) truth(holds bool) *ir.Value { return c.Const(ir.RawTruth(holds)) }

// input reads something that the loop does not assign, once for each chunk.
func (c *compiler) input(e syntax.Expr, name *syntax.Name, field string, of kind) value {
	key := inputKey{c.Scopes.SymbolOf(name), field}
	if known, ok := c.inputs[key]; ok {
		return known
	}
	item := noneKind
	if of == noneKind {
		of, item = kindOf(c.Hint(e))
	}
	if of == noneKind || key.symbol == nil {
		refuse(e, "`%s` is neither a number nor a list or array of numbers", name.Text+map[bool]string{true: "."}[field != ""]+field)
	}
	defer func(block *ir.Block) { c.Block = block }(c.Block)
	c.Block = c.entry
	v, number := value{kind: of}, c.Raw(int64(len(c.inputCodes)))
	switch {
	case of.isNumber():
		v.raw = c.native("input_"+of.String(), of.rep(), c.chunk, number)
		v.place = placeOf(v.raw)
	case of != boundKind:
		v.buffer = c.newBuffer(name.Text, number, item)
	}
	c.inputs[key], c.inputCodes = v, append(c.inputCodes, byte(of))
	c.kernel.Inputs = append(c.kernel.Inputs, Input{name, field})
	return v
}

var numberKinds = map[string]kind{"builtins:int": intKind, "builtins:float": floatKind, "builtins:bool": boolKind}

func kindOf(hint *facts.Hint) (of, item kind) {
	if hint == nil {
		return noneKind, noneKind
	}
	switch hint.Class {
	case "builtins:bytes", "builtins:bytearray":
		return flatKind, intKind
	case "builtins:list", "builtins:tuple", "array:array":
		if len(hint.Args) != 1 {
			return noneKind, noneKind
		}
		switch inner, item := kindOf(hint.Args[0]); {
		case inner.isNumber():
			return flatKind, inner
		case inner == flatKind && hint.Args[0].Class == "builtins:list":
			return gridKind, item
		}
	}
	return numberKinds[hint.Class], noneKind
}

// output hands back what the chunk last assigned to a variable, or what it added to a reduction.
func (c *compiler) output(name *syntax.Name) {
	symbol, number := c.Scopes.SymbolOf(name), c.Raw(int64(len(c.kernel.Outputs)))
	v, code := c.variables[symbol], byte(boundKind)
	if r := c.reductions[symbol]; r != nil {
		v, code = r.partial, r.code
	} else if v != nil {
		code = byte(v.kind)
	}
	if v != nil {
		if v.raw == nil {
			refuse(name, "`%s` is another name for a whole buffer", name.Text)
		}
		c.native("output_"+v.kind.String(), ir.Void, c.chunk, number, c.load(v.flag, ir.RawBool), c.load(v.slot, v.kind.rep()))
	}
	c.kernel.Outputs, c.kernel.OutputCodes = append(c.kernel.Outputs, name), c.kernel.OutputCodes+string(code)
}
