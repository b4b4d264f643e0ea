"""Times programs, built by the `ppy` on PATH, beside PyPy, mypyc and CPython, and their checks beside Pyrefly and ty.

Each must print what CPython prints. Run time is CPU time, and build and check times are wall time, each the best of three.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 3
GROWTH = 10
NOISE = 1.25  # of a ratio of two ratios

type Command = Sequence[str | Path]


@dataclass(frozen=True, order=True)
class Usage:
    seconds: float
    mebibytes: float


@dataclass
class Result:
    name: str
    runs: dict[str, Usage]
    builds: dict[str, float]
    checks: dict[str, float]

    @property
    def speedup(self) -> float:
        return min(usage.seconds for peer, usage in self.runs.items() if peer != "PPy") / self.runs["PPy"].seconds

    @property
    def memory_share(self) -> float:
        return self.runs["PPy"].mebibytes / self.runs["CPython"].mebibytes


def run(command: Command, folder: Path, scale: int = 1) -> tuple[Usage, bytes]:
    # GNU time reports the program's own peak: a child of this script would inherit ours.
    timed = ["time", "-f", "%M", "-o", "peak", *command]
    environment = {**os.environ, "SCALE": str(scale)}
    with subprocess.Popen(
        timed, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as child:
        assert child.stdout is not None
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed in {folder.name}")
    return Usage(usage.ru_utime + usage.ru_stime, int((folder / "peak").read_text()) / 1024), output


def wall_time(command: Command, folder: Path, *, must_pass: bool = True) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=must_pass, capture_output=True)
    return time.perf_counter() - start


def build_times(source: Path, folder: Path) -> dict[str, float]:
    """Builds from a text that no cache has seen, with the library compiled."""
    times: dict[str, list[float]] = {"PPy": [], "mypyc": []}
    text = source.read_text(encoding="utf-8")
    for attempt in range(ROUNDS):
        # The path is in the emitted C, so a new one makes new C.
        fresh = Path(tempfile.mkdtemp(dir=folder)) / source.name
        fresh.write_text(text, encoding="utf-8")
        times["PPy"].append(wall_time(["ppy", "build", fresh, "-o", "program"], folder))
        if attempt == 0:
            times["mypyc"].append(wall_time([Path(os.environ["PPY_MYPYC"]) / "mypyc", "compiled.py"], folder))
    return {builder: min(each) for builder, each in times.items()}


def runners(folder: Path) -> dict[str, Command]:
    cpython = Path(os.environ["PPY_MYPYC"]) / "python3"
    return {
        "PPy": [folder / "program"],
        "PyPy": ["pypy3", "plain.py"],
        "mypyc": [cpython, "-c", "import compiled; compiled.main()"],
        "CPython": [cpython, "plain.py"],
    }


def measure(source: Path, folder: Path) -> Result:
    for copy in ("plain.py", "compiled.py"):
        shutil.copy(source, folder / copy)
    builds = build_times(source, folder)
    rounds = [{peer: run(command, folder) for peer, command in runners(folder).items()} for _ in range(ROUNDS)]
    if len({output for each in rounds for _, output in each.values()}) > 1:
        sys.exit(f"{source.stem} does not print the same everywhere")
    runs = {peer: min(each[peer][0] for each in rounds) for peer in rounds[0]}
    checks = {
        checker: min(
            wall_time([checker, "check", "plain.py"], folder, must_pass=checker == "ppy") for _ in range(ROUNDS)
        )
        for checker in ("ppy", "pyrefly", "ty")
    }
    return Result(source.stem, runs, builds, checks)


def growth_faults(name: str, folder: Path, small: Result) -> Iterator[str]:
    factors = {}
    for peer in ("PPy", "CPython"):
        large = min(run(runners(folder)[peer], folder, GROWTH)[0] for _ in range(2))
        factors[peer] = large.seconds / small.runs[peer].seconds, large.mebibytes - small.runs[peer].mebibytes
    (our_time, our_memory), (their_time, their_memory) = factors["PPy"], factors["CPython"]
    print(
        f"  at {GROWTH}x: {our_time:.1f}x and +{our_memory:.0f} MiB; CPython {their_time:.1f}x and +{their_memory:.0f} MiB"
    )
    if our_time > NOISE * their_time or our_memory > NOISE * their_memory + 2:
        yield f"{name} grows faster than on CPython"


def row(result: Result) -> str:
    runs = [f"{usage.seconds:.3f} s, {usage.mebibytes:.0f} MiB" for usage in result.runs.values()]
    builds = ", ".join(f"{seconds:.1f}" for seconds in result.builds.values())
    checks = ", ".join(f"{1000 * seconds:.0f}" for seconds in result.checks.values())
    return "| " + " | ".join([f"`{result.name}`", *runs, f"{result.speedup:.2f}x", builds, checks]) + " |"


def table(results: list[Result]) -> str:
    titles = ["Program", *results[0].runs, "Ratio", "Build, s: PPy, mypyc", "Check, ms: PPy, Pyrefly, ty"]
    return "\n".join(["| " + " | ".join(titles) + " |", "|---" * len(titles) + "|", *map(row, results)])


def chart(results: list[Result]) -> str:
    left, unit, step = 130, 400 / max(result.speedup for result in results), 22
    height = step * (len(results) + 1)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="590" height="{height}" font-family="sans-serif" font-size="13">'
    ]
    parts.append('<rect width="100%" height="100%" fill="white"/>')
    for i, result in enumerate(results):
        top, width = step * i + 4, unit * result.speedup
        parts.append(f'<text x="{left - 8}" y="{top + 12}" text-anchor="end">{result.name}</text>')
        parts.append(f'<rect x="{left}" y="{top}" width="{width:.0f}" height="15" fill="#3b6ea5"/>')
        parts.append(f'<text x="{left + width + 6:.0f}" y="{top + 12}">{result.speedup:.1f}x</text>')
    parts.append(f'<path d="M{left + unit:.0f} 0V{height - step + 4}" stroke="black" stroke-dasharray="3"/>')
    parts.append(f'<text x="{left + unit:.0f}" y="{height - 4}" text-anchor="middle">the fastest peer</text>')
    return "\n".join([*parts, "</svg>\n"])


def write_docs(results: list[Result]) -> None:
    page = ROOT / "docs" / "performance.md"
    text = re.sub(
        r"(?m)^\| Program \|.*\n(\|.*\n)+", lambda _: table(results) + "\n", page.read_text(encoding="utf-8"), count=1
    )
    page.write_text(text, encoding="utf-8")
    page.with_suffix(".svg").write_text(chart(results), encoding="utf-8")


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", type=Path, default=sorted((ROOT / "bench" / "programs").glob("*.ppy")))
    parser.add_argument("--mean", type=float, default=3.0, help="the bar for the geometric mean of the ratios")
    parser.add_argument("--write-docs", action="store_true", help="put the table and the chart in docs/performance.md")
    options = parser.parse_args()
    results: list[Result] = []
    faults: list[str] = []
    for source in options.programs:
        with tempfile.TemporaryDirectory(prefix=source.stem) as name:
            results.append(result := measure(source.resolve(), Path(name)))
            print(row(result), flush=True)
            if '"SCALE"' in source.read_text(encoding="utf-8"):
                faults += growth_faults(source.stem, Path(name), result)
    mean = geometric_mean(result.speedup for result in results)
    memory = geometric_mean(result.memory_share for result in results)
    print(f"geometric means: {mean:.2f}x the fastest peer's speed, in {memory:.2f}x CPython's memory")
    faults += [f"the mean is below {options.mean}x"] * (mean < options.mean) + ["the memory is above CPython's"] * (
        memory > 1
    )
    faults += [f"{result.name} is slower than a peer" for result in results if result.speedup < 1]
    faults += [f"{result.name} takes twice CPython's memory" for result in results if result.memory_share > 2]
    faults += [
        f"{result.name} builds slower than with mypyc"
        for result in results
        if result.builds["PPy"] > result.builds["mypyc"]
    ]
    if options.write_docs:
        write_docs(results)
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main())
