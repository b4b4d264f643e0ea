package check

import (
	"slices"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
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
	inferred   []*slot // the types of its fields without annotations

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
	k.Class = &types.Class{Name: def.Name.Text, QualName: qualifiedName(body), Module: m.Name, Source: k}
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
	} else if applied || c.staticValue(e) != nil {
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
		if above.Metaclass != nil && (header.Metaclass == nil || above.Metaclass.Class.DerivesFrom(header.Metaclass.Class)) {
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
	lines, consistent = append(lines, slices.Clone(header.Bases)), true
	for {
		if lines = slices.DeleteFunc(lines, func(line []*types.Instance) bool { return len(line) == 0 }); len(lines) == 0 {
			return consistent
		}
		next := slices.IndexFunc(lines, func(line []*types.Instance) bool {
			return !slices.ContainsFunc(lines, func(other []*types.Instance) bool { return hasClass(other[1:], line[0].Class) })
		})
		if next < 0 {
			next, consistent = max(0, slices.IndexFunc(lines, func(line []*types.Instance) bool { return !isObject(line[0]) })), false
		}
		chosen := lines[next][0]
		header.MRO = append(header.MRO, chosen)
		for i := range lines {
			lines[i] = slices.DeleteFunc(lines[i], func(a *types.Instance) bool { return a.Class == chosen.Class })
		}
	}
}

func hasClass(instances []*types.Instance, class *types.Class) bool {
	return slices.ContainsFunc(instances, func(a *types.Instance) bool { return a.Class == class })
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

// definitions returns the keys that bind or declare a name in the class's body.
func (k *class) definitions(name string) (*scope.Symbol, []binding.Key) {
	symbol := k.body.Lookup(name)
	if symbol == nil {
		return nil, nil
	}
	k.checker.prepare(k.frame)
	return symbol, k.frame.graph.Definitions(symbol)
}

// Names returns the names that the body binds, the fields of self, and the generated methods.
func (k *class) Names() []string {
	var names []string
	for _, symbol := range k.body.Symbols {
		if _, keys := k.definitions(symbol.Name); len(keys) > 0 {
			names = append(names, symbol.Name)
		}
	}
	k.findFields()
	for _, name := range k.fieldOrder {
		if _, keys := k.definitions(name); len(keys) == 0 {
			names = append(names, name)
		}
	}
	if k.Is(types.Enum) {
		names = append(names, valuesName)
	}
	return appendDerivedNames(names, k.derivedMember)
}

// findFields finds the assignments to attributes of self, or of cls.
func (k *class) findFields() {
	if k.fields != nil {
		return
	}
	k.fields = map[string][]fieldSite{}
	scopes := k.frame.module.Scopes
	for _, inner := range k.body.Children {
		method, ok := inner.Node.(*syntax.FunctionDef)
		if !ok || len(method.Params) == 0 || k.frame.module.IsStub || isStatic(method) {
			continue
		}
		receivers := []*scope.Symbol{scopes.SymbolOf(method.Params[0].Name)}
		if method.Name.Text == "__new__" {
			receivers = append(receivers, scopes.ScopeOf(method).Lookup("self"))
		}
		var note func(target syntax.Expr, declaration *syntax.AnnAssign)
		note = func(target syntax.Expr, declaration *syntax.AnnAssign) {
			elements, _ := binding.Elements(target)
			for _, element := range elements {
				note(element, nil)
			}
			if starred, ok := target.(*syntax.Starred); ok {
				note(starred.Value, nil)
			}
			if attribute, ok := target.(*syntax.Attribute); ok {
				if name, ok := attribute.Value.(*syntax.Name); ok && scopes.SymbolOf(name) != nil && slices.Contains(receivers, scopes.SymbolOf(name)) {
					field := scope.Mangle(k.Name, attribute.Attr.Text)
					if k.fields[field] == nil {
						k.fieldOrder = append(k.fieldOrder, field)
					}
					k.fields[field] = append(k.fields[field], fieldSite{method, attribute, declaration})
				}
			}
		}
		binding.WalkStatements(method.Body, func(statement syntax.Stmt) bool {
			switch s := statement.(type) {
			case *syntax.Assign:
				for _, target := range s.Targets {
					note(target, nil)
				}
			case *syntax.AnnAssign:
				note(s.Target, s)
			case *syntax.For:
				note(s.Target, nil)
			case *syntax.With:
				for _, item := range s.Items {
					note(item.Target, nil)
				}
			}
			_, isClass := statement.(*syntax.ClassDef)
			return !isClass
		})
	}
}

func isStatic(method *syntax.FunctionDef) bool {
	return slices.ContainsFunc(method.Decorators, func(e syntax.Expr) bool { name, ok := e.(*syntax.Name); return ok && name.Text == "staticmethod" })
}

// Member returns one of the class's own members.
func (k *class) Member(name string) *types.Member {
	c := k.checker
	if name == valuesName {
		return &types.Member{Name: name, Flags: types.Synthesized, Infer: func() types.Type { return orUnknown(c.enumAttributeOfAny(k.Class, "value")) }}
	}
	symbol, keys := k.definitions(name)
	k.findFields()
	sites := k.fields[name]
	if len(keys) == 0 && len(sites) == 0 {
		return k.derivedMember(name)
	}
	member := &types.Member{Name: name, Flags: types.InstanceOnly}
	if len(keys) > 0 {
		member.Flags, member.Infer = types.HasValue, func() types.Type { return c.variableType(k.frame, symbol) }
		bindings := k.frame.graph.Bindings
		if declaration := c.variableOf(k.frame, symbol).declaration; declaration != 0 {
			if len(keys) == 1 {
				member.Flags = 0
			}
			declared := c.declarationOf(k.frame, symbol)
			member.Flags |= flagsOfAnnotation(declared)
			if declared.is(initVarQualifier) && (len(keys) == 1 || len(sites) > 0) {
				return k.fieldMember(&types.Member{Name: name, Flags: types.InstanceOnly}, sites)
			}
			if declared.is(finalQualifier) && k.isEnumMember(name, keys) {
				return k.enumMember(name, keys)
			}
			return member
		}
		if last := bindings[keys[len(keys)-1]].Kind; last == binding.Function {
			if k.isMarkedAsMember(bindings[keys[len(keys)-1]].Node.(*syntax.FunctionDef)) {
				return newEnumMember(k.Class, name)
			}
			member.Flags |= types.Method
			return member
		} else if last != binding.Assign {
			return member
		}
		if k.isEnumMember(name, keys) {
			return k.enumMember(name, keys)
		}
	}
	return k.fieldMember(member, sites)
}

func flagsOfAnnotation(declared annotation) types.MemberFlags {
	flags := types.Annotated
	if declared.is(aliasQualifier) {
		return 0
	}
	if declared.is(classVarQualifier) {
		flags |= types.ClassVar
	}
	if declared.is(finalQualifier) {
		flags |= types.Final
	}
	return flags
}

// fieldMember completes a member that has no annotation in the class body.
func (k *class) fieldMember(member *types.Member, sites []fieldSite) *types.Member {
	c, m := k.checker, k.frame.module
	if member.Infer == nil && len(sites) == 0 {
		return nil
	}
	for _, site := range sites {
		if c.functionOf(k.frame, site.method, k.body).info.Has(types.ClassMethod) {
			member.Flags &^= types.InstanceOnly
		}
	}
	member.Flags |= types.Undeclared
	if at := slices.IndexFunc(sites, func(site fieldSite) bool { return site.declaration != nil }); at >= 0 {
		site := sites[at]
		declared := c.variableAnnotation(c.functionOf(k.frame, site.method, k.body).main, m.Scopes.ScopeOf(site.method), site.declaration)
		member.Flags = member.Flags&^types.Undeclared | flagsOfAnnotation(declared)&^types.ClassVar
		if declared.Type != nil {
			member.Infer, member.Fixed = nil, declared.Type
			return member
		}
	}
	inBody, at := member.Infer, &slot{}
	k.inferred = append(k.inferred, at)
	member.Cell = c.cellOf(k.frame, member, 0, "field `"+k.Name+"."+member.Name+"`")
	member.Infer = func() types.Type {
		t := c.solve(at, func() types.Type { return k.assignedType(inBody, sites) })
		if member.Cell.Read = true; member.Cell.Content != nil {
			t = types.Loosen(types.Join(types.Without(t, types.Pending), member.Cell.Content))
		}
		switch {
		case t == types.None && member.Name != "__hash__":
			return types.Loosen(types.Join(t, types.Pending))
		case t == types.Never && !c.isGuessing():
			return types.Pending
		}
		return t
	}
	return member
}

// assignedType joins what the class body and the methods assign to a field.
func (k *class) assignedType(inBody func() types.Type, sites []fieldSite) types.Type {
	c := k.checker
	all := types.Joiner{}
	if inBody != nil {
		all.Add(inBody())
	}
	for _, site := range sites {
		f := c.functionOf(k.frame, site.method, k.body).main
		c.prepare(f)
		key := f.module.KeyOf(site.target)
		if int(key) >= len(f.graph.Bindings) || f.graph.Bindings[key].Node != syntax.Node(site.target) {
			continue // in a nested function, or in code that never runs
		}
		t := c.answer(f, f.graph.Bindings[key].From)
		if types.HasEqualMember(all.Type(), t) {
			continue
		}
		t = types.Substitute(types.Widen(t), c.signatureOf(f.function).TypeParams, nil)
		if current := all.Type(); current == types.Never || !sameClass(current, t) || !hasCell(t) && !hasCell(current) {
			all.Add(t)
		}
	}
	if t := c.simplify(all.Type()); c.infers() || len(sites) > 1 || inBody != nil {
		return types.Loosen(t)
	}
	return all.Type()
}

// slotsOf returns the names in a class's __slots__, and whether it has any such limit.
func slotsOf(of *types.Class) (names []string, limited bool) {
	k, ok := of.Source.(*class)
	if !ok {
		return nil, false
	}
	if k.isDataclass() && k.options&types.WithSlots != 0 {
		for _, field := range of.Record().Fields {
			names = append(names, field.Name)
		}
		return names, true
	}
	symbol, _ := k.definitions("__slots__")
	if symbol == nil || len(symbol.Bindings) != 1 {
		return nil, false
	}
	statement, ok := symbol.Bindings[0].(*syntax.Assign)
	if !ok {
		return nil, false
	}
	elements, limited := binding.Elements(statement.Value)
	for _, element := range elements {
		if text, ok := element.(*syntax.StrLit); ok {
			names = append(names, text.Value)
		}
	}
	return names, limited
}
