"""Mirrors this interpreter and some of its packages in the working directory, and prints the layout.

The arguments are what describe.py printed, and the top-level modules that are wanted.
"""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable
from importlib import metadata
from pathlib import Path

STANDARD = Path("lib/python3.14")
SITE = STANDARD / "site-packages"
# Bazel takes these names for its own files, and has no labels or runfiles for the others.
UNUSABLE = re.compile(r"^(BUILD(\.bazel)?|__pycache__)$|[\s:\\]")
NOT_FOR_RUNNING = re.compile(r"^(site-packages|test|idlelib|ensurepip|config-.*)$")
SHARED_LIBRARY = re.compile(r"lib/(?!python3).*\.(so(\.[\d.]+)?|dylib)$")

python = json.loads(sys.argv[1])
prefix = Path(python["BasePrefix"])
folders = [Path(folder) for folder in python["Packages"]]


def mirror(source: Path, target: Path) -> None:
    """Links each file, as a linked folder could bring a BUILD file with it."""
    if UNUSABLE.search(source.name):
        return
    if source.is_dir():
        for inner in source.iterdir():
            mirror(inner, target / inner.name)
    elif source.exists() and not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.symlink_to(source)


def closure(start: Iterable[str], needs: Callable[[str], Iterable[str]]) -> list[str]:
    reached = list(dict.fromkeys(start))
    for name in reached:
        reached += [other for other in dict.fromkeys(needs(name)) if other not in reached]
    return reached


def normalised(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


# A conda environment keeps the shared libraries of its packages apart from them.
conda = {
    record["name"]: record for path in prefix.glob("conda-meta/*.json") for record in [json.loads(path.read_bytes())]
}


def conda_libraries(names: Iterable[str]) -> set[str]:
    def needs(name: str) -> list[str]:
        others = [spec.split()[0] for spec in conda[name]["depends"]]
        return [other for other in others if other in conda]

    return {file for name in closure(names, needs) for file in conda[name]["files"] if SHARED_LIBRARY.match(file)}


def mirror_libraries(files: Iterable[str]) -> list[str]:
    for file in files:
        mirror(prefix / file, Path(file))
    return sorted(file for file in files if os.path.exists(file))


def interpreter_libraries() -> set[str]:
    if conda:
        return conda_libraries(["python"])
    is_shared = prefix in (Path("/usr"), Path("/usr/local"))
    return (
        set()
        if is_shared
        else {file for path in prefix.glob("lib/*") if SHARED_LIBRARY.match(file := f"lib/{path.name}")}
    )


distributions = {
    normalised(found.name): found
    for found in reversed([*metadata.distributions(path=python["Packages"])])
    if found.name
}


def top_entries(name: str, found: metadata.Distribution) -> set[str]:
    """Returns what a distribution has at the top of its folder. One that lists no files is named like its module."""
    module = name.replace("-", "_")
    listed = {file.parts[0] for file in found.files or []} - {"..", "__pycache__"}
    return listed or {module, f"{module}-{found.version}.dist-info"}


entries = {name: top_entries(name, found) for name, found in distributions.items()}


def holds(entry: str, module: str) -> bool:
    return entry.partition(".")[0] in (module, module + "-stubs") and not entry.endswith("-info")


def owners(module: str) -> list[str]:
    """Returns the distributions of a module and of its stubs. What none lists stands for itself."""
    listed = [name for name, own in entries.items() if any(holds(entry, module) for entry in own)]
    found = {path.name for folder in folders for path in folder.glob(module + "*") if holds(path.name, module)}
    if unlisted := found.difference(*(entries[name] for name in listed)):
        name = normalised(module)
        entries[name] = entries.get(name, set()) | unlisted
        listed.append(name)
    return list(dict.fromkeys(listed))


def requirements(name: str) -> list[str]:
    """Returns what a distribution requires and has here, with the stubs of that. Extras are left out."""
    required = (distributions[name].requires or []) if name in distributions else []
    names = [normalised(line) for line in required if not re.search(r"\bextra\b", line)]
    modules = [
        entry.partition(".")[0] for other in names for entry in entries.get(other, ()) if not entry.endswith("-info")
    ]
    return [other for other in names if other in entries] + [owner for module in modules for owner in owners(module)]


def mirror_part(name: str, shared: set[str]) -> dict[str, list[str]]:
    for entry in entries[name]:
        for folder in folders:
            mirror(folder / entry, SITE / entry)
    paths = [SITE / entry for entry in sorted(entries[name]) if (SITE / entry).exists()]
    starts = tuple(f"{path}/" for path in paths)
    packaged = [other for other, record in conda.items() if any(file.startswith(starts) for file in record["files"])]
    return {
        "patterns": [f"{path}/**" if path.is_dir() else str(path) for path in paths],
        "libraries": mirror_libraries(conda_libraries(packaged) - shared),
    }


def main() -> None:
    library = "lib/" + os.path.basename(python["Library"])
    mirror(Path(python["Executable"]).resolve(), Path("bin/python3"))
    mirror(Path(python["Library"]), Path(library))
    for path in Path(python["Standard"]).iterdir():
        if not NOT_FOR_RUNNING.match(path.name):
            mirror(path, STANDARD / path.name)
    for folder in folders:
        mirror(folder / "mypy/typeshed/stdlib", Path("typeshed/stdlib"))
    shared = interpreter_libraries()
    exports = {module: owners(module) for module in sys.argv[2:]}
    needed = {module: closure(own, requirements) for module, own in exports.items()}
    layout = {
        "library": library,
        "libraries": mirror_libraries(shared),
        "missing": [module for module, own in exports.items() if not own],
        "packages": {
            module: {"exports": own, "deps": sorted(set(needed[module]) - set(own))} for module, own in exports.items()
        },
        "parts": {name: mirror_part(name, shared) for name in sorted(set().union(*needed.values()))},
    }
    print("\n" + json.dumps(layout))


main()
