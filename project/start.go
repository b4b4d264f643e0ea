package project

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

//go:embed example
var example embed.FS

// Started is what Start did.
type Started struct {
	Written    []string
	HasExample bool // the folder had no sources, so it got a small program
}

// Start makes a folder a Bazel module that gets the rules from a checkout or an archive. It only
// adds to files, and only what they lack.
func Start(folder, rules string) (started Started, err error) {
	dependency, err := dependencyOn(rules)
	if err != nil {
		return started, err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return started, err
	}
	add := func(name, mark, text string) {
		path := filepath.Join(folder, name)
		if wrote, failure := appendUnless(path, mark, text); failure != nil {
			err = errors.Join(err, failure)
		} else if wrote && !slices.Contains(started.Written, path) {
			started.Written = append(started.Written, path)
		}
	}
	if firstFile(folder, []string{"MODULE.bazel"}) == "" {
		add("MODULE.bazel", "module(", fmt.Sprintf("module(name = %s)\n", quote(moduleNameOf(folder))))
	}
	add("MODULE.bazel", `name = "rules_ppy"`, dependency)
	add(".gitignore", "bazel-", "/bazel-*\n")
	if sources := filepath.Join(folder, "src"); hasSources(sources) && firstFile(sources, []string{"__init__.py", "__init__.ppy"}) == "" {
		add(filepath.Join("src", filepath.Base(cmp.Or(BuildFile(sources), buildNames[0]))), "gazelle:ppy_root", "# gazelle:ppy_root\n")
	}
	if started.HasExample = !hasSources(folder); started.HasExample {
		files, _ := example.ReadDir("example")
		for _, file := range files {
			text, _ := example.ReadFile("example/" + file.Name())
			add(file.Name(), string(text), string(text))
		}
	}
	return started, err
}

func quote(text string) string { return build.FormatString(&build.StringExpr{Value: text}) }

// dependencyOn returns the lines of a MODULE.bazel that bring in the rules.
func dependencyOn(rules string) (string, error) {
	rules, err := filepath.Abs(rules)
	if err != nil {
		return "", err
	}
	const form = "bazel_dep(name = \"rules_ppy\")\n%s(\n    module_name = \"rules_ppy\",\n    %s,\n)\n"
	if firstFile(rules, []string{"rules/defs.bzl"}) != "" {
		return fmt.Sprintf(form, "local_path_override", "path = "+quote(rules)), nil
	}
	if !strings.HasSuffix(rules, ".tar.gz") {
		return "", fmt.Errorf("%s is neither a checkout of rules_ppy nor its .tar.gz archive", rules)
	}
	archive, err := os.ReadFile(rules)
	sum, address := sha256.Sum256(archive), url.URL{Scheme: "file", Path: filepath.ToSlash(rules)}
	return fmt.Sprintf(form, "archive_override", fmt.Sprintf("integrity = \"sha256-%s\",\n    urls = [%s]",
		base64.StdEncoding.EncodeToString(sum[:]), quote(address.String()))), err
}

// moduleNameOf returns the nearest to a folder's name that Bazel allows.
func moduleNameOf(folder string) string {
	absolute, _ := filepath.Abs(folder) // it has just been made
	name := regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(filepath.Base(absolute)), "_")
	return cmp.Or(strings.TrimRight(strings.TrimLeft(name, "_0123456789"), "_"), "main")
}

// appendUnless adds a paragraph to a file, unless the file holds a mark.
func appendUnless(path, mark, text string) (wrote bool, err error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	existing := string(content)
	if strings.Contains(existing, mark) {
		return false, nil
	}
	if existing != "" {
		if text = "\n" + text; !strings.HasSuffix(existing, "\n") {
			text = "\n" + text
		}
	}
	if strings.Contains(existing, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return true, os.WriteFile(path, []byte(existing+text), 0o644)
}

func hasSources(folder string) (found bool) {
	Walk(folder, func(path string, isFolder bool) { found = found || !isFolder && IsSource(path) })
	return found
}

// Walk visits a folder and what is in it, foreign folders aside. What cannot be listed is empty.
func Walk(folder string, visit func(path string, isFolder bool)) {
	visit(folder, true)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); !entry.IsDir() {
			visit(path, false)
		} else if !IsForeign(path) {
			Walk(path, visit)
		}
	}
}
