package editor

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// TestNeovim runs testdata/session.lua with the manual's settings, on files with CRLF in a folder with an odd name.
func TestNeovim(t *testing.T) {
	home := t.TempDir()
	folder := filepath.Join(home, "café #1")
	crlf := func(text []byte) string { return strings.ReplaceAll(string(text), "\n", "\r\n") }
	files := txtar.Parse([]byte(read(t, "testdata/project.txtar"))).Files
	for _, file := range files {
		if !strings.HasPrefix(file.Name, "after/") {
			write(t, folder, file.Name, crlf(file.Data))
		}
	}
	_, settings, _ := strings.Cut(read(t, "../../docs/editor.md"), "```lua\n")
	settings, _, _ = strings.Cut(settings, "```")
	write(t, home, "init.lua", settings)
	session, err := filepath.Abs("testdata/session.lua")
	must(t, err)

	neovim := exec.CommandContext(t.Context(), "nvim", "--headless", "-n", "-i", "NONE", "-u", filepath.Join(home, "init.lua"), "-l", session)
	neovim.Dir, neovim.Env = folder, append(os.Environ(), "XDG_STATE_HOME="+home, "PPY_CACHE="+home)
	if output, err := neovim.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, file := range files {
		if name, ok := strings.CutPrefix(file.Name, "after/"); ok && read(t, folder, name) != crlf(file.Data) {
			t.Errorf("%s is now %q", name, read(t, folder, name))
		}
	}
}
