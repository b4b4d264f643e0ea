"""What binaries and tests have in common."""

load(":actions/compile.bzl", "compile_shard")
load(":actions/link.bzl", "link")
load(":actions/optimize.bzl", "optimize")
load(":actions/run.bzl", "TOOLCHAIN_TYPE")
load(":modules.bzl", "require_unique_modules")
load(":providers.bzl", "PpyProgramInfo")
load(":target.bzl", "TARGET_ATTRS", "is_optimised")

visibility("//rules/...")

EXECUTABLE_ATTRS = TARGET_ATTRS | {
    "env": attr.string_dict(
        doc = "Variables that `bazel run` and `bazel test` set. `$(rlocationpath)` and Make variables are expanded.",
    ),
}

def _expand(ctx, text):
    return ctx.expand_make_variables("env", ctx.expand_location(text, ctx.attr.data), {})

def build_executable(ctx, target, main, env_inherit = []):
    """Declares the actions from a checked target to its executable.

    Args:
        ctx: the rule's context.
        target: from build_target.
        main: the module that runs.
        env_inherit: the variables that a test takes from Bazel's environment.

    Returns:
        The rule's providers. A program has no PpyInfo, since nothing can link its main twice.
    """
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]

    # Sorted, so that the order of `deps` does not show in the executable.
    units = sorted(target.info.units.to_list(), key = lambda unit: unit.modules)
    require_unique_modules([(unit.label, unit.modules) for unit in units])
    if is_optimised(ctx):
        objects = [compile_shard(ctx, toolchain, shard) for shard in optimize(ctx, toolchain, units, main)]
    else:
        objects = [unit.object for unit in units]
    return [
        DefaultInfo(executable = link(ctx, toolchain, objects, [unit.ir for unit in units]), runfiles = target.runfiles),
        PpyProgramInfo(sources = target.info.sources),
        RunEnvironmentInfo({name: _expand(ctx, value) for name, value in ctx.attr.env.items()}, env_inherit),
        target.coverage,
        target.output_groups,
    ]
