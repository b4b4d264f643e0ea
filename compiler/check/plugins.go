package check

import (
	"strings"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

func (c *Checker) hasPlugins() bool {
	return len(c.config.Plugins) > 0 && !c.module.Library && !c.module.Foreign
}

// pluginAnswer returns the type that a plugin has named, as the current scope reads it; or nil if it named none.
func (c *Checker) pluginAnswer(at syntax.Node, annotation string, err error) types.Type {
	if err != nil {
		c.pluginFailed(at, err)
		return types.Unknown
	}
	if annotation == "" {
		return nil
	}
	if annotation == "Any" {
		return types.Unknown
	}
	t := c.tryTypeExpr(&syntax.StrLit{Value: annotation})
	if t == nil {
		c.errorf(at, diag.PluginFailed, "a plugin answered `%s`, which is no type here", annotation)
	}
	return orUnknown(t)
}

func (c *Checker) pluginFailed(at syntax.Node, err error) {
	if found := c.errorf(at, diag.PluginFailed, "a plugin failed"); found != nil {
		found.Notes = strings.Split(err.Error(), "\n")
	}
}

// askPlugins returns the type of what the checker cannot find on a receiver, or nil. Args is nil
// for an attribute.
func (c *Checker) askPlugins(at syntax.Node, receiver types.Type, name string, args []types.Type) types.Type {
	if !c.hasPlugins() {
		return nil
	}
	annotation, err := c.config.Plugins.Resolve(receiver, name, args)
	return c.pluginAnswer(at, annotation, err)
}

func (c *Checker) argumentTypes(k *call) []types.Type {
	c.evaluateArguments(k)
	args := make([]types.Type, len(k.args))
	for i, arg := range k.args {
		args[i] = c.starredItem(orUnknown(arg.typ))
	}
	return args
}

// pluginMethod evaluates the callee of a call. For a method that only a plugin knows it returns a
// function that takes anything, and gives what the plugin says.
func (c *Checker) pluginMethod(e *syntax.Call, method *syntax.Attribute) types.Type {
	receiver := c.expr(method.Value, nil)
	if c.member(receiver, c.mangled(method.Attr.Text)) == nil {
		outer, failures := c.silence(), c.failures
		args := c.argumentTypes(&call{args: c.argumentsOfCall(e)})
		c.failures = failures
		c.leave(outer)
		if result := c.askPlugins(e, receiver, method.Attr.Text, args); result != nil {
			return &types.Callable{Rest: types.Any, Result: result}
		}
	}
	callee := c.surface(c.attributeFrom(method, receiver))
	c.record(method, callee)
	return callee
}

// refined returns what a plugin makes of the result of a call, or else that result.
func (c *Checker) refined(callee types.Type, k *call, result types.Type) types.Type {
	name := types.FullName(callee)
	if name == "" {
		return result
	}
	annotation, err := c.config.Plugins.Refine(name, c.argumentTypes(k), result)
	if better := c.pluginAnswer(k.node, annotation, err); better != nil {
		return better
	}
	return result
}

// vouchesIn returns the test by which the subset rules ask the plugins about a module.
func (c *Checker) vouchesIn(m *Module) func(at source.Span, role string, t types.Type) bool {
	return func(at source.Span, role string, t types.Type) bool {
		name := types.FullName(t)
		if instance, ok := t.(*types.Instance); ok {
			name = instance.Class.FullName()
		} else if module, ok := t.(*types.Module); ok {
			return c.isLoose(module.Name)
		}
		vouched, err := c.config.Plugins.Vouches(role, name)
		if err != nil {
			defer c.leave(c.enter(m.top, m.Scopes.Module))
			c.reporting = true
			c.pluginFailed(at, err)
		}
		return vouched || err != nil || standardModules[topPackage(name)]
	}
}
