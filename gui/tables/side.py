"""The cards beside a table: its steps, where its rows come from, and the analyses that use it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton, QScrollArea, QWidget

from engine.contract.recipe import Recipe
from engine.running.catalogue import analysis_named
from engine.tables.account import aside_in_words
from engine.tables.sources import following, is_pattern
from engine.tables.table import Table
from engine.wording.nouns import listed
from gui.session.results import Results
from gui.session.workspace import Workspace
from gui.tables import renewing
from gui.tables.importing import correct_reading
from gui.tables.steps.card import StepsCard
from gui.theme.theme import set_look
from gui.widgets.basics import button, column, discard, holder, label, row, show_text, tip
from gui.widgets.elided import ElidedLabel
from gui.widgets.tile_button import TileButton


def _stop_following(parent: QWidget, workspace: Workspace, table: Table) -> None:
    workspace.keep_table(following(table, None))


class _SourceCard(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        set_look(self, "card")
        self._workspace = workspace
        self._table = Table()
        self._file = ElidedLabel()
        self._aside = label(look="muted", wrap=True)
        self._reload = self._button("Read again", renewing.reload_table, "refresh")
        self._replace = self._button("Use another file…", renewing.use_another_file, "folder-open-outline")
        self._follow = self._button("Follow a folder…", renewing.follow_folder, "folder-sync-outline")
        self._stop = self._button("Stop following", _stop_following, "folder-off-outline")
        add = self._button("Add rows…", renewing.add_rows_from_file, "table-row-plus-after")
        add.setAccessibleName("Add rows from a file")
        add.setToolTip(tip("Add the rows of a later export, less those that the table has already."))
        self._follow.setToolTip(tip("Add the rows of each such file that comes into a folder."))
        self._replace.setToolTip(tip("Read another file in the same way. The steps and the analyses stay."))
        reading = button("How it is read…", lambda: correct_reading(self, workspace, self._table), look="quiet")
        buttons = QGridLayout()
        buttons.addWidget(self._reload, 0, 0)
        buttons.addWidget(self._replace, 0, 1)
        buttons.addWidget(add, 1, 0)
        buttons.addWidget(self._follow, 1, 1)
        buttons.addWidget(self._stop, 1, 1)
        heading = row(label("Source", "title"), None, reading)
        self.setLayout(column(heading, self._file, self._aside, buttons, spacing=6, margin=12))

    def _button(self, text: str, act: Callable[[QWidget, Workspace, Table], object], glyph: str) -> QPushButton:
        return button(text, lambda: act(self, self._workspace, self._table), glyph)

    def show_table(self, table: Table) -> None:
        self._table = table
        path = table.source.path if table.source else None
        paths = [*(table.files.appended or filter(None, [path])), *table.files.added]
        files = [f"every {each.name} in {each.parent.name}" if is_pattern(each) else each.name for each in paths]
        self._file.show_text(listed(files, 4) or "Pasted or typed, so it has no file.")
        self._file.setToolTip("".join(tip(str(each)) for each in paths[:10]))
        edited = "It has edits that its file lacks." if table.edited and path else ""
        show_text(self._aside, " ".join(filter(None, [aside_in_words(table), *table.notes, edited])))
        follows = any(map(is_pattern, table.files.added))
        self._follow.setVisible(not follows)
        self._stop.setVisible(follows)
        for each in (self._reload, self._replace, self._follow):
            each.setEnabled(path is not None)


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
        self.steps = StepsCard(workspace)
        self._source = _SourceCard(workspace)
        self._uses = _UsesCard(workspace, results)
        content = holder(column(self.steps, self._source, self._uses, None, spacing=10, margin=10))
        set_look(content, "panel")
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setAccessibleName("Steps and source")

    def show_table(self, table: Table, stage: int) -> None:
        self.steps.show_table(table, stage)
        self._source.show_table(table)
        self._uses.refresh()
