"""pandas."""

def vouch(role, name):
    return role in ("decorator", "base", "metaclass", "untyped", "loose") and name.partition(".")[0] == "pandas"

def resolve(receiver, _name, _args):
    # Which kind of index a table has, and so its attributes, depends on the data.
    return "Any" if receiver.cls == "pandas.core.indexes.base.Index" else None
