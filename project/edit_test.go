package project

import (
	"strings"
	"testing"
)

func TestEditTouchesOnlyItsRule(t *testing.T) {
	const before, after = "other( name='é' )  # odd\n\n# About cart.\n", "  # trailing\nlast(x = [1,2])"
	cases := map[string]struct {
		DepsChange
		rule, want string
	}{
		"first dependency": {
			DepsChange{Add: []string{"//shop:money"}},
			`ppy_library(name = "cart")`,
			"ppy_library(\n    name = \"cart\",\n    deps = [\":money\"],\n)",
		},
		"last dependency": {
			DepsChange{Remove: []string{"//tax:tax"}},
			"ppy_library(\n    name = \"cart\",\n    srcs = [],\n    deps = [\"//tax\"],\n)",
			"ppy_library(\n    name = \"cart\",\n    srcs = [],\n)",
		},
		"comments and keep": {
			DepsChange{Add: []string{"@dep//b:b"}, Remove: []string{"//a:a", "//c:c"}},
			"ppy_library(\n    name = \"cart\",  # why\n    deps = [\n        \"//a\",  # keep\n        \"//c\",\n    ],\n)",
			"ppy_library(\n    name = \"cart\",  # why\n    deps = [\n        \"//a\",  # keep\n        \"@dep//b\",\n    ],\n)",
		},
		"variable": {
			DepsChange{Add: []string{"//a:a"}, Remove: []string{"//c:c"}},
			"ppy_library(\n    name = \"cart\",\n    deps = COMMON,\n)",
			"ppy_library(\n    name = \"cart\",\n    deps = COMMON + [\"//a\"],\n)",
		},
	}
	for name, c := range cases {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			file := func(rule string) string { return strings.ReplaceAll(before+rule+after, "\n", lineEnd) }
			got, _, err := c.Apply("//shop:cart", "BUILD", []byte(file(c.rule)))
			if string(got) != file(c.want) || err != nil {
				t.Errorf("%s: got %q, %v\nwant %q", name, got, err, file(c.want))
			}
		}
	}
}

func TestGeneratedRuleIsLeftToTheUser(t *testing.T) {
	_, _, err := DepsChange{Add: []string{"//a:a"}}.Apply("//shop:cart", "BUILD", []byte(`[ppy_library(name = n) for n in NAMES]`))
	if err == nil || !strings.Contains(err.Error(), "//a:a") {
		t.Errorf("got %v", err)
	}
}
