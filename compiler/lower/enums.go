package lower

import (
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/syntax"
)

// beginEnumBody prepares a class body that calls enum.auto, whose later statements see the value that it stands for.
func (b *builder) beginEnumBody(bases *ir.Value) {
	callsAuto := false
	syntax.Inspect(b.class.syntax, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.Call); ok && b.qualifiedName(call.Func) == "enum.auto" {
			callsAuto = true
		}
		_, isFunction := node.(*syntax.FunctionDef)
		return !isFunction
	})
	if callsAuto {
		b.class.autos = b.callMethod(b.importModule("enum"), "_Body", b.Str(b.class.syntax.Name.Text), bases)
	}
}

// settleAutos returns what an assignment binds: in such a body, the value with each auto() replaced.
func (b *builder) settleAutos(target *syntax.Name, v *ir.Value) *ir.Value {
	if b.class == nil || b.class.autos == nil || b.scope != b.Scopes.ScopeOf(b.class.syntax) {
		return v
	}
	generator := b.none()
	if symbol := b.scope.Lookup("_generate_next_value_"); symbol != nil {
		generator = b.orElse(b.peek(symbol), ir.Null, b.none)
	}
	return b.callMethod(b.class.autos, "settle", b.Str(b.mangled(target.Text)), v, generator)
}
