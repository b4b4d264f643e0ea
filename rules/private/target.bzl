"""What libraries, binaries and tests have in common."""

load(":actions/check.bzl", "check")
load(":actions/compile.bzl", "compile_target")
load(":actions/run.bzl", "TOOLCHAIN_TYPE")
load(":hosting.bzl", "HOSTING_ATTRS", "hosting", "python_aspect")
load(":modules.bzl", "require_unique_modules")
load(":providers.bzl", "PpyInfo", "PpyPluginInfo", "PpyUnitInfo")

visibility("//rules/...")

SOURCE_EXTENSIONS = [".ppy", ".py"]

TARGET_ATTRS = HOSTING_ATTRS | {
    "data": attr.label_list(
        doc = "Files that the program reads at run time.",
        allow_files = True,
    ),
    "deps": attr.label_list(
        doc = "The libraries, of PPy or of Python, whose modules `srcs` import.",
        aspects = [python_aspect],
    ),
    "dynamic_boundaries": attr.string(
        doc = "Whether `srcs` may use `ppy.dynamic`.",
        default = "allow",
        values = ["allow", "deny"],
    ),
    "imports": attr.string_list(
        doc = "Folders, relative to the package, that module names start from in place of the repository's root.",
    ),
    "plugins": attr.label_list(
        doc = "The `ppy_plugin` targets that help to check `srcs`, in the order in which they are asked.",
        cfg = "exec",
        providers = [PpyPluginInfo],
    ),
    "srcs": attr.label_list(
        doc = "The source files, a module each.",
        allow_files = SOURCE_EXTENSIONS,
    ),
    "strict": attr.bool(
        doc = "If false, the errors that can be left to run time are warnings.",
        default = True,
    ),
}

def is_optimised(ctx):
    return ctx.var["COMPILATION_MODE"] == "opt"

def _plugin_files(targets):
    return [file for target in targets for file in target[PpyPluginInfo].files.to_list()]

def build_target(ctx, sources, deps, embed = [], main = None, is_test = False, exported_plugins = [], extension = None):
    """Declares the check of a target and, unless it is optimised, its compilation.

    Args:
        ctx: the rule's context.
        sources: Files by module name.
        deps: the Targets whose public names it may import.
        embed: the Targets whose private names it may import too.
        main: the module that runs as the program, or None.
        is_test: whether that module is generated, to run the tests of the others.
        exported_plugins: the plugin Targets that it and its direct dependents use.
        extension: for an extension, a struct of its `module` and the File of its `stub`.

    Returns:
        A struct of the PpyInfo `info`, the File `ir`, the `runfiles`, the `output_groups` and the `coverage`.
    """
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    hosted = hosting(ctx, deps + embed)
    runfiles = [dep[DefaultInfo].default_runfiles for dep in ctx.attr.data + deps + embed]
    deps = [dep for dep in deps if PpyInfo in dep]
    interfaces = {dep.label: dep[PpyInfo].interface for dep in deps}
    interfaces.update({dep.label: dep[PpyInfo].private_interface for dep in embed})
    direct = {dep.label: dep[PpyInfo] for dep in deps + embed}
    require_unique_modules([(ctx.label, sources)] + [(label, info.sources) for label, info in direct.items()])

    plugins = _plugin_files(ctx.attr.plugins + exported_plugins)
    plugins += [file for label in sorted(direct) for file in direct[label].exported_plugins]

    checked = check(ctx, toolchain, sources, [interfaces[label] for label in sorted(interfaces)], plugins, main, is_test, hosted, extension)
    unit = PpyUnitInfo(
        label = ctx.label,
        modules = tuple(sources),
        ir = checked.ir,
        object = None if is_optimised(ctx) else compile_target(ctx, toolchain, checked.ir, extension.module if extension else main, bool(extension)),
    )
    return struct(
        coverage = coverage_common.instrumented_files_info(
            ctx,
            source_attributes = ["srcs"],
            dependency_attributes = ["data", "deps", "embed"],
            metadata_files = checked.lines,
        ),
        info = PpyInfo(
            exported_plugins = _plugin_files(exported_plugins),
            hosting = hosted,
            interface = checked.interface,
            private_interface = checked.private_interface,
            sources = sources,
            units = depset([unit], transitive = [info.units for info in direct.values()]),
        ),
        ir = checked.ir,
        output_groups = OutputGroupInfo(ppy_interface = [checked.interface], ppy_sources = sources.values()),
        runfiles = ctx.runfiles(ctx.files.data, hosted.info.files if hosted else None).merge_all(runfiles),
    )
