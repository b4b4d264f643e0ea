"""pandas."""

def vouch(_role, name):
    return name.partition(".")[0] == "pandas"
