"""JAX, with Flax and Optax."""

def vouch(role, name):
    return role in ("decorator", "base", "metaclass", "untyped", "loose") and name.partition(".")[0] in ("jax", "jaxlib", "flax", "optax")

def accepts(role, wanted, given):
    # Under jit and grad, arrays flow through functions that are written for floats.
    return role == "value" and given.cls == "jax._src.basearray.Array" and wanted.cls in ("array.array", "builtins.float")

def resolve(receiver, name, args):
    if receiver.cls in ("flax.nnx.module.Module", "flax.nnx.training.metrics.MultiMetric"):
        return "Any"

    # flax.struct.dataclass adds this method, and its annotation cannot say so.
    return "Any" if name == "replace" and args != None and not receiver.cls.startswith("builtins.") else None
