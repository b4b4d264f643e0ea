package reach

import (
	"strings"

	"rules_ppy/compiler/ir"
)

// scanner follows the operations of one function.
type scanner struct {
	*analysis
	f         *ir.Func
	isForeign bool // it is not behind builtins
	needed    []bool
	escaped   []bool
	body      *body // if f is the body of a library module
}

func (a *analysis) newScanner(f *ir.Func) *scanner {
	return &scanner{
		analysis: a, f: f, isForeign: !isBuiltin(f.Symbol),
		needed: make([]bool, f.ValueCount()), escaped: make([]bool, f.ValueCount()),
	}
}

func (s *scanner) scanAll() {
	for _, param := range s.f.Params {
		if param.Default != nil {
			s.escapeConstant(param.Default)
		}
	}
	for v := range s.f.Values {
		s.need(v)
	}
	s.scanControls()
}

func (s *scanner) scanControls() {
	for _, b := range s.f.Blocks {
		if b.Kind == ir.If || b.Kind == ir.Return {
			s.escape(b.Control)
		}
	}
}

// need notes that an operation runs. It says nothing of what becomes of the result.
func (s *scanner) need(v *ir.Value) {
	if v.Op == ir.Const {
		s.needConstant(v.Const)
		return
	}
	if s.needed[v.ID] {
		return
	}
	s.needed[v.ID] = true
	s.noteRuntime(v)
	if s.body != nil && s.body.needSpecially(v) {
		return
	}
	for _, name := range s.nameArguments(v) {
		s.useName(name)
	}
	switch v.Op {
	case ir.GetGlobal, ir.LoadGlobal, ir.LoadStable, ir.GetBuiltin:
		for _, global := range s.globalsRead(v) {
			s.establish(bound, global)
		}
		s.noteBuiltin(v)
	case ir.GetAttribute, ir.LoadMethod, ir.ImportName:
		s.readAttribute(v.Args[0], v.Args[1])
		s.escapeAll(v.Args[1:])
	case ir.CallMethod:
		s.callMethod(v)
	case ir.Call:
		s.call(v)
	case ir.MakeFunction, ir.MakeGenerator, ir.CallDirect:
		s.escapeFunction(v.Name)
		s.escapeAll(v.Args)
	case ir.Namespace:
		s.noteMatchArguments(v)
		s.escapeAll(v.Args)
	case ir.Identical, ir.ExceptionMatches, ir.MakeTuple, ir.KeepAlive, ir.Import:
		s.needAll(v.Args)
	default:
		s.escapeAll(v.Args)
	}
}

func (s *scanner) needAll(values []*ir.Value) {
	for _, v := range values {
		s.need(v)
	}
}

func (s *scanner) escapeAll(values []*ir.Value) {
	for _, v := range values {
		s.escape(v)
	}
}

// escape notes that a value is put to a use that is not followed.
func (s *scanner) escape(v *ir.Value) {
	s.need(v)
	if c := s.constant(v); c != nil {
		s.escapeConstant(c)
		return
	}
	if s.escaped[v.ID] {
		return
	}
	s.escaped[v.ID] = true
	if v.Op == ir.MakeTuple {
		s.escapeAll(v.Args[1:])
	}
	for _, global := range s.globalsRead(v) {
		s.establish(leaked, global)
	}
}

func (s *scanner) constant(v *ir.Value) *ir.Constant {
	if (v.Op == ir.GetAttribute || v.Op == ir.GetBuiltin) && v.Args[len(v.Args)-1].Op != ir.Const {
		return nil
	}
	return s.Evaluate(v)
}

// globalsRead returns the globals that an operation may give the value of.
func (s *scanner) globalsRead(v *ir.Value) []string {
	switch v.Op {
	case ir.LoadGlobal, ir.LoadStable:
		return []string{v.Name}
	case ir.GetGlobal:
		if v.Int == 1 {
			return []string{v.Name}
		}
		return []string{v.Name, ir.Qualify("builtins", v.Args[0].Const.Text)}
	case ir.GetBuiltin:
		if v.Args[0].Op == ir.Const {
			return []string{ir.Qualify("builtins", v.Args[0].Const.Text)}
		}
	case ir.GetAttribute, ir.LoadMethod, ir.ImportName:
		if global := s.moduleGlobal(v.Args[0], v.Args[1]); global != "" {
			return []string{global}
		}
	}
	return nil
}

// moduleGlobal returns the global that an attribute certainly means, or "".
func (s *scanner) moduleGlobal(receiver, name *ir.Value) string {
	if module := s.constant(receiver); module != nil && module.Kind == ir.ModuleConst && name.Op == ir.Const {
		if symbol := ir.Qualify(module.Text, name.Const.Text); s.globals[symbol] {
			return symbol
		}
	}
	return ""
}

func (s *scanner) readAttribute(receiver, name *ir.Value) {
	if global := s.moduleGlobal(receiver, name); global != "" {
		s.need(receiver)
		s.establish(bound, global)
	} else {
		s.escape(receiver)
	}
}

func (s *scanner) noteBuiltin(v *ir.Value) {
	if v.Op == ir.GetBuiltin && v.Args[0].Op != ir.Const {
		s.escapeConstant(&ir.Constant{Kind: ir.ModuleConst, Text: "builtins"})
	}
	if c := s.constant(v); c != nil && s.isForeign && isBuiltin(c.Text) {
		_, name := ir.Split(c.Text)
		s.support(foreignSupportOf[foreignSupportOfBuiltin[name]]...)
		if name == "type" {
			s.establish(anyConstructor, "")
		}
		if name == "class_members" {
			s.establish(anyName, "")
		}
	}
}

func (s *scanner) callMethod(v *ir.Value) {
	name, receiver := v.Args[1], v.Args[3]
	s.readAttribute(receiver, name)
	s.needAll(v.Args[:3])
	s.escapeAll(v.Args[4:])
	if callee := s.callee(v); callee != nil {
		s.enter(callee.Symbol)
	} else if global := s.moduleGlobal(receiver, name); global != "" {
		s.establish(leaked, global)
	}
}

func (s *scanner) call(v *ir.Value) {
	target, args := v.Args[0], v.Args[2:]
	isPositional := v.Args[1].Is(ir.NullConst)
	s.need(target)
	switch c := s.constant(target); {
	case c != nil && c.Text == "_builtins.functions:isinstance" && len(args) == 2 && isPositional && !s.isForeign:
		s.escape(args[0])
		s.need(args[1])
		return
	case s.callee(v) != nil:
		if s.enter(c.Text); strings.HasSuffix(c.Text, "loaded_module") {
			s.findModule(args[0])
		}
	default:
		s.escape(target)
		if target.Op == ir.Call || target.Op == ir.TypeOf { // as in type(self)(...)
			s.establish(anyConstructor, "")
		}
	}
	s.escapeAll(args)
}

// callee returns the function that a Call or CallMethod certainly enters, or nil.
func (s *scanner) callee(v *ir.Value) *ir.Func {
	var c *ir.Constant
	if v.Op == ir.Call {
		c = s.constant(v.Args[0])
	} else if v.Args[1].Op == ir.Const {
		c = s.ModuleAttribute(s.constant(v.Args[3]), v.Args[1].Const.Text)
	}
	if c == nil || c.Kind != ir.FunctionConst {
		return nil
	}
	return s.funcs[c.Text]
}

func (s *scanner) needConstant(c *ir.Constant) {
	switch c.Kind {
	case ir.FunctionConst:
		s.enter(c.Text)
	case ir.ClassConst:
		s.establish(defined, c.Text)
	case ir.ModuleConst:
		s.load(c.Text)
	case ir.TupleConst:
		for _, item := range c.Items {
			s.needConstant(item)
		}
	}
}

func (s *scanner) escapeConstant(c *ir.Constant) {
	switch c.Kind {
	case ir.FunctionConst:
		s.escapeFunction(c.Text)
	case ir.ClassConst:
		s.construct(c.Text)
	case ir.ModuleConst:
		s.load(c.Text)
		s.establish(leaked, c.Text)
	case ir.TupleConst:
		for _, item := range c.Items {
			s.escapeConstant(item)
		}
	}
}

func (s *scanner) escapeFunction(symbol string) {
	s.enter(symbol)
	if s.takesUnseenNames(s.funcs[symbol]) {
		s.establish(anyName, "")
	}
}
