"""Standard output and error, made safe for any encoding and for a reader that leaves early."""

import codecs
import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, TextIO, cast

_SIGNS = {"−": "-", "×": "x", "÷": "/", "±": "+/-", "≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "∞": "infinity"}
_ARROWS = {"→": "->", "←": "<-", "↑": "up ", "↓": "down ", "›": ">"}
_PUNCTUATION = {"–": "-", "—": "-", "“": '"', "”": '"', "‘": "'", "’": "'", "…": "...", "·": "*"}
_IN_ASCII = str.maketrans(_SIGNS | _ARROWS | _PUNCTUATION)
_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)  # Windows gives the second


class ReaderLeft(Exception):
    """The program at the other end of a pipe has seen enough, as `head` does."""


class _Stream:
    """On Windows, a pipe has a code page with no minus sign, and its reader may well assume another code page."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._encoding = codecs.lookup(stream.encoding or "utf-8").name

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        spelt = text if self._encoding.startswith("utf") else text.translate(_IN_ASCII)
        escaped = spelt.encode(self._encoding, "backslashreplace")  # question marks would make two labels look alike
        with self._noticing_the_end():
            self._stream.write(escaped.decode(self._encoding))
        return len(text)

    def flush(self) -> None:
        with self._noticing_the_end():
            self._stream.flush()

    @contextmanager
    def _noticing_the_end(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in _CLOSED_PIPE:
                raise
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())  # or Python's own flush at exit would fail again
            raise ReaderLeft from error


@contextmanager
def safe_streams() -> Iterator[None]:
    """Inside, printing raises `ReaderLeft` if a pipe has been closed."""
    if sys.stdout is None or sys.stderr is None:  # `priorwisew` on Windows, which has no console
        sys.stdout = sys.stderr = io.StringIO()
    output, errors = (cast(TextIO, _Stream(stream)) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(output), redirect_stderr(errors):
        try:
            yield
        finally:
            output.flush()
