package lower

import (
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/syntax"
)

const (
	coverageModule = "_coverage"
	countsGlobal   = "<counts>"
)

// lineCounters gives each line one counter, which belongs to its first statement. That statement
// may be lowered several times, as in a finally block.
type lineCounters struct {
	countedLines []*ir.Constant
	counterOf    map[int]lineCounter
}

type lineCounter struct {
	index     int64
	statement syntax.Stmt
}

// countStatement notes a run of the statement at the current line, if coverage is asked for.
func (b *builder) countStatement(s syntax.Stmt) {
	if b.Covered == nil || doesNothing(s) {
		return
	}
	counter, known := b.counterOf[b.line]
	if !known {
		if b.counterOf == nil {
			b.counterOf = map[int]lineCounter{}
			b.module.Globals = append(b.module.Globals, ir.Global{Name: countsGlobal, Fixed: true})
		}
		counter = lineCounter{int64(len(b.countedLines)), s}
		b.counterOf[b.line], b.countedLines = counter, append(b.countedLines, ir.Int(int64(b.line)))
		b.Covered(b.line)
	}
	if counter.statement == s {
		counts := b.EmitNamed(ir.GetGlobal, ir.Qualify(b.Name, countsGlobal), b.Str(countsGlobal))
		counts.Int = 1
		b.callWith(b.attribute(b.moduleValue(coverageModule), "count"), counts, b.Const(ir.Int(counter.index)))
	}
}

// doesNothing reports whether a statement is a declaration, a docstring or the `...` of a stub.
func doesNothing(s syntax.Stmt) bool {
	if expression, ok := s.(*syntax.ExprStmt); ok {
		return literal(expression.Value) != nil
	}
	_, declares := s.(*syntax.Global)
	return declares
}

// startCounting makes the counters. It is lowered last, and runs first.
func (b *builder) startCounting() {
	if len(b.countedLines) > 0 {
		start := b.attribute(b.importModule(coverageModule), "start")
		b.storeGlobal(countsGlobal, b.callWith(start, b.Str(b.File.Path), b.Const(ir.Tuple(b.countedLines...))))
	}
}
