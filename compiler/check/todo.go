package check

import (
	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

func (c *Checker) checkDeprecated(syntax.Node, types.Type)                              {}
func (c *Checker) checkDeprecatedName(syntax.Node, types.Type)                          {}
func (c *Checker) checkAttributeUse(*syntax.Attribute, types.Type, types.Type)          {}
func (c *Checker) checkGenericAttribute(*syntax.Attribute, *types.Member)               {}
func (c *Checker) checkDefaultOrder(syntax.Node, []*types.TypeVar)                      {}
func (c *Checker) checkTypeVariable(syntax.Node, *types.TypeVar)                        {}
func (c *Checker) checkTypeParameters(syntax.Node, []*syntax.TypeParam)                 {}
func (c *Checker) checkOverloads(*function, types.Type, []*function, []*types.Callable) {}
func (c *Checker) checkClassTest(*syntax.Call, types.Type, types.Type, bool)            {}
func (c *Checker) checkFunction(fn *function)                                           { c.checkDefaults(fn) }
func (c *Checker) checkClass(k *class) {
	k.Record()
	for _, decorator := range k.def.Decorators {
		c.inspectDecorator(decorator)
	}
}
func (c *Checker) declarationStep(_ binding.Key, s *syntax.AnnAssign) {
	c.variableAnnotation(c.frame, c.scope, s)
}
