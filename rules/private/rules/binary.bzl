"""ppy_binary."""

load(":actions/run.bzl", "TOOLCHAIN_TYPE")
load(":executable.bzl", "EXECUTABLE_ATTRS", "build_executable")
load(":modules.bzl", "source_modules")
load(":target.bzl", "SOURCE_EXTENSIONS", "build_target")

visibility("//rules/...")

def _main_module(ctx, sources):
    if ctx.file.main:
        found = [module for module, file in sources.items() if file == ctx.file.main]
        if not found:
            fail("%s is not in srcs" % ctx.file.main.short_path, attr = "main")
        return found[0]
    if len(sources) == 1:
        return sources.keys()[0]
    found = [module for module in sources if module.rpartition(".")[2] == ctx.label.name]
    if len(found) != 1:
        fail("name the source that starts the program, or call one of srcs %s.ppy" % ctx.label.name, attr = "main")
    return found[0]

def _ppy_binary_impl(ctx):
    sources = source_modules(ctx)
    main = _main_module(ctx, sources)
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
