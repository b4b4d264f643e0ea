// Package graph finds the cycles of a directed graph.
package graph

import "slices"

// Components returns the strongly connected components that roots reach. Each comes after all
// that it leads to.
func Components[Node comparable](roots []Node, edges func(Node) []Node) [][]Node {
	var components [][]Node
	var stack []Node
	lowest := map[Node]int{}
	const finished = 1 << 30
	var visit func(Node) int
	visit = func(node Node) int {
		if low, seen := lowest[node]; seen {
			return low
		}
		position := len(stack)
		stack, lowest[node] = append(stack, node), position
		for _, next := range edges(node) {
			lowest[node] = min(visit(next), lowest[node])
		}
		if lowest[node] == position {
			component := slices.Clone(stack[position:])
			for _, member := range component {
				lowest[member] = finished
			}
			slices.Reverse(component)
			components, stack = append(components, component), stack[:position]
		}
		return lowest[node]
	}
	for _, root := range roots {
		visit(root)
	}
	return components
}
