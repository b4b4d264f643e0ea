"""ppy_check_aspect: type checks the targets of Bazel's Python rules."""

load(":actions/run.bzl", "TOOLCHAIN_TYPE", "action_args", "run")
load(":modules.bzl", "python_modules")
load(":providers.bzl", "PpyInfo")

visibility("//rules/...")

_InterfacesInfo = provider(
    doc = "What the dependents of a Python target are checked against.",
    fields = {"interfaces": "depset[File]: its interface or, if it has no module, those of its dependencies."},
)

_PYTHON_RULES = ["py_binary", "py_library", "py_test"]
_SYS_PLATFORMS = {"linux": "linux", "macos": "darwin", "windows": "win32"}
_BUILTINS = "stdlib/builtins.pyi"

def _typeshed_root(file):
    return "./" + file.path.removesuffix(_BUILTINS) if file.path.endswith(_BUILTINS) else None

def _check(ctx, sources, interfaces):
    tools = ctx.toolchains[TOOLCHAIN_TYPE].tools
    interface = ctx.actions.declare_file(ctx.label.name + ".ppyi")
    args = action_args(ctx, "check-types").add("--interface", interface)
    args.add("--label", "//%s:%s" % (ctx.label.package, ctx.label.name))
    args.add("--platform", _SYS_PLATFORMS[tools.platform.partition("_")[0]])
    args.add_all(sources.keys(), before_each = "--module")
    args.add_all(sources.values(), before_each = "--source")
    args.add_all(interfaces, before_each = "--dep")
    args.add_all(ctx.files._typeshed, before_each = "--typeshed", map_each = _typeshed_root)
    if ctx.label.workspace_name or "no-ppy-check" in ctx.rule.attr.tags:
        args.add("--ignore-mistakes")
    run(
        ctx,
        tools.ppy,
        args,
        inputs = depset(sources.values(), transitive = [interfaces, ctx.attr._typeshed.files]),
        outputs = [interface],
        mnemonic = "PpyCheck",
        progress_message = "Checking the types of %{label}",
    )
    return interface

def _check_aspect_impl(target, ctx):
    if PpyInfo in target:
        return [_InterfacesInfo(interfaces = depset([target[PpyInfo].private_interface]))]
    if ctx.rule.kind not in _PYTHON_RULES:
        return []
    deps = ctx.rule.attr.deps + getattr(ctx.rule.attr, "pyi_deps", [])
    interfaces = depset(transitive = [dep[_InterfacesInfo].interfaces for dep in deps if _InterfacesInfo in dep])

    # Wheels keep their stubs in `data`.
    stubs = [file for file in ctx.rule.files.data + getattr(ctx.rule.files, "pyi_srcs", []) if file.extension == "pyi"]
    sources = python_modules(ctx.label, ctx.rule.attr.imports, ctx.rule.files.srcs + stubs)
    if sources:
        interfaces = depset([_check(ctx, sources, interfaces)])
    return [_InterfacesInfo(interfaces = interfaces), OutputGroupInfo(ppy_check = interfaces)]

ppy_check_aspect = aspect(
    doc = "Type checks each py_library, py_binary and py_test against the interfaces of its direct dependencies.",
    implementation = _check_aspect_impl,
    attr_aspects = ["deps", "pyi_deps"],
    attrs = {"_typeshed": attr.label(default = "//rules:typeshed")},
    toolchains = [TOOLCHAIN_TYPE],
)
