// Package fuzz writes seeded, well-typed random programs, to compare compiled code with CPython.
//
// The optimiser guesses from static types, so the programs are full of values that belie theirs:
// integers at the edge of a word, bools and ints in float slots, subclasses, impostors passed
// through Any, and containers that change under a loop.
package fuzz

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"
)

//go:embed prelude.ppy
var prelude string

//go:embed finalisers.ppy
var finalisers string

// valueType is a type that variables can have.
type valueType struct {
	name, annotation, sample string
}

var valueTypes = []valueType{
	{"int", "int", "5"}, {"float", "float", "1.5"}, {"bool", "bool", "True"}, {"str", "str", `"g"`},
	{"ints", "list[int]", "[3, 1, 2]"}, {"floats", "list[float]", "[0.5, 2]"}, {"grid", "list[list[int]]", "[[1, 2], [3, 4]]"},
	{"table", "dict[int, int]", "{1: 2}"}, {"names", "dict[str, float]", `{"a": 0.5}`}, {"bag", "set[int]", "{1, 9}"},
	{"pair", "tuple[int, float]", "(1, 2.5)"}, {"shape", "Shape", "Square(8, 0.5)"}, {"point", "Point", "Point(1, 2)"},
	{"cell", "Cell", "Cell(1)"}, {"span", "Span", "Span(1)"}, {"chain", "Link | None", "no_link()"},
	{"fn", "Callable[[int], int]", "adder(1)"},
}

var (
	resultTypes = []string{"int", "int", "int", "float", "float", "bool", "str", "ints", "pair", "shape", "point", "iter", "iter"}
	// Every function has variables of these types, beside some of any type.
	usualTypes = []string{"int", "int", "int", "float", "float", "ints"}
)

func annotationOf(name string) string {
	for _, t := range valueTypes {
		if t.name == name {
			return t.annotation
		}
	}
	return "Iterator[int]"
}

type variable struct {
	name, kind string
	assignable bool
}

type function struct {
	name, result string
	params       []string
	cost         int // roughly how many statements a call runs
}

type writer struct {
	random    *rand.Rand
	rules     grammar
	functions []*function
	names     int
	// finalises lets a dropped object or generator run code, which holds back the optimiser everywhere.
	finalises bool
	place
}

// Program returns the program of a seed, with that many random functions.
func Program(seed uint64, functions int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	w := &writer{random: random, rules: newGrammar(random), finalises: random.IntN(3) == 0}
	var text strings.Builder
	text.WriteString(prelude + "\n\n")
	if w.finalises {
		text.WriteString(finalisers)
	}
	for _, t := range valueTypes {
		fmt.Fprintf(&text, "g_%s: %s = %s\n", t.name, t.annotation, t.sample)
		w.variables = append(w.variables, variable{name: "g_" + t.name, kind: t.name})
	}
	globals := w.place
	for range functions {
		w.place = globals
		f := &function{name: w.newName("f"), result: pick(random, resultTypes)}
		text.WriteString("\n\n" + w.define(f) + "\n\n\n")
		for range 3 {
			w.place = globals
			w.function, w.repeats, w.depth, w.inLambda = &function{}, 1, 1, true
			call := w.call(f)
			if f.result == "iter" {
				call = "list(" + call + ")"
			}
			fmt.Fprintf(&text, "attempt(%q, lambda: %s)\n", f.name, call)
		}
		w.functions = append(w.functions, f)
	}
	if w.finalises {
		text.WriteString("kept.clear()\n")
	}
	return text.String()
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

func (w *writer) newName(prefix string) string {
	w.names++
	return fmt.Sprint(prefix, w.names)
}

func (w *writer) define(f *function) string {
	w.function, w.repeats, w.depth, w.nesting = f, 1, 1, 1+w.random.IntN(3)
	kinds := append([]string{}, usualTypes...)
	for range 2 + w.random.IntN(5) {
		kinds = append(kinds, pick(w.random, valueTypes).name)
	}
	w.random.Shuffle(len(kinds), func(i, k int) { kinds[i], kinds[k] = kinds[k], kinds[i] })
	var params, lines, shown []string
	count := w.random.IntN(5)
	for i, kind := range kinds {
		name := w.newName(kind[:1])
		if declaration := name + ": " + annotationOf(kind); i < count {
			params, f.params = append(params, declaration), append(f.params, kind)
		} else {
			lines = append(lines, declaration+" = "+w.expression(kind))
		}
		if w.declare(variable{name, kind, true}); kind != "fn" && w.random.IntN(4) > 0 {
			shown = append(shown, name)
		}
	}
	for range 2 + w.random.IntN(4) {
		lines = append(lines, w.statement())
	}
	lines = append(lines, "print("+strings.Join(shown, ", ")+")")
	if f.result == "iter" {
		lines = append(lines, "yield "+w.expression("int"))
	} else {
		lines = append(lines, w.returnStatement())
	}
	header := fmt.Sprintf("def %s(%s) -> %s:\n", f.name, strings.Join(params, ", "), annotationOf(f.result))
	return header + indent(strings.Join(lines, "\n"), 1)
}

func indent(lines string, levels int) string {
	margin := strings.Repeat("    ", levels)
	return margin + strings.ReplaceAll(lines, "\n", "\n"+margin)
}
