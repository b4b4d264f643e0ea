package iface

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"rules_ppy/compiler/types"
)

var atoms = []types.Type{types.Unknown, types.Any, types.Pending, types.Dynamic, types.Never, types.None, types.LiteralString}

type encoder struct {
	keys         map[any]string // of each class and alias that has been met
	declarations map[string]*node
	waiting      []func()
	variables    []*types.TypeVar // those in scope
	nesting      int              // of signatures

	// For Export: the loader by which the classes of other modules than these are found again.
	loader *Loader
	own    map[string]bool
}

// Encode returns the interface of a target's modules, with their underscore names if private is set.
func Encode(modules []*types.Module, private bool) []byte {
	return marshal(new(encoder).encode(modules, private))
}

// Export returns an interface for other checks of this process that can import all that the
// loader's can. So it names the classes of other modules instead of copying them, and since no
// cache hangs on it, it keeps the values of constants.
func (l *Loader) Export(modules []*types.Module) *Interface {
	e := &encoder{loader: l, own: map[string]bool{}}
	for _, module := range modules {
		e.own[module.Name] = true
	}
	return interfaceOf(e.encode(modules, true))
}

func (e *encoder) encode(modules []*types.Module, private bool) *node {
	e.keys, e.declarations = map[any]string{}, map[string]*node{}
	own := list()
	for _, module := range slices.SortedFunc(slices.Values(modules), func(a, b *types.Module) int { return strings.Compare(a.Name, b.Name) }) {
		names := slices.DeleteFunc(module.Source.Names(), func(name string) bool {
			return !private && strings.HasPrefix(name, "_") && !strings.HasSuffix(name, "__")
		})
		own.children = append(own.children, &node{tag: tagModuleDecl, text: module.Name, children: e.members(names, module.Source.Member)})
	}
	for len(e.waiting) > 0 {
		next := e.waiting[0]
		e.waiting = e.waiting[1:]
		next()
	}
	reached := list()
	for _, key := range slices.Sorted(maps.Keys(e.declarations)) {
		reached.children = append(reached.children, e.declarations[key])
	}
	return list(own, reached)
}

func list(children ...*node) *node { return &node{tag: tagList, children: children} }
func text(value string) *node      { return &node{tag: tagText, text: value} }

func each[T any](all []T, encode func(T) *node) (nodes []*node) {
	for _, one := range all {
		nodes = append(nodes, encode(one))
	}
	return nodes
}

// canonical sorts nodes whose order means nothing, and drops the repeats.
func canonical(nodes []*node) []*node {
	encoded := make(map[*node][]byte, len(nodes))
	for _, n := range nodes {
		encoded[n] = n.marshal()
	}
	slices.SortFunc(nodes, func(a, b *node) int { return bytes.Compare(encoded[a], encoded[b]) })
	return slices.CompactFunc(nodes, func(a, b *node) bool { return bytes.Equal(encoded[a], encoded[b]) })
}

func (e *encoder) members(names []string, lookup func(string) *types.Member) (nodes []*node) {
	for _, name := range slices.Sorted(slices.Values(names)) {
		member := lookup(name)
		if member == nil {
			continue
		}
		t := types.Settle(member.Type())
		if !member.Is(types.Final|types.EnumMember) && e.loader == nil {
			t = types.Widen(t)
		}
		nodes = append(nodes, &node{tag: tagMember, text: name, number: int64(member.Flags), children: []*node{e.typ(t)}})
	}
	return nodes
}

// keyOf returns the key of a class or alias, and has declare write it out if it is new.
func (e *encoder) keyOf(entity any, key string, declare func() *node) string {
	if known, met := e.keys[entity]; met {
		return known
	}
	for e.declarations[key] != nil {
		key += "'" // a name that one module binds twice
	}
	e.keys[entity], e.declarations[key] = key, absent
	e.waiting = append(e.waiting, func() {
		e.variables = nil
		e.declarations[key] = declare()
		e.declarations[key].text = key
	})
	return key
}

func (e *encoder) classKey(class *types.Class) string {
	key := class.Module + ":" + class.QualName
	if class.Known != "" || class.Foreign || e.loader != nil && !e.own[class.Module] && e.loader.class(libraryMark+key) == class {
		return libraryMark + key
	}
	return e.keyOf(class, key, func() *node {
		header := class.Header()
		instance := func(t *types.Instance) *node { return e.typ(t) }
		params, metaclass, tuple := e.declare(header.Params), absent, absent
		if header.Metaclass != nil {
			metaclass = e.typ(header.Metaclass)
		}
		if header.Tuple != nil {
			tuple = e.typ(header.Tuple)
		}
		return &node{tag: tagClassDecl, number: int64(header.Flags), children: []*node{
			params, list(each(header.Bases, instance)...), list(each(header.MRO, instance)...), metaclass, tuple,
			transform(header.Transform), list(e.members(class.Source.Names(), class.Own)...), e.record(class.Record()),
		}}
	})
}

func (e *encoder) aliasKey(alias *types.Alias) string {
	return e.keyOf(alias, alias.Module+"="+alias.Name, func() *node {
		target := alias.Target()
		return &node{tag: tagAliasDecl, number: int64(bits(alias.Lazy, alias.Annotated)), children: []*node{e.declare(alias.Params), e.typ(target)}}
	})
}

func transform(t *types.Transform) *node {
	if t == nil {
		return absent
	}
	return &node{tag: tagTransform, number: int64(t.Defaults), children: each(t.Specifiers, text)}
}

func (e *encoder) record(record *types.Record) *node {
	if record == nil {
		return absent
	}
	fields := each(record.Fields, func(field types.Field) *node {
		return &node{tag: tagField, text: field.Name, number: int64(field.Flags), children: []*node{e.typ(field.Type), e.typ(field.Input), text(field.Alias)}}
	})
	return &node{tag: tagRecord, number: int64(record.Options), children: []*node{list(fields...), e.typ(record.Extra)}}
}

// declare brings type variables into scope, and returns their declarations.
func (e *encoder) declare(variables []*types.TypeVar) *node {
	e.variables = append(e.variables, variables...)
	return list(each(variables, func(v *types.TypeVar) *node {
		limits := v.Limits()
		return &node{tag: tagVarDecl, text: v.Name, number: pack(uint8(v.Kind), uint8(v.Variance), bits(v.Scoped)), children: []*node{
			e.typ(limits.Bound), e.typ(limits.Default), list(each(limits.Constraints, e.typ)...),
		}}
	})...)
}

func (e *encoder) wrap(tag tag, flags uint8, parts ...types.Type) *node {
	return &node{tag: tag, number: int64(flags), children: each(parts, e.typ)}
}

func (e *encoder) typ(t types.Type) *node {
	switch t := t.(type) {
	case nil:
		return absent
	case *types.Instance:
		return e.instance(t)
	case *types.Literal:
		details := &node{tag: tagList, number: pack(uint8(t.Kind), bits(t.Implicit))}
		return &node{tag: tagLiteral, text: t.Text, number: t.Int, children: []*node{e.typ(t.Class.Of()), details}}
	case *types.Union:
		union := e.wrap(tagUnion, bits(t.Loose), t.Members...)
		if t.Loose { // the order follows that of statements in a body
			union.children = canonical(union.children)
		}
		return union
	case *types.Tuple:
		return e.wrap(tagTuple, 0, t.Elems...)
	case *types.Repeat:
		return e.wrap(tagRepeat, 0, t.Elem)
	case *types.ClassObject:
		return e.wrap(tagClassObject, bits(t.Exact, t.Bare), t.Of)
	case *types.TypeVar:
		return e.variable(t)
	case *types.Callable, *types.Overloaded:
		return e.function(t)
	}
	return e.rareType(t)
}

func (e *encoder) rareType(t types.Type) *node {
	switch t := t.(type) {
	case *types.SpecPart:
		return e.wrap(tagSpecPart, bits(t.Keywords), t.Spec)
	case *types.Guard:
		return e.wrap(tagGuard, bits(t.BothWays), t.Of)
	case *types.TypeForm:
		return e.wrap(tagTypeForm, 0, t.Of)
	case *types.Property:
		return e.wrap(tagProperty, 0, t.Get, t.Set, t.Delete)
	case *types.AliasRef:
		return &node{tag: tagAliasRef, text: e.aliasKey(t.Alias), children: each(t.Args, e.typ)}
	case *types.Form:
		if t.Alias != nil {
			return &node{tag: tagAliasForm, text: e.aliasKey(t.Alias)}
		}
		defer func(outer int) { e.variables = e.variables[:outer] }(len(e.variables))
		declared := e.declare(types.AppendFreeVars(nil, t.Denotes))
		return &node{tag: tagForm, text: t.Special, children: []*node{declared, e.typ(t.Denotes)}}
	case *types.Module:
		return &node{tag: tagModule, text: t.Name}
	case *types.Argument:
		return &node{tag: tagArgument, text: t.Name}
	case *types.Operation:
		return &node{tag: tagOperation, text: t.Name, number: pack(uint8(t.Kind), uint8(t.Operator)), children: each(t.Operands, e.typ)}
	case *types.Cell:
		return e.typ(types.Settle(t))
	}
	return &node{tag: tagAtom, number: int64(max(0, slices.Index(atoms, t)))}
}

func (e *encoder) instance(t *types.Instance) *node {
	if t.Class.Is(types.Intersection) {
		return e.typ(t.Class.Header().Bases[0])
	}
	encoded := &node{tag: tagInstance, text: e.classKey(t.Class), children: each(t.Args, e.typ)}
	if t.Width != nil {
		if encoded.number = int64(t.Width.Bits); t.Width.Signed {
			encoded.number = -encoded.number
		}
	}
	return encoded
}

func (e *encoder) variable(v *types.TypeVar) *node {
	if v.Narrows != nil {
		return e.variable(v.Narrows)
	}
	if instance, ok := v.Limits().Bound.(*types.Instance); ok && v.IsSelf {
		return e.wrap(tagSelf, 0, instance.Class.Of())
	}
	for i, inScope := range slices.Backward(e.variables) {
		if inScope == v {
			return &node{tag: tagVar, number: int64(i)}
		}
	}
	return e.typ(types.GradualFor(v, types.Unknown))
}

func (e *encoder) function(t types.Type) *node {
	signatures, def := types.Signatures(t), types.DefOf(t)
	if def.IsLibraryFunction() && signatures[0].Receiver == nil {
		return &node{tag: tagLibraryValue, text: def.Module + ":" + def.Name}
	}
	if len(signatures) == 1 {
		return e.signature(signatures[0])
	}
	return &node{tag: tagOverloaded, children: each(signatures, e.signature)}
}

func (e *encoder) signature(t *types.Callable) *node {
	defer func(outer int) { e.variables = e.variables[:outer] }(len(e.variables))
	e.nesting++
	defer func() { e.nesting-- }()
	declared, result, def := e.declare(t.TypeParams), t.Result, absent
	params := each(t.Params, func(p types.Param) *node {
		flags := pack(uint8(p.Kind), uint8(p.Ownership), bits(p.HasDefault, p.Unpacked, p.Inferred))
		return &node{tag: tagParam, text: p.Name, number: flags, children: []*node{e.typ(p.Type)}}
	})
	if t.Def != nil {
		constraints := t.Def.Constraints
		// A function may mention itself, so only a member's own signature is generalised.
		if body, ok := t.Def.Origin.(types.Body); ok && e.nesting == 1 {
			var inferred types.Type
			if inferred, constraints = body.Generalize(); inferred != nil {
				result = inferred
			}
		}
		needs := canonical(each(constraints, func(operation *types.Operation) *node { return e.typ(operation) }))
		flags := t.Def.Flags
		if e.loader == nil {
			flags &^= types.TrivialBody
		}
		def = &node{tag: tagFunction, text: t.Def.Module + ":" + t.Def.Name, number: int64(flags), children: []*node{
			text(t.Def.Known), transform(t.Def.Transform), list(needs...),
		}}
	}
	return &node{tag: tagCallable, children: []*node{declared, list(params...), e.typ(t.Rest), e.typ(result), def, e.typ(t.Receiver)}}
}
