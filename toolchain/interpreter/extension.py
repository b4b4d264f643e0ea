"""The interpreter's half of a module that it imports."""

import atexit
import sys

from . import functions, modules, native, raw


def start(checked: native.Handle, finish: object) -> tuple[modules.Stream, ...]:
    """Returns the standard streams for compiled code."""
    functions.entry = lambda handle: native.flagged(raw.LENDING, checked(handle))
    atexit.register(finish)
    return tuple(modules.Stream(lambda name=name: getattr(sys, name)) for name in modules.STREAMS)


def adopt(target: modules.Module, name: str) -> None:
    modules.make_twin(target, name)


def publish(target: modules.Module, doc: str | None, names: tuple[str, ...], definitions: tuple[str, ...]) -> None:
    """Variables stay in compiled code, where the twin reads and sets them."""
    vars(target).update({name: getattr(target, name) for name in definitions}, __doc__=doc, __all__=list(names))
