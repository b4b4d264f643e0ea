package subset

import (
	"slices"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// requiresNative reports whether a decorator is @ppy.native(require=True).
func (j *judge) requiresNative(decorator syntax.Expr) bool {
	call, ok := decorator.(*syntax.Call)
	return ok && j.known(call.Func) == "ppy.native" && slices.ContainsFunc(call.Keywords, func(keyword *syntax.Keyword) bool {
		value, ok := keyword.Value.(*syntax.BoolLit)
		return keyword.Name.Text == "require" && ok && value.Value
	})
}

// native reports the first thing in a def's own body that an embedded interpreter would run.
func (j *judge) native(def *syntax.FunctionDef) {
	if !slices.ContainsFunc(def.Decorators, j.requiresNative) {
		return
	}
	var culprit syntax.Expr
	for _, statement := range def.Body {
		syntax.Inspect(statement, func(node syntax.Node) bool {
			if e, ok := node.(syntax.Expr); ok && culprit == nil && slices.ContainsFunc(types.Members(j.TypeOf(e)), j.IsInterpreted) {
				culprit = e
			}
			return culprit == nil
		})
	}
	if culprit != nil {
		j.report(culprit, diag.NotNative, "move it to the caller, or drop `require=True`",
			"`%s` is required to be native, and this needs the embedded interpreter", def.Name.Text)
	}
}
