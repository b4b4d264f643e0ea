package check

import (
	"cmp"
	"slices"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

func (c *Checker) valueStep(b *binding.Binding) types.Type {
	e := b.Node.(syntax.Expr)
	if yield, ok := e.(*syntax.Yield); ok && b.Is(binding.Inner) && b.Subject == nil {
		return c.yieldedType(yield, nil)
	}
	if b.Subject == nil {
		return c.expr(e, nil)
	}
	name, isName := b.Subject.(*syntax.Name)
	if isName {
		if t := c.definition(name, e); t != nil {
			return t
		}
	}
	return c.expr(e, c.expectedFor(b.Subject))
}

// expectedFor returns the type that guides a value that is assigned to a target.
func (c *Checker) expectedFor(target syntax.Expr) types.Type {
	var declared types.Type
	failures := c.failures
	outer := c.silence()
	switch target := target.(type) {
	case *syntax.Name:
		if symbol := c.symbolOf(target); symbol != nil {
			declared = c.declaredTarget(symbol).Type
		}
	case *syntax.Attribute:
		declared = c.attributeTarget(c.expr(target.Value, nil), c.mangled(target.Attr.Text))
	case *syntax.Subscript:
		declared = c.itemTarget(target)
	default:
		declared = types.Unknown
	}
	c.leave(outer)
	c.failures = failures
	if declared == nil {
		return open
	}
	return declared
}

// declaredTarget returns the annotation that governs a variable, which in a class body may be inherited.
func (c *Checker) declaredTarget(symbol *scope.Symbol) annotation {
	declared := c.declarationOf(c.frameOf(symbol.Scope), symbol)
	if declared.Type == nil && declared.qualifiers == 0 && symbol.Scope.Kind == scope.Class {
		class := c.classAt(symbol.Scope).Class
		if member := c.inheritedMember(class, symbol.Name); member != nil && member.Is(types.Annotated) && !isDunder(symbol.Name) && !class.Is(types.Enum) {
			return annotation{Type: c.specialize(member, class.Generic(), class.Self())}
		}
	}
	return declared
}

// attributeTarget returns the declared type of an attribute that is assigned, or nil.
func (c *Checker) attributeTarget(receiver types.Type, name string) types.Type {
	self := types.Without(receiver, types.None)
	if object, ok := self.(*types.ClassObject); ok {
		self = c.instanceOf(object)
	}
	instance, ok := c.bounded(self).(*types.Instance)
	if !ok {
		if module, ok := self.(*types.Module); ok {
			return c.moduleMember(module, name)
		}
		return nil
	}
	member := instance.Class.Lookup(name)
	if member == nil || member.Is(types.Undeclared) {
		return nil
	}
	t := c.specialize(member, instance, self)
	if _, isProperty := t.(*types.Property); isProperty {
		return c.writableType(member, instance, self)
	}
	return t
}

// itemTarget returns the type that an item of a container is declared to have, or nil.
func (c *Checker) itemTarget(target *syntax.Subscript) types.Type {
	container := c.expr(target.Value, nil)
	if record := c.typedDictOf(container); record != nil {
		if key, ok := c.expr(target.Index, nil).(*types.Literal); ok && record.Field(key.Text) != nil {
			return record.Field(key.Text).Type
		}
		return types.Unknown
	}
	if _, isSlice := target.Index.(*syntax.Slice); isSlice {
		return container
	}
	if instance, ok := container.(*types.Instance); ok && len(instance.Args) > 0 && isContainer(instance) {
		return instance.Args[len(instance.Args)-1]
	}
	if signatures := types.Signatures(c.special(types.Without(container, types.None), "__setitem__")); len(signatures) > 0 && len(signatures[0].Params) == 2 {
		return signatures[0].Params[1].Type
	}
	return types.Unknown
}

func (c *Checker) assignStep(key binding.Key, b *binding.Binding) types.Type {
	value := c.from(b.From)
	at := b.Node
	from := &c.frame.graph.Bindings[b.From]
	if from.Kind == binding.Value {
		at = from.Node
	}
	var t types.Type
	switch target := b.Node.(type) {
	case *syntax.Name:
		t = c.assignName(key, target, at, value)
	case *syntax.Attribute:
		t = c.assignAttribute(target, at, value)
	case *syntax.Subscript:
		t = c.assignItem(target, at, value)
	default:
		return types.Unknown
	}
	if t == unnarrowed {
		c.record(b.Node.(syntax.Expr), value)
	} else if from.Kind != binding.Augment {
		c.record(b.Node.(syntax.Expr), t)
	}
	return t
}

func (c *Checker) assignName(key binding.Key, name *syntax.Name, at syntax.Node, value types.Type) types.Type {
	symbol := c.symbolOf(name)
	if symbol == nil {
		return value
	}
	f := c.frameOf(symbol.Scope)
	declared := c.declaredTarget(symbol)
	declares := f == c.frame && c.variableOf(f, symbol).declaration != 0 && isDeclaredAt(symbol, name)
	if c.reporting {
		c.checkRebinding(key, name, symbol, declared, declares)
	}
	switch {
	case declared.is(aliasQualifier):
		return value
	case declared.Type == nil:
		if f != c.frame && c.reporting && c.infers() {
			c.store(c.cellOf(f, symbol, 0, "`"+symbol.Name+"`"), value)
		}
		return value
	case declares && symbol.Scope.Kind == scope.Class && c.isFieldSpecifier(symbol.Scope, at):
		return declared.Type
	}
	if c.reporting {
		if found := c.expect(at, value, declared.Type, diag.TypeMismatch, "%s is assigned to `"+name.Text+"`, which is declared as %s"); found != nil {
			return declared.Type
		}
	}
	return c.narrowOnAssignment(declared.Type, value, declares)
}

// isDeclaredAt reports whether a name is the target of an annotated assignment.
func isDeclaredAt(symbol *scope.Symbol, name *syntax.Name) bool {
	at, _ := slices.BinarySearchFunc(symbol.Bindings, name.Start, func(node syntax.Node, start int32) int { return cmp.Compare(node.Range().Start, start) })
	if at == len(symbol.Bindings) {
		return false
	}
	declaration, ok := symbol.Bindings[at].(*syntax.AnnAssign)
	return ok && declaration.Target == syntax.Expr(name)
}

// narrowOnAssignment returns the type of a declared variable that has just been given a value.
func (c *Checker) narrowOnAssignment(declared, value types.Type, declares bool) types.Type {
	declared = c.surface(declared)
	_, isUnion := declared.(*types.Union)
	switch {
	case value == types.Never:
		return value
	case types.IsGradual(value) && isUnion && types.HasMember(declared, types.None):
		return types.Loosen(declared)
	case types.IsGradual(declared) || types.IsGradual(value) || declares && !isUnion || !c.wouldFit(value, declared):
		return declared
	}
	members := types.Members(declared)
	return types.MapMembers(value, func(one types.Type) types.Type {
		for _, member := range members {
			if types.Equal(one, member) || sameClass(one, member) && c.wouldFit(one, member) {
				return member
			}
		}
		for _, member := range members {
			rank, _ := c.numberRank(member)
			_, isCallable := member.(*types.Callable)
			_, isTuple := member.(*types.Tuple)
			vague := types.IsGradual(one) || isCallable || isTuple && types.Contains(one, types.IsGradual) ||
				rank >= floatRank && !slices.ContainsFunc(members, func(t types.Type) bool { return isKnown(t, "builtins.int") })
			if vague && c.wouldFit(one, member) {
				return member
			}
		}
		if !c.wouldFit(one, declared) {
			return types.Never // a member of a loose union that cannot be meant
		}
		return one
	})
}

// checkRebinding reports an assignment to a variable that is final.
func (c *Checker) checkRebinding(key binding.Key, name *syntax.Name, symbol *scope.Symbol, declared annotation, declares bool) {
	if declares {
		return
	}
	isFinal := declared.is(finalQualifier)
	if keys := c.module.Top.Definitions(symbol); symbol.Scope.Kind == scope.Module && len(keys) > 1 {
		if first := &c.module.Top.Bindings[keys[0]]; first.Kind == binding.Import {
			isFinal = isFinal || c.importsFinal(first)
		}
	} else if symbol.Scope.Kind == scope.Module && c.frame == c.module.top && keys[0] == key {
		member := c.module.starred(symbol.Name)
		isFinal = isFinal || member != nil && member.Is(types.Final)
	}
	if isFinal {
		c.errorf(name, diag.ReadOnly, "`%s` is final, and cannot be assigned again", name.Text)
	}
}

func (c *Checker) importsFinal(b *binding.Binding) bool {
	from, ok := b.Node.(*syntax.ImportFrom)
	if !ok {
		return false
	}
	module := c.config.Import(c.module.Origin(from))
	if module == nil || module.Source == nil {
		return false
	}
	member := module.Source.Member(from.Names[b.Index].Name.Text)
	return member != nil && member.Is(types.Final)
}

func (c *Checker) augment(s *syntax.AugAssign) types.Type {
	current := c.expr(s.Target, nil)
	var want types.Type
	if instance, ok := current.(*types.Instance); ok && len(instance.Args) > 0 && s.Op != syntax.Mult {
		want = contextFor(s.Value, current)
	}
	return c.surface(c.operate(s, s.Op, current, &argument{node: s.Value, expr: s.Value, typ: c.expr(s.Value, want)}, true))
}

func (c *Checker) assignItem(target *syntax.Subscript, at syntax.Node, value types.Type) types.Type {
	container := c.expr(target.Value, nil)
	if !c.reporting {
		return c.narrowedItem(container, target, value)
	}
	index := c.expr(target.Index, nil)
	c.eachMember(container, func(one types.Type) types.Type {
		c.storeItem(target, at, one, index, value)
		return one
	})
	return c.narrowedItem(container, target, value)
}

// narrowedItem returns what is known of an item that has just been assigned.
func (c *Checker) narrowedItem(container types.Type, target *syntax.Subscript, value types.Type) types.Type {
	if _, isSlice := target.Index.(*syntax.Slice); isSlice || !isContainer(container) && c.typedDictOf(container) == nil {
		return unnarrowed
	}
	defer c.leave(c.silence())
	if declared, ok := c.surface(c.itemTarget(target)).(*types.Union); ok {
		return c.narrowOnAssignment(declared, value, false)
	}
	return unnarrowed
}

func (c *Checker) storeItem(target *syntax.Subscript, at syntax.Node, container, index, value types.Type) {
	if types.IsGradual(container) || isSymbolic(container) {
		return
	}
	if c.typedDictOf(container) != nil {
		c.storeTypedDictItem(target.Index, at, c.bounded(container).(*types.Instance), index, value)
		return
	}
	if instance, ok := container.(*types.Instance); ok && len(instance.Args) > 0 && isContainer(instance) {
		rank, _ := c.numberRank(index)
		if len(instance.Args) == 2 && c.fits(index, instance.Args[0]) || len(instance.Args) == 1 && (rank == intRank || index == types.Pending) {
			if c.frame.forCalls {
				c.fits(value, instance.Args[len(instance.Args)-1]) // it may have no annotation, and so take in more
				return
			}
			found := c.expect(at, value, instance.Args[len(instance.Args)-1], diag.TypeMismatch, "%s is stored where the items are %s")
			if found != nil && found.fallback == "" {
				found.fallsBackTo(diag.LeftToRunTime)
			}
			return
		}
	}
	method := c.special(container, "__setitem__")
	switch {
	case method == nil:
		c.operandError(target, container, "the items of %s cannot be assigned", container)
	case c.tryCall(target, method, index, value) != nil:
	case c.tryCall(nil, method, index, types.Any) == nil:
		c.badIndex(target.Index, method, container, index, types.Any)
	default:
		c.errorf(at, diag.TypeMismatch, "%s cannot be stored in %s", value, container).fallsBackTo(diag.LeftToRunTime)
	}
}

func (c *Checker) statementStep(statement syntax.Node) types.Type {
	switch s := statement.(type) {
	case *syntax.Return:
		return c.returnStep(s)
	case *syntax.Raise:
		c.checkRaised(s.Exc, false)
		c.checkRaised(s.Cause, true)
	case *syntax.Delete:
		c.delete(s.Targets)
	}
	return types.Unknown
}

// declaredReturn returns what the current function's return statements must give, or nil.
func (c *Checker) declaredReturn() types.Type {
	fn := c.frame.function
	if fn == nil {
		return nil
	}
	declared := c.signatureOf(fn).returns
	if declared != nil && c.frame.graph.Scope.Yields {
		_, _, declared = c.generatorParts(fn)
	}
	if _, isGuard := declared.(*types.Guard); isGuard {
		return c.builtin(boolClass)
	}
	return declared
}

func (c *Checker) returnStep(s *syntax.Return) types.Type {
	declared := c.declaredReturn()
	t, at := types.None, syntax.Node(s)
	if s.Value != nil {
		t, at = c.expr(s.Value, declared), s.Value
	}
	if name, ok := s.Value.(*syntax.Name); ok && name.Text == "NotImplemented" {
		return types.Never
	}
	if declared != nil && (s.Value != nil || !c.frame.graph.Scope.Yields || c.config.TypesOnly) && !c.fitsConstraints(t, declared) {
		c.expect(at, t, declared, diag.BadReturn, "%s is returned, but the function is declared to return %s")
	}
	return t
}

// fitsConstraints accepts, where a constrained type variable is declared, one of its constraints:
// a test has presumably told which one it is.
func (c *Checker) fitsConstraints(t, declared types.Type) bool {
	if variable, ok := declared.(*types.TypeVar); ok {
		return variable.Limits().Constraints != nil && t != types.Dynamic && c.wouldFit(t, c.upperBound(variable))
	}
	return t != types.Dynamic && slices.ContainsFunc(types.AppendFreeVars(nil, declared), func(variable *types.TypeVar) bool {
		return slices.ContainsFunc(variable.Limits().Constraints, func(one types.Type) bool {
			return c.wouldFit(t, types.Substitute(declared, []*types.TypeVar{variable}, []types.Type{one}))
		})
	})
}

// endStep checks the None that a function returns by running off its end.
func (c *Checker) endStep(b *binding.Binding) {
	fn := c.frame.function
	declared := c.declaredReturn()
	if !c.reporting || declared == nil || c.module.IsStub || c.wouldFit(types.None, declared) || c.reach(b.Gate, 0) != reachable {
		return
	}
	if fn.info.Has(types.TrivialBody) && (fn.owner != nil || len(fn.def.Decorators) > 0 || c.config.TypesOnly || c.module.Library) || fn.info.Has(types.AbstractMethod) {
		return
	}
	c.errorf(fn.def.Returns, diag.BadReturn, "`%s` can reach its end, and so return None, but is declared to return %s", fn.def.Name.Text, declared).
		help("return a value or raise on every path").fallsBackTo(diag.PossibleNone)
}

func (c *Checker) checkRaised(e syntax.Expr, orNone bool) {
	if e == nil {
		return
	}
	t := c.expr(e, nil)
	base := c.libraryClass("builtins", "BaseException").Of()
	if orNone {
		t = types.Without(t, types.None)
	}
	if !c.wouldFit(t, base) && !c.wouldFit(t, types.Join(base, &types.ClassObject{Of: base})) {
		c.errorf(e, diag.TypeMismatch, "%s is no exception", t).fallsBackTo(diag.LeftToRunTime)
	}
}

func (c *Checker) caught(handler *syntax.ExceptHandler, star bool) types.Type {
	if handler.Type == nil {
		return types.Unknown
	}
	t := c.expr(handler.Type, nil)
	classes := c.testedClasses(t)
	base := c.libraryClass("builtins", "BaseException").Of()
	caught := types.Join(classes...)
	if classes == nil {
		caught = types.Unknown
	}
	if !c.wouldFit(caught, base) {
		c.errorf(handler.Type, diag.TypeMismatch, "%s is no exception class", t)
		return types.Unknown
	}
	if !star {
		return caught
	}
	if c.wouldFit(caught, c.libraryClass("builtins", "Exception").Of()) {
		return c.libraryClass("builtins", "ExceptionGroup").Of(caught)
	}
	return c.libraryClass("builtins", "BaseExceptionGroup").Of(caught)
}

func (c *Checker) delete(targets []syntax.Expr) {
	for _, target := range targets {
		switch target := target.(type) {
		case *syntax.Subscript:
			container, index := c.expr(target.Value, nil), c.expr(target.Index, nil)
			c.eachMember(container, func(one types.Type) types.Type {
				if record := c.typedDictOf(one); record != nil {
					c.deleteTypedDictItem(target.Index, one, record, index)
				} else if c.callSpecial(target, one, "__delitem__", index) == nil {
					c.operandError(target, one, "an item of %s cannot be deleted by %s", one, index)
				}
				return one
			})
		case *syntax.Attribute:
			c.expr(target, nil)
			outer := c.silence()
			instance := c.nominal(c.bounded(c.expr(target.Value, nil)))
			c.leave(outer)
			if instance != nil {
				if member := instance.Class.Lookup(target.Attr.Text); member != nil && (c.isFrozenField(member) || member.Is(types.Final)) {
					c.errorf(target, diag.ReadOnly, "`%s` is read-only, and cannot be deleted", member.Name)
				}
			}
		default:
			if elements, ok := binding.Elements(target); ok {
				c.delete(elements)
			} else {
				c.expr(target, nil)
			}
		}
	}
}

func (c *Checker) noteBoundary(start, end int32) {
	if span := (source.Span{Start: start, End: end}); !slices.Contains(c.module.boundaries, span) {
		c.module.boundaries = append(c.module.boundaries, span)
	}
}
