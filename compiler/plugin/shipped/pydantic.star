"""Pydantic."""

def vouch(role, name):
    return role != "loose" and name.partition(".")[0] in ("pydantic", "pydantic_core", "pydantic_settings")
