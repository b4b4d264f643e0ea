package cc

import (
	"fmt"
	"runtime"
	"strings"
)

// Platform is an operating system, processor and C library that programs can be built for.
type Platform struct {
	Name      string
	OS        string // "linux", "macos" or "windows"
	zigTarget string
	triple    string // Clang's name for it
}

var platforms = []Platform{
	{"linux_amd64", "linux", "x86_64-linux-gnu.2.28", "x86_64-unknown-linux-gnu"},
	{"linux_arm64", "linux", "aarch64-linux-gnu.2.28", "aarch64-unknown-linux-gnu"},
	{"linux_amd64_musl", "linux", "x86_64-linux-musl", "x86_64-unknown-linux-musl"},
	{"linux_arm64_musl", "linux", "aarch64-linux-musl", "aarch64-unknown-linux-musl"},
	{"macos_amd64", "macos", "x86_64-macos.13.0", "x86_64-apple-macosx13.0.0"},
	{"macos_arm64", "macos", "aarch64-macos.13.0", "arm64-apple-macosx13.0.0"},
	{"windows_amd64", "windows", "x86_64-windows-gnu", "x86_64-w64-windows-gnu"},
}

// HostPlatform is the name of the platform that this process runs on.
var HostPlatform = strings.Replace(runtime.GOOS, "darwin", "macos", 1) + "_" + runtime.GOARCH

// PlatformNames lists every platform.
func PlatformNames() []string {
	names := make([]string, len(platforms))
	for i, platform := range platforms {
		names[i] = platform.Name
	}
	return names
}

// LookupPlatform finds a platform by name.
func LookupPlatform(name string) (Platform, error) {
	for _, platform := range platforms {
		if platform.Name == name {
			return platform, nil
		}
	}
	return Platform{}, fmt.Errorf("unknown platform %q: choose from %s", name, strings.Join(PlatformNames(), ", "))
}

// linkFlags returns what a compiler that drives the link is told after the inputs.
func (p Platform) linkFlags() []string {
	switch p.OS {
	case "macos":
		return []string{"-Wl,-dead_strip"}
	case "windows":
		return []string{"-Wl,--gc-sections"}
	}
	return []string{"-Wl,--gc-sections", "-lpthread", "-lm"}
}
