//go:build slow

package e2e

import (
	"path/filepath"
	"slices"
	"testing"
)

// runnable lists the programs in some folders, but for those that are wrong on purpose, print the time or are only checked.
func runnable(t *testing.T, folders ...string) (files []string) {
	for _, folder := range folders {
		found, err := filepath.Glob(folder + "/*.ppy")
		must(t, err)
		files = append(files, found...)
	}
	return slices.DeleteFunc(files, func(file string) bool {
		return slices.Contains([]string{"mistakes.ppy", "pydantic_models.ppy", "standard_streams.ppy", "accumulators.ppy"}, filepath.Base(file))
	})
}

func TestSlowPackages(t *testing.T) {
	verifyWithPackages(t, runnable(t, "testdata/libraries", "../compiler/frontend/testdata/packages"), "checked", "optimised")
}

// TestLibraries needs PyTorch and JAX, so only ./dev test-libraries runs it.
func TestLibraries(t *testing.T) {
	verifyWithPackages(t, runnable(t, "testdata/heavy_libraries", "../compiler/frontend/testdata/heavy_packages"), "optimised")
}
