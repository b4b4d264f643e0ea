package check

import (
	"slices"
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// definition returns the value of an assignment that declares an alias, a type variable or a
// class; and nil for any other.
func (c *Checker) definition(name *syntax.Name, value syntax.Expr) types.Type {
	symbol := c.symbolOf(name)
	if symbol == nil || !mayBeDefinition(value) && c.variableOf(c.frameOf(symbol.Scope), symbol).declaration == 0 {
		return nil
	}
	t, known := c.module.declared[value]
	if !known {
		if t = c.define(name, symbol, value); t == nil {
			return nil
		}
		if again, known := c.module.declared[value]; known {
			t = again
		}
		c.module.declared[value] = t
	}
	if c.reporting {
		c.complete(value, t)
		c.checkNamesBound(value)
	}
	return t
}

// checkNamesBound reports the names in a definition that have no value yet when it runs.
func (c *Checker) checkNamesBound(value syntax.Expr) {
	syntax.Inspect(value, func(node syntax.Node) bool {
		if name, ok := node.(*syntax.Name); ok && c.symbolOf(name) != nil && c.module.KeyOf(name) == binding.Unbound {
			c.name(name)
		}
		return true
	})
}

func mayBeDefinition(value syntax.Expr) bool {
	switch value := value.(type) {
	case *syntax.Call, *syntax.Subscript, *syntax.Name, *syntax.NoneLit:
		return true
	case *syntax.BinOp:
		return value.Op == syntax.BitOr
	}
	return false
}

func (c *Checker) define(name *syntax.Name, symbol *scope.Symbol, value syntax.Expr) types.Type {
	f := c.frameOf(symbol.Scope)
	declared := c.declarationOf(f, symbol)
	if declared.is(aliasQualifier) {
		return c.newAlias(name.Text, value, c.scope, nil)
	}
	if declared.Type != nil {
		return nil
	}
	if call, ok := value.(*syntax.Call); ok {
		if callee := c.quickCallee(call); definingCalls[callee] {
			defer c.leave(c.enterDeclaration(c.frame, c.scope))
			return c.definingCall(callee, name.Text, call)
		}
		return nil
	}
	_, isName := value.(*syntax.Name)
	if len(symbol.Bindings) > 1 && !c.module.IsStub && !c.module.Foreign || symbol.Scope.Kind == scope.Function && !c.config.TypesOnly && isName ||
		symbol.Scope.Kind == scope.Class && c.classAt(symbol.Scope).Is(types.Enum) || !c.spellsType(value, symbol.Scope.Kind == scope.Module && c.module.IsStub) {
		return nil
	}
	return c.newAlias(name.Text, value, c.scope, nil)
}

var definingCalls = setOf(`typing.TypeVar typing.ParamSpec typing.TypeVarTuple typing.NewType typing.TypeAliasType
	typing.Sentinel typing.sentinel typing.NamedTuple typing.TypedDict collections.namedtuple enum.Enum enum.IntEnum enum.StrEnum enum.Flag enum.IntFlag`)

// quickCallee returns the known name of a callee that is a global, or an attribute of one.
func (c *Checker) quickCallee(call *syntax.Call) string {
	root := call.Func
	if attribute, ok := root.(*syntax.Attribute); ok {
		root = attribute.Value
	}
	name, ok := root.(*syntax.Name)
	if !ok {
		return ""
	}
	if symbol := c.symbolOf(name); symbol != nil && !c.module.Library {
		if len(symbol.Bindings) == 0 {
			return ""
		}
		switch symbol.Bindings[0].(type) {
		case *syntax.Import, *syntax.ImportFrom:
		default:
			return ""
		}
	}
	return c.specialName(call.Func)
}

// spellsType reports whether a value is written like a type with arguments, or a union.
func (c *Checker) spellsType(e syntax.Expr, orPlain bool) bool {
	switch e := e.(type) {
	case *syntax.NoneLit:
		return orPlain
	case *syntax.BinOp:
		isOperand := func(operand syntax.Expr) bool {
			return c.spellsType(operand, true) || isTypeDefinition(c.staticValue(operand))
		}
		return e.Op == syntax.BitOr && (isOperand(e.Right) || isOperand(e.Left) && c.staticValue(e.Right) == types.Never) && isOperand(e.Left)
	case *syntax.Subscript:
		switch head := c.staticValue(e.Value).(type) {
		case *types.ClassObject:
			return head.Bare && !types.ClassOf(head).Is(types.Enum) && (len(types.ClassOf(head).Params()) > 0 || types.ClassOf(head).Known != "")
		case *types.Form:
			return !conversions[head.Special]
		}
	}
	return false
}

// staticValue is reference in silence, for the names that may be types: it never follows a
// function's own variables.
func (c *Checker) staticValue(e syntax.Expr) types.Type {
	root := e
	for attribute, ok := root.(*syntax.Attribute); ok; attribute, ok = root.(*syntax.Attribute) {
		root = attribute.Value
	}
	name, ok := root.(*syntax.Name)
	if !ok {
		return nil
	}
	if symbol := c.symbolOf(name); symbol != nil && symbol.Scope.Kind != scope.TypeParams && len(symbol.Bindings) > 0 {
		switch statement := symbol.Bindings[0].(type) {
		case *syntax.Import, *syntax.ImportFrom, *syntax.ClassDef, *syntax.TypeAlias, *syntax.FunctionDef:
		case *syntax.Assign:
			if symbol.Scope.Kind == scope.Function || len(symbol.Bindings) > 1 || !mayBeDefinition(statement.Value) {
				return nil
			}
		case *syntax.AnnAssign:
			if !c.declarationOf(c.frameOf(symbol.Scope), symbol).is(aliasQualifier) {
				return nil
			}
		default:
			return nil
		}
	}
	outer, failures := c.silence(), c.failures
	t := c.reference(e)
	c.failures = failures
	c.leave(outer)
	return t
}

// newAlias makes an alias. Unless params gives them, its parameters are the type variables in it.
func (c *Checker) newAlias(name string, value syntax.Expr, in *scope.Scope, params func() []*types.TypeVar) *types.Form {
	f := c.frame
	alias := &types.Alias{Name: name, Module: c.module.Name, Lazy: params != nil}
	if subscript, ok := value.(*syntax.Subscript); ok {
		alias.Annotated = c.config.TypesOnly && types.KnownName(c.staticValue(subscript.Value)) == "typing.Annotated"
	}
	alias.Load = func(alias *types.Alias) types.Type {
		defer c.leave(c.enterDeclaration(f, in))
		if params != nil {
			alias.Params = params()
		}
		target := c.typeExpr(value)
		bound := c.boundVariables(in)
		for _, variable := range types.AppendFreeVars(nil, target) {
			switch {
			case slices.Contains(alias.Params, variable):
			case slices.Contains(bound, variable) || variable.Scoped:
				if !alias.Lazy {
					c.specErrorf(value, diag.InvalidDeclaration, "an alias cannot use `%s`, which belongs to the scope around it", variable.Name)
				}
			case alias.Lazy:
				c.invalidType(value, "`%s` is not among the alias's type parameters", variable.Name)
			default:
				alias.Params = append(alias.Params, variable)
			}
		}
		c.checkDefaultOrder(value, alias.Params)
		if isCircular(alias, target, 0) {
			return c.invalidType(value, "the alias `%s` is defined as itself", name)
		}
		return target
	}
	return &types.Form{Alias: alias}
}

func isCircular(alias *types.Alias, t types.Type, depth int) bool {
	return depth < 8 && slices.ContainsFunc(types.Members(t), func(member types.Type) bool {
		ref, ok := member.(*types.AliasRef)
		return ok && (ref.Alias == alias || ref.Alias.Target() != nil && isCircular(alias, ref.Alias.Target(), depth+1))
	})
}

// complete works out what a definition left for later, so that its mistakes are reported.
func (c *Checker) complete(at syntax.Node, t types.Type) {
	form, ok := t.(*types.Form)
	if !ok {
		if class := types.ClassOf(t); class != nil {
			class.Record()
		}
		return
	}
	if form.Alias != nil {
		form.Alias.Target()
		for _, param := range form.Alias.Params {
			param.Limits()
		}
	} else if variable, ok := form.Denotes.(*types.TypeVar); ok {
		c.checkTypeVariable(at, variable)
	}
}

func (c *Checker) aliasStep(s *syntax.TypeAlias) types.Type {
	t, known := c.module.declared[s]
	if !known {
		in := c.module.Scopes.TypeScopeOf(s)
		if in == nil {
			in = c.scope
		}
		t = c.newAlias(s.Name.Text, s.Value, in, func() []*types.TypeVar { return c.typeParameters(s, s.TypeParams) })
		c.module.declared[s] = t
	}
	if c.reporting {
		c.complete(s, t)
		c.checkTypeParameters(s, s.TypeParams)
		if symbol := c.symbolOf(s.Name); c.scope.Kind == scope.Function {
			c.specErrorf(s.Name, diag.InvalidDeclaration, "a type statement belongs in a module or a class")
		} else if keys := c.frame.graph.Definitions(symbol); c.frame.graph.Bindings[keys[0]].Node != syntax.Node(s) {
			c.specErrorf(s.Name, diag.InvalidDeclaration, "`%s` is already defined", s.Name.Text)
		}
	}
	return t
}

func (c *Checker) typeParameters(owner syntax.Node, params []*syntax.TypeParam) []*types.TypeVar {
	var variables []*types.TypeVar
	for _, param := range params {
		variables = append(variables, c.typeParameter(param, c.module.Scopes.TypeScopeOf(owner)).Denotes.(*types.TypeVar))
	}
	return variables
}

func (c *Checker) typeParameter(param *syntax.TypeParam, in *scope.Scope) *types.Form {
	if form, known := c.module.declared[param]; known {
		return form.(*types.Form)
	}
	kind := [...]types.VarKind{syntax.TypeVar: types.PlainVar, syntax.TypeVarTuple: types.TupleVar, syntax.ParamSpec: types.ParamSpecVar}[param.Kind]
	variable := &types.TypeVar{Name: param.Name.Text, Kind: kind, Variance: types.InferVariance, Scoped: true}
	bound, constraints := param.Bound, []syntax.Expr(nil)
	if tuple, ok := bound.(*syntax.Tuple); ok {
		bound, constraints = nil, append([]syntax.Expr{}, tuple.Elts...)
	}
	c.limit(variable, param, in, bound, constraints, param.Default)
	form := &types.Form{Denotes: variable}
	c.module.declared[param] = form
	return form
}

// limit gives a type variable its bound, constraints and default, each of which may be nil.
func (c *Checker) limit(variable *types.TypeVar, at syntax.Node, in *scope.Scope, bound syntax.Expr, constraints []syntax.Expr, fallback syntax.Expr) {
	f := c.frameOf(in)
	variable.Load = func() (limits types.Limits) {
		defer c.leave(c.enterDeclaration(f, in))
		closed := func(e syntax.Expr) types.Type {
			t := c.typeExpr(e)
			if free := types.AppendFreeVars(nil, t); len(free) > 0 {
				c.specErrorf(e, diag.InvalidType, "the limits of a type variable cannot be generic")
				return types.Substitute(t, free, nil)
			}
			return t
		}
		if bound != nil {
			limits.Bound = closed(bound)
		}
		for _, constraint := range constraints {
			limits.Constraints = append(limits.Constraints, closed(constraint))
		}
		if constraints != nil && (len(constraints) < 2 || bound != nil) {
			c.errorf(at, diag.InvalidDeclaration, "a type variable has a bound, or two constraints or more")
			limits.Constraints = nil
		}
		switch {
		case fallback == nil:
		case variable.Kind == types.ParamSpecVar:
			limits.Default = c.parameterList(fallback)
		case variable.Kind == types.TupleVar:
			limits.Default = &types.Tuple{Elems: c.typeList([]syntax.Expr{fallback})}
		default:
			limits.Default = c.typeExpr(fallback)
		}
		return limits
	}
}

func keywordOf(keywords []*syntax.Keyword, name string) syntax.Expr {
	for _, keyword := range keywords {
		if keyword.Name.Text == name {
			return keyword.Value
		}
	}
	return nil
}

// flagOf returns the value of a keyword that is written as True or False.
func flagOf(keywords []*syntax.Keyword, name string) (value, given bool) {
	literal, ok := keywordOf(keywords, name).(*syntax.BoolLit)
	return ok && literal.Value, ok
}

func (c *Checker) definingCall(callee, name string, call *syntax.Call) types.Type {
	if len(call.Args) == 0 {
		c.errorf(call, diag.BadArguments, "`%s` needs a name as its first argument", shortName(callee))
		return types.Unknown
	}
	if strings.EqualFold(callee, "typing.Sentinel") {
		source := &synthetic{header: types.Header{Flags: types.Sentinel | types.FinalClass, Bases: []*types.Instance{c.builtin(objectClass)}}}
		return &types.Literal{Class: c.synthesize(name, c.module.Name, source), Kind: types.EnumLiteral, Text: name}
	}
	if given, ok := call.Args[0].(*syntax.StrLit); name == "" && ok {
		name = given.Value
	} else if (!ok || given.Value != name) && callee != "collections.namedtuple" {
		c.specErrorf(call.Args[0], diag.InvalidDeclaration, "the first argument must be the name \"%s\"", name)
	}
	switch callee {
	case "typing.TypeVar":
		return c.typeVariable(name, types.PlainVar, call)
	case "typing.ParamSpec":
		return c.typeVariable(name, types.ParamSpecVar, call)
	case "typing.TypeVarTuple":
		return c.typeVariable(name, types.TupleVar, call)
	}
	if len(call.Args) < 2 && callee != "typing.NamedTuple" || len(call.Args) > 2 {
		if callee[0] != 'e' {
			c.errorf(call, diag.BadArguments, "`%s` takes two positional arguments", shortName(callee))
			return types.Unknown
		}
		return nil
	}
	switch callee {
	case "typing.NewType":
		return c.newType(name, call.Args[1])
	case "typing.TypeAliasType":
		return c.newAlias(name, call.Args[1], c.scope, func() []*types.TypeVar { return c.listedVariables(keywordOf(call.Keywords, "type_params")) })
	case "typing.NamedTuple", "collections.namedtuple":
		return c.functionalNamedTuple(name, call, callee == "typing.NamedTuple")
	case "typing.TypedDict":
		return c.functionalTypedDict(name, call)
	}
	return c.functionalEnum(name, c.libraryClass("enum", shortName(callee)), call.Args[1])
}

func (c *Checker) listedVariables(e syntax.Expr) (variables []*types.TypeVar) {
	tuple, ok := e.(*syntax.Tuple)
	if !ok {
		if e != nil {
			c.invalidType(e, "type parameters are written as a tuple")
		}
		return nil
	}
	for _, element := range tuple.Elts {
		if variable, ok := c.anyTypeExpr(element).(*types.TypeVar); ok {
			variables = append(variables, variable)
		} else {
			c.invalidType(element, "this is no type variable")
		}
	}
	return variables
}

func (c *Checker) typeVariable(name string, kind types.VarKind, call *syntax.Call) types.Type {
	variable := &types.TypeVar{Name: name, Kind: kind}
	for keyword, variance := range [...]string{types.Covariant: "covariant", types.Contravariant: "contravariant", types.InferVariance: "infer_variance"} {
		if set, _ := flagOf(call.Keywords, variance); set {
			if variable.Variance != types.Invariant {
				c.errorf(call, diag.InvalidDeclaration, "a type variable has only one variance")
			}
			variable.Variance = types.Variance(keyword)
		}
	}
	var constraints []syntax.Expr
	if len(call.Args) > 1 {
		constraints = call.Args[1:]
	}
	bound := keywordOf(call.Keywords, "bound")
	if _, none := bound.(*syntax.NoneLit); none {
		bound = nil
	}
	if kind != types.PlainVar && (bound != nil || constraints != nil) {
		c.errorf(call, diag.InvalidDeclaration, "only a TypeVar can have a bound or constraints")
		bound, constraints = nil, nil
	}
	c.limit(variable, call, c.scope, bound, constraints, keywordOf(call.Keywords, "default"))
	return &types.Form{Denotes: variable}
}

func (c *Checker) newType(name string, base syntax.Expr) types.Type {
	t := c.typeExpr(base)
	instance := c.nominal(t)
	_, isTuple := t.(*types.Tuple)
	source := &synthetic{header: types.Header{Flags: types.NewType | types.FinalClass}}
	if !isInstance(t) && !isTuple || instance.Class.Is(types.Protocol|types.TypedDict) || len(types.AppendFreeVars(nil, t)) > 0 {
		if t != types.Unknown {
			c.errorf(base, diag.InvalidDeclaration, "a NewType needs a proper class as its base, not %s", t)
		}
		instance, source.header.Flags = c.builtin(objectClass), types.NewType|types.UnknownBase
	}
	source.header.Bases = []*types.Instance{instance}
	source.header.Tuple, _ = t.(*types.Tuple)
	class := c.synthesize(name, c.module.Name, source)
	source.members = []*types.Member{
		method("__new__", class.Of(), types.Param{Name: "item", Type: t}),
		method("__init__", types.None, types.Param{Name: "item", Type: t}),
	}
	return c.classObject(class)
}

// method returns a method that no def stands behind.
func method(name string, result types.Type, params ...types.Param) *types.Member {
	self := types.Param{Name: "self", Type: types.Unknown, Inferred: true}
	signature := &types.Callable{Params: append([]types.Param{self}, params...), Result: result, Def: &types.Function{Name: name}}
	return &types.Member{Name: name, Flags: types.Method | types.Synthesized, Fixed: signature}
}
