// Package toolchain carries the sources that every program is built with, so that the ppy
// executable needs no file beside it.
package toolchain

import (
	"embed"
	"io/fs"
)

//go:embed all:runtime all:stdlib
var sources embed.FS

var (
	// Runtime holds the C runtime: a flat folder of .c and .h files.
	Runtime = folder("runtime")
	// Stdlib holds the standard library. The module a.b is a/b.ppy or a/b/__init__.ppy.
	Stdlib = folder("stdlib")
)

func folder(name string) fs.FS {
	sub, err := fs.Sub(sources, name)
	if err != nil {
		panic(err)
	}
	return sub
}
