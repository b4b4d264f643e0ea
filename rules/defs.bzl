"""The public rules. See docs/rules.md."""

load("//rules/private:aspect.bzl", _ppy_check_aspect = "ppy_check_aspect")
load("//rules/private:providers.bzl", _PpyInfo = "PpyInfo")
load("//rules/private:rules/binary.bzl", _ppy_binary = "ppy_binary")
load("//rules/private:rules/extension.bzl", _ppy_extension = "ppy_extension")
load("//rules/private:rules/library.bzl", _ppy_library = "ppy_library")
load("//rules/private:rules/plugin.bzl", _ppy_plugin = "ppy_plugin")
load("//rules/private:rules/python.bzl", _ppy_python_package = "ppy_python_package")
load("//rules/private:rules/test.bzl", _ppy_test = "ppy_test")

ppy_binary = _ppy_binary
ppy_check_aspect = _ppy_check_aspect
ppy_extension = _ppy_extension
ppy_library = _ppy_library
ppy_plugin = _ppy_plugin
ppy_python_package = _ppy_python_package
ppy_test = _ppy_test
PpyInfo = _PpyInfo
