"""The platforms that programs are built for, and those that build them."""

visibility("//...")

def _platform(os, cpu, headers, sources, libc = "system_libc"):
    return struct(
        constraints = [Label("@platforms//os:" + os), Label("@platforms//cpu:" + cpu), Label("//toolchain/platforms:" + libc)],
        headers = headers,  # folders of zig's libc/include
        sources = sources,  # a folder of zig's libc
    )

PLATFORMS = {
    "linux_amd64": _platform("linux", "x86_64", ["x86-linux-gnu", "generic-glibc", "x86-linux-any", "any-linux-any"], "glibc"),
    "linux_amd64_musl": _platform("linux", "x86_64", ["x86_64-linux-musl", "generic-musl", "x86-linux-any", "any-linux-any"], "musl", libc = "musl"),
    "linux_arm64": _platform("linux", "aarch64", ["aarch64-linux-gnu", "generic-glibc", "aarch64-linux-any", "any-linux-any"], "glibc"),
    "linux_arm64_musl": _platform("linux", "aarch64", ["aarch64-linux-musl", "generic-musl", "aarch64-linux-any", "any-linux-any"], "musl", libc = "musl"),
    "macos_amd64": _platform("macos", "x86_64", ["any-macos-any"], "darwin"),
    "macos_arm64": _platform("macos", "aarch64", ["any-macos-any"], "darwin"),
    "windows_amd64": _platform("windows", "x86_64", ["any-windows-any"], "mingw"),
}

# Each with its operating system and processor alone, as the tools need no particular libc.
EXECUTION_PLATFORMS = {
    name: PLATFORMS[name].constraints[:2]
    for name in ["linux_amd64", "linux_arm64", "macos_amd64", "macos_arm64"]
}

def host_platform(rctx):
    """Returns the name of the platform that Bazel runs on."""
    os = "macos" if rctx.os.name.startswith("mac") else rctx.os.name.split(" ")[0]
    return "%s_%s" % (os, {"aarch64": "arm64", "x86_64": "amd64"}.get(rctx.os.arch, rctx.os.arch))
