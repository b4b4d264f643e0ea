package check

import (
	"slices"
	"strings"

	"rules_ppy/compiler/types"
)

// The twin of a module is a second description of it, which is asked only about what the first
// lacks: typeshed's for a module of the library, and the source for a stub.

func (c *Checker) twinValue(module, name string) types.Type {
	if c.config.Twin == nil {
		return nil
	}
	if twin := c.config.Twin(module); twin != nil {
		if member := twin.Source.Member(name); member != nil {
			return member.Type()
		}
	}
	return nil
}

// twinMember returns the member that the twin of a class, or of one of its ancestors, defines; or nil.
func (c *Checker) twinMember(class *types.Class, name string) *types.Member {
	if c.config.Twin == nil {
		return nil
	}
	for _, ancestor := range append([]*types.Instance{class.Of()}, class.Header().MRO...) {
		module := ancestor.Class.Module
		if known := ancestor.Class.Known; known != "" {
			module = known[:strings.LastIndexByte(known, '.')]
		}
		if isObject(ancestor) || class.Foreign != ancestor.Class.Foreign || c.config.Twin(module) == nil {
			continue
		}
		names := c.config.Twin(module).Source.(moduleNames)
		if symbol := names.Symbols[ancestor.Class.Name]; symbol != nil {
			if twin := types.ClassOf(c.variableType(names.top, symbol)); twin != nil && twin.Own(name) != nil {
				return twin.Own(name)
			}
		}
	}
	return nil
}

// hasInCPython reports whether a value of a library class has a member once the interpreter holds it.
func (c *Checker) hasInCPython(t types.Type, name string) bool {
	instance := c.nominal(t)
	return instance != nil && !instance.Class.Foreign && c.twinMember(instance.Class, name) != nil
}

// isImplemented reports whether the source of a loose class has a member that its stub leaves out.
func (c *Checker) isImplemented(class *types.Class, name string) bool {
	return c.isLooseClass(class) && !c.inForeignModule() && c.twinMember(class, name) != nil
}

// implementationTakes reports whether a call's arguments bind to the source of a loose stub's function.
func (c *Checker) implementationTakes(signature *types.Callable, k *call) bool {
	fn := sourceOf(signature)
	if fn == nil || !fn.main.module.IsStub || !c.isLoose(fn.main.module.Name) {
		return false
	}
	var implementation types.Type
	if fn.owner == nil {
		implementation = c.twinValue(fn.main.module.Name, fn.info.Name)
	} else if member := c.twinMember(fn.owner.Class, fn.info.Name); member != nil {
		implementation = member.Type()
	}
	defer c.leave(c.silence())
	return slices.ContainsFunc(types.Signatures(implementation), func(one *types.Callable) bool {
		if signature.Receiver != nil && len(one.Params) > 0 {
			one = one.WithResult(one.Result)
			one.Params = one.Params[1:]
		}
		return c.bindArguments(k, one).fault == nil
	})
}
