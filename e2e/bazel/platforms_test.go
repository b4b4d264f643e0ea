//go:build slow

package bazel

import (
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"fmt"
	"go/version"
	"os"
	"strings"
	"testing"

	"rules_ppy/compiler/driver"
)

func TestSlowEveryPlatformLinks(t *testing.T) {
	for platform, want := range map[string]string{
		"linux_amd64":      "EM_X86_64 with glibc 2.28 or older",
		"linux_arm64":      "EM_AARCH64 with glibc 2.28 or older",
		"linux_amd64_musl": "EM_X86_64",
		"linux_arm64_musl": "EM_AARCH64",
		"macos_amd64":      "CpuAmd64",
		"macos_arm64":      "CpuArm64",
		"windows_amd64":    "PE 0x8664",
	} {
		t.Run(platform, func(t *testing.T) {
			w := shared(t)
			w.addExample()
			args := []string{"//cli:ledger", "--platforms=@rules_ppy//toolchain/platforms:" + platform, onlyImportedModules}
			if platform == "macos_arm64" { // no program runs there, so nothing else would miss a function
				args = []string{w.addProgramWithEveryModule(), args[1]}
			}
			w.run(append([]string{"build"}, args...)...)
			w.equal(describeExecutable(t, w.path(strings.TrimSpace(w.run(append([]string{"cquery", "--output=files"}, args...)...)))), want)
		})
	}
}

func (w *workspace) addProgramWithEveryModule() string {
	modules, err := driver.LibraryModules()
	must(w, err)
	var text strings.Builder
	for _, module := range modules {
		if !strings.Contains("."+module.Name, "._") {
			fmt.Fprintln(&text, "import", module.Name)
		}
	}
	w.write("every/module.ppy", text.String())
	w.write("every/BUILD", loadRules+`ppy_binary(name = "module", srcs = ["module.ppy"])`)
	w.Cleanup(func() { _ = os.RemoveAll(w.path("every")) })
	return "//every:module"
}

func describeExecutable(t *testing.T, path string) string {
	if file, err := macho.Open(path); err == nil {
		return file.Cpu.String()
	}
	if file, err := pe.Open(path); err == nil {
		return fmt.Sprintf("PE %#x", file.Machine)
	}
	file, err := elf.Open(path)
	must(t, err)
	if file.Section(".dynamic") == nil {
		return file.Machine.String()
	}
	symbols, err := file.ImportedSymbols()
	must(t, err)
	newest := "go2.28" // go/version orders dotted numbers
	for _, symbol := range symbols {
		if needed := strings.Replace(symbol.Version, "GLIBC_", "go", 1); version.Compare(needed, newest) > 0 {
			newest = needed
		}
	}
	return fmt.Sprintf("%s with glibc %s or older", file.Machine, newest[2:])
}
