"""Readies the process, and imports the window or a command with as little delay as can be."""

import ctypes
import gc
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

_UNUSED_IN_NUMPY = {"f2py", "testing"}
_M_ARENA_MAX = -8  # from glibc's malloc.h


def share_memory_between_threads() -> None:
    """glibc gives each thread a heap of its own and keeps what is freed in it, so a long sitting would keep growing."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 2)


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
