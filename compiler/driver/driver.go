// Package driver runs the compiler's stages in order, for the command line and for Bazel's actions.
//
// Stages hand each other serialised IR, so a program takes the same path whether it is built in
// one process or in many.
package driver

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"rules_ppy/compiler/diag"
)

// ErrProgram says that the program has errors, which have been reported.
var ErrProgram = errors.New("the program has errors")

// Fault is a failure that no program should be able to cause.
type Fault struct{ Cause error }

func (f *Fault) Error() string {
	return "internal error, a fault in ppy and not in your program: " + f.Cause.Error()
}

func (f *Fault) Unwrap() error { return f.Cause }

// Guard calls work, and turns a panic into a Fault.
func Guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &Fault{fmt.Errorf("%v\n\n%s", cause, debug.Stack())}
		}
	}()
	return work()
}

// Renderer writes diagnostics in some format.
type Renderer func(io.Writer, []diag.Diagnostic) error

// Report prints diagnostics for people, and returns ErrProgram if one of them is an error.
func Report(w io.Writer, diagnostics []diag.Diagnostic) error {
	return ReportWith(diag.Render, w, diagnostics)
}

// ReportWith is Report in any format.
func ReportWith(render Renderer, w io.Writer, diagnostics []diag.Diagnostic) error {
	diag.Sort(diagnostics)
	if err := render(w, diagnostics); err != nil {
		return err
	}
	if diag.HasErrors(diagnostics) {
		return ErrProgram
	}
	return nil
}

// ExitStatus prints what the user has yet to learn of err. It returns 0 for success, 1 for errors
// in the program, and 2 for a wrong call or a fault.
func ExitStatus(w io.Writer, err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, ErrProgram):
		return 1
	}
	_, _ = fmt.Fprintln(w, "ppy:", err)
	return 2
}

func asFault(err error) error {
	if err == nil || errors.As(err, new(*Fault)) {
		return err
	}
	return &Fault{err}
}
