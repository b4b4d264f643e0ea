//go:build linux

package e2e

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
	"rules_ppy/e2e/internal/cpython"
)

// What CPython's tracebacks have and ours lack: the launcher's frames, and marks under a line.
var decoration = regexp.MustCompile(`(?m)^( +[~^]+|  File "<.*|    (runpy|return _run_|_run_code|exec\(code).*)\n`)

func TestFailures(t *testing.T) {
	t.Parallel()
	file, err := filepath.Abs("testdata/failures.ppy")
	must(t, err)
	loaded, err := driver.LoadProgram(t.Output(), file, frontend.Options{})
	must(t, err)
	executable, err := newBuilder(t, modes["optimised"]).Executable(t.Context(), loaded)
	must(t, err)
	p := &program{file: file}
	native := func(how string) func(context.Context) *exec.Cmd {
		return func(ctx context.Context) *exec.Cmd { return exec.CommandContext(ctx, executable, how) }
	}

	for _, how := range []string{"raise", "status", "message"} {
		t.Run(how, func(t *testing.T) {
			want := p.run(t, func(ctx context.Context) *exec.Cmd {
				command := cpython.Command(ctx, "", file)
				command.Args = append(command.Args, how)
				return command
			})
			want.stderr = decoration.ReplaceAllString(want.stderr, "")
			if got := p.run(t, native(how)); got != want {
				t.Errorf("got %+v\nwant %+v", got, want)
			}
		})
	}
	t.Run("recurse", func(t *testing.T) {
		got := p.run(t, native("recurse"))
		if got.status != "exit status 1" || len(got.stderr) > 2000 || !strings.HasSuffix(got.stderr, "RecursionError: maximum recursion depth exceeded\n") {
			t.Errorf("got %.3000v", got)
		}
	})
	t.Run("chain", func(t *testing.T) {
		if got := p.run(t, native("chain")); got.stdout != "started\ndropped 1\n" || got.status != "exit status 0" {
			t.Errorf("got %+v", got)
		}
	})
	t.Run("garbage", func(t *testing.T) {
		command := native("garbage")(t.Context())
		must(t, command.Run())
		// The kernel counts the memory of the process that it was forked from, too.
		var own syscall.Rusage
		must(t, syscall.Getrusage(syscall.RUSAGE_SELF, &own))
		if peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss; peak > max(own.Maxrss, 100<<10) {
			t.Errorf("10 GB of cyclic garbage took %d KB", peak)
		}
	})
	t.Run("interrupt", func(t *testing.T) {
		got := disturb(t, native("spin")(t.Context()), func(process *os.Process, _ io.Closer) error { return process.Signal(os.Interrupt) })
		if got.status != "signal: interrupt" || !strings.HasSuffix(got.stdout, "cleaned up\n") || !strings.HasSuffix(got.stderr, "KeyboardInterrupt\n") {
			t.Errorf("got %+v", got)
		}
	})
	t.Run("closed pipe", func(t *testing.T) {
		got := disturb(t, native("flood")(t.Context()), func(_ *os.Process, stdout io.Closer) error { return stdout.Close() })
		if !strings.HasPrefix(got.status, "exit status 1") || !strings.Contains(got.stderr, "BrokenPipeError: [Errno 32] Broken pipe") {
			t.Errorf("got %+v", got)
		}
	})
}

// disturb acts on a program once it has printed two lines, and gives what follows.
func disturb(t *testing.T, command *exec.Cmd, act func(*os.Process, io.Closer) error) outcome {
	var stderr strings.Builder
	command.Stderr = &stderr
	stdout, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	lines := bufio.NewReader(stdout)
	for range 2 {
		_, err = lines.ReadString('\n')
		must(t, err)
	}
	must(t, act(command.Process, stdout))
	rest, _ := io.ReadAll(lines)
	_ = command.Wait() // the status says how it ended
	return outcome{string(rest), stderr.String(), command.ProcessState.String()}
}
