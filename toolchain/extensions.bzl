"""The module extension that provides the default toolchains' tools."""

load("//toolchain/private:repositories.bzl", "tool_repositories")

def _ppy_impl(mctx):
    tags = [tag for module in mctx.modules if module.is_root for tag in module.tags.local_tools]
    if len(tags) > 1:
        fail("ppy.local_tools can be given only once")
    tool_repositories(zig = tags[0].zig if tags else "", go = tags[0].go if tags else "")
    return mctx.extension_metadata(reproducible = True)

ppy = module_extension(
    implementation = _ppy_impl,
    tag_classes = {
        "local_tools": tag_class(
            doc = "Installed tools to use in place of downloads. Only the root module's tag counts.",
            attrs = {
                "go": attr.string(doc = "The absolute path of the go command that builds ppy from a source checkout."),
                "zig": attr.string(doc = "The absolute path of zig."),
            },
        ),
    },
)
