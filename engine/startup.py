"""Imports the window or a command with as little delay as can be."""

import gc
import importlib.util
import sys
from types import ModuleType

_UNUSED_IN_NUMPY = ("f2py", "testing")


def import_quickly(name: str) -> ModuleType:
    """Imports make many objects and no garbage, so the collector sits them out and then leaves them alone."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        _defer_numpy_tools()
        return importlib.import_module(name)
    finally:
        gc.freeze()
        if collecting:
            gc.enable()


def _defer_numpy_tools() -> None:
    """`scipy.special` touches every name in numpy, which would load its Fortran and test tools."""
    numpy = importlib.import_module("numpy")
    for name in _UNUSED_IN_NUMPY:
        if f"numpy.{name}" not in sys.modules and (spec := importlib.util.find_spec(f"numpy.{name}")) and spec.loader:
            spec.loader = importlib.util.LazyLoader(spec.loader)
            sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, name, module)
