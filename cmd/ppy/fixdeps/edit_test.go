package fixdeps

import (
	"strings"
	"testing"
)

func TestEditTouchesOnlyItsRule(t *testing.T) {
	const before, after = "other( name='é' )  # odd\n\n# About cart.\n", "  # trailing\nlast(x = [1,2])"
	cases := map[string]struct {
		change
		rule, want string
	}{
		"first dependency": {
			change{add: []string{"//shop:money"}},
			`ppy_library(name = "cart")`,
			"ppy_library(\n    name = \"cart\",\n    deps = [\":money\"],\n)",
		},
		"last dependency": {
			change{remove: []string{"//tax:tax"}},
			"ppy_library(\n    name = \"cart\",\n    srcs = [],\n    deps = [\"//tax\"],\n)",
			"ppy_library(\n    name = \"cart\",\n    srcs = [],\n)",
		},
		"comments and keep": {
			change{add: []string{"@dep//b:b"}, remove: []string{"//a:a", "//c:c"}},
			"ppy_library(\n    name = \"cart\",  # why\n    deps = [\n        \"//a\",  # keep\n        \"//c\",\n    ],\n)",
			"ppy_library(\n    name = \"cart\",  # why\n    deps = [\n        \"//a\",  # keep\n        \"@dep//b\",\n    ],\n)",
		},
		"variable": {
			change{add: []string{"//a:a"}, remove: []string{"//c:c"}},
			"ppy_library(\n    name = \"cart\",\n    deps = COMMON,\n)",
			"ppy_library(\n    name = \"cart\",\n    deps = COMMON + [\"//a\"],\n)",
		},
	}
	for name, c := range cases {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			file := func(rule string) string { return strings.ReplaceAll(before+rule+after, "\n", lineEnd) }
			got, _, err := c.apply(&target{Label: "//shop:cart"}, []byte(file(c.rule)))
			if string(got) != file(c.want) || err != nil {
				t.Errorf("%s: got %q, %v\nwant %q", name, got, err, file(c.want))
			}
		}
	}
}

func TestGeneratedRuleIsLeftToTheUser(t *testing.T) {
	_, _, err := change{add: []string{"//a:a"}}.apply(&target{Label: "//shop:cart"}, []byte(`[ppy_library(name = n) for n in NAMES]`))
	if err == nil || !strings.Contains(err.Error(), "//a:a") {
		t.Errorf("got %v", err)
	}
}
