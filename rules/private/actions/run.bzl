"""Runs an action of the ppy executable, in a worker where Bazel has one."""

visibility("//...")

_REQUIREMENTS = {
    "requires-worker-protocol": "proto",
    "supports-multiplex-sandboxing": "1",
    "supports-multiplex-workers": "1",
    "supports-path-mapping": "1",
    "supports-worker-cancellation": "1",
    "supports-workers": "1",
    # One process serves all mnemonics.
    "worker-key-mnemonic": "Ppy",
}

TOOLCHAIN_TYPE = Label("//toolchain:type")

def action_args(ctx, verb):
    """Starts the arguments of an action. Add files as Files, so that Bazel can map their paths."""
    return ctx.actions.args().use_param_file("@%s", use_always = True).set_param_file_format("multiline").add(verb)

def run(ctx, ppy, args, toolchain = TOOLCHAIN_TYPE, **kwargs):
    """Declares an action that needs no C compiler."""
    ctx.actions.run(
        executable = ppy,
        arguments = ["action", args],
        execution_requirements = _REQUIREMENTS,
        toolchain = toolchain,
        **kwargs
    )

def _dirname(file):
    return file.dirname

def run_with_cc(ctx, tools, args, inputs, tool_files, **kwargs):
    """Declares an action that runs the C compiler.

    Args:
        ctx: the rule's context.
        tools: a PpyToolsInfo.
        args: from action_args.
        inputs: a list of Files.
        tool_files: the depset of the compiler's files that this action needs.
        **kwargs: for ctx.actions.run.
    """
    args.add("--platform", tools.platform)
    if tools.zig:
        args.add("--zig", tools.zig.executable)
        args.add_all("--zig-lib", [tools.zig.lib_marker], map_each = _dirname)
    else:
        args.add("--cc", tools.cc)
        args.add("--ar", tools.ar)
    args.add_all(tools.copts, before_each = "--copt")
    args.add_all(tools.linkopts, before_each = "--linkopt")

    # The compiler is an input and not a tool, or each compiler would get a worker of its own.
    run(ctx, tools.ppy, args, inputs = depset(inputs, transitive = [tool_files]), env = tools.env, **kwargs)
