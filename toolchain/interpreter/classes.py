"""What a class of the interpreter is in compiled code.

A class that the compiled library has too, by name, is its "twin". Any other gets a class of proxies,
as does one with a twin if its instances cross without being converted.
"""

import sys

from . import native, raw

# The compiled library's own versions of these go unused.
SHARED_MODULES: tuple[str, ...] = native.shared_modules()

_generator = (item for item in ())
_UNNAMED = {
    "NoneType": type(None),
    "function": type(lambda: None),
    "generator": type(_generator),
    "mappingproxy": type(type.__dict__),
    "module": type(sys),
}
_UNNAMED_IN_TYPES = {"async_generator": "AsyncGeneratorType", "coroutine": "CoroutineType", "method": "MethodType"}

# How instances are stored, with the way to a plain copy of those that compiled code must hold itself.
STORAGE = {
    dict: None,
    list: None,
    float: None,
    int: int.__int__,
    str: str.__str__,
    bytes: lambda value: bytes(memoryview(value)),
    tuple: lambda value: tuple.__getitem__(value, slice(None)),
}

_proxy_classes: dict[int, native.Handle] = {}
# The class statements of compiled code that are running here: a name, and the class that awaits it.
awaited: list[tuple[str, native.Handle]] = []


def _public(module: str) -> str:
    return module.lstrip("_").partition("._")[0]


def real_class(dotted: str) -> type | None:
    """Returns the interpreter's twin of a class of the compiled library."""
    module, _, name = dotted.rpartition(".")
    if module == "builtins" and name in _UNNAMED:
        return _UNNAMED[name]
    if module == "builtins" and name in _UNNAMED_IN_TYPES:
        module, name = "types", _UNNAMED_IN_TYPES[name]
    if name.startswith("_") or _public(module).partition(".")[0] in SHARED_MODULES:
        return None
    try:
        found = getattr(__import__(_public(module), fromlist=["_"]), name, None)
    except ImportError:
        return None
    return found if isinstance(found, type) else None


def twin(cls: type) -> native.Handle | None:
    """Returns the compiled library's twin of a class, if its module has loaded."""
    module = str(getattr(cls, "__module__", ""))
    if _public(module).partition(".")[0] in SHARED_MODULES:
        return None
    found = native.library_class(_public(module), cls.__qualname__)
    if found is None or real_class(f"{module}.{cls.__qualname__}") is not cls:
        return None
    native.pin(cls, found)
    return found


def import_class(cls: type) -> native.Handle:
    return twin(cls) or proxy_class(cls)


def storage_of(cls: type) -> type:
    return next((base for base in cls.__mro__ if type(base) is type and base in STORAGE), object)


def _take_awaited(cls: type) -> native.Handle | None:
    for entry in reversed(awaited):
        if entry[0] == cls.__name__:
            awaited.remove(entry)
            return entry[1]
    return None


def proxy_class(cls: type) -> native.Handle:
    if made := _proxy_classes.get(id(cls)):
        return made
    own = twin(cls)
    own = None if cls is memoryview else own  # whose code reads the fields of any instance
    prepared = None if own else _take_awaited(cls)
    ancestors = ((own,) if own else ()) + tuple(raw.box(base) for base in cls.__mro__[1:])
    if issubclass(cls, BaseException):
        bases = tuple(base for base in cls.__mro__ if issubclass(base, BaseException) and twin(base))
    else:
        bases = (storage_of(cls),)
    # For each special name, whether it is not None.
    specials = {
        name: member is not None
        for base in reversed(cls.__mro__[:-1])
        for name, member in vars(base).items()
        if type(name) is str and name.startswith("__")
    }
    kind = "sequence" if cls.__flags__ & 1 << 5 else "mapping" if cls.__flags__ & 1 << 6 else None
    traits = tuple(specials.items()), kind, hasattr(cls, "send"), native.is_value(ancestors)
    # Messages name a class that is written in C with its module.
    name = (
        cls.__name__ if cls.__flags__ & 1 << 9 or cls.__module__ == "builtins" else f"{cls.__module__}.{cls.__name__}"
    )
    made = _proxy_classes.setdefault(id(cls), raw.make_class(name, bases, ancestors, prepared, *traits))
    native.pin(cls, made)
    return made


native.pin(type(None), raw.class_of(None))
for _cls in (object, type, *STORAGE):
    twin(_cls)
