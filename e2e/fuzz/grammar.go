package fuzz

import (
	_ "embed"
	"math/rand/v2"
	"strconv"
	"strings"
)

//go:embed grammar.txt
var grammarText string

type rule struct {
	weight int
	text   string
}

// grammar holds the rules of each kind.
type grammar map[string][]rule

// newGrammar leaves out some rules and favours others, so that programs differ in character: one
// without lies or handlers lets the optimiser assume more.
func newGrammar(random *rand.Rand) grammar {
	rules, kind, kept := grammar{}, "", 50+random.IntN(50)
	for line := range strings.Lines(grammarText) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			kind = strings.Trim(line, "[]")
		default:
			number, text, _ := strings.Cut(line, " ")
			weight, _ := strconv.Atoi(number)
			if len(rules[kind]) < 2 || random.IntN(100) < kept {
				rules[kind] = append(rules[kind], rule{weight * (1 + random.IntN(3)), text})
			}
		}
	}
	return rules
}

func (g grammar) choose(random *rand.Rand, kind string) string {
	total := 0
	for _, r := range g[kind] {
		total += r.weight
	}
	left := random.IntN(total)
	for _, r := range g[kind] {
		if left -= r.weight; left < 0 {
			return r.text
		}
	}
	panic("unreachable")
}
