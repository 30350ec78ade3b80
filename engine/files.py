"""The one way to write a file: all of it or nothing, and never in place of an input."""

import errno
import os
import secrets
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from engine.errors import InputError

_IN_USE = (5, 32, 33)  # Windows' numbers for a file that another program has open
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.3, 0.5, 0.5, 0.5, 0.5)  # seconds, 3 in all


def same_file(one: Path, other: Path) -> bool:
    """Whatever links, relative paths or letter case lead to it. It need not exist."""
    try:
        return one.samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuses an output that would replace an input or another output."""
    inputs = list(inputs)
    earlier: list[Path] = []
    for output in outputs:
        if output.exists() and not output.is_file():  # a pipe or a device loses nothing
            continue
        if source := next((path for path in inputs if same_file(output, path)), None):
            raise InputError(
                f'Writing "{output}" would replace "{source.name}", which this work is read from. Choose another name.'
            )
        if any(same_file(output, path) for path in earlier):
            raise InputError(f'"{output}" is named for two outputs. Give each a name of its own.')
        earlier.append(output)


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


def remove_file(path: Path) -> None:
    """It need not exist."""
    _patiently(lambda: path.unlink(missing_ok=True))


@contextmanager
def _beside(target: Path) -> Iterator[BinaryIO]:
    """Write in the target's own folder, because a rename is atomic only within one file system."""
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "It is read-only")
    partial = target.with_name(f".priorwise-{secrets.token_hex(6)}.partial")
    try:
        with partial.open("xb") as file:
            _copy_attributes(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _patiently(lambda: partial.replace(target))
    finally:
        with suppress(OSError):  # the first failure is the one to tell
            remove_file(partial)


def _patiently(change: Callable[[], object]) -> None:
    """Windows refuses to replace or delete an open file, and indexers, scanners and OneDrive open each one briefly."""
    for pause in _PAUSES:
        try:
            change()
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
        time.sleep(pause)
    change()


def _copy_attributes(target: Path, partial: Path) -> None:
    """Its group, owner, extended attributes and mode, each as far as the drive and the user's rights allow."""
    if not target.exists():
        return
    if sys.platform != "win32":
        status = target.stat()
        with suppress(OSError):
            os.chown(partial, -1, status.st_gid)
        with suppress(OSError):
            os.chown(partial, status.st_uid, -1)
    with suppress(OSError):
        _copy_extended_attributes(target, partial)
    with suppress(OSError):  # last, since a change of owner clears some of its bits
        shutil.copymode(target, partial)


def _copy_extended_attributes(target: Path, partial: Path) -> None:
    """They hold tags, comments and access lists."""
    if sys.platform == "linux":
        for name in os.listxattr(target):
            with suppress(OSError):
                os.setxattr(partial, name, os.getxattr(target, name))
    elif sys.platform == "darwin":  # where Python has no calls for them
        import ctypes

        access_list_and_attributes = 0b101  # COPYFILE_ACL | COPYFILE_XATTR, in copyfile(3)
        ctypes.CDLL(None).copyfile(os.fsencode(target), os.fsencode(partial), None, access_list_and_attributes)
