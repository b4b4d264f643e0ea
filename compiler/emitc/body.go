package emitc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rules_ppy/compiler/ir"
)

// maxOptimisedValues bounds the functions that the C compiler optimises, whose time for one
// grows faster than its size.
const (
	maxOptimisedValues = 20000
	maxColdValues      = maxOptimisedValues / 10
)

var cTypes = [...]string{ir.Void: "void", ir.Word: "ppy_value", ir.RawInt: "int64_t", ir.RawFloat: "double", ir.RawBool: "int"}

// body writes the code of one function.
type body struct {
	*unit
	f          *ir.Func
	uses       []int32
	yields     []*ir.Value
	frameWords int
	site       *ir.Site // of the C since siteStart
	siteStart  int
}

func newBody(u *unit, f *ir.Func) *body {
	b := &body{unit: u, f: f, uses: make([]int32, f.ValueCount()), frameWords: max(len(f.Params), 1)}
	for v := range f.Values {
		for _, arg := range v.Args {
			b.uses[arg.ID]++
		}
		if v.Op == ir.Yield {
			b.yields, b.frameWords = append(b.yields, v), max(b.frameWords, len(v.Args)-1)
		}
	}
	for _, block := range f.Blocks {
		if block.Control != nil {
			b.uses[block.Control.ID]++
		}
	}
	return b
}

func (b *body) write() {
	f := b.f
	b.at(firstSite(f))
	defer b.joinLines()
	isWarm := slices.ContainsFunc(f.Blocks, func(block *ir.Block) bool { return block.Warm })
	switch size := f.Size(); {
	case !b.Optimised:
	case size > maxOptimisedValues || !isWarm && size > maxColdValues:
		b.printf("PPY_UNOPTIMISED ")
	case !isWarm:
		b.printf("PPY_COLD ")
	}
	b.printf("ppy_value %s%s {\n", b.entry(f.Symbol), prototype(f))
	if f.FastMath && b.Optimised {
		b.printf("PPY_FAST_MATH\n")
	}
	b.declareVariables()
	b.allowLargeFrame()
	if f.Kind == ir.PlainFunc && b.calls() {
		b.printf("if (%s) return PPY_NULL;\n", b.poll())
	}
	if len(b.yields) > 0 {
		b.printf("switch (state) {")
		for i := range b.yields {
			b.printf(" case %d: goto resume%[1]d;", i+1)
		}
		b.printf(" }\n")
	}
	for i, block := range f.Blocks {
		if block.Kind == ir.Unreachable && len(block.Values) == 0 && !slices.ContainsFunc(block.Preds, func(pred *ir.Block) bool { return pred.Kind != ir.Check }) && i > 0 {
			continue
		}
		var next *ir.Block
		if i+1 < len(f.Blocks) {
			next = f.Blocks[i+1]
		}
		if len(block.Preds) > 1 || i > 0 && (block.Preds[0] != f.Blocks[i-1] || block.Preds[0].Succs[0] != block) {
			b.printf("%s:;\n", block)
		}
		b.block(block, next)
	}
	b.printf("}\n")
}

func (b *body) calls() bool {
	for v := range b.f.Values {
		if v.Op.Effect == ir.Calls {
			return true
		}
	}
	return false
}

// allowLargeFrame keeps RecursionError from coming early where the C compiler gives each value a place on the stack.
func (b *body) allowLargeFrame() {
	const bytesPerValue, usualFrame = 24, 4096
	if module, _ := ir.Split(b.f.Symbol); b.inLibrary[module] || b.f.Kind == ir.ModuleBody || b.Optimised && b.f.Size() <= maxColdValues {
		return
	}
	size := 0
	for v := range b.f.Values {
		if v.Rep != ir.Void {
			size += bytesPerValue
		}
	}
	if size > usualFrame {
		b.printf("%s(%d);\n", b.declare("ppy_allow_frames_of", "void @(size_t);"), size)
	}
}

// poll lets other threads run only in users' code, which keeps the library's atomic.
func (b *body) poll() string {
	if module, _ := ir.Split(b.f.Symbol); b.inLibrary[module] {
		return "ppy_poll()"
	}
	return "ppy_poll_or_switch()"
}

func (b *body) declareVariables() {
	var names [len(cTypes)][]string
	for v := range b.f.Values {
		if !b.isInlineTest(v) {
			names[v.Rep] = append(names[v.Rep], v.String())
		}
	}
	for rep := ir.Word; rep <= ir.RawBool; rep++ {
		if len(names[rep]) > 0 {
			b.printf("%s %s;\n", cTypes[rep], strings.Join(names[rep], ", "))
		}
	}
}

// isInlineTest reports whether v is written in the condition of the If that it ends.
func (b *body) isInlineTest(v *ir.Value) bool {
	block := v.Block
	return block.Kind == ir.If && block.Control == v && b.uses[v.ID] == 1 && v.Op != ir.Phi && block.Values[len(block.Values)-1] == v
}

func (b *body) operand(v *ir.Value) string {
	if v.Op == ir.Const {
		return b.constant(v.Const)
	}
	return "v" + strconv.Itoa(int(v.ID))
}

func (b *body) operands(values []*ir.Value) []string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = b.operand(v)
	}
	return texts
}

func (b *body) block(block, next *ir.Block) {
	for _, v := range block.Values[len(block.Phis()):] {
		if b.at(v.Site); !b.isInlineTest(v) {
			b.statement(v)
		}
	}
	switch control := block.Control; block.Kind {
	case ir.Unreachable:
		b.printf("__builtin_unreachable();\n")
		return
	case ir.Unwind:
		b.printf("return PPY_NULL;\n")
		return
	case ir.Return:
		if b.f.Resumable() {
			b.printf("self->frame[0] = %s; return PPY_DONE;\n", b.operand(control))
		} else {
			b.printf("return %s;\n", b.operand(control))
		}
		return
	case ir.Check:
		if succ := block.Succs[0]; succ.Kind == ir.Unreachable && len(succ.Values) == 0 { // it always raises
			b.printf("%s\n", b.edge(block, block.Succs[1], nil))
			return
		}
		b.printf("if (PPY_UNLIKELY(%s)) %s\n", b.failure(control), b.edge(block, block.Succs[1], nil))
	case ir.If:
		test := b.operand(control)
		if b.isInlineTest(control) {
			test = b.expression(control)
		}
		expectation := [...]string{ir.Either: "", ir.ExpectTrue: "PPY_UNLIKELY", ir.ExpectFalse: "PPY_LIKELY"}[block.Expect]
		b.printf("if (%s(!(%s))) %s\n", expectation, test, b.edge(block, block.Succs[1], nil))
	}
	if text := b.edge(block, block.Succs[0], next); text != "" {
		b.printf("%s\n", text)
	}
}

// failure returns the condition under which an operation has raised.
func (b *body) failure(v *ir.Value) string {
	switch {
	case v.Op == ir.CheckBound:
		return "!" + b.operand(v.Args[0])
	case v.Rep == ir.Word:
		return "!" + b.operand(v)
	case slices.Contains(ir.DictPosition, v.Op):
		return b.operand(v) + " < -1"
	case v.Rep == ir.RawBool || v.Op == ir.Len:
		return b.operand(v) + " < 0"
	}
	return "ppy_pending"
}

// edge returns a statement that sets the target's phis and goes there.
func (b *body) edge(from, to, next *ir.Block) string {
	jump := fmt.Sprintf("goto %s;", to)
	if to == next {
		jump = ""
	}
	phis := to.Phis()
	if len(phis) == 0 {
		return jump
	}
	index := to.PredIndex(from)
	var saves, copies strings.Builder
	for _, phi := range phis {
		switch source := phi.Args[index]; {
		case source == phi:
		case source.Op == ir.Phi && source.Block == to:
			fmt.Fprintf(&saves, "%s t%d = %s; ", cTypes[phi.Rep], phi.ID, source)
			fmt.Fprintf(&copies, "%s = t%d; ", phi, phi.ID)
		default:
			fmt.Fprintf(&copies, "%s = %s; ", phi, b.operand(source))
		}
	}
	return "{ " + saves.String() + copies.String() + jump + " }"
}

func (b *body) yield(v *ir.Value) {
	state, saved := slices.Index(b.yields, v)+1, v.Args[1:]
	for i, value := range saved {
		b.printf("((%s *)self->frame)[%d] = %s; ", frameType(value), i, value)
	}
	b.printf("self->owned = %d; self->state = %d; return %s;\nresume%[2]d: ", v.Int, state, b.operand(v.Args[0]))
	for i, value := range saved {
		b.printf("%s = ((%s *)self->frame)[%d]; ", value, frameType(value), i)
	}
	b.printf("%s = sent;\n", v)
}

func frameType(v *ir.Value) string {
	if v.Rep == ir.RawBool {
		return cTypes[ir.RawInt]
	}
	return cTypes[v.Rep]
}
