package lower

import (
	"strings"

	"rules_ppy/compiler/syntax"
)

// loadCharacterNames imports the names of characters if a string could ask a codec or re for one.
// They are too large for every program to carry.
func (b *builder) loadCharacterNames() {
	asks := false
	syntax.Inspect(b.Tree, func(node syntax.Node) bool {
		switch literal := node.(type) {
		case *syntax.StrLit:
			asks = asks || literal.Value == "namereplace" || strings.Contains(literal.Value, `\N{`)
		case *syntax.BytesLit:
			asks = asks || strings.Contains(literal.Value, `\N{`)
		}
		return !asks && !b.Library
	})
	if asks {
		b.importModule("unicodedata._naming")
	}
}
