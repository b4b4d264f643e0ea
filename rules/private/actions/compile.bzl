"""PpyCompile: a target's IR, or a shard of an optimised program, gives an object."""

load(":actions/run.bzl", "action_args", "run_with_cc")

visibility("//rules/...")

def _compile(ctx, toolchain, args, source, name):
    object = ctx.actions.declare_file(name + ".o")
    run_with_cc(
        ctx,
        toolchain.tools,
        args.add("--output", object),
        [source],
        toolchain.tools.files.compile,
        outputs = [object],
        mnemonic = "PpyCompile",
        progress_message = "Compiling %{label}",
    )
    return object

def compile_target(ctx, toolchain, ir, main, is_extension):
    """Returns the unoptimised object of a target, which starts the program or extension if `main` is set."""
    args = action_args(ctx, "compile").add("--ir", ir).add("--main=" + (main or ""))
    args.add_all(["--extension"] if is_extension else [])
    return _compile(ctx, toolchain, args, ir, ctx.label.name)

def compile_shard(ctx, toolchain, shard):
    """Returns the object of one of PpyOptimize's C files."""
    args = action_args(ctx, "compile-c").add("--source", shard)
    return _compile(ctx, toolchain, args, shard, "%s.shards/%s" % (ctx.label.name, shard.basename.removesuffix(".c")))
