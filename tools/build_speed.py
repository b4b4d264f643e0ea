"""Measures what the `ppy` on PATH makes of the smallest program, of large ones, and of one that is split into modules."""

import argparse
import ast
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

PROGRAMS = Path(__file__).resolve().parent.parent / "bench" / "programs"
PARTS = 10

TOOL = """import argparse, json, logging, re
parser = argparse.ArgumentParser()
parser.add_argument("--word", default="a")
logging.warning(json.dumps(re.findall("[a-z]", parser.parse_args().word)))
"""

UNIT = """class Item{n}:
    def __init__(self, name: str, weight: int) -> None:
        self.name = name
        self.weight = weight

    def heavier(self, by: int) -> Item{n}:
        return Item{n}(self.name, self.weight + by)


def tally{n}(items: list[Item{n}]) -> dict[str, int]:
    totals: dict[str, int] = {{}}
    for item in items:
        totals[item.name] = totals.get(item.name, 0) + item.weight
    return totals


def step{n}(count: int) -> int:
    items = [Item{n}(f"k{{k % 3}}", k * {n}).heavier(count) for k in range(count)]
    total = sum(tally{n}(items).values())
    return total % 1000 + (step{half}(count - 1) if count else 0)


print(step{n}(5))


"""


def seconds(*command: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def build(source: Path, text: str, *options: str) -> float:
    source.write_text(text, encoding="utf-8")
    return seconds("ppy", "build", *options, source, "-o", source.with_suffix(""))


def smallest(folder: Path) -> Iterator[str]:
    source = folder / "hello.ppy"
    build(source, 'print("hello")\n')
    size = source.with_suffix("").stat().st_size
    ours, theirs = (
        median(start_times(command)) for command in ([source.with_suffix("")], [Path(sys.executable), source])
    )
    print(f"hello world: {size // 1000} KB; starts in {1000 * ours:.2f} ms, CPython in {1000 * theirs:.2f} ms")
    if size >= 300_000:
        yield "hello world is not under 300 KB"
    if ours >= theirs / 10:
        yield "hello world does not start in a tenth of CPython's time"


def start_times(command: list[Path]) -> list[float]:
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    usages = [os.wait4(os.posix_spawn(command[0], command, os.environ, file_actions=quiet), 0)[2] for _ in range(100)]
    return [usage.ru_utime + usage.ru_stime for usage in usages]


def rebuild(folder: Path) -> Iterator[str]:
    hello, tool = (
        min(build(folder / "edited.ppy", f"{text}print({time.time_ns()})\n", "-O0") for _ in range(6))
        for text in ("", TOOL)
    )
    print(f"unoptimised rebuild: hello world {hello:.2f} s; with argparse, json, re and logging {tool:.2f} s")
    if tool > 1.5 * hello:
        yield "the library slows a rebuild"


def large(folder: Path) -> Iterator[str]:
    def program(lines: int) -> str:
        return "".join(UNIT.format(n=n, half=n // 2) for n in range(lines // UNIT.count("\n")))

    build(folder / "warm.ppy", program(100))
    short, long = (build(folder / f"lines{lines}.ppy", program(lines)) for lines in (5_000, 50_000))
    print(f"optimised build: 5,000 lines {short:.0f} s, 50,000 lines {long:.0f} s ({long / short:.1f}x)")
    if long > 12 * short:
        yield "the build time grows faster than the program"


def names(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """Return what a top-level statement defines, and what it mentions."""
    inside = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
    if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
        return {statement.name}, {node.id for node in inside}
    return {node.id for node in inside if isinstance(node.ctx, ast.Store)}, {node.id for node in inside}


def split(text: str) -> list[str]:
    """Cut a program into modules, wherever nothing before the cut mentions something after it."""
    body = ast.parse(text).body[1:]
    imports = [ast.unparse(each) for each in body if isinstance(each, (ast.Import, ast.ImportFrom))]
    statements = body[len(imports) :]
    defined, mentioned = zip(*map(names, statements), strict=True)
    cuts = [
        i for i in range(1, len(statements)) if not set[str]().union(*mentioned[:i]) & set[str]().union(*defined[i:])
    ]
    bounds = [0, *cuts[1 - PARTS :], len(statements)]
    modules = []
    for start, end in zip(bounds, bounds[1:]):
        wanted = set[str]().union(*mentioned[start:end])
        earlier = [
            f"from part{part} import {name}"
            for part, (first, last) in enumerate(zip(bounds, bounds[1 : len(modules) + 1]))
            for name in sorted(wanted & set[str]().union(*defined[first:last]))
        ]
        modules.append("\n".join([*imports, *earlier, *map(ast.unparse, statements[start:end])]) + "\n")
    return modules


def instructions(program: Path) -> int:
    command = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={program}.out", str(program)]
    report = subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True).stderr
    return int(re.findall(r"Collected : (\d+)", report)[0])


def modules(folder: Path) -> Iterator[str]:
    for name in ("nbody", "sequence_align", "text_layout"):
        text = (PROGRAMS / f"{name}.ppy").read_text(encoding="utf-8")
        *libraries, entry = split(text)
        for part, library in enumerate(libraries):
            (folder / f"part{part}.ppy").write_text(library, encoding="utf-8")
        build(folder / "parts.ppy", entry)
        build(folder / "whole.ppy", text)
        ratio = instructions(folder / "parts") / instructions(folder / "whole")
        print(f"{name} in {len(libraries) + 1} modules: {ratio:.3f}x the instructions of one file")
        if ratio > 1.05:
            yield f"splitting slows {name}"


MEASURES: dict[str, Callable[[Path], Iterator[str]]] = {
    each.__name__: each for each in (smallest, rebuild, modules, large)
}


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", choices=list(MEASURES))
    faults: list[str] = []
    for name in parser.parse_args().measures or MEASURES:
        with tempfile.TemporaryDirectory() as folder:
            faults += MEASURES[name](Path(folder))
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main())
