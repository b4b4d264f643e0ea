"""The repositories of the default toolchains. Bazel fetches only those that a build uses."""

load(":compiler_repository.bzl", "compiler_repository", "go_repository")
load(":platforms.bzl", "EXECUTION_PLATFORMS")
load(":zig_repository.bzl", "zig_repository")

visibility("//toolchain/...")

# buildifier: disable=unnamed-macro
def tool_repositories(zig, go):
    go_repository(name = "ppy_go")
    for platform in EXECUTION_PLATFORMS:
        compiler_repository(name = "ppy_compiler_" + platform, platform = platform, go = go)
        zig_repository(name = "ppy_zig_" + platform, platform = platform, zig = zig)
