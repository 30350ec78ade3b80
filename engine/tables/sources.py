"""Tables whose rows come from several files: a list or a pattern, rows added from later exports, a followed folder."""

import glob
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from engine.errors import InputError
from engine.files import same_file
from engine.tables.account import aside_in_words, encoding_in_words
from engine.tables.appending import appended, check_together
from engine.tables.cells import Cells, packed
from engine.tables.contents import Contents
from engine.tables.derived import cells_at
from engine.tables.grid import Progress
from engine.tables.notation import Notation
from engine.tables.profile import amounts
from engine.tables.reading import AS_FOUND, SUFFIXES, Reading, read_table, reading_of, reloaded, with_reading
from engine.tables.table import Files, Source, Table
from engine.wording.nouns import ROW, listed

MOST_FILES = 10_000
FILE_COLUMNS = ("file", "source file")  # the first that the files do not have themselves


class Added(NamedTuple):
    """A table with the rows of a later export."""

    table: Table
    new: int
    repeated: int  # rows that it had already
    revised: int  # rows of which the export has a newer state, by their date or id
    mismatch: str = ""  # a sentence on the columns that only the table or only the export has

    @property
    def in_words(self) -> str:
        parts = [f"Added {ROW.counted(self.new)}." if self.new else "There are no new rows."]
        if self.repeated:
            parts.append(f"The table already had {ROW.counted(self.repeated)} of the file.")
        if self.revised:
            parts.append(f"Updated {ROW.counted(self.revised)} that had changed.")
        return " ".join([*parts, self.mismatch]).strip()


def is_pattern(path: Path) -> bool:
    return any(mark in str(path) for mark in "*?") and not path.is_file()


def files_of(table: Table) -> list[Path]:
    """The files that it is read from, with each pattern as it matches now. Those of tables it joins are included."""
    own = [table.source.path] if table.source and table.source.path else []
    matched = [path for given in (*table.files.appended, *table.files.added) for path in _matching(given)]
    return [*own, *matched, *(path for joined in table.joined for path in files_of(joined))]


def followed_folders(table: Table) -> list[Path]:
    """The folders in which a new file means new rows."""
    return [path.parent for path in (*table.files.appended, *table.files.added) if is_pattern(path)]


def first_file_in(folder: Path) -> Path | None:
    """The first by name of its commonest kind of data file."""
    kinds: dict[str, list[Path]] = {}
    for file in sorted(_matching(folder / "*"), key=_natural):
        if file.suffix.lower() in SUFFIXES:
            kinds.setdefault(file.suffix, []).append(file)
    return max(kinds.values(), key=len)[0] if kinds else None


def read_files(paths: Sequence[Path], reading: Reading = AS_FOUND, progress: Progress | None = None) -> Table:
    """Files and patterns, appended by column name in order of file name, with a column that names each row's file."""
    given = tuple(path.absolute() for path in paths)
    for path in given:
        if not _matching(path):
            raise InputError(f'No file matches "{path}". Check the folder and the pattern.', field="data")
    files = sorted(dict.fromkeys(file for path in given for file in _matching(path)), key=_natural)
    if not files:
        raise InputError("The list of data files is empty. Name at least one.", field="data")
    tables: list[Table] = []
    for file, report in _with_progress(files, progress):
        tables.append(read_table(file, _for_any_file(reading), report))
        if not any(map(tables[0].has, tables[-1].names)):
            raise _unrelated(tables[-1], tables[0])
        check_together(sum(table.rows for table in tables), len(tables[0].names))
    whole = appended(tables)
    labels = [file.name for file in files] if len({file.name for file in files}) == len(files) else _paths_within(files)
    origins = packed([label for label, table in zip(labels, tables, strict=True) for _ in range(table.rows)])
    whole = replace(
        whole,
        names=(*whole.names, next((name for name in FILE_COLUMNS if not whole.has(name)), "file read")),
        contents=(*whole.contents, Contents(Cells(origins), Notation())),
        name=given[0].parent.name if is_pattern(given[0]) else files[0].name,
        source=Source(files[0], _for_any_file(reading)),
        files=Files(appended=given),
        notes=_set_aside(tables),
    )
    return with_reading(whole, reading)


def add_rows(table: Table, path: Path, progress: Progress | None = None) -> Added:
    """The table with the rows of a later export that it does not have yet. A reload reads that file again too."""
    path = path.absolute()
    added = _merged(table, _read_like(table, path, progress))
    if added.table.key == table.key:
        return added._replace(table=table)
    if any(same_file(path, known) for known in files_of(replace(table, steps=()))):
        # The file was written over, so the earlier rows now exist only here, and a reload has to ask first.
        return added._replace(table=replace(added.table, edited=True))
    return added._replace(table=replace(added.table, files=table.files._replace(added=(*table.files.added, path))))


def add_rows_of(table: Table, later: Table, progress: Progress | None = None) -> Added:
    """As `add_rows`, for an export that has been read.

    Rows that were pasted, or read in a way of their own, cannot be had again by a reload, so they count as edits.
    """
    if later.source and later.source.path and reading_of(later) == reading_of(table):
        return add_rows(table, later.source.path, progress)
    added = _merged(table, later)
    return added._replace(table=table if added.table.key == table.key else replace(added.table, edited=True))


def has_columns_of(later: Table, table: Table) -> bool:
    own = [name for name in table.names if not (table.files.appended and name in FILE_COLUMNS)]
    return bool(own) and all(map(later.has, own))


def carries_on(later: Table, table: Table) -> bool:
    """Whether its dates both start and end later, as next week's do. An export of the whole history starts as early."""
    if not has_columns_of(later, table):
        return False
    for name in filter(later.has, table.names):
        columns = table.column(name), later.column(name)
        if all(column.kind == "date" for column in columns):
            old, new = (times[~np.isnan(times)] for times in map(amounts, columns))
            return bool(len(old) and len(new) and new.min() > old.min() and new.max() > old.max())
    return False


def following(table: Table, folder: Path | None, progress: Progress | None = None) -> Table:
    """The table with the rows of each file of its kind in a folder, now and at each reload.

    None stops following, and keeps the files that are there.
    """
    singles = tuple(path for path in table.files.added if not is_pattern(path))
    if folder is None:
        matched = [
            file for path in table.files.added if is_pattern(path) for file in sorted(_matching(path), key=_natural)
        ]
        read = _with_progress(matched, progress)
        so_far = [*singles, *(file for file, report in read if _is_like(_read_like(table, file, report), table))]
        return replace(table, files=table.files._replace(added=tuple(dict.fromkeys(so_far))))
    suffix = table.source.path.suffix if table.source and table.source.path else ".csv"
    pattern = folder.absolute() / f"*{suffix}"
    table = replace(table, files=table.files._replace(added=(*singles, pattern)))
    return _with_added(table, [pattern], progress)


def reread(table: Table, progress: Progress | None = None) -> Table:
    """The table as its files now have it, with the same id, name, steps and settings. Edits by hand are lost."""
    if table.files.appended:
        fresh = read_files(table.files.appended, _for_any_file(reading_of(table)), progress)
        fresh = with_reading(fresh, _for_columns_of(fresh, reading_of(table)))
    else:
        fresh = reloaded(replace(table, edited=table.edited or bool(table.files.added)), progress)
    fresh = replace(fresh, id=table.id, name=table.name, steps=table.steps, settings=table.settings, files=table.files)
    return _with_added(fresh, table.files.added, progress)


def _with_added(table: Table, paths: Sequence[Path], progress: Progress | None) -> Table:
    """A folder may hold other tables too, which are passed over."""
    own = files_of(replace(table, steps=(), files=table.files._replace(added=())))
    files = {file: is_pattern(path) for path in paths for file in sorted(_matching(path), key=_natural)}
    passed_over = []
    for file, report in _with_progress([file for file in files if not any(same_file(file, o) for o in own)], progress):
        later = _read_like(table, file, report)
        if files[file] and not _is_like(later, table):
            passed_over.append(f'"{file.name}"')
        else:
            table = _merged(table, later).table
    notes = [f"Passed over {listed(passed_over)} in the folder, for having other columns."] if passed_over else []
    return replace(table, notes=tuple(dict.fromkeys((*table.notes, *notes))))


def _read_like(table: Table, path: Path, progress: Progress | None) -> Table:
    reading = msgspec.structs.replace(reading_of(table), leave_out=())  # those are rows of the first file
    later = read_table(path, _for_any_file(reading), progress)
    return with_reading(later, _for_columns_of(later, reading))


def _is_like(later: Table, table: Table) -> bool:
    """Whether most columns are shared."""
    return 2 * sum(map(table.has, later.names)) > min(len(later.names), len(table.names))


def _merged(table: Table, later: Table) -> Added:
    from engine.tables.overlap import overlap

    if not _is_like(later, table):
        raise _unrelated(later, table)
    shared = [name for name in table.names if later.has(name)]
    if table.files.appended and (origin := next((n for n in FILE_COLUMNS if table.has(n) and not later.has(n)), "")):
        later = later.with_column(origin, [later.name] * later.rows)
    both = appended([table, later])
    found = overlap(both, table.rows, shared)
    new = np.setdiff1d(np.arange(later.rows), np.concatenate([found.repeated, found.revising]))
    if not len(new) and not len(found.revised):
        return Added(table, 0, len(found.repeated), 0)
    if len(new) < later.rows:
        rows = np.concatenate([np.arange(table.rows), table.rows + new])
        updated = rows.copy()
        updated[found.revised] = table.rows + found.revising
        contents = (
            Contents(Cells(packed(cells_at(each.cells, updated if later.has(name) else rows))), each.notation)
            for name, each in zip(both.names, both.contents, strict=True)
        )
        both = replace(both, contents=tuple(contents))
    mismatch = _mismatch(later, table)
    notes = filter(None, (*table.notes, mismatch, *_set_aside([later])))
    both = replace(both, notes=tuple(dict.fromkeys(notes)))
    return Added(both, len(new), len(found.repeated), len(found.revised), mismatch)


def _mismatch(later: Table, table: Table) -> str:
    """A column that an export has renamed becomes two, each half empty."""
    lacking = listed([f'"{name}"' for name in table.names if not later.has(name)], 3)
    extra = listed([f'"{name}"' for name in later.names if not table.has(name)], 3)
    if lacking and extra:
        return f'"{later.name}" has {extra} but not {lacking}. If they are the same, name them alike in the files.'
    return f'"{later.name}" does not have {lacking}, so its rows are empty there.' if lacking else ""


def _unrelated(later: Table, table: Table) -> InputError:
    theirs, ours = (listed([f'"{name}"' for name in each.names], 4) for each in (later, table))
    return InputError(
        f'"{later.name}" has the columns {theirs}, but "{table.name}" has {ours}. '
        "Rows are matched by column name, so check that it is the right file.",
        field="data",
    )


def _set_aside(tables: Sequence[Table]) -> tuple[str, ...]:
    """The first few files in which rows below the header were not data, or which were not Unicode."""
    accounts = [
        (table.name, f"{aside_in_words(table, titles=False)} {encoding_in_words(table)}".strip()) for table in tables
    ]
    notes = [f'In "{name}": {account}' for name, account in accounts if account]
    return (*notes[:2], f"There are such remarks on {len(notes) - 2:,} more files.") if len(notes) > 3 else tuple(notes)


def _for_any_file(reading: Reading) -> Reading:
    """Without the keys that name columns, which one of the files may lack."""
    return msgspec.structs.replace(reading, types={}, missing=())


def _for_columns_of(table: Table, reading: Reading) -> Reading:
    missing = reading.missing
    if isinstance(missing, dict):
        missing = {name: codes for name, codes in missing.items() if table.has(name)}
    types = {name: kind for name, kind in reading.types.items() if table.has(name)}
    return msgspec.structs.replace(reading, types=types, missing=missing)


def _matching(path: Path) -> list[Path]:
    """A spreadsheet's lock files, and hidden ones, match no pattern."""
    if not is_pattern(path):
        return [path]
    files = []
    for name in glob.iglob(str(path).replace("[", "[[]")):  # noqa: PTH207, as the pattern is a whole path
        if Path(name).is_file() and not Path(name).name.startswith("~$"):
            files.append(Path(name))
        if len(files) > MOST_FILES:
            raise InputError(f'More than {MOST_FILES:,} files match "{path}". Narrow the pattern.', field="data")
    return files


def _natural(path: Path) -> tuple[list[str], Path]:
    """So that week-2 comes before week-10."""
    return [part.zfill(30) if part.isdigit() else part for part in re.split(r"(\d+)", path.name.casefold())], path


def _paths_within(files: Sequence[Path]) -> list[str]:
    """For files of one name, as much of each path as tells them apart."""
    shared = next(at for at, parts in enumerate(zip(*(f.parts for f in files), strict=False)) if len(set(parts)) > 1)
    return ["/".join(file.parts[shared:]) for file in files]


def _with_progress(files: Sequence[Path], progress: Progress | None) -> Iterator[tuple[Path, Progress | None]]:
    for done, file in enumerate(files):
        yield file, progress and (lambda share, done=done: progress((done + share) / len(files)))  # type: ignore[misc]
