"""The repository of an installed CPython. See docs/packages.md."""

load("//toolchain/private:python_repository.bzl", _ppy_local_python = "ppy_local_python")

ppy_local_python = _ppy_local_python
