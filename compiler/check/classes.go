package check

import (
	"slices"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/mro"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// class is a class that has a class statement.
type class struct {
	*types.Class
	checker *Checker
	def     *syntax.ClassDef
	body    *scope.Scope
	outer   *scope.Scope // where the statement stands
	frame   *frame       // the main frame whose graph has the body
	object  *types.ClassObject

	fields     map[string][]fieldSite
	fieldOrder []string
	outside    map[string]*types.Member // see outsideField
	inferred   []*slot                  // the types of its fields without annotations

	// For a dataclass: its options, what describes its fields, and its decorator if that is
	// dataclasses.dataclass itself.
	options   types.RecordOptions
	transform *types.Transform
	decorator syntax.Expr
}

// fieldSite is an assignment to an attribute of self.
type fieldSite struct {
	method      *syntax.FunctionDef
	target      *syntax.Attribute
	declaration *syntax.AnnAssign // or nil
}

func (k *class) forget() {
	for _, at := range k.inferred {
		*at = slot{}
	}
}

// classAt returns the class whose body is a scope of the current module.
func (c *Checker) classAt(body *scope.Scope) *class {
	m, def := c.module, body.Node.(*syntax.ClassDef)
	if found := m.classes[def]; found != nil {
		return found
	}
	k := &class{checker: c, def: def, body: body, outer: body.Parent, frame: c.mainFrame(c.frameOf(body))}
	if k.outer.Kind == scope.TypeParams {
		k.outer = k.outer.Parent
	}
	k.Class = &types.Class{Name: def.Name.Text, QualName: qualifiedName(body), Module: m.Name, Foreign: m.Foreign, Source: k}
	k.Known, k.object = m.knownName(k.QualName), c.classObject(k.Class)
	m.classes[def] = k
	return k
}

func qualifiedName(body *scope.Scope) (name string) {
	for s := body; s.Kind != scope.Module; s = s.Parent {
		switch node := s.Node.(type) {
		case *syntax.ClassDef:
			if s.Kind == scope.Class {
				name = "." + node.Name.Text + name
			}
		case *syntax.FunctionDef:
			if s.Kind == scope.Function {
				name = "." + node.Name.Text + ".<locals>" + name
			}
		}
	}
	return name[1:]
}

func (c *Checker) classStep(def *syntax.ClassDef) types.Type {
	k := c.classAt(c.module.Scopes.ScopeOf(def))
	if c.reporting {
		c.checkClass(k)
	}
	return k.object
}

// classDecoratorFlags holds the decorators that mark a class.
var classDecoratorFlags = map[string]types.ClassFlags{
	"typing.final": types.FinalClass, "typing.runtime_checkable": types.RuntimeCheckable, "typing.disjoint_base": types.DisjointBase,
	"warnings.deprecated": types.DeprecatedClass, "typing.deprecated": types.DeprecatedClass,
}

// LoadHeader evaluates the class's type parameters, bases, metaclass and decorators.
func (k *class) LoadHeader(header *types.Header) {
	c := k.checker
	c.prepare(k.frame)
	defer c.leave(c.enterDeclaration(k.frame, k.body.Parent))
	header.Params = c.typeParameters(k.def, k.def.TypeParams)
	if k.frame.module.IsStub {
		header.Flags |= types.StubClass
	}
	var listed, free []*types.TypeVar
	for _, base := range k.def.Bases {
		if variables := c.addBase(k, header, base); variables != nil {
			if listed != nil {
				c.badDeclaration(base, "only one base can list the class's type parameters")
			}
			listed = variables
		}
	}
	for _, base := range header.Bases {
		free = types.AppendFreeVars(free, base)
	}
	if header.Tuple != nil {
		free = types.AppendFreeVars(free, header.Tuple)
	}
	c.settleParameters(k, header, listed, free)
	if len(header.Bases) == 0 && k.Known != "builtins.object" {
		header.Bases = []*types.Instance{c.builtin(objectClass)}
	}
	if e := keywordOf(k.def.Keywords, "metaclass"); e != nil {
		header.Metaclass, _ = c.tryTypeExpr(e).(*types.Instance)
	}
	if !c.inherit(header) {
		if k.Known == "" {
			c.errorf(k.def.Name, diag.InvalidDeclaration, "the bases of `%s` have no consistent order", k.Name)
		}
	}
	if meta := header.Metaclass; k.Known == "enum.Enum" || meta != nil && (meta.Class.DerivesFromKnown("enum.EnumMeta") || meta.Class.DerivesFromKnown("enum.EnumType")) {
		header.Flags |= types.Enum
	}
	if k.Known == "enum.Flag" {
		header.Flags |= types.FlagEnum
	}
	for _, decorator := range k.def.Decorators {
		name := c.decoratorName(decorator)
		header.Flags |= classDecoratorFlags[name]
		if name == "typing.dataclass_transform" {
			header.Transform = c.transformOf(decorator)
		}
	}
	c.noteDataclass(k, header)
}

// addBase adds one base to a header, and returns the variables that Generic or Protocol lists.
func (c *Checker) addBase(k *class, header *types.Header, e syntax.Expr) (listed []*types.TypeVar) {
	head := e
	subscript, applied := e.(*syntax.Subscript)
	if applied {
		head = subscript.Value
	}
	switch special := c.specialName(head); special {
	case "_native.Virtual":
		if applied {
			return c.addBase(k, header, subscript.Index)
		}
	case "typing.Protocol", "typing.Generic":
		if special == "typing.Protocol" {
			header.Flags |= types.Protocol
		}
		if applied {
			return c.genericParameters(k, indexes(subscript))
		}
		return nil
	case "typing.NamedTuple":
		header.Flags |= types.NamedTuple
		header.Bases = append(header.Bases, c.builtin(tupleClass, types.Unknown))
		return nil
	case "typing.TypedDict":
		header.Flags |= types.TypedDict
		return nil
	}
	var t types.Type
	if call, ok := e.(*syntax.Call); ok && definingCalls[c.quickCallee(call)] {
		t = c.denotedBy(orUnknown(c.definingCall(c.quickCallee(call), "", call)))
	} else if object, ok := c.staticValue(e).(*types.ClassObject); ok && object.Bare {
		if t = types.Unknown; !types.ClassOf(object).IsLoading() {
			t = c.bareType(types.ClassOf(object))
		} else if types.ClassOf(object) == k.Class {
			t = c.shadowedBase(e)
		} else if k.Known == "" {
			c.errorf(e, diag.InvalidDeclaration, "`%s` would derive from itself", k.Name)
		} else {
			t = types.ClassOf(object).Of()
		}
	} else if form, ok := c.staticValue(head).(*types.Form); ok && form.Alias != nil && form.Alias.Lazy {
		c.errorf(e, diag.InvalidDeclaration, "an alias made by a type statement cannot be a base class")
	} else if c.staticValue(head) != nil || applied && c.config.TypesOnly {
		t = c.typeExpr(e)
	}
	switch base := t.(type) {
	case *types.Tuple:
		header.Tuple, header.Bases = base, append(header.Bases, c.nominal(base))
	case *types.ClassObject:
		header.Bases = append(header.Bases, c.builtin(typeClass))
	case *types.Instance:
		if base.Class != k.Class {
			header.Bases = append(header.Bases, base)
		}
	case nil, *types.Gradual, *types.Callable:
		header.Flags |= types.UnknownBase
	default:
		c.errorf(e, diag.InvalidDeclaration, "%s cannot be a base class", t)
		header.Flags |= types.UnknownBase
	}
	return nil
}

// shadowedBase returns what a base means that is named like the class itself.
func (c *Checker) shadowedBase(e syntax.Expr) types.Type {
	if object, ok := c.expr(e, nil).(*types.ClassObject); ok && !types.ClassOf(object).IsLoading() {
		return c.instanceOf(object)
	}
	return types.Unknown
}

func (c *Checker) genericParameters(k *class, args []syntax.Expr) []*types.TypeVar {
	listed := []*types.TypeVar{}
	for _, arg := range args {
		var t types.Type
		if c.isUnpacked(arg) {
			t = c.elementsOrUnknown(arg)
		} else if t = c.anyTypeExpr(arg); types.IsVariadic(t) {
			c.invalidType(arg, "a TypeVarTuple must be unpacked")
		}
		if variable, ok := t.(*types.TypeVar); ok && !slices.Contains(listed, variable) {
			listed = append(listed, variable)
		} else if t != types.Unknown {
			c.errorf(arg, diag.InvalidDeclaration, "`Generic` and `Protocol` take distinct type variables")
		}
	}
	if len(k.def.TypeParams) > 0 && k.Known == "" {
		c.errorf(k.def.Name, diag.InvalidDeclaration, "a class with a list of type parameters cannot list them again in a base")
	}
	return listed
}

func (c *Checker) elementsOrUnknown(arg syntax.Expr) types.Type {
	if elems := c.typeList([]syntax.Expr{arg}); len(elems) == 1 {
		return elems[0]
	}
	return types.Unknown
}

func (c *Checker) settleParameters(k *class, header *types.Header, listed, free []*types.TypeVar) {
	explicit := len(k.def.TypeParams) > 0 || listed != nil
	if len(k.def.TypeParams) == 0 {
		header.Params = listed
	}
	for _, variable := range free {
		if !variable.Scoped && !slices.Contains(header.Params, variable) {
			if header.Params = append(header.Params, variable); explicit {
				c.specErrorf(k.def.Name, diag.InvalidDeclaration, "`%s` is not among the class's type parameters", variable.Name)
			}
		}
	}
}

// inherit fills in the MRO by C3, and what else a class takes from its bases. It reports whether
// they have a consistent order.
func (c *Checker) inherit(header *types.Header) (consistent bool) {
	const inherited = types.UnknownBase | types.Enum | types.FlagEnum | types.TypedDict | types.NamedTuple
	var lines [][]*types.Instance
	for _, base := range header.Bases {
		above := base.Class.Header()
		header.Flags |= above.Flags & inherited
		if header.Tuple == nil && above.Tuple != nil {
			header.Tuple = types.Substitute(above.Tuple, above.Params, base.Args).(*types.Tuple)
		}
		// str has ABCMeta only through a virtual base, so the metaclass of an enumeration outranks that.
		isOpen := header.Metaclass == nil || header.Metaclass.Class.Known == "abc.ABCMeta"
		if above.Metaclass != nil && (isOpen || above.Metaclass.Class.DerivesFrom(header.Metaclass.Class)) {
			header.Metaclass = above.Metaclass
		}
		line := append(make([]*types.Instance, 0, len(above.MRO)+1), base)
		for _, ancestor := range above.MRO {
			line = append(line, types.Substitute(ancestor, above.Params, base.Args).(*types.Instance))
		}
		lines = append(lines, line)
	}
	if len(lines) == 1 {
		header.MRO = lines[0]
		return true
	}
	// Of two instances of one ancestor, the one that the earlier base derives from counts.
	instances, orders := map[*types.Class]*types.Instance{}, map[*types.Class][]*types.Class{}
	var bases, met []*types.Class
	for _, line := range lines {
		var order []*types.Class
		for _, ancestor := range line {
			if order = append(order, ancestor.Class); instances[ancestor.Class] == nil {
				instances[ancestor.Class], met = ancestor, append(met, ancestor.Class)
			}
		}
		bases, orders[order[0]] = append(bases, order[0]), order
	}
	order, consistent := mro.Linearise(nil, bases, func(base *types.Class) []*types.Class { return orders[base] })
	if consistent {
		met = order[1:]
	} else if at := slices.Index(met, c.class(objectClass)); at >= 0 {
		met = append(slices.Delete(met, at, at+1), c.class(objectClass))
	}
	for _, ancestor := range met {
		header.MRO = append(header.MRO, instances[ancestor])
	}
	return consistent
}

// inheritedMember returns the member of an ancestor that a class's own would override, or nil.
func (c *Checker) inheritedMember(class *types.Class, name string) *types.Member {
	for _, ancestor := range class.Header().MRO {
		if ancestor.Class.Own(name) != nil {
			return ancestor.Class.Lookup(name)
		}
	}
	return nil
}
