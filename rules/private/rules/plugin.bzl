"""ppy_plugin."""

load(":providers.bzl", "PpyPluginInfo")

visibility("//rules/...")

def _ppy_plugin_impl(ctx):
    files = depset(ctx.files.srcs)
    return [DefaultInfo(files = files), PpyPluginInfo(files = files)]

ppy_plugin = rule(
    doc = "Starlark files that tell the checker what it cannot work out. Name it in a target's `plugins`.",
    implementation = _ppy_plugin_impl,
    attrs = {
        "srcs": attr.label_list(
            doc = "The plugins, written or generated, in the order in which they are asked.",
            allow_empty = False,
            allow_files = [".star"],
            mandatory = True,
        ),
    },
    provides = [PpyPluginInfo],
)
