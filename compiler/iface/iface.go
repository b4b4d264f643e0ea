// Package iface reads and writes .ppyi files: all that a dependent may know of a target.
package iface

import "errors"

// Interface is a decoded .ppyi file. It never changes, so concurrent checks may share it.
type Interface struct{ modules []string }

// Decode reads a .ppyi file.
func Decode(_ []byte) (*Interface, error) { return nil, errors.ErrUnsupported }

// Modules returns the sorted names of the target's own modules.
func (i *Interface) Modules() []string { return i.modules }
