"""The one way to write a file: all of it or nothing."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from engine.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write to, which takes the place of `path` once the block has ended well.

    After any failure `path` is as it was. A failure of the system, such as a full disk, is an `InputError`.
    """
    try:
        if path.exists() and not path.is_file():  # a pipe or a device has no contents to keep, and must stay one
            with path.open("wb") as file:
                yield file
        else:
            with _beside(Path(os.path.realpath(path))) as file:
                yield file
    except OSError as error:
        reason = error.strerror or str(error)
        advice = "Close it in other programs, or choose" if isinstance(error, PermissionError) else "Choose"
        raise InputError(f'Cannot write "{path}": {reason}. {advice} another place.') from error


def write_file(path: Path, contents: bytes) -> None:
    with replacing(path) as file:
        file.write(contents)


@contextmanager
def _beside(target: Path) -> Iterator[BinaryIO]:
    """Write in the target's own folder, because a rename is atomic only within one file system."""
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "It is read-only")
    partial = target.with_name(f".priorwise-{secrets.token_hex(6)}.partial")
    try:
        with partial.open("xb") as file:
            with suppress(OSError):  # there may be no target yet, and some drives keep no permissions
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
