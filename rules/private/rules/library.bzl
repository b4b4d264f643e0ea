"""ppy_library."""

load(":actions/run.bzl", "TOOLCHAIN_TYPE")
load(":modules.bzl", "source_modules")
load(":providers.bzl", "PpyInfo", "PpyPluginInfo")
load(":target.bzl", "TARGET_ATTRS", "build_target")

visibility("//rules/...")

def _ppy_library_impl(ctx):
    target = build_target(ctx, source_modules(ctx), ctx.attr.deps, exported_plugins = ctx.attr.exported_plugins)
    return [
        DefaultInfo(files = depset([target.info.interface, target.ir]), runfiles = target.runfiles),
        target.coverage,
        target.info,
        target.output_groups,
    ]

ppy_library = rule(
    doc = "Modules that are checked together, against the interfaces of their direct dependencies.",
    implementation = _ppy_library_impl,
    attrs = TARGET_ATTRS | {
        "exported_plugins": attr.label_list(
            doc = "Like `plugins`, and they also help to check the targets that depend on this one directly.",
            cfg = "exec",
            providers = [PpyPluginInfo],
        ),
    },
    provides = [PpyInfo],
    toolchains = [TOOLCHAIN_TYPE],
)
