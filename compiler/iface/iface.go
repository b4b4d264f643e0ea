// Package iface reads and writes .ppyi files: all that a dependent may know of a target.
//
// A file holds the names and types of the target's modules, and a copy of each declaration from
// further down that those types reach, so a target's direct dependencies suffice to check it. It
// holds no position, comment or body, and equal interfaces are equal bytes.
package iface

// Interface is a decoded .ppyi file. It never changes, so concurrent checks may share it.
type Interface struct {
	names        []string
	modules      map[string]*node
	declarations map[string]*node
}

// Decode reads a .ppyi file.
func Decode(data []byte) (*Interface, error) {
	root, err := unmarshal(data)
	if err != nil {
		return nil, err
	}
	return interfaceOf(root), nil
}

func interfaceOf(root *node) *Interface {
	decoded := &Interface{modules: map[string]*node{}, declarations: map[string]*node{}}
	for _, module := range root.child(0).children {
		decoded.names, decoded.modules[module.text] = append(decoded.names, module.text), module
	}
	for _, declaration := range root.child(1).children {
		decoded.declarations[declaration.text] = declaration
	}
	return decoded
}

// Modules returns the sorted names of the target's own modules.
func (i *Interface) Modules() []string { return i.names }
