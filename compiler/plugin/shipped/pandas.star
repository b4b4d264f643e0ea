"""pandas."""

def vouch(role, name):
    return role in ("decorator", "base", "metaclass", "untyped", "loose") and name.partition(".")[0] == "pandas"

def resolve(receiver, _name, _args):
    # Which kind of index or array a table has, and so its attributes, depends on the data.
    kinds = (receiver.cls,) + receiver.bases
    return "Any" if "pandas.core.indexes.base.Index" in kinds or "pandas.core.arrays.base.ExtensionArray" in kinds else None
