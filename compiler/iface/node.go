package iface

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
)

// version changes whenever a reader could misread an older file.
const version = 1

// maxNesting bounds the recursion of all that walks a decoded file.
const maxNesting = 500

// The field numbers of ppyi.proto.
const (
	versionField, rootField                            protowire.Number = 1, 2
	tagNumberField, textField, numberField, childField protowire.Number = 1, 2, 3, 4
)

var errDamaged = errors.New("not an interface file, or a damaged one")

// node is the one message of which an interface is made.
type node struct {
	tag      tag
	text     string
	number   int64
	children []*node
}

var absent = &node{}

// child returns a child, or a node with no tag if there are too few.
func (n *node) child(i int) *node {
	if i < 0 || i >= len(n.children) {
		return absent
	}
	return n.children[i]
}

func marshal(root *node) []byte {
	data := protowire.AppendVarint(protowire.AppendTag(nil, versionField, protowire.VarintType), version)
	return protowire.AppendBytes(protowire.AppendTag(data, rootField, protowire.BytesType), root.marshal())
}

func (n *node) marshal() []byte {
	var data []byte
	if n.tag != 0 {
		data = protowire.AppendVarint(protowire.AppendTag(data, tagNumberField, protowire.VarintType), uint64(n.tag))
	}
	if n.text != "" {
		data = protowire.AppendString(protowire.AppendTag(data, textField, protowire.BytesType), n.text)
	}
	if n.number != 0 {
		data = protowire.AppendVarint(protowire.AppendTag(data, numberField, protowire.VarintType), protowire.EncodeZigZag(n.number))
	}
	for _, child := range n.children {
		data = protowire.AppendBytes(protowire.AppendTag(data, childField, protowire.BytesType), child.marshal())
	}
	return data
}

// eachField calls visit with each field of a message: a number, or else bytes.
func eachField(data []byte, visit func(field protowire.Number, number uint64, bytes []byte) error) error {
	for len(data) > 0 {
		field, kind, size := protowire.ConsumeTag(data)
		if size < 0 {
			return errDamaged
		}
		data = data[size:]
		var number uint64
		var bytes []byte
		switch kind {
		case protowire.VarintType:
			number, size = protowire.ConsumeVarint(data)
		case protowire.BytesType:
			bytes, size = protowire.ConsumeBytes(data)
		default:
			size = -1
		}
		if size < 0 {
			return errDamaged
		}
		data = data[size:]
		if err := visit(field, number, bytes); err != nil {
			return err
		}
	}
	return nil
}

func unmarshal(data []byte) (*node, error) {
	var found uint64
	var root []byte
	err := eachField(data, func(field protowire.Number, number uint64, bytes []byte) error {
		if field == versionField {
			found = number
		} else {
			root = bytes
		}
		return nil
	})
	if err != nil || found == 0 || root == nil {
		return nil, errDamaged
	}
	if found != version {
		return nil, fmt.Errorf("the interface file has version %d, and this ppy reads version %d", found, version)
	}
	return unmarshalNode(root, 0)
}

func unmarshalNode(data []byte, depth int) (*node, error) {
	if depth > maxNesting {
		return nil, errDamaged
	}
	n := &node{}
	return n, eachField(data, func(field protowire.Number, number uint64, bytes []byte) error {
		switch field {
		case tagNumberField:
			n.tag = tag(number)
		case textField:
			n.text = string(bytes)
		case numberField:
			n.number = protowire.DecodeZigZag(number)
		case childField:
			child, err := unmarshalNode(bytes, depth+1)
			n.children = append(n.children, child)
			return err
		}
		return nil
	})
}
