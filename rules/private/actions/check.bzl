"""PpyCheck: sources and the direct dependencies' interfaces give an interface and IR."""

load(":actions/run.bzl", "action_args", "run")
load(":hosting.bzl", "add_packages")

visibility("//rules/...")

def check(ctx, toolchain, sources, interfaces, plugins, main, is_test, hosted, extension):
    """Declares the check of a target.

    Args:
        ctx: the rule's context.
        toolchain: the resolved toolchain.
        sources: Files by module name.
        interfaces: the Files of the direct dependencies.
        plugins: the Files of the plugins, in order.
        main: the module that runs as the program, or None.
        is_test: whether the check generates that module, to run the tests of the others.
        hosted: what it needs of an interpreter, or None.
        extension: for an extension, a struct of its `module` and the File of its `stub`.

    Returns:
        A struct of the Files `interface`, `private_interface` and `ir`, and of `lines`: a list of
        the LCOV file that names the lines with a counter, if the target is instrumented.
    """
    interface = ctx.actions.declare_file(ctx.label.name + ".ppyi")
    private_interface = ctx.actions.declare_file(ctx.label.name + ".ppyi.private")
    ir = ctx.actions.declare_file(ctx.label.name + ".ppyir")
    lines = [ctx.actions.declare_file(ctx.label.name + ".ppycov")] if ctx.coverage_instrumented() else []
    args = action_args(ctx, "check")
    args.add("--label", "//%s:%s" % (ctx.label.package, ctx.label.name))
    args.add_all(sources.keys(), before_each = "--module")
    args.add_all(sources.values(), before_each = "--source")
    args.add_all(interfaces, before_each = "--dep")
    args.add_all(plugins, before_each = "--plugin", uniquify = True)
    args.add("--interface", interface).add("--private-interface", private_interface).add("--ir", ir)
    args.add_all("--coverage", lines)
    if main:
        args.add("--main", main)
    if extension:
        args.add("--stub-of", extension.module).add("--stub", extension.stub)
    if is_test:
        args.add("--test")
    if not ctx.attr.strict:
        args.add("--no-strict")
    if ctx.attr.dynamic_boundaries == "deny":
        args.add("--deny-boundaries")
    run(
        ctx,
        toolchain.tools.ppy,
        args,
        inputs = depset(sources.values() + interfaces + plugins, transitive = [add_packages(ctx, args, hosted)]),
        outputs = [interface, private_interface, ir] + lines + ([extension.stub] if extension else []),
        mnemonic = "PpyCheck",
        progress_message = "Checking %{label}",
    )
    return struct(interface = interface, private_interface = private_interface, ir = ir, lines = lines)
