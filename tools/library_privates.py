"""Fails if a class that users can extend has a name like `_x` that CPython's class lacks.

A subclass may take any such name for itself, so the library spells its own `__x`. See docs/library-guide.md.
"""

import importlib
import inspect
import re
import sys
import warnings
from collections.abc import Iterator, Set

from library_coverage import our_members, public_modules

CAN_BE_A_BASE = 1 << 10
PRIVATE = re.compile(r"_[^_].*(?<!_)")


def their_members(cls: type) -> set[str]:
    names = set(dir(cls))
    if issubclass(cls, Set):  # CPython only registers some sets that ours derive
        names.update(dir(Set))
    for base in cls.__mro__:
        try:
            names.update(re.findall(r"(?:\bself\.|\bcls\.|__dict__\[')(\w+)", inspect.getsource(base)))
        except OSError, TypeError:  # written in C
            continue
    return names


def clashes() -> Iterator[tuple[str, str, str]]:
    for module in sorted(public_modules()):
        for name, cls in vars(importlib.import_module(module)).items():
            if isinstance(cls, type) and cls.__flags__ & CAN_BE_A_BASE and not name.startswith("_"):
                ours = set(filter(PRIVATE.fullmatch, our_members(module, name)))
                yield from ((module, name, member) for member in sorted(ours and ours - their_members(cls)))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.exit("\n".join(".".join(clash) for clash in clashes()) or None)
