package check

import (
	"slices"
	"strings"

	"rules_ppy/compiler/plugin"
	"rules_ppy/compiler/types"
)

// A foreign module is one that an embedded interpreter runs. Its stubs or sources are read for their
// annotations alone. They were written against typeshed, and meet our own library instead: where
// both have a name, ours counts, and typeshed's twin of the module supplies the rest.

// foreign is what a checker has learned of foreign modules and from their plugins.
type foreign struct {
	usesPackages bool
	looseModules map[string]bool
	standIns     map[[2]*types.Class]bool
}

// IsStandardModule reports whether Python's standard library has a top-level module.
func IsStandardModule(name string) bool { return standardModules[name] }

// UsePackage adds the plugin that is shipped for a top-level package, if there is one.
func (c *Checker) UsePackage(name string) {
	c.usesPackages = true
	if shipped := plugin.Shipped(name); shipped != nil && !slices.Contains(c.config.Plugins, shipped) {
		c.config.Plugins = append(slices.Clip(c.config.Plugins), shipped)
		c.looseModules, c.standIns = nil, nil
	}
}

// Untyped returns a foreign module without types. What it holds is Dynamic, unless the rest of its
// package is typed or a plugin vouches for it.
func (c *Checker) Untyped(name string, inTypedPackage bool) *types.Module {
	content := types.Dynamic
	if c.vouched("untyped", name) || inTypedPackage {
		content = types.Unknown
	}
	return &types.Module{Name: name, Source: untypedNames{content}}
}

type untypedNames struct{ content types.Type }

func (untypedNames) Names() []string { return nil }

func (u untypedNames) Member(name string) *types.Member {
	return &types.Member{Name: name, Flags: types.Undeclared, Fixed: u.content}
}

// isInterpreted reports whether a value is a foreign module, comes from one, or runs code from a string.
func (c *Checker) isInterpreted(t types.Type) bool {
	module, _ := t.(*types.Module)
	if class := types.ClassOf(t); class != nil {
		return class.Foreign
	} else if instance, ok := t.(*types.Instance); ok {
		return instance.Class.Foreign
	} else if def := types.DefOf(t); def != nil && def.Module != "" && def.Known == "" {
		module = c.config.Import(def.Module)
	}
	if module == nil {
		known := types.KnownName(t)
		return known == "builtins.eval" || known == "builtins.exec" || known == "builtins.compile"
	}
	names, hasSource := module.Source.(moduleNames)
	_, untyped := module.Source.(untypedNames)
	return untyped || hasSource && names.Foreign
}

func (c *Checker) inForeignModule() bool { return c.module != nil && c.module.Foreign }

// modelledValue returns what the library has for a name that typeshed defines, or nil.
func (c *Checker) modelledValue(m *Module, name string) types.Type {
	module := m.Name
	switch {
	case !m.IsStub || strings.HasPrefix(name, "_"):
		return nil
	case module == "typing_extensions":
		module = "typing"
	case module == "_collections_abc":
		module = "collections.abc"
	case !standardModules[topPackage(module)]:
		return nil
	}
	if specialForms[module+"."+name] {
		return &types.Form{Special: module + "." + name}
	}
	if ours := c.config.Import(module); ours == nil || !ours.Library {
		return nil
	}
	return c.libraryValue(module, name)
}

// unmodelledValue returns, for a foreign module, a name that a module of the library lacks; or nil.
func (c *Checker) unmodelledValue(module *types.Module, name string) types.Type {
	if !c.inForeignModule() || !module.Library {
		return nil
	}
	if known := module.Name + "." + name; specialForms[known] {
		return &types.Form{Special: known}
	}
	if name == "deprecated" { // typing stands in for typing_extensions, which has it
		return c.libraryValue("warnings", name)
	}
	return c.twinValue(module.Name, name)
}

// hasByPlugin reports whether a plugin knows a member that a foreign class does not declare.
func (c *Checker) hasByPlugin(t types.Type, name string) bool {
	instance, ok := t.(*types.Instance)
	return ok && instance.Class.Foreign && c.vouched("member", instance.Class.FullName()+"."+name)
}

func topPackage(module string) string {
	top, _, _ := strings.Cut(module, ".")
	return top
}
