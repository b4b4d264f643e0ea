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
	for _, action := range w.logged("build", "//classes:main", "--extra_toolchains=//system", onlyImportedModules) {
		for _, input := range action.Inputs {
			if strings.Contains(input.Path, "ppy_zig") {
				t.Fatalf("%s reads %s", action.Mnemonic, input.Path)
			}
		}
	}
	w.equal(w.output(w.command("bazel-bin/classes/main")), w.onCPython("classes/main.ppy"))
}

const onlyImportedModules = "--@rules_ppy//toolchain:whole_library=false"

func TestOnlyImportedModulesAreCompiled(t *testing.T) {
	w := shared(t, "chain")
	w.replace("chain/low.ppy", "def scale", "import colorsys\n\nGREY = colorsys.hsv_to_rgb(0, 0, 0.5)\nprint(GREY)\n\ndef scale")
	w.equal(w.run("run", "//chain:main", onlyImportedModules), w.onCPython("chain/main.ppy"))
	archives := ""
	for shard := range 4 {
		archives += w.read(fmt.Sprintf("bazel-bin/chain/main.parts/modules%d.a", shard))
	}
	if w.expect(archives, "colorsys.o"); strings.Contains(archives, "argparse") || strings.Contains(archives, "builtins.o") {
		t.Error("the program compiles modules that it does not import, or that all programs share")
	}
	w.replace("chain/low.ppy", "n * 3", "n * 13")
	w.equal(w.logged("build", "//chain:main", onlyImportedModules).targets("PpyLibrary"), "")
}
