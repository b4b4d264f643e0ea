package iface

import (
	"slices"
	"strings"

	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// Loader turns interfaces into the types of one check, as they are needed. A class that several
// of them hold a copy of is one class.
type Loader struct {
	deps    []*Interface
	resolve func(module string) *types.Module
	classes map[string]*types.Class
	aliases map[string]*types.Alias
}

// NewLoader returns a loader for deps. Resolve returns the module of a name, or nil.
func NewLoader(deps []*Interface, resolve func(module string) *types.Module) *Loader {
	return &Loader{deps, resolve, map[string]*types.Class{}, map[string]*types.Alias{}}
}

// Add makes one more interface known.
func (l *Loader) Add(dep *Interface) {
	if !slices.Contains(l.deps, dep) {
		l.deps = append(l.deps, dep)
	}
}

// Module returns a module that one of the interfaces has, or nil.
func (l *Loader) Module(name string) *types.Module {
	for _, dep := range l.deps {
		if found := dep.modules[name]; found != nil {
			return &types.Module{Name: name, Source: &namespace{reader: reader{Loader: l}, nodes: found.children}}
		}
	}
	return nil
}

func (l *Loader) declaration(key string) *node {
	for _, dep := range l.deps {
		if found := dep.declarations[key]; found != nil {
			return found
		}
	}
	return absent
}

// reader reads nodes with some type variables in scope.
type reader struct {
	*Loader
	variables []*types.TypeVar
}

// namespace is the members of a module or class, which are sorted by name.
type namespace struct {
	reader
	nodes   []*node
	members map[string]*types.Member
}

func (n *namespace) Names() []string { return read(n.nodes, func(m *node) string { return m.text }) }

func (n *namespace) Member(name string) *types.Member {
	at, found := slices.BinarySearchFunc(n.nodes, name, func(m *node, name string) int { return strings.Compare(m.text, name) })
	if !found {
		return nil
	}
	if n.members[name] == nil {
		if n.members == nil {
			n.members = map[string]*types.Member{}
		}
		n.members[name] = &types.Member{Name: name, Flags: types.MemberFlags(n.nodes[at].number), Fixed: n.typ(n.nodes[at].child(0))}
	}
	return n.members[name]
}

func read[T any](nodes []*node, decode func(*node) T) (all []T) {
	for _, n := range nodes {
		all = append(all, decode(n))
	}
	return all
}

// classSource is a class's declaration.
type classSource struct {
	namespace
	declaration *node
}

func (s *classSource) LoadHeader(header *types.Header) {
	d := s.declaration
	header.Flags, header.Params = types.ClassFlags(d.number), s.variables
	if d.tag != tagClassDecl {
		header.Flags = types.UnknownBase
	}
	header.Bases, header.MRO = read(d.child(1).children, s.instance), read(d.child(2).children, s.instance)
	header.Metaclass, _ = s.optional(d.child(3)).(*types.Instance)
	header.Tuple, _ = s.optional(d.child(4)).(*types.Tuple)
	header.Transform = readTransform(d.child(5))
}

func (s *classSource) LoadRecord() *types.Record {
	record := s.declaration.child(7)
	if record.tag != tagRecord {
		return nil
	}
	fields := read(record.child(0).children, func(f *node) types.Field {
		return types.Field{Name: f.text, Flags: types.FieldFlags(f.number), Type: s.typ(f.child(0)), Input: s.optional(f.child(1)), Alias: f.child(2).text}
	})
	return &types.Record{Fields: fields, Options: types.RecordOptions(record.number), Extra: s.optional(record.child(1))}
}

func readTransform(n *node) *types.Transform {
	if n.tag != tagTransform {
		return nil
	}
	return &types.Transform{Defaults: types.RecordOptions(n.number), Specifiers: read(n.children, func(s *node) string { return s.text })}
}

// libraryValue returns what the standard library declares under a key, or nil.
func (l *Loader) libraryValue(key string) types.Type {
	name, path, _ := strings.Cut(key, ":")
	module := l.resolve(name)
	if module == nil || module.Source == nil {
		return nil
	}
	var t types.Type
	lookup := module.Source.Member
	for part := range strings.SplitSeq(path, ".") {
		member := lookup(part)
		if member == nil {
			return nil
		}
		t = member.Type()
		if class := types.ClassOf(t); class != nil {
			lookup = class.Own
		}
	}
	return t
}

// class returns the class of a key. Of one that cannot be found, nothing is known but its name.
func (l *Loader) class(key string) *types.Class {
	if l.classes[key] != nil {
		return l.classes[key]
	}
	name, inLibrary := strings.CutPrefix(key, libraryMark)
	if inLibrary {
		value := l.libraryValue(name)
		if form, ok := value.(*types.Form); ok && form.Definition != nil {
			value = form.Definition()
		}
		l.classes[key] = types.ClassOf(value)
	}
	if l.classes[key] == nil {
		module, qualified, _ := strings.Cut(name, ":")
		d := l.declaration(key)
		source := &classSource{namespace{reader: reader{Loader: l}.declaring(d.child(0)), nodes: d.child(6).children}, d}
		short := strings.TrimRight(qualified[strings.LastIndexByte(qualified, '.')+1:], "'")
		l.classes[key] = &types.Class{Name: short, QualName: qualified, Module: module, Source: source}
	}
	return l.classes[key]
}

func (l *Loader) alias(key string) *types.Alias {
	if l.aliases[key] == nil {
		module, name, _ := strings.Cut(key, "=")
		d := l.declaration(key)
		r := reader{Loader: l}.declaring(d.child(0))
		l.aliases[key] = &types.Alias{
			Name: name, Module: module, Lazy: d.number&1 != 0, Annotated: d.number&2 != 0, Params: r.variables,
			Load: func(*types.Alias) types.Type { return r.typ(d.child(1)) },
		}
	}
	return l.aliases[key]
}

// declaring returns a reader that has more type variables in scope.
func (r reader) declaring(declarations *node) reader {
	inner := &reader{r.Loader, slices.Clip(r.variables)}
	for _, d := range declarations.children {
		inner.variables = append(inner.variables, &types.TypeVar{
			Name: d.text, Kind: types.VarKind(unpack(d.number, 0)), Variance: types.Variance(unpack(d.number, 1)), Scoped: unpack(d.number, 2) == 1,
			Load: func() types.Limits {
				return types.Limits{Bound: inner.optional(d.child(0)), Default: inner.optional(d.child(1)), Constraints: read(d.child(2).children, inner.typ)}
			},
		})
	}
	return *inner
}

func (r reader) optional(n *node) types.Type {
	if n.tag == tagAbsent {
		return nil
	}
	return r.typ(n)
}

func (r reader) instance(n *node) *types.Instance {
	instance := r.class(n.text).Of(read(n.children, r.typ)...)
	if n.number != 0 {
		return &types.Instance{Class: instance.Class, Width: &types.Width{Bits: int(max(n.number, -n.number)), Signed: n.number < 0}}
	}
	return instance
}

func (r reader) typ(n *node) types.Type {
	first, flag := n.child(0), n.number&1 != 0
	switch n.tag {
	case tagAtom:
		return atoms[uint64(n.number)%uint64(len(atoms))]
	case tagInstance:
		return r.instance(n)
	case tagLiteral:
		details := n.child(1).number
		return &types.Literal{Class: r.class(first.text), Text: n.text, Int: n.number, Kind: types.LiteralKind(unpack(details, 0)), Implicit: unpack(details, 1) == 1}
	case tagTuple:
		return &types.Tuple{Elems: read(n.children, r.typ)}
	case tagRepeat:
		return &types.Repeat{Elem: r.typ(first)}
	case tagUnion:
		union := types.Joiner{Loose: flag}
		for _, member := range n.children {
			union.Add(r.typ(member))
		}
		return union.Type()
	case tagClassObject:
		return &types.ClassObject{Of: r.typ(first), Exact: flag, Bare: n.number&2 != 0}
	case tagVar:
		if uint64(n.number) < uint64(len(r.variables)) {
			return r.variables[n.number]
		}
	case tagSelf:
		return r.class(first.text).Self()
	case tagCallable:
		return r.signature(n)
	case tagOverloaded:
		if len(n.children) > 0 {
			return types.Overloads(read(n.children, r.signature))
		}
	default:
		return r.rareType(n)
	}
	return types.Unknown
}

func (r reader) rareType(n *node) types.Type {
	first, flag := n.child(0), n.number&1 != 0
	switch n.tag {
	case tagSpecPart:
		if spec, ok := r.typ(first).(*types.TypeVar); ok {
			return &types.SpecPart{Spec: spec, Keywords: flag}
		}
	case tagGuard:
		return &types.Guard{Of: r.typ(first), BothWays: flag}
	case tagTypeForm:
		return &types.TypeForm{Of: r.typ(first)}
	case tagProperty:
		return &types.Property{Get: r.typ(first), Set: r.optional(n.child(1)), Delete: r.optional(n.child(2))}
	case tagAliasRef:
		return &types.AliasRef{Alias: r.alias(n.text), Args: read(n.children, r.typ)}
	case tagAliasForm:
		return &types.Form{Alias: r.alias(n.text)}
	case tagForm:
		return &types.Form{Special: n.text, Denotes: r.declaring(first).optional(n.child(1))}
	case tagModule:
		if module := r.resolve(n.text); module != nil {
			return module
		}
		return &types.Module{Name: n.text}
	case tagLibraryValue:
		if t := r.libraryValue(n.text); t != nil {
			return t
		}
	case tagArgument:
		return &types.Argument{Name: n.text}
	case tagOperation:
		return r.operation(n)
	}
	return types.Unknown
}

func (r reader) operation(n *node) *types.Operation {
	operation := &types.Operation{
		Kind: types.OperationKind(unpack(n.number, 0)), Operator: min(syntax.Operator(unpack(n.number, 1)), syntax.USub),
		Name: n.text, Operands: read(n.children, r.typ),
	}
	for len(operation.Operands) < operation.Kind.Arity() {
		operation.Operands = append(operation.Operands, types.Unknown)
	}
	return operation
}

func (r reader) signature(n *node) *types.Callable {
	inner := r.declaring(n.child(0))
	signature := &types.Callable{
		TypeParams: inner.variables[len(r.variables):], Rest: inner.optional(n.child(2)), Result: inner.optional(n.child(3)),
		Receiver: inner.optional(n.child(5)),
	}
	signature.Params = read(n.child(1).children, func(p *node) types.Param {
		flags := unpack(p.number, 2)
		return types.Param{
			Name: p.text, Type: inner.typ(p.child(0)), Kind: syntax.ParamKind(unpack(p.number, 0)), Ownership: types.Ownership(unpack(p.number, 1)),
			HasDefault: flags&1 != 0, Unpacked: flags&2 != 0, Inferred: flags&4 != 0,
		}
	})
	if def := n.child(4); def.tag == tagFunction {
		module, name, _ := strings.Cut(def.text, ":")
		signature.Def = &types.Function{
			Name: name, Module: module, Known: def.child(0).text, Flags: types.FunctionFlags(def.number),
			Transform: readTransform(def.child(1)), Constraints: read(def.child(2).children, inner.operation),
		}
	}
	return signature
}
