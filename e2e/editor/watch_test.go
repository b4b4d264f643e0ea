package editor

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestWatch(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	watch := exec.CommandContext(ctx, "ppy", "check", "--watch", "main.ppy")
	watch.Dir = t.TempDir()
	write(t, watch.Dir, "main.ppy", "from later import sizes\nn: int = sizes.first\n")
	output, err := watch.StdoutPipe()
	must(t, err)
	watch.Stderr = watch.Stdout
	must(t, watch.Start())
	lines := bufio.NewScanner(output)
	await := func(text string) {
		for lines.Scan() {
			if strings.Contains(lines.Text(), text) {
				return
			}
		}
		t.Fatalf("it never printed %q", text)
	}
	await("error[E1102]")
	write(t, watch.Dir, "later/sizes.py", "first = ''\n")
	await("error[E1301]")
	write(t, watch.Dir, "later/sizes.py", "first = 1\n")
	await("no errors; waiting")
	must(t, watch.Process.Signal(os.Interrupt))
	must(t, watch.Wait())
}
