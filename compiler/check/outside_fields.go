package check

import (
	"slices"

	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// A class without any annotation may get fields from outside, as in "node.seen = True". Such a
// field is any name that its module both assigns and reads on other objects than self.

// outsideField returns a field that only code outside a class assigns, or nil.
func (c *Checker) outsideField(of *types.Class, name string) *types.Member {
	k, ok := of.Source.(*class)
	if !ok || !c.infers() || k.frame.module.Library || k.frame.module.Foreign {
		return nil
	}
	member, known := k.outside[name]
	if !known {
		if k.frame.module.attributeUses()[name] == readAndAssigned && k.isUnannotated() {
			member = &types.Member{Name: name, Owner: of, Flags: types.Undeclared | types.InstanceOnly}
			member.Cell = c.cellOf(k.frame, member, 0, "field `"+k.Name+"."+name+"`")
			// Another class's objects may be the ones that are given it.
			member.Infer = func() types.Type { return types.Loosen(types.Join(c.content(member.Cell), types.Pending)) }
		}
		if k.outside == nil {
			k.outside = map[string]*types.Member{}
		}
		k.outside[name] = member
	}
	return member
}

func (k *class) isUnannotated() bool {
	_, limited := slotsOf(k.Class)
	bare := !limited && k.Record() == nil && !slices.ContainsFunc(k.Header().MRO, func(a *types.Instance) bool { return a.Class.Record() != nil })
	syntax.Inspect(k.def, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.AnnAssign:
			bare = false
		case *syntax.Param:
			bare = bare && node.Annotation == nil
		case *syntax.FunctionDef:
			bare = bare && node.Returns == nil
		}
		return bare
	})
	return bare
}

const readAndAssigned = 1<<syntax.Load | 1<<syntax.Store

// attributeUses returns, for each name of an attribute, a bit for each context that it has.
// Assignments to self are left out.
func (m *Module) attributeUses() map[string]uint8 {
	if m.attributes == nil {
		m.attributes = map[string]uint8{}
		syntax.Inspect(m.Tree, func(node syntax.Node) bool {
			if e, ok := node.(*syntax.Attribute); ok && e.Ctx != syntax.Del {
				if receiver, ok := e.Value.(*syntax.Name); !ok || receiver.Text != "self" || e.Ctx == syntax.Load {
					m.attributes[e.Attr.Text] |= 1 << e.Ctx
				}
			}
			return true
		})
	}
	return m.attributes
}
