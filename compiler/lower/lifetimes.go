package lower

import (
	"slices"

	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
)

// lifetimes makes a named local live until it is rebound or its frame exits, where a finaliser
// could tell. Every other value dies at its last use.
type lifetimes struct {
	exits     []*ir.Block
	rethrows  []*ir.Block
	observed  map[*scope.Symbol]bool
	rebinding []rebinding
}

type rebinding struct {
	symbol    *scope.Symbol
	keepAlive *ir.Value
}

// outlive keeps the old value of a local until here.
func (b *builder) outlive(symbol *scope.Symbol, old *ir.Value, hint *facts.Hint, bindsValue bool) {
	if b.Library || symbol.Scope.Kind != scope.Function {
		return
	}
	if bindsValue && (b.readsAddresses || mayFinalise(hint)) {
		if b.observed == nil {
			b.observed = map[*scope.Symbol]bool{}
		}
		b.observed[symbol] = true
	}
	b.rebinding = append(b.rebinding, rebinding{symbol, b.Emit(ir.KeepAlive, old)})
}

func (b *builder) keepLocalsAlive() {
	for _, r := range b.rebinding {
		if !b.observed[r.symbol] {
			r.keepAlive.Become(b.none())
		}
	}
	for _, symbol := range slices.Backward(b.own.Symbols) {
		if b.observed[symbol] {
			for _, b.Block = range b.exits {
				b.Emit(ir.KeepAlive, b.Load(b.slot(symbol)))
			}
			for _, b.Block = range b.rethrows {
				b.Emit(ir.KeepAlive, b.Load(b.slot(symbol))).Int = ir.LeavingFrame
			}
		}
	}
}

func mayFinalise(hint *facts.Hint) bool {
	if hint == nil {
		return true
	}
	switch hint.Class {
	case "builtins:int", "builtins:float", "builtins:complex", "builtins:bool", "builtins:NoneType",
		"builtins:str", "builtins:bytes", "builtins:bytearray", "builtins:range":
		return false
	case "", "builtins:list", "builtins:tuple", "builtins:dict", "builtins:set", "builtins:frozenset":
		return slices.ContainsFunc(hint.Args, mayFinalise)
	}
	return true
}
