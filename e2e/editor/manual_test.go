package editor

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var exampleBlock = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```")

// followManual does what the walkthroughs say. A block that opens with "# NAME" is that file. In a
// console block each command must print the lines below it, and may fail only if one is an error.
func followManual(t *testing.T, withBazel bool) {
	checkout, err := filepath.Abs("../..")
	must(t, err)
	for _, page := range []string{"getting-started.md", "existing-project.md"} {
		t.Run(page, func(t *testing.T) {
			folder := t.TempDir()
			run := func(line string) (string, error) {
				command := exec.Command("sh", "-c", line)
				command.Dir, command.Env = folder, append(os.Environ(), "PPY_RULES="+checkout)
				output, err := command.CombinedOutput()
				return string(output), err
			}
			if withBazel {
				defer func() { _, _ = run("bazel clean --expunge") }()
			}
			for _, block := range exampleBlock.FindAllStringSubmatch(read(t, checkout, "docs", page), -1) {
				if first, _, _ := strings.Cut(block[2], "\n"); block[1] != "console" {
					write(t, folder, strings.TrimPrefix(first, "# "), block[2])
					continue
				}
				for _, step := range strings.Split("\n"+block[2], "\n$ ")[1:] {
					line, want, _ := strings.Cut(step, "\n")
					if inner, ok := strings.CutPrefix(line, "cd "); ok {
						folder = filepath.Join(folder, inner)
					} else if withBazel || !strings.HasPrefix(line, "bazel ") {
						output, err := run(line)
						if !hasLines(output, want) || err != nil && !strings.Contains(want, "error[") {
							t.Fatalf("%s: %v\n%s", line, err, output)
						}
					}
				}
			}
		})
	}
}

func hasLines(output, want string) (found bool) {
	for line := range strings.SplitSeq(want, "\n") {
		if _, output, found = strings.Cut(output, line); !found {
			return false
		}
	}
	return true
}

func TestManual(t *testing.T) { followManual(t, false) }
