"""What binaries and tests have in common."""

load(":actions/compile.bzl", "compile_shard")
load(":actions/interpreter.bzl", "interpreter_object")
load(":actions/link.bzl", "link")
load(":actions/optimize.bzl", "optimize")
load(":actions/run.bzl", "TOOLCHAIN_TYPE")
load(":hosting.bzl", "python_toolchain")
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

def main_module(ctx, sources, name):
    """Chooses the module that starts a program.

    Args:
        ctx: the rule's context.
        sources: Files by module name.
        name: the target's name.

    Returns:
        That of the attribute `main`, or of a lone source, or the one named like the target.
    """
    if ctx.file.main:
        found = [module for module, file in sources.items() if file == ctx.file.main]
        if not found:
            fail("%s is not in srcs" % ctx.file.main.short_path, attr = "main")
        return found[0]
    if len(sources) == 1:
        return sources.keys()[0]
    found = [module for module in sources if module.rpartition(".")[2] == name]
    if len(found) != 1:
        fail("name the source that starts the program, or call one of srcs %s.ppy" % name, attr = "main")
    return found[0]

def link_program(ctx, target, main, extension = None):
    """Declares the actions from a checked target to its executable or shared library.

    Args:
        ctx: the rule's context.
        target: from build_target.
        main: the module that runs.
        extension: the File of a shared library that CPython imports as that module, or None.

    Returns:
        The linked File.
    """
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]

    # Sorted, so that the order of `deps` does not show in the executable.
    units = sorted(target.info.units.to_list(), key = lambda unit: unit.modules)
    require_unique_modules([(unit.label, unit.modules) for unit in units])
    if is_optimised(ctx):
        objects = [compile_shard(ctx, toolchain, shard) for shard in optimize(ctx, toolchain, units, main, bool(extension))]
    else:
        objects = [unit.object for unit in units]
    irs, hosted = [unit.ir for unit in units], target.info.hosting
    if hosted and not extension:
        objects.append(interpreter_object(ctx, toolchain, python_toolchain(ctx, hosted), hosted.info.imports, irs))
    return link(ctx, toolchain, objects, irs, extension)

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
    hosted = target.info.hosting
    runfiles = target.runfiles.merge(ctx.runfiles(transitive_files = python_toolchain(ctx, hosted).files if hosted else None))
    return [
        DefaultInfo(executable = link_program(ctx, target, main), runfiles = runfiles),
        PpyProgramInfo(sources = target.info.sources),
        RunEnvironmentInfo({name: _expand(ctx, value) for name, value in ctx.attr.env.items()}, env_inherit),
        target.coverage,
        target.output_groups,
    ]
