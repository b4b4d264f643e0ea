// Package actions carries out what the rules ask of Bazel. An action's first argument names it,
// and it reads no file but those that the other arguments name.
package actions

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"rules_ppy/compiler/driver"
	"rules_ppy/worker"
)

// A verb declares an action's flags, and returns the work to do once they are parsed.
type verb func(a *action) func() error

var verbs = map[string]verb{
	"check":         check,
	"check-types":   checkTypes,
	"interpreter":   interpreterObject,
	"package-types": packageTypes,
	"compile":       compile,
	"optimize":      optimize,
	"compile-c":     compileC,
	"link":          link,
	"libc":          libc,
	"runtime":       runtime,
	"library-ir":    libraryIR,
	"imports":       imports,
	"library":       library,
}

type action struct {
	ctx    context.Context
	dir    string // absolute
	flags  *pflag.FlagSet
	output io.Writer
}

// Handle is a worker.Handler.
func Handle(ctx context.Context, request worker.Request, output io.Writer) int {
	return driver.ExitStatus(output, driver.Guard(func() error {
		if len(request.Arguments) == 0 || verbs[request.Arguments[0]] == nil {
			return fmt.Errorf("unknown action %q: the rules and the ppy executable must be of one release", request.Arguments)
		}
		dir, err := filepath.Abs(request.Dir)
		if err != nil {
			return err
		}
		name := request.Arguments[0]
		a := &action{ctx: ctx, dir: dir, flags: pflag.NewFlagSet(name, pflag.ContinueOnError), output: output}
		a.flags.SetOutput(output)
		work := verbs[name](a)
		if err := errors.Join(a.flags.Parse(request.Arguments[1:]), ctx.Err()); err != nil {
			return err
		}
		return work()
	}))
}

func (a *action) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(a.dir, path)
}

// path declares a flag that names a file, and yields its absolute path, or "" without the flag.
func (a *action) path(name string) *string {
	value := new(string)
	a.flags.Func(name, "", func(path string) error {
		*value = a.resolve(path)
		return nil
	})
	return value
}

// paths is path for a flag that can be repeated.
func (a *action) paths(name string) *[]string {
	values := new([]string)
	a.flags.Func(name, "", func(path string) error {
		*values = append(*values, a.resolve(path))
		return nil
	})
	return values
}

func write(path string, content []byte) error { return os.WriteFile(path, content, 0o644) }
