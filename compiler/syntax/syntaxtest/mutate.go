package syntaxtest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"rules_ppy/compiler/source"
)

var (
	mutantCount = flag.Int("mutants", 30000, "how many mutated programs to compare with CPython")
	mutantSeed  = flag.Uint64("seed", 1, "the seed of the mutations")
)

// Mutants returns programs that each differ from one of seeds by a few words, signs or lines.
func Mutants(seeds []*source.File) []*source.File {
	piece := regexp.MustCompile(`(?s)\w+|\n +|\*\*|:=|.`)
	random := rand.New(rand.NewPCG(*mutantSeed, 0))
	split := make([][]string, len(seeds))
	for i, seed := range seeds {
		split[i] = piece.FindAllString(seed.Text, -1)
	}
	mutants := make([]*source.File, *mutantCount)
	for i := range mutants {
		pieces := slices.Clone(split[random.IntN(len(split))])
		for range 1 + random.IntN(3)/2 {
			pieces = mutate(random, pieces, split[random.IntN(len(split))])
		}
		text := strings.Join(pieces, "")
		mutants[i] = &source.File{Path: fmt.Sprintf("mutant %q", text), Text: text}
	}
	return mutants
}

func mutate(random *rand.Rand, pieces, donor []string) []string {
	if len(pieces) == 0 {
		return slices.Clone(donor)
	}
	at, other, from := random.IntN(len(pieces)), random.IntN(len(pieces)), random.IntN(len(donor))
	switch random.IntN(8) {
	case 0:
		return slices.Delete(pieces, at, min(len(pieces), at+1+random.IntN(3)))
	case 1:
		return slices.Insert(pieces, at, donor[from:min(len(donor), from+1+random.IntN(5))]...)
	case 2:
		pieces[at] = donor[from]
	case 3:
		pieces[at] = pieces[other]
	case 4:
		pieces[at], pieces[other] = pieces[other], pieces[at]
	case 5:
		return slices.Insert(slices.Insert(pieces, max(at, other), ")"), min(at, other), "(")
	case 6:
		at = slices.IndexFunc(pieces[at:], isName) + at
		pieces[max(at, 0)] = expressions[random.IntN(len(expressions))]
	default:
		return slices.Insert(pieces, at, signs[random.IntN(len(signs))])
	}
	return pieces
}

func isName(piece string) bool { return len(piece) == 1 && 'a' <= piece[0] && piece[0] <= 'z' }

var (
	signs = []string{
		",", "*", "**", ":", "=", ";", ".", "!", "{", "}", "'", `"`, `\`, "#", "_", "0", "e", "é",
		" ", "\t", "\f", "\n", "\n    ", "\\\n", " async ", " not ", " as x", " for x in y",
	}
	expressions = []string{
		"x", "y", "_", "__x", "__debug__", "__class__", "super()", "*x", "(x := y)", "x := y", "(yield)", "yield",
		"(yield from x)", "await x", "(lambda: x)", "lambda x, *y: x", "[x for x in y]", "(x for y in x)",
		"[x async for x in y]", "[(x := y) for y in z]", "x if y else z", "x.y", "x[y]", "x, y", "()", "f'{x}'",
	}
)
