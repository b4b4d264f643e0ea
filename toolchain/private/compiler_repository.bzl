"""Provides the ppy executable for one execution platform: from the release archive, or built from source."""

load(":platforms.bzl", "host_platform")

visibility("//toolchain/...")

_GO_VERSION = "1.26.1"

_GO_SHA256 = {
    "linux_amd64": "031f088e5d955bab8657ede27ad4e3bc5b7c1ba281f05f245bcc304f327c987a",
    "linux_arm64": "a290581cfe4fe28ddd737dde3095f3dbeb7f2e4065cab4eae44dfc53b760c2f7",
    "macos_amd64": "65773dab2f8cc4cd23d93ba6d0a805de150ca0b78378879292be0b903b8cdd08",
    "macos_arm64": "353df43a7811ce284c8938b5f3c7df40b7bfb6f56cb165b150bc40b5e2dd541f",
}

def _go_platform(platform):
    return platform.replace("macos", "darwin").split("_")

def _go_repository_impl(rctx):
    host = host_platform(rctx)
    if host not in _GO_SHA256:
        fail("no Go is pinned for %s: set PPY_GO to the path of one, or use the release archive" % host)
    url = "https://go.dev/dl/go%s.%s.tar.gz" % (_GO_VERSION, "-".join(_go_platform(host)))
    rctx.download_and_extract(url, "", _GO_SHA256[host], "tar.gz", "go")
    rctx.file("BUILD.bazel")

go_repository = repository_rule(implementation = _go_repository_impl)

def _run_go(rctx, root, verb, *options):
    go = rctx.attr.go or rctx.getenv("PPY_GO") or rctx.path(Label("@ppy_go//:VERSION")).dirname.get_child("bin/go")
    os, arch = _go_platform(rctx.attr.platform)

    # Go's caches and module proxy stay the user's. Whatever could change the executable is fixed.
    result = rctx.execute(
        [go, verb, "-trimpath", "-buildvcs=false"] + list(options) + ["./cmd/ppy"],
        environment = {
            "CGO_ENABLED": "0",
            "GOAMD64": "v1",
            "GOARCH": arch,
            "GOARM64": "v8.0",
            "GOEXPERIMENT": "",
            "GOFLAGS": "-mod=readonly",
            "GOOS": os,
            "GOROOT": "",
            "GOTOOLCHAIN": "local",
            "GOWORK": "off",
        },
        timeout = 3600,
        working_directory = str(root.realpath),
    )
    if result.return_code != 0:
        fail("cannot build ppy with %s:\n%s" % (go, result.stderr))
    return result.stdout

def _build(rctx, root):
    packages = _run_go(rctx, root, "list", "-deps").splitlines()
    for folder in {package.split("/")[1]: None for package in packages if package.startswith("rules_ppy/")}:
        rctx.watch_tree(root.get_child(folder))
    for file in ["go.mod", "go.sum"]:
        rctx.watch(root.get_child(file))
    rctx.report_progress("Building ppy")
    _run_go(rctx, root, "build", "-o", rctx.path("bin/ppy"))

def _compiler_repository_impl(rctx):
    root = rctx.path(Label("//:go.mod")).dirname
    released = root.get_child("toolchain", "released", rctx.attr.platform, "ppy")
    if released.exists:
        rctx.watch(released)
        rctx.symlink(released, "bin/ppy")
    else:
        _build(rctx, root)
    rctx.file("BUILD.bazel", 'alias(name = "ppy", actual = "bin/ppy", visibility = ["//visibility:public"])\n')

compiler_repository = repository_rule(
    implementation = _compiler_repository_impl,
    attrs = {
        "go": attr.string(doc = "The path of a go command to use in place of the pinned download."),
        "platform": attr.string(mandatory = True),
    },
)
