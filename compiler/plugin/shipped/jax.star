"""JAX, with Flax and Optax."""

def vouch(_role, name):
    return name.partition(".")[0] in ("jax", "jaxlib", "flax", "optax")
