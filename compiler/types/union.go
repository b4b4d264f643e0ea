package types

import "slices"

const (
	// maxImplicitLiterals is how many literal expressions a union tells apart.
	maxImplicitLiterals = 8
	// indexedUnionSize is the size from which a Joiner finds repeats through a map.
	indexedUnionSize = 24
)

// Joiner builds a union. Its zero value holds Never.
type Joiner struct {
	first    Type
	members  []Type // nil while there is at most one
	index    map[memberKey]int
	implicit int
	Loose    bool
}

type memberKey struct {
	class *Class
	text  string
	value int64
	kind  int
}

func keyOf(t Type) (memberKey, bool) {
	switch t := t.(type) {
	case *Literal:
		return memberKey{t.Class, t.Text, t.Int, 1}, true
	case *Instance:
		return memberKey{class: t.Class}, len(t.Args) == 0
	}
	return memberKey{}, false
}

// Add joins t to the union. A nil t adds nothing.
func (j *Joiner) Add(t Type) {
	if union, ok := t.(*Union); ok {
		j.Loose = j.Loose || union.Loose
		if j.first == nil {
			j.first, j.members = union.Members[0], slices.Clip(union.Members)
			return
		}
		for _, member := range union.Members {
			j.Add(member)
		}
		return
	}
	switch {
	case t == nil || t == Never || t == j.first:
	case j.first == nil:
		j.first = t
	case j.members == nil && Equal(j.first, t):
	case j.members == nil:
		j.members = append(make([]Type, 0, 4), j.first, t)
	default:
		j.addMember(t)
	}
}

func (j *Joiner) addMember(t Type) {
	if literal, ok := t.(*Literal); ok && literal.Implicit && literal.Kind != EnumLiteral {
		if j.implicit++; j.implicit > maxImplicitLiterals {
			t = literal.Class.Of()
		}
	}
	key, keyed := keyOf(t)
	if !keyed || len(j.members) < indexedUnionSize {
		if !slices.ContainsFunc(j.members, func(member Type) bool { return Equal(member, t) }) {
			j.members = append(j.members, t)
		}
		return
	}
	if j.index == nil {
		j.index = map[memberKey]int{}
		for i, member := range j.members {
			if key, keyed := keyOf(member); keyed {
				j.index[key] = i
			}
		}
	}
	if _, present := j.index[key]; !present {
		j.index[key] = len(j.members)
		j.members = append(j.members, t)
	}
}

// Type returns the union of all that was added.
func (j *Joiner) Type() Type {
	if j.members == nil {
		if j.first == nil {
			return Never
		}
		return j.first
	}
	return unionOf(absorbLiterals(j.members), j.Loose)
}

func unionOf(members []Type, loose bool) Type {
	switch len(members) {
	case 0:
		return Never
	case 1:
		return members[0]
	}
	return &Union{Members: members, Loose: loose}
}

// absorbLiterals drops literals whose class is a member too, and makes bool of True and False.
func absorbLiterals(members []Type) []Type {
	var classes []*Class
	bools := 0
	for _, member := range members {
		if literal, ok := member.(*Literal); ok {
			if literal.Kind == BoolLiteral {
				bools++
			}
			if !slices.Contains(classes, literal.Class) {
				classes = append(classes, literal.Class)
			}
		}
	}
	for _, class := range classes {
		isLiteral := func(t Type) bool { literal, ok := t.(*Literal); return ok && literal.Class == class }
		whole := slices.ContainsFunc(members, func(t Type) bool { i, ok := t.(*Instance); return ok && i.Class == class })
		if !whole && (bools < 2 || class.Known != "builtins.bool") {
			continue
		}
		members = slices.Clone(members)
		if !whole {
			members[slices.IndexFunc(members, isLiteral)] = class.Of()
		}
		members = slices.DeleteFunc(members, isLiteral)
	}
	return members
}

// Join returns the union of some types.
func Join(all ...Type) Type {
	var joiner Joiner
	for _, t := range all {
		joiner.Add(t)
	}
	return joiner.Type()
}

// Loosen marks t, if it is a union, as gathered by inference.
func Loosen(t Type) Type {
	if union, ok := t.(*Union); ok && !union.Loose {
		return &Union{Members: union.Members, Loose: true}
	}
	return t
}

// IsLoose reports whether t is a union gathered by inference.
func IsLoose(t Type) bool {
	union, ok := t.(*Union)
	return ok && union.Loose
}

// Members returns the members of a union, nothing for Never, and otherwise t alone.
func Members(t Type) []Type {
	if union, ok := t.(*Union); ok {
		return union.Members
	}
	if t == Never {
		return nil
	}
	return []Type{t}
}

// HasMember reports whether t is member, or a union that has it.
func HasMember(t, member Type) bool {
	union, ok := t.(*Union)
	return t == member || ok && slices.Contains(union.Members, member)
}

// HasEqualMember is HasMember for any type.
func HasEqualMember(t, member Type) bool {
	return slices.ContainsFunc(Members(t), func(other Type) bool { return Equal(other, member) })
}

// Filter returns the union of the members of t that keep accepts.
func Filter(t Type, keep func(Type) bool) Type {
	return MapMembers(t, func(member Type) Type {
		if keep(member) {
			return member
		}
		return Never
	})
}

// Without returns t without one of the types of which there is only one, such as None.
func Without(t, member Type) Type {
	if !HasMember(t, member) {
		return t
	}
	return Filter(t, func(other Type) bool { return other != member })
}

// MapMembers returns the union of what change makes of each member of t.
func MapMembers(t Type, change func(Type) Type) Type {
	union, ok := t.(*Union)
	if !ok {
		if t == Never {
			return t
		}
		return change(t)
	}
	var results []Type
	onlyDropped := true
	for i, member := range union.Members {
		result := change(member)
		if result != member && results == nil {
			results = append(make([]Type, 0, len(union.Members)), union.Members[:i]...)
		}
		if results != nil && result != Never {
			results = append(results, result)
			onlyDropped = onlyDropped && result == member
		}
	}
	switch {
	case results == nil:
		return t
	case onlyDropped:
		return unionOf(results, union.Loose)
	}
	joiner := Joiner{Loose: union.Loose}
	for _, result := range results {
		joiner.Add(result)
	}
	return joiner.Type()
}

// Widen replaces the types of literal expressions by their classes, also inside tuples.
func Widen(t Type) Type {
	switch t := t.(type) {
	case *Literal:
		if t.Implicit {
			return t.Class.Of()
		}
	case *Union:
		return MapMembers(t, Widen)
	case *Tuple:
		if elems, changed := mapAll(t.Elems, Widen); changed {
			return &Tuple{elems}
		}
	case *Repeat:
		if elem := Widen(t.Elem); elem != t.Elem {
			return &Repeat{elem}
		}
	}
	return t
}
