"""Gives a table new rows: from its own files, another in their place, a later export, or a folder."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.tables.sources import add_rows, first_file_in, following, reread
from engine.tables.table import Files, Table
from engine.wording.nouns import ROW
from gui.session.job import Report
from gui.session.workspace import Workspace
from gui.tables.importing import choose_data_file, import_file
from gui.tables.renewal import Renewed, renew
from gui.widgets.file_dialogs import DialogAnswer, Role, ask, choose_folder
from gui.widgets.messages import tell


def reload_table(parent: QWidget, workspace: Workspace, table: Table) -> None:
    _unless_edits_are_kept(parent, table, partial(renew, parent, workspace, table, partial(read_again, table)))


def use_another_file(parent: QWidget, workspace: Workspace, table: Table) -> None:
    """It is read in the same way, and the steps and the analyses stay."""

    def use(path: Path) -> None:
        assert table.source is not None
        moved = replace(table, source=table.source._replace(path=path.absolute()), files=Files())
        _unless_edits_are_kept(parent, table, partial(renew, parent, workspace, table, partial(read_again, moved)))

    choose_data_file(parent, workspace.document, use)


def add_rows_from_file(parent: QWidget, workspace: Workspace, table: Table) -> None:
    def add(path: Path, report: Report) -> Renewed:
        added = add_rows(table, path, report)
        return added.table, added.in_words

    choose_data_file(parent, workspace.document, lambda path: renew(parent, workspace, table, partial(add, path)))


def follow_folder(parent: QWidget, workspace: Workspace, table: Table) -> None:
    start = table.source.path.parent if table.source and table.source.path else Path.home()
    choose_folder(parent.window(), "Follow a folder", start, partial(_follow, parent, workspace, table))


def import_folder(parent: QWidget, workspace: Workspace, folder: Path) -> None:
    """Its first file is previewed, and the table then follows the folder."""

    def follow(table: Table) -> None:
        if kept := workspace.document.table(workspace.document.imported(table).id):
            _follow(parent, workspace, kept, folder)

    if (first := first_file_in(folder)) is None:
        tell(parent, "There is nothing to import", f'The folder "{folder.name}" holds no data files.')
    else:
        import_file(parent, workspace, first).confirmed.connect(lambda table, _: follow(table))


def _follow(parent: QWidget, workspace: Workspace, table: Table, folder: Path) -> None:
    def follow(report: Report) -> Renewed:
        fresh = following(table, folder, report)
        return fresh, f'"{table.name}" now follows the folder "{folder.name}": {_rows_in_words(table, fresh)}.'

    renew(parent, workspace, table, follow)


def read_again(table: Table, report: Report) -> Renewed:
    fresh = reread(table, report)
    if fresh.key == table.key:
        return fresh, f'The rows of "{table.name}" have not changed.'
    return fresh, f'Reloaded "{table.name}": {_rows_in_words(table, fresh)}.'


def _rows_in_words(old: Table, new: Table) -> str:
    added = new.rows - old.rows
    change = f", {abs(added):,} {'more' if added > 0 else 'fewer'} than before" if added else ""
    return f"{ROW.counted(new.rows)}{change}"


def _unless_edits_are_kept(parent: QWidget, table: Table, go_on: Callable[[], object]) -> None:
    if not table.edited:
        go_on()
        return
    keep = DialogAnswer("Keep my edits", role=Role.RejectRole)
    discard = DialogAnswer("Discard edits and reload", go_on, Role.DestructiveRole)
    ask(parent.window(), f'"{table.name}" has edits that its file lacks.', "Reloading discards them.", keep, discard)
