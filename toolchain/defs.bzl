"""Defines toolchains other than the default ones. See docs/toolchains.md."""

load("//toolchain/private:python_toolchain.bzl", _ppy_python_toolchain = "ppy_python_toolchain")
load("//toolchain/private:toolchain.bzl", _ppy_toolchain = "ppy_toolchain")

ppy_python_toolchain = _ppy_python_toolchain
ppy_toolchain = _ppy_toolchain
