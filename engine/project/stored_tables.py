"""A table as a project keeps it: its rows, its steps and settings, and the way to its files."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

import msgspec
import numpy as np

from engine.errors import InputError
from engine.project.values import plain
from engine.tables.arrays import StoredTable, from_arrays, to_arrays
from engine.tables.settings import ColumnSettings
from engine.tables.table import Files, Table


class _Shaping(msgspec.Struct, omit_defaults=True):
    """The keys that stand beside those of `to_arrays`."""

    steps: list[dict[str, Any]] = []
    display: dict[str, ColumnSettings] = {}
    appended: list[str] = []
    added: list[str] = []


def stored_table(table: Table, part_name: Callable[[Table], str], folder: Path | None) -> StoredTable:
    """For a project in `folder`, paths are relative to that, and rows set aside lose their text.

    With no folder it is an autosave, which stays on this computer and keeps both.
    """
    source = table.source
    if source is not None and folder is not None:
        source = source._replace(aside=tuple(row._replace(text="") for row in source.aside))
    about, arrays = to_arrays(replace(table, source=source))
    if source is not None and source.path is not None:
        about["source"]["path"] = stored_path(source.path, folder)
    steps = [{step.kind: step.written(lambda joined: {"table": part_name(joined)})} for step in table.steps]
    appended, added = ([stored_path(path, folder) for path in paths] for paths in table.files)
    return StoredTable(about | plain(_Shaping(steps, dict(table.settings), appended, added)), arrays)


def restored_table(
    about: Mapping[str, Any], arrays: Mapping[str, np.ndarray], part: Callable[[str], Table], folder: Path | None
) -> Table:
    """The inverse of `stored_table`. Damage raises the errors that `read_archive` reports."""
    table = from_arrays(about, arrays)
    shaping = msgspec.convert(about, _Shaping)
    if table.source is not None and table.source.path is not None:
        table = replace(table, source=table.source._replace(path=restored_path(str(table.source.path), folder)))
    files = Files(
        *(tuple(restored_path(path, folder) for path in paths) for paths in (shaping.appended, shaping.added))
    )
    table = replace(table, settings=shaping.display, files=files)
    if not shaping.steps:
        return table
    from engine.tables.steps.written import read_steps  # most tables have none

    try:
        return table.with_steps(read_steps(shaping.steps, lambda keys: part(keys["table"])))
    except InputError as error:
        raise ValueError("a step is not as it was written") from error


def stored_path(path: Path, folder: Path | None) -> str:
    if folder is None:
        return str(path)
    try:
        return Path(os.path.relpath(Path(os.path.realpath(path.parent), path.name), folder)).as_posix()
    except ValueError:  # on another drive, to which no relative path leads
        return path.name


def restored_path(written: str, folder: Path | None) -> Path:
    """Format 1 kept absolute paths, and one from another system means nothing here but for its name."""
    if PureWindowsPath(written).drive and not Path(written).is_absolute():
        written = PureWindowsPath(written).name
    return Path(written) if folder is None else Path(os.path.normpath(folder / written))
