"""Compiled functions as real ones, which have the same signature and call a handle."""

from . import modules, native, raw

Function = type(lambda: None)
_Cell = type((lambda value: lambda: value)(None).__closure__[0])
_FILE = "<ppy function>"
_VAR_POSITIONAL, _VAR_KEYWORD, _BUILTIN, _COROUTINE, _GENERATOR, _ASYNC_GENERATOR = 1, 2, 4, 8, 16, 32
_RESUMABLE = 0x20 | 0x80 | 0x200  # among the interpreter's flags of code
# The library's functions from these modules keep no state, so the interpreter's own stand for them.
_STATELESS = ("builtins", "cmath", "math", "operator")

_BODIES = {
    0: "def function({parameters}): return _ppy_call({arguments})",
    _COROUTINE: "async def function({parameters}): return await _ppy_call({arguments})",
    _GENERATOR: "def function({parameters}): return (yield from _ppy_call({arguments}))",
    _ASYNC_GENERATOR: """async def function({parameters}):
    _ppy_inner = _ppy_call({arguments})
    _ppy_step = _ppy_inner.asend(None)
    while True:
        try: _ppy_item = await _ppy_step
        except StopAsyncIteration: return
        try: _ppy_step = _ppy_inner.asend((yield _ppy_item))
        except BaseException as _ppy_error: _ppy_step = _ppy_inner.athrow(_ppy_error)""",
}

_codes: dict[tuple[object, ...], object] = {}


def _compile(names: tuple[str, ...], positional_only: int, positional: int, keyword_only: int, flags: int) -> object:
    named = positional + keyword_only
    keywords, extras = names[positional:named], list(names[named:])
    rest = [f"*{extras.pop(0)}"] if flags & _VAR_POSITIONAL else []
    more = [f"**{extras.pop(0)}"] if flags & _VAR_KEYWORD else []
    parameters = [*names[:positional], *(rest or ["*"] * bool(keywords)), *keywords, *more]
    if positional_only:
        parameters.insert(positional_only, "/")
    arguments = [*names[:positional], *rest, *[f"{name}={name}" for name in keywords], *more]
    body = _BODIES[flags & (_COROUTINE | _GENERATOR | _ASYNC_GENERATOR)]
    text = body.format(parameters=", ".join(parameters), arguments=", ".join(arguments))
    scope: dict[str, Function] = {}
    exec(compile(f"def make(_ppy_call):\n  {text}\n  return function", _FILE, "exec"), scope)
    return scope["make"](None).__code__


def _code(name: str, qualified_name: str, shape: tuple[object, ...]) -> object:
    code = _codes.get((qualified_name, shape))
    if code is None:
        plain = _codes[shape] = _codes.get(shape) or _compile(*shape)
        code = _codes[qualified_name, shape] = plain.replace(co_name=name, co_qualname=qualified_name)
    return code


def _real_function(module: str, qualified_name: str) -> object:
    found = __import__(module) if module in _STATELESS else None
    for name in qualified_name.split("."):
        found = found and getattr(found, name, None)
    return found


def annotations(annotate: native.Handle, module: str) -> dict[str, object]:
    """Evaluates annotations. If one names what is not yet bound, all stay text, as under `from __future__`."""
    try:
        return dict(native.annotation_values(annotate))
    except NameError:
        texts = dict(native.annotation_texts(annotate))
    modules.offer_names(module, texts.values())
    return texts


def _annotator(annotate: native.Handle, module: str) -> Function:
    def __annotate__(format: int, /) -> dict[str, object]:
        values = annotations(annotate, module)
        if format != 4:
            return values
        from annotationlib import annotations_to_string

        return annotations_to_string(values)

    return __annotate__


def _plain_entry(handle: native.Handle) -> native.Handle:
    return native.flagged(0, handle)


# Gives the handle through which the interpreter calls a function or class. An extension replaces this.
entry = _plain_entry


def export_function(handle: native.Handle) -> object:
    shape, name, qualified_name, module, doc, defaults, attributes, annotate, is_static = native.describe_function(
        handle
    )
    names, _, positional, _, _ = shape
    function = _real_function(module, qualified_name)
    if function is not None:
        native.pin(function, handle)
        return function
    function = Function(
        _code(name, qualified_name, shape), modules.globals_of(module), name, None, (_Cell(entry(handle)),)
    )
    function.__module__, function.__doc__ = module, doc
    if defaults:
        function.__defaults__ = tuple(value for value in defaults[:positional] if value is not raw.DONE) or None
        keywords = zip(names[positional:], defaults[positional:])
        function.__kwdefaults__ = {name: value for name, value in keywords if value is not raw.DONE} or None
    if attributes:
        vars(function).update(attributes)
    if annotate:
        function.__annotate__ = _annotator(annotate, module)
    if not function.__code__.co_flags & _RESUMABLE:
        native.bypass(function, handle)
    (native.pin if is_static else native.attach_outward)(function, handle)
    return function


def closure_exporter(first: native.Handle) -> Function:
    """Returns what quickly exports the closures of one def, if they have no defaults or attributes."""
    model = export_function(first)
    code, scope, module, doc = model.__code__, model.__globals__, model.__module__, model.__doc__
    if doc is not None or code.co_flags & _RESUMABLE or module != scope["__name__"] or entry is not _plain_entry:
        return export_function

    def export(handle: native.Handle) -> Function:
        function = Function(code, scope, None, None, (_Cell(handle),))
        native.bypass(function, handle)
        native.attach_outward(function, handle)
        return function

    return export


def original(function: Function) -> native.Handle | None:
    """Returns the compiled function behind one, unless it has attributes that would be lost."""
    if function.__code__.co_filename != _FILE or vars(function):
        return None
    handle = function.__closure__[0].cell_contents
    return handle if type(handle) is native.Handle and native.known_outward(None, handle) is function else None
