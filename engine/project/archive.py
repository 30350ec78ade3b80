"""A zip of JSON and plain arrays. What a member holds follows from its name: `.json` or `.npy`."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy

from engine.errors import InputError, cannot_open
from engine.files import replacing

UNPACKED_BYTES = 4_000_000_000
JSON_BYTES = 20_000_000  # once parsed, JSON can take thirty times its size
_LIGHT_COMPRESSION = 1
_CHUNK_BYTES = 1 << 22
# What zipfile, json, numpy and the readers of the parts raise on bytes or values that are not as they were written.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, ValueError, TypeError, TokenError)

Member = tuple[str, Any]


def write_archive(path: Path, members: Iterable[Member], *, compress: bool = True) -> None:
    """All or nothing, and never a file too large to open again."""
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with replacing(path) as file, zipfile.ZipFile(file, "w", method, compresslevel=_LIGHT_COMPRESSION) as archive:
        for name, value in members:
            if name.endswith(".json"):
                archive.writestr(name, json.dumps(value, indent=1, allow_nan=False))
            else:
                # Draws are random, so packing them would take long and gain little.
                entry = zipfile.ZipInfo(name) if value.dtype.kind == "f" else name
                with archive.open(entry, "w", force_zip64=True) as member:
                    npy.write_array(member, np.ascontiguousarray(value), (1, 0), allow_pickle=False)
        _check_size(archive, path, "Delete tables or analyses that you do not need, or ask for fewer draws.")


@contextmanager
def read_archive(path: Path) -> Iterator[Mapping[str, Any]]:
    """The members, each unpacked when asked for. Whatever shows damage inside the block becomes an `InputError`."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise cannot_open(path, error) from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            _check_size(archive, path, "Priorwise does not save such files. Ask its sender for a smaller one.")
            yield _Members(archive)
    except (*_DAMAGE, OSError) as error:
        raise InputError(
            f'"{path.name}" is damaged, or is not a Priorwise project. It has not been changed. '
            "Open an earlier copy, or ask its sender for it again."
        ) from error
    except MemoryError as error:
        raise InputError(f'There is not enough memory to open "{path.name}". Close other programs.') from error


def _check_size(archive: zipfile.ZipFile, path: Path, remedy: str) -> None:
    for what, ending, limit in (("holds", "", UNPACKED_BYTES), ("has settings and notes of", ".json", JSON_BYTES)):
        size = sum(entry.file_size for entry in archive.infolist() if entry.filename.endswith(ending))
        if size > limit:
            sizes = f"{math.ceil(size / 1e6):,} MB when unpacked, and the limit is {limit / 1e6:,g} MB"
            raise InputError(f'"{path.name}" {what} {sizes}. {remedy}')


class _Members(Mapping[str, Any]):
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def __iter__(self) -> Iterator[str]:
        return iter(self._archive.namelist())

    def __len__(self) -> int:
        return len(self._archive.infolist())

    def __getitem__(self, name: str) -> Any:
        entry = self._archive.getinfo(name)
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("zipfile unpacks other methods without a bound")
        with self._archive.open(entry) as member:
            return json.loads(member.read(entry.file_size)) if name.endswith(".json") else _array(member, entry)


def _array(member: Any, entry: zipfile.ZipInfo) -> np.ndarray:
    """numpy's own reader would believe the header's shape, and claim that much memory."""
    npy.read_magic(member)
    shape, by_column, dtype = npy.read_array_header_1_0(member)
    if dtype.kind not in "biuf" or by_column or math.prod(shape) * dtype.itemsize != entry.file_size - member.tell():
        raise ValueError("not a plain array of numbers")
    data = io.BytesIO()
    while chunk := member.read(_CHUNK_BYTES):
        data.write(chunk)
    return np.frombuffer(data.getbuffer(), dtype).reshape(shape)
