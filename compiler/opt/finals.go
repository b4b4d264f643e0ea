package opt

import (
	"slices"
	"strings"

	"rules_ppy/compiler/ir"
)

// A field is final if only constructors set it, and none runs twice on an object. No other call
// can then replace its value.

const finalMark = "final"

func isFinal(access *ir.Value) bool { return len(access.Names) > 1 && access.Names[1] == finalMark }

// noteReassignments finds the attributes that a function can set on a finished object.
func (p *Program) noteReassignments(f *ir.Func, isLibrary bool) {
	isSelf := func(v *ir.Value) bool { return v.Op == ir.Param && v.Int == 0 && !f.Resumable() }
	for v := range f.Values {
		switch v.Op {
		case ir.SetAttribute, ir.InitAttribute, ir.DeleteAttribute:
			// What the library sets on self is a field of one of its classes.
			isMethod := isLibrary && strings.Contains(f.QualifiedName, ".")
			if name := v.Args[1]; name.Op == ir.Const && (!isSelf(v.Args[0]) || f.Name != "__init__" && !isMethod) {
				p.reassigned[name.Const.Text] = true
			}
		case ir.GetAttribute, ir.CallMethod:
			if isLibrary {
				continue
			}
			switch v.Args[1].Const.Text {
			case "__init__":
				p.reassignsAny = p.reassignsAny || f.Name != "__init__" || v.Op != ir.CallMethod
			case "__setattr__", "__delattr__", "__getattribute__":
				p.reassignsAny = true
			}
		case ir.GetBuiltin:
			p.reassignsAny = p.reassignsAny || !isLibrary && v.Args[0].Const.Text == "getattr"
		}
	}
	p.reassignsAny = p.reassignsAny || !isLibrary && f.Name == "__new__" && !makesTuple(f)
}

// makesTuple tells the __new__ of a named tuple from one that may return an old object.
func makesTuple(f *ir.Func) bool {
	return !slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool {
		return b.Kind == ir.Return && b.Control.Op != ir.MakeTuple
	})
}

// settersByName are the modules that set computed attributes on objects that they are given.
var settersByName = []string{"argparse", "unittest", "optparse", "inspect", hostedModule}

func (p *Program) isFinalField(c *class, name string) bool {
	return !p.open && !p.reassignsAny && !p.assignsByName && !p.reassigned[name] && !slices.ContainsFunc(c.mro, func(base *class) bool {
		return base.module.Library && (base.Native != "object" && len(base.Fields) > 0 || base.metaclass != nil)
	})
}

// accessField places a LoadField or StoreField.
func (x *expansion) accessField(op *ir.Op, name string, key fieldKey, args ...*ir.Value) *ir.Value {
	v := x.Field(op, name, key.layout, key.index, args...)
	if key.isFinal {
		v.Names = append(v.Names, finalMark)
	}
	return v
}

// setsFinals reports whether an operation that runs other code may be part of the construction of an
// object that the function already knows.
func setsFinals(v *ir.Value) bool {
	switch v.Op {
	case reenter, ir.Yield, ir.SetAttribute, ir.InitAttribute, ir.DeleteAttribute:
		return true
	case ir.CallDirect:
		return strings.Contains(v.Name, ".__init__")
	case ir.CallMethod:
		return v.Args[1].Const.Text == "__init__"
	case ir.Call: // a CallMethod that was taken apart
		return v.Args[0].Op != ir.Const && v.Site != nil && v.Site.Function == "__init__" || v.Args[0].Op == ir.Const && strings.Contains(v.Args[0].Const.Text, ".__init__")
	}
	return false
}
