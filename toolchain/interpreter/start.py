"""Loads the interpreter's half of the bridge.

This runs in a scope that holds the primitives of hosted_handles.c, a handle for each service of
_hosted.services, and the sources of the other files here. They see that scope as the module `native`.
Each runtime in a process has a package of its own.
"""

import sys

Module = type(sys)
package = Module(f"_ppy_bridge_{id(globals()):x}")
package.__path__ = []
sys.modules[package.__name__] = package
texts: dict[str, str] = dict(globals()["sources"])


def declare(name: str) -> Module:
    module = sys.modules[f"{package.__name__}.{name}"] = Module(f"{package.__name__}.{name}")
    module.__package__ = package.__name__
    setattr(package, name, module)
    return module


def run(module: Module) -> None:
    name = module.__name__.rpartition(".")[2]
    exec(compile(texts[name], f"<ppy {name}>", "exec"), vars(module))


def find(path: str) -> object:
    """Returns a module's attribute. A path that starts with a dot is in this package."""
    module, _, name = path.rpartition(".")
    if module.startswith(".") and not hasattr(package, module[1:]):
        run(declare(module[1:]))
    return getattr(getattr(package, module[1:]) if module.startswith(".") else __import__(module), name)


vars(declare("native")).update({name: value for name, value in globals().items() if not name.startswith("__")})
for part in [declare(name) for name in "raw classes functions mirrors errors values crossing modules".split()]:
    run(part)

export_value, import_value, refill = package.crossing.export_value, package.crossing.import_value, package.values.refill
raised_inward, raised_outward = package.errors.inward, package.errors.outward
