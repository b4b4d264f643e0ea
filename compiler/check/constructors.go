package check

import (
	"slices"
	"strings"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// constructor is the methods that calling a class runs, already bound. Each may be nil.
type constructor struct {
	meta, create, init types.Type
	abstract           []string
}

// constructorOf returns the constructor of a class, whose type arguments are solved for if
// instance is nil.
func (c *Checker) constructorOf(class *types.Class, instance *types.Instance) *constructor {
	lasting := instance == nil || len(class.Params()) == 0
	if found := c.constructors[class]; found != nil && lasting {
		return found
	}
	var params []*types.TypeVar
	if lasting {
		instance, params = class.Generic(), class.Params()
	}
	made := &constructor{abstract: c.abstractMembers(class)}
	object := &types.ClassObject{Of: instance, Exact: true}
	if metaclass := class.Header().Metaclass; metaclass != nil {
		if method := metaclass.Class.Lookup("__call__"); method != nil && method.Owner.Known == "" {
			made.meta = c.readMember(method, metaclass, object)
		}
	}
	create, init := class.Lookup("__new__"), class.Lookup("__init__")
	if create != nil && create.Owner.Known != "builtins.object" {
		made.create = mapSignatures(c.specialize(create, instance, instance), func(signature *types.Callable) *types.Callable {
			if signature.Def.Has(types.InferredResult) || signature.Result == types.Unknown {
				signature = signature.WithResult(instance)
				signature.Def = nil
			} else if !c.config.TypesOnly && create.Owner != class && sameClass(signature.Result, create.Owner.Of()) && create.Owner.Known == "" {
				signature = signature.WithResult(instance) // written before Self was
			}
			return c.bindConstructor(signature, object, params)
		})
		if made.create == nil {
			made.create = &types.Callable{Params: []types.Param{{Name: "cls", Type: types.Never}}, Result: instance}
		}
	}
	switch {
	case init != nil && init.Owner.Known != "builtins.object":
		made.init = c.initializer(c.specialize(init, instance, instance), instance, params)
		if signature, ok := made.create.(*types.Callable); ok && types.Equal(signature.Result, instance) && takesAnyCall(signature) {
			made.create = nil
		}
	case made.create == nil && class.Is(types.UnknownBase):
		made.init = &types.Callable{Rest: types.Unknown, Result: instance, TypeParams: params}
	case made.create == nil:
		made.init = &types.Callable{Result: instance, TypeParams: params, Def: &types.Function{Name: "__init__"}}
	}
	if lasting && !c.isGuessing() {
		c.constructors[class] = made
	}
	return made
}

func takesAnyCall(signature *types.Callable) bool {
	return len(signature.Params) == 0 && types.IsGradual(signature.Rest) ||
		len(signature.Params) == 2 && signature.Params[0].Kind == syntax.VarPositional && signature.Params[1].Kind == syntax.VarKeyword
}

// bindConstructor binds __new__ to its class, whose parameters become the signature's.
func (c *Checker) bindConstructor(signature *types.Callable, object types.Type, params []*types.TypeVar) *types.Callable {
	bound := c.bindSignature(signature, object)
	if bound == nil && len(params) > 0 {
		bound = withoutReceiver(signature.WithResult(signature.Result)).(*types.Callable)
		if len(bound.Params) == len(signature.Params) && len(bound.Params) > 0 {
			bound.Params = bound.Params[1:]
		}
	}
	if bound != nil {
		bound.TypeParams = slices.Concat(params, bound.TypeParams)
	}
	return bound
}

// initializer turns __init__ into a function that returns the instance.
func (c *Checker) initializer(method types.Type, instance *types.Instance, params []*types.TypeVar) types.Type {
	if types.Signatures(method) == nil {
		return &types.Callable{Rest: types.Unknown, Result: instance, TypeParams: params}
	}
	bound := mapSignatures(method, func(signature *types.Callable) *types.Callable {
		if len(params) > 0 && len(signature.Params) > 0 && sameClass(signature.Params[0].Type, instance) && signature.Params[0].IsPositional() {
			// An annotation of self says what is made.
			made := signature.WithResult(signature.Params[0].Type)
			made.Params, made.TypeParams, made.Receiver = made.Params[1:], slices.Concat(params, made.TypeParams), instance
			return made
		}
		made := c.bindConstructor(signature, instance, params)
		if made != nil {
			made.Result = instance
		}
		return made
	})
	if bound == nil {
		return &types.Callable{Params: []types.Param{{Name: "self", Type: types.Never}}, Result: instance}
	}
	return bound
}

// abstractMembers returns the abstract methods that keep a class from being instantiated.
func (c *Checker) abstractMembers(class *types.Class) (names []string) {
	header := class.Header()
	if class.Known != "" && !c.config.TypesOnly || c.isLooseClass(class) || class.Is(types.UnknownBase|types.TypedDict) {
		return nil
	}
	enforced := header.Metaclass != nil && header.Metaclass.Class.DerivesFromKnown("abc.ABCMeta")
	for _, ancestor := range append([]*types.Instance{class.Of()}, header.MRO...) {
		owner := ancestor.Class
		implicit := owner.Is(types.Protocol) && !owner.Is(types.StubClass) && c.config.TypesOnly
		if !enforced && !owner.Is(types.Protocol) || owner.Known != "" && (!c.config.TypesOnly || owner.Header().Metaclass == nil && !owner.Is(types.Protocol)) {
			continue
		}
		for _, name := range owner.Source.Names() {
			member := owner.Own(name)
			if member == nil || class.Lookup(name) != member {
				continue
			}
			if member.Is(types.Method) {
				def := types.DefOf(member.Type())
				if def.Has(types.AbstractMethod) || implicit && def.Has(types.TrivialBody) && !c.returnsNone(member.Type()) {
					names = append(names, name)
				}
			} else if implicit && member.Is(types.Annotated) && !member.Is(types.HasValue|types.InstanceOnly) && !isAssignedBelow(class, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (c *Checker) returnsNone(method types.Type) bool {
	signature, ok := method.(*types.Callable)
	return ok && c.wouldFit(types.None, signature.Result)
}

func isAssignedBelow(of *types.Class, name string) bool {
	return slices.ContainsFunc(append([]*types.Instance{of.Of()}, of.Header().MRO...), func(a *types.Instance) bool {
		member := a.Class.Own(name)
		k, hasSource := a.Class.Source.(*class)
		return member != nil && (member.Is(types.Undeclared|types.HasValue) || hasSource && len(k.fields[name]) > 0)
	})
}

// construct calls a class.
func (c *Checker) construct(object *types.ClassObject, k *call) types.Type {
	if variable, ok := object.Of.(*types.TypeVar); ok {
		c.eachMember(c.upperBound(variable), func(bound types.Type) types.Type { return c.construct(&types.ClassObject{Of: bound}, k) })
		return variable
	}
	instance := c.nominal(object.Of)
	if instance == nil {
		return object.Of
	}
	class := instance.Class
	if class.Is(types.TypedDict) {
		return c.constructTypedDict(object, k)
	}
	if class.Known == "builtins.dict" && object.Bare {
		if record := c.typedDictCall(k); record != nil {
			return record
		}
	}
	if class.Is(types.Enum) && len(k.args) >= 1 {
		return c.callEnum(class, k)
	}
	if object.Bare {
		instance = nil
	}
	made := c.constructorOf(class, instance)
	if object.Exact {
		if class.Is(types.Protocol) {
			c.errorf(k.node, diag.AbstractUse, "`%s` is a protocol, and cannot be instantiated", class.Name)
		} else if len(made.abstract) > 0 {
			c.errorf(k.node, diag.AbstractUse, "`%s` is abstract: it does not implement `%s`", class.Name, strings.Join(made.abstract, "`, `"))
		}
	}
	outerBuilds := k.builds
	k.builds = true
	result := c.runConstructor(made, class, k)
	k.builds = outerBuilds
	if built, ok := result.(*types.Instance); ok {
		if built.Class.Known == "builtins.tuple" && len(built.Args) == 1 {
			if _, shaped := object.Of.(*types.Tuple); shaped {
				return object.Of
			}
			return types.TupleOf(built.Args[0])
		}
		if k.expected == open && object.Bare && class.Known != "" && invariantClasses[class.Name] {
			return c.opened(k.node, built)
		}
	}
	return result
}

func (c *Checker) runConstructor(made *constructor, class *types.Class, k *call) types.Type {
	isOwn := func(t types.Type) bool {
		instance := c.nominal(c.bounded(t))
		return instance != nil && instance.Class.DerivesFrom(class)
	}
	failures := c.failures
	if made.meta != nil {
		c.evaluateArguments(k)
		if result := c.callEach(made.meta, k); !isOwn(result) && result != types.Unknown && result != types.Pending || c.failures > failures {
			return result
		}
	}
	if made.create == nil {
		return c.callEach(made.init, k)
	}
	result := c.callEach(made.create, k)
	if made.init == nil || !isOwn(result) || c.failures > failures {
		return result
	}
	if built, ok := result.(*types.Instance); ok && len(built.Args) > 0 && built.Class == class && !hasCell(built) && !types.Contains(built, types.IsGradual) {
		c.callEach(c.constructorOf(class, built).init, k)
		return result
	}
	if initialized := c.callEach(made.init, k); len(class.Params()) > 0 && sameClass(initialized, result) {
		return initialized
	}
	return result
}

// opened lets a new container be given elements of other types later.
func (c *Checker) opened(at syntax.Node, container *types.Instance) types.Type {
	if !c.infers() || at == nil {
		return container
	}
	args := slices.Clone(container.Args)
	for i, arg := range args {
		if !isCell(arg) && !types.IsGradual(arg) {
			args[i] = c.elementCell(at, i, arg)
		}
	}
	return container.Class.Of(args...)
}

// constructorAsCallable returns the signatures that a class has when it is passed as a function.
func (c *Checker) constructorAsCallable(object *types.ClassObject) types.Type {
	instance := c.nominal(c.bounded(object.Of))
	if instance == nil || instance.Class.Is(types.TypedDict|types.Enum) || instance.Class.Known == "builtins.type" {
		return &types.Callable{Rest: types.Any, Result: c.instanceOf(object)}
	}
	class := instance.Class
	if object.Bare {
		instance = nil
	}
	made := c.constructorOf(class, instance)
	makesOther := func(t types.Type) bool {
		return slices.ContainsFunc(types.Signatures(t), func(signature *types.Callable) bool {
			result := c.nominal(c.bounded(signature.Result))
			return signature.Result != types.Unknown && signature.Result != types.Pending && (result == nil || !result.Class.DerivesFrom(class))
		})
	}
	chosen := made.init
	switch {
	case makesOther(made.meta):
		chosen = made.meta
	case made.init == nil || makesOther(made.create):
		chosen = made.create
	}
	return mapSignatures(chosen, func(signature *types.Callable) *types.Callable {
		plain := *signature
		if _, generic := object.Of.(*types.TypeVar); generic {
			plain.Result = object.Of
		}
		if built, ok := plain.Result.(*types.Instance); ok && built.Class.Known == "builtins.tuple" && len(built.Args) == 1 {
			plain.Result = types.TupleOf(built.Args[0])
		}
		plain.Def = nil
		return &plain
	})
}
