"""ppy_toolchain."""

load(":prebuilt.bzl", "PpyPrebuiltInfo", "ppy_prebuilt")
load(":tools.bzl", "TOOLS_ATTRS", "tools_of")

visibility("//toolchain/...")

def _toolchain_impl(ctx):
    return [platform_common.ToolchainInfo(tools = tools_of(ctx), prebuilt = ctx.attr.prebuilt[PpyPrebuiltInfo])]

_ppy_toolchain = rule(
    implementation = _toolchain_impl,
    attrs = TOOLS_ATTRS | {"prebuilt": attr.label(mandatory = True, providers = [PpyPrebuiltInfo])},
)

def ppy_toolchain(name, platform, cc = None, **kwargs):
    """Describes the tools that build for one platform. Name it in a `toolchain` of type //toolchain:type.

    Args:
        name: the target's name.
        platform: the name of one of //toolchain/platforms, such as "linux_amd64".
        cc: a C compiler with the options of GCC and Clang, to use in place of zig.
        **kwargs: `ppy`, `ar`, `cc_files`, `copts`, `linkopts`, `env` (see docs/toolchains.md) and common attributes.
    """
    kwargs.update(platform = platform, cc = cc, zig = None if cc else Label("//toolchain:zig_" + platform))

    # A target of its own, since a toolchain is analysed again for each execution platform.
    ppy_prebuilt(name = name + ".prebuilt", **kwargs)
    _ppy_toolchain(name = name, prebuilt = name + ".prebuilt", **kwargs)
