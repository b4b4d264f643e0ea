workspace(name = "rules_ppy")

load("//toolchain:workspace.bzl", "ppy_register_toolchains")

ppy_register_toolchains()
