//go:build slow

package actions

import "testing"

func TestSlowMemoryStaysFlat(t *testing.T) {
	heaps := soak(t, 10_000)
	t.Logf("live bytes after each 1,000 requests: %v", heaps)
	if middle, last := heaps[4], heaps[9]; last > middle+4<<20 {
		t.Errorf("the heap grew from %d to %d bytes", middle, last)
	}
}
