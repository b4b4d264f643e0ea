package types

import (
	"math/rand/v2"
	"slices"
	"testing"
)

type bareClass struct{ params []*TypeVar }

func (b bareClass) LoadHeader(header *Header) { header.Params = b.params }
func (bareClass) LoadRecord() *Record         { return nil }
func (bareClass) Names() []string             { return nil }
func (bareClass) Member(string) *Member       { return nil }

func newClass(name string, params ...*TypeVar) *Class {
	return &Class{Name: name, Known: "builtins." + name, Source: bareClass{params}}
}

func TestJoinIgnoresOrderAndRepeats(t *testing.T) {
	integer, list := newClass("int"), newClass("list", &TypeVar{Name: "T"})
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		var parts []Type
		for range random.IntN(3 * indexedUnionSize) {
			literal := &Literal{Class: integer, Int: random.Int64N(50)}
			parts = append(parts, []Type{literal, literal, list.Of(literal), None, Never}[random.IntN(5)])
		}
		union := Join(parts...)
		random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		if again := Join(Join(parts...), union); !Equal(union, again) {
			t.Fatalf("%s is not %s", Format(union), Format(again))
		}
		if slices.ContainsFunc(parts, func(part Type) bool { return part != Never && !HasEqualMember(union, part) }) {
			t.Fatalf("%s has lost a member", Format(union))
		}
	}
}

func TestSubstitute(t *testing.T) {
	integer, boolean := newClass("int").Of(), newClass("bool")
	plain, variadic, spec := &TypeVar{Name: "T"}, &TypeVar{Name: "Ts", Kind: TupleVar}, &TypeVar{Name: "P", Kind: ParamSpecVar}
	params := []*TypeVar{plain, variadic, spec}
	args := []Type{&Literal{Class: boolean, Kind: BoolLiteral}, &Tuple{[]Type{integer, None}}, &Callable{Params: []Param{{Type: integer}}}}
	for want, generic := range map[string]Type{
		"bool | None":                      Join(plain, None, &Literal{Class: boolean, Kind: BoolLiteral, Int: 1}),
		"tuple[int, None, Literal[False]]": &Tuple{[]Type{variadic, plain}},
		"(None, int) -> None":              &Callable{Params: []Param{{Type: None}}, Rest: spec, Result: None},
		"(int, None) -> int":               &Callable{Params: AppendTupleParams(nil, "args", &Tuple{[]Type{variadic}}), Result: integer},
	} {
		if got := Format(Substitute(generic, params, args)); got != want {
			t.Errorf("%s became %s, want %s", Format(generic), got, want)
		}
	}
}

func TestSettleEndsOnContainersThatHoldEachOther(t *testing.T) {
	list := newClass("list", &TypeVar{Name: "T"})
	cells := make([]*Cell, 30)
	var all Joiner
	for i := range cells {
		cells[i] = &Cell{}
		all.Add(list.Of(cells[i]))
	}
	for _, cell := range cells {
		cell.Content = all.Type()
	}
	if text := Format(cells[0]); len(text) > 10_000 {
		t.Errorf("the type takes %d bytes to write", len(text))
	}
}
