package check

import (
	"rules_ppy/compiler/types"
)

// nominal returns the class, as an instance of it, whose methods a value has; or nil.
func (c *Checker) nominal(t types.Type) *types.Instance {
	switch t := t.(type) {
	case *types.Instance:
		return t
	case *types.Literal:
		return t.Class.Of()
	case *types.Tuple:
		return c.builtin(tupleClass, c.elementOf(t))
	case *types.Guard:
		return c.builtin(boolClass)
	case *types.ClassObject:
		if instance, ok := c.bounded(t.Of).(*types.Instance); ok && instance.Class.Header().Metaclass != nil {
			return instance.Class.Header().Metaclass
		}
		return c.builtin(typeClass)
	case *types.Property:
		return c.libraryClass("builtins", "property").Of()
	case *types.SpecPart:
		if t.Keywords {
			return c.builtin(dictClass, c.builtin(strClass), c.builtin(objectClass))
		}
		return c.builtin(tupleClass, c.builtin(objectClass))
	case *types.Module:
		return c.optionalInstance("ModuleType")
	case *types.Callable, *types.Overloaded:
		if types.DefOf(t) != nil {
			return c.optionalInstance("FunctionType")
		}
	}
	if t == types.LiteralString {
		return c.builtin(strClass)
	}
	return nil
}

// optionalInstance returns an instance of a class of the types module, which only a typeshed
// describes well enough.
func (c *Checker) optionalInstance(name string) *types.Instance {
	if c.config.TypesOnly {
		if class := c.libraryClass("types", name); !class.Is(types.UnknownBase) {
			return class.Of()
		}
	}
	return nil
}

// bounded returns a type variable's upper bound, and any other type as it is.
func (c *Checker) bounded(t types.Type) types.Type {
	for {
		variable, ok := t.(*types.TypeVar)
		if !ok {
			return t
		}
		if t = c.upperBound(variable); t == types.Type(variable) {
			return types.Unknown
		}
	}
}

// upcast returns an instance as one of an ancestor, or nil if the class is none.
func (c *Checker) upcast(instance *types.Instance, base *types.Class) *types.Instance {
	if instance.Class == base {
		return instance
	}
	ancestor := instance.Class.Ancestor(base)
	if ancestor == nil || len(ancestor.Args) == 0 {
		return ancestor
	}
	return types.Substitute(ancestor, instance.Class.Params(), instance.Args).(*types.Instance)
}

// argumentsOf returns the type arguments of t as an instance of base, or nil if it is none.
func (c *Checker) argumentsOf(t types.Type, base *types.Class) []types.Type {
	if instance := c.nominal(c.bounded(t)); instance != nil {
		if found := c.upcast(instance, base); found != nil {
			return found.Args
		}
	}
	return nil
}
