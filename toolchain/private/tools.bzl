"""Describes the programs that a toolchain runs."""

load(":platforms.bzl", "PLATFORMS")
load(":zig.bzl", "ZigInfo")

visibility("//toolchain/...")

PpyToolsInfo = provider(
    doc = "The ppy executable and a C compiler for one platform.",
    fields = {
        "ar": "str: the archiver, without zig.",
        "cc": "str: the C compiler, without zig.",
        "copts": "list[str]: more options for each compilation.",
        "env": "dict[str, str]: the environment of actions that run the C compiler.",
        "files": "struct: the depsets that `compile`, `runtime`, `libc` and `link` actions need.",
        "linkopts": "list[str]: more options for each link.",
        "platform": "str: the name of the target platform.",
        "ppy": "File: the executable.",
        "zig": "ZigInfo, or None for another C compiler.",
    },
)

TOOLS_ATTRS = {
    "ar": attr.string(default = "ar"),
    "cc": attr.string(),
    "cc_files": attr.label_list(allow_files = True, cfg = "exec"),
    "copts": attr.string_list(),
    "env": attr.string_dict(),
    "linkopts": attr.string_list(),
    "platform": attr.string(mandatory = True, values = PLATFORMS.keys()),
    "ppy": attr.label(default = "//toolchain:ppy", allow_files = True, executable = True, cfg = "exec"),
    "zig": attr.label(providers = [ZigInfo], cfg = "exec"),
}

def tools_of(ctx):
    """Returns the PpyToolsInfo of a rule that has TOOLS_ATTRS."""
    zig = ctx.attr.zig[ZigInfo] if ctx.attr.zig else None
    files = depset(ctx.files.cc_files)
    return PpyToolsInfo(
        ar = ctx.expand_location(ctx.attr.ar, ctx.attr.cc_files),
        cc = ctx.expand_location(ctx.attr.cc, ctx.attr.cc_files),
        copts = ctx.attr.copts,
        env = ctx.attr.env,
        files = zig.files if zig else struct(compile = files, runtime = files, libc = files, link = files),
        linkopts = ctx.attr.linkopts,
        platform = ctx.attr.platform,
        ppy = ctx.executable.ppy,
        zig = zig,
    )
