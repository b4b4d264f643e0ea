package opt

import (
	"slices"

	"rules_ppy/compiler/ir"
)

// The members of an IntEnum are objects, and yet compare and index as the small integers that they hold.

// isEnumMember reports whether reading an attribute of a class is likely to give a member, which is never rebound.
func (p *Program) isEnumMember(read *ir.Value, c *class, name string) bool {
	return !p.open && c.metaclass != nil && c.metaclass.Symbol == "enum:EnumType" && c.own(name) != nil &&
		p.soleClass(p.hintType(read.Hint)) == c && !p.mayGainAttribute(name)
}

// derivedInts returns the classes of a type, if all derive from int and leave its comparisons and __index__ alone.
func (p *Program) derivedInts(t valueType) []*class {
	t = t.without(kNone)
	isDerived, known := p.allClasses(t, func(c *class) bool {
		return c.layout == "int" && !slices.ContainsFunc(append([]string{"__index__"}, comparisonMethods...), func(name string) bool {
			_, owner := lookup(c.mro, name)
			return owner == nil || owner.Native != "int"
		})
	})
	if !isDerived || !known || !t.only(kObject) {
		return nil
	}
	return p.classesOf(t)
}

// heldSmall gives the small integer that an int, or an instance of one of those classes, holds.
func (x *expansion) heldSmall(v *ir.Value, classes []*class) *ir.Value {
	x.guard(x.classTest(v, append(slices.Clip(classes), x.classes[ir.NativeSymbol("int")])...))
	x.guard(x.Emit(ir.HoldsSmall, v))
	return x.Emit(ir.HeldSmall, v)
}

func (r *rewriter) compareDerived(v *ir.Value, comparison ir.Comparison) bool {
	var classes []*class
	for i := range 2 {
		likely := r.guessArg(v, i)
		derived := r.derivedInts(likely)
		if derived == nil && numericOf(likely) != smallNumeric {
			return false
		}
		classes = append(classes, slices.DeleteFunc(derived, func(c *class) bool { return slices.Contains(classes, c) })...)
	}
	return len(classes) > 0 && r.expand(v, func(x *expansion) {
		x.giveTruth(x.smallTest(x.heldSmall(v.Args[0], classes), comparison, x.heldSmall(v.Args[1], classes)))
	})
}

// indexByDerived subscripts a list or tuple with the integer itself.
func (r *rewriter) indexByDerived(v *ir.Value) bool {
	if v.Op != ir.GetItem && v.Op != ir.SetItem || v.Fallbacks > 0 {
		return false
	}
	container, classes := r.soleClass(r.guessArg(v, 0)), r.derivedInts(r.guessArg(v, 1))
	return classes != nil && container != nil && (container.Native == "list" || container.Native == "tuple") && r.expand(v, func(x *expansion) {
		x.guardNative(v.Args[0], container.Native)
		args := slices.Clone(v.Args)
		args[1] = x.heldSmall(args[1], classes)
		access := x.generic(v.Op, args...)
		access.Hint = v.Hint
		x.give(access)
	})
}
