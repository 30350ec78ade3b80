"""Brings a file or pasted text into the document."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from engine.contract.recipe import Recipe
from engine.project.document import Document
from engine.project.evident_question import evident_analysis
from engine.project.examples import question_order, starter
from engine.running.catalogue import analysis_named
from engine.running.sharing import has_room_for, observations_input, suits, with_table
from engine.tables.reading import SUFFIXES, preview_file, preview_text
from engine.tables.sources import add_rows_of, carries_on, has_columns_of
from engine.tables.steps.offers import step_offers
from engine.tables.table import Table
from gui.session.job import Report
from gui.session.workspace import Workspace
from gui.tables.preview import PreviewDialog, Reader
from gui.tables.renewal import Renewed, renew
from gui.widgets.messages import tell

_KINDS = f"Tables ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;All files (*)"
# Uses of a table, beside a new analysis by its name
_SELECTED = ""
_NOWHERE = None
_ADDED = "+"
_MOST_ROWS_SEARCHED = 100_000  # for a step to offer, while the window waits


def choose_data_file(parent: QWidget, document: Document, then: Callable[[Path], object]) -> None:
    paths = [table.source.path for table in document.tables if table.source and table.source.path]
    name, _ = QFileDialog.getOpenFileName(parent, "Import data", str(paths[-1].parent) if paths else "", _KINDS)
    if name:
        then(Path(name))


def choose_file(parent: QWidget, workspace: Workspace) -> None:
    choose_data_file(parent, workspace.document, partial(import_file, parent, workspace))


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
    in_use = recipe.data if recipe else workspace.table

    def likely(table: Table) -> str | None:
        if in_use is not None and carries_on(table, in_use):
            return _ADDED
        return _SELECTED if from_its_inputs else _likely_use(workspace.document, recipe, table)

    def use(table: Table, chosen: str | None) -> None:
        if in_use is not None and chosen == _ADDED:
            renew(parent, workspace, in_use, partial(_with_rows_of, in_use, table))
        else:
            _use(workspace, table, chosen)

    dialog.offer_uses(partial(_uses, recipe, in_use), likely)
    dialog.confirmed.connect(use)
    dialog.read(reader)
    dialog.open()
    return dialog


def _with_rows_of(table: Table, later: Table, report: Report) -> Renewed:
    added = add_rows_of(table, later, report)
    return added.table, added.in_words


def _uses(recipe: Recipe | None, in_use: Table | None, table: Table) -> dict[str | None, str]:
    uses: dict[str | None, str] = {}
    if in_use is not None and has_columns_of(table, in_use):
        uses[_ADDED] = f"{in_use.name}: add these rows to it"
    if recipe and observations_input(recipe):
        uses[_SELECTED] = recipe.name if in_use is None else f"{recipe.name}, in place of {in_use.name}"
    for name in table_analyses():
        uses[name] = f"New analysis: {analysis_named(name).question} ({analysis_named(name).title})"
    return uses | {_NOWHERE: "No analysis yet: show the table"}


def table_analyses() -> list[str]:
    """Those that read a table, the commonest first."""
    return [name for name in chain(*question_order()) if observations_input(starter(name))]


def _likely_use(document: Document, recipe: Recipe | None, table: Table) -> str | None:
    """An analysis of other data, such as an example, keeps them. Its prior and notes are not about this table."""
    if recipe is None:
        return _NOWHERE
    table = document.imported(table)
    common = question_order()[0]
    if observations_input(recipe):
        if has_room_for(recipe, table, starter(recipe.analysis)):
            return _SELECTED
        common = [recipe.analysis, *common]
    if document.table(table.id):
        return _NOWHERE
    if table.names and table.rows <= _MOST_ROWS_SEARCHED:
        if evident := evident_analysis(table):
            return evident
        if step_offers(table):
            return _NOWHERE
    return next((name for name in common if table.names and suits(starter(name), table)), _NOWHERE)


def _use(workspace: Workspace, table: Table, use: str | None) -> None:
    table = workspace.document.imported(table)
    table = next((each for each in workspace.document.tables if each == table), table)
    recipe = None if use is _NOWHERE else starter(use) if use else workspace.recipe
    if recipe is not None and use and table.source and table.source.path:
        recipe = replace(recipe, name=table.source.path.stem)
    if recipe is not None and (given := observations_input(recipe)):
        gesture = object()
        workspace.renew_table(table, gesture)
        workspace.edit(with_table(recipe, given, table), gesture)
    else:
        workspace.add_table(table)


def correct_reading(parent: QWidget, workspace: Workspace, table: Table) -> None:
    dialog = PreviewDialog(parent.window(), f"How {table.name} is read", "Apply")
    dialog.confirmed.connect(lambda corrected, _: workspace.keep_table(corrected))
    dialog.show_table(table)
    dialog.setModal(True)
    dialog.show()
