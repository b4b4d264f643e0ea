"""What a compiled class is in the interpreter, and the class statements that the interpreter runs.

An instance of a "mirror" stands for a compiled object, and holds nothing itself. A class that is built
here derives from a "plain copy" instead, whose compiled methods work on the interpreter's objects.
"""

from . import classes, functions, native, raw

# A mirror's bases are the real classes where the interpreter depends on their storage.
_STORED = {f"builtins.{name}" for name in "dict list set frozenset tuple str bytes bytearray int float".split()}
_STORED.add("datetime.tzinfo")
_FOR_CHECKER = {"builtins.object", "typing.Generic", "typing.Protocol", "abc.ABC"}
_COMPILER_MEMBERS = {
    "__abstractmethods__", "__annotate__", "__dataclass_fields__", "__match_kind__", "__orig_bases__", "__step__",
}  # fmt: skip
# The compiled object keeps its own life and attributes.
_NOT_MIRRORED = {
    "__buffer__", "__class_getitem__", "__del__", "__delattr__", "__getattr__", "__getattribute__", "__init_subclass__",
    "__new__", "__setattr__", "__slots__", "__subclasshook__", "__type_params__",
}  # fmt: skip
HISTORY = ("__traceback__", "__cause__", "__context__", "__suppress_context__")

_mirrors: dict[int, type] = {}
_plain_copies: dict[type, type] = {}


class Description:
    """A compiled class, or the body of a class statement."""

    def __init__(self, handle: native.Handle, namespace: native.Handle | None = None) -> None:
        self.handle = handle
        parts = native.describe_class(handle, namespace)
        self.key, self.module, self.name, self.qualified_name, self.is_library, self.lineage, self.bases = parts[:7]
        self.fields: tuple[str, ...] = parts[7]
        self.members: dict[str, native.Handle] = {name: member for name, member, _ in parts[8]}
        # "function", "wrapper" for a property and its like, "data", or "dataclass" for what that module supplies.
        self.kinds: dict[str, str] = {name: kind for name, _, kind in parts[8]}

    def real(self) -> type | None:
        return classes.real_class(self.lineage[0]) if self.is_library else None

    def body(self, names: object) -> dict[str, object]:
        wanted = [name for name in names if name not in _COMPILER_MEMBERS and self.kinds[name] != "dataclass"]
        body = {name: native.same(self.members[name]) for name in wanted}
        if not isinstance(body.get("__doc__"), str):  # a data class gets its own here
            body["__doc__"] = None
        return body | {"__qualname__": self.qualified_name}

    def annotations(self) -> dict[str, object]:
        annotate = self.members.get("__annotate__")
        return functions.annotations(annotate, self.module) if annotate else {}

    def declare_fields(self, cls: type) -> None:
        """Makes a class a data class, if the compiled one is."""
        if "__dataclass_fields__" not in self.members:
            return
        import dataclasses

        for name, field in native.read_items(self.members["__dataclass_fields__"]):
            if name in cls.__annotations__:
                type.__setattr__(cls, name, field)
        has_repr, is_frozen = (self.kinds.get(name) == "dataclass" for name in ("__repr__", "__setattr__"))
        init = vars(cls).get("__init__")
        if init and not init.__annotate__:
            init.__annotations__ = {field: kind for base in cls.__mro__[::-1] for field, kind in _own_annotations(base)}
        dataclasses.dataclass(cls, init=False, eq=False, repr=has_repr, frozen=is_frozen)
        options = cls.__dataclass_params__
        options.init, options.eq, options.order = bool(init), "__eq__" in self.members, "__lt__" in self.members


def _own_annotations(cls: type) -> object:
    return getattr(cls, "__annotations__", {}).items()


class Variable:
    """A field or class variable, which stays in compiled code."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> object:
        return native.get(owner if instance is None else instance, self._name)

    def __set__(self, instance: object, value: object) -> None:
        native.put_directly(instance, self._name, value)


class Mirror(type):
    def __new__(metaclass, name: str, bases: tuple[type, ...], namespace: dict[str, object], **options: object) -> type:
        return type(name, _plain_bases(bases), namespace, **options)

    def __call__(cls, /, *args: object, **named: object) -> object:
        return cls.__ppy_construct__(*args, **named)

    def __setattr__(cls, name: str, value: object) -> None:
        if type(vars(cls).get(name)) is Variable:
            native.put(cls, name, value)
        else:
            super().__setattr__(name, value)

    def __instancecheck__(cls, instance: object) -> bool:
        return issubclass(type(instance), cls)

    def __subclasscheck__(cls, subclass: type) -> bool:
        return super().__subclasscheck__(subclass) or issubclass(subclass, _plain_copies.get(cls, ()))

    @property
    def __signature__(cls) -> object:
        import inspect

        creator = native.creator(cls)
        return inspect.signature(creator.__get__(cls)) if creator else inspect.Signature()


class Instance:
    def __getattr__(self, name: str) -> object:
        value = native.get(self, name, raw.DONE)
        if value is raw.DONE:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}", name=name, obj=self)
        return value

    def __setattr__(self, name: str, value: object) -> None:
        if name in HISTORY:
            super().__setattr__(name, value)
        else:
            native.put(self, name, value)

    def __delattr__(self, name: str) -> None:
        native.delete(self, name)

    def __repr__(self) -> str:
        return native.show(self)

    def __str__(self) -> str:
        return native.call(str, self)

    def __getstate__(self) -> dict[str, object]:
        return native.state(self)

    def __setstate__(self, state: dict[str, object]) -> None:
        for name, value in state.items():
            native.put_directly(self, name, value)

    __dict__ = property(lambda self: native.call(dict, raw.get(self, "__dict__")), __setstate__)


def _lend_memory(self: Instance, flags: int) -> memoryview:
    storage, start, count, step, size, format, is_readonly = native.window(self)
    low = min(start, start + (count - 1) * step)
    view = memoryview(storage)[low : low + (abs((count - 1) * step) + size if count else 0)]
    view = view.cast(format)[:: step // size] if count else view
    return view.toreadonly() if is_readonly else view


def _bases(described: Description) -> tuple[type, ...]:
    mirrored, real = [], []
    for base in map(Description, described.bases):
        name = base.lineage[0] if base.is_library else ""
        if (name in _STORED or "builtins.BaseException" in base.lineage) and base.real():
            real.append(base.real())
        elif name not in _FOR_CHECKER:
            mirrored.append(mirror(base))
    return *(mirrored or [Instance]), *real


def mirror(described: Description) -> type:
    if made := _mirrors.get(described.key):
        return made
    kinds = {name: kind for name, kind in described.kinds.items() if name not in _NOT_MIRRORED}
    namespace = {"__module__": described.module, "__qualname__": described.qualified_name, "__doc__": None}
    if "__buffer__" in described.members:
        namespace["__buffer__"] = _lend_memory
    if "builtins.tuple" in described.lineage:
        namespace["__new__"] = Mirror.__call__
    if kinds.pop("__class__", None):  # assigning it later would change the metaclass
        namespace["__class__"] = native.same(described.members["__class__"])
    real = described.real()
    if real:  # isinstance then takes its instances for the twin's
        namespace["__class__"] = property(lambda self: real if type(self) is cls else type(self))
    cls = _mirrors[described.key] = type.__new__(Mirror, described.name, _bases(described), namespace)
    if real:
        native.pin(real, described.handle)
        if hasattr(type(real), "register"):
            real.register(cls)
    native.pin(cls, described.handle)
    cls.__ppy_construct__ = functions.entry(described.handle)
    if described.is_library:
        body = {name: native.flagged(0, described.members[name]) for name, kind in kinds.items() if kind == "function"}
    else:
        body = described.body(name for name, kind in kinds.items() if kind != "data" or name.startswith("__"))
        body["__annotations__"] = described.annotations()
        body["__class_getitem__"] = classmethod(type(list[int]))
    for name, member in body.items():
        setattr(cls, name, member)
    if not described.is_library:
        described.declare_fields(cls)
        for name in [*described.fields, *[name for name, kind in kinds.items() if kind == "data"]]:
            if not name.startswith("__") and kinds.get(name, "data") == "data":
                type.__setattr__(cls, name, Variable(name))
    return cls


def _run_statement(described: Description, bases: tuple[object, ...], options: dict[str, object]) -> type:
    import types

    body = described.body(described.members)
    if "__annotate__" in described.members:
        body = {"__annotations__": described.annotations(), **body}

    def fill(namespace: dict[str, object]) -> None:
        for name, member in body.items():
            namespace[name] = member

    cls = types.new_class(described.name, _plain_bases(bases), options, fill)
    described.declare_fields(cls)
    return cls


def plain_copy(cls: object) -> object:
    """Returns anything but a mirror unchanged."""
    if type(cls) is not Mirror:
        return cls
    if cls not in _plain_copies:
        described = Description(raw.box(cls))
        _plain_copies[cls] = _run_statement(described, tuple(map(native.same, described.bases)), {})
        native.pin(_plain_copies[cls], described.handle)
    return _plain_copies[cls]


def _plain_bases(bases: tuple[object, ...]) -> tuple[object, ...]:
    import typing

    plain = map(plain_copy, bases)
    return tuple(base for base in plain if base is not typing.Generic and base is not typing.Protocol)


def build_class(prepared: native.Handle, namespace: native.Handle, bases: tuple[object, ...], options: object) -> type:
    """Runs a class statement of compiled code, whose methods already refer to the prepared class."""
    described = Description(prepared, namespace)
    classes.awaited.append(waiting := (described.name, prepared))
    try:
        cls = _run_statement(described, bases, dict(options))
        classes.proxy_class(cls)
    finally:
        if waiting in classes.awaited:
            classes.awaited.remove(waiting)
    return cls


def _enumeration(described: Description) -> type:
    import enum

    def missing_attribute(self: enum.Enum, name: str) -> object:
        if name.startswith("_") or not native.known(self):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return native.get(self, name)

    base = next(classes.real_class(name) for name in described.lineage if name.startswith("enum."))
    stored = [real for real in (int, str, float) if f"builtins.{real.__name__}" in described.lineage]
    members = native.enumerate_members(described.handle)
    cls = base(
        described.name,
        [(name, value) for name, value, _ in members],
        module=described.module,
        qualname=described.qualified_name,
        type=stored[0] if stored and not issubclass(base, stored[0]) else None,
    )
    native.pin(cls, described.handle)
    for name, _, member in members:
        native.pin(cls[name], member)
    methods = native.own_methods(described.handle)
    for name, method in [*methods, ("__getattr__", missing_attribute), ("__doc__", native.get(cls, "__doc__"))]:
        type.__setattr__(cls, name, method)
    return cls


def _typed_dict(described: Description) -> type:
    import typing

    required = native.get(described.handle, "__required_keys__")
    kinds = dict(native.all_annotations(described.handle))
    fields = {name: kind if name in required else typing.NotRequired[kind] for name, kind in kinds.items()}
    cls = typing.TypedDict(described.name, fields)
    cls.__module__, cls.__qualname__ = described.module, described.qualified_name
    cls.__doc__ = native.get(described.handle, "__doc__")
    return cls


def export_class(handle: native.Handle) -> type:
    described = Description(handle)
    cls = described.real()
    if cls is None and "enum.Enum" in described.lineage:
        cls = _enumeration(described)
    elif cls is None:
        cls = _typed_dict(described) if "typing._TypedDict" in described.lineage else mirror(described)
    native.pin(cls, handle)
    return cls
