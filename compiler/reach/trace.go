package reach

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

var kindNames = [...]string{
	"loaded", "entered", "bound", "leaked", "defined", "inhabited", "constructed", "named", "any name", "any module", "any constructor",
}

// trace prints each fact, followed by the chain of facts that led to it.
func (a *analysis) trace(w io.Writer) {
	var lines []string
	for f := range a.cause {
		var chain []string
		for ; f != (fact{}); f = a.cause[f] {
			chain = append(chain, kindNames[f.kind]+" "+f.subject)
		}
		lines = append(lines, strings.Join(chain, " < "))
	}
	slices.Sort(lines)
	_, _ = fmt.Fprintln(w, strings.Join(lines, "\n"))
}
