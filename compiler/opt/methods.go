package opt

import (
	"slices"

	"rules_ppy/compiler/ir"
)

// methodSite is the receiver of a LoadMethod or a CallMethod.
type methodSite struct {
	name     string
	receiver *ir.Value
	likely   valueType
	after    *class // set for super(): the search starts behind it
}

func (r *rewriter) methodSite(v *ir.Value, index int) methodSite {
	site := methodSite{name: v.Args[1].Const.Text, receiver: v.Args[index], likely: r.guessOwner(v, index, v.Args[1].Const.Text)}
	if proxy := site.receiver; proxy.Op == ir.MakeSuper && r.constantClass(proxy.Args[0]) != nil {
		site.receiver, site.likely, site.after = proxy.Args[1].Source(), r.likelyArg(proxy, 1, v.Block), r.constantClass(proxy.Args[0])
	}
	return site
}

// functionMember returns the member that the site's name means on a class, if it is a function.
func (r *rewriter) functionMember(site methodSite, c *class, onClass bool) *ir.Member {
	var member *ir.Member
	switch _, isField := c.field(site.name); {
	case site.after != nil:
		if position := slices.Index(c.mro, site.after); position >= 0 {
			member, _ = lookup(c.mro[position+1:], site.name)
		}
	case onClass:
		member = r.classMember(c, site.name)
	case !isField && c.hasPlainAttributes():
		member, _ = lookup(c.mro, site.name)
	}
	if member == nil || member.Kind < ir.MethodMember || member.Kind > ir.ClassMethodMember {
		return nil
	}
	return member
}

// loadMethod finds that the look-up can wait for the call, or that it reads a field.
func (r *rewriter) loadMethod(v *ir.Value) bool {
	site := r.methodSite(v, 0)
	if c := r.constantClass(site.receiver); c != nil {
		return r.functionMember(site, c, true) != nil && r.fold(v, ir.Missing)
	}
	return r.dispatch(v, site.receiver, site.likely, func(c *class) form {
		if r.functionMember(site, c, false) != nil {
			return form{true, func(x *expansion) { x.give(x.Const(ir.Missing)) }}
		}
		if _, isField := c.field(site.name); isField && site.after == nil && c.hasPlainAttributes() {
			return form{false, func(x *expansion) { x.give(x.generic(ir.GetAttribute, v.Args...)) }}
		}
		return form{}
	})
}

func (r *rewriter) callMethod(v *ir.Value) bool {
	site, keywords, args := r.methodSite(v, 3), v.Args[2].Const.Items, v.Args[4:]
	formFor := func(c *class, onClass bool) form {
		member := r.functionMember(site, c, onClass)
		if member == nil {
			if _, isField := c.field(site.name); isField && !onClass && site.after == nil && c.hasPlainAttributes() {
				return form{false, func(x *expansion) { x.give(x.callAttribute()) }}
			}
			return form{}
		}
		target := r.functions[member.Func]
		takesReceiver := member.Kind == ir.ClassMethodMember || member.Kind == ir.MethodMember && !onClass
		count := len(args)
		if takesReceiver {
			count++
		}
		if bind(target.source, count, keywords) == nil {
			return form{}
		}
		return form{target, func(x *expansion) {
			all := args
			if member.Kind == ir.ClassMethodMember && !onClass {
				all = append([]*ir.Value{x.Emit(ir.TypeOf, site.receiver)}, args...)
			} else if takesReceiver {
				all = append([]*ir.Value{site.receiver}, args...)
			}
			x.give(x.invoke(target, keywords, all...))
		}}
	}
	if c := r.constantClass(site.receiver); c != nil {
		found := formFor(c, true)
		return found.build != nil && r.expand(v, found.build)
	}
	return r.dispatch(v, site.receiver, r.withoutAbstract(site), func(c *class) form { return formFor(c, false) })
}

// withoutAbstract drops the classes whose method only raises, if there are others.
func (r *rewriter) withoutAbstract(site methodSite) valueType {
	if site.likely.classes == nil {
		return site.likely
	}
	concrete := slices.DeleteFunc(slices.Clone(site.likely.classes.list), func(c *class) bool {
		target := r.method(c, site.name)
		return target != nil && len(c.family) > 1 && !slices.ContainsFunc(target.source.Blocks, func(b *ir.Block) bool {
			return b.Kind == ir.Return && (!c.mayBeAbstract || target.source.Size() > len(target.source.Params))
		})
	})
	if len(concrete) == 0 || site.after != nil {
		return site.likely
	}
	return r.typeOf(concrete...)
}
