package fuzz

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rules_ppy/compiler/cc"
	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
	"rules_ppy/e2e/internal/cpython"
)

// A longer run: ./dev test ./e2e/fuzz -first 100 -programs 500 -keep /some/folder
var (
	first     = flag.Uint64("first", 1, "the first seed")
	programs  = flag.Uint64("programs", 3, "how many programs to try")
	functions = flag.Int("functions", 12, "how many functions each has")
	checked   = flag.Bool("checked", true, "look for leaks and uses after free, rather than optimise the C")
	keep      = flag.String("keep", "", "a folder for the programs that fail")
)

func TestSeedGivesOneProgram(t *testing.T) {
	if program := Program(1, 5); program != Program(1, 5) || program == Program(2, 5) {
		t.Error("a program must depend on its seed, and on nothing else")
	}
}

func TestRandomPrograms(t *testing.T) {
	builders := map[string]*driver.Builder{}
	for mode, optimise := range map[string]bool{"unoptimised": false, "optimised": true} {
		builder, err := driver.NewBuilder(t.Context(), driver.BuildOptions{Platform: cc.HostPlatform, Checked: *checked, Optimise: optimise})
		if err != nil {
			t.Fatal(err)
		}
		builders[mode] = builder
	}
	for seed := *first; seed < *first+*programs; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			text := []byte(Program(seed, *functions))
			if err := compare(t.Context(), t.TempDir(), text, builders); err != nil {
				t.Error(err)
			}
			if t.Failed() && *keep != "" {
				t.Log("kept:", os.WriteFile(filepath.Join(*keep, fmt.Sprintf("seed%d.ppy", seed)), text, 0o644))
			}
		})
	}
}

func compare(ctx context.Context, folder string, text []byte, builders map[string]*driver.Builder) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	file, executable := filepath.Join(folder, "program.ppy"), filepath.Join(folder, "program.exe")
	if err := os.WriteFile(file, text, 0o644); err != nil {
		return err
	}
	want, err := output(cpython.Command(ctx, "", file))
	if err != nil {
		return fmt.Errorf("CPython: %w", err)
	}
	var diagnostics strings.Builder
	program, err := driver.LoadProgram(&diagnostics, file, frontend.Options{})
	if err != nil {
		return fmt.Errorf("%w\n%.1500s", err, &diagnostics)
	}
	for mode, builder := range builders {
		if err := builder.Build(ctx, program, executable); err != nil {
			return fmt.Errorf("%s: %.1500s", mode, err)
		}
		got, err := output(exec.CommandContext(ctx, executable))
		if err != nil {
			return fmt.Errorf("%s: %w", mode, err)
		}
		for i, line := range want {
			if i >= len(got) || got[i] != line || i == len(want)-1 && len(got) > len(want) {
				return fmt.Errorf("%s, line %d:\n  got  %.300q\n  want %.300q", mode, i+1, got[min(i, len(got)-1)], line)
			}
		}
	}
	return nil
}

func output(command *exec.Cmd) ([]string, error) {
	var stderr strings.Builder
	command.Stderr = &stderr
	text, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%w\n%.1500s", err, &stderr)
	}
	return strings.Split(string(text), "\n"), nil
}
