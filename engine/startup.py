"""Every measure that readies the process, each with its reason. `main.py` and `gui/app.py` call them by name."""

import builtins
import ctypes
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_M_ARENA_MAX = -8  # from glibc's malloc.h
_SWITCH_SECONDS = 0.001  # Python's own is 0.005


def start_no_blas_threads() -> None:
    """numpy and scipy each start a pool of threads on import, which spin against the imports that follow.

    The sampler holds BLAS to one thread in any case. This must come before numpy, and a user's own setting stands.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def share_memory_between_threads() -> None:
    """glibc gives each thread a heap of its own and keeps what is freed in it, so a long sitting would keep growing."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 2)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Imports make many objects and no garbage, so the collector sits them out."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        exempt_from_collection()
        if collecting:
            gc.enable()


def exempt_from_collection() -> None:
    """What exists by now, modules and the like, is here for good and need not be searched for garbage again."""
    gc.freeze()


@contextmanager
def import_hook_removed() -> Iterator[None]:
    """PySide, imported inside, hooks every later import to read its source for a `__feature__` that none here uses."""
    plain_import = builtins.__import__
    try:
        yield
    finally:
        builtins.__import__ = plain_import


def take_over_collection() -> bool:
    """Left to itself, the collector would also run on workers and destroy Qt objects there, which crashes.

    If this returns true, the caller must see that the GUI thread calls `collect_if_due` from now on.
    """
    was_automatic = gc.isenabled()
    gc.disable()
    return was_automatic


def collect_if_due() -> None:
    """As the automatic collector would: young objects often, and all of them rarely."""
    due = [count > threshold for count, threshold in zip(gc.get_count(), gc.get_threshold(), strict=True)]
    if due[0]:
        gc.collect(max(generation for generation, is_due in enumerate(due) if is_due))


def switch_threads_often() -> None:
    """Qt calls into Python many times a frame, and each call waits for a busy worker's turn to end."""
    sys.setswitchinterval(_SWITCH_SECONDS)
