"""Imports the window or a command with as little delay as can be."""

import gc
from importlib import import_module
from types import ModuleType
from typing import Any

_UNUSED_IN_NUMPY = {"f2py", "testing"}


def import_quickly(name: str) -> ModuleType:
    """Imports make many objects and no garbage, so the collector sits them out and then leaves them alone."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        _import_special_functions()
        return import_module(name)
    finally:
        gc.freeze()
        if collecting:
            gc.enable()


def _import_special_functions() -> None:
    """`scipy.special` touches every name that numpy lists, which would load its Fortran and test tools."""
    numpy: Any = import_module("numpy")
    listed, listing = numpy.__all__, numpy.__dir__
    numpy.__all__ = [name for name in listed if name not in _UNUSED_IN_NUMPY]
    numpy.__dir__ = lambda: numpy.__all__
    try:
        import_module("scipy.special")
    finally:
        numpy.__all__, numpy.__dir__ = listed, listing
