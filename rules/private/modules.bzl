"""Names the module of each source, and keeps those names unique."""

visibility("//rules/...")

def _import_root(package, relative):
    parts = package.split("/") if package else []
    if relative.startswith("/"):
        fail("%r must be relative to the package" % relative, attr = "imports")
    for part in relative.split("/"):
        if part == "..":
            if not parts:
                fail("%r leads out of the repository" % relative, attr = "imports")
            parts.pop()
        elif part not in ("", "."):
            parts.append(part)
    return "".join([part + "/" for part in parts])

def import_roots(label, imports):
    """Returns the repository's root and then a target's `imports`, as paths in the repository that end in a slash."""
    return [""] + [_import_root(label.package, relative) for relative in imports]

def _path_and_parts(file, roots):
    path = file.short_path
    if path.startswith("../"):
        path = path.split("/", 2)[2]
    root = max([root for root in roots if path.startswith(root)])
    parts = path[len(root):-len(file.extension) - 1].split("/")
    if parts[-1] == "__init__":
        parts.pop()
    return path, parts

def _module_name(file, roots):
    path, parts = _path_and_parts(file, roots)
    if not parts:
        fail("%s lies at an import root, so it is the __init__ of no package" % path, attr = "srcs")
    if [part for part in parts if "." in part]:
        fail("%s cannot be a module, as a name in its path has a dot: rename it or set `imports`" % path, attr = "srcs")
    return ".".join(parts)

def source_modules(ctx):
    """Names each of `srcs` by its path below the deepest of `imports`, or else the repository.

    Args:
        ctx: the rule's context.

    Returns:
        The sources by module name, sorted.
    """
    roots = import_roots(ctx.label, ctx.attr.imports)
    sources = {}
    for file in ctx.files.srcs:
        module = _module_name(file, roots)
        if sources.setdefault(module, file) != file:
            fail("error[E1003]: the module %s has two files, %s and %s" % (module, sources[module].path, file.path))
    return {module: sources[module] for module in sorted(sources)}

def python_modules(label, imports, files):
    """Names the files of a Python target as source_modules does, but skips those that no import can reach.

    Args:
        label: the target.
        imports: its attribute.
        files: its sources, and then its stubs, which take their place.

    Returns:
        The files by module name, sorted.
    """
    roots = import_roots(label, imports)
    sources = {}
    for file in files:
        _, parts = _path_and_parts(file, roots)
        if file.extension in ("py", "pyi") and parts and "." not in "".join(parts):
            sources[".".join([parts[0].removesuffix("-stubs")] + parts[1:])] = file
    return {module: sources[module] for module in sorted(sources)}

def require_unique_modules(providers):
    """Fails if two targets provide one module.

    Args:
        providers: pairs of a label and the names of its modules.
    """
    owners = {}
    for label, modules in providers:
        for module in modules:
            if module in owners:
                fail("the module %s is provided by both %s and %s" % (module, owners[module], label))
            owners[module] = label
