// Package protocol holds the messages of Bazel's worker protocol.
package protocol

//go:generate protoc --go_out=paths=source_relative:. protocol.proto
