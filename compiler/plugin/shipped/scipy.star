"""SciPy."""

def vouch(role, name):
    return role in ("decorator", "base", "metaclass", "untyped", "loose") and name.partition(".")[0] == "scipy"
