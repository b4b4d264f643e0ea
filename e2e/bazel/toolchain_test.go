package bazel

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"rules_ppy/compiler/cc"
)

// The toolchain also takes a ppy that Bazel built, as it would one from rules_go.
func TestAnotherCCompiler(t *testing.T) {
	compiler, err := exec.LookPath("cc")
	must(t, err)
	w := shared(t, "classes")
	w.write("system/BUILD", fmt.Sprintf(`load("@rules_ppy//toolchain:defs.bzl", "ppy_toolchain")

genrule(name = "built", srcs = ["@rules_ppy//toolchain:ppy"], outs = ["ppy"], cmd = "cp $< $@", executable = True)

ppy_toolchain(name = "cc", ppy = ":built", platform = %q, cc = %q, copts = ["-O0"], env = {"PATH": "/usr/bin:/bin"})

toolchain(name = "system", toolchain = ":cc", toolchain_type = "@rules_ppy//toolchain:type")
`, cc.HostPlatform, compiler))
	t.Cleanup(func() { _ = os.Remove(w.path("system/BUILD")) })
	for _, action := range w.logged("build", "//classes:main", "--extra_toolchains=//system") {
		for _, input := range action.Inputs {
			if strings.Contains(input.Path, "ppy_zig") {
				t.Fatalf("%s reads %s", action.Mnemonic, input.Path)
			}
		}
	}
	w.equal(w.output(w.command("bazel-bin/classes/main")), w.onCPython("classes/main.ppy"))
}
