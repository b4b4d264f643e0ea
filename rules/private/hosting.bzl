"""What a target needs of an embedded CPython, and how its Python dependencies tell it."""

load(":actions/package_types.bzl", "package_types")
load(":actions/run.bzl", "TOOLCHAIN_TYPE")
load(":modules.bzl", "import_roots")
load(":providers.bzl", "PpyHostedInfo", "PpyInfo", "PpyInterpreterInfo")

visibility("//rules/...")

def hosted_info(ctx, types = [], roots = [], files = [], deps = []):
    """Describes Python modules.

    Args:
        ctx: the context of a rule or aspect.
        types: the Files of the interfaces that dependents may import from.
        roots: the folders that the modules are imported from, as from import_roots.
        files: the Files that they need at run time.
        deps: the PpyHostedInfo of what they import.

    Returns:
        A PpyHostedInfo.
    """
    repository = ctx.label.workspace_name or ctx.workspace_name
    return PpyHostedInfo(
        types = types,
        all_types = depset(types, transitive = [dep.all_types for dep in deps]),
        imports = depset([(repository + "/" + root).removesuffix("/") for root in roots], transitive = [dep.imports for dep in deps]),
        files = depset(files, transitive = [dep.files for dep in deps]),
    )

def source_roots(ctx, roots):
    """Returns import roots as the paths of source files start."""
    return [(ctx.label.workspace_root + "/" + root).removeprefix("/") for root in roots]

def _python_aspect_impl(target, ctx):
    if PpyInfo in target or PpyHostedInfo in target or "py_" not in ctx.rule.kind or ctx.rule.kind.startswith("ppy_"):
        return []
    attrs, files = ctx.rule.attr, ctx.rule.files
    roots = import_roots(ctx.label, getattr(attrs, "imports", []))
    sources = getattr(files, "srcs", [])

    # Wheels keep their stubs and compiled modules in `data`. What the user wrote needs no py.typed.
    described = sources + getattr(files, "data", []) + getattr(files, "pyi_srcs", [])
    types = package_types(ctx, described, source_roots(ctx, roots), all_typed = not ctx.label.workspace_name)
    deps = [dep[PpyHostedInfo] for dep in getattr(attrs, "deps", []) + getattr(attrs, "pyi_deps", []) if PpyHostedInfo in dep]
    return [hosted_info(ctx, types or [file for dep in deps for file in dep.types], roots, sources, deps)]

python_aspect = aspect(
    doc = "Describes a target of Bazel's Python rules, without their provider.",
    implementation = _python_aspect_impl,
    attr_aspects = ["deps", "pyi_deps"],
    toolchains = [TOOLCHAIN_TYPE],
)

HOSTING_ATTRS = {
    "allow_interpreter": attr.bool(
        doc = "If false, it is an error for the target or anything below it to need an embedded CPython.",
        default = True,
    ),
    "_interpreter": attr.label(default = "//rules/private:interpreter", providers = [PpyInterpreterInfo]),
}

def hosting(ctx, deps):
    """Works out what a target needs of an interpreter.

    Args:
        ctx: the rule's context.
        deps: the Targets that it depends on directly.

    Returns:
        None if it needs none. Otherwise a struct of the PpyHostedInfo `info`, whether it has a Python
        dependency of its own (`direct`), and the `chain` of labels that leads to one.
    """
    deps = sorted(deps, key = lambda dep: dep.label)
    for dep in deps:
        if PpyInfo not in dep and PpyHostedInfo not in dep:
            fail("%s is neither a ppy_library nor a library of Python" % dep.label, attr = "deps")
    direct = [dep for dep in deps if PpyHostedInfo in dep]
    below = [dep[PpyInfo].hosting for dep in deps if PpyInfo in dep and dep[PpyInfo].hosting]
    if not direct and not below:
        return None
    chain = "%s -> %s" % (ctx.label, direct[0].label if direct else below[0].chain)
    if not ctx.attr.allow_interpreter:
        fail("error[E1104]: allow_interpreter is False, but an interpreter is needed: " + chain)
    infos = [dep[PpyHostedInfo] for dep in direct]
    types = [file for info in infos for file in info.types]
    return struct(info = hosted_info(ctx, types, deps = infos + [other.info for other in below]), direct = bool(direct), chain = chain)

def add_packages(ctx, args, hosted):
    """Tells a check what the interpreter provides.

    Args:
        ctx: the rule's context.
        args: the check's arguments.
        hosted: from `hosting`.

    Returns:
        A depset of the check's further inputs.
    """
    if ctx.attr._interpreter[PpyInterpreterInfo].toolchain:
        args.add("--exposed")
    if not hosted:
        return depset()
    typeshed = ctx.attr._interpreter[PpyInterpreterInfo].typeshed
    args.add_all(hosted.info.types, before_each = "--package")
    args.add_all(hosted.info.all_types, before_each = "--indirect-package")
    args.add_all(typeshed, before_each = "--typeshed-package")
    if hosted.direct:
        args.add("--hosted")
    return depset(typeshed, transitive = [hosted.info.all_types])

def python_toolchain(ctx, hosted):
    """Finds the Python toolchain of a program that needs one.

    Args:
        ctx: the rule's context.
        hosted: from `hosting`.

    Returns:
        Its ToolchainInfo.
    """
    python = ctx.attr._interpreter[PpyInterpreterInfo].toolchain
    if not python:
        fail(("error[E1104]: an interpreter is needed (%s), but no toolchain of type @rules_ppy//toolchain:python_type " +
              "is registered for %s") % (hosted.chain, ctx.toolchains[TOOLCHAIN_TYPE].tools.platform))
    return python
