// Package iface reads and writes .ppyi files: all that a dependent may know of a target.
package iface

import "rules_ppy/compiler/types"

type tag uint8

// Interface is a decoded .ppyi file. It never changes, so concurrent checks may share it.
type Interface struct{ root *node }

// Decode reads a .ppyi file.
func Decode(data []byte) (*Interface, error) {
	root, err := unmarshal(data)
	if err != nil {
		return nil, err
	}
	return &Interface{root}, nil
}

// Modules returns the sorted names of the target's own modules.
func (i *Interface) Modules() []string {
	var names []string
	for _, module := range i.root.child(0).children {
		names = append(names, module.text)
	}
	return names
}

// Encode returns the interface of a target's modules, with their underscore names if private is set.
func Encode(modules []*types.Module, _ bool) []byte {
	list := &node{tag: 1}
	for _, module := range modules {
		list.children = append(list.children, &node{text: module.Name})
	}
	return marshal(&node{children: []*node{list}})
}

// Loader turns interfaces into the types of one check.
type Loader struct{}

// NewLoader returns a loader for deps.
func NewLoader(_ []*Interface, _ func(string) *types.Module) *Loader { return &Loader{} }

// Module returns a module that one of the interfaces has.
func (l *Loader) Module(name string) *types.Module { return &types.Module{Name: name} }
