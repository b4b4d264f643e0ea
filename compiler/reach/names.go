package reach

import (
	"slices"

	"rules_ppy/compiler/ir"
)

// attributeHooks are called with a name that was used to get there. Each has its distance from the last argument.
var attributeHooks = map[string]int{"__getattr__": 1, "__getattribute__": 1, "__delattr__": 1, "__setattr__": 2}

// listings give the names of members, or classes that nothing names.
var listings = []string{"__dict__", "__dir__", "__subclasses__"}

// nameArguments returns the arguments that an operation takes as names of attributes. Nil stands for any name.
func (s *scanner) nameArguments(v *ir.Value) []*ir.Value {
	switch v.Op {
	case ir.GetAttribute, ir.FindAttribute, ir.FindSpecial, ir.SetAttribute, ir.InitAttribute, ir.DeleteAttribute:
		if v.Op == ir.GetAttribute && s.moduleGlobal(v.Args[0], v.Args[1]) != "" {
			return nil
		}
		if v.Args[1].Op == ir.Const && attributeHooks[v.Args[1].Const.Text] > 0 {
			return []*ir.Value{nil}
		}
		return v.Args[1:2]
	case ir.ImportName:
		if s.moduleGlobal(v.Args[0], v.Args[1]) == "" {
			return v.Args[1:2]
		}
	case ir.GetBuiltin:
		if v.Args[0].Op != ir.Const {
			return v.Args
		}
	case ir.CallMethod:
		if s.moduleGlobal(v.Args[3], v.Args[1]) != "" {
			return s.passedNames(s.callee(v), v.Args[2], v.Args[4:])
		}
		if v.Args[1].Op == ir.Const && attributeHooks[v.Args[1].Const.Text] > 0 {
			return []*ir.Value{v.Args[1], v.Args[len(v.Args)-attributeHooks[v.Args[1].Const.Text]]}
		}
		return v.Args[1:2]
	case ir.Call:
		return s.passedNames(s.callee(v), v.Args[1], v.Args[2:])
	}
	if slices.Contains(nativesByName, v.Op.Name) {
		return v.Args[1:2]
	}
	return nil
}

var nativesByName = []string{"ppy_generic_get_attribute", "ppy_generic_delete_attribute", "ppy_set_own_attribute", "ppy_inherited_member"}

func (s *scanner) passedNames(callee *ir.Func, keywords *ir.Value, args []*ir.Value) (names []*ir.Value) {
	if callee == nil {
		return nil
	}
	if keywords.Is(ir.TupleConst) {
		args = args[:len(args)-len(keywords.Const.Items)]
	}
	for i, isName := range s.nameParameters(callee) {
		if isName && i < min(len(args), callee.Positional) {
			names = append(names, args[i])
		} else if isName {
			names = append(names, nil)
		}
	}
	return names
}

// nameParameters tells which parameters of a function it uses as names of attributes.
func (a *analysis) nameParameters(f *ir.Func) []bool {
	if known, ok := a.nameParams[f]; ok {
		return known
	}
	// A recursive call that swaps a name into another parameter is caught by useName.
	found := make([]bool, len(f.Params))
	a.nameParams[f] = found
	s := &scanner{analysis: a, f: f}
	for v := range f.Values {
		for _, name := range s.nameArguments(v) {
			if name = s.origin(name); name != nil && name.Op == ir.Param && !f.Resumable() {
				found[name.Int] = true
			}
		}
	}
	return found
}

// takesUnseenNames reports whether a call that is not followed can give a function a name that nothing else uses.
func (a *analysis) takesUnseenNames(f *ir.Func) bool {
	for i, isName := range a.nameParameters(f) {
		if isName && (i != 1 || attributeHooks[f.Name] == 0 && f.Name != "import_name") {
			return true
		}
	}
	return false
}

// origin looks through the conversion of a name to an exact str.
func (s *scanner) origin(name *ir.Value) *ir.Value {
	if name != nil && name.Op == ir.Call {
		if callee := s.callee(name); callee != nil && callee.Symbol == "_builtins.core:attribute_name" {
			return name.Args[2]
		}
	}
	return name
}

func (s *scanner) useName(name *ir.Value) {
	switch name = s.origin(name); {
	case name == nil:
		s.establish(anyName, "")
	case name.Op == ir.Const:
		s.useText(name.Const.Text)
	case name.Op == ir.MatchName: // see noteMatchArguments
	case name.Op != ir.Param || !s.nameParameters(s.f)[name.Int]:
		s.establish(anyName, "")
	}
}

func (s *scanner) findModule(name *ir.Value) {
	if name.Op == ir.Const {
		s.establish(leaked, name.Const.Text)
	} else {
		s.establish(anyModule, "")
	}
}

func (s *scanner) useText(name string) {
	s.establish(named, name)
	if slices.Contains(listings, name) {
		s.establish(anyName, "")
	}
	if s.isForeign && (name == "__class__" || name == "__new__" || name == "__init__") {
		s.establish(anyConstructor, "")
	}
}

// noteMatchArguments uses the names that a class offers to positional patterns.
func (s *scanner) noteMatchArguments(namespace *ir.Value) {
	for i, name := range namespace.Args[0].Const.Items {
		switch value := namespace.Args[1+i]; {
		case name.Text != "__match_args__":
		case value.Is(ir.TupleConst):
			for _, item := range value.Const.Items {
				s.useText(item.Text)
			}
		default:
			s.establish(anyName, "")
		}
	}
}
