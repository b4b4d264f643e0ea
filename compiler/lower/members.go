package lower

import (
	"slices"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

// classBody is a class statement being lowered, with what the optimiser may assume of it.
type classBody struct {
	*ir.Class
	syntax   *syntax.ClassDef
	self     *scope.Symbol // holds the class
	annotate *ir.Value     // its __annotate__, or nil
	autos    *ir.Value     // what gives each auto() its value, or nil
	// statement is the one of the body's own statements that is being lowered.
	statement syntax.Stmt
	// The entries of the namespace that no variable stands for.
	names  []string
	values []*ir.Value
}

func (c *classBody) add(name string, v *ir.Value) {
	c.names, c.values = append(c.names, name), append(c.values, v)
}

func (c *classBody) member(name string) *ir.Member {
	if i := slices.IndexFunc(c.Members, func(member ir.Member) bool { return member.Name == name }); i >= 0 {
		return &c.Members[i]
	}
	return nil
}

func (c *classBody) describe(member ir.Member) {
	if known := c.member(member.Name); known != nil {
		*known = member
	} else {
		c.Members = append(c.Members, member)
	}
}

func (c *classBody) forget(name string) {
	c.Members = slices.DeleteFunc(c.Members, func(member ir.Member) bool { return member.Name == name })
}

// describeMethod returns what a def at the top of a class body binds, if that is certain.
func (b *builder) describeMethod(s *syntax.FunctionDef, symbol *scope.Symbol, function *ir.Value) *ir.Member {
	if b.class == nil || b.class.statement != s || function.Op != ir.Const {
		return nil
	}
	member := ir.Member{Name: symbol.Name, Kind: ir.MethodMember, Func: function.Const.Text}
	switch symbol.Name {
	case "__new__":
		member.Kind = ir.StaticMember
	case "__init_subclass__", "__class_getitem__":
		member.Kind = ir.ClassMethodMember
	}
	wrappers := slices.DeleteFunc(slices.Clone(s.Decorators), func(e syntax.Expr) bool {
		return b.isDirective(e) || b.returnsItsArgument(e)
	})
	if len(wrappers) == 0 {
		return &member
	}
	if len(wrappers) > 1 {
		return nil
	}
	switch b.qualifiedName(wrappers[0]) {
	case "builtins.staticmethod":
		member.Kind = ir.StaticMember
	case "builtins.classmethod":
		member.Kind = ir.ClassMethodMember
	case "builtins.property":
		member.Kind = ir.PropertyMember
	default:
		return b.describeSetter(wrappers[0], member)
	}
	return &member
}

func (b *builder) describeSetter(decorator syntax.Expr, method ir.Member) *ir.Member {
	attribute, isAttribute := decorator.(*syntax.Attribute)
	property := b.class.member(method.Name)
	if !isAttribute || attribute.Attr.Text != "setter" || property == nil || property.Kind != ir.PropertyMember {
		return nil
	}
	if name, ok := attribute.Value.(*syntax.Name); !ok || b.mangled(name.Text) != method.Name {
		return nil
	}
	return &ir.Member{Name: method.Name, Kind: ir.PropertyMember, Func: property.Func, Setter: method.Func}
}

func simpleAssignment(s syntax.Stmt) (target *syntax.Name, value syntax.Expr) {
	switch s := s.(type) {
	case *syntax.Assign:
		if len(s.Targets) == 1 {
			target, _ = s.Targets[0].(*syntax.Name)
		}
		return target, s.Value
	case *syntax.AnnAssign:
		target, _ = s.Target.(*syntax.Name)
		return target, s.Value
	}
	return nil, nil
}

// describeAssignment notes a constant, or another name for a method.
func (b *builder) describeAssignment(s syntax.Stmt) {
	target, value := simpleAssignment(s)
	if target == nil || value == nil {
		return
	}
	name := b.mangled(target.Text)
	if constant := constantOf(value); constant != nil {
		b.class.describe(ir.Member{Name: name, Kind: ir.DataMember, Value: constant})
	} else if alias, ok := value.(*syntax.Name); ok && b.class.member(b.mangled(alias.Text)) != nil {
		member := *b.class.member(b.mangled(alias.Text))
		member.Name = name
		b.class.describe(member)
	}
}
