package check

import (
	"slices"

	"rules_ppy/compiler/types"
)

// relation is the state of comparing types. A comparison may solve variables and write to
// cells, and both are undone if it fails.
type relation struct {
	writes      []cellWrite
	changes     []varChange
	assumed     [][2]types.Type // the comparisons in progress that may recur
	ignoreNames bool            // parameters are compared by position alone
	conforming  map[[2]types.Type]bool
}

type cellWrite struct {
	cell  *types.Cell
	value types.Type
}

type varChange struct {
	variable     *types.Var
	lower, upper types.Type
}

type undoMark struct{ writes, changes int }

func (r *relation) mark() undoMark { return undoMark{len(r.writes), len(r.changes)} }

func (r *relation) undo(to undoMark) {
	for _, change := range slices.Backward(r.changes[to.changes:]) {
		change.variable.Lower, change.variable.Upper = change.lower, change.upper
	}
	r.writes, r.changes = r.writes[:to.writes], r.changes[:to.changes]
}

// fits reports whether a value of type got can be used as want.
func (c *Checker) fits(got, want types.Type) bool {
	mark := c.mark()
	if c.assignable(got, want) {
		return true
	}
	c.undo(mark)
	return false
}

// wouldFit is fits without any effect.
func (c *Checker) wouldFit(got, want types.Type) bool {
	defer c.undo(c.mark())
	return c.assignable(got, want)
}

func (c *Checker) equivalent(a, b types.Type) bool { return c.assignable(a, b) && c.assignable(b, a) }

// maxAssumptions bounds the comparison of types that expand for ever.
const maxAssumptions = 24

// assuming runs a comparison that may come back to itself, and takes it as true if it does.
func (c *Checker) assuming(got, want types.Type, compare func() bool) bool {
	similar := 0
	for _, pair := range c.assumed {
		if types.Equal(pair[0], got) && types.Equal(pair[1], want) {
			return true
		}
		if sameClass(pair[0], got) && sameClass(pair[1], want) {
			similar++
		}
	}
	if similar >= 3 || len(c.assumed) >= maxAssumptions {
		return true
	}
	c.assumed = append(c.assumed, [2]types.Type{got, want})
	result := compare()
	c.assumed = c.assumed[:len(c.assumed)-1]
	return result
}

func sameClass(a, b types.Type) bool {
	x, ok := a.(*types.Instance)
	y, alsoOK := b.(*types.Instance)
	return ok && alsoOK && x.Class == y.Class
}

// assignable is fits, but leaves undoing to the caller.
func (c *Checker) assignable(got, want types.Type) bool {
	if got == want {
		return true
	}
	if got == types.Never {
		if variable, ok := want.(*types.Var); ok && variable.Lower == nil && variable.Upper == nil && !c.infers() {
			c.setBounds(variable, got, nil)
		}
		return true
	}
	switch want := want.(type) {
	case *types.Var:
		return c.raiseLower(want, got)
	case *types.Gradual:
		c.spreadGradual(want, got)
		return true
	case *types.Cell:
		if _, isVar := got.(*types.Var); !isVar {
			return c.store(want, got)
		}
	case *types.Argument, *types.Operation:
		return true
	}
	switch got := got.(type) {
	case *types.Gradual:
		c.spreadGradual(got, want)
		return true
	case *types.Var:
		return types.HasMember(want, got) || c.dropUpper(got, want)
	case *types.Cell:
		return types.HasMember(want, got) || c.assuming(got, want, func() bool { return c.assignable(c.content(got), want) })
	case *types.Union:
		return c.unionFits(got, want)
	case *types.AliasRef:
		return c.assuming(got, want, func() bool { return c.assignable(types.Expand(got), want) })
	case *types.Argument, *types.Operation:
		return true
	}
	switch want := want.(type) {
	case *types.Union:
		return c.fitsUnion(got, want)
	case *types.AliasRef:
		return c.assuming(got, want, func() bool { return c.assignable(got, types.Expand(want)) })
	}
	if variable, ok := got.(*types.TypeVar); ok {
		if other, ok := want.(*types.TypeVar); ok && variable.IsSelf && other.IsSelf {
			return true
		}
		if variable.Narrows != nil && c.fits(variable.Narrows, want) {
			return true
		}
		return c.assignable(c.upperBound(variable), want)
	}
	return c.fitsSingle(got, want)
}

// upperBound returns the widest type that a type variable can stand for.
func (c *Checker) upperBound(variable *types.TypeVar) types.Type {
	limits := variable.Limits()
	switch {
	case limits.Bound != nil:
		return limits.Bound
	case limits.Constraints != nil:
		return types.Join(limits.Constraints...)
	}
	return c.builtin(objectClass)
}

// store notes that a value goes into a cell. Text is refused among numbers, and numbers among text.
func (c *Checker) store(cell *types.Cell, value types.Type) bool {
	if cell.Content != nil && (cell.Frozen && cell.Content != types.None || cell.Seeded && c.clashes(cell.Content, value)) {
		return c.assuming(value, cell, func() bool { return c.assignable(value, cell.Content) })
	}
	c.writes = append(c.writes, cellWrite{cell, value})
	return true
}

func (c *Checker) clashes(a, b types.Type) bool {
	_, aIsNumber := c.numberRank(a)
	_, bIsNumber := c.numberRank(b)
	return aIsNumber && c.isText(b) || bIsNumber && c.isText(a)
}

func (c *Checker) isText(t types.Type) bool {
	if literal, ok := t.(*types.Literal); ok {
		return literal.Kind == types.StrLiteral
	}
	return t == types.LiteralString || isKnown(t, "builtins.str")
}

// numberRank places bool, int, float and complex in the order in which each stands in for the next.
func (c *Checker) numberRank(t types.Type) (rank int, isNumber bool) {
	switch t := t.(type) {
	case *types.Literal:
		rank = classRank(t.Class)
	case *types.Instance:
		rank = classRank(t.Class)
	}
	return rank, rank > 0
}

const (
	boolRank = iota + 1
	intRank
	floatRank
	complexRank
)

func classRank(class *types.Class) int {
	switch class.Known {
	case "builtins.bool":
		return boolRank
	case "builtins.int":
		return intRank
	case "builtins.float":
		return floatRank
	case "builtins.complex":
		return complexRank
	}
	return 0
}

func (c *Checker) unionFits(got *types.Union, want types.Type) bool {
	if types.Equal(got, want) {
		return true
	}
	some := false
	for _, member := range got.Members {
		if got.Loose {
			some = c.fits(member, want) || some
		} else if !c.assignable(member, want) {
			return false
		}
	}
	return some || !got.Loose
}

func (c *Checker) fitsUnion(got types.Type, want *types.Union) bool {
	if slices.ContainsFunc(want.Members, func(member types.Type) bool { return types.Equal(got, member) }) {
		return true
	}
	// A bare variable would take anything, so it comes last.
	for _, takesAll := range [...]bool{false, true} {
		for _, member := range want.Members {
			_, isVar := member.(*types.Var)
			_, isCell := member.(*types.Cell)
			if (isVar || isCell) == takesAll && c.fits(got, member) {
				return true
			}
		}
	}
	if variable, ok := got.(*types.TypeVar); ok {
		return c.assignable(c.upperBound(variable), want)
	}
	if cases := c.expandCases(got); len(cases) > 1 {
		return !slices.ContainsFunc(cases, func(one types.Type) bool { return !c.assignable(one, want) })
	}
	return false
}

// fitsSingle compares two types of which neither is a union or a variable.
func (c *Checker) fitsSingle(got, want types.Type) bool {
	switch want := want.(type) {
	case *types.Instance:
		return c.fitsInstance(got, want)
	case *types.Literal:
		if want.Implicit {
			return c.fitsInstance(got, want.Class.Of())
		}
		if instance, ok := got.(*types.Instance); ok && instance.Class == want.Class && want.Kind == types.EnumLiteral {
			return types.EqualAll(c.expandCases(got), []types.Type{want})
		}
	case *types.Tuple:
		if tuple := c.asTuple(got); tuple != nil {
			return c.tupleFits(tuple, want)
		}
		return c.hasUnknownBase(got)
	case *types.Callable:
		return c.fitsCallable(got, want)
	case *types.Overloaded:
		return !slices.ContainsFunc(want.Items, func(item *types.Callable) bool { return !c.fitsCallable(got, item) })
	case *types.ClassObject:
		return c.fitsClassObject(got, want)
	case *types.Guard:
		if guard, ok := got.(*types.Guard); ok && guard.BothWays == want.BothWays {
			return c.assignable(guard.Of, want.Of) && (!want.BothWays || c.assignable(want.Of, guard.Of))
		}
	case *types.TypeForm:
		denoted := c.denotedBy(got)
		return denoted != nil && c.assignable(denoted, want.Of)
	case *types.Property:
		_, isProperty := got.(*types.Property)
		return isProperty
	case *types.Atom:
		if literal, ok := got.(*types.Literal); ok && want == types.LiteralString {
			return literal.Kind == types.StrLiteral
		}
		return want == types.None && isKnown(got, "types.NoneType")
	}
	return types.Equal(got, want)
}

// denotedBy returns the type that a value stands for as a type expression, or nil.
func (c *Checker) denotedBy(value types.Type) types.Type {
	switch value := value.(type) {
	case *types.TypeForm:
		return value.Of
	case *types.ClassObject:
		return c.instanceOf(value)
	case *types.Form:
		if value.Alias != nil {
			return c.aliasType(value.Alias, nil)
		} else if value.Special == "typing.Any" {
			return types.Any
		}
		return value.Denotes
	case *types.Instance:
		if value.Class.Known == "builtins.type" {
			return types.Any
		}
	}
	if value == types.None {
		return value
	}
	return nil
}

func (c *Checker) fitsClassObject(got types.Type, want *types.ClassObject) bool {
	if form, ok := got.(*types.Form); ok && uncallableForms[form.Special] && form.Special != "typing.Any" {
		return false
	}
	switch got := c.asValue(got).(type) {
	case *types.ClassObject:
		if class := types.ClassOf(got); class != nil && got.Exact && class.Is(types.Protocol) && c.isProtocol(want.Of) && !want.Exact {
			return false // what is asked for is a class that can be instantiated
		}
		return c.assignable(c.instanceOf(got), c.instanceOf(want))
	case *types.Instance:
		if got.Class.DerivesFrom(c.class(typeClass)) {
			c.spreadGradual(types.Any, want.Of)
			return true
		}
		return got.Class.Is(types.UnknownBase)
	case *types.Gradual:
		return true
	}
	return false
}

func (c *Checker) hasUnknownBase(t types.Type) bool {
	instance, ok := t.(*types.Instance)
	return ok && instance.Class.Is(types.UnknownBase)
}

func (c *Checker) fitsInstance(got types.Type, want *types.Instance) bool {
	if want.Class.Known == "builtins.object" || got == types.None && want.Class.Known == "types.NoneType" {
		return true
	}
	if want.Class.Is(types.TypedDict) {
		return c.fitsTypedDict(got, want)
	}
	if object, ok := got.(*types.ClassObject); ok && object.Exact && c.config.TypesOnly {
		if want.Class.Known == "types.GenericAlias" || want.Class.Known == "builtins.type" && c.nominal(object.Of).Class.Is(types.NewType) {
			return !object.Bare
		}
	}
	if instance := c.nominal(got); instance != nil {
		if base := c.upcast(instance, want.Class); base != nil {
			if instance.Class.Is(types.TypedDict) {
				return c.typedDictFitsMapping(instance, want)
			}
			return c.argumentsFit(base, want)
		}
		if rank := classRank(want.Class); rank >= floatRank {
			if instance.Class.DerivesFrom(c.class(intClass)) || rank == complexRank && instance.Class.DerivesFrom(c.class(floatClass)) {
				return true
			}
		}
		if c.passesFor(instance, want.Class) || c.mayBeStream(instance, want.Class) {
			return true
		}
		if instance.Class.Is(types.TypedDict) && !want.Class.Is(types.Protocol) {
			return c.typedDictFitsMapping(instance, want)
		}
		if instance.Class.Is(types.UnknownBase) && !want.Class.Is(types.FinalClass) {
			c.spreadGradual(types.Unknown, want)
			return true
		}
	}
	if _, isModule := got.(*types.Module); isModule && want.Class == c.libraryClass("types", "ModuleType") ||
		types.Signatures(got) != nil && types.DefOf(got) != nil && want.Class == c.libraryClass("types", "FunctionType") {
		return true
	}
	if form, ok := got.(*types.Form); ok && !want.Class.Is(types.Protocol) {
		if value := c.asValue(form); value != got {
			return c.assignable(value, want)
		}
		return want.Class.Module == "typing" || want.Class.Module == "_builtins.generic" || want.Class.Module == "types" || want.Class.Module == "typing_extensions"
	}
	if want.Class.Is(types.Protocol) || c.isStructural(want.Class) {
		return c.conforms(got, want)
	}
	_, standIn := want.Class.Source.(*synthetic)
	return standIn && want.Class.Is(types.UnknownBase)
}

// isStructural reports whether a class is one of the library's that Python matches by its methods.
func (c *Checker) isStructural(class *types.Class) bool {
	return class.Known != "" && structuralClasses[class.Name]
}

var structuralClasses = setOf(`Iterable Iterator Reversible Sized Container Collection Hashable Awaitable AsyncIterable
	AsyncIterator AbstractContextManager AbstractAsyncContextManager Buffer`)

// mayBeStream reports whether an IO[Any], which the library gives where the mode decides, is wanted as text or bytes.
func (c *Checker) mayBeStream(got *types.Instance, want *types.Class) bool {
	return got.Class.Known == "_stream_types.IO" && types.IsGradual(got.Args[0]) && want.Module == got.Class.Module
}

func (c *Checker) argumentsFit(got, want *types.Instance) bool {
	for i := range min(len(got.Args), len(want.Args), len(want.Class.Params())) {
		a, b := got.Args[i], want.Args[i]
		if a == b {
			continue
		}
		variance := c.varianceOf(want.Class, i)
		if want.Class.Params()[i].Kind == types.ParamSpecVar && variance != types.Invariant {
			a, b = b, a // a list of parameters is the wider, the fewer functions have it
		}
		if variance != types.Contravariant && !c.assignable(a, b) || variance != types.Covariant && !c.assignable(b, a) {
			return false
		}
	}
	return true
}
