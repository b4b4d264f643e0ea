package opt

import (
	"slices"

	"rules_ppy/compiler/ir"
)

// expansion replaces an operation that can fail by a piece of graph, which may fall back on it.
type expansion struct {
	ir.Builder
	*rewriter
	v    *ir.Value
	home *ir.Block // where v was, for asking what is known there
	done *ir.Block
	slow *ir.Block
	// results holds a value for each predecessor of done.
	results []*ir.Value
	// expect is how guards are marked.
	expect ir.Expectation
}

// expand lets build write the fast forms of v. It ends each with give or fallBack.
func (r *rewriter) expand(v *ir.Value, build func(x *expansion)) bool {
	f, home := r.f, v.Block
	done, failed := f.SplitEdge(home, 0), f.SplitEdge(home, 1)
	done.Preds, failed.Preds = nil, nil
	home.Values = home.Values[:len(home.Values)-1]
	home.Kind, home.Control, home.Succs = ir.Unreachable, nil, nil
	x := &expansion{rewriter: r, v: v, home: home, done: done, expect: ir.ExpectTrue}
	x.Builder = ir.Builder{Func: f, Block: home, OnFail: func() *ir.Block { return failed }, Where: func() *ir.Site { return v.Site }}
	build(x)
	if x.slow != nil {
		x.Block = x.slow
		x.give(x.again())
	}
	result := f.Constant(ir.None)
	if v.Rep != ir.Void {
		result = f.AddPhi(done, v.Rep, x.results...)
	}
	if v.Rep == ir.Word && r.likely != nil {
		var likely valueType
		for _, each := range x.results {
			if each.Fallbacks == 0 || x.expect == ir.Either {
				likely = r.join(likely, r.likelyAt(each, home))
			}
		}
		r.expanded[result] = likely
	}
	return r.replace(v, result)
}

// again runs the generic operation.
func (x *expansion) again() *ir.Value {
	generic := x.f.Duplicate(x.v)
	generic.Fallbacks++
	return x.Place(generic)
}

// give ends a path with the operation's result.
func (x *expansion) give(result *ir.Value) {
	x.results = append(x.results, result)
	x.Goto(x.done)
}

func (x *expansion) slowPath() *ir.Block {
	if x.slow == nil {
		x.slow = x.f.NewBlock()
	}
	return x.slow
}

func (x *expansion) fallBack() { x.Goto(x.slowPath()) }

// guard goes on if a test holds, and falls back on the generic operation if not.
func (x *expansion) guard(test *ir.Value) { x.Require(test, x.slowPath(), x.expect) }

// insist goes on if a test holds. If not, the generic operation is known to raise.
func (x *expansion) insist(test *ir.Value) {
	raises := x.f.NewBlock()
	x.Require(test, raises, ir.ExpectTrue)
	passed := x.Block
	x.Block = raises
	x.again()
	x.Finish(ir.Unreachable, nil)
	x.Block = passed
}

// when builds a path of its own, which must end, for the case that a test holds.
func (x *expansion) when(test *ir.Value, expect ir.Expectation, path func()) {
	otherwise := x.f.NewBlock()
	x.Require(test, otherwise, expect)
	path()
	x.Block = otherwise
}

func (x *expansion) classTest(v *ir.Value, classes ...*class) *ir.Value {
	test := x.Emit(ir.IsClass, v)
	for _, c := range classes {
		test.Names = append(test.Names, c.Symbol)
	}
	return test
}

// guardType guards a value that is not certain to pass a test.
func (x *expansion) guardType(test *ir.Value) {
	if holds, known := x.decide(test, x.typeAt(test.Args[0], x.home)); !holds || !known {
		x.guard(test)
	}
}

func (x *expansion) guardSmall(v *ir.Value) { x.guardType(x.Emit(ir.IsSmall, v)) }

func (x *expansion) guardNative(v *ir.Value, name string) {
	x.guardType(x.classTest(v, x.classes[ir.NativeSymbol(name)]))
}

func (x *expansion) isSet(v *ir.Value) *ir.Value { return x.Emit(ir.Not, x.Is(v, ir.Null)) }

// generic emits another generic operation, whose arguments keep the hints that they have in x.v.
func (x *expansion) generic(op *ir.Op, args ...*ir.Value) *ir.Value {
	v := x.Emit(op, args...)
	v.Plain = x.v.Plain
	for _, arg := range args {
		v.ArgHints = append(v.ArgHints, x.v.ArgHint(max(slices.Index(x.v.Args, arg), 0)))
		if !slices.Contains(x.v.Args, arg) {
			v.ArgHints[len(v.ArgHints)-1] = nil
		}
	}
	return v
}

// form is the fast form of an operation for some classes. Classes whose forms have one key share it.
type form struct {
	key   any
	build func(x *expansion)
}

const maxForms = 12

// The Int of a class test that only chooses between inlined code and its generic form.
const (
	bulkyGuard = 1 + iota
	bulkyOutsideLoops
)

// dispatch expands v by the likely classes of a receiver. formFor gives a zero form where it has none.
func (r *rewriter) dispatch(v, receiver *ir.Value, likely valueType, formFor func(*class) form) bool {
	if !likely.isPrecise() {
		return false
	}
	var forms []form
	var groups [][]*class
	// Subclasses come last in the list, and are the likelier.
	for _, c := range slices.Backward(r.classesOf(likely)) {
		if c.mro == nil {
			continue
		}
		found := formFor(c)
		if found.build == nil {
			continue
		}
		i := slices.IndexFunc(forms, func(known form) bool { return known.key == found.key })
		if i < 0 {
			i, forms, groups = len(forms), append(forms, found), append(groups, nil)
		}
		groups[i] = append(groups[i], c)
	}
	if len(forms) == 0 || len(forms) > maxForms {
		return false
	}
	return r.expand(v, func(x *expansion) {
		last := len(forms) - 1
		for i, each := range forms[:last] {
			x.when(x.classTest(receiver, groups[i]...), ir.Either, func() { each.build(x) })
		}
		if r.subtract(likely.without(kNone), r.typeOf(slices.Concat(groups...)...)).kinds != 0 {
			x.expect = ir.Either // a likely class has no fast form
		}
		test := x.classTest(receiver, groups[last]...)
		switch v.Op {
		case ir.GetAttribute, ir.SetAttribute, ir.Truth, ir.Unpack:
		case ir.GetItem, ir.SetItem, ir.Len:
			test.Int = bulkyOutsideLoops
		default:
			test.Int = bulkyGuard
		}
		x.guardType(test)
		forms[last].build(x)
	})
}
