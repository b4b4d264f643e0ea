package check

import (
	"slices"
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// checkClass reports on a class statement as a whole. Its body's steps are checked by themselves.
func (c *Checker) checkClass(k *class) {
	k.Record()
	for _, decorator := range k.def.Decorators {
		if c.decoratorName(decorator) == "ppy.dynamic" {
			c.noteBoundary(k.def.Decorators[0].Range().Start, k.def.End)
		}
		c.inspectDecorator(decorator)
	}
	c.checkTypeParameters(k.def, k.def.TypeParams)
	if c.module.Library {
		return
	}
	c.checkBases(k)
	c.checkOverrides(k)
	switch {
	case k.Is(types.TypedDict):
		c.checkTypedDict(k)
	case k.Is(types.NamedTuple):
		c.checkNamedTuple(k)
	case k.Is(types.Enum):
		c.checkEnum(k)
	case k.isDataclass():
		c.checkDataclass(k)
	}
	if c.config.TypesOnly {
		c.checkGenericClass(k)
		c.checkFinalsAssigned(k)
	}
}

func (c *Checker) badDeclaration(at syntax.Node, format string, args ...any) *mistake {
	return c.errorf(at, diag.InvalidDeclaration, format, args...)
}

func (c *Checker) checkBases(k *class) {
	for _, base := range k.def.Bases {
		switch base.(type) {
		case *syntax.Name, *syntax.Attribute, *syntax.Call:
			c.expr(base, nil)
		}
	}
	for _, keyword := range k.def.Keywords {
		if keyword.Name.Text == "extra_items" {
			continue
		}
		c.expr(keyword.Value, nil)
		if metaclass := k.Header().Metaclass; keyword.Name.Text == "metaclass" && metaclass != nil && len(types.AppendFreeVars(nil, metaclass)) > 0 {
			c.badDeclaration(keyword, "a metaclass cannot be generic")
		}
	}
	var layout *types.Class
	for _, base := range k.Header().Bases {
		switch class := base.Class; {
		case class.Is(types.FinalClass) || len(c.enumMembers(class)) > 0:
			c.badDeclaration(k.def.Name, "`%s` is final, and cannot be derived from", class.Name)
		case isObject(base) && !k.Is(types.NamedTuple):
		case k.Is(types.Protocol) && !class.Is(types.Protocol) && !c.isStructural(class):
			c.badDeclaration(k.def.Name, "a protocol can derive only from protocols, and `%s` is none", class.Name)
		case k.Is(types.TypedDict) && !class.Is(types.TypedDict):
			c.badDeclaration(k.def.Name, "a TypedDict can derive only from TypedDicts, and `%s` is none", class.Name)
		case k.declaresNamedTuple() && class.Known != "builtins.tuple":
			c.badDeclaration(k.def.Name, "a NamedTuple cannot also derive from `%s`", class.Name)
		}
		switch own := c.disjointBase(base.Class); {
		case own == nil || layout != nil && layout.DerivesFrom(own):
		case layout == nil || own.DerivesFrom(layout):
			layout = own
		default:
			c.badDeclaration(k.def.Name, "no class can derive from both `%s` and `%s`", layout.Name, own.Name)
		}
	}
	if k.Is(types.DisjointBase) && k.Is(types.Protocol|types.TypedDict) {
		c.badDeclaration(c.findDecorator(k.def.Decorators, "typing.disjoint_base"), "a protocol or a TypedDict cannot be a disjoint base")
	}
}

// position returns where a class's own member is defined.
func (k *class) position(name string) syntax.Node {
	if _, keys := k.definitions(name); len(keys) > 0 {
		b := &k.frame.graph.Bindings[keys[0]]
		if def, ok := b.Node.(*syntax.FunctionDef); ok {
			return def.Name
		}
		return b.Node
	}
	if sites := k.fields[name]; len(sites) > 0 {
		return sites[0].target
	}
	return k.def.Name
}

var neverCompared = setOf("__init__ __new__ __init_subclass__ __post_init__ __slots__ __match_args__ __hash__ __doc__ _generate_next_value_ _value_ _ignore_ __class_getitem__")

func (c *Checker) checkOverrides(k *class) {
	if k.Is(types.TypedDict) {
		return
	}
	for _, name := range k.Names() {
		own := k.Own(name)
		if own == nil || own.Is(types.Synthesized) {
			continue
		}
		inherited := c.inheritedMember(k.Class, name)
		if k.Is(types.Protocol) && own.Is(types.InstanceOnly) && inherited == nil {
			c.specErrorf(k.position(name), diag.InvalidDeclaration, "a protocol must declare `%s` in its body", name)
		}
		k.noteOverride(name)
		marked := own.Is(types.Method) && k.marksOverride(name)
		switch {
		case inherited == nil:
			if marked && !k.Is(types.UnknownBase) {
				c.errorf(k.lastPosition(name), diag.BadOverride, "`%s` is marked as an override, and no base class has it", name)
			}
		case inherited.Is(types.Final) && !own.Is(types.InstanceOnly) || inherited.Is(types.Method) && types.DefOf(inherited.Type()).Has(types.FinalMethod):
			c.errorf(k.position(name), diag.BadOverride, "`%s` is final in `%s`, and cannot be overridden", name, inherited.Owner.Name)
		case neverCompared[name] && !marked, own.Is(types.Undeclared | types.EnumMember), inherited.Is(types.Undeclared):
		case own.Is(types.Annotated) && inherited.Is(types.Annotated) && own.Is(types.ClassVar) != inherited.Is(types.ClassVar) && !inherited.Is(types.Synthesized):
			c.specErrorf(k.position(name), diag.BadOverride, "`%s` must be a class variable both here and in `%s`, or in neither", name, inherited.Owner.Name)
		case c.isLooseClass(inherited.Owner), own.Is(types.Annotated) && c.modelRecord(k.Of()) != nil:
		case inherited.Owner.Known == "" || c.config.TypesOnly:
			c.compareOverride(k, own, inherited)
		}
	}
}

// noteOverride lets a call of an inherited method without annotations reach the class's own.
func (k *class) noteOverride(name string) {
	own := k.methodSource(k.Own(name))
	for _, ancestor := range k.Header().MRO {
		if own == nil {
			return
		}
		if base := k.methodSource(ancestor.Class.Own(name)); base != nil && base.main.module.inTarget && !isConstructor(name) &&
			len(base.def.Params) == len(own.def.Params) && !slices.Contains(base.overriders, own) {
			base.overriders, k.checker.stale = append(base.overriders, own), k.checker.stale || base.called
		}
	}
}

func isConstructor(name string) bool { return name == "__init__" || name == "__new__" }

// methodSource returns the def behind a member that is a plain method, or nil.
func (k *class) methodSource(member *types.Member) *function {
	if member == nil || !member.Is(types.Method) || member.Owner.Known != "" || !k.checker.infers() {
		return nil
	}
	// A decorator may have put any function in its place.
	if signature, ok := member.Type().(*types.Callable); ok && sourceOf(signature) != nil && sourceOf(signature).owner != nil {
		return sourceOf(signature)
	}
	return nil
}

func (k *class) marksOverride(name string) bool {
	_, keys := k.definitions(name)
	return slices.ContainsFunc(keys, func(key binding.Key) bool {
		def, ok := k.frame.graph.Bindings[key].Node.(*syntax.FunctionDef)
		return ok && k.checker.functionOf(k.frame, def, k.body).info.Has(types.Override)
	})
}

func (k *class) lastPosition(name string) syntax.Node {
	_, keys := k.definitions(name)
	if def, ok := k.frame.graph.Bindings[keys[len(keys)-1]].Node.(*syntax.FunctionDef); ok && !k.frame.module.IsStub {
		return def.Name
	}
	return k.position(name)
}

func (c *Checker) compareOverride(k *class, own, inherited *types.Member) {
	if def := types.DefOf(own.Type()); def.Has(types.InferredResult) || types.DefOf(inherited.Type()).Has(types.InferredResult) {
		return
	}
	outer := c.silence()
	instance := k.Generic()
	got, want := c.readMember(own, instance, instance), c.readMember(inherited, instance, instance)
	before := c.ignoreNames
	c.ignoreNames = true
	fits := c.wouldFit(got, want) || slices.ContainsFunc(types.Signatures(want), func(s *types.Callable) bool {
		return len(s.Params) == 1 && s.Params[0].Type == types.Never // it does not apply to this class
	})
	c.ignoreNames = before
	if c.leave(outer); !fits {
		c.errorf(k.position(own.Name), diag.BadOverride, "`%s` does not fit what it overrides in `%s`", own.Name, inherited.Owner.Name).
			note(describe("here it is %s", got)).note(describe("there it is %s", want))
	}
}

func (c *Checker) checkFinalsAssigned(k *class) {
	if c.module.IsStub || k.isDataclass() || k.Is(types.Protocol|types.NamedTuple|types.TypedDict) {
		return
	}
	for _, declaration := range k.declarations() {
		name := declaration.Target.(*syntax.Name).Text
		inInit := slices.ContainsFunc(k.fields[name], func(site fieldSite) bool { return site.method.Name.Text == "__init__" })
		if declaration.Value == nil && !inInit && c.variableAnnotation(k.frame, k.body, declaration).is(finalQualifier) {
			c.badDeclaration(declaration, "`%s` is final, and is given no value here or in `__init__`", name)
		}
	}
}

func (c *Checker) checkDataclass(k *class) {
	record := k.Record()
	for _, base := range k.Header().Bases {
		if inherited := base.Class.Record(); inherited != nil && inherited.Has(types.Frozen) != record.Has(types.Frozen) && !record.Has(types.Model) && !definesTransform(base.Class) {
			c.badDeclaration(k.def.Name, "a dataclass and its base `%s` must both be frozen, or neither", base.Class.Name)
		}
	}
	defaulted := false
	var initVars []types.Param
	for _, field := range record.Fields {
		if field.Is(types.InitVar) {
			initVars = append(initVars, types.Param{Type: field.Type})
		}
		switch {
		case field.Is(types.NoInit|types.KeywordField) || !record.Has(types.WithInit):
		case field.Is(types.HasDefault | types.HasFactory):
			defaulted = true
		case defaulted && k.Own("__init__").Is(types.Synthesized):
			c.badDeclaration(k.position(field.Name), "the field `%s` has no default, and follows one that has", field.Name)
		}
	}
	if hook := k.Own("__post_init__"); hook != nil {
		if want := (&types.Callable{Params: initVars}); !c.wouldFit(c.readMember(hook, k.Generic(), k.Generic()), want) {
			c.badDeclaration(k.position(hook.Name), "`__post_init__` must take the class's InitVar fields: %s", want)
		}
	}
	if _, keys := k.definitions("__slots__"); len(keys) > 0 && record.Has(types.WithSlots) {
		c.badDeclaration(k.def.Name, "a dataclass with `slots=True` cannot set `__slots__` too")
	}
	c.checkFieldDefaults(k)
	if k.decorator != nil {
		c.checkDataclassConflicts(k)
	}
}

var generatedMethods = []struct {
	option string
	names  []string
}{{"order", orderings}, {"unsafe_hash", []string{"__hash__"}}, {"frozen", []string{"__setattr__", "__delattr__"}}}

// checkDataclassConflicts reports what makes CPython's decorator raise.
func (c *Checker) checkDataclassConflicts(k *class) {
	record := k.Record()
	if record.Has(types.WithOrder) && !record.Has(types.WithEq) {
		c.badDeclaration(k.def.Name, "a dataclass with `order=True` cannot have `eq=False`")
	}
	for _, generated := range generatedMethods {
		for _, name := range generated.names {
			if _, keys := k.definitions(name); len(keys) > 0 && record.Has(recordOptions[generated.option]) {
				c.badDeclaration(k.position(name), "a dataclass with `%s=True` cannot define `%s` too", generated.option, name)
			}
		}
	}
	defer c.leave(c.context)
	c.scope = k.body
	for _, statement := range k.def.Body {
		if assignment, ok := statement.(*syntax.Assign); ok && c.isFieldSpecifier(k.body, assignment.Value) {
			c.badDeclaration(assignment.Targets[0], "a field of a dataclass needs an annotation")
		}
	}
}

// definesTransform reports whether a class is made a dataclass only by naming a metaclass that transforms.
func definesTransform(of *types.Class) bool {
	header := of.Header()
	transforms := func(t *types.Instance) bool {
		return t != nil && (t.Class.Header().Transform != nil || slices.ContainsFunc(t.Class.Header().MRO, func(a *types.Instance) bool { return a.Class.Header().Transform != nil }))
	}
	return transforms(header.Metaclass) && !slices.ContainsFunc(header.Bases, func(base *types.Instance) bool { return transforms(base.Class.Header().Metaclass) })
}

func (c *Checker) checkFieldDefaults(k *class) {
	outer := c.context
	defer c.leave(outer)
	c.scope = k.body
	for _, declaration := range k.declarations() {
		field := k.Record().Field(declaration.Target.(*syntax.Name).Text)
		if field == nil || !c.isFieldSpecifier(k.body, declaration.Value) {
			continue
		}
		want := field.Type
		if field.Input != nil {
			want = field.Input
		}
		for _, keyword := range declaration.Value.(*syntax.Call).Keywords {
			c.reporting = false
			var got types.Type
			switch keyword.Name.Text {
			case "default":
				got = c.expr(keyword.Value, want)
			case "default_factory":
				got = c.attempt(c.expr(keyword.Value, &types.Callable{Result: want}), &call{node: keyword, expected: want})
			}
			if c.reporting = true; got != nil {
				c.expect(keyword.Value, got, want, diag.TypeMismatch, "the default is %s, but the field is declared as %s")
			}
		}
	}
}

func (c *Checker) checkNamedTuple(k *class) {
	record, defaulted := c.recordOf(k.Generic()), false
	for _, declaration := range k.declarations() {
		switch name := declaration.Target.(*syntax.Name).Text; {
		case !k.declaresNamedTuple():
			if record != nil && record.Field(name) != nil {
				c.specErrorf(declaration, diag.BadOverride, "`%s` is a field of a NamedTuple, and cannot be declared again", name)
			}
		case strings.HasPrefix(name, "_"):
			c.badDeclaration(declaration, "a field of a NamedTuple cannot start with an underscore")
		case declaration.Value != nil:
			defaulted = true
		case defaulted:
			c.badDeclaration(declaration, "the field `%s` has no default, and follows one that has", name)
		}
	}
}

func (c *Checker) checkRepeatedMembers(k *class) {
	assigned := map[string]bool{}
	for _, statement := range k.def.Body {
		assignment, ok := statement.(*syntax.Assign)
		if !ok {
			continue
		}
		target, ok := assignment.Targets[0].(*syntax.Name)
		if !ok {
			continue
		}
		if member := k.Own(target.Text); assigned[target.Text] && member != nil && member.Is(types.EnumMember) && k.Own("_ignore_") == nil {
			c.badDeclaration(target, "the enum already has a member `%s`", target.Text)
		}
		assigned[target.Text] = true
	}
}

func (c *Checker) checkEnum(k *class) {
	c.checkRepeatedMembers(k)
	declared := k.Lookup("_value_")
	for _, name := range k.Names() {
		member := k.Own(name)
		_, keys := k.definitions(name)
		if member == nil || len(keys) == 0 {
			continue
		}
		if member.Is(types.Annotated) && member.Is(types.HasValue) && k.isEnumMember(name, keys) {
			c.specErrorf(k.position(name), diag.InvalidDeclaration, "a member of an enum takes no annotation")
		}
		value := k.valueOf(keys)
		if call, ok := value.(*syntax.Call); ok && c.decoratorName(call) == "enum.auto" {
			continue
		}
		if member.Is(types.EnumMember) && declared != nil && declared.Owner.Known == "" && declared.Is(types.Annotated) && value != nil &&
			k.Own("__new__") == nil && k.Own("__init__") == nil {
			c.expect(value, c.from(keys[len(keys)-1]), declared.Type(), diag.TypeMismatch, "the member's value is %s, but `_value_` is declared as %s")
		}
	}
}

func (c *Checker) checkTypedDict(k *class) {
	binding.WalkStatements(k.def.Body, func(statement syntax.Stmt) bool {
		switch s := statement.(type) {
		case *syntax.If:
			return true
		case *syntax.AnnAssign:
			if s.Value == nil {
				return false
			}
		case *syntax.FunctionDef:
			c.badDeclaration(s.Name, "a TypedDict can hold only annotated names")
			return false
		}
		if !isPlaceholder(statement) {
			c.badDeclaration(statement, "a TypedDict can hold only annotated names")
		}
		return false
	})
	record := k.Record()
	defer c.undo(c.mark())
	for _, base := range k.Header().Bases {
		inherited := c.typedDictOf(base)
		if inherited == nil {
			continue
		}
		limited := inherited.Extra != nil || inherited.Has(types.Closed)
		for i, field := range record.Fields {
			if (limited || inherited.Field(field.Name) != nil) && !c.itemFits(&record.Fields[i], c.itemFor(inherited, field.Name)) {
				c.errorf(k.position(field.Name), diag.BadOverride, "the item `%s` does not fit what `%s` says of it", field.Name, base.Class.Name)
			}
		}
		if limited && !c.itemFits(c.extraItem(record), c.extraItem(inherited)) {
			c.errorf(k.def.Name, diag.BadOverride, "the extra items do not fit those of `%s`", base.Class.Name)
		}
	}
}
