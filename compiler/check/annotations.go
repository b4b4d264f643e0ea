package check

import (
	"slices"
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// qualifiers is what an annotation says besides a type.
type qualifiers uint16

const (
	finalQualifier qualifiers = 1 << iota
	classVarQualifier
	initVarQualifier
	requiredQualifier
	notRequiredQualifier
	readOnlyQualifier
	aliasQualifier
	keywordsQualifier
	ownedQualifier
	borrowedQualifier
	mutableQualifier
	unpackQualifier

	itemQualifiers      = requiredQualifier | notRequiredQualifier | readOnlyQualifier
	ownershipQualifiers = ownedQualifier | borrowedQualifier | mutableQualifier
)

var qualifierForms = map[string]qualifiers{
	"typing.Final": finalQualifier, "typing.ClassVar": classVarQualifier, "dataclasses.InitVar": initVarQualifier,
	"typing.Required": requiredQualifier, "typing.NotRequired": notRequiredQualifier, "typing.ReadOnly": readOnlyQualifier,
	"typing.TypeAlias": aliasQualifier, "dataclasses.KW_ONLY": keywordsQualifier, "typing.Unpack": unpackQualifier,
	"ppy.Owned": ownedQualifier, "ppy.Borrowed": borrowedQualifier, "ppy.Mut": mutableQualifier,
}

// annotation is a declared type, which is nil if it is left to be inferred, with its qualifiers.
type annotation struct {
	Type       types.Type
	qualifiers qualifiers
}

func (a annotation) is(q qualifiers) bool { return a.qualifiers&q != 0 }

// variableAnnotation returns, working it out once, the annotation of a variable or field.
func (c *Checker) variableAnnotation(f *frame, in *scope.Scope, s *syntax.AnnAssign) annotation {
	if found, known := f.module.annotations[s.Annotation]; known {
		return found
	}
	f.module.annotations[s.Annotation] = annotation{Type: types.Unknown}
	defer c.leave(c.enterDeclaration(f, in))
	allowed := finalQualifier
	if _, isName := s.Target.(*syntax.Name); isName && in.Kind != scope.Function {
		allowed |= aliasQualifier
	}
	if in.Kind == scope.Class {
		switch class := c.classAt(in); {
		case class.Is(types.TypedDict):
			allowed = itemQualifiers
		case class.Is(types.NamedTuple):
			allowed = 0
		default:
			allowed |= classVarQualifier | initVarQualifier | keywordsQualifier
		}
	}
	if !c.config.TypesOnly {
		allowed |= aliasQualifier | classVarQualifier | finalQualifier
	}
	found := c.annotation(s.Annotation, allowed)
	if found.is(classVarQualifier) && found.Type != nil && len(types.AppendFreeVars(nil, found.Type)) > 0 {
		c.specErrorf(s.Annotation, diag.InvalidType, "a class variable cannot mention a type variable")
	}
	c.checkVariablesBound(s.Annotation, found.Type)
	f.module.annotations[s.Annotation] = found
	return found
}

// annotation evaluates an annotation in which some qualifiers may stand.
func (c *Checker) annotation(e syntax.Expr, allowed qualifiers) annotation {
	var found annotation
	var head syntax.Expr
	switch e := e.(type) {
	case *syntax.StrLit:
		found.Type = types.Unknown
		c.unquote(e, func(inner syntax.Expr) { found = c.annotation(inner, allowed) })
		return found
	case *syntax.Starred:
		if allowed&unpackQualifier != 0 {
			return annotation{c.unpackedType(e.Value), unpackQualifier}
		}
	case *syntax.Subscript:
		head = e.Value
	case *syntax.Name, *syntax.Attribute:
		head = e
	}
	special := ""
	if head != nil {
		special = c.specialName(head)
	}
	qualifier := qualifierForms[special]
	subscript, hasArgument := e.(*syntax.Subscript)
	switch {
	case special == "typing.Annotated" && hasArgument && len(indexes(subscript)) >= 2:
		return c.annotation(indexes(subscript)[0], allowed)
	case qualifier&allowed == 0:
		return annotation{Type: c.typeExpr(e)}
	case !hasArgument && qualifier&(finalQualifier|classVarQualifier|aliasQualifier|keywordsQualifier|initVarQualifier) != 0:
		return annotation{qualifiers: qualifier}
	case !hasArgument || len(indexes(subscript)) != 1:
		return annotation{c.invalidType(e, "`%s` takes one type", shortName(special)), qualifier}
	case qualifier == unpackQualifier:
		return annotation{c.unpackedType(subscript.Index), qualifier}
	}
	allowed &^= qualifier | aliasQualifier
	if qualifier&(requiredQualifier|notRequiredQualifier) != 0 {
		allowed &^= requiredQualifier | notRequiredQualifier
	}
	if qualifier == finalQualifier || qualifier == classVarQualifier && c.scope.Kind == scope.Class && !c.classAt(c.scope).isDataclass() {
		allowed &^= classVarQualifier | finalQualifier
	}
	found = c.annotation(subscript.Index, allowed)
	found.qualifiers |= qualifier
	return found
}

func shortName(known string) string { return known[strings.LastIndexByte(known, '.')+1:] }

// indexes returns what stands between a subscript's brackets.
func indexes(e *syntax.Subscript) []syntax.Expr {
	if tuple, ok := e.Index.(*syntax.Tuple); ok && (len(tuple.Elts) > 0 || !tuple.Parenthesized) {
		return tuple.Elts
	}
	return []syntax.Expr{e.Index}
}

// unquote calls use with the expression that a string holds, if it holds one.
func (c *Checker) unquote(text *syntax.StrLit, use func(syntax.Expr)) {
	file := c.module.File
	span := source.Span{End: int32(len(text.Value))}
	offset := strings.Index(file.Text[text.Start:text.End], text.Value)
	if offset >= 0 {
		span = source.Span{Start: text.Start + int32(offset), End: text.Start + int32(offset) + span.End}
	} else {
		file = &source.File{Text: text.Value}
	}
	inner, _, mistakes := syntax.ParseExpr(file, span, 0)
	if len(mistakes) > 0 || inner == nil {
		c.invalidType(text, "this string holds no type expression")
		return
	}
	outer := c.context
	c.quoted, c.reporting = true, c.reporting && offset >= 0
	use(inner)
	c.leave(outer)
}

func (c *Checker) invalidType(at syntax.Node, format string, args ...any) types.Type {
	c.errorf(at, diag.InvalidType, format, args...)
	return types.Unknown
}

// reference returns the value of a name or dotted name in a type expression, where flow does not
// count; or nil for another expression.
func (c *Checker) reference(e syntax.Expr) types.Type {
	switch e := e.(type) {
	case *syntax.Name:
		symbol := c.symbolOf(e)
		for symbol != nil && symbol.Scope.Kind == scope.Class && !c.mayDefineType(symbol, e) {
			symbol = symbol.Scope.Parent.Resolve(e.Text)
		}
		if symbol == nil || symbol.Scope.Kind == scope.Module && c.module.Symbols[symbol.Name] == nil {
			return c.outerName(e, symbol)
		}
		return c.symbolType(symbol)
	case *syntax.Attribute:
		if whole := c.reference(e.Value); whole != nil {
			return c.attributeOf(e.Attr, whole, c.mangled(e.Attr.Text))
		}
	}
	return nil
}

// mayDefineType reports whether an annotation's name means a class's own variable, and not a
// field or method that happens to be named like a type.
func (c *Checker) mayDefineType(symbol *scope.Symbol, use *syntax.Name) bool {
	graph := c.frameOf(symbol.Scope).graph
	keys := graph.Definitions(symbol)
	if len(keys) == 0 {
		return false
	}
	switch first := &graph.Bindings[keys[0]]; first.Kind {
	case binding.Function:
		return c.runsAnnotations() && first.Node.Range().End <= use.Start
	case binding.Declare:
		declaration := first.Node.(*syntax.AnnAssign)
		return !contains(declaration.Span, use) && c.variableAnnotation(c.frameOf(symbol.Scope), symbol.Scope, declaration).is(aliasQualifier)
	}
	return true
}

// specialName returns the known name of what a name or dotted name refers to, in silence.
func (c *Checker) specialName(e syntax.Expr) string {
	outer, failures := c.silence(), c.failures
	known := types.KnownName(c.reference(e))
	c.failures = failures
	c.leave(outer)
	return known
}

// tryTypeExpr returns the type that an expression spells, or nil, in silence.
func (c *Checker) tryTypeExpr(e syntax.Expr) types.Type {
	outer, failures := c.silence(), c.failures
	t := c.typeExpr(e)
	if c.leave(outer); c.failures > failures {
		c.failures = failures
		return nil
	}
	return t
}

// typeExpr returns the type that an expression spells.
func (c *Checker) typeExpr(e syntax.Expr) types.Type {
	t := c.anyTypeExpr(e)
	switch t := t.(type) {
	case *types.TypeVar:
		switch t.Kind {
		case types.TupleVar:
			return c.invalidType(e, "`%s` is a TypeVarTuple, and must be unpacked", t.Name)
		case types.ParamSpecVar:
			return c.invalidType(e, "`%s` is a ParamSpec, and cannot stand here", t.Name)
		}
	case *types.SpecPart:
		return c.invalidType(e, "%s can annotate only `*args` or `**kwargs`", t)
	}
	return t
}

// anyTypeExpr is typeExpr, but allows a TypeVarTuple, a ParamSpec and its parts.
func (c *Checker) anyTypeExpr(e syntax.Expr) types.Type {
	switch e := e.(type) {
	case *syntax.NoneLit:
		return types.None
	case *syntax.Name, *syntax.Attribute:
		if value := c.reference(e); value != nil && (value == types.Unknown || !c.isComputed(e)) {
			return c.namedType(e, value)
		}
	case *syntax.StrLit:
		t := types.Unknown
		c.unquote(e, func(inner syntax.Expr) { t = c.anyTypeExpr(inner) })
		return t
	case *syntax.Subscript:
		if value := c.reference(e.Value); value != nil {
			return c.appliedType(e, value)
		}
	case *syntax.BinOp:
		var all types.Joiner
		operands := []syntax.Expr{e}
		for link, ok := e, true; ok && link.Op == syntax.BitOr; link, ok = link.Left.(*syntax.BinOp) {
			operands = append(operands[:len(operands)-1], link.Right, link.Left)
		}
		if len(operands) == 2 && c.runsAnnotations() && slices.ContainsFunc(operands, isString) && c.isPlainOperand(operands[0]) && c.isPlainOperand(operands[1]) {
			c.invalidType(e, "a string cannot be an operand of `|`: quote the whole annotation")
		}
		if len(operands) > 1 {
			for _, operand := range slices.Backward(operands) {
				all.Add(c.typeExpr(operand))
			}
			return all.Type()
		}
	case *syntax.Call:
		if c.vouchedCallee("annotation", e) {
			return orUnknown(c.denotedBy(c.expr(e, nil)))
		}
	case *syntax.BadExpr:
		return types.Unknown
	}
	return c.invalidType(e, "this is no type expression")
}

// isComputed reports whether a name is a variable whose value is worked out when the program runs.
func (c *Checker) isComputed(e syntax.Expr) bool {
	name, ok := e.(*syntax.Name)
	if !ok || !c.config.TypesOnly || c.symbolOf(name) == nil || len(c.symbolOf(name).Bindings) != 1 {
		return false
	}
	statement, ok := c.symbolOf(name).Bindings[0].(*syntax.Assign)
	if !ok || c.module.declared[statement.Value] != nil || c.symbolOf(name).Scope.Kind == scope.Class {
		return false
	}
	switch statement.Value.(type) {
	case *syntax.Call, *syntax.Subscript:
		return true
	}
	return false
}

// runsAnnotations reports whether the annotations at hand must be valid as ordinary expressions too.
func (c *Checker) runsAnnotations() bool {
	return c.config.TypesOnly && !c.quoted && !c.module.IsStub && c.module.Symbols["annotations"] == nil
}

// isPlainOperand reports whether an operand of "|" is a string, a class or None, none of which can be joined with a string.
func (c *Checker) isPlainOperand(e syntax.Expr) bool {
	_, isNone := e.(*syntax.NoneLit)
	return isNone || isString(e) || types.ClassOf(c.staticValue(e)) != nil
}

func isString(e syntax.Expr) bool { _, ok := e.(*syntax.StrLit); return ok }

var bareContainers = setOf("builtins.list builtins.dict builtins.set builtins.frozenset builtins.tuple")

// namedType returns the type that a name without arguments spells.
func (c *Checker) namedType(at syntax.Expr, value types.Type) types.Type {
	switch value := value.(type) {
	case *types.ClassObject:
		class := types.ClassOf(value)
		if !value.Exact {
			break
		} else if !value.Bare {
			return value.Of
		}
		if bareContainers[class.Known] && c.declaring && !c.config.TypesOnly && !c.module.Library {
			c.errorf(at, diag.BareGeneric, "`%s` is written without its type arguments", class.Name).help("say what it holds, as in `%s`", exampleOf(class))
		}
		return c.bareType(class)
	case *types.Form:
		if value.Alias != nil {
			return c.aliasType(value.Alias, nil)
		} else if value.Denotes != nil {
			return value.Denotes
		}
		return c.bareSpecial(at, value.Special)
	case *types.Gradual:
		return types.Unknown
	case *types.Literal:
		if value.Class.Is(types.Sentinel) {
			return value
		}
	case *types.Union:
		if value.Loose {
			return types.Unknown
		}
	}
	if value == types.Never {
		return types.Unknown
	}
	return c.invalidType(at, "this names a value of type %s, not a type", value)
}

func exampleOf(class *types.Class) string {
	switch class.Name {
	case "dict":
		return "dict[str, int]"
	case "tuple":
		return "tuple[int, ...]"
	}
	return class.Name + "[int]"
}

// bareType returns an instance of a class that is named without type arguments.
func (c *Checker) bareType(class *types.Class) types.Type {
	switch class.Known {
	case "builtins.tuple":
		return types.TupleOf(types.Unknown)
	case "types.NoneType", "builtins.NoneType":
		return types.None
	}
	return class.Of(withDefaults(class.Params(), nil)...)
}

// withDefaults completes a list of type arguments.
func withDefaults(params []*types.TypeVar, args []types.Type) []types.Type {
	for _, param := range params[len(args):] {
		arg := types.GradualFor(param, types.Unknown)
		if fallback := param.Limits().Default; fallback != nil {
			arg = types.Substitute(fallback, params, args)
		}
		args = append(args, arg)
	}
	return args
}

// aliasType returns what an alias stands for, with its defaults if args is nil.
func (c *Checker) aliasType(alias *types.Alias, args []types.Type) types.Type {
	target := alias.Target()
	if target == nil {
		return &types.AliasRef{Alias: alias, Args: args}
	}
	return types.Substitute(target, alias.Params, withDefaults(alias.Params, args))
}

func (c *Checker) bareSpecial(at syntax.Expr, special string) types.Type {
	switch name := shortName(special); special {
	case "typing.Any":
		return types.Any
	case "ppy.Dynamic":
		return types.Dynamic
	case "typing.Never", "typing.NoReturn":
		return types.Never
	case "typing.LiteralString":
		return types.LiteralString
	case "typing.Callable":
		return &types.Callable{Rest: types.Unknown, Result: types.Unknown}
	case "typing.TypeForm":
		return &types.TypeForm{Of: types.Any}
	case "typing.Self":
		return c.selfType(at)
	case "ppy.f16", "ppy.f32", "ppy.f64":
		return c.builtin(floatClass)
	case "ppy.i8", "ppy.i16", "ppy.i32", "ppy.i64", "ppy.u8", "ppy.u16", "ppy.u32", "ppy.u64":
		bits := map[string]int{"8": 8, "16": 16, "32": 32, "64": 64}[name[1:]]
		return &types.Instance{Class: c.class(intClass), Width: &types.Width{Bits: bits, Signed: name[0] == 'i'}}
	case "typing.TypeVar", "typing.ParamSpec", "typing.TypeVarTuple", "typing.NewType", "typing.TypeAliasType", "typing.NamedTuple":
		if class := types.ClassOf(c.definitionOf(&types.Form{Special: special})); class != nil {
			return class.Erased(types.Unknown)
		}
		return types.Unknown
	}
	return c.invalidType(at, "`%s` cannot stand here", shortName(special))
}

func (c *Checker) selfType(at syntax.Node) types.Type {
	for s := c.scope; s != nil; s = s.Parent {
		if s.Kind == scope.Class {
			class := c.classAt(s)
			if !class.IsLoading() && class.DerivesFrom(c.class(typeClass)) {
				c.specErrorf(at, diag.InvalidType, "`Self` cannot be used in a metaclass")
			}
			return class.Self()
		}
	}
	return c.invalidType(at, "`Self` can be used only inside a class")
}

// boundVariables returns the type variables that the functions and classes around a scope bind.
func (c *Checker) boundVariables(inner *scope.Scope) (bound []*types.TypeVar) {
	inClass := false
	for s := inner; s != nil; s = s.Parent {
		switch s.Node.(type) {
		case *syntax.ClassDef:
			if s.Kind == scope.Class && !inClass {
				bound, inClass = append(bound, c.classAt(s).Params()...), true
			}
		case *syntax.FunctionDef:
			if s.Kind == scope.Function {
				bound = append(bound, c.signatureOf(c.frameOf(s).function).TypeParams...)
			}
		}
	}
	return bound
}

// checkVariablesBound reports a type variable that no function or class around it binds.
func (c *Checker) checkVariablesBound(at syntax.Node, t types.Type) {
	if !c.config.TypesOnly {
		return
	}
	for _, variable := range types.AppendFreeVars(nil, t) {
		if !variable.Scoped && !slices.Contains(c.boundVariables(c.scope), variable) {
			c.invalidType(at, "the type variable `%s` has no meaning here", variable.Name)
			return
		}
	}
}

// typeFormValue returns the type of an expression where a TypeForm is expected, or nil if it spells no type.
func (c *Checker) typeFormValue(e syntax.Expr) types.Type {
	if t := c.tryTypeExpr(e); t != nil && t != types.Unknown {
		return &types.TypeForm{Of: t}
	}
	return nil
}
