package fuzz

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	maxCost         = 4000
	roundsOfALoop   = 6
	expressionDepth = 3
)

// place is what surrounds the text being written.
type place struct {
	function  *function
	variables []variable
	repeats   int // how often this place runs in one call
	depth     int // how much deeper expressions may nest
	nesting   int // and statements
	inLoop    bool
	// inLambda also stands for a comprehension: neither may hold ":=".
	inLambda bool
}

var (
	placeholder = regexp.MustCompile(`\$([?=+!]?)([a-z]+0?)?([1-9]?)`)
	lineBreak   = regexp.MustCompile(` \|([^ ])`)
)

func (w *writer) declare(v variable) { w.variables = append(slices.Clip(w.variables), v) }

// expression writes one of a kind, which is a leaf if there is no depth left.
func (w *writer) expression(kind string) string {
	if _, hasLeaves := w.rules[kind+"0"]; hasLeaves && (w.depth <= 0 || w.random.IntN(4) == 0) {
		kind += "0"
	}
	return w.fromRule(kind)
}

func (w *writer) statement() string {
	w.function.cost += w.repeats
	w.depth = 1 + w.random.IntN(expressionDepth)
	if w.nesting > 0 && w.random.IntN(5) <= w.nesting {
		return w.fromRule("statement")
	}
	return w.fromRule("statement0")
}

// fromRule tries rules until one fits here.
func (w *writer) fromRule(kind string) string {
	for {
		rule := w.rules.choose(w.random, kind)
		handles := strings.Contains(rule, "try:") || strings.HasPrefix(rule, "with ")
		finalises := handles && w.function.result == "iter" || strings.Contains(rule, "Tracked")
		lies := strings.Contains(rule, "loose(") || strings.Contains(rule, "$lie")
		if w.inLambda && strings.Contains(rule, ":=") || finalises && !w.finalises || lies && !w.lies {
			continue
		}
		if text, fits := w.expand(rule, strings.HasPrefix(kind, "statement") || kind == "leave"); fits {
			return text
		}
	}
}

func (w *writer) expand(rule string, isStatement bool) (text string, fits bool) {
	outer, numbered := w.place, map[string]string{}
	defer func() { w.place = outer }()
	if !isStatement && (strings.Contains(rule, " for ") || strings.Contains(rule, "lambda")) {
		w.inLambda, w.repeats = true, w.repeats*roundsOfALoop
	}
	var lines []string
	fits = true
	for line := range strings.SplitSeq(lineBreak.ReplaceAllString(rule, "\n$1"), "\n") {
		var declared []variable // in scope from a statement's next line on
		code := line
		if isStatement {
			code = strings.TrimLeft(line, ">")
		}
		levels := len(line) - len(code)
		code = placeholder.ReplaceAllStringFunc(code, func(match string) string {
			parts := placeholder.FindStringSubmatch(match)
			switch mark, kind, number := parts[1], parts[2], parts[3]; {
			case kind == "":
				return numbered[number]
			case mark == "+":
				numbered[number] = w.newName("v")
				declared = append(declared, variable{name: numbered[number], kind: kind})
				return numbered[number]
			case !fits:
				return ""
			default:
				piece := w.piece(mark, kind)
				fits = piece != ""
				return piece
			}
		})
		if isStatement && !strings.HasPrefix(code, "case") {
			for _, v := range declared {
				w.declare(v)
			}
		}
		lines = append(lines, indent(code, levels))
	}
	return strings.Join(lines, "\n"), fits
}

// piece writes what a placeholder stands for, or "" if nothing can stand there.
func (w *writer) piece(mark, kind string) string {
	outer := w.place
	defer func() { w.place = outer }()
	w.depth--
	switch {
	case mark == "!":
		return w.callGiving(kind)
	case mark != "":
		return w.variable(kind, mark == "=")
	case kind == "loop":
		w.inLoop, w.repeats = true, w.repeats*roundsOfALoop
		return w.block()
	case kind == "block":
		return w.block()
	case kind == "closure":
		return w.closure()
	case kind == "return":
		return w.returnStatement()
	case kind == "break" && w.inLoop:
		return pick(w.random, []string{"break", "continue"})
	case kind == "yield" && w.function.result == "iter":
		return "yield " + w.expression("int")
	case kind == "break" || kind == "yield":
		return ""
	case kind == "leave":
		return w.fromRule(kind)
	}
	return w.expression(kind)
}

func (w *writer) block() string {
	w.nesting--
	lines := make([]string, 1+w.random.IntN(3))
	for i := range lines {
		lines[i] = w.statement()
	}
	return strings.Join(lines, "\n")
}

// variable prefers a local to a global.
func (w *writer) variable(kind string, assigned bool) string {
	var names []string
	for _, v := range w.variables {
		if v.kind == kind && (v.assignable || !assigned) {
			names = append(names, v.name)
		}
	}
	if len(names) > 1 && !assigned && w.random.IntN(8) > 0 {
		names = names[1:]
	}
	if len(names) == 0 {
		return ""
	}
	return pick(w.random, names)
}

func (w *writer) callGiving(kind string) string {
	candidates := slices.DeleteFunc(slices.Clone(w.functions), func(f *function) bool {
		return f.result != kind || w.function.cost+f.cost*w.repeats > maxCost || kind == "iter" && f.cost > 30
	})
	if len(candidates) == 0 {
		return ""
	}
	return w.call(pick(w.random, candidates))
}

func (w *writer) call(f *function) string {
	w.function.cost += f.cost * w.repeats
	args := make([]string, len(f.params))
	for i, kind := range f.params {
		args[i] = w.expression(kind)
	}
	return f.name + "(" + strings.Join(args, ", ") + ")"
}

func (w *writer) returnStatement() string {
	if w.function.result == "iter" {
		return "return"
	}
	w.depth = 2
	return "return " + w.expression(w.function.result)
}

// closure defines a function that assigns a variable from around it, and uses it twice.
func (w *writer) closure() string {
	shared, name, outer := w.variable("int", true), w.newName("inner"), w.place
	if shared == "" {
		return ""
	}
	w.variables = slices.Clone(w.variables)
	for i := range w.variables {
		w.variables[i].assignable = w.variables[i].name == shared
	}
	w.function, w.inLoop, w.repeats = &function{result: "int", cost: outer.function.cost}, false, 2*w.repeats
	body := "nonlocal " + shared + "\n" + w.block() + "\n" + w.returnStatement()
	outer.function.cost, w.place = w.function.cost, outer
	return fmt.Sprintf("def %[1]s() -> int:\n%[2]s\n%[3]s += %[1]s()\nprint(%[3]s, %[1]s(), %[3]s)", name, indent(body, 1), shared)
}
