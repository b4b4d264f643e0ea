package check

import (
	"cmp"
	"slices"
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// function is a def, as one frame around it defines it.
type function struct {
	def   *syntax.FunctionDef
	scope *scope.Scope // where the def stands
	outer *frame
	owner *class // nil unless it is a method
	info  *types.Function

	signature   *signature // see signatureOf
	main        *frame
	specialised []*frame
	general     *frame          // for symbolic arguments
	plain       *types.Callable // before decorators
	overriders  []*function     // in its own target
	called      bool
	unchecked   bool // under no_type_check
}

// signature is what a def's annotations say.
type signature struct {
	types.Callable
	inside  []types.Type // each parameter as the body sees it; nil if it is to be inferred
	returns types.Type   // as it is written, or nil
}

func (c *Checker) functionOf(outer *frame, def *syntax.FunctionDef, in *scope.Scope) *function {
	if fn := outer.functions[def]; fn != nil {
		return fn
	}
	m := outer.module
	fn := &function{def: def, scope: in, outer: outer, info: &types.Function{Name: def.Name.Text, Module: m.Name}}
	fn.main, fn.info.Origin = &frame{module: m, function: fn}, fn
	if outer.functions == nil {
		outer.functions = map[*syntax.FunctionDef]*function{}
	}
	outer.functions[def] = fn
	defer c.leave(c.enter(outer, in))
	switch in.Kind {
	case scope.Class:
		fn.owner = c.classAt(in)
		if fn.owner.Known != "" {
			fn.info.Known = fn.owner.Known + "." + def.Name.Text
		}
	case scope.Module:
		fn.info.Known, fn.info.IsGlobal = m.knownName(def.Name.Text), true
	}
	fn.info.Flags = c.flagsOfFunction(fn)
	return fn
}

// decoratorFlags holds the decorators that mark a function and leave its type alone.
var decoratorFlags = map[string]types.FunctionFlags{
	"builtins.staticmethod": types.StaticMethod, "builtins.classmethod": types.ClassMethod,
	"abc.abstractstaticmethod": types.StaticMethod | types.AbstractMethod, "abc.abstractclassmethod": types.ClassMethod | types.AbstractMethod,
	"abc.abstractmethod": types.AbstractMethod, "typing.final": types.FinalMethod, "typing.overload": types.Overload,
	"typing.override": types.Override, "ppy.pure": types.Pure, "ppy.vouch": types.Vouched,
	"warnings.deprecated": types.Deprecated, "typing.deprecated": types.Deprecated,
	"typing.no_type_check": 0, "typing.type_check_only": 0, "typing.dataclass_transform": 0, "functools.wraps": 0,
}

// decoratorName returns the known name of a decorator, with or without arguments.
func (c *Checker) decoratorName(decorator syntax.Expr) string {
	if call, ok := decorator.(*syntax.Call); ok {
		decorator = call.Func
	}
	return types.KnownName(c.staticValue(decorator))
}

func (c *Checker) flagsOfFunction(fn *function) (flags types.FunctionFlags) {
	def := fn.def
	for _, decorator := range def.Decorators {
		name := c.decoratorName(decorator)
		flags |= decoratorFlags[name]
		fn.unchecked = fn.unchecked || name == "typing.no_type_check"
		if name == "typing.dataclass_transform" {
			fn.info.Transform = c.transformOf(decorator)
		}
	}
	if fn.owner != nil {
		switch def.Name.Text {
		case "__new__", "_generate_next_value_":
			flags |= types.StaticMethod
		case "__init_subclass__", "__class_getitem__":
			flags |= types.ClassMethod
		}
	}
	if def.Async {
		flags |= types.Async
	}
	if def.Returns == nil && def.Name.Text != "__init__" && c.infers() && !c.module.IsStub {
		flags |= types.InferredResult
	}
	if !slices.ContainsFunc(def.Body, func(s syntax.Stmt) bool { return !isPlaceholder(s) }) {
		flags |= types.TrivialBody
	}
	return flags
}

func isPlaceholder(statement syntax.Stmt) bool {
	switch s := statement.(type) {
	case *syntax.Pass:
		return true
	case *syntax.ExprStmt:
		_, isText := s.Value.(*syntax.StrLit)
		return isText || isEllipsis(s.Value)
	case *syntax.Raise:
		raised := s.Exc
		if call, ok := raised.(*syntax.Call); ok {
			raised = call.Func
		}
		name, ok := raised.(*syntax.Name)
		return ok && name.Text == "NotImplementedError"
	}
	return false
}

// signatureOf returns, working it out once, what a def's annotations say.
func (c *Checker) signatureOf(fn *function) *signature {
	m, def := fn.outer.module, fn.def
	if fn.signature == nil {
		fn.signature = m.signatures[def]
	}
	if fn.signature != nil {
		return fn.signature
	}
	s := &signature{inside: make([]types.Type, len(def.Params))}
	s.Result = types.Unknown
	m.signatures[def] = s
	in := m.Scopes.TypeScopeOf(def)
	if in == nil {
		in = fn.scope
	}
	defer c.leave(c.enterDeclaration(fn.outer, in))
	params := make([]types.Param, len(def.Params))
	for i := range def.Params {
		params[i], s.inside[i] = c.parameter(fn, i)
	}
	c.markHistoricalPositionals(fn, params)
	if def.Returns != nil && !fn.unchecked {
		s.returns = c.typeExpr(def.Returns)
		s.Result = s.returns
	} else if def.Name.Text == "__init__" {
		s.Result = types.None
	} else if fn.info.Has(types.InferredResult) {
		s.Result = types.Pending
	}
	s.Result = c.wrapResultIn(m, def, s.Result)
	s.Params, s.Rest = c.splitRest(def, params)

	s.TypeParams = c.typeParameters(def, def.TypeParams)
	if free := types.AppendFreeVars(nil, &s.Callable); len(free) > 0 {
		bound := c.boundVariables(fn.scope)
		for _, variable := range free {
			if !variable.Scoped && !slices.Contains(bound, variable) {
				if s.TypeParams = append(s.TypeParams, variable); len(def.TypeParams) > 0 {
					c.specErrorf(def.Name, diag.InvalidDeclaration, "`%s` is not among the function's type parameters", variable.Name)
				}
			}
		}
	}
	return s
}

func (c *Checker) wrapResult(def *syntax.FunctionDef, t types.Type) types.Type {
	return c.wrapResultIn(c.module, def, t)
}

// wrapResultIn returns what calling a def gives, if its body returns t.
func (c *Checker) wrapResultIn(m *Module, def *syntax.FunctionDef, t types.Type) types.Type {
	if def.Async && !m.Scopes.ScopeOf(def).Yields {
		return c.abc("Coroutine", types.Any, types.Any, t)
	}
	return t
}

// parameter returns a def's parameter, and its type inside the body.
func (c *Checker) parameter(fn *function, index int) (types.Param, types.Type) {
	written := fn.def.Params[index]
	param := types.Param{Name: written.Name.Text, Kind: written.Kind, HasDefault: written.Default != nil, Type: types.Unknown}
	if written.Annotation == nil || fn.unchecked {
		param.Inferred = true
		isNew := fn.def.Name.Text == "__new__"
		if index > 0 || fn.owner == nil || !param.IsPositional() || fn.info.Has(types.StaticMethod) && !isNew {
			return param, nil
		}
		if param.Type = fn.owner.Self(); isNew || fn.info.Has(types.ClassMethod) {
			param.Type = &types.ClassObject{Of: param.Type}
		}
		return param, param.Type
	}
	allowed := ownershipQualifiers
	variadic := written.Kind == syntax.VarPositional || written.Kind == syntax.VarKeyword
	if variadic {
		allowed |= unpackQualifier
		if attribute, ok := written.Annotation.(*syntax.Attribute); ok && (attribute.Attr.Text == "args" || attribute.Attr.Text == "kwargs") {
			param.Type = c.anyTypeExpr(attribute)
			return param, param.Type
		}
	}
	declared := c.annotation(written.Annotation, allowed)
	param.Type, param.Unpacked = orUnknown(declared.Type), declared.is(unpackQualifier) && declared.Type != types.Unknown
	if declared.is(borrowedQualifier) {
		param.Ownership = types.Borrowed
	} else if declared.is(mutableQualifier) {
		param.Ownership = types.Mutable
	}
	if _, isTuple := param.Type.(*types.Tuple); param.Unpacked && isTuple != (written.Kind == syntax.VarPositional) {
		param.Type, param.Unpacked = c.invalidType(written.Annotation, "`*args` unpacks a tuple, and `**kwargs` a TypedDict"), false
	}
	switch {
	case param.Unpacked:
	case written.Kind == syntax.VarPositional:
		return param, types.TupleOf(param.Type)
	case written.Kind == syntax.VarKeyword:
		return param, c.builtin(dictClass, c.builtin(strClass), param.Type)
	}
	return param, param.Type
}

// markHistoricalPositionals makes positional-only the leading parameters named like "__x".
func (c *Checker) markHistoricalPositionals(fn *function, params []types.Param) {
	if len(params) == 0 || params[0].Kind == syntax.PositionalOnly {
		return
	}
	leading := true
	for i := range params {
		historical := params[i].Kind == syntax.PositionalOrKeyword && strings.HasPrefix(params[i].Name, "__") && !strings.HasSuffix(params[i].Name, "__")
		switch {
		case historical && leading:
			params[0].Kind, params[i].Kind = syntax.PositionalOnly, syntax.PositionalOnly
		case historical:
			c.specErrorf(fn.def.Params[i], diag.InvalidDeclaration, "a positional-only parameter cannot follow one that takes a keyword")
		case i > 0 || fn.owner == nil:
			leading = false
		}
	}
}

// splitRest takes out an *args and a **kwargs that together stand for a ParamSpec or for "...".
func (c *Checker) splitRest(def *syntax.FunctionDef, params []types.Param) (kept []types.Param, rest types.Type) {
	at := slices.IndexFunc(params, func(p types.Param) bool { return p.Kind == syntax.VarPositional })
	last := len(params) - 1
	if at >= 0 && params[last].Kind == syntax.VarKeyword {
		args, isPart := params[at].Type.(*types.SpecPart)
		kwargs, alsoPart := params[last].Type.(*types.SpecPart)
		if isPart && alsoPart && args.Spec == kwargs.Spec && !args.Keywords && kwargs.Keywords && last == at+1 {
			if !args.Spec.Scoped && !slices.Contains(types.AppendFreeVars(c.boundVariables(c.scope), &types.Callable{Params: params[:at]}), args.Spec) {
				c.invalidType(def.Params[at], "`%s` has no meaning here", args.Spec.Name)
			}
			return params[:at], args.Spec
		}
		if types.IsGradual(params[at].Type) && types.IsGradual(params[last].Type) {
			return slices.Concat(params[:at], params[at+1:last]), params[at].Type
		}
	}
	for i, param := range params {
		if _, isPart := param.Type.(*types.SpecPart); isPart {
			c.invalidType(def.Params[i], "`*args: P.args` and `**kwargs: P.kwargs` must stand together, at the end")
			param.Type = types.Unknown
		}
		if tuple, ok := param.Type.(*types.Tuple); ok && param.Unpacked {
			kept = types.AppendTupleParams(kept, param.Name, tuple)
		} else {
			kept = append(kept, param)
		}
	}
	return kept, nil
}

func (c *Checker) plainType(fn *function) *types.Callable {
	if fn.plain == nil {
		plain := c.signatureOf(fn).Callable
		plain.Def = fn.info
		fn.plain = &plain
	}
	return fn.plain
}

// functionStep returns the value that a def binds to its name.
func (c *Checker) functionStep(key binding.Key, b *binding.Binding) types.Type {
	def := b.Node.(*syntax.FunctionDef)
	fn := c.functionOf(c.frame, def, b.Scope)
	t := c.decorate(fn)
	if c.reporting && fn.unchecked && c.infers() {
		c.defined = append(c.defined, fn)
	} else if c.reporting && !fn.unchecked {
		c.checkFunction(fn)
		c.defined = append(c.defined, fn)
		if !c.frame.forCalls && c.infers() {
			c.visited = append(c.visited, fn)
		}
	}
	if earlier := c.earlierOverloads(b); len(earlier) > 0 || fn.info.Has(types.Overload) {
		t = c.overloaded(key, fn, t, earlier)
	}
	c.record(def.Name, t)
	return t
}

// earlierOverloads returns the overloads that directly precede a def.
func (c *Checker) earlierOverloads(b *binding.Binding) (earlier []*function) {
	for b = &c.frame.graph.Bindings[b.From]; b.Kind == binding.Function; b = &c.frame.graph.Bindings[b.From] {
		fn := c.functionOf(c.frame, b.Node.(*syntax.FunctionDef), b.Scope)
		if !fn.info.Has(types.Overload) {
			break
		}
		earlier = append(earlier, fn)
	}
	slices.Reverse(earlier)
	return earlier
}

// overloaded returns the type of a function up to and including one def, whose own type is t.
func (c *Checker) overloaded(key binding.Key, fn *function, t types.Type, earlier []*function) types.Type {
	all := earlier
	if fn.info.Has(types.Overload) {
		all = append(all, fn)
	}
	if keys := c.frame.graph.Definitions(c.symbolOf(fn.def.Name)); fn.info.Has(types.Overload) {
		if at, _ := slices.BinarySearch(keys, key); at+1 < len(keys) && c.supersedes(c.frame, keys[at+1], key) {
			return t // only the last def's answer is used
		}
	}
	outer, failures := c.silence(), c.failures
	var items []*types.Callable
	for _, overload := range all {
		if !fn.info.Has(types.Overload) {
			overload.info.Flags |= fn.info.Flags & (types.FinalMethod | types.Deprecated)
		}
		if fn.info.Transform != nil || overload.info.Transform != nil {
			all[0].info.Transform = cmp.Or(overload.info.Transform, fn.info.Transform)
		}
		items = append(items, types.Signatures(c.asCallee(c.decorate(overload)))...)
	}
	c.failures = failures
	c.leave(outer)
	if c.reporting {
		c.checkOverloads(fn, t, all, items)
	}
	if len(items) < len(all) {
		return types.Unknown
	}
	return types.Overloads(items)
}

var propertyDecorators = setOf("builtins.property abc.abstractproperty enum.property types.DynamicClassAttribute enum._magic_enum_attr")

// decorate applies a def's decorators.
func (c *Checker) decorate(fn *function) types.Type {
	var t types.Type = c.plainType(fn)
	for _, decorator := range fn.def.Decorators {
		if c.decoratorName(decorator) == "ppy.dynamic" {
			c.noteBoundary(fn.def.Decorators[0].Range().Start, fn.def.End)
		}
	}
	for _, decorator := range slices.Backward(fn.def.Decorators) {
		name := c.decoratorName(decorator)
		_, marks := decoratorFlags[name]
		switch {
		case marks || strings.HasPrefix(name, "ppy.") || strings.HasPrefix(name, "_native."):
			c.inspectDecorator(decorator)
		case name == "" && c.vouchedCallee("marker", decorator):
			c.inspectDecorator(decorator)
			if plain, isFunction := t.(*types.Callable); isFunction && c.vouchedCallee("property", decorator) {
				t = &types.Property{Get: t}
			} else if isFunction && c.vouchedCallee("converter", decorator) {
				t = &types.Callable{Rest: types.Any, Result: c.erased(plain.Result)}
			}
		case propertyDecorators[name]:
			c.inspectDecorator(decorator)
			t = &types.Property{Get: t}
		case name == "functools.cached_property":
			c.inspectDecorator(decorator)
			stored := types.Unknown
			if getter, ok := t.(*types.Callable); ok {
				stored = getter.Result
			}
			t = &types.Property{Get: t, Set: method("setter", types.None, types.Param{Name: "value", Type: stored}).Fixed}
		default:
			t = c.applyDecorator(decorator, t)
		}
	}
	return t
}

// inspectDecorator evaluates a decorator whose effect is known, for the subset rules.
func (c *Checker) inspectDecorator(decorator syntax.Expr) {
	if !c.reporting {
		return
	}
	called, ok := decorator.(*syntax.Call)
	if !ok {
		c.expr(decorator, nil)
		return
	}
	c.expr(called.Func, nil)
	c.finishArguments(&call{args: c.argumentsOfCall(called)})
}

func (c *Checker) applyDecorator(decorator syntax.Expr, t types.Type) types.Type {
	if attribute, ok := decorator.(*syntax.Attribute); ok {
		if module, ok := c.staticValue(attribute.Value).(*types.Module); ok && module.Name == "ppy" && module.Library {
			c.errorf(attribute, diag.UnknownDirective, "`ppy.%s` is no directive", attribute.Attr.Text).suggest(attribute.Attr.Text, module.Source.Names)
			return t
		}
		if property, ok := c.expr(attribute.Value, nil).(*types.Property); ok {
			changed := *property
			switch attribute.Attr.Text {
			case "getter":
				changed.Get = t
			case "setter":
				changed.Set = t
			case "deleter":
				changed.Delete = t
			}
			c.record(decorator, &changed)
			return &changed
		}
	}
	value := c.expr(decorator, nil)
	if types.IsGradual(value) {
		return value
	}
	if self := implicitSelf(t); self != nil && c.tryCall(nil, value, t) == nil {
		t = types.Substitute(t, []*types.TypeVar{self}, []types.Type{c.upperBound(self)}) // the decorator may name the class
	}
	k := &call{node: decorator, args: []argument{{node: decorator, typ: t}}}
	result := c.surface(c.callEach(value, k))
	if signature, ok := result.(*types.Callable); ok && signature.Def == nil && types.DefOf(t) != nil {
		// What a decorator returns binds and is marked like the function that it was given.
		marked, def := *signature, *types.DefOf(t)
		def.Flags, def.Origin = def.Flags&^types.InferredResult, nil
		marked.Def = &def
		return &marked
	}
	return c.keepCached(result, t)
}

// implicitSelf returns the type of a method's first parameter if that has no annotation, or nil.
func implicitSelf(t types.Type) *types.TypeVar {
	if signature, ok := t.(*types.Callable); ok && len(signature.Params) > 0 && signature.Params[0].Inferred {
		self, _ := signature.Params[0].Type.(*types.TypeVar)
		return self
	}
	return nil
}

// checkDefaults reports the default values that do not fit their parameters.
func (c *Checker) checkDefaults(fn *function) {
	s := c.signatureOf(fn)
	for i, param := range fn.def.Params {
		if param.Default == nil || isEllipsis(param.Default) {
			continue
		}
		declared := s.inside[i]
		if declared == nil {
			c.expr(param.Default, nil)
			continue
		}
		declared = c.erased(declared)
		found := c.expect(param.Default, c.expr(param.Default, declared), declared, diag.TypeMismatch, "the default is %s, but the parameter is declared as %s")
		if _, none := param.Default.(*syntax.NoneLit); none {
			found.help("add `| None` to the annotation").fallsBackTo(diag.PossibleNone)
		}
	}
}
