"""Builds what every program of a platform links: the runtime, the standard library and libc."""

load("//rules/private:actions/library.bzl", "archives")
load("//rules/private:actions/run.bzl", "action_args", "run", "run_with_cc")
load(":tools.bzl", "TOOLS_ATTRS", "tools_of")

visibility("//toolchain/...")

PpyPrebuiltInfo = provider(
    doc = "The parts of a program that are not its own.",
    fields = {
        "archives": "list[File]: the standard library and the runtime.",
        "libc": "list[File]: a folder of libc's link inputs, or nothing if the C compiler has its own.",
        "library_ir": "File: the IR of the standard library, for the optimiser.",
        "whole_library": "bool: if false, `archives` lack the modules that builtins does not import.",
    },
)

_BUILTINS_SHARDS = 4
_MODULE_SHARDS = 10
_RUNTIME_SHARDS = 2

def _library_ir(ctx, tools):
    bundle = ctx.actions.declare_file(ctx.label.name + "/library.zip")
    run(
        ctx,
        tools.ppy,
        action_args(ctx, "library-ir").add("--output", bundle),
        outputs = [bundle],
        mnemonic = "PpyLibraryIr",
        progress_message = "Checking the PPy library",
        toolchain = None,
    )
    return bundle

def _libc(ctx, tools):
    if not tools.zig or tools.platform.startswith("macos"):
        return []
    folder = ctx.actions.declare_directory(ctx.label.name + "/libc")
    run_with_cc(
        ctx,
        tools,
        action_args(ctx, "libc").add_all("--output", [folder], expand_directories = False),
        [],
        tools.files.libc,
        outputs = [folder],
        mnemonic = "PpyLibc",
        progress_message = "Building libc for " + tools.platform,
        toolchain = None,
    )
    return [folder]

def _prebuilt_impl(ctx):
    tools = tools_of(ctx)
    library_ir = _library_ir(ctx, tools)
    shared = archives(ctx, tools, "library", "builtins", _BUILTINS_SHARDS, [library_ir], toolchain = None)
    shared += archives(ctx, tools, "runtime", "runtime", _RUNTIME_SHARDS, toolchain = None)
    whole_library = ctx.attr._whole_library[config_common.FeatureFlagInfo].value == "True"
    if whole_library:
        shared += archives(ctx, tools, "library", "modules", _MODULE_SHARDS, [library_ir], toolchain = None)
    info = PpyPrebuiltInfo(archives = shared, libc = _libc(ctx, tools), library_ir = library_ir, whole_library = whole_library)
    return [info, DefaultInfo(files = depset(info.archives + info.libc))]

def _always_opt_impl(_settings, _attr):
    return {"//command_line_option:compilation_mode": "opt"}

# These files are the same in each compilation mode, so all modes share one copy.
_always_opt = transition(
    implementation = _always_opt_impl,
    inputs = [],
    outputs = ["//command_line_option:compilation_mode"],
)

ppy_prebuilt = rule(
    implementation = _prebuilt_impl,
    attrs = TOOLS_ATTRS | {"_whole_library": attr.label(default = "//toolchain:whole_library")},
    cfg = _always_opt,
)
