//go:build slow

package e2e

import (
	"context"
	"math"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"rules_ppy/compiler/cc"
	"rules_ppy/compiler/driver"
	"rules_ppy/e2e/internal/cpython"
)

func TestSlowProgramsOnHost(t *testing.T) {
	builder := newBuilder(t, driver.BuildOptions{Platform: cc.HostPlatform, Optimise: true})
	eachProgram(t, func(t *testing.T, p *program) { p.verify(t, builder) })
}

// The rest need an x86-64 Linux with Debian's qemu-user, libc6-arm64-cross and wine, or their like.

func TestSlowProgramsOnArm64(t *testing.T) {
	verifyOnLinux(t, "linux_arm64", "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")
}

func TestSlowProgramsOnMusl(t *testing.T) { verifyOnLinux(t, "linux_amd64_musl", "env") }

func verifyOnLinux(t *testing.T, platform string, emulator ...string) {
	_, err := exec.LookPath(emulator[0])
	must(t, err)
	builder := newBuilder(t, driver.BuildOptions{Platform: platform, Optimise: true})
	eachProgramFor(t, platform, func(t *testing.T, p *program) {
		p.want = p.onCPython(t)
		p.compare(t, p.withLastBitsOf(p.want, p.runNatively(t, builder, emulator...)))
	})
}

// A program must print all that CPython for Windows prints. Where that has limits which we lack, as
// with dates before 1970, it may instead print all that CPython prints here, with Windows' line ends.
func TestSlowProgramsOnWindows(t *testing.T) {
	python := os.Getenv("PPY_WINDOWS_PYTHON")
	if python == "" {
		t.Fatal("PPY_WINDOWS_PYTHON must name a python.exe: run ./dev test-slow")
	}
	t.Setenv("WINEPREFIX", t.TempDir())
	t.Setenv("WINEDEBUG", "-all")
	t.Setenv("TZ", "UTC0") // Windows lacks the past of other zones
	t.Cleanup(func() { _ = exec.Command("wineserver", "--kill").Run() })
	must(t, exec.Command("wineserver", "--persistent").Run())
	must(t, exec.Command("wine", "wineboot", "--init").Run())
	builder := newBuilder(t, driver.BuildOptions{Platform: "windows_amd64", Optimise: true})
	eachProgramFor(t, "windows_amd64", func(t *testing.T, p *program) {
		got := p.runNatively(t, builder, "wine")
		p.want = p.run(t, func(ctx context.Context) *exec.Cmd {
			return cpython.CommandOn(ctx, []string{"wine", python, "-X", "utf8"}, p.importRoot, p.file)
		})
		if !p.want.equals(p.withLastBitsOf(p.want, got)) && !strings.HasSuffix(p.file, "_windows.ppy") {
			here := p.onCPython(t)
			if here.stdout = strings.ReplaceAll(here.stdout, "\n", "\r\n"); here.equals(p.withLastBitsOf(here, got)) {
				t.Log("prints what CPython prints here, and not what it prints on Windows")
				p.want = here
			}
		}
		p.compare(t, p.withLastBitsOf(p.want, got))
	})
}

// libmMark is a line of each program that prints results of the C library's mathematical functions.
const libmMark = "# The last bits of these results depend on the C library.\n"

var floatText = regexp.MustCompile(`\d+(\.\d+(e[+-]\d+)?|e[+-]\d+)`)

// withLastBitsOf gives a marked program's floats the wanted text, where they agree to 12 digits.
func (p *program) withLastBitsOf(want, got outcome) outcome {
	if source, _ := os.ReadFile(p.file); !strings.Contains(string(source), libmMark) {
		return got
	}
	wantLines, gotLines := strings.Split(want.stdout, "\n"), strings.Split(got.stdout, "\n")
	for i := range min(len(wantLines), len(gotLines)) {
		wanted := floatText.FindAllString(wantLines[i], -1)
		gotLines[i] = floatText.ReplaceAllStringFunc(gotLines[i], func(text string) string {
			if len(wanted) == 0 {
				return text
			}
			a, _ := strconv.ParseFloat(text, 64)
			b, _ := strconv.ParseFloat(wanted[0], 64)
			if math.Abs(a-b) <= 1e-12*b {
				text = wanted[0]
			}
			wanted = wanted[1:]
			return text
		})
	}
	got.stdout = strings.Join(gotLines, "\n")
	return got
}
