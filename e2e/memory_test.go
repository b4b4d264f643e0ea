//go:build linux

package e2e

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"rules_ppy/compiler/cc"
	"rules_ppy/compiler/driver"
)

// TestMemoryServesLaterPhases builds without checks, as a checked build takes each block from malloc.
func TestMemoryServesLaterPhases(t *testing.T) {
	t.Parallel()
	builder := newBuilder(t, driver.BuildOptions{Platform: cc.HostPlatform})
	file, err := filepath.Abs("programs/core/memory_phases.ppy")
	must(t, err)
	survivors := load(t, file, "")
	survivors.want = survivors.onCPython(t)
	survivors.verify(t, builder)

	peak, err := strconv.Atoi(strings.TrimSpace(load(t, "testdata/phases.ppy", "").runNatively(t, builder).stdout))
	must(t, err)
	if peak > 90<<10 {
		t.Errorf("four phases of 48 MB took %d KB", peak)
	}
}
