"""Exceptions, which keep their identity when they cross back, and bring their tracebacks and chains."""

from . import classes, mirrors, native, raw

# Where an exception whose class has a twin keeps the compiled one that it was made from.
_ORIGINAL = "__ppy_original__"
# What built-in exceptions hold beside their arguments.
_ATTRIBUTES = {
    OSError: ("filename", "filename2"),
    ImportError: ("name", "path"),
    AttributeError: ("name",),
    NameError: ("name",),
}

_twins: dict[type, native.Handle | None] = {}
_frames: dict[tuple[str, str], object] = {}


class _Original:
    """Carries an exception of either side through the other, unconverted."""

    def __init__(self, error: object) -> None:
        self.error = error

    def __reduce__(self) -> tuple[object, ...]:
        return type(None), ()


def _extra_names(cls: type) -> list[str]:
    return [name for base, names in _ATTRIBUTES.items() if issubclass(cls, base) for name in names]


def _import(error: BaseException) -> native.Handle:
    cls = type(error)
    if known := native.known(error):
        return known
    if type(cls) is mirrors.Mirror:
        native.attach(error, made := raw.blank(cls, error.args))
        return made
    if type(original := vars(error).get(_ORIGINAL)) is _Original:
        return original.error
    if cls not in _twins:
        _twins[cls] = classes.twin(cls)
    if _twins[cls] is None:
        return native.wrap(error, classes.proxy_class(cls))
    attributes = (*vars(error).items(), *[(name, getattr(error, name)) for name in _extra_names(cls)])
    return raw.make_error(cls, error.args, attributes, _Original(error))


def inward(error: BaseException | None, seen: dict[int, native.Handle] | None = None) -> native.Handle | None:
    seen = {} if seen is None else seen
    if error is None or id(error) in seen:
        return seen.get(id(error))
    handle = seen[id(error)] = _import(error)
    frames, entry = [], error.__traceback__
    while entry:
        code = entry.tb_frame.f_code
        if not code.co_filename.startswith("<ppy "):
            frames.append((code.co_filename, entry.tb_lineno or 0, code.co_name))
        entry = entry.tb_next
    chain = inward(error.__context__, seen), inward(error.__cause__, seen), error.__suppress_context__
    native.set_history(handle, tuple(frames), *chain)
    return handle


def _frame(file: str, name: str) -> object:
    """A generator's frame serves, as it holds on to no caller."""
    if (file, name) not in _frames:
        code = (lambda: (yield)).__code__.replace(co_filename=file, co_name=name, co_qualname=name)
        _frames[file, name] = type(_frame)(code, {})().gi_frame
    return _frames[file, name]


def make_traceback(frames: tuple[tuple[str, int, str], ...]) -> object:
    entry = None
    for file, line, name in reversed(frames):
        entry = _Traceback(entry, _frame(file, name), -1, line)
    return entry


def _export(handle: native.Handle) -> BaseException:
    cls, args, attributes, original = native.describe_error(handle)
    if original:
        error = original.error
    elif type(cls) is mirrors.Mirror:
        native.attach(error := _blank(cls, args), handle)
        return error
    else:
        error = cls(*args) if cls.__module__ == "builtins" else _blank(cls, args)
        attributes += ((_ORIGINAL, _Original(handle)),)
        attributes += tuple((name, value) for name in _extra_names(cls) if (value := native.get(handle, name)))
    for name, value in attributes:
        if name in ("__notes__", _ORIGINAL) or not original:
            object.__setattr__(error, name, value)
    return error


def _blank(cls: type[BaseException], args: tuple[object, ...]) -> BaseException:
    error = cls.__new__(cls, *args)
    BaseException.__init__(error, *args)
    return error


def outward(handle: native.Handle | None, seen: dict[int, BaseException] | None = None) -> BaseException | None:
    if handle is None:
        return None
    seen = {} if seen is None else seen
    key, frames, context, cause, suppresses = native.history(handle)
    if key not in seen:
        error = native.known_outward(None, handle)
        error = seen[key] = _export(handle) if error is None else error
        history = make_traceback(frames), outward(cause, seen), outward(context, seen), suppresses
        for name, value in zip(mirrors.HISTORY, history):
            object.__setattr__(error, name, value)
    return seen[key]


try:
    raise ValueError
except ValueError as _error:
    _Traceback = type(_error.__traceback__)
