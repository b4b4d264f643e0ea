package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressShowsOnlyLongWorkAndErasesItself(t *testing.T) {
	for work, want := range map[time.Duration]string{
		900 * time.Millisecond:  "",
		1100 * time.Millisecond: "\r\x1b[Kworking (1 s)\r\x1b[K",
	} {
		synctest.Test(t, func(t *testing.T) {
			var terminal strings.Builder
			stop := writeProgress(&terminal, func() string { return "working" })
			time.Sleep(work)
			if stop(); terminal.String() != want {
				t.Errorf("after %v: got %q, want %q", work, terminal.String(), want)
			}
		})
	}
}
