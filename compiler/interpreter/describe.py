# Describes this interpreter for ppy. The arguments are top-level modules to look for.
import importlib.util
import json
import os
import platform
import sys
import sysconfig


def folder_above(module: str) -> str:
    """Returns the folder that a module is imported from, which an editable install keeps off sys.path."""
    spec = importlib.util.find_spec(module)
    if spec is None or not spec.has_location or spec.origin is None:
        return ""
    folder = os.path.dirname(spec.origin)
    return os.path.dirname(folder) if spec.submodule_search_locations else folder


def shared_library() -> str:
    version = sysconfig.get_config_var("LDVERSION") or ""
    names = [sysconfig.get_config_var("INSTSONAME") or "", f"libpython{version}.so.1.0", f"libpython{version}.dylib"]
    folders = [os.path.join(sys.base_prefix, "lib"), sysconfig.get_config_var("LIBDIR") or ""]
    paths = [os.path.join(folder, name) for folder in folders for name in names if not name.endswith(".a")]
    paths += [os.path.join(sys.base_prefix, name) for name in ("Python", "python%d%d.dll" % sys.version_info[:2])]
    return next(filter(os.path.isfile, paths), "")


def platform_name() -> str:
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
    machine = platform.machine().lower()
    processor = {"x86_64": "amd64", "aarch64": "arm64"}.get(machine, machine)
    is_musl = "musl" in (sysconfig.get_config_var("HOST_GNU_TYPE") or "")
    return f"{system}_{processor}" + ("_musl" if is_musl else "")


path = [entry for entry in sys.path if entry]
standard = sysconfig.get_path("stdlib")
own = ["", standard, os.path.join(standard, "lib-dynload"), os.path.join(sys.base_prefix, "DLLs")]
folders = path + [folder_above(module) for module in sys.argv[1:]]
description = {
    "Executable": sys.executable,
    "Implementation": sys.implementation.name,
    "Version": "%d.%d" % sys.version_info[:2] + getattr(sys, "abiflags", ""),
    "Platform": platform_name(),
    "Prefix": sys.prefix,
    "BasePrefix": sys.base_prefix,
    "Library": shared_library(),
    "Standard": standard,
    "ExtensionSuffix": sysconfig.get_config_var("EXT_SUFFIX"),
    "Path": path,
    "Packages": [folder for folder in dict.fromkeys(folders) if folder not in own and os.path.isdir(folder)],
}
print("\n" + json.dumps(description))
