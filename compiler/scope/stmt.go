package scope

import "rules_ppy/compiler/syntax"

// maxBlocks is how many loops, "with" items and parts of "try" statements CPython lets nest in
// one function. A generator or a coroutine takes one of them for itself.
const maxBlocks = 21

func (a *analyzer) statements(body []syntax.Stmt) {
	for _, stmt := range body {
		a.statement(stmt)
	}
}

func (a *analyzer) statement(stmt syntax.Stmt) {
	switch s := stmt.(type) {
	case *syntax.ExprStmt:
		a.expr(s.Value)
	case *syntax.Assign:
		for _, target := range s.Targets {
			a.target(target, s)
		}
		a.expr(s.Value)
	case *syntax.AugAssign:
		a.target(s.Target, s)
		a.expr(s.Value)
	case *syntax.AnnAssign:
		a.annotatedAssignment(s)
	case *syntax.Delete:
		for _, target := range s.Targets {
			a.target(target, s)
		}
	case *syntax.If:
		a.expr(s.Test)
		a.statements(s.Body)
		a.statements(s.Else)
	case *syntax.While:
		a.expr(s.Test)
		a.loop(s, s.Body, s.Else)
	case *syntax.For:
		a.asyncStatement(s, s.Async, "async for")
		a.target(s.Target, s)
		a.expr(s.Iter)
		a.loop(s, s.Body, s.Else)
	case *syntax.With:
		a.asyncStatement(s, s.Async, "async with")
		for _, item := range s.Items {
			a.expr(item.Context)
			a.target(item.Target, s)
		}
		a.nested(s, len(s.Items), s.Body)
	case *syntax.Try:
		a.try(s)
	case *syntax.Match:
		a.match(s)
	case *syntax.Return:
		a.returnStatement(s)
	case *syntax.Break:
		a.checkJump(s, "break")
	case *syntax.Continue:
		a.checkJump(s, "continue")
	case *syntax.Raise:
		a.expr(s.Exc)
		a.expr(s.Cause)
	case *syntax.Assert:
		a.expr(s.Test)
		a.expr(s.Msg)
	case *syntax.Import:
		a.imports(s, s.Names)
	case *syntax.ImportFrom:
		if isFutureImport(s) {
			a.checkFutureImport(s)
		}
		a.imports(s, s.Names)
	case *syntax.Global:
		a.declare(s)
	case *syntax.FunctionDef:
		a.function(s)
	case *syntax.ClassDef:
		a.class(s)
	case *syntax.TypeAlias:
		a.bind(s.Name, s)
		outer := a.typeParams(s, s.TypeParams)
		a.unevaluatedExpr(s.Value, "a type alias")
		a.context = outer
	}
}

func (a *analyzer) annotatedAssignment(s *syntax.AnnAssign) {
	if name, isName := s.Target.(*syntax.Name); isName && !s.Simple && s.Value == nil {
		// "(x): T" neither binds x nor reads it.
		a.mentions = append(a.mentions, mention{name: name, scope: a.scope})
	} else {
		a.target(s.Target, s)
	}
	if subscript, ok := s.Target.(*syntax.Subscript); ok && s.Value == nil {
		a.checkUnstarred(subscript.Index)
	}
	a.annotation(s.Annotation)
	a.expr(s.Value)
}

// checkUnstarred checks the index in "a[index]: T", whose parts CPython evaluates one by one.
func (a *analyzer) checkUnstarred(index syntax.Expr) {
	switch e := index.(type) {
	case *syntax.Starred:
		a.report(e, misplacedStar)
	case *syntax.Tuple:
		for _, element := range e.Elts {
			a.checkUnstarred(element)
		}
	}
}

// nested visits a body that CPython's compiler keeps the given number of blocks open for.
func (a *analyzer) nested(stmt syntax.Node, blocks int, body []syntax.Stmt) {
	if len(body) > 0 {
		a.openBlocks(stmt, blocks)
		a.statements(body)
		a.blocks -= blocks
	}
}

const tooManyBlocks = "too many statically nested blocks"

func (a *analyzer) openBlocks(node syntax.Node, count int) {
	before := a.blocks
	a.blocks += count
	switch {
	case a.blocks == maxBlocks && before < maxBlocks:
		a.lastBlocks[a.scope] = node
	case a.blocks > maxBlocks && before <= maxBlocks:
		a.report(node, tooManyBlocks)
		delete(a.lastBlocks, a.scope)
	}
}

func (a *analyzer) loop(stmt syntax.Stmt, body, otherwise []syntax.Stmt) {
	outer := a.context
	a.inLoop, a.loopOutside = true, false
	a.nested(stmt, 1, body)
	a.context = outer
	a.statements(otherwise)
}

func (a *analyzer) try(s *syntax.Try) {
	finally := min(len(s.Finally), 1)
	a.nested(s, finally+min(len(s.Handlers), 1), s.Body)
	outer := a.context
	for i, handler := range s.Handlers {
		if handler.Type == nil && i < len(s.Handlers)-1 {
			a.report(handler, "default 'except:' must be last")
		}
		a.expr(handler.Type)
		a.bind(handler.Name, handler)
		if s.Star {
			a.inStarClause, a.loopOutside = true, true
		}
		a.nested(handler, finally+2, handler.Body)
	}
	a.context = outer
	a.nested(s, finally, s.Else)
	a.nested(s, finally, s.Finally)
}

const leavesStarClause = "'break', 'continue' and 'return' cannot appear in an except* block"

func (a *analyzer) checkJump(stmt syntax.Stmt, keyword string) {
	if a.loopOutside {
		a.report(stmt, leavesStarClause)
	} else if !a.inLoop {
		a.report(stmt, "'%s' outside loop", keyword)
	}
}

func (a *analyzer) returnStatement(s *syntax.Return) {
	switch {
	case a.scope.Kind != Function:
		a.report(s, "'return' outside function")
	case a.inStarClause:
		a.report(s, leavesStarClause)
	case s.Value != nil && isAsync(a.scope):
		a.asyncReturns = append(a.asyncReturns, s)
	}
	a.expr(s.Value)
}

func isAsync(s *Scope) bool {
	def, isDef := s.Node.(*syntax.FunctionDef)
	return isDef && def.Async && s.Kind == Function
}

func (a *analyzer) asyncStatement(stmt syntax.Stmt, async bool, keywords string) {
	if !async {
		return
	}
	a.scope.Awaits = true
	if !isAsync(a.scope) {
		a.report(stmt, "'%s' outside async function", keywords)
	}
}
