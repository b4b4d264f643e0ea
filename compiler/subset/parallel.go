package subset

import (
	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

func (j *judge) isParallelRange(e syntax.Expr) bool {
	call, isCall := e.(*syntax.Call)
	if !isCall {
		return false
	}
	attribute, ok := call.Func.(*syntax.Attribute)
	return ok && attribute.Attr.Text == "range" && j.known(attribute.Value) == "ppy.parallel"
}

// parallelLoop reports what plainly ties the iterations of a loop over ppy.parallel.range together.
func (j *judge) parallelLoop(loop *syntax.For) {
	const help = "loop over `range` instead"
	assigned, accumulated := map[*scope.Symbol]bool{}, map[*scope.Symbol]bool{}
	var readEarly []*syntax.Name
	var visit func(root syntax.Node, isInner bool)
	visitAll := func(list []syntax.Stmt, isInner bool) {
		for _, statement := range list {
			visit(statement, isInner)
		}
	}
	visit = func(root syntax.Node, isInner bool) {
		syntax.Inspect(root, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.FunctionDef, *syntax.ClassDef, *syntax.Lambda, *syntax.Comprehension:
				return false
			case *syntax.For:
				visit(node.Iter, isInner)
				visit(node.Target, isInner)
				visitAll(node.Body, true)
				visitAll(node.Else, isInner)
				return false
			case *syntax.While:
				visit(node.Test, isInner)
				visitAll(node.Body, true)
				visitAll(node.Else, isInner)
				return false
			case *syntax.Assign:
				visit(node.Value, isInner) // before its targets
			case *syntax.AugAssign:
				if name, ok := node.Target.(*syntax.Name); ok {
					symbol := j.Scopes.SymbolOf(name)
					if accumulated[symbol] = true; node.Op > syntax.Mult && !assigned[symbol] {
						readEarly = append(readEarly, name)
					}
					visit(node.Value, isInner)
					return false
				}
			case *syntax.Name:
				if symbol := j.Scopes.SymbolOf(node); node.Ctx == syntax.Store {
					assigned[symbol] = true
				} else if !assigned[symbol] {
					readEarly = append(readEarly, node)
				}
			case *syntax.Break:
				if !isInner {
					j.report(node, diag.ParallelMisuse, help, "`break` would end the other iterations of a parallel loop")
				}
			case *syntax.Return:
				j.report(node, diag.ParallelMisuse, help, "`return` would end the other iterations of a parallel loop")
			}
			return true
		})
	}
	visit(loop.Target, false)
	visitAll(loop.Body, false)
	for _, name := range readEarly {
		if symbol := j.Scopes.SymbolOf(name); assigned[symbol] || accumulated[symbol] {
			j.report(name, diag.ParallelMisuse, help, "`%s` carries a value from one iteration of a parallel loop to the next", name.Text)
			assigned[symbol], accumulated[symbol] = false, false
		}
	}
}
