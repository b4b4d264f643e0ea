package diag

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// longestSuggested bounds the work of comparing two names, which is quadratic.
const longestSuggested = 100

// Suggest returns the candidate that name is most likely a misspelling of, or "" if none is
// near. The answer does not depend on the order of the candidates.
func Suggest(name string, candidates []string) string {
	length := utf8.RuneCountInString(name)
	if length > longestSuggested {
		return ""
	}
	folded := strings.ToLower(name)
	best, bestDistance := "", length/3
	for _, candidate := range candidates {
		extra := utf8.RuneCountInString(candidate) - length
		if candidate == name || max(extra, -extra) > bestDistance {
			continue
		}
		distance := editDistance(folded, strings.ToLower(candidate))
		if distance < bestDistance || distance == bestDistance && (best == "" || candidate < best) {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// editDistance counts one misplaced letter, as in "lenght", as a single edit.
func editDistance(a, b string) int {
	distance := levenshtein.ComputeDistance(a, b)
	if distance == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b)))) {
		return 1
	}
	return distance
}
