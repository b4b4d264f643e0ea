package migrate

import (
	"strings"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/check"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
)

// Insertion is text to put at an offset of a source.
type Insertion struct {
	At   int32
	Text string
}

// Hint is an annotation that inference supports, and that an editor can show in its place.
type Hint struct {
	Insertion
	Edits []Insertion // what writes it, with the imports that it needs
}

func editsOf(m *check.Module, p *proposal) (edits []Insertion) {
	for _, one := range insertionsOf(m, []*proposal{p}) {
		edits = append(edits, Insertion{one.at, one.text})
	}
	return edits
}

// FunctionEdits returns what annotates a function.
func FunctionEdits(m *check.Module, function *check.Inferred) []Insertion {
	return editsOf(m, propose(m, function))
}

// ImportEdit returns what adds an import statement to a module.
func ImportEdit(m *check.Module, statement string) Insertion {
	return Insertion{placeForImports(m), statement + "\n"}
}

// Hints returns the annotations that the functions and variables of a module lack. The module was
// checked for an editor.
func Hints(m *check.Module) (hints []Hint) {
	add := func(one insertion, imports map[string]string) {
		needed := map[string]string{}
		for name, module := range imports {
			if mentions(one.text, name) {
				needed[name] = module
			}
		}
		hints = append(hints, Hint{Insertion{one.at, one.text}, editsOf(m, &proposal{insertions: []insertion{one}, imports: needed})})
	}
	for _, function := range m.Inferred {
		if len(function.Def.Body) == 0 {
			continue // still being written
		}
		p := propose(m, function)
		for _, one := range p.insertions {
			if one.text != " " {
				add(one, p.imports)
			}
		}
	}
	binding.WalkStatements(m.Tree.Body, func(statement syntax.Stmt) bool {
		if name := hintedVariable(m, statement); name != nil && m.TypeOf(name) != nil {
			s := &speller{module: m, imports: map[string]string{}, sound: true}
			if text := s.spell(types.Widen(m.TypeOf(name))); s.sound && text != "None" {
				add(insertion{name.End, ": " + text}, s.imports)
			}
		}
		return true
	})
	return hints
}

func mentions(text, name string) bool {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(":->[],| ", r) }) {
		if word == name {
			return true
		}
	}
	return false
}

// hintedVariable returns the variable that a statement binds first, unless its value shows its
// type. In a class body an annotation could make it a field.
func hintedVariable(m *check.Module, statement syntax.Stmt) *syntax.Name {
	assign, ok := statement.(*syntax.Assign)
	if !ok || len(assign.Targets) != 1 {
		return nil
	}
	name, ok := assign.Targets[0].(*syntax.Name)
	if !ok {
		return nil
	}
	symbol := m.Scopes.SymbolOf(name)
	if symbol == nil || symbol.Scope.Kind == scope.Class || symbol.BoundRemotely || symbol.Bindings[0] != syntax.Node(statement) {
		return nil
	}
	switch value := assign.Value.(type) {
	case *syntax.IntLit, *syntax.FloatLit, *syntax.StrLit, *syntax.BytesLit, *syntax.BoolLit, *syntax.FString:
		return nil
	case *syntax.Call:
		if class := types.ClassOf(m.TypeOf(value.Func)); class != nil && len(class.Params()) == 0 {
			return nil
		}
	}
	if _, isAlias := m.TypeOf(name).(*types.ClassObject); isAlias {
		return nil
	}
	return name
}
