"""Sets the rules up in a WORKSPACE file."""

load("//toolchain/private:repositories.bzl", "tool_repositories")

# buildifier: disable=unnamed-macro
def ppy_register_toolchains(zig = "", go = ""):
    """Registers the default toolchains.

    Args:
        zig: the absolute path of an installed zig, to use in place of the download.
        go: the same for the go command, which builds ppy from a source checkout.
    """
    tool_repositories(zig = zig, go = go)
    native.register_toolchains(str(Label("//toolchain/default:all")))
