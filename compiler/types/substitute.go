package types

import (
	"slices"

	"rules_ppy/compiler/syntax"
)

// Substitute replaces each of params in t by the argument at the same index.
func Substitute(t Type, params []*TypeVar, args []Type) Type {
	if len(params) == 0 {
		return t
	}
	return Rewrite(t, func(leaf Type) Type {
		if variable, ok := leaf.(*TypeVar); ok {
			if i := slices.Index(params, variable); i >= len(args) {
				return GradualFor(variable, Unknown)
			} else if i >= 0 {
				return args[i]
			}
		}
		return leaf
	})
}

// Rewrite returns t with each leaf replaced by what change makes of it. A leaf is a type without
// parts, a variable, a Cell or an Operation. What does not change is not copied.
func Rewrite(t Type, change func(leaf Type) Type) Type { return rewriter(change).rewrite(t) }

type rewriter func(Type) Type

func (r rewriter) rewrite(t Type) Type {
	switch t := t.(type) {
	case nil:
		return nil
	case *Instance:
		if args, changed := mapAll(t.Args, r.rewrite); changed {
			return &Instance{Class: t.Class, Args: args}
		}
	case *Union:
		return MapMembers(t, r.rewrite)
	case *Tuple:
		return r.tuple(t)
	case *Callable:
		return r.callable(t)
	case *Overloaded:
		return r.overloaded(t)
	case *Repeat:
		if elem := r.rewrite(t.Elem); elem != t.Elem {
			return &Repeat{elem}
		}
	case *ClassObject:
		if of := r.rewrite(t.Of); of != t.Of {
			return ClassObjectOf(of)
		}
	case *Guard:
		if of := r.rewrite(t.Of); of != t.Of {
			return &Guard{of, t.BothWays}
		}
	case *TypeForm:
		if of := r.rewrite(t.Of); of != t.Of {
			return &TypeForm{of}
		}
	case *AliasRef:
		if args, changed := mapAll(t.Args, r.rewrite); changed {
			return &AliasRef{t.Alias, args}
		}
	case *Property:
		if changed := (Property{r.rewrite(t.Get), r.rewrite(t.Set), r.rewrite(t.Delete)}); changed != *t {
			return &Property{changed.Get, changed.Set, changed.Delete}
		}
	default:
		return r(t)
	}
	return t
}

// ClassObjectOf returns type[t], taken member by member if t is a union.
func ClassObjectOf(t Type) Type {
	return MapMembers(t, func(member Type) Type {
		if literal, ok := member.(*Literal); ok {
			member = literal.Class.Of()
		}
		return &ClassObject{Of: member}
	})
}

func mapAll(all []Type, change func(Type) Type) (results []Type, changed bool) {
	for i, t := range all {
		if result := change(t); result != t {
			if results == nil {
				results = slices.Clone(all)
			}
			results[i] = result
		}
	}
	return results, results != nil
}

func (r rewriter) tuple(t *Tuple) Type {
	elems, changed := mapAll(t.Elems, r.rewrite)
	if !changed {
		return t
	}
	if i := t.Variadic(); i >= 0 && !IsVariadic(elems[i]) {
		inner, ok := elems[i].(*Tuple)
		if !ok {
			inner = TupleOf(elems[i])
		}
		elems = slices.Replace(elems, i, i+1, inner.Elems...)
	}
	return &Tuple{elems}
}

func (r rewriter) overloaded(t *Overloaded) Type {
	var items []*Callable
	for i, item := range t.Items {
		if result := r.callable(item); result != item {
			if items == nil {
				items = slices.Clone(t.Items)
			}
			items[i] = result
		}
	}
	if items == nil {
		return t
	}
	return &Overloaded{items}
}

func (r rewriter) callable(t *Callable) *Callable {
	var params []Param
	for i := range t.Params {
		param := &t.Params[i]
		changed := r.rewrite(param.Type)
		if changed != param.Type && params == nil {
			params = append(make([]Param, 0, len(t.Params)), t.Params[:i]...)
		}
		if params == nil {
			continue
		}
		if tuple, ok := changed.(*Tuple); ok && param.Unpacked && param.Kind == syntax.VarPositional {
			params = AppendTupleParams(params, param.Name, tuple)
		} else {
			params = append(params, *param)
			params[len(params)-1].Type = changed
		}
	}
	rest, result := r.rewrite(t.Rest), r.rewrite(t.Result)
	if params == nil && rest == t.Rest && result == t.Result {
		return t
	}
	changed := *t
	changed.Rest, changed.Result = rest, result
	if params != nil {
		changed.Params = params
	}
	if tail, ok := rest.(*Callable); ok {
		changed.Params, changed.Rest = slices.Concat(changed.Params, tail.Params), tail.Rest
		changed.TypeParams = slices.Concat(changed.TypeParams, tail.TypeParams)
	}
	return &changed
}

// Contains reports whether match accepts any leaf of t, as Rewrite defines them.
func Contains(t Type, match func(leaf Type) bool) bool {
	found := false
	Rewrite(t, func(leaf Type) Type {
		found = found || match(leaf)
		return leaf
	})
	return found
}

// AppendFreeVars appends, in order and once each, the type variables in t other than Self.
func AppendFreeVars(found []*TypeVar, t Type) []*TypeVar {
	Rewrite(t, func(leaf Type) Type {
		if variable, ok := leaf.(*TypeVar); ok && !variable.IsSelf && !slices.Contains(found, variable) {
			found = append(found, variable)
		}
		return leaf
	})
	return found
}

// maxSettled bounds the work of Settle, since containers may hold each other in any pattern.
const maxSettled = 64

// Settle replaces each Cell in t by its content, and each Var by what is known of it.
func Settle(t Type) Type {
	var open []Type
	settled := 0
	var replace func(leaf Type) Type
	replace = func(leaf Type) Type {
		var content, otherwise Type
		switch leaf := leaf.(type) {
		case *Cell:
			content, otherwise = leaf.Content, Pending
		case *Var:
			content, otherwise = Widen(leaf.Lower), leaf.Of
		default:
			return leaf
		}
		if settled++; content == nil || settled > maxSettled || slices.Contains(open, leaf) {
			return otherwise
		}
		open = append(open, leaf)
		content = Rewrite(content, replace)
		open = open[:len(open)-1]
		return content
	}
	return Rewrite(t, replace)
}
