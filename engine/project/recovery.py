"""Autosaved work. Each running copy of Priorwise has a folder, and holds its lock for as long as it lives.

The system frees a lock when its process dies, so a folder whose lock is free holds work to recover. Each table and run
is a file of its own, written once: an edit of anything else rewrites only the small index.
"""

import shutil
from collections import ChainMap
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from filelock import FileLock

from engine.contract.recipe import new_id
from engine.errors import InputError
from engine.files import remove_file
from engine.project.archive import read_archive, write_archive
from engine.project.folders import own_folder
from engine.project.origin import Origin
from engine.project.packing import INDEX, Part, Parts, index_of, members_of, unpack
from engine.project.project import Project

_WORK = "work.zip"
_SESSION = "session.json"


class Draft(NamedTuple):
    """Text that was typed into a field, and was not yet part of the document."""

    field: str
    text: str


class Work(NamedTuple):
    project: Project
    origin: Origin | None = None
    drafts: tuple[Draft, ...] = ()


class _Session(msgspec.Struct):
    parts: list[str]
    origin: tuple[str, str] | None
    drafts: tuple[Draft, ...]


class Recovery:
    """One folder. Use it from one thread at a time."""

    def __init__(self, name: str = "") -> None:
        self.folder = own_folder() / "recovery" / (name or new_id())
        self._lock = FileLock(self.folder.with_suffix(".lock"), blocking=False, thread_local=False)
        self._written: dict[str, Part] = {}

    @property
    def saved_at(self) -> datetime:
        return datetime.fromtimestamp((self.folder / _WORK).stat().st_mtime)

    def write(self, work: Work) -> None:
        """A kill at any moment leaves this work whole, or the work before it."""
        self._prepare()
        parts = Parts(iter(new_id, None), self._written)  # a new part never replaces one that the last index names
        index = index_of(work.project, parts)
        origin = work.origin
        for name in parts.named:
            if name not in self._written or not self._file(name).exists():
                write_archive(self._file(name), members_of(name, parts), compress=False)
        session = _Session(list(parts.named), (str(origin.path), origin.fingerprint) if origin else None, work.drafts)
        write_archive(self.folder / _WORK, [(INDEX, index), (_SESSION, msgspec.structs.asdict(session))])
        self._written = parts.named
        with suppress(OSError):
            for stale in set(self.folder.iterdir()) - {self.folder / _WORK, *map(self._file, parts.named)}:
                stale.unlink()

    def read(self) -> Work:
        with ExitStack() as stack:
            members = stack.enter_context(read_archive(self.folder / _WORK))
            session = msgspec.convert(members[_SESSION], _Session)
            parts: list[Any] = [stack.enter_context(read_archive(self._file(name))) for name in session.parts]
            project = unpack(ChainMap(*parts, members), "The autosaved work")  # type: ignore[arg-type]
        origin = Origin(Path(session.origin[0]), session.origin[1]) if session.origin else None
        return Work(project, origin, session.drafts)

    def discard(self) -> None:
        """It can be written again afterwards."""
        if self._lock.is_locked:
            with suppress(OSError):
                remove_file(self.folder / _WORK)  # first, so that a kill leaves nothing half deleted to be offered
            shutil.rmtree(self.folder, ignore_errors=True)
            self.release()
            with suppress(OSError):
                Path(self._lock.lock_file).unlink()
        self._written = {}

    def release(self) -> None:
        """Leaves the work to be offered another time."""
        self._lock.release(force=True)

    def claim(self) -> bool:
        try:
            self._lock.acquire()
        except OSError:  # which includes the lock being held
            return False
        return True

    def _prepare(self) -> None:
        try:
            self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.acquire()  # before the folder exists, so that no other copy takes it for abandoned
            self.folder.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(f'Cannot write in "{self.folder.parent}": {error.strerror}.') from error

    def _file(self, part: str) -> Path:
        return self.folder / f"{part}.zip"


def abandoned() -> Iterator[Recovery]:
    """The work of copies that died, newest first. Each is claimed as it is given, so no other copy offers it too."""
    found = []
    for work in (own_folder() / "recovery").glob("*/"):
        with suppress(OSError):  # a running copy may be tidying up
            found.append((work.stat().st_mtime, work.name))
    for _, name in sorted(found, reverse=True):
        recovery = Recovery(name)
        if recovery.claim():
            if (recovery.folder / _WORK).exists():
                yield recovery
            else:
                recovery.discard()
