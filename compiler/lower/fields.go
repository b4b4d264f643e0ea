package lower

import (
	"slices"

	"rules_ppy/compiler/facts"
	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

// fieldList is the attributes that a class's own body gives to its instances, in the order in
// which they are likely to be set. That is the order of their __dict__.
type fieldList struct {
	*lowerer
	class *syntax.ClassDef
	names []string
	// early counts those that the constructor sets before it calls a base's, and initial all that it sets.
	early, initial int

	scanned   map[*syntax.FunctionDef]bool
	callsBase bool
}

func (l *lowerer) declaredFields(s *syntax.ClassDef, record *facts.Record) *fieldList {
	f := &fieldList{lowerer: l, class: s, scanned: map[*syntax.FunctionDef]bool{}}
	if record != nil && record.Kind != facts.Dataclass {
		return f
	}
	switch slots := literalSlots(s); {
	case l.Library: // C relies on this order
		f.addDeclared(record)
	case slots != nil && record == nil: // any other attribute is a base's, or is refused
		for _, name := range slots.Items {
			f.add(name.Text)
		}
		return f
	default:
		f.addInitial(record)
	}
	for _, statement := range s.Body {
		if method, ok := statement.(*syntax.FunctionDef); ok {
			f.scan(method)
		}
	}
	f.addDeclared(record)
	return f
}

// literalSlots returns the tuple of a class's __slots__, or nil if its instances may have more attributes.
func literalSlots(s *syntax.ClassDef) (slots *ir.Constant) {
	for _, statement := range s.Body {
		if target, value := simpleAssignment(statement); target != nil && target.Text == "__slots__" {
			if list, ok := value.(*syntax.List); ok {
				value = &syntax.Tuple{Elts: list.Elts}
			}
			slots = constantOf(value)
		}
	}
	if slots == nil || slots.Kind != ir.TupleConst || slices.ContainsFunc(slots.Items, func(name *ir.Constant) bool { return name.Text == "__dict__" }) {
		return nil
	}
	return slots
}

func (f *fieldList) add(name string) {
	name = scope.Mangle(f.Scopes.ScopeOf(f.class).Private, name)
	if !slices.Contains(f.names, name) && name != "__class__" && name != "__dict__" && name != "__weakref__" {
		f.names = append(f.names, name)
	}
}

func (f *fieldList) addInitial(record *facts.Record) {
	f.scanNamed("__new__")
	f.scanNamed("__init__")
	if record != nil {
		f.addRecord(record, func(field facts.Field) bool { return field.Init || field.HasFactory })
		f.scanNamed("__post_init__")
	}
	if f.initial = len(f.names); !f.callsBase {
		f.early = f.initial
	}
}

func (f *fieldList) addRecord(record *facts.Record, wanted func(facts.Field) bool) {
	for _, field := range record.Fields {
		if !field.InitVar && wanted(field) {
			f.add(field.Name)
		}
	}
}

func (f *fieldList) addDeclared(record *facts.Record) {
	if record != nil {
		f.addRecord(record, func(facts.Field) bool { return true })
	}
	for _, statement := range f.class.Body {
		if target, value := simpleAssignment(statement); target != nil && value == nil && record == nil {
			f.add(target.Text)
		} else if target != nil && value != nil && target.Text == "__slots__" {
			syntax.Inspect(value, func(node syntax.Node) bool {
				if text, ok := node.(*syntax.StrLit); ok {
					f.add(text.Value)
				}
				return true
			})
		}
	}
}

// scanNamed scans the methods of a name, which for a property includes its setter.
func (f *fieldList) scanNamed(name string) {
	own := f.Scopes.ScopeOf(f.class)
	if symbol := own.Lookup(scope.Mangle(own.Private, name)); symbol != nil && !f.Library {
		for _, binding := range symbol.Bindings {
			if method, ok := binding.(*syntax.FunctionDef); ok {
				f.scan(method)
			}
		}
	}
}

// scan adds what a method, and those that it uses, assign on self.
func (f *fieldList) scan(method *syntax.FunctionDef) {
	if f.scanned[method] || len(method.Params) == 0 || f.directive(method.Decorators, "builtins.staticmethod") != nil ||
		f.directive(method.Decorators, "builtins.classmethod") != nil || method.Name.Text == "__init_subclass__" {
		return
	}
	f.scanned[method] = true
	self := method.Params[0].Name.Text
	if method.Name.Text == "__new__" {
		self = "self"
	}
	syntax.Inspect(method, func(node syntax.Node) bool {
		if attribute, ok := node.(*syntax.Attribute); ok {
			f.note(attribute, self)
		}
		_, isClass := node.(*syntax.ClassDef)
		return !isClass
	})
}

func (f *fieldList) note(attribute *syntax.Attribute, self string) {
	if name, ok := attribute.Value.(*syntax.Name); ok && name.Text == self {
		if f.scanNamed(attribute.Attr.Text); attribute.Ctx == syntax.Store {
			f.add(attribute.Attr.Text)
		}
	} else if attribute.Attr.Text == "__init__" && !f.callsBase && f.initial == 0 {
		f.early, f.callsBase = len(f.names), true
	}
}
