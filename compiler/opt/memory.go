package opt

import (
	"slices"

	"rules_ppy/compiler/ir"
)

// region is a part of memory that changes apart from the others.
type region int

const (
	fields region = iota
	finalFields
	listLengths
	tableKeys
	otherMemory
	regionCount
)

// memory numbers the state of each region. Loads in one state agree.
type memory [regionCount]int32

func regionRead(v *ir.Value) region {
	switch {
	case v.Op == ir.LoadField || v.Op == ir.StoreField:
		if isFinal(v) {
			return finalFields
		}
		return fields
	case v.Op == ir.ListLength:
		return listLengths
	case slices.Contains(ir.DictPosition, v.Op):
		return tableKeys
	}
	return otherMemory
}

// keepsShapes reports whether an operation leaves every list its length and every dict its keys.
func keepsShapes(op *ir.Op) bool {
	switch op {
	case ir.DictStoreAt, ir.StoreGlobal, ir.GetGlobal, ir.CheckBound, ir.MakeList, ir.BuildString, ir.StrAppend, ir.ExpectLayout, ir.CheckConcrete:
		return true
	}
	return op.Name == "ppy_list_store" || op.Effect == ir.Adds && slices.Contains([]string{"str", "int", "float"}, op.Class)
}

func (p *Program) memoryAfter(m memory, v *ir.Value) memory {
	op, changed := v.Op, v.ID+1
	switch {
	case op.Effect < ir.Adds || op == ir.KeepAlive || op == ir.Poll || op == ir.Trace:
		return m
	case op == ir.StoreField:
		m[regionRead(v)] = changed
	case op.Effect == ir.Calls:
		m = memory{changed, m[finalFields], changed, changed, changed}
		if setsFinals(v) {
			m[finalFields] = changed
		}
	case keepsShapes(op):
		m[otherMemory] = changed
	case op == ir.ListAppend:
		m[otherMemory], m[listLengths] = changed, changed
	default:
		m[otherMemory], m[listLengths], m[tableKeys] = changed, changed, changed
	}
	if p.hasKeyMethods { // which may read anything
		m[tableKeys] = changed
	}
	return m
}

// memoryAtStarts assumes that a loop changes nothing until it sees otherwise.
func (p *Program) memoryAtStarts(f *ir.Func) []memory {
	starts, ends, visited := make([]memory, f.BlockCount()), make([]memory, f.BlockCount()), make([]bool, f.BlockCount())
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks {
			state, own, isFirst := memory{}, -b.ID-1, true
			for _, pred := range b.Preds {
				if !visited[pred.ID] {
					continue
				}
				if isFirst {
					state, isFirst = ends[pred.ID], false
				}
				for r := range regionCount {
					if state[r] != ends[pred.ID][r] || starts[b.ID][r] == own {
						state[r] = own
					}
				}
			}
			changed = changed || !visited[b.ID] || state != starts[b.ID]
			starts[b.ID], visited[b.ID] = state, true
			for _, v := range b.Values {
				state = p.memoryAfter(state, v)
			}
			ends[b.ID] = state
		}
	}
	return starts
}
