package types

import "slices"

// Equal reports whether two types are the same, up to the order of union members. Either may be nil.
func Equal(a, b Type) bool {
	if a == b {
		return true
	}
	switch a := a.(type) {
	case *Instance:
		b, ok := b.(*Instance)
		return ok && a.Class == b.Class && EqualAll(a.Args, b.Args)
	case *Literal:
		b, ok := b.(*Literal)
		return ok && a.Class == b.Class && a.Int == b.Int && a.Text == b.Text
	case *Tuple:
		b, ok := b.(*Tuple)
		return ok && EqualAll(a.Elems, b.Elems)
	case *Repeat:
		b, ok := b.(*Repeat)
		return ok && Equal(a.Elem, b.Elem)
	case *Union:
		b, ok := b.(*Union)
		return ok && equalUnions(a, b)
	case *ClassObject:
		b, ok := b.(*ClassObject)
		return ok && Equal(a.Of, b.Of)
	case *Callable:
		b, ok := b.(*Callable)
		return ok && equalCallables(a, b)
	case *Overloaded:
		b, ok := b.(*Overloaded)
		return ok && slices.EqualFunc(a.Items, b.Items, equalCallables)
	}
	return equalRare(a, b)
}

func equalRare(a, b Type) bool {
	switch a := a.(type) {
	case *TypeVar:
		b, ok := b.(*TypeVar)
		return ok && a.Narrows != nil && b.Narrows != nil && Equal(a.Narrows, b.Narrows) && Equal(a.Limits().Bound, b.Limits().Bound)
	case *SpecPart:
		b, ok := b.(*SpecPart)
		return ok && *a == *b
	case *Guard:
		b, ok := b.(*Guard)
		return ok && a.BothWays == b.BothWays && Equal(a.Of, b.Of)
	case *AliasRef:
		b, ok := b.(*AliasRef)
		return ok && a.Alias == b.Alias && EqualAll(a.Args, b.Args)
	case *Form:
		b, ok := b.(*Form)
		return ok && a.Special == b.Special && a.Alias == b.Alias && Equal(a.Denotes, b.Denotes)
	case *TypeForm:
		b, ok := b.(*TypeForm)
		return ok && Equal(a.Of, b.Of)
	case *Property:
		b, ok := b.(*Property)
		return ok && Equal(a.Get, b.Get) && Equal(a.Set, b.Set)
	case *Super:
		b, ok := b.(*Super)
		return ok && a.After == b.After && Equal(a.Self, b.Self)
	case *Argument:
		b, ok := b.(*Argument)
		return ok && *a == *b
	case *Operation:
		b, ok := b.(*Operation)
		return ok && a.Kind == b.Kind && a.Operator == b.Operator && a.Name == b.Name && EqualAll(a.Operands, b.Operands)
	}
	return false
}

// EqualAll reports whether two lists hold the same types in the same order.
func EqualAll(a, b []Type) bool { return slices.EqualFunc(a, b, Equal) }

func equalUnions(a, b *Union) bool {
	if len(a.Members) != len(b.Members) {
		return false
	}
	for i, member := range a.Members {
		if !Equal(member, b.Members[i]) && !slices.ContainsFunc(b.Members, func(t Type) bool { return Equal(member, t) }) {
			return false
		}
	}
	return true
}

func equalCallables(a, b *Callable) bool {
	if a.Def != b.Def && (a.Def.Has(InferredResult) || b.Def.Has(InferredResult)) {
		return false
	}
	return a.Rest == b.Rest && Equal(a.Result, b.Result) && slices.EqualFunc(a.Params, b.Params, func(p, q Param) bool {
		return p.Kind == q.Kind && p.HasDefault == q.HasDefault && (p.Name == q.Name || !p.IsNamed()) && Equal(p.Type, q.Type)
	})
}
