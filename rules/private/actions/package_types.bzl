"""PpyPackageTypes: the stubs and typed sources of Python modules give an interface."""

load(":actions/run.bzl", "TOOLCHAIN_TYPE", "action_args", "run")

visibility("//rules/...")

def package_types(ctx, files, roots, all_typed = False):
    """Declares the interface of Python files.

    Args:
        ctx: the context of a rule or aspect.
        files: a list of Files, of which only modules and `py.typed` markers count.
        roots: the folders that they are imported from, as source paths that end in a slash.
        all_typed: whether annotations count even without `py.typed`.

    Returns:
        A list of the interface File, which is empty if there is no module.
    """
    texts = [file for file in files if file.extension in ("py", "pyi") or file.basename == "py.typed"]
    compiled = [file for file in files if file.extension in ("so", "pyd")]
    if not texts and not compiled:
        return []
    interface = ctx.actions.declare_file(ctx.label.name + ".package.ppyi")
    args = action_args(ctx, "package-types").add("--output", interface).add_all(roots, format_each = "--root=%s")
    if all_typed:
        args.add("--all-typed")
    run(
        ctx,
        ctx.toolchains[TOOLCHAIN_TYPE].tools.ppy,
        args.add("--").add_all(texts + compiled),
        inputs = texts,  # of a compiled module, only the name counts
        outputs = [interface],
        mnemonic = "PpyPackageTypes",
        progress_message = "Gathering the types of %{label}",
    )
    return [interface]
