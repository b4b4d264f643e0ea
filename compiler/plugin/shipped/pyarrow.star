"""PyArrow."""

def vouch(role, name):
    return role in ("decorator", "base", "metaclass", "untyped", "loose") and name.partition(".")[0] == "pyarrow"

def resolve(receiver, _name, _args):
    # Its compute functions are made when the module is imported.
    if receiver.cls == "types.ModuleType" and receiver.value.partition(".")[0] == "pyarrow":
        return "Any"
    return None
