"""What proxies ask of the interpreter that no built-in function does."""

from . import mirrors, raw


def get_inherited(instance: object, after: type, name: str) -> object:
    return getattr(super(mirrors.plain_copy(after), instance), name)


def get_directly(instance: object, name: str) -> object:
    return (type if isinstance(instance, type) else object).__getattribute__(instance, name)


def set_directly(instance: object, name: str, value: object) -> None:
    base = type if isinstance(instance, type) else object
    if value is raw.MISSING:
        base.__delattr__(instance, name)
    else:
        base.__setattr__(instance, name, value)


def copy(instance: object, is_deep: bool) -> object:
    module = __import__("copy")
    return module.deepcopy(instance) if is_deep else module.copy(instance)


def flat_memory(source: object) -> memoryview:
    view = memoryview(source)
    return view.cast("B") if view.c_contiguous and view.nbytes else memoryview(view.tobytes())


def describe_memory(source: object) -> tuple[str, bool]:
    view = memoryview(source)
    return view.format, view.readonly or not view.c_contiguous
