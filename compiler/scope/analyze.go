package scope

import (
	"sync"

	"rules_ppy/compiler/diag"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
)

// Analyze finds the scopes and variables of a module. It also reports, in order, what CPython
// parses but refuses to compile. A Broken tree gets no diagnostics: they could be due to its gaps.
func Analyze(file *source.File, tree *syntax.Module) (*Info, []diag.Diagnostic) {
	return analyze(file, tree, "")
}

// LibraryPrivate stands for the class's name wherever the library's names are mangled.
const LibraryPrivate = "PPy"

// AnalyzeLibrary is Analyze for the standard library. There "__x" is one name in every class and function,
// which no user's subclass takes by chance.
func AnalyzeLibrary(file *source.File, tree *syntax.Module) (*Info, []diag.Diagnostic) {
	return analyze(file, tree, LibraryPrivate)
}

func analyze(file *source.File, tree *syntax.Module, private string) (*Info, []diag.Diagnostic) {
	buffer := mentionBuffers.Get().(*[]mention)
	a := analyzer{file: file, mentions: *buffer, info: &Info{
		Module:     &Scope{Kind: Module, Private: private},
		symbols:    make([]*Symbol, tree.IDCount),
		scopes:     map[syntax.Node]*Scope{},
		typeScopes: map[syntax.Node]*Scope{},
	}}
	a.scope, a.loopTargets, a.lastBlocks = a.info.Module, map[scopedName]bool{}, map[*Scope]syntax.Node{}
	a.futureEnd = futureImportsEnd(tree)
	a.statements(tree.Body)
	a.defineSymbols()
	a.resolveMentions()
	clear(a.mentions)
	*buffer = a.mentions[:0]
	mentionBuffers.Put(buffer)
	if tree.Broken {
		return a.info, nil
	}
	diag.Sort(a.diags)
	return a.info, a.diags
}

// analyzer walks the tree once and notes each mention of a name. They are resolved afterwards,
// since a binding makes a name local to the whole of its scope.
type analyzer struct {
	context
	file      *source.File
	info      *Info
	futureEnd int32 // where the leading __future__ imports end

	mentions     []mention
	declarations []scopedDeclaration
	loopTargets  map[scopedName]bool // true for a comprehension's variables, false for its walrus targets
	captured     map[capture]bool
	asyncReturns []*syntax.Return       // those with a value, in the async functions that are open
	lastBlocks   map[*Scope]syntax.Node // what opens the last block that a scope has room for
	spareSymbols []Symbol
	spareSites   []syntax.Node

	diags []diag.Diagnostic
}

// context is what surrounds the node that is being visited.
type context struct {
	scope           *Scope
	unevaluated     bool   // inside an annotation, a bound or the value of an alias
	restricted      string // names the construct around, if it forbids yield, await and ":="
	inIterable      bool   // inside the iterable of a comprehension
	comprehensionIn string // what restricted is just outside the comprehensions around

	inLoop       bool
	inStarClause bool // inside an "except*" clause
	loopOutside  bool // the innermost loop is outside that clause
	blocks       int  // see maxBlocks
}

// mention is one occurrence of a name.
type mention struct {
	name      *syntax.Name
	scope     *Scope
	site      syntax.Node // what binds the name here, or nil if it is read
	evaluated bool
}

var mentionBuffers = sync.Pool{New: func() any { return new([]mention) }}

type scopedName struct {
	scope *Scope
	name  string
}

type scopedDeclaration struct {
	scopedName
	*declaration
}

type capture struct {
	scope  *Scope
	symbol *Symbol
}

func (a *analyzer) report(at syntax.Node, format string, args ...any) {
	if len(a.diags) < syntax.MaxErrors {
		a.diags = append(a.diags, diag.New(a.file, at.Range(), diag.Syntax, format, args...))
	}
}

// enter opens a scope, and returns the context to restore after it.
func (a *analyzer) enter(kind Kind, node syntax.Node) (outer context) {
	outer = a.context
	parent := outer.scope
	scope := &Scope{Kind: kind, Node: node, Parent: parent, Private: parent.Private, mangled: parent.mangled}
	parent.Children = append(parent.Children, scope)
	if kind == TypeParams {
		a.info.typeScopes[node] = scope
	} else {
		a.info.scopes[node] = scope
	}
	a.context = context{scope: scope, unevaluated: outer.unevaluated, inIterable: outer.inIterable}
	return outer
}

func (a *analyzer) read(name *syntax.Name) {
	a.mentions = append(a.mentions, mention{name: name, scope: a.scope, evaluated: !a.unevaluated})
}

// bind notes that site binds name, which may be nil.
func (a *analyzer) bind(name *syntax.Name, site syntax.Node) {
	if name == nil || name.Text == "" {
		return
	}
	a.checkAssignable(name.Text, name, name.Ctx)
	a.mentions = append(a.mentions, mention{name: name, scope: a.scope, site: site})
}

func (a *analyzer) checkAssignable(name string, at syntax.Node, ctx syntax.Context) {
	switch {
	case name != "__debug__":
	case ctx == syntax.Del:
		a.report(at, "cannot delete __debug__")
	default:
		a.report(at, "cannot assign to __debug__")
	}
}
