"""ppy_binary."""

load(":actions/run.bzl", "TOOLCHAIN_TYPE")
load(":executable.bzl", "EXECUTABLE_ATTRS", "build_executable", "main_module")
load(":modules.bzl", "source_modules")
load(":target.bzl", "SOURCE_EXTENSIONS", "build_target")

visibility("//rules/...")

def _ppy_binary_impl(ctx):
    sources = source_modules(ctx)
    main = main_module(ctx, sources, ctx.label.name)
    return build_executable(ctx, build_target(ctx, sources, ctx.attr.deps, main = main), main)

ppy_binary = rule(
    doc = "A native executable.",
    implementation = _ppy_binary_impl,
    attrs = EXECUTABLE_ATTRS | {
        "main": attr.label(
            doc = "The one of `srcs` that runs as `__main__`. By default a lone source, or the one named like the target.",
            allow_single_file = SOURCE_EXTENSIONS,
        ),
    },
    executable = True,
    toolchains = [TOOLCHAIN_TYPE],
)
