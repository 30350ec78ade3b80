"""Writes to the pasteboard of macOS directly, for the two things that Qt cannot put there.

Qt offers a picture only as a TIFF file made from its pixels alone (`QMacMimeTiff`), so one of 300 dots an inch is
pasted at 72, four times too large. It files PNG and RTF under names of its own (`QMacMimeAny`), which no other program
reads. PySide does not have the `QUtiMimeConverter` that would change either.
"""

import ctypes
from collections.abc import Mapping
from contextlib import ExitStack
from ctypes import POINTER, c_char_p, c_int32, c_long, c_uint32, c_void_p
from functools import cache

_FRAMEWORK = "/System/Library/Frameworks/ApplicationServices.framework/ApplicationServices"  # brings CoreFoundation
_CLIPBOARD = "com.apple.pasteboard.clipboard"
_UTF8 = 0x08000100
_SIGNATURES = {
    "CFStringCreateWithCString": (c_void_p, [c_void_p, c_char_p, c_uint32]),
    "CFDataCreate": (c_void_p, [c_void_p, c_char_p, c_long]),
    "CFRelease": (None, [c_void_p]),
    "PasteboardCreate": (c_int32, [c_void_p, POINTER(c_void_p)]),
    "PasteboardClear": (c_int32, [c_void_p]),
    "PasteboardSynchronize": (c_uint32, [c_void_p]),
    "PasteboardPutItemFlavor": (c_int32, [c_void_p, c_void_p, c_void_p, c_void_p, c_uint32]),
}


@cache
def _system() -> ctypes.CDLL:
    library = ctypes.CDLL(_FRAMEWORK)
    for name, (result, arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype = result
        function.argtypes = arguments
    return library


def put_on_pasteboard(flavours: Mapping[str, bytes]) -> bool:
    """One item in several forms, by uniform type identifier and the richest first. Says whether that worked."""
    try:
        system = _system()
    except (OSError, AttributeError):
        return False
    with ExitStack() as releases:

        def owned(reference: int | None) -> int | None:
            if reference:
                releases.callback(system.CFRelease, reference)
            return reference

        def string(text: str) -> int | None:
            return owned(system.CFStringCreateWithCString(None, text.encode(), _UTF8))

        board = c_void_p()
        if system.PasteboardCreate(string(_CLIPBOARD), ctypes.pointer(board)) or not owned(board.value):
            return False
        if system.PasteboardClear(board):
            return False
        system.PasteboardSynchronize(board)
        for kind, contents in flavours.items():
            data = owned(system.CFDataCreate(None, contents, len(contents)))
            if not data or system.PasteboardPutItemFlavor(board, 1, string(kind), data, 0):
                return False
    return True
