package lower

import (
	"slices"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

// The kinds of variable that CheckBound names in its message.
const (
	unboundLocal = iota
	unboundFree
	unboundGlobal
)

func (b *builder) slot(symbol *scope.Symbol) ir.Slot {
	slot, ok := b.slots[symbol]
	if !ok {
		slot = b.Func.NewSlot()
		b.slots[symbol] = slot
	}
	return slot
}

// inCell reports whether closures share a variable, rather than each holding its one value.
func (l *lowerer) inCell(symbol *scope.Symbol) bool {
	if l.readLater[symbol] {
		return true
	}
	if !symbol.Captured || symbol.Scope.Kind == scope.Class || symbol.Scope.Kind == scope.TypeParams {
		return false
	}
	byValue, known := l.byValue[symbol]
	if !known {
		byValue = isSetBeforeCapture(symbol)
		l.byValue[symbol] = byValue
	}
	return !byValue
}

func isSetBeforeCapture(symbol *scope.Symbol) bool {
	if len(symbol.Bindings) != 1 || symbol.BoundRemotely {
		return false
	}
	switch binding := symbol.Bindings[0].(type) {
	case *syntax.Param:
		return true
	case *syntax.AnnAssign:
		if binding.Value == nil {
			return false
		}
	case *syntax.Assign, *syntax.FunctionDef, *syntax.ClassDef:
	default:
		return false
	}
	statement := symbol.Bindings[0].(syntax.Stmt)
	function, ok := symbol.Scope.Node.(*syntax.FunctionDef)
	return ok && slices.Contains(function.Body, statement) && !isCapturedBefore(symbol, symbol.Scope, statement.Range().End)
}

func isCapturedBefore(symbol *scope.Symbol, within *scope.Scope, offset int32) bool {
	return slices.ContainsFunc(within.Children, func(child *scope.Scope) bool {
		return child.Node.Range().Start < offset && (slices.Contains(child.Free, symbol) || isCapturedBefore(symbol, child, offset))
	})
}

// openScope starts the variables of a scope whose code is about to run.
func (b *builder) openScope(s *scope.Scope) {
	for _, symbol := range s.Symbols {
		if b.inCell(symbol) {
			b.Store(b.slot(symbol), b.newCell())
		} else {
			b.Store(b.slot(symbol), b.Const(ir.Null))
		}
	}
}

func (b *builder) newCell() *ir.Value {
	return b.EmitNamed(ir.NewObject, "object", b.Const(ir.NativeClass("cell")), b.Const(ir.Null))
}

// within lowers code in a scope that runs inline.
func (b *builder) within(s *scope.Scope, lower func()) {
	outer, class := b.scope, b.class
	b.scope, b.class = s, nil
	b.openScope(s)
	lower()
	b.scope, b.class = outer, class
}

func (b *builder) cellField(op *ir.Op, symbol *scope.Symbol, args ...*ir.Value) *ir.Value {
	return b.Field(op, "cell_contents", "object", 0, append([]*ir.Value{b.Load(b.slot(symbol))}, args...)...)
}

func (b *builder) loadName(name *syntax.Name) *ir.Value {
	if constant := b.namedConstant(name); constant != nil {
		return b.Const(constant)
	}
	symbol := b.symbolOf(name)
	if symbol == nil {
		return b.loadUnbound(name)
	}
	return b.loadSymbol(symbol)
}

// namedConstant returns the value of a name that the compiler knows, or nil.
func (l *lowerer) namedConstant(e syntax.Expr) *ir.Constant {
	switch l.qualifiedName(e) {
	case "builtins.NotImplemented":
		return ir.NotImplemented
	case "builtins.Ellipsis":
		return ir.Ellipsis
	case "builtins.__debug__":
		return ir.True
	case "typing.TYPE_CHECKING":
		return ir.False
	case "_native.DONE":
		return ir.Done
	case "_native.MISSING":
		return ir.Missing
	}
	return nil
}

// peek reads a variable that is not global, and gives null if it is unset.
func (b *builder) peek(symbol *scope.Symbol) *ir.Value {
	if class := b.staticClasses[symbol]; class != nil {
		return b.Const(class)
	}
	if b.inCell(symbol) {
		return b.cellField(ir.LoadField, symbol)
	}
	if b.holdsScalar(symbol) {
		word := b.wordOf(b.loadScalar(b.scalarVariable(symbol)))
		b.Store(b.slot(symbol), word)
		return word
	}
	return b.Load(b.slot(symbol))
}

func (b *builder) loadSymbol(symbol *scope.Symbol) *ir.Value {
	if symbol.Scope.Kind == scope.Module {
		return b.loadGlobal(symbol.Name)
	}
	v := b.peek(symbol)
	if v.Op == ir.Const {
		return v
	}
	if symbol.Scope.Kind == scope.Class && symbol != symbol.Scope.ClassCell {
		return b.orElse(v, ir.Null, func() *ir.Value { return b.loadGlobal(symbol.Name) })
	}
	kind := int64(unboundLocal)
	if slices.Contains(b.own.Free, symbol) {
		kind = unboundFree
	}
	b.Emit(ir.CheckBound, v, b.Raw(kind), b.Str(symbol.Name))
	return v
}

func (b *builder) loadGlobal(name string) *ir.Value {
	symbol := b.Scopes.Module.Lookup(name)
	if symbol == nil && !slices.Contains(implicitGlobals, name) {
		if b.opensGlobals {
			return b.orElse(b.Emit(ir.FindAttribute, b.moduleValue(b.Name), b.Str(name)), ir.Missing, func() *ir.Value { return b.builtin(name) })
		}
		return b.builtin(name)
	}
	v := b.EmitNamed(ir.GetGlobal, ir.Qualify(b.Name, name), b.Str(name))
	if b.bound[symbol] {
		v.Int = 1
	}
	return v
}

func (b *builder) storeGlobal(name string, v *ir.Value) {
	b.EmitNamed(ir.StoreGlobal, ir.Qualify(b.Name, name), v)
}

func (b *builder) storeName(name *syntax.Name, v *ir.Value) {
	hint := b.hint(name)
	if v.Hint == nil && v.Op != ir.Const {
		v.Hint = hint
	}
	symbol := b.symbolOf(name)
	old := b.Load(b.slot(symbol))
	b.storeSymbol(symbol, v)
	if symbol.Scope == b.own {
		b.outlive(symbol, old, hint, v.Op != ir.Const && v.Op != ir.Param)
	}
}

func (b *builder) storeSymbol(symbol *scope.Symbol, v *ir.Value) {
	switch {
	case symbol.Scope.Kind == scope.Module:
		b.storeGlobal(symbol.Name, v)
	case b.inCell(symbol):
		b.cellField(ir.StoreField, symbol, v)
	case b.holdsScalar(symbol):
		b.storeScalar(b.scalarVariable(symbol), b.scalarOfWord(v))
	default:
		b.Store(b.slot(symbol), v)
		if b.class != nil && symbol.Scope == b.scope {
			b.class.describe(ir.Member{Name: symbol.Name})
		}
	}
}

func (b *builder) deleteName(name *syntax.Name) {
	if symbol := b.symbolOf(name); symbol.Scope.Kind == scope.Module {
		v := b.EmitNamed(ir.LoadGlobal, ir.Qualify(b.Name, symbol.Name))
		b.Emit(ir.CheckBound, v, b.Raw(unboundGlobal), b.Str(symbol.Name))
	} else {
		b.loadSymbol(symbol)
	}
	b.storeName(name, b.Const(ir.Null))
}
