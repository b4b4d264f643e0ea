"""FastAPI, and Starlette beneath it."""

def vouch(role, name):
    return role != "loose" and name.partition(".")[0] in ("fastapi", "starlette")
