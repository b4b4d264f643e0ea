"""PpyLink: objects, the prebuilt library and runtime, and libc give an executable."""

load(":actions/library.bzl", "imported_archives")
load(":actions/run.bzl", "action_args", "run_with_cc")

visibility("//rules/...")

def link(ctx, toolchain, objects, irs, extension):
    """Declares the link of a program.

    Args:
        ctx: the rule's context.
        toolchain: the resolved toolchain.
        objects: the Files of the program's own code.
        irs: the Files of its IR.
        extension: the File of a shared library to write in place of an executable, or None.

    Returns:
        The executable File.
    """
    tools, prebuilt = toolchain.tools, toolchain.prebuilt
    archives = prebuilt.archives + ([] if prebuilt.whole_library else imported_archives(ctx, toolchain, irs))
    executable = extension or ctx.actions.declare_file(ctx.label.name + (".exe" if tools.platform.startswith("windows") else ""))
    args = action_args(ctx, "link").add("--output", executable)
    if extension:
        args.add("--shared")
    args.add_all(objects, before_each = "--object")
    args.add_all(archives, before_each = "--archive")
    args.add_all("--libc", prebuilt.libc, expand_directories = False)
    run_with_cc(
        ctx,
        tools,
        args,
        objects + archives + prebuilt.libc,
        tools.files.link,
        outputs = [executable],
        mnemonic = "PpyLink",
        progress_message = "Linking %{label}",
    )
    return executable
