//go:build slow

package bazel

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// Bazel 9's Python rules are a download, and Bazel 7's are built in.
func TestSlowPythonTargets(t *testing.T) {
	w := createWorkspace(t, bazel7(t), "build --aspects=@rules_ppy//rules:defs.bzl%ppy_check_aspect --output_groups=ppy_check")
	t.Cleanup(w.remove)
	w.extract("python")
	w.write("WORKSPACE", fmt.Sprintf("local_repository(name = \"wheel\", path = \"wheel\")\n"+
		"local_repository(name = \"rules_ppy\", path = %q)", checkout)+registerToolchains)
	ran := w.logged("build", "//app:main")
	w.equal(ran.targets("PpyCheck"), "//app:legacy //app:low //app:main //app:middle @@wheel//:pkg")
	for _, action := range ran {
		w.equal(action.Mnemonic+" "+action.Runner, "PpyCheck worker")
	}

	w.replace("app/low.py", "1 + 2", "3 + 4")
	w.equal(w.logged("build", "//app:main").targets("PpyCheck"), "//app:low")

	for _, mistake := range []struct{ file, old, updated, want string }{
		{"low.py", "price: int", "price: str", "app/main.py:3:"},
		{"middle.py", `"picking"`, "404", "app/middle.py:8:"},
		{"main.py", "from", "import app.low\nfrom", "buildozer 'add deps //app:low' //app:main"},
		{"BUILD.bazel", "no-ppy-check", "checked", "app/legacy.py:3:"},
	} {
		w.replace("app/"+mistake.file, mistake.old, mistake.updated)
		w.expect(w.fail("build", "//app:main"), mistake.want)
		w.replace("app/"+mistake.file, mistake.updated, mistake.old)
	}

	must(t, os.CopyFS(w.path("stubs/stdlib"), os.DirFS(filepath.Join(os.Getenv("PPY_TYPESHED"), "stdlib"))))
	w.replace("app/main.py", "from", "import tkinter\n\ntkinter.Tk().mainloop()\nfrom")
	w.expect(w.fail("build", "//app:main"), "app/main.py:1:")
	w.run("build", "//app:main", "--@rules_ppy//rules:typeshed=//stubs")
}
