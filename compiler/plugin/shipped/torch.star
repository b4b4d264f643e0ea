"""PyTorch."""

def vouch(role, name):
    if role == "member":
        # A data set may be given a length, and nearly all are.
        return name == "torch.utils.data.dataset.Dataset.__len__"
    return role in ("decorator", "base", "metaclass", "untyped", "loose") and name.partition(".")[0] == "torch"

def accepts(role, wanted, given):
    # A Buffer is an array.array.
    return role == "value" and wanted.cls == "array.array" and "torch._tensor.Tensor" in (given.cls,) + given.bases
