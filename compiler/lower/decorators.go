package lower

import (
	"slices"
	"strings"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/syntax"
)

// decoratorName returns the qualified name of a decorator, bare or called.
func (l *lowerer) decoratorName(decorator syntax.Expr) string {
	if call, ok := decorator.(*syntax.Call); ok {
		decorator = call.Func
	}
	return l.qualifiedName(decorator)
}

func (l *lowerer) directive(decorators []syntax.Expr, name string) syntax.Expr {
	for _, decorator := range decorators {
		if l.decoratorName(decorator) == name {
			return decorator
		}
	}
	return nil
}

func (l *lowerer) isOverload(s *syntax.FunctionDef) bool {
	return l.directive(s.Decorators, "typing.overload") != nil
}

var ppyDirectives = []string{
	"pure", "native", "parallel", "opt", "inline", "noinline", "jit", "specialize", "fastmath", "reflective", "dynamic", "vouch",
}

// isDirective reports whether a decorator speaks only to the compiler, and so need not run.
func (l *lowerer) isDirective(decorator syntax.Expr) bool {
	name := l.decoratorName(decorator)
	if directive, ok := strings.CutPrefix(name, "ppy."); ok {
		return slices.Contains(ppyDirectives, directive)
	}
	return strings.HasPrefix(name, nativeModule+".") || name == "typing.final" || name == "typing.override" ||
		l.inBuiltins() && name == "typing.runtime_checkable"
}

// returnsItsArgument reports whether a decorator of the library gives back what it is given.
func (l *lowerer) returnsItsArgument(decorator syntax.Expr) bool {
	switch l.qualifiedName(decorator) {
	case "abc.abstractmethod", "functools.total_ordering", "enum.unique", "typing.runtime_checkable":
		return true
	}
	return false
}

func (l *lowerer) inlining(decorators []syntax.Expr) ir.Inlining {
	for _, decorator := range decorators {
		switch l.decoratorName(decorator) {
		case "_native.inline", "_native.native", "ppy.inline":
			return ir.InlineAlways
		case "_native.hot":
			return ir.InlineIfSmallButHot
		case "_native.noinline", "ppy.noinline":
			return ir.InlineNever
		}
	}
	return ir.InlineIfSmall
}

type decorator struct {
	syntax syntax.Expr
	value  *ir.Value
}

// evaluateDecorators leaves out the directives, and one that the compiler stands in for.
func (b *builder) evaluateDecorators(list []syntax.Expr, replaced syntax.Expr) []decorator {
	var decorators []decorator
	for _, e := range list {
		if e != replaced && !b.isDirective(e) {
			decorators = append(decorators, decorator{e, b.expr(e)})
		}
	}
	return decorators
}

func (b *builder) decorate(decorators []decorator, v *ir.Value) *ir.Value {
	for _, d := range slices.Backward(decorators) {
		b.at(d.syntax)
		if result := b.callWith(d.value, v); !b.returnsItsArgument(d.syntax) {
			v = result
		}
	}
	return v
}
