"""PpyOptimize: all the IR of a binary gives C, in shards that compile in parallel."""

load(":actions/run.bzl", "action_args", "run")

visibility("//rules/...")

_MODULES_PER_SHARD = 12
_MOST_SHARDS = 32

def optimize(ctx, toolchain, units, main, is_extension):
    """Declares the optimisation of a program.

    Args:
        ctx: the rule's context.
        toolchain: the resolved toolchain.
        units: the PpyUnitInfo of each of its targets.
        main: the module that runs.
        is_extension: whether CPython imports that module.

    Returns:
        The C Files.
    """
    modules = len([module for unit in units for module in unit.modules])
    shards = [
        ctx.actions.declare_file("%s.shards/%d.c" % (ctx.label.name, index))
        for index in range(min(2 + modules // _MODULES_PER_SHARD, _MOST_SHARDS))
    ]
    irs = [unit.ir for unit in units]
    args = action_args(ctx, "optimize").add("--main", main).add("--library-ir", toolchain.prebuilt.library_ir)
    if is_extension:
        args.add("--extension")
    args.add_all(irs, before_each = "--ir")
    args.add_all(shards, before_each = "--output")
    run(
        ctx,
        toolchain.tools.ppy,
        args,
        inputs = irs + [toolchain.prebuilt.library_ir],
        outputs = shards,
        mnemonic = "PpyOptimize",
        progress_message = "Optimising %{label}",
    )
    return shards
