package migrate

import (
	"slices"
	"strings"

	"rules_ppy/compiler/check"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// speller writes types as annotations that mean the same in one module.
type speller struct {
	module  *check.Module
	imports map[string]string
	sound   bool // false once a type could not be written
}

func (s *speller) spellAll(all []types.Type, separator string) string {
	var parts []string
	for _, t := range all {
		parts = append(parts, s.spell(t))
	}
	return strings.Join(parts, separator)
}

func (s *speller) spell(t types.Type) string {
	switch t := t.(type) {
	case *types.Instance:
		return s.instance(t)
	case *types.Literal:
		return s.instance(t.Class.Of())
	case *types.Union:
		return s.spellAll(generalized(t.Members), " | ")
	case *types.Tuple:
		if len(t.Elems) == 0 {
			return "tuple[()]"
		} else if repeat, ok := t.Elems[0].(*types.Repeat); ok && len(t.Elems) == 1 {
			return "tuple[" + s.spell(repeat.Elem) + ", ...]"
		}
		return "tuple[" + s.spellAll(t.Elems, ", ") + "]"
	case *types.ClassObject:
		return "type[" + s.spell(t.Of) + "]"
	case *types.TypeVar:
		if t.IsSelf {
			return s.spell(t.Limits().Bound)
		}
	case *types.Callable:
		if t.Rest == nil && !slices.ContainsFunc(t.Params, func(p types.Param) bool { return !p.IsPositional() }) {
			var params []types.Type
			for _, param := range t.Params {
				params = append(params, param.Type)
			}
			return s.imported("collections.abc", "Callable") + "[[" + s.spellAll(params, ", ") + "], " + s.spell(types.Widen(t.Result)) + "]"
		}
	}
	s.sound = s.sound && t == types.None
	return "None"
}

// generalized returns the members of a union as a person would write them: float for int or
// float, a base for its subclasses, one tuple for those of a length, and None last.
func generalized(members []types.Type) (result []types.Type) {
	for _, member := range members {
		if member == types.None {
			continue
		}
		at := slices.IndexFunc(result, func(other types.Type) bool { return merged(other, member) != nil })
		if at < 0 {
			result = append(result, member)
		} else {
			result[at] = merged(result[at], member)
		}
	}
	if slices.Contains(members, types.None) {
		result = append(result, types.None)
	}
	return result
}

// merged returns one type that stands for two alike, or nil.
func merged(a, b types.Type) types.Type {
	if x, ok := a.(*types.Tuple); ok {
		y, ok := b.(*types.Tuple)
		if !ok || len(x.Elems) != len(y.Elems) || x.Variadic() >= 0 || y.Variadic() >= 0 {
			return nil
		}
		elems := make([]types.Type, len(x.Elems))
		for i := range elems {
			elems[i] = types.Join(x.Elems[i], y.Elems[i])
		}
		return &types.Tuple{Elems: elems}
	}
	x, ok := a.(*types.Instance)
	y, alsoOK := b.(*types.Instance)
	switch {
	case !ok || !alsoOK || len(x.Args)+len(y.Args) > 0:
		return nil
	case x.Class.Known == "builtins.int" && y.Class.Known == "builtins.float":
		return y
	case x.Class.Known == "builtins.float" && y.Class.Known == "builtins.int":
		return x
	}
	for _, ancestor := range append([]*types.Instance{x}, x.Class.Header().MRO...) {
		if ancestor.Class.Known == "" && len(ancestor.Args) == 0 && y.Class.DerivesFrom(ancestor.Class) {
			return ancestor
		}
	}
	return nil
}

func (s *speller) instance(t *types.Instance) string {
	class, args := t.Class, t.Args
	module, name := strings.TrimSuffix(class.Known, "."+class.Name), class.Name
	switch {
	case class.Known == "" && class.Module == s.module.Name:
		name, s.sound = class.QualName, s.sound && !strings.Contains(class.QualName, "<")
	case class.Known == "":
		s.sound = s.sound && s.isImported(name)
	case class.Name == "Generator" && len(args) == 3 && args[2] == types.None, class.Lookup("__next__") != nil && len(args) == 1:
		name, args = s.imported("collections.abc", "Iterator"), args[:1]
	case strings.HasPrefix(module, "_") || strings.HasPrefix(name, "_") || strings.HasPrefix(name, "dict_"):
		s.sound = false
	case module != "builtins":
		name = s.imported(module, name)
	}
	if len(args) == 0 {
		return name
	}
	return name + "[" + s.spellAll(args, ", ") + "]"
}

func (s *speller) isImported(name string) bool {
	symbol := s.module.Symbols[name]
	if symbol == nil || len(symbol.Bindings) != 1 {
		return false
	}
	_, ok := symbol.Bindings[0].(*syntax.ImportFrom)
	return ok
}

// imported returns a name of the standard library, and notes that it must be imported.
func (s *speller) imported(module, name string) string {
	if s.module.Symbols[name] == nil {
		s.imports[name] = module
	} else {
		s.sound = s.sound && s.isImported(name)
	}
	return name
}
