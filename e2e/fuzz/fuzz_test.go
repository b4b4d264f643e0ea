package fuzz

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"rules_ppy/compiler/cc"
	"rules_ppy/compiler/driver"
	"rules_ppy/compiler/frontend"
	"rules_ppy/e2e/internal/cpython"
)

// A longer run: ./dev test ./e2e/fuzz -timeout 1h -first 0 -programs 5000 -keep /some/folder
var (
	first    = flag.Uint64("first", 130, "the first seed")
	programs = flag.Uint64("programs", 40, "how many programs to try")
	checked  = flag.Bool("checked", true, "look for leaks and uses after free, rather than optimise the C")
	keep     = flag.String("keep", "", "a folder for the files that fail")
)

func TestSeedGivesOneProgram(t *testing.T) {
	if Source(1, 1) == Source(2, 1) || !strings.HasSuffix(Source(1, 2), program(2)) {
		t.Error("a program must depend on its seed, and on nothing else")
	}
}

func TestRandomPrograms(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	builders := map[string]*driver.Builder{}
	for mode, optimise := range map[string]bool{"unoptimised": false, "optimised": true} {
		builder, err := driver.NewBuilder(t.Context(), driver.BuildOptions{Platform: cc.HostPlatform, Checked: *checked, Optimise: optimise})
		if err != nil {
			t.Fatal(err)
		}
		builders[mode] = builder
	}
	t.Run("seeds", func(t *testing.T) {
		for seed, end := *first, *first+*programs; seed < end; seed += BatchSize - seed%BatchSize {
			count := min(BatchSize-seed%BatchSize, end-seed)
			name, text := fmt.Sprintf("%d-%d", seed, seed+count-1), []byte(Source(seed, count))
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				if err := compare(t.Context(), t.TempDir(), text, builders); err != nil {
					t.Error(err)
				}
				if t.Failed() && *keep != "" {
					t.Log("kept:", os.WriteFile(filepath.Join(*keep, "seeds"+name+".ppy"), text, 0o644))
				}
			})
		}
	})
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
		if err := errors.Join(difference(got, want), err); err != nil {
			return fmt.Errorf("%s: %w", mode, err)
		}
	}
	return nil
}

// difference describes the first line that differs, and names the program that printed it.
func difference(got, want []string) error {
	const ended = "<end of output>"
	got, want, program := append(got, ended), append(slices.Clip(want), ended), ""
	for i, line := range want {
		if got[i] != line {
			return fmt.Errorf("%s, line %d:\n  got  %.300q\n  want %.300q", program, i+1, got[i], line)
		}
		if strings.HasPrefix(line, Marker) {
			program = line
		}
	}
	return nil
}

func output(command *exec.Cmd) ([]string, error) {
	var stderr strings.Builder
	command.Stderr = &stderr
	text, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%w\n%.1500s", err, &stderr)
	}
	return strings.Split(string(text), "\n"), err
}
