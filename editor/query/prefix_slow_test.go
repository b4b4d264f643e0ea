//go:build slow

package query

import "testing"

func TestSlowEveryPrefixGetsAnswers(t *testing.T) { typePrograms(t, 1) }
