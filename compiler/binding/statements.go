package binding

import (
	"slices"

	"rules_ppy/compiler/syntax"
)

func (b *binder) function(def *syntax.FunctionDef) {
	for i, param := range def.Params {
		b.define(param.Name, Binding{Kind: Param, Node: param, Index: int32(i)})
	}
	b.enterGlobals(def)
	b.block(def.Body)
	if b.flow.live {
		b.noteGlobals(def, b.effects)
		b.Results = append(b.Results, b.add(Binding{Kind: End, Node: def}))
	}
}

func (b *binder) block(body []syntax.Stmt) {
	for _, statement := range body {
		if !b.flow.live {
			return
		}
		if b.scope == b.module.Scopes.Module {
			b.module.noteAll(statement)
		}
		b.statement(statement)
	}
}

func (b *binder) statement(statement syntax.Stmt) {
	switch s := statement.(type) {
	case *syntax.ExprStmt:
		b.discard(s.Value)
	case *syntax.Assign:
		b.assignment(s)
	case *syntax.AnnAssign:
		b.declaration(s)
	case *syntax.AugAssign:
		b.expr(s.Target)
		b.expr(s.Value)
		b.store(s.Target, b.add(Binding{Kind: Augment, Node: s}))
	case *syntax.Return:
		b.expr(s.Value)
		b.noteGlobals(s, b.effects)
		b.Results = append(b.Results, b.add(Binding{Kind: Statement, Node: s}))
		b.flow.live = false
	case *syntax.Raise:
		b.expr(s.Exc)
		b.expr(s.Cause)
		b.add(Binding{Kind: Statement, Node: s})
		b.flow.live = false
	case *syntax.Delete:
		b.exprs(s.Targets)
		b.add(Binding{Kind: Statement, Node: s})
		b.unbind(s.Targets)
	case *syntax.FunctionDef:
		b.functionDef(s)
	case *syntax.ClassDef:
		b.classDef(s)
	case *syntax.TypeAlias:
		b.define(s.Name, Binding{Kind: TypeAlias, Node: s})
	case *syntax.Import:
		b.imports(s, s.Names)
	case *syntax.ImportFrom:
		b.imports(s, s.Names)
	default:
		b.control(statement)
	}
}

// value binds an expression and returns the step that evaluates it.
func (b *binder) value(e, target syntax.Expr) Key {
	b.expr(e)
	return b.add(Binding{Kind: Value, Node: e, Subject: target})
}

func (b *binder) discard(e syntax.Expr) {
	switch e.(type) {
	case *syntax.StrLit, *syntax.EllipsisLit:
		return
	}
	key := b.value(e, nil)
	b.Bindings[key].Flags |= Discarded
	if await, ok := e.(*syntax.Await); ok {
		e = await.Value
	}
	if _, ok := e.(*syntax.Call); ok {
		b.require(Returns, key)
	}
}

// define adds a binding that gives a variable its value.
func (b *binder) define(name *syntax.Name, binding Binding) Key {
	key := b.add(binding)
	b.module.uses[name.ID] = key
	b.bindName(name, key)
	return key
}

func (b *binder) bindName(name *syntax.Name, key Key) {
	if id := b.track(name); id != noRef {
		b.refs[id].definitions = append(b.refs[id].definitions, key)
		b.rebind(id, key)
	}
}

func (b *binder) assignment(s *syntax.Assign) {
	targets, _ := Elements(s.Targets[0])
	values, isTuple := s.Value.(*syntax.Tuple)
	if len(s.Targets) == 1 && isTuple && len(targets) == len(values.Elts) && len(targets) > 0 &&
		!slices.ContainsFunc(targets, isStarred) && !slices.ContainsFunc(values.Elts, isStarred) {
		keys := make([]Key, len(targets))
		for i, target := range targets {
			keys[i] = b.value(values.Elts[i], target)
		}
		for i, target := range targets {
			b.assign(target, keys[i])
		}
		return
	}
	key := b.value(s.Value, s.Targets[0])
	for _, target := range s.Targets {
		b.assign(target, key)
	}
}

func isStarred(e syntax.Expr) bool {
	_, starred := e.(*syntax.Starred)
	return starred
}

func (b *binder) declaration(s *syntax.AnnAssign) {
	key := b.add(Binding{Kind: Declare, Node: s})
	if name, ok := s.Target.(*syntax.Name); ok {
		if id := b.track(name); id != noRef {
			b.refs[id].definitions = append(b.refs[id].definitions, key)
		}
	}
	if s.Value != nil {
		b.assign(s.Target, b.value(s.Value, s.Target))
	}
}

// assign binds a target to the value at from.
func (b *binder) assign(target syntax.Expr, from Key) {
	if elements, ok := Elements(target); ok {
		unpacked := b.add(Binding{Kind: Unpack, Node: target, From: from})
		for i, element := range elements {
			if starred, ok := element.(*syntax.Starred); ok {
				element = starred.Value
			}
			b.assign(element, b.add(Binding{Kind: Element, From: unpacked, Index: int32(i)}))
		}
		return
	}
	switch target := target.(type) {
	case *syntax.Attribute:
		b.expr(target.Value)
	case *syntax.Subscript:
		b.expr(target.Value)
		b.expr(target.Index)
	}
	b.module.uses[target.NodeID()] = b.store(target, from)
}

func (b *binder) store(target syntax.Expr, from Key) Key {
	key := b.add(Binding{Kind: Assign, Node: target, From: from})
	if name, ok := target.(*syntax.Name); ok {
		b.bindName(name, key)
	} else if id := b.track(target); id != noRef {
		b.rebind(id, key)
	}
	return key
}

func (b *binder) unbind(targets []syntax.Expr) {
	for _, target := range targets {
		if elements, ok := Elements(target); ok {
			b.unbind(elements)
		} else if id := b.track(target); id != noRef {
			key := Declared
			if _, ok := target.(*syntax.Name); ok {
				key = Unbound
			}
			b.rebind(id, key)
		}
	}
}

func (b *binder) functionDef(def *syntax.FunctionDef) {
	b.exprs(def.Decorators)
	for _, param := range def.Params {
		b.expr(param.Default)
	}
	if b.Scope != b.module.Scopes.Module {
		if b.captures == nil {
			b.captures = map[*syntax.FunctionDef]flow{}
		}
		b.captures[def] = b.save()
	}
	b.define(def.Name, Binding{Kind: Function, Node: def, From: b.flow.get(b.track(def.Name))})
}

func (b *binder) classDef(def *syntax.ClassDef) {
	b.exprs(def.Decorators)
	b.exprs(def.Bases)
	for _, keyword := range def.Keywords {
		b.expr(keyword.Value)
	}
	outer := b.scope
	b.enterScope(b.module.Scopes.ScopeOf(def))
	b.block(def.Body)
	b.scope = outer
	b.define(def.Name, Binding{Kind: Class, Node: def})
}

func (b *binder) imports(statement syntax.Stmt, names []*syntax.Alias) {
	for i, alias := range names {
		binding := Binding{Kind: Import, Node: statement, Index: int32(i)}
		if alias.Binds != nil {
			b.define(alias.Binds, binding)
			continue
		}
		b.add(binding)
		if from, ok := statement.(*syntax.ImportFrom); ok && b.Scope == b.module.Scopes.Module {
			b.module.Stars = append(b.module.Stars, from)
		}
	}
}
