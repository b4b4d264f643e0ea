package check

import (
	"slices"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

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
					field := scope.Mangle(scopes.ScopeOf(method).Private, attribute.Attr.Text)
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
