// Package toolchain carries the sources that every program is built with, so that the ppy
// executable needs no file beside it.
package toolchain

import (
	"embed"
	"io/fs"
)

//go:embed all:runtime all:stdlib interpreter/*.py
var sources embed.FS

var (
	// Runtime holds the C runtime: a flat folder of .c and .h files.
	Runtime = folder("runtime")
	// Stdlib holds the standard library. The module a.b is a/b.ppy or a/b/__init__.ppy.
	Stdlib = folder("stdlib")
	// Interpreter holds the half of the bridge to CPython that runs there.
	Interpreter = folder("interpreter")
)

func folder(name string) fs.FS {
	sub, err := fs.Sub(sources, name)
	if err != nil {
		panic(err)
	}
	return sub
}
