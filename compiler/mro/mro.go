// Package mro computes Python's method resolution order, for any representation of classes.
package mro

import "slices"

// Linearise returns the C3 order of a class, or false if its bases allow none.
func Linearise[C comparable](class C, bases []C, orderOf func(C) []C) ([]C, bool) {
	var pending [][]C
	for _, base := range bases {
		pending = append(pending, orderOf(base))
	}
	pending = append(pending, bases)
	for order := []C{class}; ; {
		pending = slices.DeleteFunc(pending, func(list []C) bool { return len(list) == 0 })
		if len(pending) == 0 {
			return order, true
		}
		ready := slices.IndexFunc(pending, func(candidate []C) bool {
			return !slices.ContainsFunc(pending, func(list []C) bool { return slices.Contains(list[1:], candidate[0]) })
		})
		if ready < 0 {
			return nil, false
		}
		next := pending[ready][0]
		order = append(order, next)
		for i, list := range pending {
			if list[0] == next {
				pending[i] = list[1:]
			}
		}
	}
}
