"""The window. It shows things and collects edits, and does no statistics."""

import builtins

# PySide hooks every later import, and reads that module's source in search of a `__feature__` that none here uses.
_plain_import = builtins.__import__
import PySide6.QtCore  # noqa: E402, F401

builtins.__import__ = _plain_import
