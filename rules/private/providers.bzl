"""What a target tells its dependents."""

visibility("//...")

PpyInfo = provider(
    doc = "A checked PPy target. Dependents are checked against its interface, and binaries link its units.",
    fields = {
        "exported_plugins": "list[File]: the plugins that the checks of its direct dependents use.",
        "hosting": "struct: what it needs of an embedded CPython, or None.",
        "interface": "File: the .ppyi, all that a dependent's check may read.",
        "private_interface": "File: the interface with the underscore names, for `embed`.",
        "sources": "dict[str, File]: the target's own sources, by module name.",
        "units": "depset[PpyUnitInfo]: this target and all below it.",
    },
)

PpyPluginInfo = provider(
    doc = "Plugins for the checker.",
    fields = {"files": "depset[File]: their Starlark files, in the order in which they are asked."},
)

PpyUnitInfo = provider(
    doc = "One target's share of a binary.",
    fields = {
        "ir": "File: the .ppyir.",
        "label": "Label: the target.",
        "modules": "tuple[str]: the names of its modules.",
        "object": "File: its unoptimised object, or None under `-c opt`.",
    },
)

PpyProgramInfo = provider(
    doc = "A binary or test, for `ppy fix-deps`.",
    fields = {"sources": "dict[str, File]: the target's own sources, by module name."},
)

PpyHostedInfo = provider(
    doc = "Python modules, which an embedded CPython runs.",
    fields = {
        "all_types": "depset[File]: the interfaces of these modules and of all that they import.",
        "files": "depset[File]: what they need at run time.",
        "imports": "depset[str]: the runfiles paths that go on sys.path.",
        "types": "list[File]: the interfaces that a direct dependent may import from.",
    },
)

PpyInterpreterInfo = provider(
    doc = "The CPython that programs embed.",
    fields = {
        "toolchain": "ToolchainInfo: the Python toolchain, or None.",
        "typeshed": "list[File]: the interface of the standard modules, if there is one.",
    },
)
