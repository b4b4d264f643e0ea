package fixdeps

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// target is a PPy rule. Labels are as the main repository writes them, in full.
type target struct {
	Label     string
	IsLibrary bool
	Sources   map[string]string // paths by module

	buildFile   string
	deps, embed []string
}

type graph struct {
	selected  []*target
	targets   map[string]*target
	providers map[string][]string // the labels of libraries, by module
	packages  map[string]bool     // every package that has a module below it
}

//go:embed describe.cquery
var describe []byte

const ppyRules = `kind("^ppy_(library|binary|test) rule$", %s)`

func loadGraph(ctx context.Context, patterns []string) (*graph, error) {
	scratch, err := os.MkdirTemp("", "ppy-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	b := &bazel{ctx, scratch}

	selected, err := b.queryRules(fmt.Sprintf(ppyRules, setOf(patterns)))
	if err != nil {
		return nil, err
	}
	g := &graph{targets: map[string]*target{}, providers: map[string][]string{}, packages: map[string]bool{}}
	// Of other repositories, the libraries that this one already uses are known.
	all := fmt.Sprintf(ppyRules, "//...")
	labels, err := b.withFile("--query_file", fmt.Sprintf(ppyRules, all+" + labels(deps, "+all+") + @rules_ppy//rules/runfiles"), "query")
	if err != nil {
		return nil, err
	}
	described, err := b.describe(strings.Split(strings.TrimSpace(string(labels)), "\n"))
	if err != nil {
		return nil, err
	}
	for _, t := range described {
		g.add(t)
	}
	for _, rule := range selected {
		if t := g.targets[rule.Label]; t != nil && strings.HasPrefix(t.Label, "//") {
			t.buildFile, t.deps, t.embed = rule.buildFile, rule.deps, rule.embed
			g.selected = append(g.selected, t)
		}
	}
	return g, b.locateSources(g.selected)
}

func (g *graph) add(t *target) {
	if g.targets[t.Label] != nil {
		return // in another configuration
	}
	g.targets[t.Label] = t
	if !t.IsLibrary {
		return
	}
	for module := range t.Sources {
		g.providers[module] = append(g.providers[module], t.Label)
		slices.Sort(g.providers[module])
		for i, c := range module {
			if c == '.' {
				g.packages[module[:i]] = true
			}
		}
	}
}

// setOf quotes target patterns for the query language, which has no escapes.
func setOf(patterns []string) string {
	words := make([]string, len(patterns))
	for i, pattern := range patterns {
		quote := `"`
		if strings.Contains(pattern, quote) {
			quote = "'"
		}
		words[i] = quote + pattern + quote
	}
	return "set(" + strings.Join(words, " ") + ")"
}

type bazel struct {
	ctx     context.Context
	scratch string
}

func (b *bazel) run(args ...string) ([]byte, error) {
	command := exec.CommandContext(b.ctx, "bazel", args...)
	var messages strings.Builder
	command.Stderr = &messages
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("bazel %s: %w\n%s", args[0], err, &messages)
	}
	return output, nil
}

// withFile runs Bazel with a flag that names a file of some text, which may be too long for an argument.
func (b *bazel) withFile(flag, text string, args ...string) ([]byte, error) {
	file := filepath.Join(b.scratch, "argument")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		return nil, err
	}
	return b.run(append(args, flag+"="+file)...)
}

func decodeStream[T any](text []byte) (values []*T, err error) {
	for decoder := json.NewDecoder(bytes.NewReader(text)); err == nil && decoder.More(); {
		values = append(values, new(T))
		err = decoder.Decode(values[len(values)-1])
	}
	return values, err
}

var lineAndColumn = regexp.MustCompile(`:\d+:\d+$`)

// queryRules returns targets with their BUILD file and dependencies, in all branches of any select.
func (b *bazel) queryRules(expression string) ([]*target, error) {
	output, err := b.withFile("--query_file", expression, "query", "--output=streamed_jsonproto", "--proto:output_rule_attrs=deps,embed")
	if err != nil {
		return nil, err
	}
	results, err := decodeStream[struct {
		Rule struct {
			Name, Location string
			Attribute      []struct {
				Name            string
				StringListValue []string
			}
		}
	}](output)
	var targets []*target
	for _, result := range results {
		lists := map[string][]string{}
		for _, attribute := range result.Rule.Attribute {
			lists[attribute.Name] = attribute.StringListValue
		}
		buildFile := lineAndColumn.ReplaceAllString(result.Rule.Location, "")
		targets = append(targets, &target{Label: result.Rule.Name, buildFile: buildFile, deps: lists["deps"], embed: lists["embed"]})
	}
	return targets, err
}

// describe analyses targets, so that the rules themselves name the modules.
func (b *bazel) describe(labels []string) ([]*target, error) {
	format := filepath.Join(b.scratch, "describe.cquery")
	if err := os.WriteFile(format, describe, 0o600); err != nil {
		return nil, err
	}
	output, err := b.withFile("--query_file", setOf(labels), "cquery", "--output=starlark", "--starlark:file="+format)
	if err != nil {
		return nil, err
	}
	targets, err := decodeStream[target](output)
	if err != nil {
		return nil, err
	}
	apparent, err := b.apparentNames(targets)
	for _, t := range targets {
		repository, rest, _ := strings.Cut(strings.TrimLeft(t.Label, "@"), "//")
		if name, ok := apparent[repository]; ok {
			repository = name
		}
		if t.Label = "//" + rest; repository != "" {
			t.Label = "@" + repository + t.Label
		}
	}
	return targets, err
}

// apparentNames maps canonical repository names to the main repository's. Only Bzlmod has both.
func (b *bazel) apparentNames(targets []*target) (map[string]string, error) {
	if !slices.ContainsFunc(targets, func(t *target) bool { return strings.HasPrefix(t.Label, "@@") }) {
		return nil, nil
	}
	output, err := b.run("mod", "dump_repo_mapping", "")
	if err != nil {
		return nil, err
	}
	var canonical map[string]string
	err = json.Unmarshal(output, &canonical)
	apparent := map[string]string{}
	for name, repository := range canonical {
		if repository != "" {
			apparent[repository] = name
		}
	}
	return apparent, err
}

// locateSources builds the targets' generated sources, and makes all their paths absolute.
func (b *bazel) locateSources(targets []*target) error {
	output, err := b.run("info", "workspace", "execution_root", "output_base")
	if err != nil {
		return err
	}
	info := map[string]string{}
	for line := range strings.Lines(string(output)) {
		key, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), ": ")
		info[key] = value
	}
	var generating []string
	for _, t := range targets {
		for module, path := range t.Sources {
			root := "workspace"
			if strings.HasPrefix(path, "bazel-out/") {
				root, generating = "execution_root", append(generating, t.Label)
			} else if strings.HasPrefix(path, "external/") {
				root = "output_base"
			}
			t.Sources[module] = filepath.Join(info[root], path)
		}
	}
	if len(generating) > 0 {
		_, err = b.withFile("--target_pattern_file", strings.Join(generating, "\n"), "build", "--output_groups=ppy_sources")
	}
	return err
}
