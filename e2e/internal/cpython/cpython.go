// Package cpython runs PPy programs on the python3 on PATH, whose behaviour is their meaning.
package cpython

import (
	"context"
	"os"
	"os/exec"
	"slices"

	"rules_ppy/compiler/compare"
)

// Command runs a file. Its imports resolve from root, unless that is empty.
func Command(ctx context.Context, root, file string) *exec.Cmd {
	return CommandOn(ctx, []string{"python3"}, root, file)
}

// CommandOn is Command with the words that start another interpreter.
func CommandOn(ctx context.Context, python []string, root, file string) *exec.Cmd {
	command := exec.CommandContext(ctx, python[0], slices.Concat(python[1:], []string{"-I"}, compare.PythonArguments(root, file))...)
	command.Env = append(os.Environ(), "LC_ALL=C.UTF-8")
	return command
}
