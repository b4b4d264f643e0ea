"""Describes an installation of zig, by the files that each kind of action needs."""

load(":platforms.bzl", "PLATFORMS")

ZigInfo = provider(
    doc = "zig, for one target platform.",
    fields = {
        "executable": "File: zig.",
        "files": "struct: the depsets that `compile`, `runtime`, `libc` and `link` actions need.",
        "lib_marker": "File: a file at the top of zig's lib folder.",
    },
)

def _zig_impl(ctx):
    base = depset([ctx.file.executable, ctx.file.lib_marker] + ctx.files.shared_libraries)
    runtime = depset(ctx.files.libc_headers, transitive = [base])
    return [ZigInfo(
        executable = ctx.file.executable,
        lib_marker = ctx.file.lib_marker,
        files = struct(
            compile = depset(ctx.files.freestanding_headers, transitive = [base]),
            runtime = runtime,
            libc = depset(ctx.files.libc_sources, transitive = [runtime]),
            link = depset(ctx.files.link_stubs, transitive = [base]),
        ),
    )]

_zig = rule(
    implementation = _zig_impl,
    attrs = {
        "executable": attr.label(allow_single_file = True),
        "freestanding_headers": attr.label_list(allow_files = True),
        "lib_marker": attr.label(allow_single_file = True),
        "libc_headers": attr.label_list(allow_files = True),
        "libc_sources": attr.label_list(allow_files = True),
        "link_stubs": attr.label_list(allow_files = True),
        "shared_libraries": attr.label_list(allow_files = True),
    },
)

def _below(folder, patterns):
    return native.glob(["%s/%s" % (folder, pattern) for pattern in patterns])

# buildifier: disable=unnamed-macro
def zig_targets(executable, lib, shared_libraries):
    """Declares a target for each platform, in a repository that holds zig.

    Args:
        executable: the path of zig.
        lib: the path of its lib folder.
        shared_libraries: the paths of those that the executable loads from beside it.
    """
    freestanding_headers = _below(lib, ["include/std*.h", "include/__std*.h", "include/float.h", "include/limits.h"])
    compiler_headers = _below(lib, ["include/*.h"])
    compiler_sources = _below(lib, ["*.zig", "c/**", "compiler_rt/**", "std/**"])
    for platform, facts in PLATFORMS.items():
        libc = _below(lib, ["libc/%s/**" % facts.sources])
        _zig(
            name = platform,
            executable = executable,
            lib_marker = lib + "/zig.h",
            shared_libraries = shared_libraries,
            freestanding_headers = freestanding_headers,
            libc_headers = compiler_headers + _below(lib, ["libc/include/%s/**" % folder for folder in facts.headers]),
            libc_sources = compiler_sources + libc,
            link_stubs = libc if platform.startswith("macos") else [],
            visibility = ["//visibility:public"],
        )
