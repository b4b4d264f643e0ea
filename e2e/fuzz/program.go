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
	"slices"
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

// BatchSize is how many neighbouring seeds share an executable, and so what the optimiser knows of a whole one.
const BatchSize = 50

// Marker starts the output of each program, before its seed.
const Marker = "== seed "

// character is what the programs of a batch have in common.
type character struct {
	// finalises lets a dropped object or generator run code, which holds back the optimiser everywhere.
	finalises bool
	// lies allows values that contradict their static types.
	lies bool
}

func characterOf(seed uint64) character {
	batch := seed / BatchSize
	return character{finalises: batch%3 == 0, lies: batch%4 != 1}
}

type writer struct {
	random    *rand.Rand
	rules     grammar
	functions []*function
	names     int
	suffix    string // of the names that it defines at the top of the file
	character
	place
}

// Source returns a file that runs the programs of some seeds of one batch. None of them affects another.
func Source(first, count uint64) string {
	parts := []string{prelude}
	if characterOf(first).finalises {
		parts = append(parts, finalisers)
	}
	for seed := first; seed < first+count; seed++ {
		parts = append(parts, program(seed))
	}
	return strings.Join(parts, "\n\n")
}

// program writes up to two small functions, for the optimiser to inline, then a larger one, and calls that.
func program(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	w := &writer{random: random, rules: newGrammar(random), suffix: fmt.Sprint("_", seed), character: characterOf(seed)}
	for _, t := range valueTypes {
		w.variables = append(w.variables, variable{name: "g" + t.name + w.suffix, kind: t.name})
	}
	globals := w.place
	var code strings.Builder
	for helpers := random.IntN(3); helpers >= 0; helpers-- {
		w.place = globals
		f := &function{name: w.newName("f") + w.suffix, result: pick(random, resultTypes)}
		code.WriteString("\n\n" + w.define(f, helpers > 0) + "\n")
		w.functions = append(w.functions, f)
	}
	code.WriteString("\n\n")
	if w.finalises {
		fmt.Fprintf(&code, "watched[:] = [(gshape%[1]s, ggrid%[1]s)]\n", w.suffix)
	}
	for i, f := range w.functions {
		for range 1 + 2*((i+1)/len(w.functions)) {
			w.place = globals
			code.WriteString(w.attempt(f))
		}
	}
	if w.finalises {
		code.WriteString("kept[0] = None\n")
	}
	return fmt.Sprintf("begin(%q)\n", fmt.Sprint(Marker, seed)) + w.globalsOf(code.String()) + code.String()
}

func (w *writer) globalsOf(code string) string {
	var text strings.Builder
	for _, t := range valueTypes {
		if name := "g" + t.name + w.suffix; strings.Contains(code, name) {
			fmt.Fprintf(&text, "%s: %s = %s\n", name, t.annotation, t.sample)
		}
	}
	return text.String()
}

func (w *writer) attempt(f *function) string {
	w.function, w.repeats, w.depth, w.inLambda = &function{}, 1, w.random.IntN(2), true
	call := w.call(f)
	if f.result == "iter" {
		call = "list(" + call + ")"
	}
	return fmt.Sprintf("attempt(%q, lambda: %s)\n", f.name, call)
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

func (w *writer) newName(prefix string) string {
	w.names++
	return fmt.Sprint(prefix, w.names)
}

func (w *writer) define(f *function, isSmall bool) string {
	w.function, w.repeats, w.depth, w.nesting = f, 1, 1, 1+w.random.IntN(3)
	kinds, others, statements := slices.Clone(usualTypes), 2+w.random.IntN(4), 2+w.random.IntN(3)
	if isSmall {
		kinds, others, statements, w.nesting = kinds[:1], w.random.IntN(3), w.random.IntN(2), w.random.IntN(2)
	}
	for range others {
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
	for range statements {
		lines = append(lines, w.statement())
	}
	if !isSmall {
		lines = append(lines, "print("+strings.Join(shown, ", ")+")")
	}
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
