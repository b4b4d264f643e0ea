package lower

import (
	"slices"

	"rules_ppy/compiler/ir"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/syntax"
)

// Curiosity is what some code asks of objects that may come from any module. The answers take
// extra code, so only modules that are lowered together with such code have them.
type Curiosity struct {
	annotations    bool
	attributeOrder bool
	// onlookers says that an interpreter may look at the code, and interpreter that one is certainly there.
	onlookers, interpreter bool
	foreignBuffers         bool // a ppy.Buffer may be an array of the interpreter's
}

// AddOnlookers notes that code on an interpreter may look at any function or class.
func (c *Curiosity) AddOnlookers() { c.annotations, c.onlookers = true, true }

// AddInterpreter notes that the code runs with an interpreter, which may give it arrays.
func (c *Curiosity) AddInterpreter(givesArrays bool) {
	c.AddOnlookers()
	c.interpreter, c.foreignBuffers = true, c.foreignBuffers || givesArrays
}

var annotationReaders = []string{"__annotations__", "__annotate__", "__type_params__", "__value__", "get_type_hints", "get_annotations"}

// Add notes what a module asks.
func (c *Curiosity) Add(tree *syntax.Module) {
	inspectAll(tree, func(node syntax.Node) {
		switch node := node.(type) {
		case *syntax.Alias:
			c.annotations = c.annotations || slices.Contains(annotationReaders, node.Name.Text)
		case *syntax.Attribute:
			c.annotations = c.annotations || slices.Contains(annotationReaders, node.Attr.Text)
			c.attributeOrder = c.attributeOrder || node.Attr.Text == "__dict__"
		case *syntax.StrLit:
			c.annotations = c.annotations || node.Value == "__annotations__"
		case *syntax.Call:
			name, isName := node.Func.(*syntax.Name)
			c.attributeOrder = c.attributeOrder || isName && name.Text == "vars" && len(node.Args) == 1
		}
	})
}

func inspectAll(tree *syntax.Module, visit func(syntax.Node)) {
	for _, statement := range tree.Body {
		syntax.Inspect(statement, func(node syntax.Node) bool {
			visit(node)
			return true
		})
	}
}

// reflection is what a module does, anywhere in it, to look at its own names and annotations.
type reflection struct {
	// opensGlobals says that a star import or globals() can bind any global.
	opensGlobals bool
	// readsAddresses says that id() can show when any object dies.
	readsAddresses    bool
	quotesAnnotations bool
	definesClose      bool
	// callsDataclass says that dataclass is called on a class, which may be any of the module's.
	callsDataclass bool

	// setInOrder holds the attributes that a constructor always sets, and that nothing deletes.
	setInOrder map[string]bool
	// readLater holds the locals that annotations mention, and alsoFree what functions capture only for that.
	readLater map[*scope.Symbol]bool
	alsoFree  map[*scope.Scope][]*scope.Symbol
}

func (l *lowerer) findReflection() {
	if l.Library {
		l.Curiosity = Curiosity{}
		return
	}
	l.Curiosity.Add(l.Tree)
	inspectAll(l.Tree, func(node syntax.Node) {
		switch node := node.(type) {
		case *syntax.ImportFrom:
			for _, alias := range node.Names {
				l.opensGlobals = l.opensGlobals || alias.Binds == nil
				l.quotesAnnotations = l.quotesAnnotations || node.Module.Text == "__future__" && alias.Name.Text == "annotations"
			}
		case *syntax.Call:
			l.callsDataclass = l.callsDataclass || len(node.Args) > 0 && l.decoratorName(node.Func) == "dataclasses.dataclass"
		case *syntax.FunctionDef:
			l.definesClose = l.definesClose || node.Name.Text == "close"
		case *syntax.Name:
			l.readsAddresses = l.readsAddresses || node.Text == "id" && l.symbolOf(node) == nil
			l.opensGlobals = l.opensGlobals || (node.Text == "globals" || node.Text == "exec") && l.symbolOf(node) == nil
		}
	})
	if l.Curiosity.attributeOrder {
		l.findSetInOrder()
	}
	if l.Curiosity.annotations {
		l.readLater, l.alsoFree = map[*scope.Symbol]bool{}, map[*scope.Scope][]*scope.Symbol{}
		for _, statement := range l.Tree.Body {
			l.findReadLater(statement, nil)
		}
	}
}

func (l *lowerer) findSetInOrder() {
	l.setInOrder = map[string]bool{}
	var deleted []string
	inspectAll(l.Tree, func(node syntax.Node) {
		switch node := node.(type) {
		case *syntax.Attribute:
			if node.Ctx == syntax.Del {
				deleted = append(deleted, node.Attr.Text)
			}
		case *syntax.FunctionDef:
			if node.Name.Text == "__init__" {
				l.noteSetInOrder(node.Body)
			}
		case *syntax.ClassDef:
			if record := l.Facts.Records[node]; record != nil {
				for _, field := range record.Fields {
					l.setInOrder[field.Name] = l.setInOrder[field.Name] || field.Init
				}
			}
		}
	})
	for _, name := range deleted {
		delete(l.setInOrder, name)
	}
}

func (l *lowerer) noteSetInOrder(body []syntax.Stmt) {
	for _, statement := range body {
		switch statement.(type) {
		case *syntax.Assign, *syntax.AnnAssign:
			syntax.Inspect(statement, func(node syntax.Node) bool {
				if target, ok := node.(*syntax.Attribute); ok && target.Ctx == syntax.Store {
					l.setInOrder[target.Attr.Text] = true
				}
				return true
			})
		}
	}
}

// noteAttributeOrder precedes a store that may give an object's __dict__ another order than its fields have.
func (b *builder) noteAttributeOrder(object *ir.Value, name string) {
	if b.Curiosity.attributeOrder && !b.setInOrder[name] {
		b.support("note_attribute", object, b.Str(b.mangled(name)))
	}
}

// findReadLater looks at the annotations under a node, which lies within some functions.
func (l *lowerer) findReadLater(root syntax.Node, functions []*scope.Scope) {
	syntax.Inspect(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FunctionDef:
			for _, param := range node.Params {
				l.noteReadLater(param.Annotation, functions)
			}
			l.noteReadLater(node.Returns, functions)
			for _, statement := range node.Body {
				l.findReadLater(statement, append(slices.Clip(functions), l.Scopes.ScopeOf(node)))
			}
			return false
		case *syntax.ClassDef:
			for _, statement := range node.Body {
				if field, ok := statement.(*syntax.AnnAssign); ok {
					l.noteReadLater(field.Annotation, functions)
				}
			}
		case *syntax.TypeAlias:
			l.noteReadLater(node.Value, functions)
		}
		return true
	})
}

func (l *lowerer) noteReadLater(annotation syntax.Expr, functions []*scope.Scope) {
	if annotation == nil {
		return
	}
	for _, symbol := range l.variablesIn([]syntax.Expr{annotation}) {
		owner := slices.Index(functions, symbol.Scope)
		if owner < 0 {
			continue
		}
		l.readLater[symbol] = true
		for _, inner := range functions[owner+1:] {
			if !slices.Contains(inner.Free, symbol) && !slices.Contains(l.alsoFree[inner], symbol) {
				l.alsoFree[inner] = append(l.alsoFree[inner], symbol)
			}
		}
	}
}
