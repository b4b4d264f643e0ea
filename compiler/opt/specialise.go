package opt

import (
	"fmt"
	"strings"

	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/ir"
)

// A function whose parameters have vague types gets a copy for callers that know better. The copy
// differs only in its hints, so it is right for any argument.

const (
	maxCopies          = 6
	maxCopiedSize      = 400
	maxCopiedInLibrary = 160
)

// specialiseCalls points the hot calls that were not inlined at copies of their callees.
func (p *Program) specialiseCalls(f *ir.Func) bool {
	var a *analysis
	for v := range f.Values {
		if v.Op != ir.CallDirect && v.Op != ir.MakeGenerator || v.Plain || !p.mayCopy(p.functions[v.Name]) {
			continue
		}
		if a == nil {
			a = p.analyse(f)
			a.guess()
		}
		if a.reached[v.Block.ID] {
			a.specialiseCall(v)
		}
	}
	return false // the caller learns nothing
}

func (p *Program) mayCopy(fn *function) bool {
	if p.open || fn.original != nil || fn.source.Inlining == ir.InlineNever {
		return false
	}
	if fn.module.Library {
		return fn.source.Size() <= maxCopiedInLibrary && hasLoop(fn.source)
	}
	return fn.source.Size() <= maxCopiedSize && !fn.runsOnce || hasLoop(fn.source) && fn.source.Size() <= maxSpecialisedValues
}

func hasLoop(f *ir.Func) bool {
	for _, b := range f.Blocks {
		for _, succ := range b.Succs {
			if succ.ID <= b.ID {
				return true
			}
		}
	}
	return false
}

func (a *analysis) specialiseCall(call *ir.Value) {
	callee, first := a.functions[call.Name], 0
	if call.Op == ir.CallDirect {
		first = 1
	}
	hints, key := make([]*facts.Hint, len(call.Args)-first), ""
	for i, declared := range a.usedHints(callee) {
		if hint := a.knownHint(call, first+i); declared.matters && a.improves(hint, declared.hint) {
			hints[i], key = hint, key+fmt.Sprint(" ", i, ":", hintText(hint))
		}
	}
	if key == "" {
		return
	}
	if callee.copies[key] == nil && len(callee.copies) < maxCopies {
		if callee.copies == nil {
			callee.copies = map[string]*function{}
		}
		callee.copies[key] = a.copyWithHints(callee, hints)
	}
	if special := callee.copies[key]; special != nil {
		call.Name = special.source.Symbol
	}
}

// paramUse is a parameter's static type, and whether an operation's fast form depends on it.
type paramUse struct {
	hint    *facts.Hint
	matters bool
}

func (p *Program) usedHints(fn *function) []paramUse {
	if fn.params != nil {
		return fn.params
	}
	fn.params = make([]paramUse, len(fn.source.Params))
	inLoop := loopBlocks(fn.source)
	for v := range fn.source.Values {
		for i, arg := range v.Args {
			if arg.Op != ir.Param || v.Op.Effect != ir.Calls && v.Op != ir.MakeGenerator && v.Op != ir.Phi {
				continue
			}
			use := &fn.params[arg.Int]
			if use.hint == nil {
				use.hint = argHint(v, i)
			}
			// Most of the library's work outside its loops is on arguments' errors.
			use.matters = use.matters || !fn.module.Library || inLoop[v.Block.ID] || v.Op == ir.Iter
		}
	}
	return fn.params
}

// knownHint returns the best static type of an argument.
func (a *analysis) knownHint(call *ir.Value, i int) *facts.Hint {
	likely := a.likelyArg(call, i, call.Block)
	for _, hint := range []*facts.Hint{call.ArgHint(i), call.Args[i].Hint} {
		if a.hintType(hint).isPrecise() {
			return hint
		}
	}
	if c := a.soleClass(likely); c != nil && c.Native != "NoneType" && c.Native != "function" {
		hint := &facts.Hint{Class: c.Symbol}
		if item := itemHint(argHint(call, i)); item != nil {
			hint.Args = []*facts.Hint{item}
		}
		return hint
	}
	return argHint(call, i)
}

// improves reports whether a hint says something that another leaves open.
func (p *Program) improves(hint, declared *facts.Hint) bool {
	switch {
	case hint == nil:
		return false
	case !p.hintType(declared).isPrecise():
		return p.hintType(hint).isPrecise() || itemHint(hint) != nil && p.improves(itemHint(hint), itemHint(declared))
	case hint.Class != declared.Class || hint.Class == "":
		return false
	}
	for i, arg := range hint.Args {
		if i >= len(declared.Args) && p.improves(arg, nil) || i < len(declared.Args) && p.improves(arg, declared.Args[i]) {
			return true
		}
	}
	return false
}

func hintText(hint *facts.Hint) string {
	if hint == nil {
		return "?"
	}
	parts := []string{hint.Class}
	for _, arg := range hint.Args {
		parts = append(parts, hintText(arg))
	}
	return "(" + strings.Join(parts, " ") + ")"
}

func (p *Program) copyWithHints(fn *function, hints []*facts.Hint) *function {
	f := fn.source.Clone()
	f.Symbol, f.CopyOf = fmt.Sprintf("%s#for%d", f.Symbol, len(fn.copies)+1), f.Symbol
	for v := range f.Values {
		if v.Op == ir.Param && hints[v.Int] != nil {
			v.Hint = hints[v.Int]
		}
		for i, arg := range v.Args {
			if arg.Op == ir.Param && hints[arg.Int] != nil && v.Op != ir.Phi {
				p.improveArgHint(v, i, hints[arg.Int])
			}
		}
	}
	special := &function{source: f, module: fn.module, result: anyType, original: fn}
	p.functions[f.Symbol] = special
	return special
}

func (p *Program) improveArgHint(v *ir.Value, i int, hint *facts.Hint) {
	if p.improves(hint, v.ArgHint(i)) {
		hints := make([]*facts.Hint, len(v.Args))
		copy(hints, v.ArgHints)
		hints[i], v.ArgHints = hint, hints
	}
}
