"""The rules that stand for an interpreter and for installed packages."""

load(":actions/package_types.bzl", "package_types")
load(":actions/run.bzl", "TOOLCHAIN_TYPE")
load(":hosting.bzl", "hosted_info", "python_aspect", "source_roots")
load(":modules.bzl", "import_roots")
load(":providers.bzl", "PpyHostedInfo", "PpyInterpreterInfo")

visibility("//rules/...")

_PYTHON_TYPE = Label("//toolchain:python_type")
_BUILTINS = "stdlib/builtins.pyi"

def _interpreter_impl(ctx):
    toolchain = ctx.toolchains[_PYTHON_TYPE]
    stubs = ctx.files._typeshed or (toolchain.typeshed if toolchain else [])
    roots = [
        file.path.removeprefix(file.root.path + "/").removesuffix("builtins.pyi")
        for file in stubs
        if file.path.endswith(_BUILTINS)
    ]
    stubs = [file for file in stubs if "stdlib/" in file.path]
    return [PpyInterpreterInfo(toolchain = toolchain, typeshed = package_types(ctx, stubs, roots))]

interpreter = rule(
    doc = "Resolves the Python toolchain, once for all targets.",
    implementation = _interpreter_impl,
    attrs = {"_typeshed": attr.label(default = "//rules:typeshed")},
    toolchains = [TOOLCHAIN_TYPE, config_common.toolchain_type(_PYTHON_TYPE, mandatory = False)],
)

def _python_package_impl(ctx):
    roots = import_roots(ctx.label, ctx.attr.imports)[1:] if ctx.attr.srcs else []
    exports = [dep[PpyHostedInfo] for dep in ctx.attr.exports]
    types = package_types(ctx, ctx.files.srcs, source_roots(ctx, roots)) + [file for dep in exports for file in dep.types]
    deps = [dep[PpyHostedInfo] for dep in ctx.attr.deps]
    runfiles = ctx.runfiles().merge_all([dep[DefaultInfo].default_runfiles for dep in ctx.attr.data + ctx.attr.deps + ctx.attr.exports])
    return [
        DefaultInfo(files = depset(types), runfiles = runfiles),
        hosted_info(ctx, types, roots, ctx.files.srcs + ctx.files.data, exports + deps),
    ]

ppy_python_package = rule(
    doc = "An installed Python package, for the `deps` of PPy targets.",
    implementation = _python_package_impl,
    attrs = {
        "data": attr.label_list(doc = "Other files that it needs, such as shared libraries.", allow_files = True),
        "deps": attr.label_list(doc = "The packages that it imports.", aspects = [python_aspect]),
        "exports": attr.label_list(doc = "Like `deps`, and its dependents may import them.", aspects = [python_aspect]),
        "imports": attr.string_list(doc = "The folders, relative to the Bazel package, that go on sys.path.", default = ["."]),
        "srcs": attr.label_list(doc = "Its files.", allow_files = True),
    },
    provides = [PpyHostedInfo],
    toolchains = [TOOLCHAIN_TYPE],
)
