"""ppy_python_toolchain."""

visibility("//toolchain/...")

def _python_toolchain_impl(ctx):
    return [platform_common.ToolchainInfo(
        interpreter = ctx.file.interpreter,
        library = ctx.file.library,
        files = depset([ctx.file.interpreter, ctx.file.library] + ctx.files.files),
        typeshed = ctx.files.typeshed,
    )]

ppy_python_toolchain = rule(
    doc = "A CPython 3.14 that programs embed. Name it in a `toolchain` of type //toolchain:python_type.",
    implementation = _python_toolchain_impl,
    attrs = {
        "files": attr.label_list(doc = "Its standard library, and all else that it needs at run time.", allow_files = True),
        "interpreter": attr.label(doc = "Its bin/python3, from which it finds its other files.", allow_single_file = True, mandatory = True),
        "library": attr.label(doc = "Its shared libpython.", allow_single_file = True, mandatory = True),
        "typeshed": attr.label_list(doc = "The files of a typeshed, with its stdlib folder.", allow_files = True),
    },
)
