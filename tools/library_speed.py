"""Times the calls in bench/library, built by the `ppy` on PATH, beside the running CPython.

A ratio is our CPU time over CPython's. No call's may be above 2, and no module's geometric mean above 1 (decimal: 2).
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

PROGRAMS = Path(__file__).resolve().parent.parent / "bench" / "library"
CALL_BAR = 2.0
MODULE_BARS = defaultdict(lambda: 1.0, decimal=2.0)
# Without _hashlib, CPython hashes with its own code and not with OpenSSL's.
LAUNCHER = "import runpy, sys; sys.modules['_hashlib'] = None; runpy.run_module(sys.argv.pop(1), run_name='__main__')"


def modules_of(program: Path) -> set[str]:
    return set(re.findall(r'\bcase\(\s*"([\w.]+)",', program.read_text(encoding="utf-8")))


def times(command: list[str | Path], folder: Path) -> dict[tuple[str, str], float]:
    output = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    rows = (line.split("\t") for line in output.splitlines())
    return {(module, name): float(seconds) for module, name, seconds in rows}


def main() -> str | None:
    programs = {program: modules_of(program) for program in sorted(PROGRAMS.glob("*.ppy"))}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", metavar="MODULE", choices=sorted(set().union(*programs.values())))
    wanted = parser.parse_args().modules
    ratios: dict[str, list[float]] = defaultdict(list)
    faults = []
    print(f"{'module':<14}{'call':<34}{'CPython µs':>12}{'ours µs':>12}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for program in programs:
            shutil.copy(program, folder / f"{program.stem}.py")
        for program, modules in programs.items():
            if not modules.intersection(wanted or modules):
                continue
            subprocess.run(["ppy", "build", program, "-o", folder / "program"], check=True)
            theirs = times([sys.executable, "-c", LAUNCHER, program.stem, *wanted], folder)
            for (module, call), ours in times([folder / "program", *wanted], folder).items():
                ratio = ours / theirs[module, call]
                ratios[module].append(ratio)
                print(f"{module:<14}{call:<34}{theirs[module, call] * 1e6:12.2f}{ours * 1e6:12.2f}{ratio:7.2f}")
                if ratio > CALL_BAR:
                    faults.append(f"{module} {call} takes {ratio:.2f} times CPython's time")
    print(f"\n{'module':<14}{'mean':>7}{'worst':>7}")
    for module, found in sorted(ratios.items()):
        mean = geometric_mean(found)
        print(f"{module:<14}{mean:7.2f}{max(found):7.2f}")
        if mean > MODULE_BARS[module]:
            faults.append(f"{module} takes {mean:.2f} times CPython's time in the mean")
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main())
