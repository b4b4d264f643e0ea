"""NumPy."""

# The builtin classes that instances of each class are used as. A Buffer is an array.array.
USED_AS = {
    "numpy.bool": ["builtins.bool", "builtins.int", "builtins.float"],
    "numpy.complexfloating": ["builtins.complex"],
    "numpy.floating": ["builtins.float", "builtins.complex"],
    "numpy.integer": ["builtins.int", "builtins.float", "builtins.complex"],
    "numpy.ndarray": ["array.array"],
    "numpy.number": ["builtins.float"],
}

def vouch(role, name):
    return role in ("decorator", "base", "metaclass", "untyped", "loose") and name.partition(".")[0] == "numpy"

def accepts(role, wanted, given):
    if role == "declared" and given.cls == "numpy.ndarray":
        # What has an unknown shape may be a scalar, as the product of two vectors is.
        is_scalar = given.args[0].text == "tuple[Any, ...]" and wanted.cls in ("builtins.int", "builtins.float", "builtins.bool")
        return is_scalar or wanted.cls == "collections.abc.Sequence"
    return role == "value" and any([wanted.cls in USED_AS.get(cls, []) for cls in (given.cls,) + given.bases])
