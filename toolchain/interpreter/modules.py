"""Imports, the program's own modules as the interpreter sees them, and the standard streams."""

import os
import sys

from . import native, raw

Module = type(sys)

_twins: dict[str, Module] = {}
_names: dict[int, str] = {}
# For each module, the names in annotations that a library will look up in its __dict__.
_offered: dict[str, set[str]] = {}
# An extension's modules stay out of sys.modules, where they could hide the application's.
registers_twins = False


def _own_dict(module: Module) -> dict[str, object]:
    return vars(Module)["__dict__"].__get__(module)


def _folders_of(package: str) -> list[str]:
    """Where the interpreter finds the members of a compiled package that were not compiled."""
    folders = [os.path.join(root, *package.split(".")) for root in sys.path]
    return [folder for folder in folders if os.path.isdir(folder)]


class Twin(Module):
    """A compiled module."""

    def __getattr__(self, name: str) -> object:
        value = native.get_global(_names[id(self)], name)
        if value is raw.DONE and name == "__path__" and (folders := _folders_of(_names[id(self)])):
            return folders
        if value is raw.DONE:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return value

    def __setattr__(self, name: str, value: object) -> None:
        if name.startswith("__") or native.get_global(_names[id(self)], name) is raw.DONE:
            super().__setattr__(name, value)
        else:
            native.set_global(_names[id(self)], name, value)

    def __dir__(self) -> list[str]:
        return list({*_own_dict(self), *_own_dict(self).get("__all__", ()), *native.global_names(_names[id(self)])})

    @property
    def __dict__(self) -> dict[str, object]:
        # Each value crosses, and containers are copied, so only doctest, which searches them all, gets all.
        module = _names[id(self)]
        for name in native.global_names(module) if "doctest" in sys.modules else list(_offered.get(module, ())):
            if (value := native.get_global(module, name)) is not raw.DONE:
                _own_dict(self)[name] = value
        return _own_dict(self)


def make_twin(module: Module, name: str) -> Module:
    _twins[name], _names[id(module)] = module, name
    module.__class__ = Twin
    return module


def twin(name: str) -> Module:
    if name not in _twins:
        module = make_twin(Module(name), name)
        if registers_twins and native.is_own_module(name):
            sys.modules.setdefault(name, module)
            package = name
            while package := package.rpartition(".")[0]:  # an import by name, as pickle's, goes through them
                sys.modules.setdefault(package, twin(package))
    return _twins[name]


def export_module(name: str) -> Module:
    return twin(name) if native.is_own_module(name) else import_module(name, False)


def globals_of(name: str) -> dict[str, object]:
    return _own_dict(twin(name))


def offer_names(module: str, texts: object) -> None:
    import re

    _offered.setdefault(module, set()).update(re.findall(r"[^\W\d]\w*", " ".join(map(str, texts))))
    vars(twin(module))


def import_module(name: str, gives_top: bool) -> Module:
    top = __import__(name)
    return top if gives_top else sys.modules[name]


def import_name(module: str, name: str) -> object:
    try:
        return getattr(sys.modules[module], name)
    except AttributeError:
        pass
    scope: dict[str, object] = {}
    exec(compile(f"from {module} import {name}", "<ppy import>", "exec"), scope)
    return scope[name]


class Stream:
    """Whichever stream the other side has under a name. There is one buffer, so output stays in order."""

    def __init__(self, current: object) -> None:
        self._current = current

    def __getattr__(self, name: str) -> object:
        return getattr(self._current(), name)

    def __iter__(self) -> object:
        return iter(self._current())

    def __next__(self) -> str:
        return next(self._current())

    def write(self, text: str) -> int:
        return self._current().write(text)

    @property
    def __class__(self) -> type:
        return self._current().__class__


_CALLER = compile("lambda _ppy_body: _ppy_body()", "<ppy program>", "eval")
STREAMS = ("stdin", "stdout", "stderr")


def join_program(arguments: tuple[str, ...], path: tuple[str, ...]) -> None:
    """Makes the interpreter part of a compiled program."""
    global registers_twins
    registers_twins = True
    sys.argv[:] = arguments
    sys.path[:0] = path
    make_twin(sys.modules["__main__"], "__main__")
    for name in STREAMS:
        setattr(sys, name, Stream(lambda name=name: native.get_global("sys", name)))


def in_frame(body: native.Handle) -> None:
    """Runs compiled code under a frame of __main__."""
    eval(_CALLER, globals_of("__main__"))(body)


def wind_down() -> None:
    """Does the first steps of the interpreter's end, while compiled code can still print."""
    import atexit

    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()


def restore_streams() -> None:
    for name in STREAMS:
        setattr(sys, name, getattr(sys, f"__{name}__"))
