"""The targets behind the default toolchains."""

load(":platforms.bzl", "EXECUTION_PLATFORMS", "PLATFORMS")
load(":toolchain.bzl", "ppy_toolchain")

visibility("//toolchain/...")

def _tool(name, target):
    native.alias(
        name = name,
        actual = select(
            {":runs_on_" + execution: target % execution for execution in EXECUTION_PLATFORMS},
            no_match_error = "the tools of rules_ppy run on " + ", ".join(EXECUTION_PLATFORMS.keys()),
        ),
        tags = ["manual"],
    )

# buildifier: disable=unnamed-macro
def default_tools():
    """Declares `ppy` and a `zig_PLATFORM` for each platform. Only those that a build selects are fetched."""
    for execution, constraints in EXECUTION_PLATFORMS.items():
        native.config_setting(name = "runs_on_" + execution, constraint_values = constraints)
    _tool("ppy", "@ppy_compiler_%s//:ppy")
    for platform in PLATFORMS:
        _tool("zig_" + platform, "@ppy_zig_%s//:" + platform)

# buildifier: disable=unnamed-macro
def default_toolchains():
    """Declares a toolchain for each pair of execution and target platform."""
    for platform, facts in PLATFORMS.items():
        ppy_toolchain(name = platform, platform = platform, tags = ["manual"])
        for execution, constraints in EXECUTION_PLATFORMS.items():
            native.toolchain(
                name = "%s_on_%s" % (platform, execution),
                exec_compatible_with = constraints,
                target_compatible_with = facts.constraints,
                toolchain = platform,
                toolchain_type = "//toolchain:type",
            )
