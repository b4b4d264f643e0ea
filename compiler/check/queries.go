package check

import (
	"slices"

	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// This file is what an editor asks of a module that was checked with Config.ForEditor. A question
// may solve more types, so the modules of one checker answer one at a time.

// isChecked reports whether a module's statements are checked, and its mistakes reported.
func (c *Checker) isChecked(m *Module) bool { return !m.Tree.Broken || c.config.ForEditor }

func (c *Checker) isInterrupted() bool { return c.config.Interrupted != nil && c.config.Interrupted() }

// TypeOf returns the type of an expression, or nil if no step evaluated it, as in an annotation.
func (m *Module) TypeOf(e syntax.Expr) types.Type {
	if t := m.typeOf(e); t != nil {
		return types.Settle(t)
	}
	return nil
}

// Import returns the module of an absolute name, or nil.
func (m *Module) Import(name string) *types.Module { return m.checker.config.Import(name) }

// UnitOf returns the source of a module, or nil if it is known by its interface alone.
func UnitOf(module *types.Module) *Unit {
	if module != nil {
		if names, ok := module.Source.(moduleNames); ok {
			return names.Unit
		}
	}
	return nil
}

// ClassOf returns the class of one of the module's class statements, or nil if that never runs.
func (m *Module) ClassOf(def *syntax.ClassDef) *types.Class {
	if k := m.classes[def]; k != nil {
		return k.Class
	}
	return nil
}

// AttributeOf returns the type of an attribute of a value that is not None, or nil.
func (m *Module) AttributeOf(receiver types.Type, name string) types.Type {
	c := m.checker
	defer c.leave(c.enter(m.top, m.Scopes.Module))
	if t := c.member(types.Without(receiver, types.None), name); t != nil {
		return types.Settle(t)
	}
	return nil
}

// ClassesOf returns the classes in which the attributes of a value are looked up.
func (m *Module) ClassesOf(receiver types.Type) (classes []*types.Class) {
	c := m.checker
	defer c.leave(c.enter(m.top, m.Scopes.Module))
	for _, member := range types.Members(c.bounded(c.surface(c.asValue(receiver)))) {
		switch t := c.bounded(member).(type) {
		case *types.Super:
			for _, base := range t.After.Header().Bases {
				classes = append(classes, base.Class)
			}
			continue
		case *types.ClassObject:
			member = t.Of
		}
		if instance := c.nominal(c.bounded(member)); instance != nil && !slices.Contains(classes, instance.Class) {
			classes = append(classes, instance.Class)
		}
	}
	return classes
}

// SignaturesOf returns the ways to call a value.
func (m *Module) SignaturesOf(callee types.Type) (all []*types.Callable) {
	c := m.checker
	defer c.leave(c.enter(m.top, m.Scopes.Module))
	for _, member := range types.Members(c.surface(c.asValue(callee))) {
		switch t := member.(type) {
		case *types.ClassObject:
			member = c.constructorAsCallable(t)
		case *types.Instance:
			member = c.special(t, "__call__")
		}
		for _, one := range types.Members(member) {
			all = append(all, types.Signatures(one)...)
		}
	}
	return all
}
