"""The cards beside a table: where its rows come from, and the analyses that use it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton, QScrollArea, QWidget

from engine.contract.recipe import Recipe
from engine.running.catalogue import analysis_named
from engine.tables.account import aside_in_words
from engine.tables.table import Table
from gui.session.results import Results
from gui.session.workspace import Workspace
from gui.tables import importing
from gui.theme.theme import set_look
from gui.widgets.basics import button, column, discard, holder, label, show_text, tip
from gui.widgets.elided import ElidedLabel
from gui.widgets.tile_button import TileButton


class _SourceCard(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        set_look(self, "card")
        self._workspace = workspace
        self._table = Table()
        self._file = ElidedLabel()
        self._aside = label(look="muted", wrap=True)
        self._reload = self._button("Read again", importing.reload_table, "refresh")
        reading = self._button("How it is read…", importing.correct_reading, "tune")
        buttons = QGridLayout()
        buttons.addWidget(self._reload, 0, 0)
        buttons.addWidget(reading, 0, 1)
        self.setLayout(column(label("Source", "title"), self._file, self._aside, buttons, margin=12))

    def _button(self, text: str, act: Callable[[QWidget, Workspace, Table], object], glyph: str) -> QPushButton:
        return button(text, lambda: act(self, self._workspace, self._table), glyph)

    def show_table(self, table: Table) -> None:
        self._table = table
        path = table.source.path if table.source else None
        self._file.show_text(path.name if path else "Pasted or typed, so it has no file.")
        self._file.setToolTip(tip(str(path or "")))
        edited = "Edited by hand since it was read." if table.edited and path else ""
        show_text(self._aside, f"{aside_in_words(table)} {edited}".strip())
        self._reload.setEnabled(path is not None)


class _UsesCard(QFrame):
    """An answer that is at hand is shown, so that an edit of a cell is seen to move it."""

    def __init__(self, workspace: Workspace, results: Results) -> None:
        super().__init__()
        set_look(self, "card")
        self._workspace = workspace
        self._results = results
        self._tiles: dict[str, TileButton] = {}
        self._none = label("No analysis yet. Ask about a column to start one.", "muted", wrap=True)
        self._layout = column(label("Used in", "title"), self._none, spacing=4, margin=12)
        self.setLayout(self._layout)
        results.changed.connect(self.refresh)

    def refresh(self) -> None:
        table = self._workspace.table
        users = self._workspace.analyses_of(table.id) if table else []
        if [recipe.id for recipe in users] != list(self._tiles):
            for tile in self._tiles.values():
                discard(tile)
            self._tiles = {each.id: TileButton(partial(self._workspace.select, each.id), "entry") for each in users}
            for tile in self._tiles.values():
                self._layout.addWidget(tile)
        self._none.setVisible(not users)
        for recipe in users:
            self._tiles[recipe.id].show_tile(analysis_named(recipe.analysis).icon, recipe.name, self._answer(recipe))

    def _answer(self, recipe: Recipe) -> str:
        if (reply := self._results.answer_for(recipe)) is not None:
            return reply.finding.headline
        if recipe is not self._workspace.recipe:
            return "Open it to see its answer."
        return "It has no answer. Open it to see why." if self._results.error else "Working…"


class TableSide(QScrollArea):
    def __init__(self, workspace: Workspace, results: Results) -> None:
        super().__init__()
        self._source = _SourceCard(workspace)
        self._uses = _UsesCard(workspace, results)
        content = holder(column(self._source, self._uses, None, spacing=10, margin=10))
        set_look(content, "panel")
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setAccessibleName("Steps and source")

    def show_table(self, table: Table) -> None:
        self._source.show_table(table)
        self._uses.refresh()
