"""PpyLibrary and PpyRuntime: a part of the standard library, or the runtime, gives archives."""

load(":actions/run.bzl", "action_args", "run", "run_with_cc")

visibility("//...")

_IMPORTED_SHARDS = 4

def archives(ctx, tools, verb, part, count, library_ir = [], selection = [], **kwargs):
    """Declares the compilation of a part, in shards.

    Args:
        ctx: the rule's context.
        tools: a PpyToolsInfo.
        verb: "library" or "runtime".
        part: names the outputs. The library's are "builtins" with all that it imports, and "modules" for the others.
        count: the number of shards.
        library_ir: for the library, a list of the File of its IR.
        selection: a list of the File that names the modules to compile, or nothing for all of the part.
        **kwargs: for ctx.actions.run.

    Returns:
        The archive Files.
    """
    outputs = [ctx.actions.declare_file("%s.parts/%s%d.a" % (ctx.label.name, part, index)) for index in range(count)]
    for index, archive in enumerate(outputs):
        args = action_args(ctx, verb).add("--shard", index).add("--shards", count).add("--output", archive)
        args.add_all("--library-ir", library_ir).add_all("--only", selection)
        if part == "builtins":
            args.add("--builtins")
        run_with_cc(
            ctx,
            tools,
            args,
            library_ir + selection,
            tools.files.compile if library_ir else tools.files.runtime,
            outputs = [archive],
            mnemonic = "Ppy" + verb.title(),
            progress_message = "Compiling the PPy %s for %s, part %d of %d" % (part, tools.platform, index + 1, count),
            **kwargs
        )
    return outputs

def imported_archives(ctx, toolchain, irs):
    """Declares the compilation of the library modules that one program imports.

    Args:
        ctx: the rule's context.
        toolchain: the resolved toolchain.
        irs: the Files of the program's IR.

    Returns:
        The archive Files, which change only with the set of those modules.
    """
    library_ir = toolchain.prebuilt.library_ir
    selection = ctx.actions.declare_file(ctx.label.name + ".parts/imports.txt")
    run(
        ctx,
        toolchain.tools.ppy,
        action_args(ctx, "imports").add("--library-ir", library_ir).add("--output", selection).add_all(irs, before_each = "--ir"),
        inputs = irs + [library_ir],
        outputs = [selection],
        mnemonic = "PpyImports",
        progress_message = "Listing the standard modules of %{label}",
    )
    return archives(ctx, toolchain.tools, "library", "modules", _IMPORTED_SHARDS, [library_ir], [selection])
