// Package workspacetest makes workspaces for tests.
package workspacetest

import (
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"rules_ppy/compiler/frontend"
	"rules_ppy/editor/workspace"
)

// New returns a workspace in a new folder, which holds the files of a txtar archive.
func New(t testing.TB, archive string) *workspace.Workspace {
	t.Helper()
	root := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(archive)), root); err != nil {
		t.Fatal(err)
	}
	return At(t, root)
}

// At returns a workspace that knows nothing yet of a folder.
func At(t testing.TB, root string) *workspace.Workspace {
	t.Helper()
	w, err := workspace.New(root, frontend.Options{}, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	return w
}
