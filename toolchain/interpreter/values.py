"""The library's values that are converted, by the name of their class."""

from . import classes, errors, functions, modules, native, raw


def _read(value: object, names: str) -> tuple[object, ...]:
    if type(value) is native.Handle:
        return native.read(value, tuple(names.split()))
    return tuple(getattr(value, name) for name in names.split())


def _send(value: object, name: str, *args: object) -> object:
    return native.send(value, name, *args) if type(value) is native.Handle else getattr(value, name)(*args)


def _from(names: str, keywords: str = "") -> functions.Function:
    return lambda make, value: make(*_read(value, names), **dict(zip(keywords.split(), _read(value, keywords))))


def _from_text(make: type, value: object) -> object:
    return make(_send(value, "__str__"))


def _timezone(make: type, value: object) -> object:
    offset, name = _send(value, "utcoffset", None), _send(value, "tzname", None)
    return make(offset) if repr(name) not in _send(value, "__repr__") else make(offset, name)


def _field(make: type, value: object) -> object:
    import dataclasses

    names = "default default_factory init repr hash compare kw_only doc"
    options = dict(zip(names.split(), _read(value, names)))
    metadata = dict(_read(value, "metadata")[0]) or None
    if type(value) is native.Handle:
        return dataclasses.field(**options, metadata=metadata)
    is_init_var = value._field_type is not dataclasses._FIELD
    return native.make_field(value.name, (value.type,), is_init_var, metadata, **options)


# Each function takes what makes an instance on the other side, and a value or a handle.
BOTH_WAYS = {
    "builtins.complex": _from("real imag"),
    "builtins.range": _from("start stop step"),
    "builtins.slice": _from("start stop step"),
    "dataclasses.Field": _field,
    "datetime.date": _from("year month day"),
    "datetime.datetime": _from("year month day hour minute second microsecond tzinfo", "fold"),
    "datetime.time": _from("hour minute second microsecond tzinfo", "fold"),
    "datetime.timedelta": _from("days seconds microseconds"),
    "datetime.timezone": _timezone,
    "decimal.Decimal": _from_text,
    "fractions.Fraction": _from("numerator denominator"),
    "pathlib.PosixPath": _from_text,
    "pathlib.PurePosixPath": _from_text,
    "uuid.UUID": _from_text,
    "zoneinfo.ZoneInfo": _from("key"),
}


def _pinned(convert: functions.Function) -> functions.Function:
    def convert_once(handle: native.Handle) -> object:
        native.pin(result := convert(handle), handle)
        return result

    return convert_once


def _alias(handle: native.Handle) -> object:
    origin, args = _read(handle, "__origin__ __args__")
    return origin[args[0] if len(args) == 1 else args]


def _form(handle: native.Handle) -> object:
    form, args = native.get(handle, "_form"), _send(handle, "written_args")
    return form[args[0] if len(args) == 1 else args]


_named_form = _pinned(lambda handle: getattr(__import__("typing"), native.get(handle, "__name__")))


def _type_variable(handle: native.Handle) -> object:
    name, constraints = _read(handle, "__name__ __constraints__")
    keywords = ["bound", "covariant", "contravariant", "infer_variance"] + ["default"] * _send(handle, "has_default")
    options = {keyword: native.get(handle, f"__{keyword}__") for keyword in keywords}
    return __import__("typing").TypeVar(name, *constraints, **options)


def _type_statement(handle: native.Handle) -> object:
    """Its value is converted when it is first read, as it may refer to itself."""
    name, parameters = _read(handle, "__name__ __type_params__")
    if parameters:
        return __import__("typing").TypeAliasType(name, native.get(handle, "__value__"), type_params=parameters)
    scope = {"__name__": "__main__", "_ppy_value": lambda: native.get(handle, "__value__")}
    exec(f"type {name} = _ppy_value()", scope)
    return scope[name]


OUTWARD = {
    "annotationlib.ForwardRef": lambda handle: __import__("annotationlib").ForwardRef(
        *_read(handle, "__forward_arg__")
    ),
    "builtins.classmethod": lambda handle: classmethod(native.get(handle, "__func__")),
    "builtins.function": functions.export_function,
    "builtins.int": lambda handle: int(native.send(handle, "__format__", "x"), 16),
    "builtins.method": lambda handle: _Method(*_read(handle, "__func__ __self__")),
    "builtins.module": _pinned(lambda handle: modules.export_module(native.get(handle, "__name__"))),
    "builtins.property": lambda handle: property(*_read(handle, "fget fset fdel _PPy__doc")),
    "builtins.staticmethod": lambda handle: staticmethod(native.get(handle, "__func__")),
    "builtins.traceback": lambda handle: errors.make_traceback(native.frames(handle)),
    "builtins._OwnParameters": _alias,
    "dataclasses._KW_ONLY_TYPE": _pinned(lambda handle: __import__("dataclasses").KW_ONLY),
    "dataclasses._MISSING_TYPE": _pinned(lambda handle: __import__("dataclasses").MISSING),
    "functools.cached_property": lambda handle: __import__("functools").cached_property(native.get(handle, "func")),
    "re.Pattern": lambda handle: __import__("re").compile(*_read(handle, "pattern flags")),
    "types.GenericAlias": _alias,
    "typing.NewType": _pinned(lambda handle: __import__("typing").NewType(*_read(handle, "__name__ __supertype__"))),
    "typing.ParamSpec": _pinned(lambda handle: __import__("typing").ParamSpec(native.get(handle, "__name__"))),
    "typing.TypeAliasType": _pinned(_type_statement),
    "typing.TypeVar": _pinned(_type_variable),
    "typing.Union": lambda handle: __import__("typing").Union[native.get(handle, "__args__")],
    "typing._AnnotatedAlias": _form,
    "typing._CallableGenericAlias": _form,
    "typing._GenericAlias": _form,
    "typing._LiteralGenericAlias": _form,
    "typing._SpecialForm": _named_form,
    "typing._SpecialGenericAlias": _named_form,
}

_Method = type(_read.__get__(0))


def converter_of(cls: type) -> functions.Function | None:
    """Returns what imports the instances of exactly that class, if they are converted."""
    if cls is int:
        return lambda value: raw.call(int, hex(value), 16)
    convert = BOTH_WAYS.get(f"{cls.__module__}.{cls.__qualname__}")
    if convert is None or classes.twin(cls) is None:
        return None
    return lambda value: convert(lambda *args, **named: raw.call(cls, *args, **named), value)


def plain_value(value: object) -> native.Handle:
    """Converts an instance of a subclass, such as a pandas Timestamp, as one of its base."""
    return next(filter(None, map(converter_of, type(value).__mro__)))(value)


def refill(mapping: dict[object, object], flat: tuple[object, ...]) -> None:
    from collections import OrderedDict

    base = OrderedDict if type(mapping) is OrderedDict else dict
    base.clear(mapping)
    for key, item in zip(flat[::2], flat[1::2]):
        base.__setitem__(mapping, key, item)
