"""SciPy."""

def vouch(role, name):
    return role in ("decorator", "base", "metaclass", "untyped", "loose") and name.partition(".")[0] == "scipy"

def resolve(receiver, name, _args):
    # solve_ivp reads these from the functions that it is given as events.
    is_event = receiver.cls == "collections.abc.Callable" and name in ("terminal", "direction")
    return "Any" if is_event or receiver.cls in ("scipy.sparse._matrix.spmatrix", "scipy.sparse._base.sparray") else None
