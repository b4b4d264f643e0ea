package subset

import (
	"slices"
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// body is a function whose promises are being verified.
type body struct {
	*judge
	scope *scope.Scope
	// sources holds, for each variable, the parameters and outer variables that it may be a part of.
	sources map[*scope.Symbol][]*scope.Symbol
	owned   map[*scope.Symbol]types.Ownership
}

// directives verifies @ppy.pure and the ownership of parameters.
func (j *judge) directives(def *syntax.FunctionDef) {
	signature, ok := j.TypeOf(def.Name).(*types.Callable)
	if !ok {
		return
	}
	owned := map[*scope.Symbol]types.Ownership{}
	for _, param := range signature.Params {
		if symbol := j.Scopes.ScopeOf(def).Lookup(param.Name); symbol != nil && param.Ownership != types.Owned {
			owned[symbol] = param.Ownership
		}
	}
	if len(owned) == 0 && !signature.Def.Has(types.Pure) {
		return
	}
	b := j.bodyOf(def)
	b.owned = owned
	b.inspect(def, b.borrowing)
	if signature.Def.Has(types.Pure) {
		b.inspect(def, func(node syntax.Node) {
			if code, what := b.effect(node, map[*syntax.FunctionDef]bool{def: true}); code != "" {
				j.report(node, code, "", "`%s` is marked pure, and %s", def.Name.Text, what)
			}
		})
	}
}

func (j *judge) bodyOf(def *syntax.FunctionDef) *body {
	b := &body{judge: j, scope: j.Scopes.ScopeOf(def), sources: map[*scope.Symbol][]*scope.Symbol{}}
	for _, param := range def.Params {
		symbol := j.Scopes.SymbolOf(param.Name)
		b.sources[symbol] = []*scope.Symbol{symbol}
	}
	for range 2 { // a loop may carry an alias back to an earlier statement
		b.inspect(def, func(node syntax.Node) {
			switch s := node.(type) {
			case *syntax.Assign:
				b.alias(s.Targets[0], s.Value)
			case *syntax.AnnAssign:
				b.alias(s.Target, s.Value)
			case *syntax.For:
				b.alias(s.Target, s.Iter)
			}
		})
	}
	return b
}

func (b *body) inspect(def *syntax.FunctionDef, visit func(syntax.Node)) {
	for _, statement := range def.Body {
		syntax.Inspect(statement, func(node syntax.Node) bool {
			visit(node)
			return true
		})
	}
}

func (b *body) alias(target, value syntax.Expr) {
	elements, _ := binding.Elements(target)
	for _, element := range elements {
		b.alias(element, value)
	}
	if name, ok := target.(*syntax.Name); ok && value != nil && !isImmutable(b.TypeOf(name)) {
		symbol := b.Scopes.SymbolOf(name)
		for _, source := range b.roots(value) {
			if !slices.Contains(b.sources[symbol], source) {
				b.sources[symbol] = append(b.sources[symbol], source)
			}
		}
	}
}

func isImmutable(t types.Type) bool {
	return t != nil && !slices.ContainsFunc(types.Members(types.Widen(t)), func(member types.Type) bool {
		instance, ok := member.(*types.Instance)
		return member != types.None && (!ok || !immutableClasses[instance.Class.Known])
	})
}

var immutableClasses = setOf("builtins.int builtins.float builtins.complex builtins.bool builtins.str builtins.bytes")

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

func (b *body) isOwn(symbol *scope.Symbol) bool {
	for s := symbol.Scope; s != nil; s = s.Parent {
		if s == b.scope {
			return true
		}
	}
	return false
}

// roots returns the parameters and outer variables of which an expression's value may be a part.
func (b *body) roots(e syntax.Expr) []*scope.Symbol {
	switch e := e.(type) {
	case *syntax.Name:
		symbol := b.Scopes.SymbolOf(e)
		if symbol != nil && !b.isOwn(symbol) {
			return []*scope.Symbol{symbol}
		}
		return b.sources[symbol]
	case *syntax.Attribute:
		return b.roots(e.Value)
	case *syntax.Subscript:
		if _, copies := e.Index.(*syntax.Slice); !copies {
			return b.roots(e.Value)
		}
	case *syntax.IfExp:
		return slices.Concat(b.roots(e.Body), b.roots(e.Else))
	case *syntax.BoolOp:
		return slices.Concat(b.roots(e.Values[0]), b.roots(e.Values[len(e.Values)-1]))
	}
	return nil
}

var (
	changingMethods = setOf(`append appendleft extend extendleft insert pop popleft popitem remove clear sort reverse rotate add
		discard update setdefault subtract move_to_end difference_update intersection_update symmetric_difference_update`)
	changingFunctions = setOf(`heapq.heappush heapq.heappop heapq.heapify heapq.heapreplace heapq.heappushpop bisect.insort
		bisect.insort_left bisect.insort_right builtins.setattr builtins.delattr builtins.next random.shuffle`)
	// pureModules holds the modules whose functions change at most their arguments.
	pureModules = setOf(`builtins math cmath operator itertools functools heapq bisect collections string re fractions decimal
		statistics typing dataclasses copy enum textwrap json struct array ppy`)
	inputOutput = setOf(`builtins.print builtins.input builtins.open builtins.breakpoint builtins.exit ppy.read_ints ppy.read_token
		json.dump json.load`)
	effectModules = setOf("os sys io time random subprocess shutil logging pathlib tempfile threading")
)

// written returns the object that a node changes in place, or nil.
func (b *body) written(node syntax.Node) syntax.Expr {
	switch e := node.(type) {
	case *syntax.Attribute:
		if e.Ctx != syntax.Load {
			return e.Value
		}
	case *syntax.Subscript:
		if e.Ctx != syntax.Load {
			return e.Value
		}
	case *syntax.AugAssign:
		if name, ok := e.Target.(*syntax.Name); ok && !isImmutable(b.TypeOf(name)) {
			if _, isTuple := b.TypeOf(name).(*types.Tuple); !isTuple {
				return name
			}
		}
	case *syntax.Call:
		known := b.known(e.Func)
		if changingFunctions[known] && len(e.Args) > 0 {
			return e.Args[0]
		}
		if method, ok := e.Func.(*syntax.Attribute); ok && known != "" && changingMethods[method.Attr.Text] && !types.DefOf(b.TypeOf(method)).IsLibraryFunction() {
			return method.Value
		}
	}
	return nil
}

// effect returns how a node breaks a promise of purity, if it does.
func (b *body) effect(node syntax.Node, visiting map[*syntax.FunctionDef]bool) (diag.Code, string) {
	if roots := b.roots(b.written(node)); len(roots) > 0 {
		return diag.ImpureFunction, "changes `" + roots[0].Name + "`"
	}
	switch e := node.(type) {
	case *syntax.Name:
		if symbol := b.Scopes.SymbolOf(e); e.Ctx != syntax.Load && symbol != nil && !b.isOwn(symbol) {
			return diag.ImpureFunction, "assigns `" + e.Text + "`, which is not its own"
		}
	case *syntax.Call:
		return b.effectOfCall(e, visiting)
	}
	return "", ""
}

func (b *body) effectOfCall(call *syntax.Call, visiting map[*syntax.FunctionDef]bool) (diag.Code, string) {
	callee, known := b.TypeOf(call.Func), b.known(call.Func)
	name := "`" + b.File.Text[call.Func.Range().Start:call.Func.Range().End] + "`"
	module, _, _ := strings.Cut(known, ".")
	def := types.DefOf(callee)
	if class := types.ClassOf(callee); class != nil && known == "" {
		init := class.Lookup("__init__")
		if init == nil || init.Is(types.Synthesized) || init.Owner.Known != "" {
			return "", ""
		}
		def = types.DefOf(init.Type())
	}
	switch {
	case inputOutput[known] || effectModules[module] || strings.HasSuffix(known, ".write"):
		return diag.ImpureFunction, "calls " + name + ", which has an effect"
	case callee == nil || callee == types.Unknown || pureModules[module] || def.Has(types.Pure):
		return "", ""
	}
	source := b.DefOf(def)
	if source == nil {
		return diag.UnknownEffect, "calls " + name + ", whose effects are not known"
	}
	if visiting[source] {
		return "", ""
	}
	visiting[source] = true
	inner := b.bodyOf(source)
	if source.Name.Text == "__init__" && len(source.Params) > 0 {
		delete(inner.sources, b.Scopes.SymbolOf(source.Params[0].Name)) // the object is new
	}
	var code diag.Code
	var what string
	inner.inspect(source, func(node syntax.Node) {
		if code == "" {
			code, what = inner.effect(node, visiting)
		}
	})
	return code, "calls " + name + ", which " + what
}

// borrowed returns the borrowed parameter that a value, or an element of a display, may be a part of.
func (b *body) borrowed(e syntax.Expr) *scope.Symbol {
	elements, _ := binding.Elements(e)
	for _, element := range elements {
		if found := b.borrowed(element); found != nil {
			return found
		}
	}
	if e == nil || isImmutable(b.TypeOf(e)) {
		return nil
	}
	for _, root := range b.roots(e) {
		if _, isBorrowed := b.owned[root]; isBorrowed {
			return root
		}
	}
	return nil
}

func (b *body) borrowing(node syntax.Node) {
	changed := b.written(node)
	for _, root := range b.roots(changed) {
		if b.owned[root] == types.Borrowed {
			b.report(node, diag.BorrowWritten, "declare it as `ppy.Mut[...]`", "`%s` is borrowed for reading, and is written to", root.Name)
		}
	}
	stored := func(value syntax.Expr) {
		if found := b.borrowed(value); found != nil {
			b.report(value, diag.BorrowStored, "store a copy, or declare it as `ppy.Owned[...]`", "`%s` is borrowed, and is kept beyond the call", found.Name)
		}
	}
	switch s := node.(type) {
	case *syntax.Return:
		if found := b.borrowed(s.Value); found != nil {
			b.report(s.Value, diag.BorrowReturned, "return a copy, or declare it as `ppy.Owned[...]`", "`%s` is borrowed, and is returned", found.Name)
		}
	case *syntax.Assign:
		name, isName := s.Targets[0].(*syntax.Name)
		if isName && !b.isOwn(b.Scopes.SymbolOf(name)) || b.outlives(b.written(s.Targets[0]), s.Value) {
			stored(s.Value)
		}
	case *syntax.Call:
		for _, arg := range s.Args {
			if arg != changed && b.outlives(changed, arg) {
				stored(arg)
			}
		}
		b.passes(s)
	}
}

// outlives reports whether a place is part of something that the caller sees, other than value's own source.
func (b *body) outlives(place, value syntax.Expr) bool {
	return slices.ContainsFunc(b.roots(place), func(root *scope.Symbol) bool { return root != b.borrowed(value) })
}

// passes reports a read-only borrow that is passed to a parameter that may be written to.
func (b *body) passes(call *syntax.Call) {
	signature, ok := b.TypeOf(call.Func).(*types.Callable)
	for i := 0; ok && i < min(len(call.Args), len(signature.Params)); i++ {
		if found := b.borrowed(call.Args[i]); found != nil && b.owned[found] == types.Borrowed && signature.Params[i].Ownership == types.Mutable {
			b.report(call.Args[i], diag.BorrowWritten, "declare it as `ppy.Mut[...]`", "`%s` is borrowed for reading, and is passed on for writing", found.Name)
		}
	}
}
