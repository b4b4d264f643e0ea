package query

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"rules_ppy/compiler/binding"
	"rules_ppy/compiler/check"
	"rules_ppy/compiler/migrate"
	"rules_ppy/compiler/scope"
	"rules_ppy/compiler/source"
	"rules_ppy/compiler/syntax"
	"rules_ppy/compiler/types"
	"rules_ppy/editor/workspace"
	"rules_ppy/project"
)

// Completion is a word that may stand at a place.
type Completion struct {
	Text, Detail string
	Kind         workspace.Kind
	Import       *migrate.Insertion // what must be added to the file with it, or nil
}

// Completions is the words for a place, the likeliest first.
type Completions struct {
	Items []Completion
	// Partial says that typing on may bring words which are not among these.
	Partial bool
}

const (
	// Names that need an import are offered from this many letters on, and at most so many.
	importPrefix, maxImports = 2, 40

	keywords = "False None True and as assert async await break case class continue def del elif else except finally " +
		"for from global if import in is lambda match nonlocal not or pass raise return try while with yield"
)

type completer struct {
	walker
	Completions
	word   source.Span // what has been typed
	prefix string
	seen   map[string]bool
}

// Complete returns the words that may stand at an offset.
func Complete(a *workspace.Analysis, offset int32) Completions {
	a.Lock()
	defer a.Unlock()
	f, text := file{a}, a.File.Text
	start := int32(len(strings.TrimRightFunc(text[:offset], isWordRune)))
	c := &completer{walker: walker{file: f, scope: f.scopeAt(start)}, prefix: text[start:offset], seen: map[string]bool{}}
	c.word = source.Span{Start: start, End: offset}
	switch {
	case f.isProse(offset) || c.prefix != "" && unicode.IsDigit(rune(c.prefix[0])):
	case c.completeImport():
	case strings.HasSuffix(text[:start], "."):
		if receiver := f.receiverBefore(start - 1); receiver != nil {
			c.addAttributes(c.typeOf(receiver))
		}
	case !namesDefinition().MatchString(text[a.File.LineStart(a.File.Line(start)):start]):
		c.addNames()
	}
	return c.Completions
}

func isWordRune(r rune) bool { return r == '_' || unicode.In(r, unicode.L, unicode.Nd, unicode.M) }

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	namesDefinition = lazyPattern(`\b(def|class|as)\s+$`)
	namesModule     = lazyPattern(`^\s*(?:from\s+|import\s+(?:[^,]+,\s*)*)([\pL\pN_.]*)$`)
	namesMember     = lazyPattern(`^\s*from\s+([\pL\pN_.]+)\s+import\s*(?:\([^()]*[,(]|\(|[^()\n]*,)?\s*$`)
)

// add offers a word, if it starts like what has been typed. Its type is worked out only then.
func (c *completer) add(word string, isMember bool, typeOf func() types.Type) {
	if c.seen[word] || !c.matches(word) {
		return
	}
	c.seen[word] = true
	item := Completion{Text: word}
	if t := typeOf(); t != nil {
		item.Kind = kindOf(t, isMember)
		item.Detail, _, _ = strings.Cut(declare(word, t), "\n")
	}
	c.Items = append(c.Items, item)
}

// matches leaves the finer filtering to the editor. Underscore names wait for their underscore.
func (c *completer) matches(word string) bool {
	if word == "" || !isWordRune([]rune(word)[0]) {
		return false
	}
	if c.prefix == "" {
		c.Partial = c.Partial || word[0] == '_'
		return word[0] != '_'
	}
	return unicode.ToLower([]rune(word)[0]) == unicode.ToLower([]rune(c.prefix)[0])
}

func (c *completer) addAttributes(receiver types.Type) {
	if receiver == nil {
		return
	}
	var names []string
	if module, ok := receiver.(*types.Module); ok {
		names = c.exportsOf(module)
	} else {
		for _, class := range c.ClassesOf(receiver) {
			for _, owner := range withAncestors(class) {
				names = append(names, slices.DeleteFunc(slices.Sorted(slices.Values(owner.Source.Names())), func(name string) bool {
					return owner.Known != "" && project.IsPrivate(name)
				})...)
			}
		}
	}
	_, isModule := receiver.(*types.Module)
	for _, name := range names {
		if private := scope.Mangle(c.scope.Private, "__x"); private != "__x" && strings.HasPrefix(name, strings.TrimSuffix(private, "x")) {
			c.add(name[len(private)-len("__x"):], true, func() types.Type { return c.AttributeOf(receiver, name) })
		} else {
			c.add(name, !isModule, func() types.Type { return c.AttributeOf(receiver, name) })
		}
	}
}

// exportsOf returns the names that a module offers. What the library imports for itself is not among them.
func (c *completer) exportsOf(module *types.Module) []string {
	if module.Source == nil {
		return c.modulesBelow(module.Name + ".")
	}
	if unit := check.UnitOf(module); unit != nil && unit.Library {
		return libraryExports(unit)
	}
	return module.Source.Names()
}

func (c *completer) addNames() {
	if call := c.callAround(c.word.Start); call != nil && c.typeOf(call.Func) != nil && strings.ContainsAny(lastCharacter(c.File.Text[:c.word.Start]), "(,") {
		for _, signature := range c.SignaturesOf(c.typeOf(call.Func)) {
			for _, param := range signature.Params {
				given := slices.ContainsFunc(call.Keywords, func(k *syntax.Keyword) bool { return k.Name.Text == param.Name })
				if word := param.Name + "="; param.IsNamed() && !given && !c.seen[word] && c.matches(word) {
					c.seen[word], c.Items = true, append(c.Items, Completion{Text: word, Detail: types.Format(param.Type), Kind: workspace.Field})
				}
			}
		}
	}
	for s := c.scope; s != nil; s = s.Parent {
		for _, symbol := range s.Symbols {
			first := firstBinding(c.Unit, symbol)
			if first != nil && first.Start != c.word.Start && c.scope.Resolve(first.Text) == symbol {
				c.add(first.Text, false, func() types.Type { return c.typeOfVariable(symbol, first.Text) })
			}
		}
	}
	c.addAttributes(c.Type)
	c.addAttributes(c.Import("builtins"))
	for word := range strings.FieldsSeq(keywords) {
		if c.matches(word) {
			c.Items = append(c.Items, Completion{Text: word, Kind: workspace.Keyword})
		}
	}
	c.addImportable()
}

func lastCharacter(text string) string {
	text = strings.TrimRight(text, " \t\n")
	return text[max(0, len(text)-1):]
}

func (c *completer) addImportable() {
	if c.Partial = true; len(c.prefix) < importPrefix {
		return
	}
	prefix := strings.ToLower(c.prefix)
	found := c.importable(func(name string) bool { return !c.seen[name] && strings.HasPrefix(strings.ToLower(name), prefix) })
	for _, one := range found[:min(len(found), maxImports)] {
		edit := migrate.ImportEdit(c.Module, one.statement)
		c.Items = append(c.Items, Completion{one.name, one.statement, one.kind, &edit})
	}
}

// completeImport offers modules or their members, and reports whether the place is in an import statement.
func (c *completer) completeImport() bool {
	start := c.File.LineStart(c.File.Line(c.word.Start))
	binding.WalkStatements(c.Tree.Body, func(statement syntax.Stmt) bool {
		if _, ok := statement.(*syntax.ImportFrom); ok && holds(statement, c.word.Start) {
			start = statement.Range().Start
		}
		return true
	})
	absolute := func(written string) string {
		name := strings.TrimLeft(written, ".")
		return c.Origin(&syntax.ImportFrom{Level: len(written) - len(name), Module: syntax.Ident{Text: name}})
	}
	before, parent := c.File.Text[start:c.word.Start], ""
	if match := namesMember().FindStringSubmatch(before); match != nil {
		if module := c.Import(absolute(match[1])); module != nil {
			c.addAttributes(module)
		}
		parent = absolute(match[1]) + "."
	} else if match := namesModule().FindStringSubmatch(before); match == nil {
		return false
	} else if match[1] != "" {
		parent = strings.TrimSuffix(absolute(match[1]), ".") + "."
	}
	for _, name := range c.modulesBelow(parent) {
		c.add(name, false, func() types.Type { return &types.Module{Name: parent + name} })
	}
	return true
}

// modulesBelow returns the next part of each module's name that starts with a prefix.
func (f file) modulesBelow(prefix string) []string {
	found := map[string]bool{}
	names := slices.Clone(libraryModules())
	for _, other := range f.Workspace().Files() {
		names = append(names, f.ModuleNameOf(other.Path))
	}
	for _, name := range names {
		if rest, ok := strings.CutPrefix(name, prefix); ok && rest != "" {
			next, _, _ := strings.Cut(rest, ".")
			found[next] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// isProse reports whether an offset lies in a comment, or in the text of a string.
func (f file) isProse(offset int32) (inside bool) {
	syntax.Inspect(f.Tree, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.StrLit, *syntax.BytesLit, *syntax.FString:
			inside = inside || node.Range().Start < offset && offset < node.Range().End
		case *syntax.Interpolation:
			inside = inside && (offset <= node.Range().Start || offset >= node.Range().End)
		}
		return true
	})
	return inside || slices.ContainsFunc(f.Tree.Comments, func(comment source.Span) bool { return comment.Start < offset && offset <= comment.End })
}

// receiverBefore returns the expression whose attribute follows the dot at an offset, or nil.
func (f file) receiverBefore(dot int32) (found syntax.Expr) {
	syntax.Inspect(f.Tree, func(node syntax.Node) bool {
		if attribute, ok := node.(*syntax.Attribute); ok && attribute.Value.Range().End <= dot && dot < attribute.Attr.Start {
			found = attribute.Value
		}
		return true
	})
	return found
}

// scopeAt returns the scope of an offset. Past the end of a block, the indentation decides.
func (f file) scopeAt(offset int32) *scope.Scope {
	found, text := f.Scopes.Module, f.File.Text
	column := func(at int32) int32 { return at - f.File.LineStart(f.File.Line(at)) }
	syntax.Inspect(f.Tree, func(node syntax.Node) bool {
		inner, span := f.Scopes.ScopeOf(node), node.Range()
		if inner == nil || offset <= span.Start {
			return true
		}
		_, isBlock := node.(syntax.Stmt)
		if offset < span.End || (offset == span.End || isBlock && strings.TrimSpace(text[span.End:offset]) == "") && column(offset) > column(span.Start) {
			found = inner
		}
		return true
	})
	return found
}
