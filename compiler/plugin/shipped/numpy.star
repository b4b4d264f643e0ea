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
    return role == "value" and any([wanted.cls in USED_AS.get(cls, []) for cls in (given.cls,) + given.bases])
