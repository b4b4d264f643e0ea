package check

import (
	"cmp"
	"slices"
	"strings"

	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

const (
	maxHintDepth   = 3
	maxHintMembers = 8
	noneHint       = "builtins:NoneType"
)

// hinter reduces types to hints, and makes equal hints one pointer.
type hinter struct {
	checker *Checker
	byType  map[types.Type]*facts.Hint
	byText  map[string]*facts.Hint
	texts   map[*facts.Hint]string
}

func (c *Checker) factsOf(m *Module) *facts.Module {
	h := &hinter{c, map[types.Type]*facts.Hint{}, map[string]*facts.Hint{}, map[*facts.Hint]string{}}
	result := &facts.Module{Hints: make([]*facts.Hint, m.Tree.IDCount), Records: map[*syntax.ClassDef]*facts.Record{}, Absent: m.absent, Stars: m.starredNames()}
	for id, t := range m.recorded {
		if literal, ok := t.(*types.Literal); ok {
			t = literal.Class.Of()
		}
		hint, known := h.byType[t]
		if !known && t != nil {
			hint = h.hint(t, 1)
			h.byType[t] = hint
		}
		result.Hints[id] = hint
	}
	for def, k := range m.classes {
		if record := h.record(k); record != nil {
			result.Records[def] = record
		}
	}
	return result
}

func (h *hinter) intern(hint facts.Hint) *facts.Hint {
	parts := []string{hint.Class}
	for _, arg := range hint.Args {
		parts = append(parts, h.texts[arg])
	}
	if hint.Variadic {
		parts = append(parts, "...")
	}
	text := "(" + strings.Join(parts, ",") + ")"
	if h.byText[text] == nil {
		h.byText[text], h.texts[&hint] = &hint, text
	}
	return h.byText[text]
}

func (h *hinter) hints(all []types.Type, depth int) []*facts.Hint {
	if depth >= maxHintDepth {
		return make([]*facts.Hint, len(all))
	}
	var hints []*facts.Hint
	for _, t := range all {
		hints = append(hints, h.hint(t, depth+1))
	}
	return hints
}

func (h *hinter) hint(t types.Type, depth int) *facts.Hint {
	c := h.checker
	switch t := c.bounded(types.Expand(t)).(type) {
	case *types.Cell:
		if t.Content != nil {
			return h.hint(t.Content, depth)
		}
	case *types.Union:
		return h.union(t, depth)
	case *types.Tuple:
		if t.Variadic() >= 0 {
			return h.intern(facts.Hint{Class: "builtins:tuple", Args: h.hints([]types.Type{c.elementOf(t)}, depth), Variadic: true})
		}
		return h.intern(facts.Hint{Class: "builtins:tuple", Args: h.hints(t.Elems, depth)})
	case *types.Instance:
		return h.instance(t, depth)
	case *types.Literal, *types.Guard, *types.Atom:
		if t == types.None {
			return h.intern(facts.Hint{Class: noneHint})
		} else if instance := c.nominal(t); instance != nil {
			return h.instance(instance, depth)
		}
	}
	return nil
}

func (h *hinter) instance(t *types.Instance, depth int) *facts.Hint {
	class := t.Class
	switch {
	case class.Is(types.NewType | types.Intersection):
		return h.hint(class.Header().Bases[len(class.Header().Bases)-1], depth)
	case class.Is(types.TypedDict):
		return h.intern(facts.Hint{Class: "builtins:dict", Args: h.hints([]types.Type{h.checker.builtin(strClass), types.Any}, depth)})
	case class.Is(types.Protocol) || isObject(t) || class.Known == "builtins.type":
		return nil
	case class.Known == "builtins.tuple" && len(t.Args) == 1:
		return h.hint(types.TupleOf(t.Args[0]), depth)
	}
	module := class.Module
	if strings.HasPrefix(class.Known, "builtins.") && h.checker.libraryValue("builtins", class.Name) != nil {
		module = "builtins"
	}
	return h.intern(facts.Hint{Class: module + ":" + class.QualName, Args: h.hints(t.Args, depth)})
}

// union leaves out what inference never learned, so that the members that it did learn are tried.
func (h *hinter) union(t *types.Union, depth int) *facts.Hint {
	var members []*facts.Hint
	for _, member := range t.Members {
		if cell, ok := member.(*types.Cell); member != types.Pending && (!ok || cell.Content != nil) {
			members = append(members, h.hint(member, depth))
		}
	}
	return h.either(members...)
}

// either returns the hint for a value that has one of some hints. Those of one class are merged.
func (h *hinter) either(hints ...*facts.Hint) *facts.Hint {
	var members []*facts.Hint
	for i := 0; i < len(hints); i++ {
		hint := hints[i]
		if hint != nil && hint.Class == "" {
			hints = append(slices.Clip(hints), hint.Args...)
			continue
		}
		at := slices.IndexFunc(members, func(other *facts.Hint) bool {
			return other == hint || other != nil && hint != nil && other.Class == hint.Class && len(other.Args) == len(hint.Args) && other.Variadic == hint.Variadic
		})
		if at < 0 {
			members = append(members, hint)
		} else if members[at] != hint {
			members[at] = h.merged(members[at], hint)
		}
	}
	if at := slices.IndexFunc(members, func(hint *facts.Hint) bool { return hint != nil && hint.Class == noneHint }); at >= 0 {
		members = append(slices.Concat(members[:at], members[at+1:]), members[at])
	}
	switch {
	case len(members) == 0 || len(members) > maxHintMembers:
		return nil
	case len(members) == 1:
		return members[0]
	}
	return h.intern(facts.Hint{Args: members})
}

func (h *hinter) merged(a, b *facts.Hint) *facts.Hint {
	args := make([]*facts.Hint, len(a.Args))
	for i := range args {
		if args[i] = cmp.Or(a.Args[i], b.Args[i]); a.Args[i] != nil && b.Args[i] != nil {
			args[i] = h.either(a.Args[i], b.Args[i])
		}
	}
	return h.intern(facts.Hint{Class: a.Class, Args: args, Variadic: a.Variadic})
}

func (h *hinter) record(k *class) *facts.Record {
	record := k.Record()
	if record == nil || k.isDataclass() && k.decorator == nil {
		return nil
	}
	result := &facts.Record{
		Decorator: k.decorator, Init: record.Has(types.WithInit), Repr: record.Has(types.WithRepr), Eq: record.Has(types.WithEq),
		Order: record.Has(types.WithOrder), UnsafeHash: record.Has(types.WithUnsafeHash), Frozen: record.Has(types.Frozen),
		MatchArgs: record.Has(types.WithMatchArgs), Slots: record.Has(types.WithSlots), KeywordOnly: record.Has(types.KeywordOnly),
		HasPostInit: k.Lookup("__post_init__") != nil,
	}
	if k.Is(types.TypedDict) {
		result.Kind = facts.TypedDict
	} else if k.decorator == nil {
		result.Kind = facts.NamedTuple
	}
	for _, field := range record.Fields {
		result.Fields = append(result.Fields, facts.Field{
			Name: field.Name, Hint: h.hint(field.Type, 1), Inherited: field.Is(types.Inherited),
			HasDefault: field.Is(types.HasDefault), HasFactory: field.Is(types.HasFactory), Init: !field.Is(types.NoInit),
			Repr: !field.Is(types.NoRepr), Compare: !field.Is(types.NoCompare), Hash: !field.Is(types.NoHash),
			KeywordOnly: field.Is(types.KeywordField), InitVar: field.Is(types.InitVar),
		})
	}
	return result
}
