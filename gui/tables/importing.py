"""Brings a file or pasted text into the document, and reads a file again."""

from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QMainWindow, QMessageBox, QProgressDialog, QWidget

from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.project.examples import question_order, starter
from engine.running.catalogue import analysis_named
from engine.running.sharing import has_room_for, observations_input, suits, with_table
from engine.tables.reading import SUFFIXES, preview_file, preview_text
from engine.tables.sources import reread
from engine.tables.table import Table
from engine.wording.nouns import ROW
from gui.session.job import JobQueue
from gui.session.workspace import Workspace
from gui.tables.preview import PreviewDialog, Reader
from gui.widgets.basics import label
from gui.widgets.messages import tell

_KINDS = f"Tables ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;All files (*)"
# Uses of a table, beside a new analysis by its name
_SELECTED = ""
_NOWHERE = None
_MESSAGE_MS = 8000


def choose_file(parent: QWidget, workspace: Workspace) -> None:
    paths = [table.source.path for table in workspace.document.tables if table.source and table.source.path]
    name, _ = QFileDialog.getOpenFileName(parent, "Import data", str(paths[-1].parent) if paths else "", _KINDS)
    if name:
        import_file(parent, workspace, Path(name))


def import_file(parent: QWidget, workspace: Workspace, path: Path) -> PreviewDialog:
    return _preview(parent, workspace, f"Import {path.name}", partial(preview_file, path))


def import_text(parent: QWidget, workspace: Workspace, text: str) -> None:
    if text.strip():
        _preview(parent, workspace, "Paste a table", lambda how, report: preview_text(text, how, "Pasted data", report))
    else:
        tell(parent, "There is no table to paste", "Copy cells in a spreadsheet first, with their column names.")


def paste_table(parent: QWidget, workspace: Workspace) -> None:
    import_text(parent, workspace, QApplication.clipboard().text())


def _preview(parent: QWidget, workspace: Workspace, title: str, reader: Reader) -> PreviewDialog:
    dialog = PreviewDialog(parent.window(), title, "Import")
    recipe = None if workspace.table else workspace.recipe
    from_its_inputs = parent is not parent.window()
    dialog.offer_uses(_uses(recipe), lambda table: _SELECTED if from_its_inputs else _likely_use(recipe, table))
    dialog.confirmed.connect(partial(_use, workspace))
    dialog.read(reader)
    dialog.open()
    return dialog


def _uses(recipe: Recipe | None) -> dict[str | None, str]:
    uses: dict[str | None, str] = {_SELECTED: recipe.name} if recipe and observations_input(recipe) else {}
    for name in table_analyses():
        uses[name] = f"New analysis: {analysis_named(name).question} ({analysis_named(name).title})"
    return uses | {_NOWHERE: "No analysis yet: show the table"}


def table_analyses() -> list[str]:
    """Those that read a table, the commonest first."""
    return [name for name in chain(*question_order()) if observations_input(starter(name))]


def _likely_use(recipe: Recipe | None, table: Table) -> str | None:
    """An analysis of other data, such as an example, keeps them. Its prior and notes are not about this table."""
    if recipe is None:
        return _NOWHERE
    common = question_order()[0]
    if observations_input(recipe):
        if has_room_for(recipe, table, starter(recipe.analysis)):
            return _SELECTED
        common = [recipe.analysis, *common]
    return next((name for name in common if table.names and suits(starter(name), table)), _NOWHERE)


def _use(workspace: Workspace, table: Table, use: str | None) -> None:
    table = workspace.document.imported(table)
    recipe = None if use is _NOWHERE else starter(use) if use else workspace.recipe
    if recipe is not None and use and table.source and table.source.path:
        recipe = replace(recipe, name=table.source.path.stem)
    if recipe is not None and (given := observations_input(recipe)):
        workspace.edit(with_table(recipe, given, table))
    else:
        workspace.add_table(table)


def correct_reading(parent: QWidget, workspace: Workspace, table: Table) -> None:
    dialog = PreviewDialog(parent.window(), f"How {table.name} is read", "Apply")
    dialog.confirmed.connect(lambda corrected, _: workspace.keep_table(corrected))
    dialog.show_table(table)
    dialog.setModal(True)
    dialog.show()


def reload_table(parent: QWidget, workspace: Workspace, table: Table) -> None:
    if not table.edited:
        _reload(parent.window(), workspace, table)
        return
    box = QMessageBox(QMessageBox.Icon.Question, "Reload from file", "", parent=parent.window())
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f'"{table.name}" has edits made by hand, which its file lacks.\n\nReloading discards them.')
    discard = box.addButton("Discard edits and reload", QMessageBox.ButtonRole.DestructiveRole)
    box.setDefaultButton(box.addButton("Keep my edits", QMessageBox.ButtonRole.RejectRole))
    discard.clicked.connect(partial(_reload, parent.window(), workspace, table))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setModal(True)
    box.show()


def _reload(window: QWidget, workspace: Workspace, table: Table) -> None:
    dialog = QProgressDialog(window, minimumDuration=200, maximum=1001)
    dialog.setWindowTitle("Reload from file")
    dialog.setModal(True)
    dialog.setLabel(label(f'Reading "{table.name}"…'))
    jobs = JobQueue(dialog)

    def close() -> None:
        jobs.cancel()
        dialog.reset()
        dialog.deleteLater()

    def finish(fresh: Table) -> None:
        close()
        if table not in workspace.document.tables:
            tell(window, "The table was not reloaded", "It was edited meanwhile. Choose Reload from file again.")
            return
        workspace.renew_table(fresh)
        if isinstance(window, QMainWindow):
            window.statusBar().showMessage(_change_in_words(table, fresh), _MESSAGE_MS)

    def refuse(error: InputError) -> None:
        close()
        tell(window, "The table was not reloaded", f"{error.message}\n\nIts rows here are as they were.")

    jobs.advanced.connect(lambda share, _: dialog.setValue(round(1000 * share)))
    dialog.canceled.connect(close)
    jobs.run_newest(partial(reread, table), finish, refuse)


def _change_in_words(old: Table, new: Table) -> str:
    if new.key == old.key:
        return f'The file of "{old.name}" has not changed.'
    added = new.rows - old.rows
    change = f", {abs(added):,} {'more' if added > 0 else 'fewer'} than before" if added else ""
    return f'Reloaded "{old.name}": {ROW.counted(new.rows)}{change}.'
