"""PpyInterpreter: where a program's interpreter and packages are gives an object."""

load(":actions/run.bzl", "action_args", "run_with_cc")

visibility("//rules/...")

def _rlocation(ctx, file):
    return file.short_path[3:] if file.short_path.startswith("../") else ctx.workspace_name + "/" + file.short_path

def interpreter_object(ctx, toolchain, python, imports, irs):
    """Declares the object that leads a program to its interpreter. Its action prints why there is one.

    Args:
        ctx: the rule's context.
        toolchain: the resolved toolchain.
        python: the resolved Python toolchain.
        imports: a depset of the runfiles paths that go on sys.path.
        irs: the Files of the program's IR.

    Returns:
        The object File.
    """
    object = ctx.actions.declare_file(ctx.label.name + ".parts/interpreter.o")
    args = action_args(ctx, "interpreter").add("--output", object).add("--label", "//%s:%s" % (ctx.label.package, ctx.label.name))
    args.add("--executable", _rlocation(ctx, python.interpreter)).add("--library", _rlocation(ctx, python.library))
    args.add_all(imports, before_each = "--import").add_all(irs, before_each = "--ir")
    run_with_cc(
        ctx,
        toolchain.tools,
        args,
        irs,
        toolchain.tools.files.compile,
        outputs = [object],
        mnemonic = "PpyInterpreter",
        progress_message = "Pointing %{label} to its interpreter",
    )
    return object
