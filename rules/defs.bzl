"""The public rules. See docs/rules.md."""

load("//rules/private:aspect.bzl", _ppy_check_aspect = "ppy_check_aspect")
load("//rules/private:providers.bzl", _PpyInfo = "PpyInfo")
load("//rules/private:rules/binary.bzl", _ppy_binary = "ppy_binary")
load("//rules/private:rules/library.bzl", _ppy_library = "ppy_library")
load("//rules/private:rules/plugin.bzl", _ppy_plugin = "ppy_plugin")
load("//rules/private:rules/test.bzl", _ppy_test = "ppy_test")

ppy_binary = _ppy_binary
ppy_check_aspect = _ppy_check_aspect
ppy_library = _ppy_library
ppy_plugin = _ppy_plugin
ppy_test = _ppy_test
PpyInfo = _PpyInfo
