"""The ppy executable, under the name that makes it merge coverage reports."""

load(":actions/run.bzl", "TOOLCHAIN_TYPE")

visibility("//rules/...")

def _lcov_merger_impl(ctx):
    merger = ctx.actions.declare_file("ppy_lcov_merger")
    ctx.actions.symlink(output = merger, target_file = ctx.toolchains[TOOLCHAIN_TYPE].tools.ppy, is_executable = True)
    return [DefaultInfo(executable = merger)]

lcov_merger = rule(implementation = _lcov_merger_impl, executable = True, toolchains = [TOOLCHAIN_TYPE])
