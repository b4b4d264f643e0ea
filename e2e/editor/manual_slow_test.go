//go:build slow

package editor

import "testing"

func TestSlowManualWithBazel(t *testing.T) { followManual(t, true) }
