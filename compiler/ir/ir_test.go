package ir

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

// sample is "x = p; if p: x = -p; return x", built with a slot.
func sample() *Func {
	f := &Func{Symbol: "m:f", Name: "f", Signature: Signature{Params: []Parameter{{Name: "p"}}, Positional: 1}}
	b := Builder{Func: f, Block: f.NewBlock()}
	failed, after, x := f.NewBlock(), f.NewBlock(), f.NewSlot()
	failed.End(Unwind, nil)
	b.OnFail = func() *Block { return failed }
	p := b.Emit(Param)
	b.Store(x, p)
	b.Require(b.Emit(Truth, p), after, Either)
	b.Store(x, b.Emit(Negate, p))
	b.Enter(after)
	b.Finish(Return, b.Load(x))
	f.PromoteSlots()
	f.Clean()
	return f
}

func find(f *Func, op *Op) *Value {
	for v := range f.Values {
		if v.Op == op {
			return v
		}
	}
	return nil
}

func TestSlotsBecomePhis(t *testing.T) {
	f := sample()
	if err := f.Verify(); err != nil {
		t.Fatal(err)
	}
	phi := find(f, Phi)
	if phi == nil || phi.Block.Control != phi || !slices.Contains(phi.Args, find(f, Param)) || !slices.Contains(phi.Args, find(f, Negate)) {
		t.Errorf("it should return a phi of the parameter and its negation:\n%s", f)
	}
}

func TestVerifierFindsDamage(t *testing.T) {
	damages := map[string]func(f *Func){
		"is not defined there":       func(f *Func) { slices.Reverse(find(f, Phi).Args) },
		"its control is not defined": func(f *Func) { find(f, Phi).Block.Control = find(f, Negate) },
		"does not match the start":   func(f *Func) { find(f, Phi).Args = find(f, Phi).Args[:1] },
		"wrong representation":       func(f *Func) { find(f, Phi).Args[0] = f.Constant(Raw(1)) },
		"nothing checks it":          func(f *Func) { find(f, Negate).Block.KeepSucc(0) },
		"as a predecessor":           func(f *Func) { find(f, Phi).Block.Preds = nil },
		"successors, not 2":          func(f *Func) { find(f, Phi).Block.Kind = Check },
		"that is not its last":       func(f *Func) { f.Add(f.Blocks[0], Catch) },
		"it should be gone":          func(f *Func) { find(f, Param).Op = Copy },
		"says otherwise":             func(f *Func) { find(f, Phi).Block = f.Blocks[0] },
	}
	for want, damage := range damages {
		f := sample()
		damage(f)
		if err := f.Verify(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestCloneSharesNothing(t *testing.T) {
	f := sample()
	before, clone := f.String(), f.Clone()
	if err := clone.Verify(); err != nil || clone.Size() != f.Size() {
		t.Fatalf("%v\n%s", err, clone)
	}
	find(clone, Negate).Args[0] = clone.Constant(None)
	find(clone, Truth).Block.KeepSucc(1)
	if f.String() != before {
		t.Errorf("the original changed:\n%s", f)
	}
}

func sampleFile() []byte {
	return Marshal([]*Module{{Name: "m", Imports: []string{"n"}, Globals: []Global{{"f", true}}, Funcs: []*Func{sample()}}})
}

func TestFileKeepsAllOrIsRefused(t *testing.T) {
	data := sampleFile()
	modules, err := Unmarshal(data)
	if err != nil || !bytes.Equal(Marshal(modules), data) || modules[0].Funcs[0].Size() != sample().Size() {
		t.Fatalf("it does not read back: %v", err)
	}
	for length := range len(data) {
		if _, err := Unmarshal(data[:length]); err == nil {
			t.Errorf("its first %d bytes pass for a file", length)
		}
	}
	data[1]++
	if _, err := Unmarshal(data); err == nil || !strings.Contains(err.Error(), "version") {
		t.Errorf("another version gave %v", err)
	}
}
