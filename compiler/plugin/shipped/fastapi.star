"""FastAPI, and Starlette beneath it."""

def vouch(role, name):
    if role == "loose":
        # A handler takes the one class of exceptions that it is added for.
        return name == "starlette.applications"
    return role in ("decorator", "base", "metaclass") and name.partition(".")[0] in ("fastapi", "starlette")

def resolve(receiver, _name, _args):
    # An application's routes are of several classes.
    return "Any" if receiver.cls == "starlette.routing.BaseRoute" else None
