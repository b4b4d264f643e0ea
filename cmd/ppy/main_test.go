package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"ppy": main}) }

var rewrite = flag.Bool("update", false, "rewrite the files that the scripts compare with")

// TestScripts runs each file under testdata as a session at the command line.
func TestScripts(t *testing.T) {
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: *rewrite,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PPY_CACHE", filepath.Join(cache, "rules_ppy"))
			checkout, err := filepath.Abs("../..")
			env.Setenv("CHECKOUT", checkout)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is the script command "exits STATUS PROGRAM ARG...".
func exits(script *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := script.Exec(args[1], args[2:]...)
	if failure, ok := err.(*exec.ExitError); ok {
		status = failure.ExitCode()
	} else {
		script.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		script.Fatalf("exit status %d", status)
	}
}

// BenchmarkOneShotCheck times a whole process that checks one small file, beside ty.
func BenchmarkOneShotCheck(b *testing.B) {
	folder := b.TempDir()
	text, err := os.ReadFile("../../examples/ledger/money/money.ppy")
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, "money.py"), text, 0o644)
	}
	if err != nil {
		b.Fatal(err)
	}
	for _, tool := range []string{"ppy", "ty"} {
		b.Run(tool, func(b *testing.B) {
			for b.Loop() {
				command := exec.Command(tool, "check", "money.py")
				command.Dir = folder
				if output, err := command.CombinedOutput(); err != nil {
					b.Fatalf("%v\n%s", err, output)
				}
			}
		})
	}
}
