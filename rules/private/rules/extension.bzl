"""ppy_extension."""

load(":actions/run.bzl", "TOOLCHAIN_TYPE")
load(":executable.bzl", "link_program", "main_module")
load(":modules.bzl", "source_modules")
load(":providers.bzl", "PpyProgramInfo")
load(":target.bzl", "SOURCE_EXTENSIONS", "TARGET_ATTRS", "build_target")

visibility("//rules/...")

def _extension_impl(ctx):
    sources = source_modules(ctx)
    module = main_module(ctx, sources, ctx.attr.public_name)
    source = sources[module]
    if (source.owner.workspace_name, source.owner.package) != (ctx.label.workspace_name, ctx.label.package):
        fail("%s must be in this package, since the extension takes its place" % source.short_path, attr = "srcs")
    path = source.short_path.split("/", 2)[2] if source.short_path.startswith("../") else source.short_path
    stem = path.removeprefix(ctx.label.package + "/").removesuffix("." + source.extension)
    stub = ctx.actions.declare_file(stem + ".pyi")
    target = build_target(ctx, sources, ctx.attr.deps, extension = struct(module = module, stub = stub))
    library = link_program(ctx, target, module, extension = ctx.actions.declare_file(stem + ".so"))
    return [
        DefaultInfo(files = depset([library, stub]), runfiles = target.runfiles.merge(ctx.runfiles([library]))),
        PpyProgramInfo(sources = sources),
        target.output_groups,
    ]

_ppy_extension = rule(
    implementation = _extension_impl,
    attrs = TARGET_ATTRS | {
        "main": attr.label(allow_single_file = SOURCE_EXTENSIONS),
        "public_name": attr.string(),
    },
    toolchains = [TOOLCHAIN_TYPE],
)

def ppy_extension(name, py_library = getattr(native, "py_library", None), **kwargs):
    """A module that CPython imports, compiled to a shared library, with its .pyi.

    Args:
        name: the target's name.
        py_library: the rule that makes it fit for the `deps` of Python targets. Without one it goes in their `data`.
        **kwargs: the attributes of a ppy_library, and `main`: the one of `srcs` that CPython imports.
    """
    if not py_library:
        _ppy_extension(name = name, public_name = name, **kwargs)
        return
    _ppy_extension(name = name + ".extension", public_name = name, **kwargs)
    shared = {key: kwargs[key] for key in ("imports", "tags", "target_compatible_with", "testonly", "visibility") if key in kwargs}
    py_library(name = name, data = [name + ".extension"], **shared)
