package check

import (
	"slices"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/types"
)

// enterContext returns what a with statement binds.
func (c *Checker) enterContext(b *binding.Binding) types.Type {
	manager := c.from(b.From)
	if types.KnownName(manager) == "ppy.dynamic" {
		c.noteBoundary(b.Node.Range().Start, b.Index)
		return types.Unknown
	}
	enter, exit := "__enter__", "__exit__"
	if b.Is(binding.Async) {
		enter, exit = "__aenter__", "__aexit__"
	}
	return c.surface(c.eachMember(manager, func(one types.Type) types.Type {
		entered := c.callSpecial(b.Node, one, enter)
		if entered == nil || c.special(one, exit) == nil {
			c.operandError(b.Node, one, "%s is no context manager: it needs `%s` and `%s`", one, enter, exit)
			return types.Unknown
		}
		if b.Is(binding.Async) {
			return c.await(b.Node, entered)
		}
		return entered
	}))
}

// swallows reports whether a context manager's __exit__ is declared to return bool or True.
func (c *Checker) swallows(b *binding.Binding) bool {
	exit := "__exit__"
	if b.Is(binding.Async) {
		exit = "__aexit__"
	}
	return slices.ContainsFunc(types.Members(c.from(b.From)), func(manager types.Type) bool {
		signatures := types.Signatures(c.special(manager, exit))
		if signatures == nil {
			return false
		}
		result := signatures[len(signatures)-1].Result
		if coroutine, ok := result.(*types.Instance); ok && b.Is(binding.Async) && len(coroutine.Args) == 3 {
			result = coroutine.Args[2]
		}
		if literal, ok := result.(*types.Literal); ok {
			return literal.Int == 1
		}
		def := signatures[0].Def
		if instance, ok := manager.(*types.Instance); ok && c.infers() && def != nil && instance.Class.Known != "" {
			return instance.Class.Name == "suppress" || instance.Class.Module == "unittest"
		}
		return isKnown(result, "builtins.bool")
	})
}
