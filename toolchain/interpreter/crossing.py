"""Chooses, once for each class, how the instances cross for which C has no rule."""

from . import classes, errors, functions, mirrors, native, raw, values

Converter = functions.Function

_exporters: dict[int, Converter] = {}
_importers: dict[int, Converter] = {}
_classes_seen: list[type] = []


def export_value(handle: native.Handle, sort: int) -> object:
    """The sort is the number of the value's class, or is negative for a closure's def."""
    exporter = _exporters.get(sort)
    if exporter is None and sort < 0:
        exporter = _exporters[sort] = functions.closure_exporter(handle)
    elif exporter is None:
        exporter = _exporters[sort] = _choose_exporter(mirrors.Description(raw.class_of(handle)))
    return exporter(handle)


def import_value(value: object) -> native.Handle:
    importer = _importers.get(id(type(value)))
    if importer is None:
        importer = _importers[id(type(value))] = _choose_importer(type(value))
    return importer(value)


def _choose_exporter(described: mirrors.Description) -> Converter:
    lineage = described.lineage
    name = lineage[0] if described.is_library else ""
    if "builtins.type" in lineage:
        return mirrors.export_class
    if "builtins.BaseException" in lineage:
        return errors.outward
    if "enum.Enum" in lineage:
        return lambda handle: native.same(described.handle)(native.get(handle, "value"))
    if name in values.OUTWARD:
        return values.OUTWARD[name]
    real = described.real()
    if name in values.BOTH_WAYS:
        return lambda handle: values.BOTH_WAYS[name](real, handle)
    if name == "collections.defaultdict":
        return lambda handle: _linked(real(native.get(handle, "default_factory")), handle)
    if name in ("collections.Counter", "collections.OrderedDict"):
        return lambda handle: _linked(real(), handle)
    return _mirror_exporter(mirrors.mirror(described))


def _linked(empty: object, handle: native.Handle) -> object:
    native.link(empty, handle)
    return empty


def _mirror_exporter(cls: type) -> Converter:
    for base in (dict, list, set, bytearray):
        if issubclass(cls, base):
            return lambda handle: _linked(base.__new__(cls), handle)
    stored = next((base for base in (tuple, str, bytes, int, float, frozenset) if issubclass(cls, base)), None)

    def export(handle: native.Handle) -> object:
        instance = stored.__new__(cls, native.plain_copy(stored, handle)) if stored else cls.__new__(cls)
        if cls.__weakrefoffset__:
            native.attach(instance, handle)
        return instance

    return export


def _mirror_importer(cls: type) -> Converter:
    """For what the interpreter has made without calling the class, and what cannot be attached."""
    stored = classes.storage_of(cls)

    def import_instance(instance: object) -> native.Handle:
        if classes.STORAGE.get(stored):
            return raw.rebuild(stored, cls, classes.STORAGE[stored](instance))
        handle = raw.blank(cls)
        (native.attach if stored is object else native.link)(instance, handle)
        return handle

    return import_instance


def _import_memory(view: memoryview) -> native.Handle:
    proxy = native.wrap(view, classes.proxy_class(memoryview))
    is_simple = view.ndim == 1 and view.contiguous and len(view.format) == 1
    return raw.call(memoryview, proxy) if is_simple else proxy


def _teach_arrays(cls: type) -> None:
    """Lets compiled loops work on elements as NumPy 2 does. NumPy 1 promotes them in another way."""
    import numpy

    if numpy.__version__.startswith("2."):
        scalars = tuple(numpy.dtype(letter).type for letter in "?bBhHiIlLqQfd")
        native.learn_arrays(cls, scalars, (numpy.dtype("d"), numpy.dtype("l")), numpy.False_, numpy.True_)


def _choose_importer(cls: type) -> Converter:
    _classes_seen.append(cls)  # so that its id stays its own
    if issubclass(cls, type):
        return classes.import_class
    if issubclass(cls, BaseException):
        return errors.inward
    if type(cls) is mirrors.Mirror:
        return _mirror_importer(cls)
    if cls is memoryview:
        return _import_memory
    if converter := values.converter_of(cls):
        return converter
    if hasattr(cls, "_member_map_") and not native.is_proxy(raw.box(cls)):
        return lambda member: raw.call(cls, member._value_)
    proxy_class, stored = classes.proxy_class(cls), classes.storage_of(cls)
    if cls is functions.Function:
        return lambda function: functions.original(function) or native.wrap(function, proxy_class)
    if plain_copy := classes.STORAGE.get(stored):
        return lambda value: native.wrap(value, raw.rebuild(stored, proxy_class, plain_copy(value)))
    native.learn(cls, proxy_class)
    if (cls.__module__, cls.__name__) == ("numpy", "ndarray"):
        _teach_arrays(cls)
    elif (cls.__module__, cls.__name__) == ("array", "array"):
        native.learn_plain_arrays(proxy_class)
    return lambda value: native.wrap(value, proxy_class)
