// Package project reads the PPy targets of a repository from its BUILD files, and edits their deps.
//
// It never starts Bazel, whose server may be busy or missing while somebody types. So it follows
// only what a BUILD file spells out: lists, sums, variables, glob, select and filegroup.
package project

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
	"github.com/bazelbuild/buildtools/labels"
	"github.com/bmatcuk/doublestar/v4"
)

// The kinds of rule.
const (
	Library   = "ppy_library"
	Binary    = "ppy_binary"
	Test      = "ppy_test"
	Extension = "ppy_extension"
	Filegroup = "filegroup"
)

// PythonStdlib returns the target, in our repository of some name, for the standard modules that need an interpreter.
func PythonStdlib(ruleSet string) labels.Label {
	return labels.Label{Repository: ruleSet, Package: "rules", Target: "python_stdlib"}
}

var (
	buildNames = []string{"BUILD.bazel", "BUILD"}
	rootMarks  = []string{"MODULE.bazel", "REPO.bazel", "WORKSPACE.bazel", "WORKSPACE"}
)

// Target is a call of a rule in a BUILD file.
type Target struct {
	Label labels.Label
	Kind  string // of the rule, or of the one that a Gazelle directive says it stands for
	Rule  *build.Rule

	Srcs, Deps, Embed []labels.Label
	Roots             []string // its imports, relative to the repository
	// UnreadSrcs and UnreadDeps say that the attribute has more than could be followed.
	UnreadSrcs, UnreadDeps bool
}

// IsPpy reports whether the target is one of our rules.
func (t *Target) IsPpy() bool {
	return t.Kind == Library || t.Kind == Binary || t.Kind == Test || t.Kind == Extension
}

// Repository is the targets of the BUILD files that have been added.
type Repository struct {
	Root    string
	Targets []*Target
	byLabel map[labels.Label]*Target
	kinds   map[string]string // the rule behind each macro
}

// NewRepository returns a repository without targets.
func NewRepository(root string) *Repository {
	return &Repository{Root: root, byLabel: map[labels.Label]*Target{}, kinds: map[string]string{}}
}

func firstFile(folder string, names []string) string {
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil && !info.IsDir() {
			return filepath.Join(folder, name)
		}
	}
	return ""
}

// BuildFile returns the path of a folder's BUILD file, or "".
func BuildFile(folder string) string { return firstFile(folder, buildNames) }

// IsBuildFile reports whether a path is named like a BUILD file.
func IsBuildFile(file string) bool { return slices.Contains(buildNames, filepath.Base(file)) }

// IsRoot reports whether a repository starts at a folder.
func IsRoot(folder string) bool { return firstFile(folder, rootMarks) != "" }

// FindRoot returns the top of the repository around an absolute folder, or "".
func FindRoot(folder string) string {
	for ; !IsRoot(folder); folder = filepath.Dir(folder) {
		if folder == filepath.Dir(folder) {
			return ""
		}
	}
	return folder
}

// IsForeign reports whether a folder inside a project holds none of the project's own sources:
// it is hidden, a cache, a virtual environment or another repository.
func IsForeign(folder string) bool {
	name := filepath.Base(folder)
	return name[0] == '.' || name == "__pycache__" || name == "node_modules" || name == "site-packages" ||
		IsRoot(folder) || firstFile(folder, []string{"pyvenv.cfg"}) != ""
}

// Target returns the target of a label, or nil.
func (r *Repository) Target(label labels.Label) *Target { return r.byLabel[label] }

// Add reads a package's BUILD file. Those above it must have been added.
func (r *Repository) Add(pkg string, file *build.File) {
	r.readKindDirectives(file)
	e := &evaluator{folder: filepath.Join(r.Root, pkg), variables: map[string]value{}}
	for _, statement := range file.Stmt {
		switch statement := statement.(type) {
		case *build.AssignExpr:
			if name, ok := statement.LHS.(*build.Ident); ok {
				assigned := e.eval(statement.RHS)
				if statement.Op != "=" {
					assigned = e.eval(name).plus(assigned)
				}
				e.variables[name.Name] = assigned
			}
		case *build.CallExpr:
			if rule := build.NewRule(statement); rule.ExplicitName() != "" {
				r.addRule(pkg, rule, e)
			}
		}
	}
}

func (r *Repository) readKindDirectives(file *build.File) {
	for _, statement := range file.Stmt {
		for _, comment := range slices.Concat(statement.Comment().Before, statement.Comment().After) {
			switch words := strings.Fields(strings.TrimPrefix(comment.Token, "#")); {
			case len(words) == 4 && words[0] == "gazelle:map_kind":
				r.kinds[words[2]] = words[1]
			case len(words) == 3 && words[0] == "gazelle:alias_kind":
				r.kinds[words[1]] = words[2]
			}
		}
	}
}

func (r *Repository) addRule(pkg string, rule *build.Rule, e *evaluator) {
	t := &Target{Label: labels.Label{Package: pkg, Target: rule.ExplicitName()}, Kind: rule.Kind(), Rule: rule}
	if kind, ok := r.kinds[t.Kind]; ok {
		t.Kind = kind
	}
	r.Targets, r.byLabel[t.Label] = append(r.Targets, t), t
	if !t.IsPpy() && t.Kind != Filegroup && !strings.HasPrefix(t.Kind, "py_") {
		return
	}
	read := func(attribute string) (all []labels.Label, unread bool) {
		found := e.eval(rule.Attr(attribute))
		for _, text := range found.texts {
			all = append(all, labels.ParseRelative(text, pkg))
		}
		return all, found.unread
	}
	t.Srcs, t.UnreadSrcs = read("srcs")
	t.Deps, t.UnreadDeps = read("deps")
	t.Embed, _ = read("embed")
	for _, root := range e.eval(rule.Attr("imports")).texts {
		t.Roots = append(t.Roots, path.Join(pkg, root))
	}
}

// Files returns a target's source files, relative to the repository, and whether those are all.
func (r *Repository) Files(t *Target) (files []string, complete bool) {
	complete = true
	seen := map[*Target]bool{}
	var expand func(*Target)
	expand = func(t *Target) {
		seen[t], complete = true, complete && !t.UnreadSrcs
		for _, label := range t.Srcs {
			switch inner := r.byLabel[label]; {
			case inner == nil && label.Repository == "" && IsSource(label.Target):
				files = append(files, path.Join(label.Package, label.Target))
			case inner == nil || inner.Kind != Filegroup:
				complete = false
			case !seen[inner]:
				expand(inner)
			}
		}
	}
	expand(t)
	return files, complete
}

// value is the strings that an expression may give.
type value struct {
	texts  []string
	unread bool
}

func (v value) plus(other value) value {
	return value{slices.Concat(v.texts, other.texts), v.unread || other.unread}
}

type evaluator struct {
	folder    string
	variables map[string]value
}

func (e *evaluator) eval(expr build.Expr) (result value) {
	switch expr := expr.(type) {
	case nil:
		return value{}
	case *build.StringExpr:
		return value{texts: []string{expr.Value}}
	case *build.ListExpr:
		for _, item := range expr.List {
			part := e.eval(item)
			result = value{append(result.texts, part.texts...), result.unread || part.unread}
		}
		return result
	case *build.BinaryExpr:
		if _, joinsText := expr.X.(*build.StringExpr); expr.Op == "+" && !joinsText {
			return e.eval(expr.X).plus(e.eval(expr.Y))
		}
	case *build.Ident:
		if known, ok := e.variables[expr.Name]; ok {
			return known
		}
	case *build.CallExpr:
		return e.call(expr)
	}
	return value{unread: true}
}

func (e *evaluator) call(call *build.CallExpr) (result value) {
	rule := build.NewRule(call)
	argument := func(position int, name string) build.Expr {
		if position < len(call.List) {
			if _, named := call.List[position].(*build.AssignExpr); !named {
				return call.List[position]
			}
		}
		return rule.Attr(name)
	}
	if rule.Kind() == "glob" {
		return e.glob(e.eval(argument(0, "include")), e.eval(argument(1, "exclude")))
	}
	branches, ok := argument(0, "x").(*build.DictExpr)
	if !ok || rule.Kind() != "select" {
		return value{unread: true}
	}
	for _, branch := range branches.List {
		result = result.plus(e.eval(branch.Value))
	}
	return result
}

func (e *evaluator) glob(include, exclude value) value {
	result := value{unread: include.unread || exclude.unread}
	for _, pattern := range include.texts {
		found, err := doublestar.Glob(os.DirFS(e.folder), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		result.unread = result.unread || err != nil
		for _, file := range found {
			excludes := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, file) }
			if IsSource(file) && !slices.ContainsFunc(exclude.texts, excludes) && !e.inSubpackage(file) {
				result.texts = append(result.texts, ":"+file)
			}
		}
	}
	slices.Sort(result.texts)
	result.texts = slices.Compact(result.texts)
	return result
}

func (e *evaluator) inSubpackage(file string) bool {
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if BuildFile(filepath.Join(e.folder, folder)) != "" {
			return true
		}
	}
	return false
}

// PluginFiles returns the paths of the plugins that an attribute of a package's rule lists.
func (r *Repository) PluginFiles(rule *build.Rule, attribute, pkg string) (paths []string) {
	for _, text := range rule.AttrStrings(attribute) {
		if plugin := r.byLabel[labels.ParseRelative(text, pkg)]; plugin != nil {
			for _, source := range plugin.Rule.AttrStrings("srcs") {
				file := labels.ParseRelative(source, plugin.Label.Package)
				paths = append(paths, filepath.Join(r.Root, file.Package, file.Target))
			}
		}
	}
	return paths
}
