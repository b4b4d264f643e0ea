//go:build slow

package query

import "testing"

func TestSlowEveryPrefixGetsAnswers(t *testing.T) { typePrograms(t, 1) }

func TestSlowManyCutsGetAnswers(t *testing.T) { cutPrograms(t, 10_000) }
