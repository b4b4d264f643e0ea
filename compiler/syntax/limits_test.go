package syntax_test

import (
	"strings"
	"testing"

	"rules_ppy/compiler/syntax"
)

func nestedBlocks(n int) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.Repeat(" ", i) + "if x:\n")
	}
	return text.String() + strings.Repeat(" ", n) + "pass\n"
}

func TestLimits(t *testing.T) {
	around := func(before, middle, after string) func(int) string {
		return func(n int) string { return strings.Repeat(before, n) + middle + strings.Repeat(after, n) }
	}
	const deep = syntax.MaxDepth - 1 // the statement is a level too
	for name, test := range map[string]struct {
		limit   int
		program func(int) string
	}{
		"brackets":     {syntax.MaxBrackets, around("[", "", "]")},
		"f-strings":    {syntax.MaxFStrings, around("f'{", "x", "}'")},
		"blocks":       {syntax.MaxIndents, nestedBlocks},
		"digits":       {syntax.MaxIntDigits, around("", "", "9")},
		"elifs":        {syntax.MaxElifs, around("", "if x: pass\n", "elif y: pass\n")},
		"sum":          {deep, around("", "x", "+x")},
		"power":        {deep, around("", "x", "**x")},
		"attributes":   {deep, around("", "x", ".y")},
		"calls":        {deep, around("", "x", "()")},
		"negations":    {deep, around("-", "x", "")},
		"lambdas":      {syntax.MaxLambdas, around("lambda:", "x", "")},
		"conditionals": {deep, around("x if y else ", "x", "")},
	} {
		if _, diags := parse(test.program(test.limit)); len(diags) != 0 {
			t.Errorf("%s at the limit: %v", name, diags[0])
		}
		for _, size := range []int{test.limit + 1, 10 * test.limit} {
			if _, diags := parse(test.program(size)); len(diags) != 1 || !strings.Contains(diags[0].Message, "the limit is") {
				t.Errorf("%s of size %d: got %v, want one refusal", name, size, diags)
			}
		}
	}
}

func TestChainsInsideChainsAddUp(t *testing.T) {
	chain := strings.Repeat("+x", syntax.MaxDepth/2)
	if _, diags := parse("((x" + chain + ")" + chain + ")" + chain); len(diags) != 1 {
		t.Errorf("got %v, want one refusal", diags)
	}
}

func TestWidthHasNoLimit(t *testing.T) {
	const entries = 50000
	tree, diags := parse("{" + strings.Repeat("a.b: c + 1,\n", entries) + "}")
	if len(diags) != 0 || len(tree.Body[0].(*syntax.ExprStmt).Value.(*syntax.Dict).Keys) != entries {
		t.Errorf("got %v", diags)
	}
}

func TestErrorsAreCapped(t *testing.T) {
	_, diags := parse(strings.Repeat("a b\n$\n", 1000))
	if last := diags[len(diags)-1]; len(diags) != syntax.MaxErrors || len(last.Notes) != 1 || last.File.Line(last.Span.Start) != syntax.MaxErrors {
		t.Errorf("got %d diagnostics, the last being %+v", len(diags), last)
	}
}
