"""Makes a toolchain of an installed CPython, and targets of its packages."""

load(":platforms.bzl", "PLATFORMS")

visibility("//toolchain/...")

_VERSION = "3.14"

_HEADER = """\
load({rules}, "ppy_python_package")
load({toolchains}, "ppy_python_toolchain")

ppy_python_toolchain(
    name = "_python",
    files = glob(["lib/python3.14/**"], exclude = ["lib/python3.14/site-packages/**", "**/__pycache__/**"]) + {libraries},
    interpreter = "bin/python3",
    library = {library},
    typeshed = glob(["typeshed/**"], allow_empty = True),
)

toolchain(
    name = "toolchain",
    target_compatible_with = {constraints},
    toolchain = ":_python",
    toolchain_type = {type},
)
"""

_PART = """
ppy_python_package(
    name = {name},
    srcs = glob({patterns}, exclude = ["**/__pycache__/**"], allow_empty = True),
    data = {libraries},
    imports = ["lib/python3.14/site-packages"],
)
"""

_PACKAGE = """
ppy_python_package(
    name = {name},
    exports = {exports},
    visibility = ["//visibility:public"],
    deps = {deps},
)
"""

def _fill(template, **values):
    return template.format(**{key: repr(value) for key, value in values.items()})

def _ask(rctx, python, script, args):
    result = rctx.execute([python, "-c", rctx.read(script)] + args, environment = {"PYTHONSAFEPATH": "1"})
    if result.return_code:
        fail("%s failed:\n%s" % (python, result.stderr))
    return json.decode(result.stdout.splitlines()[-1])

def _describe(rctx):
    name = rctx.attr.interpreter or rctx.getenv("PPY_PYTHON") or "python3"
    python = rctx.path(name) if "/" in name else rctx.which(name)
    if not python or not python.exists:
        fail("there is no interpreter %s: set `interpreter` or PPY_PYTHON to CPython %s" % (name, _VERSION))
    found = _ask(rctx, python, Label("//compiler/interpreter:describe.py"), rctx.attr.packages + ["mypy"])
    if (found["Implementation"], found["Version"]) != ("cpython", _VERSION):
        fail("%s is %s %s, and only cpython %s can be embedded" % (python, found["Implementation"], found["Version"], _VERSION))
    if not found["Library"] or found["Platform"] not in PLATFORMS:
        fail("%s cannot be embedded: it needs a shared libpython, and one of the platforms %s" % (python, ", ".join(PLATFORMS.keys())))
    return found

def _python_repository_impl(rctx):
    found = _describe(rctx)
    for folder in found["Packages"]:
        rctx.path(folder).readdir(watch = "yes")
    layout = _ask(rctx, found["Executable"], Label(":mirror_python.py"), [json.encode(found)] + rctx.attr.packages)
    if layout["missing"]:
        fail("%s has no package %s: install it, or set `interpreter` or PPY_PYTHON" % (found["Executable"], ", ".join(layout["missing"])))
    build = _fill(
        _HEADER,
        rules = str(Label("//rules:defs.bzl")),
        toolchains = str(Label("//toolchain:defs.bzl")),
        type = str(Label("//toolchain:python_type")),
        constraints = [str(label) for label in PLATFORMS[found["Platform"]].constraints],
        libraries = layout["libraries"],
        library = layout["library"],
    )
    for name, part in layout["parts"].items():
        build += _fill(_PART, name = "_" + name + ".files", **part)
    for name, package in layout["packages"].items():
        build += _fill(_PACKAGE, name = name, **{key: [":_%s.files" % part for part in parts] for key, parts in package.items()})
    rctx.file("BUILD.bazel", build)

ppy_local_python = repository_rule(
    doc = "Mirrors an installed CPython as `:toolchain`, with a target for each of `packages`.",
    implementation = _python_repository_impl,
    attrs = {
        "interpreter": attr.string(doc = "Its absolute path, or its name on PATH. By default $PPY_PYTHON, or else python3."),
        "packages": attr.string_list(doc = "The top-level modules that PPy targets import."),
    },
    configure = True,
)
