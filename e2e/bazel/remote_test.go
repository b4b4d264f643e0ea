//go:build slow

package bazel

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// startExecutor serves remote execution on loopback, with the workspaces, the checkout, Go and zig
// hidden from its actions. It returns the flags that use it.
func startExecutor(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := listener.Addr().(*net.TCPAddr)
	must(t, listener.Close())
	args := []string{fmt.Sprint(address.Port), "--sandboxing_tmpfs_dir=" + scratch, "--sandboxing_tmpfs_dir=" + checkout}
	for _, tool := range []string{"go", "zig"} {
		path, err := exec.LookPath(tool)
		must(t, err)
		path, err = filepath.EvalSymlinks(path)
		must(t, err)
		args = append(args, "--sandboxing_tmpfs_dir="+strings.TrimSuffix(filepath.Dir(path), "/bin"))
	}
	server := exec.Command(filepath.Join(checkout, "tools/remote-executor"), args...)
	var messages bytes.Buffer
	server.Stdout, server.Stderr = &messages, &messages
	must(t, server.Start())
	exited := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGTERM)
		<-exited
	})
	for deadline := time.After(15 * time.Minute); ; {
		if connection, err := net.Dial("tcp", address.String()); err == nil {
			must(t, connection.Close())
			return fmt.Sprintf("build --remote_executor=grpc://%s --spawn_strategy=remote --noremote_local_fallback "+
				"--remote_download_minimal --experimental_output_paths=strip --jobs=2", address)
		}
		select {
		case <-exited:
			t.Fatalf("the executor stopped:\n%s", &messages)
		case <-deadline:
			t.Fatal("the executor does not answer")
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// executables builds the chain's binary in both modes, and returns its bytes.
func (w *workspace) executables() (both [2]string) {
	for i, mode := range []string{"opt", "fastbuild"} {
		w.run("build", "-c", mode, "//chain:main", "--remote_download_toplevel")
		w.equal(w.output(w.command("bazel-bin/chain/main")), w.onCPython("chain/main.ppy"))
		both[i] = w.read("bazel-bin/chain/main")
	}
	return both
}

func (w *workspace) expectSameExecutablesAsShared() {
	if w.executables() != shared(w.TB, "chain").executables() {
		w.Error("the executables differ from those that workers built in another folder")
	}
}

func TestSlowRemoteExecution(t *testing.T) {
	flags := startExecutor(t)
	first, second := newModule(t, flags), newModule(t, flags)
	first.extract("chain")
	second.extract("chain")
	build := []string{"test", "//chain:all", "--test_output=errors"}

	cold := first.logged(build...)
	for _, action := range cold {
		if !strings.HasPrefix(action.Runner, "remote") {
			t.Errorf("%s of %s ran on %q", action.Mnemonic, action.TargetLabel, action.Runner)
		}
	}
	if _, err := os.Stat(first.path("bazel-bin/chain/low.ppyir")); err == nil {
		t.Error("an intermediate file was downloaded")
	}
	warm := second.logged(build...)
	if executed := warm.executed(); len(warm) != len(cold) || len(executed) > 0 {
		t.Errorf("of %d actions, then %d, a second output base executed %d", len(cold), len(warm), len(executed))
	}
	t.Logf("%d actions ran remotely, and a second output base had %d cache hits", len(cold), len(warm)-len(warm.executed()))

	first.expectSameExecutablesAsShared()

	second.run("clean")
	second.replace("chain/low.ppy", "n * 3", "n * 4")
	second.equal(second.logged(build...).executed().targets("PpyCheck"), "//chain:low")
}

func (all spawns) executed() (executed spawns) {
	for _, action := range all {
		if !action.CacheHit {
			executed = append(executed, action)
		}
	}
	return executed
}

func TestSlowStrategiesGiveTheSameBytes(t *testing.T) {
	for name, flags := range map[string]string{
		"no workers":       "build --spawn_strategy=sandboxed",
		"sandboxed worker": "build --experimental_worker_multiplex_sandboxing --experimental_output_paths=strip",
	} {
		t.Run(name, func(t *testing.T) {
			w := newModule(t, flags)
			w.extract("chain")
			w.expectSameExecutablesAsShared()
		})
	}
}
