//go:build slow

package e2e

import (
	"os/exec"
	"testing"

	"rules_ppy/compiler/cc"
	"rules_ppy/compiler/driver"
)

func TestSlowProgramsOnHost(t *testing.T) { verifyAll(t, cc.HostPlatform, "env") }

// The rest need an x86-64 Linux with Debian's qemu-user, libc6-arm64-cross and wine, or their like.

func TestSlowProgramsOnArm64(t *testing.T) {
	verifyAll(t, "linux_arm64", "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")
}

func TestSlowProgramsOnMusl(t *testing.T) { verifyAll(t, "linux_amd64_musl", "env") }

func TestSlowProgramsOnWindows(t *testing.T) {
	t.Setenv("WINEPREFIX", t.TempDir())
	t.Setenv("WINEDEBUG", "-all")
	t.Cleanup(func() { _ = exec.Command("wineserver", "--kill").Run() })
	must(t, exec.Command("wine", "wineboot", "--init").Run())
	verifyAll(t, "windows_amd64", "wine")
}

func verifyAll(t *testing.T, platform string, emulator ...string) {
	_, err := exec.LookPath(emulator[0])
	must(t, err)
	builder := newBuilder(t, driver.BuildOptions{Platform: platform, Optimise: true})
	eachProgram(t, func(t *testing.T, p *program) { p.verify(t, builder, emulator...) })
}
