"""eval, exec and computed imports."""

import builtins
import os
import re
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location

from . import modules, native, raw


class _Globals(dict[str, object]):
    """Stands for the builtins, so that code finds the globals of a compiled module first."""

    def __init__(self, module: str) -> None:
        super().__init__(__import__=__import__, __build_class__=builtins.__build_class__)
        self._module = module

    def __missing__(self, name: str) -> object:
        value = native.get_global(self._module, name)
        return vars(builtins)[name] if value is raw.DONE else value


def run_text(name: str, module: str, visible: object, /, *args: object, **named: object) -> object:
    """Runs eval or exec for a caller in a module, whose local variables are `visible`."""

    def bind(source: object, /, globals: object = None, locals: object = None, **options: object) -> object:
        if globals is not None:
            return getattr(builtins, name)(source, globals, locals, **options)
        scope = {"__builtins__": _Globals(module), "__name__": module}
        try:
            return getattr(builtins, name)(source, scope, visible if locals is None else locals, **options)
        finally:
            for assigned in [assigned for assigned in scope if assigned not in ("__builtins__", "__name__")]:
                native.set_global(module, assigned, scope.pop(assigned))

    return bind(*args, **named)


def call_seeing(callee: object, module: str, visible: native.Handle, args: tuple[object, ...], named: object) -> object:
    """Makes a call such as DataFrame.query from a frame that has the variables that its text mentions."""
    variables = {"_ppy_call": (callee, args, named)}
    for name in re.findall(r"[^\W\d]\w*", args[0]) if isinstance(args[0], str) else ():
        value = native.send(visible, "get", name, raw.DONE)
        value = native.get_global(module, name) if value is raw.DONE else value
        if value is not raw.DONE:
            variables[name] = value
    return eval(_CALL, modules.globals_of(module), variables)


_CALL = compile("_ppy_call[0](*_ppy_call[1], **_ppy_call[2])", "<ppy program>", "eval")


class _Finder:
    """Finds the modules that are compiled in, and .ppy files, which run as the Python that they are."""

    def __init__(self, takes_files: bool) -> None:
        self._takes_files = takes_files

    def find_spec(self, name: str, path: list[str] | None, target: object = None) -> ModuleSpec | None:
        if not self._takes_files:
            is_compiled = native.is_own_module(name) or (
                name == "ppy" and native.get_global(name, "check") is not raw.DONE
            )
            return ModuleSpec(name, self) if is_compiled and modules.registers_twins else None
        stem = name.rpartition(".")[2]
        for file in [os.path.join(folder, stem + ".ppy") for folder in path or sys.path]:
            if os.path.isfile(file):
                return spec_from_file_location(name, file, loader=SourceFileLoader(name, file))
        return None

    def create_module(self, spec: ModuleSpec) -> modules.Module:
        return modules.twin(spec.name)

    def exec_module(self, module: modules.Module) -> None:
        pass


def import_module(name: str) -> modules.Module:
    return modules.import_module(name, False)


def import_statement(*args: object, **named: object) -> modules.Module:
    return __import__(*args, **named)


sys.meta_path.insert(0, _Finder(takes_files=False))
sys.meta_path.append(_Finder(takes_files=True))
