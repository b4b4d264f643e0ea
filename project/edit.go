package project

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
	"github.com/bazelbuild/buildtools/labels"
)

// DepsChange is what a target's deps gain and lose, as labels.
type DepsChange struct{ Add, Remove []string }

// Apply returns a BUILD file with the change made to a target's rule, and a line for each edit.
// The bytes outside that rule stay as they are.
func (c DepsChange) Apply(label, buildFile string, content []byte) ([]byte, []string, error) {
	if len(c.Add)+len(c.Remove) == 0 {
		return content, nil, nil
	}
	file, err := build.ParseBuild(buildFile, content)
	if err != nil {
		return nil, nil, err
	}
	own := labels.Parse(label)
	rule := topLevelRule(file, own.Target)
	if rule == nil {
		if len(c.Add) > 0 {
			err = fmt.Errorf("no call in %s has that name, so add to its deps yourself: %s", buildFile, strings.Join(c.Add, ", "))
		}
		return content, nil, err
	}
	start, end := rule.Call.Span()
	edits := append(c.removeFrom(rule, own.Package), c.addTo(rule, own.Package)...)

	rule.Call.Comments = build.Comments{} // they lie outside the span
	text := bytes.TrimSpace(build.FormatWithoutRewriting(&build.File{Type: build.TypeBuild, Stmt: []build.Expr{rule.Call}}))
	if bytes.Contains(content, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	return slices.Concat(content[:start.Byte], text, content[end.Byte:]), edits, nil
}

func topLevelRule(file *build.File, name string) *build.Rule {
	for _, statement := range file.Stmt {
		if call, ok := statement.(*build.CallExpr); ok && build.NewRule(call).ExplicitName() == name {
			return build.NewRule(call)
		}
	}
	return nil
}

// literalLists returns the lists in a sum such as [...] + COMMON + select(...).
func literalLists(expr build.Expr) []*build.ListExpr {
	switch expr := expr.(type) {
	case *build.ListExpr:
		return []*build.ListExpr{expr}
	case *build.BinaryExpr:
		return append(literalLists(expr.X), literalLists(expr.Y)...)
	}
	return nil
}

var keepMark = regexp.MustCompile(`^#\s*keep\b`)

func isKept(expr build.Expr) bool {
	return slices.ContainsFunc(slices.Concat(expr.Comment().Before, expr.Comment().Suffix), func(comment build.Comment) bool {
		return keepMark.MatchString(comment.Token)
	})
}

func (c DepsChange) removeFrom(rule *build.Rule, pkg string) (edits []string) {
	attribute := rule.AttrDefn("deps")
	if attribute == nil || isKept(attribute) || isKept(attribute.RHS) {
		return nil
	}
	for _, list := range literalLists(attribute.RHS) {
		list.List = slices.DeleteFunc(list.List, func(item build.Expr) bool {
			text, ok := item.(*build.StringExpr)
			if !ok || isKept(item) || !slices.ContainsFunc(c.Remove, func(label string) bool { return labels.Equal(label, text.Value, pkg) }) {
				return false
			}
			edits = append(edits, "remove "+text.Value)
			return true
		})
	}
	if list, ok := attribute.RHS.(*build.ListExpr); ok && len(list.List)+len(c.Add) == 0 && !hasComments(attribute) && !hasComments(&list.End) {
		rule.DelAttr("deps")
	}
	return edits
}

func hasComments(expr build.Expr) bool {
	return len(expr.Comment().Before)+len(expr.Comment().Suffix) > 0
}

func (c DepsChange) addTo(rule *build.Rule, pkg string) (edits []string) {
	if len(c.Add) == 0 {
		return nil
	}
	switch deps := rule.Attr("deps"); {
	case deps == nil:
		rule.SetAttr("deps", &build.ListExpr{})
	case literalLists(deps) == nil:
		rule.SetAttr("deps", &build.BinaryExpr{X: deps, Op: "+", Y: &build.ListExpr{}})
	}
	list := literalLists(rule.Attr("deps"))[0]
	for _, label := range c.Add {
		label = labels.Shorten(label, pkg)
		list.List = append(list.List, &build.StringExpr{Value: label})
		edits = append(edits, "add "+label)
	}
	build.SortStringList(list)
	return edits
}
