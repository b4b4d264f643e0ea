package driver

import (
	"errors"
	"io"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/frontend"
)

// This file stands in for backend.go until the back end exists.

type IR []byte
type Library func(module string) (IR, error)
type LowerOptions struct{ Library, Test bool }

func Lower([]*frontend.Module, LowerOptions) (IR, []diag.Diagnostic) { return nil, nil }
func (IR) Imports() (map[string][]string, error)                     { return nil, errors.ErrUnsupported }
func (IR) Dump(io.Writer) error                                      { return errors.ErrUnsupported }
func UnoptimisedC(IR, string) ([]byte, error)                        { return nil, errors.ErrUnsupported }
func OptimisedC([]IR, string, Library, int) ([][]byte, error)        { return nil, errors.ErrUnsupported }
func LibraryC(string, Library) ([]byte, error)                       { return nil, errors.ErrUnsupported }
