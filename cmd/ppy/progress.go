package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

// A build that ends sooner than this shows no progress.
const quietTime = time.Second

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// showProgress keeps a status on the last line of a terminal, until stop is called.
func showProgress(status func() string) (stop func()) {
	if !isTerminal(os.Stderr) {
		return func() {}
	}
	return writeProgress(os.Stderr, status)
}

func writeProgress(terminal io.Writer, status func() string) (stop func()) {
	const eraseLine = "\r\x1b[K"
	stopping, stopped, start := make(chan struct{}), make(chan struct{}), time.Now()
	go func() {
		defer close(stopped)
		for wait, erase := quietTime, ""; ; wait, erase = quietTime/4, eraseLine {
			select {
			case <-stopping:
				_, _ = io.WriteString(terminal, erase)
				return
			case <-time.After(wait):
				_, _ = fmt.Fprintf(terminal, "%s%s (%d s)", eraseLine, status(), time.Since(start)/time.Second)
			}
		}
	}()
	return func() { close(stopping); <-stopped }
}
