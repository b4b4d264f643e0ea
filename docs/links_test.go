package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```")
	link        = regexp.MustCompile(`\]\(([\w./-]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

func prose(t *testing.T, page string) string {
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(text), "")
}

func TestEveryLinkLeadsSomewhereAndEveryPageIsInTheIndex(t *testing.T) {
	pages, _ := filepath.Glob("*.md")
	for _, page := range pages {
		if page != "README.md" && !strings.Contains(prose(t, "README.md"), "("+page+")") {
			t.Errorf("README.md, the index, lacks %s", page)
		}
	}
	for _, page := range append(pages, "../README.md") {
		for _, found := range link.FindAllStringSubmatch(prose(t, page), -1) {
			target, anchor := filepath.Join(filepath.Dir(page), found[1]), found[2]
			if found[1] == "" {
				target = page
			}
			hasAnchor := func(title []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == anchor
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(prose(t, target), -1), hasAnchor) {
				t.Errorf("%s: %s has no heading %s", page, target, anchor)
			}
		}
	}
}
