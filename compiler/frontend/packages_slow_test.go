//go:build slow

package frontend

import "testing"

func TestHeavyLibraries(t *testing.T) { checkMarkedFolder(t, "heavy_packages") }
