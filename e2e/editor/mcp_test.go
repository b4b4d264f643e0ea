package editor

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestMCP(t *testing.T) {
	server := exec.Command("ppy", "mcp")
	server.Dir = t.TempDir()
	write(t, server.Dir, "good.ppy", "def twice(x):\r\n    return x + x\r\n\r\nprint('🍰', twice(2))\r\n")
	write(t, server.Dir, "bad.ppy", "n: int = ''\n")
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	must(t, err)
	type arguments = map[string]any
	for _, call := range []struct {
		tool string
		arguments
		want  string
		fails bool
	}{
		{"check", arguments{"paths": []string{"good.ppy"}}, "no errors", false},
		{"check", arguments{"paths": []string{"."}}, "bad.ppy:1:10: error[E1301]", false},
		{"check", arguments{"paths": []string{}}, "at least one path", true},
		{"type_at_position", arguments{"path": "good.ppy", "line": 4, "column": 12}, "good.ppy:1:5", false},
		{"type_at_position", arguments{"path": "bad.ppy", "line": 1, "column": 1}, "n: ", false},
		{"type_at_position", arguments{"path": "good.ppy", "line": 9, "column": 1}, "has no position 9:1", true},
		{"type_at_position", arguments{"path": "none.ppy", "line": 1, "column": 1}, "no such file", true},
		{"infer", arguments{"path": "good.ppy"}, "used as  (x: int) -> int", false},
		{"explain", arguments{"subject": "e1301"}, "E1301", false},
		{"explain", arguments{"subject": "good.ppy"}, "good.ppy", false},
		{"explain", arguments{"subject": "bad.ppy"}, "error[E1301]", false},
		{"explain", arguments{}, "subject", true},
	} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: call.tool, Arguments: call.arguments})
		must(t, err)
		if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, call.want) || result.IsError != call.fails {
			t.Errorf("%s %v: got %q, failure %v", call.tool, call.arguments, text, result.IsError)
		}
	}
	must(t, session.Close())
}
