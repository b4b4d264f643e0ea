"""Fetches zig for one execution platform."""

load(":platforms.bzl", "host_platform")

visibility("//toolchain/...")

_VERSION = "0.15.2"

_ARCHIVES = {
    "linux_amd64": ("x86_64-linux", "02aa270f183da276e5b5920b1dac44a63f1a49e55050ebde3aecc9eb82f93239"),
    "linux_arm64": ("aarch64-linux", "958ed7d1e00d0ea76590d27666efbf7a932281b3d7ba0c6b01b0ff26498f667f"),
    "macos_amd64": ("x86_64-macos", "375b6909fc1495d16fc2c7db9538f707456bfc3373b14ee83fdd3e22b3d43f7f"),
    "macos_arm64": ("aarch64-macos", "3cc2bab367e185cdfb27501c4b30b1b0653c28d9f73df8dc91488e66ece5fa6b"),
}

_BUILD = """\
load({macro}, "zig_targets")

zig_targets(
    executable = {executable},
    lib = {lib},
    shared_libraries = {shared_libraries},
)
"""

def _download(rctx):
    suffix, sha256 = _ARCHIVES[rctx.attr.platform]
    name = "zig-%s-%s" % (suffix, _VERSION)
    rctx.download_and_extract("https://ziglang.org/download/%s/%s.tar.xz" % (_VERSION, name), "", sha256, "tar.xz", name)
    return {"executable": "zig", "lib": "lib", "shared_libraries": []}

def _link_shared_libraries(rctx, zig):
    """Mirrors the libraries that a packaged zig loads from ../lib, so that it runs on other machines."""
    if not rctx.which("ldd"):
        return []
    own = zig.dirname.dirname.get_child("lib").realpath
    if str(own) in ("/lib", "/usr/lib"):
        return []
    libraries = []
    for line in rctx.execute(["ldd", zig]).stdout.splitlines():
        name, arrow, place = line.strip().partition(" => /")
        path = rctx.path("/" + place.rpartition(" (")[0])
        if arrow and path.dirname.realpath == own:
            rctx.symlink(path.realpath, "lib/" + name)
            libraries.append("lib/" + name)
    return sorted(libraries)

def _link_local(rctx, path):
    zig = rctx.path(path)
    if not zig.exists:
        fail("there is no zig at %s: PPY_ZIG or the `zig` setting must be an absolute path" % path)
    zig = zig.realpath
    rctx.watch(zig)
    report = rctx.execute([zig, "env"])
    if '"%s"' % _VERSION not in report.stdout:
        fail("%s is not zig %s:\n%s%s" % (path, _VERSION, report.stdout, report.stderr))
    rctx.symlink(zig, "bin/zig")
    rctx.symlink(report.stdout.split(".lib_dir = \"")[1].split("\"")[0], "lib/zig")
    return {"executable": "bin/zig", "lib": "lib/zig", "shared_libraries": _link_shared_libraries(rctx, zig)}

def _zig_repository_impl(rctx):
    local = rctx.attr.zig or rctx.getenv("PPY_ZIG")
    layout = _link_local(rctx, local) if local and rctx.attr.platform == host_platform(rctx) else _download(rctx)
    layout["macro"] = str(Label(":zig.bzl"))
    rctx.file("BUILD.bazel", _BUILD.format(**{key: repr(value) for key, value in layout.items()}))

zig_repository = repository_rule(
    implementation = _zig_repository_impl,
    attrs = {
        "zig": attr.string(doc = "The path of a zig that serves the host's platform in place of the download."),
        "platform": attr.string(mandatory = True, values = _ARCHIVES.keys()),
    },
)
