package lsp

import (
	"math/rand/v2"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"rules_ppy/compiler/check"
	"rules_ppy/compiler/source"
	"rules_ppy/editor/workspace"
)

func randomText(random *rand.Rand) (text string) {
	for range random.IntN(12) {
		text += []string{"a", "é", "è", "🍰", "\n"}[random.IntN(5)]
	}
	return text
}

func TestPositionsRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		file := &source.File{Text: randomText(random)}
		for offset := range file.Text + "." {
			if got := offsetOf(file, positionOf(file, int32(offset))); got != int32(offset) {
				t.Fatalf("%q: %d came back as %d", file.Text, offset, got)
			}
		}
	}
	file := &source.File{Text: "🍰\nb"}
	for position, want := range map[protocol.Position]int32{{Character: 1}: 0, {Character: 9}: 4, {Line: 7}: 6} {
		if got := offsetOf(file, position); got != want {
			t.Errorf("%v is at %d, want %d", position, got, want)
		}
	}
}

// A name before or after an edit is found in the check of the text before it, and back again.
func TestPlacesCarryOverAnEdit(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		head, tail := randomText(random)+"XY"+randomText(random), randomText(random)+"."+"ZW"+randomText(random)
		old, now := &source.File{Text: head + randomText(random) + tail}, &source.File{Text: head + randomText(random) + tail}
		v := newView(&workspace.Analysis{Module: &check.Module{Unit: &check.Unit{File: old}}}, now, "\n")
		for _, name := range []string{"XY", "ZW"} {
			then, start := int32(strings.Index(old.Text, name)), int32(strings.Index(now.Text, name))
			asked := rangeOf(now, source.Span{Start: start, End: start + 2})
			if v.offset(asked.Start) != then || v.rangeIn(old, source.Span{Start: then, End: then + 2}) != asked {
				t.Fatalf("%s is lost from %q to %q", name, old.Text, now.Text)
			}
		}
	}
}
