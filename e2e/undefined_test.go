//go:build slow

package e2e

import "testing"

// The other tests trap undefined behaviour in the runtime alone.
func TestSlowProgramsHaveNoUndefinedBehaviour(t *testing.T) {
	for mode, options := range modes {
		options.Sanitised = true
		builder := newBuilder(t, options)
		t.Run(mode, func(t *testing.T) {
			eachProgram(t, func(t *testing.T, p *program) { p.verify(t, builder) })
		})
	}
}
