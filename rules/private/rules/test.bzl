"""ppy_test."""

load(":actions/run.bzl", "TOOLCHAIN_TYPE")
load(":executable.bzl", "EXECUTABLE_ATTRS", "build_executable")
load(":modules.bzl", "source_modules")
load(":providers.bzl", "PpyInfo")
load(":target.bzl", "build_target")

visibility("//rules/...")

_MAIN = "_ppy_test_main"

def _ppy_test_impl(ctx):
    deps = ctx.attr.deps + [ctx.attr._runner]
    target = build_target(ctx, source_modules(ctx), deps, ctx.attr.embed, main = _MAIN, is_test = True)
    return build_executable(ctx, target, _MAIN, ctx.attr.env_inherit)

ppy_test = rule(
    doc = "A native executable that runs the `test_*` functions of its sources.",
    implementation = _ppy_test_impl,
    attrs = EXECUTABLE_ATTRS | {
        "embed": attr.label_list(
            doc = "Like `deps`, but `srcs` may also import these libraries' underscore names.",
            providers = [PpyInfo],
        ),
        "env_inherit": attr.string_list(
            doc = "Variables that the test takes from the environment of `bazel test`.",
        ),
        "_lcov_merger": attr.label(default = "//rules/private:lcov_merger", executable = True, cfg = "target"),
        "_runner": attr.label(default = "//rules/private:test_runner", providers = [PpyInfo]),
    },
    test = True,
    toolchains = [TOOLCHAIN_TYPE],
)
